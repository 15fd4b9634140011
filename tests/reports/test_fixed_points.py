import numpy as np
import pytest
from scipy.optimize import brentq

import evogi
from evogi.reports.fixed_points import fixed_points


def points_of(recurrent, drive):
    problem = evogi.problem(task="anbn", model={"name": "srn", "hidden": len(recurrent)}, learner="hillclimb")
    weights = problem.architecture.name(flat := np.zeros(problem.size))
    weights["recurrent"][:], weights["input"][:] = recurrent, drive
    return fixed_points(problem.network(flat), problem.lesson(8).tape)


def test_two_bistable_units_have_four_attractors_four_saddles_and_a_repeller():
    # Under b, strong inputs leave one attractor.
    points = points_of(2 * np.eye(2), [[0, -3], [0, 3]])
    root = brentq(lambda h: np.tanh(2 * h) - h, 0.1, 1)
    found = {tuple(np.round(point.state / root, 5)): point.kind for point in points if point.symbol == 0}
    kinds = ["repelling", "saddle", "attracting"]
    assert found.items() <= {(x, y): kinds[abs(x) + abs(y)] for x in (-1, 0, 1) for y in (-1, 0, 1)}.items()
    assert len(found) == 9
    assert [point.kind for point in points if point.symbol == 1] == ["attracting"]


@pytest.mark.parametrize("units", [1, 3, 12])
def test_points_and_eigenvalues_agree_with_the_equations(units):
    rng = np.random.default_rng(units)
    recurrent, drive = rng.normal(0, 2 / units**0.5, (units, units)), rng.normal(0, 0.5, (units, 2))
    points = points_of(recurrent, drive)
    assert {point.symbol for point in points} == {0, 1}
    for symbol, state, moduli in points:
        assert np.tanh(recurrent @ state + drive[:, symbol]) == pytest.approx(state, abs=1e-8)
        eigenvalues = np.linalg.eigvals((1 - state**2)[:, None] * recurrent)
        assert moduli == pytest.approx(sorted(np.abs(eigenvalues), reverse=True), abs=1e-5)
