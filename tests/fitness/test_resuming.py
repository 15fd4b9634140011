"""A run of `evolve` ends the same however it is stopped, and pays for no evaluation twice."""

import os
import signal
from pathlib import Path

import numpy as np
import pytest

import evogi
from fitnesses import LEARNERS, Pattern, Recorded, rosenbrock, sphere

WHOLE = {"evaluations": 700}


def ending(result):
    files = [(result.folder / name).read_text() for name in ("best.json", "metrics.jsonl")]
    return result.stop, result.evaluations, result.restarts, files


@pytest.mark.parametrize("learner", LEARNERS)
def test_resuming_to_a_larger_budget_ends_as_that_does_unbroken(learner):
    options = {"size": 3, "learner": {"name": learner, "patience": 2, "islands": 2}, "start": 0, "bounds": (-2, 2)}
    unbroken, broken = Recorded(rosenbrock), Recorded(rosenbrock)
    whole = evogi.evolve(unbroken, budget=WHOLE, **options)
    evogi.evolve(broken, budget={"evaluations": 3}, out="run", **options)
    for budget in (103, 301, 700):
        result = evogi.resume("run", fitness=broken, budget={"evaluations": budget})
    assert ending(result) == ending(whole)
    assert broken.rows.tolist() == unbroken.rows.tolist()


def test_a_lower_target_goes_on():
    whole = evogi.evolve(sphere, 2, target=1e-9)
    first = evogi.evolve(sphere, 2, target=1e-3, out="run")
    assert ending(evogi.resume("run", fitness=sphere, target=1e-9)) == ending(whole)
    assert 1e-9 < first.loss == sphere(first.best[None])[0] <= 1e-3


def boom(x):
    raise ZeroDivisionError("boom")


def swallow_ctrl_c(x):
    try:
        os.kill(os.getpid(), signal.SIGINT)
        signal.pause()
    except KeyboardInterrupt:
        return np.zeros(len(x))


@pytest.mark.parametrize(
    ("trouble", "raised", "message"),
    [
        (boom, evogi.InputError, r"raised ZeroDivisionError: boom, at line \d+ of .*test_resuming.py\. The \d+ eval"),
        (lambda x: x, evogi.InputError, r"returned the shape \(2, 3\).* in the shape \(2,\)"),
        (lambda x: x[:, :1], evogi.InputError, r"returned the shape \(2, 1\)"),
        (np.sum, evogi.InputError, "returned a single number"),
        (lambda x: None, evogi.InputError, r"returned None.*evogi.resume\('run', fitness="),
        (lambda x: x[:, 0] * 1j, evogi.InputError, "no array of real numbers"),
        (lambda x: [[1], [2, 3]], evogi.InputError, "returned a list that is no array of numbers"),
        (lambda x: exit(3), evogi.InputError, "raised SystemExit"),
        (lambda x: signal.default_int_handler(0, None), KeyboardInterrupt, "interrupted and saved"),
        (lambda x: os.kill(os.getpid(), signal.SIGTERM), KeyboardInterrupt, "interrupted and saved"),
        (swallow_ctrl_c, KeyboardInterrupt, "interrupted and saved"),
    ],
)
def test_trouble_in_the_middle_of_a_turn_loses_nothing(trouble, raised, message):
    options = {"size": 3, "learner": Pattern, "budget": {"evaluations": 60}}
    unbroken, broken = Recorded(), Recorded(trouble={12: trouble})
    with pytest.raises(raised, match=message):
        evogi.evolve(broken, out="run", **options)
    assert evogi.load("run").loss == sphere(broken.rows).min()
    assert ending(evogi.resume("run", fitness=broken)) == ending(evogi.evolve(unbroken, **options))
    assert broken.rows.tolist() == unbroken.rows.tolist()


def test_the_error_of_a_fitness_is_the_cause():
    with pytest.raises(evogi.EvogiError) as caught:
        evogi.evolve(boom, 2, out="run")
    assert isinstance(caught.value.__cause__, ZeroDivisionError)
    assert evogi.resume("run", fitness=sphere, budget=WHOLE).loss < 1e-9


def test_a_run_that_the_clock_ends_is_the_beginning_of_a_longer_one():
    assert evogi.evolve(sphere, 2, budget={"seconds": 0.002}, out="run").stop == "seconds"
    assert ending(evogi.resume("run", fitness=sphere, budget=WHOLE)) == ending(evogi.evolve(sphere, 2, budget=WHOLE))


@pytest.mark.parametrize("name", ["checkpoint.npz", "result.json", "best.json", "metrics.jsonl"])
def test_a_damaged_file_is_rebuilt(name):
    whole = evogi.evolve(sphere, 2, budget={"evaluations": 120})
    evogi.evolve(sphere, 2, budget={"evaluations": 60}, out="run")
    Path("run", name).write_text('{"format": 1, "best": "')
    assert ending(evogi.resume("run", fitness=sphere, budget={"evaluations": 120})) == ending(whole)


def test_resume_refuses_what_would_change_the_course(caplog):
    evogi.evolve(sphere, 2, budget={"evaluations": 6}, out="run")
    with pytest.raises(evogi.InputError, match="cannot change 'seed'"):
        evogi.resume("run", fitness=sphere, seed=3)
    with pytest.raises(evogi.InputError, match="holds no code"):
        evogi.resume("run", budget=WHOLE)
    evogi.resume("run", fitness=rosenbrock, budget={"evaluations": 12})
    assert "began with the fitness sphere" in caplog.text
    space = Path("run/space.json")
    space.write_text(space.read_text().replace('"scale": 1.0', '"scale": 2.0'))
    with pytest.raises(evogi.InputError, match=r"other options or data: space\.json"):
        evogi.resume("run", fitness=sphere, budget=WHOLE)
