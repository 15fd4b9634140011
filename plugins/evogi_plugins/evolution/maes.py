"""The matrix adaptation evolution strategy (Beyer and Sendhoff, 2017), compiled.

It is CMA-ES with the covariance's square root M updated directly, so that no generation needs an eigendecomposition.
"""

import functools
import math
from collections.abc import Callable
from typing import ClassVar, NamedTuple

import numpy as np
from pydantic import Field

from evogi.kernels import LANES, View, cos, inline, log, sin, sqrt
from evogi.kernels.cell import Circuit
from evogi.kernels.compile import kernel, routine
from evogi.kernels.drivers import evaluator, rank_last_if_broken
from evogi.kernels.losses import Loss
from evogi.kernels.random import uniform
from evogi.kernels.transpose import transpose
from evogi.kernels.views import by_rows, shared, tile, view
from evogi.learners import Learner, Lesson, State, Turn
from evogi.learners.base import FRACTIONS, GAIN, ISLANDS, PATIENCE
from evogi.learners.gains import GAINS, express, gains_of
from evogi.learners.landscape import Landscape, turn_generator
from evogi.models.architecture import Architecture
from evogi.options import Table
from evogi.samples.tape import Tape
from evogi_plugins.evolution.standard import standard_defaults

MAX_WEIGHTS = 2500
# In generations. Judging a network costs about one, and the next stage is easier for a little more margin on this one.
_SHORTEST_TURN, _LONGEST_TURN = 4, 64
_FEWEST_STEPS = 2**18
"""A turn shorter than this takes less time than the Python around it."""


class Rates(NamedTuple):
    """Hansen's default constants, for one size of network and of population."""

    ranks: np.ndarray
    """The recombination weight of each rank. The positive ones add up to 1; the negative ones shape M only."""
    path: float
    path_gain: float
    damping: float
    rank_one: float
    rank_mu: float


class Distribution(NamedTuple):
    """N(m, σ² M Mᵀ), and the evolution path s. The fields are the keys of the learner's state."""

    mean: np.ndarray
    matrix: np.ndarray
    path: np.ndarray
    sigma: np.ndarray
    """One entry, so that a kernel can change it."""


class Generation(NamedTuple):
    """What `adapt` reads. The tiles have a row for each network, and its coordinates in the lanes, 64 at a time."""

    noise: np.ndarray
    moves: np.ndarray
    losses: np.ndarray
    sums: np.ndarray
    """A tile of two rows to work in."""


class _Offspring(NamedTuple):
    lanes: np.ndarray
    """Three tiles with a network in each lane: the noise, the moves and the weights."""
    rows: np.ndarray
    """Room for the tiles of a `Generation`."""
    best: np.ndarray
    """No tile, but the weights of the turn's best network."""


class _Objective(NamedTuple):
    """What it takes to score a genome: the `ends` of its gains, a tape, and the architecture's workspace."""

    ends: np.ndarray
    tape: Tape
    work: np.ndarray
    sizes: np.ndarray


@functools.cache
def rates(size: int, population: int, speed: float) -> Rates:
    raw = math.log((population + 1) / 2) - np.log(np.arange(1, population + 1))
    good, bad = raw.clip(min=0) / raw.clip(min=0).sum(), raw.clip(max=0) / -raw.clip(max=0).sum()
    parents = 1 / np.sum(good**2)
    path = (parents + 2) / (size + parents + 5)
    rank_one = 2 / ((size + 1.3) ** 2 + parents)
    rank_mu = min(0.5, speed * 2 * (parents - 2 + 1 / parents) / ((size + 2) ** 2 + parents))
    damping = 1 + path + 2 * max(0, math.sqrt((parents - 1) / (size + 1)) - 1)
    return Rates(good + bad, path, math.sqrt(parents * path * (2 - path)), damping, rank_one, rank_mu)


@inline
def sample(distribution: Distribution, noise: View, moves: View, weights: View, key: int, at: int) -> None:
    """z from N(0, I), d = M z, and the weights m + σ d."""
    mean, matrix, sigma = shared(distribution.mean), shared(distribution.matrix), distribution.sigma[0]
    for i in range(0, len(noise), 2):  # The Box-Muller transform gives two draws for one logarithm.
        radius, angle = sqrt(-2.0 * log(uniform(key, at + i))), 2 * math.pi * uniform(key, at + i + 1)
        noise[min(i + 1, len(noise) - 1)], noise[i] = radius * cos(angle), radius * sin(angle)
    for i in range(len(noise)):
        move = matrix[i, 0] * noise[0]
        for j in range(1, len(noise)):
            move += matrix[i, j] * noise[j]
        moves[i], weights[i] = move, mean[i] + sigma * move


@routine
def adapt(distribution: Distribution, generation: Generation, rates: Rates) -> None:
    """Update the distribution in place. The `moves` are spoilt."""
    (mean, matrix, path, sigma), (noise, moves, losses, sums) = distribution, generation
    size, population, chunks = len(mean), len(losses), noise.shape[1]
    shares = np.empty(population, np.float32)
    for k in range(population):
        own, rank = losses[k], np.int32(0)
        for other in range(population):
            rank = np.int32(rank + ((losses[other] < own) | ((losses[other] == own) & (np.int32(other) < np.int32(k)))))
        shares[k] = rates.ranks[rank]

    for chunk in range(chunks):
        good_noise, good_move = 0.0, 0.0
        for k in range(population):
            share = max(shares[k], np.float32(0.0))
            good_noise += share * view(noise)[k, chunk]
            good_move += share * view(moves)[k, chunk]
        view(sums)[0, chunk], view(sums)[1, chunk] = good_noise, good_move
    first, second, length = by_rows(sums)[0], by_rows(sums)[1], 0.0
    for i in range(size):
        path[i] = (1 - rates.path) * path[i] + rates.path_gain * first[i]
        mean[i] += sigma[0] * second[i]
        length += path[i] ** 2

    # M ← M (I + c₁/2 (s sᵀ − I) + c_μ/2 Σ w z zᵀ), where Σ w = 0 and M z = d.
    for k in range(population):
        for chunk in range(chunks):
            view(moves)[k, chunk] *= rates.rank_mu / 2 * shares[k]
    for j in range(size):
        second[j] = path[j]
    kept = np.float32(1 - rates.rank_one / 2)
    for i in range(size):
        row, along = shared(matrix)[i], 0.0
        for j in range(size):
            along += row[j] * path[j]
        for chunk in range(chunks):
            change = 0.0
            for k in range(population):
                change += by_rows(moves)[k, i] * view(noise)[k, chunk]
            view(sums)[0, chunk] = change + rates.rank_one / 2 * along * view(sums)[1, chunk]
        for j in range(size):
            row[j] = kept * row[j] + first[j]
    sigma[0] *= math.exp(rates.path / rates.damping * (math.sqrt(length / (size - 0.5)) - 1))


def adapted(distribution: Distribution, noise: np.ndarray, moves: np.ndarray, rates: Rates) -> Distribution:
    """`adapt` in NumPy, for a generation that is sorted from best to worst."""
    mean, matrix, path, sigma = distribution
    good = np.maximum(rates.ranks, 0)
    path = (1 - rates.path) * path + rates.path_gain * (good @ noise)
    rank_one = np.outer(matrix @ path, path) - matrix
    matrix = matrix + rates.rank_one / 2 * rank_one + (moves.T * (rates.rank_mu / 2 * rates.ranks)) @ noise
    growth = np.exp(rates.path / rates.damping * (math.sqrt(path @ path / (len(mean) - 0.5)) - 1))
    return Distribution(mean + sigma * (good @ moves), matrix, path, sigma * growth)


@functools.cache
def evolve_driver(wiring: Circuit, loss: Loss) -> Callable[..., tuple[int, bool]]:
    evaluate = evaluator(wiring, loss)

    @kernel
    def evolve(
        distribution: Distribution,
        rates: Rates,
        offspring: _Offspring,
        objective: _Objective,
        key: int,
        generations: int,
    ) -> tuple[int, bool]:
        """Returns the generations made, and whether `offspring.best` has no mistake."""
        (lanes, rows, best), (ends, tape, work, sizes) = offspring, objective
        population, size, room = len(rates.ranks), len(distribution.mean), len(rows) // 2 - 1
        noise, moves, weights = view(lanes)[0], view(lanes)[1], view(lanes)[2]
        drawn = Generation(rows[:room], rows[room:-2], np.empty(population, np.float32), rows[-2:])
        lowest, flawless = np.inf, False
        for generation in range(generations):
            for first in range(0, population, LANES):
                sample(distribution, noise, moves, weights, key, (generation * population + first) * (size + 1))
                transpose(shared(lanes)[0], by_rows(drawn.noise)[first:])
                transpose(shared(lanes)[1], by_rows(drawn.moves)[first:])
                express(weights, ends)
                total, mistakes, _ = evaluate(weights, view(work), sizes, tape)
                noise[0], moves[0] = rank_last_if_broken(total), mistakes
                for lane in range(min(LANES, population - first)):
                    drawn.losses[first + lane] = loss = lanes[0, 0, lane]
                    if loss < lowest:
                        lowest, flawless = loss, lanes[1, 0, lane] == 0
                        for i in range(len(best)):
                            best[i] = lanes[2, i, lane]
            adapt(distribution, drawn, rates)
            if flawless and generation + 1 >= _SHORTEST_TURN:
                return generation + 1, True
        return generations, flawless

    return evolve


class MaEs(Learner):
    """A compiled form of CMA-ES. It reaches the deepest counting networks, and reaches them soonest."""

    name = "maes"
    compiled: ClassVar[bool] = True
    reads_whole_sample: ClassVar[bool] = True
    searches_gains: ClassVar[bool] = True

    islands: int = Field(2, ge=1, le=1024, description=ISLANDS)
    patience: int = Field(3, ge=0, le=10**12, description=PATIENCE)
    gain: float = Field(0.05, ge=0, lt=1, description=GAIN)
    population: int = Field(64, ge=4, le=4096, description="Networks in a generation. Multiples of 64 waste no lanes.")
    sigma: float = Field(0.15, gt=0, le=100, description="The initial step size.")
    speed: float = Field(3.0, gt=0, le=100, description="Multiplies the usual rate at which the matrix is learned.")
    gains: bool = Field(True, description=GAINS)

    @classmethod
    def fitness_defaults(cls, size: int) -> Table:
        return standard_defaults(size, speed=2.0)

    def refusal(self, architecture: Architecture) -> str | None:
        if architecture.size > MAX_WEIGHTS:
            return f"it keeps a full matrix, for up to {MAX_WEIGHTS:,} weights, and there are {architecture.size:,}"
        return FRACTIONS if architecture.model.integer else None

    def start(self, lesson: Lesson, weights: np.ndarray, key: int) -> State:
        mean = gains_of(lesson.architecture, self.gains).genome(weights)
        matrix = np.eye(len(mean), dtype=np.float32)
        return {"mean": mean, "matrix": matrix, "path": np.zeros(len(mean)), "sigma": np.array([self.sigma])}

    def advance(self, state: State, lesson: Lesson, key: int, steps: int) -> Turn:
        if isinstance(lesson, Landscape):
            return self._advance_once(state, lesson, turn_generator(lesson, key))
        cost = self.population * lesson.tape.steps
        work, sizes = lesson.workspace()
        gains = gains_of(lesson.architecture, self.gains)
        best, tiles, chunks = np.zeros(lesson.size), -(-self.population // LANES), -(-gains.size // LANES)
        made, flawless = evolve_driver(lesson.architecture.circuit, lesson.step_loss)(
            Distribution(*(state[field] for field in Distribution._fields)),
            rates(gains.size, self.population, self.speed),
            _Offspring(tile(3, gains.size), tile(2 * tiles * LANES + 2, chunks), best),
            _Objective(gains.ends, lesson.tape, work, sizes),
            key,
            # Sampling and adapting cost about as much as reading `size` more symbols.
            max(1, min(_LONGEST_TURN, max(steps, _FEWEST_STEPS) // (cost + self.population * lesson.size))),
        )
        return Turn(best, made * cost, made, promising=flawless)

    def _advance_once(self, state: State, landscape: Landscape, rng: np.random.Generator) -> Turn:
        """A generation in NumPy and float64, since no kernel can call a Python function."""
        distribution = Distribution(**state)
        noise = rng.standard_normal((self.population, landscape.size))
        moves = noise @ distribution.matrix.T
        population = distribution.mean + distribution.sigma * moves
        order = np.argsort(landscape.loss(population), kind="stable")
        constants = rates(landscape.size, self.population, self.speed)
        state |= adapted(distribution, noise[order], moves[order], constants)._asdict()
        return Turn(population[order[0]], self.population, 1)
