"""`evogi.evolve`: what it finds, what it refuses, and what its folder is good for."""

import json
import pickle
from pathlib import Path

import numpy as np
import pytest
from threadpoolctl import threadpool_info

import evogi
from evogi.registry import Registry
from evogi_plugins.evolution.cmaes import CmaEs
from fitnesses import LEARNERS, CrossEntropy, Recorded, rosenbrock, sphere


def evaluations(count):
    return {"evaluations": count}


@pytest.mark.parametrize("learner", ["cmaes", "maes"])
def test_the_strategies_solve_rosenbrock(learner):
    result = evogi.evolve(rosenbrock, size=8, learner=learner, budget=evaluations(60_000), target=1e-10, seed=1)
    assert (result.solved, result.stop) == (True, "solved")
    assert result.best == pytest.approx(np.ones(8), abs=1e-3)
    assert result.evaluations < 15_000


@pytest.mark.parametrize("learner", LEARNERS)
def test_the_result_is_the_best_row_that_the_fitness_saw_within_bounds_and_budget(learner):
    fitness = Recorded(lambda x: sphere(x) - 100)
    result = evogi.evolve(fitness, 3, learner=learner, bounds=(-1, [2, 2, 0.25]), budget=evaluations(1500))
    rows = fitness.rows
    assert rows.dtype == np.float64
    assert 1200 < result.evaluations == len(rows) <= 1500
    assert (rows >= -1).all()
    assert (rows <= [2, 2, 0.25]).all()
    assert result.best.tolist() == rows[fitness.function(rows).argmin()].tolist()
    assert result.loss == fitness.function(rows).min()
    assert result.best == pytest.approx([0.5, 0.5, 0.25], abs=0.3 if learner in ("guess", "anneal") else 0.02)


def test_every_learner_works_or_is_refused_with_a_reason():
    refused = {}
    for name in Registry().all(evogi.Learner):
        try:
            assert evogi.evolve(sphere, 2, learner=name, budget=evaluations(5), out=name).evaluations == 5
        except evogi.InputError as error:
            refused[name] = str(error)
            assert not Path(name).exists()
    assert not refused.keys() & set(LEARNERS)
    assert "follows a gradient" in refused["bptt"]
    assert "needs a network or its gradient" in refused["bfgs"]
    assert "grows a network's topology" in refused["cascade"]
    assert all("These can: hillclimb, anneal, juggle, cmaes, ga, guess, maes" in text for text in refused.values())


def test_a_learner_that_asks_for_no_loss_is_refused():
    class Idle(evogi.Learner):
        def start(self, lesson, weights, key):
            return {}

        def advance(self, state, lesson, key, steps):
            return evogi.Turn(np.zeros(lesson.size), 1, 1)

    with pytest.raises(evogi.InputError, match="never asks"):
        evogi.evolve(sphere, 2, learner=Idle)


def test_the_start_is_evaluated_first_and_the_scale_sets_the_steps():
    fitness, start = Recorded(), [0.5, 1000.0]
    result = evogi.evolve(fitness, 2, start=start, scale=[0, 1e-3], budget=evaluations(7))
    assert fitness.calls[0].tolist() == [start]
    assert (fitness.rows[:, 0] == 0.5).all()
    assert 0 < np.abs(fitness.rows[:, 1] - 1000).max() < 1e-2
    assert result.loss <= sphere(np.array([start]))[0]


def test_restarts_double_the_population_unless_one_was_chosen():
    def sizes(learner):
        fitness = Recorded(lambda x: np.zeros(len(x)))
        evogi.evolve(fitness, 2, learner=learner, budget=evaluations(200))
        return sorted({len(call) for call in fitness.calls})

    class Small(CmaEs):
        population: int = 4

    assert sizes({"name": "cmaes", "patience": 1}) == [6, 12, 24, 48]
    assert sizes(CmaEs(patience=1, population=8)) == [8]
    assert sizes(Small(patience=1)) == [4]


def test_without_restarts_it_stalls():
    result = evogi.evolve(lambda x: np.arange(len(x)), 2, learner={"name": "ga", "patience": 2, "restarts": False})
    assert (result.stop, result.solved, result.evaluations) == ("stalled", False, 4 * 64)


@pytest.mark.parametrize("learner", ["cmaes", "maes", "anneal"])
def test_a_loss_that_is_not_finite_ranks_last(learner):
    def holed(x):
        return np.where(x[:, 0] > 0.4, np.nan, np.where(x[:, 1] > 2, -np.inf, sphere(x)))

    result = evogi.evolve(holed, 2, learner=learner, budget=evaluations(1500))
    assert result.loss == pytest.approx(0.01, abs=2e-3)
    assert f"{result.metrics['not_finite']} of the losses were NaN" in str(result)


def test_it_says_so_if_no_loss_was_finite(caplog):
    result = evogi.evolve(lambda x: np.full(len(x), np.nan), 2, budget=evaluations(30), target=1, out="run")
    assert (result.loss, result.solved, evogi.load("run").loss) == (np.inf, False, np.inf)
    assert "no finite loss" in str(result)
    assert "All 30 losses were NaN" in caplog.text


@pytest.mark.parametrize("learner", ["cmaes", "maes"])
def test_a_loss_without_a_floor_keeps_the_points_finite(learner):
    fitness = Recorded(lambda x: x[:, 0])
    assert evogi.evolve(fitness, 1, learner=learner, budget=evaluations(12_000)).loss < -1e50
    assert np.isfinite(fitness.rows).all()


def test_the_learner_has_one_thread_and_the_fitness_those_that_it_is_given():
    def threads():
        return max(pool["num_threads"] for pool in threadpool_info() if pool["user_api"] == "blas")

    class Counting(CrossEntropy):
        def tell(self, state, population, losses):
            seen.append((losses[0], threads()))

    seen, before = [], threads()
    evogi.evolve(lambda x: np.full(len(x), threads()), 2, learner=Counting, threads=2, budget=evaluations(64))
    assert (seen, threads()) == ([(2, 1)] * 2, before)


def test_a_fitness_may_spoil_its_argument_and_return_a_list():
    def careless(x):
        losses = sphere(x).tolist()
        x[:] = 0
        return losses

    careful, found = (evogi.evolve(fitness, 2, budget=evaluations(60)) for fitness in (sphere, careless))
    assert found.best.tolist() == careful.best.tolist()


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"size": 0}, "size=0"),
        ({"size": 3000}, "up to 2,500 weights.*These can: hillclimb"),
        ({"size": 10**4, "learner": {"name": "anneal", "mutants": 10**4}}, "would hold 100,000,000 numbers"),
        ({"fitness": "sphere"}, "should be a function"),
        ({"budget": 1000}, r'budget=\{"evaluations": 1000\}'),
        ({"budget": {"steps": 9}}, "Unknown option 'budget.steps'"),
        ({"learner": "cma"}, "Did you mean 'cmaes'"),
        ({"learner": {"name": "cmaes", "sigm": 1}}, "learner.sigma"),
        ({"learner": int}, "int is no learner"),
        ({"bound": (0, 1)}, "Did you mean 'bounds'"),
        ({"workers": 0}, "workers=0"),
        ({"cluster": "somewhere"}, "tcp://HOST:PORT"),
        ({"progress": "yes"}, "True, False or a function"),
        ({"learner": "hillclimb", "growth": 2}, "no such option"),
    ],
)
def test_bad_options_are_refused_before_anything_is_written(options, message, tmp_path):
    with pytest.raises(evogi.InputError, match=message):
        evogi.evolve(**{"fitness": sphere, "size": 2} | options)
    assert not list(tmp_path.iterdir())


def test_progress_goes_to_a_function_to_the_terminal_and_to_hooks(capsys):
    seen, rows = [], []

    class Watcher:
        @evogi.hookimpl
        def evogi_started(self, config, history):
            rows.append((config.task.name, config.model.name, config.learner.name, config.budget.steps, history))

        @evogi.hookimpl
        def evogi_measured(self, row):
            rows.append(row)

    result = evogi.evolve(sphere, 2, budget=evaluations(600), progress=seen.append, plugins=[Watcher()])
    assert (seen[-1].counts, seen[-1].loss) == ({"evaluations": 600}, result.loss)
    assert rows == [("sphere", "vector", "cmaes", 600, []), *result.history]
    assert capsys.readouterr().err == ""
    evogi.evolve(sphere, 2, budget=evaluations(6), progress=True)
    assert "6 evaluations" in capsys.readouterr().err


def test_the_folder_holds_plain_data_and_opens_again():
    result = evogi.evolve(sphere, 2, budget=evaluations(60), out="run")
    assert {path.suffix for path in Path("run").glob("[!.]*")} == {".json", ".jsonl", ".toml", ".npz", ".log"}
    assert all(array.dtype.kind in "fiu" for array in np.load("run/checkpoint.npz", allow_pickle=False).values())
    assert json.loads(Path("run/best.json").read_text()) == {"format": 1, "loss": result.loss, "best": [*result.best]}
    for again in (evogi.load("run"), evogi.load("run").result, evogi.resume("run"), pickle.loads(pickle.dumps(result))):
        assert (again.best.tolist(), again.loss, again.history) == (result.best.tolist(), result.loss, result.history)


def test_each_command_works_on_the_folder_or_says_what_does(cli):
    evogi.evolve(sphere, 2, budget=evaluations(60), out="run")
    Path("strings.txt").write_text("ab\n")
    resumed = cli("resume", "run")
    assert (resumed.status, "Spent the budget of evaluations: loss" in resumed.out) == (0, True)
    for words in (
        "resume run budget.evaluations=900",
        "eval run",
        "eval run lengths=1..5",
        "eval run data=strings.txt",
        "predict run ab",
        "predict run/best.json ab",
        "score run data=strings.txt",
        "export run format=dot",
        "extract run",
        "verify run",
        "run init=run",
        "run run/config.toml",
        "sweep run/config.toml seed=1..2",
    ):
        outcome = cli(*words.split())
        assert (outcome.status, "evogi.resume('run', fitness=" in outcome.err) == (2, True), (words, outcome.err)


@pytest.mark.slow
def test_the_report_has_the_curve_and_the_vector(cli):
    result = evogi.evolve(sphere, 2, budget=evaluations(600), out="<b>run")
    assert cli("report", "<b>run").status == 0
    page = Path("<b>run/report.html").read_text()
    assert repr(float(result.best[1])) in page
    assert "<b>" not in page
    assert cli("report", "<b>run", "out=curve.csv").status == 0
    assert Path("curve.csv").read_text().splitlines()[-1] == f"600,{result.loss}"
