"""Intervals hold whatever the kernel computes, and their gradient is right."""

import numpy as np
import pytest

import evogi
from evogi.kernels import Cell, cos, exp, log, maximum, minimum, select, sigmoid, sin, sqrt, tanh
from evogi.kernels.compile import kernel
from evogi.models import Model, Network
from evogi.models.architecture import Architecture
from evogi.models.tracing import OPERATIONS, Tracer
from evogi.registry import Registry
from evogi.samples.presentation import Classification
from evogi_plugins.proofs import covers, intervals
from evogi_plugins.proofs.hardening import Objective
from evogi_plugins.proofs.program import _Assembler, program_of
from evogi_tasks.regular.tomita import Tomita

pytestmark = pytest.mark.slow


@kernel
def apply(code, routine, box, image):
    intervals.run_on(code, routine, box)
    for bound in range(len(image)):
        image[bound] = intervals.result(code, routine, bound)


def image_of(network, symbol, low, high):
    image = np.empty(2 * len(low))
    apply(program_of(network).holding(network.flat), symbol, np.column_stack([low, high]).ravel(), image)
    return image[::2], image[1::2]


def step(net, state, x, new):
    a, b = net.w[0] * state[0] + x, state[1] - net.w[1]
    new[0], new[1], new[2], new[3] = a * b, a / b, exp(a), log(a)
    new[4], new[5], new[6], new[7] = sqrt(b), sin(3 * a), cos(3 * b), tanh(-a)
    new[8], new[9], new[10], new[11] = sigmoid(b), maximum(a, b), minimum(a, 0.1), abs(a)
    new[12], new[13], new[14], new[15] = a**2, b**-3, a**0.5, select(a < b, a, 2 * b)
    new[16] = select((a <= 0) & (b >= 0), 1.0, select((a > 1) | ~(b != 0), 2.0, select(a == b, 3.0, 4.0)))
    new[17], new[18] = select(log(a) < 0, 1.0, 2.0), maximum(0.0, sqrt(a))
    new[19], new[20] = a + (b - a) * state[2], a - state[2] * (a - b)


def output(net, state, x, scores):
    scores[0] = state[0]


class Everything(Model):
    name = "everything"

    def shapes(self, ports):
        return {"w": (2,)}

    def state_size(self, ports):
        return 21

    def cell(self):
        return Cell(step, output)


def test_intervals_have_every_operation_that_a_formula_can_hold():
    assert set(_Assembler(0).table) == set(OPERATIONS)


def test_every_operation_holds_its_values_and_closes_in_on_a_point():
    network = Network(Architecture(Everything(), Classification(), ("a", "b")), [1.5, 0.25], "softmax")
    formula, rng = Tracer(network.architecture, network.flat).trace("step", 1), np.random.default_rng(0)
    bounded = np.zeros(21, int)
    for width in np.repeat([0, 0.01, 0.5, 4], 150):
        low = rng.normal(0, 1.5, 21)
        below, above = image_of(network, 1, low, low + width)
        known = ~np.isnan(below)
        bounded += known
        for share in (0, 1, *rng.random((10, 21))):
            values = np.array([v if np.isreal(v) else np.nan for v in formula.evaluate((low + share * width).tolist())])
            assert ((below <= values) & (values <= above))[known].all()
        if not width:
            assert np.array_equal(known, np.isfinite(values))
            assert (above - below <= 1e-9 * (1 + np.abs(values)))[known & (np.arange(21) != 17)].all()
    assert bounded.min() > 200


def networks():
    for name in Registry().all(Model):
        try:
            problem = evogi.problem(task={"name": "tomita", "max_length": 3}, model=name)
        except evogi.InputError:
            continue
        if not problem.architecture.unbounded:
            yield pytest.param(problem, id=name)


@pytest.mark.parametrize("problem", list(networks()))
def test_a_box_holds_what_each_model_computes(problem):
    rng = np.random.default_rng(1)
    network = problem.network(problem.architecture.initial(rng))
    centre = network.step(network.start(), "1")
    for symbol, width in ((0, 1e-3), (1, 0.2), (1, 0)):
        below, above = image_of(network, symbol, centre - width, centre + width)
        states = network.step(centre + rng.uniform(-width, width, (200, len(centre))), "01"[symbol])
        assert (np.isnan(below) | ((below <= states) & (states <= above))).all()
    assert (above - below).max() < 1e-10


@pytest.mark.parametrize("model", ["aslrnn", "lstm"])
def test_the_gradient_of_the_margin_agrees_with_finite_differences(model):
    problem, rng = evogi.problem(task={"name": "tomita", "max_length": 3}, model=model), np.random.default_rng(2)
    network = problem.network(rng.normal(0, 0.2, problem.size))
    program, goal = program_of(network), covers.goal_of(network, Tomita(grammar=6).target(0))
    cover = covers.Cover.empty(3, 2, program.size)
    cover.states[:], cover.arcs[:] = range(3), goal.arcs
    centres = network.start() + rng.normal(0, 0.05, (3, program.size))
    variables = np.concatenate([network.flat, centres.ravel(), rng.uniform(0.02, 0.1, centres.size)])
    objective = Objective(program.holding(network.flat), goal, cover, 0.1)
    gradient, steps = objective(variables)[1], np.eye(len(variables)) * 1e-6
    numeric = [(objective(variables + step)[0] - objective(variables - step)[0]) / 2e-6 for step in steps]
    np.testing.assert_allclose(gradient, numeric, atol=1e-6)
    assert np.abs(gradient[: problem.size]).max() > 0.01
