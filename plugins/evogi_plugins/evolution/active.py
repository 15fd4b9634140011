"""Active CMA-ES. The equations are numbered as in Hansen's tutorial (2016), and the state is named as in DEAP."""

import functools
import math
from typing import NamedTuple

import numpy as np

from evogi.learners import State

_SHORTEST_AXIS = 1e-8
"""As a share of the longest. Its square is about what float64 can tell from zero in the covariance."""


class _Constants(NamedTuple):
    weights: np.ndarray
    """Of each rank. Those of the parents add up to 1, and the rest are negative or zero."""
    mass: float
    """μ_eff."""
    sigma_rate: float
    damping: float
    path_rate: float
    rank_one: float
    rank_mu: float


@functools.lru_cache(16)
def _constants(size: int, population: int, parents: int) -> _Constants:
    raw = math.log(parents + 0.5) - np.log(np.arange(1, population + 1))  # 49
    good, bad = raw[:parents], raw[parents:]
    mass = good.sum() ** 2 / (good @ good)
    rank_one = 2 / ((size + 1.3) ** 2 + mass)  # 57
    rank_mu = min(1 - rank_one, 2 * (0.25 + mass + 1 / mass - 2) / ((size + 2) ** 2 + mass))  # 58
    if len(bad):  # 50 to 53
        bad_mass = bad.sum() ** 2 / (bad @ bad)
        total = min(1 + rank_one / rank_mu, 1 + 2 * bad_mass / (mass + 2), (1 - rank_one - rank_mu) / (size * rank_mu))
        bad = bad * total / -bad.sum()
    sigma_rate = (mass + 2) / (size + mass + 5)  # 55
    damping = 1 + 2 * max(0, math.sqrt((mass - 1) / (size + 1)) - 1) + sigma_rate
    path_rate = (4 + mass / size) / (size + 4 + 2 * mass / size)  # 56
    return _Constants(np.append(good / good.sum(), bad), mass, sigma_rate, damping, path_rate, rank_one, rank_mu)


def begin(centroid: np.ndarray, sigma: float) -> State:
    size = len(centroid)
    paths = {"pc": np.zeros(size), "ps": np.zeros(size), "update_count": np.array(0)}
    axes = {"C": np.eye(size), "B": np.eye(size), "diagD": np.ones(size)}
    return {"centroid": centroid, "sigma": np.array(sigma), **paths, **axes}


def updated(state: State, ranked: np.ndarray, parents: int) -> State:
    """The state after a generation that is sorted from best to worst."""
    population, size = ranked.shape
    c, sigma, count = _constants(size, population, parents), float(state["sigma"]), int(state["update_count"]) + 1
    moves = (ranked - state["centroid"]) / sigma
    whitened = moves.dot(state["B"] / state["diagD"])
    move, good = c.weights[:parents].dot(moves[:parents]), c.weights[:parents].dot(whitened[:parents])  # 41

    ps = (1 - c.sigma_rate) * state["ps"] + math.sqrt(c.sigma_rate * (2 - c.sigma_rate) * c.mass) * state["B"].dot(good)
    length = math.sqrt(ps.dot(ps) / size) / (1 - 1 / (4 * size) + 1 / (21 * size**2))  # Over its expectation.
    steady = length / math.sqrt(1 - (1 - c.sigma_rate) ** (2 * count)) < 1.4 + 2 / (size + 1)  # h_σ
    variance = c.path_rate * (2 - c.path_rate)
    pc = (1 - c.path_rate) * state["pc"] + steady * math.sqrt(variance * c.mass) * move  # 45

    weights = c.weights.copy()
    weights[parents:] *= size / np.square(whitened[parents:]).sum(axis=1)  # 46
    kept = 1 + c.rank_one * ((1 - steady) * variance - 1) - c.rank_mu * c.weights.sum()
    covariance = kept * state["C"] + (c.rank_one * pc)[:, None] * pc  # 47
    covariance += (moves.T * (c.rank_mu * weights)).dot(moves)
    new = {
        "centroid": state["centroid"] + sigma * move,  # 42
        "sigma": np.array(sigma * math.exp(min(1.0, c.sigma_rate / c.damping * (length - 1)))),  # 44
        "pc": pc,
        "ps": ps,
        "C": covariance,
        "update_count": np.array(count),
    }
    # Decomposing no more often than this keeps the cost of an evaluation quadratic in the size (B.2).
    if count % math.ceil(1 / (2 * size * (c.rank_one + c.rank_mu))) == 0:
        variances, axes = np.linalg.eigh(covariance)
        new |= {"B": axes, "diagD": np.sqrt(np.maximum(variances, _SHORTEST_AXIS**2 * variances[-1]))}
    return new
