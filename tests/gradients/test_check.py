"""Backward forms that were written by hand are checked before they are used."""

from pathlib import Path

import numpy as np
import pytest

import evogi
from evogi.engine.config import resolve
from evogi.learners import gradient_check
from evogi.registry import Registry

PLUGIN = """
from dataclasses import replace

import evogi
from evogi.models.srn import Srn

right = Srn().cell()
step_back, output_back = right.step_back, right.output_back


def bad_output_back(net, state, x, d_scores, d_net, d_state):
    output_back(net, state, x, d_scores, d_net, d_state)
    d_net.output_bias[0] += 0.01 * d_scores[0]


def bad_step_back(net, state, x, new, d_new, d_net, d_state):
    step_back(net, state, x, new, d_new, d_net, d_state)
    d_state[0] *= -1.0


class Wrong(Srn):
    name = "wrong"

    def cell(self):
        return replace(right, step_back=bad_step_back)


class Slight(Srn):
    name = "slight"

    def cell(self):
        return replace(right, output_back=bad_output_back)


class Meant(Wrong):
    name = "meant"
    exact_gradient = False


@evogi.hookimpl
def evogi_models():
    return [Wrong, Slight, Meant]
"""
TASKS = [{"name": "tomita", "max_length": 4}, {"name": "parentheses"}]


@pytest.fixture
def plugin(tmp_path):
    (tmp_path / "plugin.py").write_text(PLUGIN)
    return tmp_path / "plugin.py"


def architecture_of(model, registry):
    for task in TASKS:
        try:
            return resolve({"task": task, "model": model}, registry).architecture
        except evogi.InputError:
            continue


def never_compiled(lesson, weights):
    raise AssertionError("plain Python raised a doubt")


@pytest.mark.parametrize("name", Registry().all(evogi.Model))
def test_built_in_models_pass_without_a_compiler(name, monkeypatch):
    monkeypatch.setattr(gradient_check, "_right", set())
    if (architecture := architecture_of(name, Registry())) and architecture.circuit.cell.differentiable:
        gradient_check.check_gradient(architecture, never_compiled)
        assert len(gradient_check._right) == architecture.model.exact_gradient


def test_a_fault_raises_a_doubt_unless_it_is_meant(plugin):
    registry = Registry([plugin])
    gradient_check.check_gradient(architecture_of("meant", registry), never_compiled)
    for name in ("wrong", "slight"):
        with pytest.raises(AssertionError, match="a doubt"):
            gradient_check.check_gradient(architecture_of(name, registry), never_compiled)


@pytest.mark.slow
def test_a_wrong_step_is_named_before_training(plugin, cli):
    status, _, err = cli("run", "task=tomita", "model=wrong", "learner=bptt", "out=run", "--plugin", plugin)
    assert status == 2
    assert "model=wrong are wrong" in err and "recurrent (by " in err and "adds to d_state" in err
    assert "output_bias" not in err
    assert not Path("run").exists()


@pytest.mark.slow
def test_a_slight_fault_is_named_with_its_block_alone(plugin):
    problem = evogi.problem(task=TASKS[0], model="slight", plugins=[plugin])
    with pytest.raises(evogi.InputError, match=r"in the weights output_bias\. Mend step_back or output_back"):
        problem.gradient(np.zeros(problem.size))
