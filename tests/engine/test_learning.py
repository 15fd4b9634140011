import json

import numpy as np
import pytest

import evogi
from evogi.learners.anneal import Anneal
from evogi.learners.hillclimb import HillClimb
from evogi.learners.juggle import Juggle
from reference import srn_depth, srn_stream, step_loss

SIX_UNITS = {"task": {"name": "anbn", "depth": 4}, "model": {"name": "srn", "hidden": 6}, "loss": "margin"}


def saved_weights(result):
    return json.loads((result.folder / "model.json").read_text())["weights"]


@pytest.mark.parametrize("learner", ["hillclimb", "anneal", "juggle", "cmaes", "ga"])
def test_learners_learn_what_they_claim(learner, tmp_path):
    task = {"name": "anbn" if learner == "ga" else "anbncn", "depth": 6}
    result = evogi.run(task=task, learner=learner, out=tmp_path, budget={"steps": 1e9})
    assert (result.solved, result.stop) == (True, "solved")
    assert result.metrics["depth"] == srn_depth(saved_weights(result)) >= 6


def test_an_unsolved_run_keeps_its_deepest_network_and_its_budget(tmp_path):
    result = evogi.run(task={"name": "anbncn", "depth": 500}, out=tmp_path, budget={"steps": 5e7})
    assert (result.solved, result.stop) == (False, "steps")
    assert 5e7 <= result.steps < 5.3e7
    rows = [json.loads(line) for line in (tmp_path / "metrics.jsonl").read_text().splitlines()]
    assert srn_depth(saved_weights(result)) == result.stage == max(row["stage"] for row in rows) >= 4
    assert result.evidence == f"tested to length {3 * result.stage}"


def test_shuffled_orders_can_be_demanded(tmp_path):
    result = evogi.run(task={"name": "anbn", "depth": 8, "shuffles": 3}, out=tmp_path, budget={"steps": 2e9})
    assert result.solved
    run = evogi.load(tmp_path)
    for order in (np.diff(run.task.tape(8, run.seed).bounds) // 2).reshape(4, -1):
        assert {scores.argmax() == target for _, scores, target in srn_stream(saved_weights(result), order)} == {True}


def test_a_marked_network_judges_strings(tmp_path):
    evogi.run(task={"name": "anbncn", "framing": "marked", "depth": 6}, learner="anneal", out=tmp_path)
    run = evogi.load(tmp_path)
    assert all(run.accepts("a" * n + "b" * n + "c" * n) for n in range(1, 7))
    assert not any(map(run.accepts, ["", "aabbc", "aabcc", "aabbccc", "abcabc", "cba", "abx"]))


def test_without_restarts_a_stuck_run_stalls(tmp_path):
    learner = {"name": "hillclimb", "restarts": False, "patience": 20}
    result = evogi.run(task="anbncn", model={"hidden": 1}, learner=learner, out=tmp_path)
    assert (result.solved, result.stop, result.restarts) == (False, "stalled", 0)


def test_the_clock_ends_a_run(tmp_path):
    result = evogi.run(task={"name": "anbncn", "depth": 500}, out=tmp_path, budget={"seconds": 0.2})
    assert result.stop == "seconds"
    assert result.seconds >= 0.2


def test_init_starts_from_a_saved_network(tmp_path):
    first = evogi.run(task={"name": "anbn", "depth": 7}, model={"hidden": 4}, out=tmp_path / "first")
    second = evogi.run(init=first.folder, learner="guess", out=tmp_path / "second")
    assert second.solved
    assert saved_weights(second) == saved_weights(first)
    with pytest.raises(evogi.InputError, match="weight shapes"):
        evogi.run(init=first.folder, model={"hidden": 5}, out=tmp_path / "third")
    assert not (tmp_path / "third").exists()


def boasted(weights, out):
    """The run of a learner that offers these weights at every turn, and says that they will pass."""
    offers = []

    class Boaster(evogi.Learner):
        name = "boaster"

        def start(self, lesson, weights, key):
            return {}

        def advance(self, state, lesson, key, steps):
            offers.append(key)
            return evogi.Turn(weights, steps, 1, promising=True)

    class Plugin:
        @evogi.hookimpl
        def evogi_learners(self):
            return [Boaster]

    result = evogi.run(**SIX_UNITS, learner="boaster", budget={"steps": 1e5}, out=out, plugins=[Plugin()])
    assert offers
    return result


def with_a_fuse(counter, difference):
    """A counter of three units, and three more that wreck its outputs if 1 + `difference` is not 1.

    Units 3 and 4 differ by that much in their totals, and unit 5 magnifies the gap. Powers of 2 multiply exactly.
    """
    problem = evogi.problem(**SIX_UNITS)
    w = problem.architecture.name(flat := np.zeros(problem.size, np.float32))
    w["input"][:3], w["recurrent"][:3, :3], w["bias"][:3] = counter["input"], counter["recurrent"], counter["bias"]
    w["output"][:, :3], w["output_bias"][:] = counter["output"], counter["output_bias"]
    w["input"][3:5], w["bias"][3] = 1, difference
    w["recurrent"][5, 3:5], w["output"][0, 5] = (2**40, -(2**40)), 2**10
    return flat


def test_only_the_float64_pass_raises_the_stage(tmp_path):
    counter = evogi.run(**SIX_UNITS | {"model": {"name": "srn", "hidden": 3}}, out=tmp_path / "counter")
    sound, flawed = (with_a_fuse(saved_weights(counter), difference) for difference in (0, 2**-30))
    problem = evogi.problem(**SIX_UNITS)
    assert problem.loss([flawed]) == problem.loss([sound])  # In float32 they are one network.
    assert srn_depth(problem.network(flawed).weights) < 2 < 4 <= srn_depth(problem.network(sound).weights)
    assert boasted(sound, tmp_path / "sound").solved
    result = boasted(flawed, tmp_path / "flawed")
    assert (result.solved, result.stage, result.stop) == (False, 0, "steps")
    assert result.evidence is None


@pytest.mark.parametrize("weight", [0.0, np.nan])
def test_a_learners_word_passes_no_stage_and_a_broken_network_is_never_kept(weight, tmp_path):
    assert boasted(np.full(evogi.problem(**SIX_UNITS).size, weight), tmp_path).stage == 0
    assert np.isfinite(evogi.load(tmp_path).network.flat).all()


def champions(learner, turns, generations=1, stage=6, start=None, **problem):
    """The champion before and after each turn."""
    lesson = evogi.problem(task="anbncn", **problem).lesson(stage)
    start = np.random.default_rng(0).normal(0, 0.3, lesson.size) if start is None else start.copy()
    state = learner.start(lesson, start, 0)
    trail = [state["champion"].copy()]
    for key in range(turns):
        learner.advance(state, lesson, key, generations * learner.mutants * lesson.tape.steps)
        trail.append(state["champion"].copy())
    return lesson, np.array(trail)


@pytest.mark.parametrize("mutants", [1, 64, 100])
def test_hill_climbing_never_steps_back_and_annealing_does(mutants):
    lesson, climbed = champions(HillClimb(mutants=mutants), 100)
    changes = np.diff(lesson.loss(climbed))
    assert changes.max() <= 0 > changes.min()
    assert np.diff(lesson.loss(champions(Anneal(mutants=mutants, temperature=0.5), 100)[1])).max() > 0


def test_the_papers_error_weights_the_last_string():
    lesson, trail = champions(HillClimb(mutants=8, last_weight=0.5), 300, generations=20, stage=5, loss="squared")
    errors = []
    for row in trail:
        steps = list(srn_stream(lesson.network(row).weights, range(2, 6)))
        low, high = ([step_loss("squared", s, t) for n, s, t in steps if (n == 5) == last] for last in (False, True))
        errors.append(np.mean(low) + 0.5 * np.mean(high))
    assert np.diff(errors).max() < 1e-6 and errors[-1] < errors[0]


def test_the_papers_acceptance_rule_keeps_the_strings_before_the_last(tmp_path):
    """With all the weight on the last string, a climber without the rule gives the others up."""
    start = evogi.load(evogi.run(task={"name": "anbncn", "depth": 5}, out=tmp_path).folder).network.flat
    for keep_prefix in (True, False):
        learner = HillClimb(mutants=8, last_weight=100, keep_prefix=keep_prefix)
        lesson, trail = champions(learner, 100, generations=5, stage=6, start=start, loss="squared")
        assert (trail[-1] != trail[0]).any()
        assert (min(srn_depth(lesson.network(row).weights, 5) for row in trail) == 5) == keep_prefix


def test_juggling_shuffles_when_stuck_and_returns_to_the_plain_order(monkeypatch):
    orders = []

    def stuck(self, state, lesson, tape, key, steps):
        orders.append((np.diff(tape.bounds) // 3).tolist())
        return evogi.Turn(state["champion"], steps, 1)

    monkeypatch.setattr(Juggle, "climb", stuck)
    champions(Juggle(epochs=2), 8, stage=12)
    plain = list(range(2, 13))
    assert orders[:2] == orders[4:6] == [plain, plain]
    assert plain != orders[2] == orders[3] != orders[6] == orders[7]
    assert sorted(orders[2]) == plain
