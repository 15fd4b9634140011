"""The compiled evolution strategy and its gains, against NumPy."""

import numpy as np
import pytest

import evogi
from evogi.learners.gains import Gains
from evogi_plugins.evolution.maes import Distribution, MaEs, rates
from maes_kernel import adapt
from reference import srn_depth, srn_weights

PROBLEM = evogi.problem(task={"name": "anbncn", "depth": 5}, model="srn", loss="margin")


@pytest.mark.parametrize(("size", "population"), [(7, 12), (70, 66)])
def test_a_generation_updates_the_distribution_as_beyer_and_sendhoff_do(size, population):
    rng = np.random.default_rng(0)
    mean, path, sigma = rng.normal(size=size), rng.normal(size=size), np.array([0.3])
    matrix, noise = (rng.normal(size=(rows, size)).astype(np.float32) for rows in (size, population))
    losses, c = rng.permutation(population).astype(np.float32), rates(size, population, 1.0)

    w, identity = c.ranks[losses.astype(int)], np.eye(size)
    new_mean = mean + sigma * matrix @ (w.clip(min=0) @ noise)
    s = (1 - c.path) * path + c.path_gain * w.clip(min=0) @ noise
    change = c.rank_one / 2 * (np.outer(s, s) - identity) + c.rank_mu / 2 * (noise.T * w) @ noise
    new_matrix = matrix @ (identity + change)
    new_sigma = sigma * np.exp(c.path / c.damping * (np.linalg.norm(s) / np.sqrt(size - 0.5) - 1))

    adapt(Distribution(mean, matrix, path, sigma), noise, noise @ matrix.T, losses, c)
    for found, expected in ((mean, new_mean), (path, s), (matrix, new_matrix), (sigma, new_sigma)):
        assert found == pytest.approx(expected, abs=1e-5)


def test_a_gain_multiplies_weights_in_and_divides_weights_out():
    genome = np.random.default_rng(0).normal(size=PROBLEM.size + 3)
    plain, gain = srn_weights(genome[:-3], 3, 3), np.exp(2 * genome[-3:])
    found = srn_weights(Gains(PROBLEM.architecture, True).weights(genome), 3, 3)
    assert found["input"] == pytest.approx(gain[:, None] * plain["input"])
    assert found["recurrent"] == pytest.approx(gain[:, None] * plain["recurrent"] / gain)
    assert found["bias"] == pytest.approx(gain * plain["bias"])
    assert found["output"] == pytest.approx(plain["output"] / gain)
    assert found["output_bias"] == pytest.approx(plain["output_bias"])


@pytest.mark.parametrize("wanted", [True, False])
@pytest.mark.parametrize("scale", [0, 1])
def test_a_genome_stands_for_the_weights_that_it_was_made_from(wanted, scale):
    gains, weights = Gains(PROBLEM.architecture, wanted), np.random.default_rng(0).normal(0, scale, PROBLEM.size)
    assert gains.weights(gains.genome(weights)) == pytest.approx(weights)


def test_the_kernel_applies_the_gains_as_numpy_does():
    learner, lesson = MaEs(sigma=1e-9), PROBLEM.lesson(5)
    weights = np.random.default_rng(0).normal(size=PROBLEM.size) * np.geomspace(0.01, 10, PROBLEM.size)
    state = learner.start(lesson, weights.copy(), 0)
    assert np.abs(state["mean"][-3:]).min() > 0.1
    assert learner.advance(state, lesson, 0, 1).weights == pytest.approx(weights, rel=1e-4)


def test_it_goes_twice_as_deep_as_the_paper(tmp_path):
    result = evogi.run(task={"name": "anbncn", "depth": 30}, learner="maes", budget={"steps": 2e9}, out=tmp_path)
    assert result.solved
    assert srn_depth(evogi.load(tmp_path).network.weights) >= 30
