"""The NumPy generations of the two matrix-adapting strategies, against other statements of the same equations."""

import numpy as np
import pytest
from deap import cma

from evogi_plugins.evolution import active
from evogi_plugins.evolution.maes import Distribution, adapted, rates
from maes_kernel import adapt


def test_maes_adapts_in_numpy_as_its_kernel_does():
    rng, size, population = np.random.default_rng(0), 7, 12
    before = Distribution(rng.normal(size=size), rng.normal(size=(size, size)), rng.normal(size=size), np.array([0.3]))
    noise, constants = rng.normal(size=(population, size)), rates(size, population, 1.0)
    moves = noise @ before.matrix.T
    found = adapted(before, noise, moves, constants)
    before = before._replace(matrix=before.matrix.astype(np.float32))
    adapt(before, noise, moves, np.arange(population), constants)
    for ours, kernels in zip(found, before, strict=True):
        assert ours == pytest.approx(kernels, abs=1e-6)


def test_the_active_update_is_deaps_but_for_shrinking_along_the_worst_moves():
    class Row(list):
        pass

    size, population, rng = 5, 10, np.random.default_rng(1)
    ranked = 0.5 * rng.normal(size=(population, size))
    c = active._constants(size, population, 5)
    rates = {"cs": c.sigma_rate, "damps": c.damping, "ccum": c.path_rate, "ccov1": c.rank_one, "ccovmu": c.rank_mu}
    theirs = cma.Strategy(np.zeros(size), 0.5, lambda_=population, **rates)
    rows = [Row(row) for row in ranked]
    for rank, row in enumerate(rows):
        row.fitness = -rank
    theirs.update(rows)

    ours = active.updated(active.begin(np.zeros(size), 0.5), ranked, 5)
    for name in ("centroid", "sigma", "pc", "ps"):
        assert ours[name] == pytest.approx(getattr(theirs, name))
    directions = ranked[5:] / np.linalg.norm(ranked[5:], axis=1, keepdims=True)
    shrinking = sum(w * (size * np.outer(d, d) - np.eye(size)) for w, d in zip(c.weights[5:], directions, strict=True))
    assert (c.weights[5:] < 0).all()
    assert ours["C"] == pytest.approx(theirs.C + c.rank_mu * shrinking)
    assert (ours["B"] * ours["diagD"] ** 2) @ ours["B"].T == pytest.approx(ours["C"])
