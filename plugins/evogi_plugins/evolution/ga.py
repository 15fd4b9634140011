"""A generational genetic algorithm with elitism."""

import functools
from collections.abc import Callable
from typing import Literal, NamedTuple

import numpy as np
from pydantic import Field

from evogi.kernels import LANES
from evogi.kernels.cell import Circuit
from evogi.kernels.compile import kernel
from evogi.kernels.drivers import evaluator, rank_last_if_broken
from evogi.kernels.losses import Loss
from evogi.kernels.views import tile, view
from evogi.learners import AskTell, Lesson, State, Turn
from evogi.learners.base import PATIENCE
from evogi.models.architecture import Architecture
from evogi.samples.tape import Tape
from evogi_plugins.evolution.breeding import Operators, breed, deap_offspring, offspring

MAX_GENES = 10_000_000
# In generations. Judging a network costs about ten short ones, so it waits for one that makes no mistake.
_SHORTEST_TURN, _LONGEST_TURN = 8, 64
_MOST_COMPILED = 256
"""A larger population hides the Python around a generation, and `lesson.loss` can share it among threads."""


class _Buffers(NamedTuple):
    children: np.ndarray
    best: np.ndarray
    """The weights of the turn's best network."""
    weights: np.ndarray
    results: np.ndarray
    """Two tiles, which the architecture's workspace follows."""
    work: np.ndarray
    sizes: np.ndarray


@functools.cache
def generations_driver(wiring: Circuit, loss: Loss, integer: bool) -> Callable[..., int]:
    evaluate = evaluator(wiring, loss)

    @kernel
    def generations(
        ranked: np.ndarray, buffers: _Buffers, tape: Tape, operators: Operators, key: int, most: int
    ) -> int:
        """`ask`, `lesson.loss` and `tell`, in a loop. Returns how many it made."""
        children, best, weights, results, work, sizes = buffers
        population, size = ranked.shape
        losses, lowest, flawless, at = np.empty(population, np.float32), np.inf, False, 0
        for generation in range(most):
            at = breed(ranked, children, operators, results, key, at)
            for first in range(0, population, LANES):
                count = min(LANES, population - first)
                for lane in range(count):
                    for i in range(size):
                        weight = np.float32(children[first + lane, i])
                        weights[i, lane] = np.rint(weight) if integer else weight
                total, mistakes, _ = evaluate(view(weights), view(work), sizes, tape)
                view(results)[0], view(results)[1] = rank_last_if_broken(total), mistakes
                for lane in range(count):
                    losses[first + lane] = results[0, lane]
                    if results[0, lane] < lowest:
                        lowest, flawless = results[0, lane], results[1, lane] == 0
                        for i in range(size):
                            best[i] = children[first + lane, i]
            for row in range(population):
                rank = 0
                for other in range(population):
                    rank += (losses[other] < losses[row]) | ((losses[other] == losses[row]) & (other < row))
                for i in range(size):
                    ranked[rank, i] = children[row, i]
            if flawless and generation + 1 >= _SHORTEST_TURN:
                return generation + 1
        return most

    return generations


class GeneticAlgorithm(AskTell):
    """A genetic algorithm: tournament selection, blend crossover and Gaussian mutation."""

    name = "ga"
    patience: int = Field(50, ge=0, le=10**12, description=PATIENCE)
    population: int = Field(64, ge=2, le=65536, description="Networks in a generation.")
    elite: int = Field(2, ge=0, le=65536, description="How many of the best go on unchanged.")
    tournament: int = Field(4, ge=1, le=1024, description="Entrants in the tournament that picks a parent.")
    crossover: float = Field(0.7, ge=0, le=1, description="The chance that two parents are blended.")
    mutation: float = Field(0.2, ge=0, le=1, description="The chance that a weight is mutated.")
    sigma: float = Field(0.3, gt=0, le=100, description="The largest mutation size; a child's is up to e⁴ smaller.")
    operators: Literal["vectorised", "deap"] = Field(
        "vectorised", description="DEAP's own make the same search with other random numbers, far more slowly."
    )

    def refusal(self, architecture: Architecture) -> str | None:
        if self.elite >= self.population:
            return f"learner.elite ({self.elite}) must be less than learner.population ({self.population})"
        if self.population * architecture.size > MAX_GENES:
            return f"its population would hold {self.population * architecture.size:,} weights, over {MAX_GENES:,}"
        return None

    def begin(self, weights: np.ndarray, lesson: Lesson, rng: np.random.Generator) -> State:
        others = [lesson.architecture.initial(rng) for _ in range(self.population - 1)]
        return {"ranked": np.array([weights, *others]), "bred": np.array(False)}

    def ask(self, state: State, lesson: Lesson, rng: np.random.Generator) -> np.ndarray:
        if not state["bred"]:
            return state["ranked"]
        bred = deap_offspring if self.operators == "deap" else offspring
        return bred(state["ranked"][: self.population], self._operator_settings(), rng)

    def tell(self, state: State, population: np.ndarray, losses: np.ndarray) -> None:
        state["ranked"], state["bred"] = population[np.argsort(losses, kind="stable")], np.array(True)

    def advance(self, state: State, lesson: Lesson, key: int, steps: int) -> Turn:
        if not self._runs_in_kernel(state, lesson):
            return super().advance(state, lesson, key, steps)
        if not state["bred"]:
            return super().advance(state, lesson, key, 1)
        architecture, cost = lesson.architecture, self.population * lesson.tape.steps
        ranked = state["ranked"] = np.array(state["ranked"], np.float64, order="C")
        tiles = tile(lesson.size), tile(2), *architecture.workspace(lesson.tape)
        buffers = _Buffers(np.empty_like(ranked), ranked[0].copy(), *tiles)
        generations = generations_driver(architecture.circuit, lesson.step_loss, architecture.model.integer)
        most = max(1, min(-(-steps // cost), _LONGEST_TURN))
        made = generations(ranked, buffers, lesson.tape, self._operator_settings(), key, most)
        return Turn(buffers.best, made * cost, made, promising=True)

    def _runs_in_kernel(self, state: State, lesson: Lesson) -> bool:
        """No kernel can call a user's fitness, or the `ask` or `tell` of a subclass."""
        own = type(self).ask is GeneticAlgorithm.ask and type(self).tell is GeneticAlgorithm.tell
        usual = own and type(lesson) is Lesson and state["ranked"].shape == (self.population, lesson.size)
        return usual and self.operators != "deap" and self.population <= _MOST_COMPILED

    def _operator_settings(self) -> Operators:
        return Operators(self.elite, self.tournament, self.crossover, self.mutation, self.sigma)
