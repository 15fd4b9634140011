"""Derived backward forms, against finite differences and against those that are written by hand."""

import dataclasses
import math
from pathlib import Path
from types import SimpleNamespace

import numpy as np
import pytest

import evogi
from evogi.kernels import Cell, channels, cos, exp, inline, log, maximum, minimum, select, sigmoid, signal, sqrt, weigh
from evogi.kernels.compile import kernel
from evogi.kernels.gradients.programs import MEMORY, OPERATORS, WIDTH, run, spaces_of
from evogi.kernels.views import shared, tile, view
from evogi.models.architecture import Layout
from evogi.models.derived import forms
from evogi.models.derived.circuits import STEP, linked
from evogi.models.derived.forms import Form, programs_of
from evogi.models.srn import Srn
from evogi.models.tracing import Untraceable
from evogi.registry import Registry
from evogi_plugins.networks import gru
from reference import finite_differences, relative_error

RELEASED_EXAMPLE = Path(__file__).parents[1] / "released" / "programs" / "evogi_example.py"
TOMITA = {"name": "tomita", "grammar": 4, "max_length": 5}
LAYOUT = Layout((("w", (3, 3)), ("u", (3, 4)), ("b", (3,))), state=3, scratch=3, inputs=4, outputs=1)
GAINS = np.array([2.0, 0.5, -1.0, 3.0])


@inline
def sums(net, state, x, i):
    total = weigh(net.u[i], x) + net.b[i]
    for j in range(len(state)):
        total += net.w[j, i] * state[j]
    return total


def elementary(net, state, x, new):
    a, b = sums(net, state, x, 0), sums(net, state, x, 1)
    new[0] = np.sin(a) * cos(b) - math.tanh(a * a) / (2.0 + sigmoid(b))
    new[1] = log(1.0 + exp(-a)) + sqrt(abs(b) + new[0] * new[0]) - 1 / (3 - new[0])
    new[2] = state[1]


def choosing(net, state, x, new):
    a, b = sums(net, state, x, 0), sums(net, state, x, 1)
    new[0] = maximum(a, b) + minimum(a, 0.0) * select((a > 0.0) & ~(b >= a) | (b <= -1.0), a, b * b)
    new[1] = select(a != b, a, 1.0)
    new[2] = select(~np.greater(x, 1), a, b) + select(a == b, 0.0, 1.0)


def branch_not_taken(net, state, x, new):
    for i in range(len(new)):
        a = sums(net, state, x, i)
        new[i] = select(a > 0.0, net.b[i] * np.log(a) + np.sqrt(a), a)


def softmax_in_scratch(net, state, x, new):
    for i in range(len(new)):
        net.scratch[i] = exp(sums(net, state, x, i))
    total = net.scratch[0] + net.scratch[1] + net.scratch[2]
    for i in range(len(new)):
        net.scratch[i] /= total
        new[i] = net.scratch[i] + (new[i - 1] if i else 1.0)


def by_input(net, state, x, new):
    for i in range(len(new)):
        new[i] = GAINS[x] * state[(i + x) % 3] * net.u[i, 1] * net.u[i, x]
    if x == 2:
        new[0] = new[1] = 0.5 * new[2]


def shared_weights(net, state, x, new):
    for i in range(len(new)):
        new[i] = 0.0
        for c in channels(x):
            new[i] += signal(x, c) * net.u[i, c] * net.u[0, 1] * state[i] + net.b[0] + net.b[0]


def distances(net, state, x, new):
    for i in range(len(new)):
        total = 0.0
        for j in range(len(state)):
            total += (net.w[i, j] - state[j]) * (net.w[i, j] - state[j])
        new[i] = exp(-total) * (net.b[i] - 0.5 * net.u[i, x]) + net.w[i, i]


@kernel
def run_step(code, x, weights, d_weights, rows, memory):
    state, d_state, new, d_new = view(rows)[0], view(rows)[1], view(rows)[2], view(rows)[3]
    run(
        shared(code),
        STEP,
        x,
        1.0,
        spaces_of((view(weights), view(d_weights), state, d_state, new, d_new, view(memory))),
    )


def stepped(step, numbers, x):
    w, u, b, state = np.split(numbers, [9, 21, 24])
    new = np.zeros(3)
    with np.errstate(invalid="ignore"):
        step(SimpleNamespace(w=w.reshape(3, 3), u=u.reshape(3, 4), b=b, scratch=np.zeros(3)), state, x, new)
    return new


@pytest.mark.parametrize("exact", [True, False], ids=["float64", "lanes"])
@pytest.mark.parametrize(
    "step", [elementary, choosing, branch_not_taken, softmax_in_scratch, by_input, shared_weights, distances]
)
def test_a_program_is_the_derivative_of_its_step(step, exact):
    code, memory = linked({STEP: programs_of(Form(step, ("net", "state", "x", ">new")), LAYOUT)}, 0)
    for seed in range(12):
        rng, x = np.random.default_rng(seed), seed % 4
        numbers, d_new = rng.normal(0, 0.7, 27), rng.normal(size=3)
        weights, d_weights, rows = tile(24, exact=exact), tile(24, exact=exact), tile(4, 3, exact=exact)
        weights[:], d_weights[:] = numbers[:24, None], 1.0
        rows[:] = np.array([numbers[24:], np.ones(3), stepped(step, numbers, x), d_new])[..., None]
        run_step(code, x, weights, d_weights, rows, tile(memory, exact=exact))
        expected = finite_differences(lambda row, x=x, d_new=d_new: d_new @ stepped(step, row, x), numbers)
        assert relative_error(np.append(d_weights[:, -1], rows[1, :, -1]) - 1, expected) < (1e-7 if exact else 1e-4)


def gru_programs(hidden, inputs):
    shapes = gru.Gru(hidden=hidden).shapes(evogi.models.Ports(inputs, 1))
    return programs_of(
        Form(gru.step, ("net", "state", "x", ">new")), Layout(tuple(shapes.items()), hidden, 0, inputs, 1)
    )


def test_a_program_grows_with_the_units_and_not_with_the_weights_or_the_alphabet():
    [small], [large] = gru_programs(6, 2).distinct, gru_programs(24, 3000).distinct
    assert len(large.code) < 4.1 * len(small.code)
    assert large.memory < 4.1 * small.memory


def test_what_the_driver_has_kept_is_not_worked_out_again():
    def step(net, state, x, new):
        for i in range(len(new)):
            new[i] = math.tanh(sums(net, state, x, i))

    [program] = programs_of(Form(step, ("net", "state", "x", ">new")), LAYOUT).distinct
    lines = program.code.reshape(-1, WIDTH)
    assert "tanh" not in {OPERATORS[operator] for operator in lines[:, 0]}
    assert lines[lines[:, 2] == MEMORY, 3].max() == program.memory - 1 == 2


def test_a_function_needs_no_source():
    scope = {}
    exec("import math\ndef step(net, state, x, new):\n    new[0] = math.tanh(state[0] * net.b[0])", scope)
    assert not programs_of(Form(scope["step"], ("net", "state", "x", ">new")), LAYOUT).idle


def branching(net, state, x, new):
    new[0] = 1.0 if state[0] > 0 else 0.0


@pytest.mark.parametrize(
    ("step", "reason"),
    [
        (branching, "branch on a value"),
        (lambda net, state, x, new: new.__setitem__(0, state[0] ** 2), "as a product"),
        (lambda net, state, x, new: new.__setitem__(0, state[x]), "out of bounds"),
        (lambda net, state, x, new: new.__setitem__(0, net.missing[0]), "no attribute 'missing'"),
        (by_input, "more than 5 operations"),
    ],
)
def test_what_cannot_be_derived_says_why(step, reason, monkeypatch):
    monkeypatch.setattr(forms, "MAX_OPERATIONS", 20)
    with pytest.raises(Untraceable, match=reason):
        programs_of(Form(step, ("net", "state", "x", ">new")), LAYOUT)


def with_model(model):
    return [SimpleNamespace(evogi_models=evogi.hookimpl(lambda: [model]))]


def test_a_learner_refuses_a_model_that_branches():
    class Branching(Srn):
        name = "branching"

        def cell(self):
            return Cell(branching, super().cell().output)

    with pytest.raises(evogi.InputError, match=r"cannot be derived: .* branch on a value.*These can: .*hillclimb"):
        evogi.run(task=TOMITA, model="branching", learner="bptt", plugins=with_model(Branching))


@pytest.mark.slow
def test_the_gru_is_pytorchs_and_has_its_gradient():
    problem = evogi.problem(task=TOMITA, model={"name": "gru", "hidden": 3})
    weights, tape = np.random.default_rng(0).normal(0, 0.7, problem.size), problem.lesson(problem.stages[-1]).tape

    def loss(row):
        w, total = problem.architecture.name(row), 0.0
        for first, end, share in zip(tape.bounds, tape.bounds[1:], tape.shares, strict=False):
            h = np.zeros(3)
            for x in tape.symbols[first:end][tape.symbols[first:end] >= 0]:
                given, recalled = w["input"][:, x] + w["bias"], w["recurrent"] @ h
                r, z = (1 / (1 + np.exp(-given - recalled)))[:6].reshape(2, 3)
                h = (1 - z) * np.tanh(given[6:] + r * (recalled[6:] + w["recall_bias"])) + z * h
            score = (w["output"] @ h + w["output_bias"])[0]
            total += share * np.logaddexp(0, score if tape.targets[end - 1] else -score)
        return total

    found, gradient = problem.gradient(weights)
    assert found == pytest.approx(loss(weights), rel=1e-12)
    assert relative_error(gradient, finite_differences(loss, weights)) < 1e-6


def learned_start(net, state):
    for i in range(len(state)):
        state[i] = math.tanh(net.bias[i])


def restlessness(net, state, x, new):
    return (new[0] - state[0]) * (new[0] - state[1]) * net.input[0, x]


def lopsidedness(net):
    return exp(net.recurrent[0, 1] - net.recurrent[1, 0])


@pytest.mark.slow
def test_a_start_a_cost_and_a_penalty_are_derived_beside_a_step_that_is_written_by_hand():
    class Mixed(Srn):
        name = "mixed"

        def cell(self):
            return dataclasses.replace(
                super().cell(), start=learned_start, step_cost=restlessness, penalty=lopsidedness
            )

    problem = evogi.problem(task=TOMITA, model="mixed", plugins=with_model(Mixed))
    weights = problem.architecture.initial(np.random.default_rng(0))
    expected = finite_differences(lambda row: problem.gradient(row)[0], weights)
    assert relative_error(problem.gradient(weights)[1], expected) < 1e-7


@pytest.mark.slow
def test_the_released_example_trains_by_gradient(tmp_path):
    options = {"task": "suffix", "learner": "bptt", "budget": {"steps": 1e8}, "threads": 1}
    result = evogi.run(**options, model="leaky", plugins=[RELEASED_EXAMPLE], out=tmp_path / "run")
    assert (result.stop, result.metrics["test_accuracy"]) == ("solved", 1.0)


def test_a_plugins_own_gru_keeps_its_name(caplog, tmp_path):
    class Mine(Srn):
        name = "gru"

    assert Registry(with_model(Mine)).get(evogi.Model, "gru") is Mine
    assert "gru" not in caplog.text
    problem = evogi.problem(task=TOMITA, model="gru", plugins=with_model(Mine))
    problem.network(np.zeros(problem.size)).save(tmp_path)
    with pytest.raises(evogi.InputError, match="plugin's model=gru, give that with --plugin"):
        evogi.load(tmp_path / "model.json").network.describe()
