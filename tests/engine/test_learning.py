import json

import numpy as np
import pytest

import evogi
from evogi.engine.island import Island
from evogi.learners.anneal import Anneal
from evogi.learners.hillclimb import HillClimb
from evogi.learners.juggle import Juggle
from reference import srn_depth, srn_stream, step_loss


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


def test_shuffled_orders_can_be_demanded(tmp_path):
    result = evogi.run(task={"name": "anbn", "depth": 8, "shuffles": 3}, out=tmp_path, budget={"steps": 2e9})
    assert result.solved
    run = evogi.load(tmp_path)
    for order in (np.diff(run.task.tape(8, run.seed).bounds) // 2).reshape(4, -1):
        assert all(scores.argmax() == target for _, scores, target in srn_stream(saved_weights(result), order))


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


class Boaster(evogi.Learner):
    name = "boaster"

    def start(self, lesson, weights, key):
        return {}

    def advance(self, state, lesson, key, steps):
        return evogi.Turn(np.full(lesson.size, np.nan if key % 2 else 0.0), 100, 1, promising=True)


def test_only_the_float64_pass_raises_the_stage():
    island = Island(0, evogi.problem(task="anbncn"), Boaster())
    for _ in range(10):
        island.take_turn(meeting=10**6, allowance=100)
    assert island.tally.best_passed == 0
    assert np.isfinite(island.best).all()


def champions(learner, turns, generations=1, stage=6, **problem):
    """The champion before and after each turn."""
    lesson = evogi.problem(task="anbncn", **problem).lesson(stage)
    state = learner.start(lesson, np.random.default_rng(0).normal(0, 0.3, lesson.size), 0)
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


def test_the_papers_error_weights_and_acceptance_rule():
    learner = HillClimb(mutants=8, last_weight=0.5, keep_prefix=True)
    lesson, trail = champions(learner, 300, generations=20, stage=5, loss="squared")
    errors, prefixes = [], []
    for row in trail:
        steps = list(srn_stream(lesson.network(row).weights, range(2, 6)))
        low, high = ([step_loss("squared", s, t) for n, s, t in steps if (n == 5) == last] for last in (False, True))
        errors.append(np.mean(low) + 0.5 * np.mean(high))
        prefixes.append(all(scores.argmax() == target for n, scores, target in steps if n < 5))
    assert np.diff(errors).max() < 1e-6
    assert prefixes == sorted(prefixes)  # Once it is perfect, it stays so.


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
