"""Losses as plugins, and their penalties, against NumPy."""

import tomllib
from pathlib import Path

import numpy as np
import pytest

import evogi
from evogi.engine.config import resolve
from evogi.kernels import select
from evogi.learners.losses import CrossEntropy, Squared
from evogi.registry import Registry
from evogi.store.folder import config_bytes
from reference import finite_differences, relative_error

EXAMPLE = Path(__file__).parents[2] / "examples" / "evogi-example" / "evogi_example.py"
TOMITA = {"name": "tomita", "grammar": 1, "max_length": 4}
STREAM = {"name": "anbncn", "depth": 3}
FOCAL = {"name": "focal", "focus": 1.5, "l2": 0.01, "l1": 0.02, "mdl": 0.5, "precision": 0.25}


def focal_in_numpy(problem, weights):
    tape = problem.lesson(problem.stages[-1]).tape
    scored = tape.targets >= 0
    scores = problem.network(weights).respond(tape).scores[scored]
    scores = np.column_stack([scores, np.zeros(len(scores))]) if scores.shape[1] == 1 else scores
    chances = (np.exp(scores) / np.exp(scores).sum(axis=1, keepdims=True))[np.arange(len(scores)), tape.targets[scored]]
    bits = 2 * np.log2(1 + abs(weights) / 0.25).sum()
    penalty = 0.01 * weights @ weights + 0.02 * abs(weights).sum() + 0.5 * bits * np.log(2) / len(scores)
    return np.mean((1.000001 - chances) ** 1.5 * -np.log(chances)) + penalty


@pytest.mark.slow
@pytest.mark.parametrize("task", [TOMITA, STREAM], ids=["one output", "three"])
def test_a_plugins_loss_and_the_penalties_are_the_same_on_lanes_in_float64_and_in_the_gradient(task):
    problem = evogi.problem(task=task, model="srn", loss=FOCAL, plugins=[EXAMPLE])
    weights, lesson = np.random.default_rng(0).normal(0, 0.7, problem.size), problem.lesson(problem.stages[-1])
    expected = focal_in_numpy(problem, weights)
    assert problem.loss([weights])[0] == pytest.approx(expected, rel=1e-5)
    response = problem.network(weights).respond(lesson.tape)
    assert lesson.loss_of(response) + lesson.penalty(weights) == pytest.approx(expected, rel=1e-12)
    loss, gradient = problem.gradient(weights)
    assert loss == pytest.approx(expected, rel=1e-12)
    assert relative_error(gradient, finite_differences(lambda row: focal_in_numpy(problem, row), weights)) < 1e-6


@pytest.mark.slow
def test_a_penalty_shrinks_the_weights_and_belongs_to_the_run(cli):
    options = {"task": TOMITA | {"grammar": 5}, "model": "srn", "learner": "bptt", "budget.steps": 2e6, "threads": 1}
    for out, loss in (("free", "cross-entropy"), ("held", {"l2": 0.1})):
        evogi.run(**options, loss=loss, out=out)
    free, held = (evogi.load(out) for out in ("free", "held"))
    assert np.linalg.norm(held.network.flat) < 0.2 * np.linalg.norm(free.network.flat)
    assert (free.options["loss"], held.options["loss"]["l2"]) == ("cross-entropy", 0.1)
    config = Path("held/config.toml")
    config.write_text(config.read_text().replace("l2 = 0.1", "l2 = 0.2"))
    status, _, err = cli("resume", "held", "budget.steps=3e6")
    assert (status, "loss" in err) == (2, True)


def test_a_loss_without_options_is_saved_as_its_name():
    registry = Registry([EXAMPLE])
    assert resolve({"task": TOMITA, "loss": "Margin"}, registry).table()["loss"] == "margin"
    for loss in ({"l1": 0.5}, "focal"):
        table = resolve({"task": TOMITA, "loss": loss}, registry).table()
        assert resolve(tomllib.loads(config_bytes(table).decode()), registry).table() == table
    assert table["loss"] == {"name": "focal", "focus": 1.0}


def test_a_task_goes_by_the_trait_and_not_by_the_name():
    class Twin(CrossEntropy):
        name = "twin"

    tolerances = [
        resolve({"task": TOMITA, "loss": loss}, Registry()).task.tolerance for loss in (CrossEntropy, Twin, "margin")
    ]
    assert tolerances[0] == tolerances[1] < tolerances[2]


@pytest.mark.parametrize(
    ("words", "message"),
    [
        (["loss=margn"], "Did you mean 'margin'?"),
        (["loss.l3=1"], "Unknown option 'loss.l3'"),
        (["loss.l2=-1"], "loss.l2=-1"),
        (["l2=1"], "Did you mean 'loss.l2'?"),
        (["task=tomita", "learner=cascade", "loss=focal"], "built into it"),
        (["model=counter", "loss.l1=1"], "would ignore the penalty"),
    ],
)
def test_bad_options_are_named(words, message, cli):
    status, _, err = cli("run", *words, "--plugin", EXAMPLE)
    assert (status, message in err) == (2, True), err


def test_a_cost_that_cannot_be_derived_is_refused_before_training(tmp_path):
    class Third(evogi.Loss):
        def cost(self):
            return lambda scores, target: select(target == 0, scores[2], 0.0)

    with pytest.raises(evogi.InputError, match=r"loss=third cannot be derived: .*out of"):
        evogi.run(task=TOMITA, learner="bptt", loss=Third, out=tmp_path / "run")
    assert not (tmp_path / "run").exists()


def test_losses_are_listed(cli):
    assert all(name in cli("list", word).out for name in ("margin", "squared") for word in ("losses", "loss"))


def forgets_to_return(self):
    pass


@pytest.mark.parametrize("cost", [forgets_to_return, lambda self, scores, target: -scores[target]])
def test_a_cost_that_gives_no_function_is_refused_before_training(cost, tmp_path):
    mine = type("Mine", (evogi.Loss,), {"cost": cost, "__module__": "__main__"})
    with pytest.raises(evogi.InputError, match=r"should return a function of \(scores, target\)"):
        evogi.run(task=STREAM, loss=mine, out=tmp_path / "run")
    assert not (tmp_path / "run").exists()


def test_a_bare_function_is_told_to_become_a_class():
    with pytest.raises(evogi.InputError, match=r"subclass of evogi\.Loss"):
        evogi.problem(task=STREAM, loss=lambda scores, target: -scores[target])


def test_a_notebooks_subclass_of_a_usual_loss_is_still_that_loss():
    twin = type("Twin", (Squared,), {"__module__": "__main__"})
    ours, theirs = (resolve({"task": STREAM, "loss": loss}, Registry()).loss for loss in (Squared, twin))
    assert theirs.by_hand("sigmoid") == ours.by_hand("sigmoid")
    assert theirs.link("sigmoid") == "sigmoid"
