"""The compiled loop that `hillclimb`, `anneal` and `juggle` share (Chalup and Blair, 1999, table 1 and section 5)."""

import functools
import math
from collections.abc import Callable
from typing import ClassVar, NamedTuple, Self

import numpy as np
from pydantic import Field, model_validator

from evogi.kernels.cell import Circuit
from evogi.kernels.compile import inline, kernel
from evogi.kernels.drivers import evaluator, rank_last_if_broken, takes_bar
from evogi.kernels.elementary import exp, log
from evogi.kernels.lanes import LANES, Number, select
from evogi.kernels.losses import Loss
from evogi.kernels.random import cauchy, chance, uniform
from evogi.kernels.views import View, shared, tile, view
from evogi.learners.base import FRACTIONS, ISLANDS, Learner, State, Turn
from evogi.learners.landscape import Landscape, Vector, turn_generator
from evogi.learners.lesson import Lesson
from evogi.models.architecture import Architecture
from evogi.options import Table
from evogi.samples.tape import UNSCORED, Tape

# Rows of the tile in which a generation's results are handed from lanes to scalar code.
_RANK, _LOSS, _MISTAKES, _EARLIER_MISTAKES = range(4)
_ROUNDING_ROOM = 1 + 2.0**-20
"""So that a mutant that is dropped would have lost, however its rank is rounded."""
_MOST_AT_ONCE = 50_000_000
"""For a fitness, which gets a whole generation where a kernel takes a tile at a time."""


class Strategy(NamedTuple):
    """The parameters of mutation and selection in a (1 + λ) evolution strategy, where λ is `mutants`."""

    mutants: int
    log_min_scale: float
    log_max_scale: float
    temperature: float
    keep_prefix: bool
    speculative: bool


class _Buffers(NamedTuple):
    """Two tiles, and then the architecture's workspace."""

    mutants: np.ndarray
    results: np.ndarray
    work: np.ndarray
    sizes: np.ndarray


@inline
def mutate(mutants: View, champion: View, scale: Number, key: int, counter: int) -> None:
    """Cauchy noise on every weight, at a scale of each mutant's own."""
    for i in range(len(champion)):
        mutants[i] = champion[i] + scale * cauchy(key, counter + i)


@inline
def rising_uniforms(spare: np.ndarray, count: int, key: int, counter: int) -> Number:
    """In the leading lanes, `count` draws from (0, 1) in order: sums of exponential gaps, over that of one gap more."""
    view(spare)[0], total = -log(uniform(key, counter)), 0.0
    for lane in range(count):
        total += spare[0, lane]
        spare[0, lane] = total
    return view(spare)[0] / (total - math.log(1.0 - chance(key, -counter)))


@functools.cache
def climb_driver(wiring: Circuit, loss: Loss) -> Callable[..., tuple[int, bool]]:
    evaluate = evaluator(wiring, loss)
    stops_early = takes_bar(evaluate) and loss.never_negative

    @kernel
    def climb(
        champion: np.ndarray, buffers: _Buffers, tape: Tape, strategy: Strategy, key: int, generations: int
    ) -> tuple[int, bool]:
        """Returns the generations made, and whether it stopped early as the champion's last mistake went."""
        mutants, results, work, sizes = buffers
        successor, standing = np.empty_like(champion), np.full(4, np.inf)
        counter = generation = 0
        while generation <= generations:  # Generation 0 scores the champion, as the tape may be new.
            guarded = strategy.keep_prefix and standing[_EARLIER_MISTAKES] == 0
            flawed, bar, replaced = standing[_MISTAKES] > 0, standing[_LOSS], False
            count = min(LANES, generations + 1 - generation) if strategy.speculative else strategy.mutants
            count = count if generation else 1
            for first in range(0, count, LANES):
                used = min(LANES, count - first)
                if generation:
                    # Mutants of large scales lose soonest, so neighbours in order of scale can be dropped together.
                    if stops_early and not strategy.speculative:
                        draws = rising_uniforms(results, used, key, counter + 1)
                    else:
                        draws = uniform(key, counter + 1)
                    scale = exp(strategy.log_min_scale + (strategy.log_max_scale - strategy.log_min_scale) * draws)
                    mutate(view(mutants), shared(champion), scale, key, counter + 2)
                else:
                    for i in range(len(champion)):
                        view(mutants)[i] = champion[i]
                # Metropolis's rule on ln(loss): a worse mutant wins with probability (old / new)^(1 / temperature).
                luck = exp(strategy.temperature * log(uniform(key, counter)))
                if stops_early:
                    view(results)[0] = bar * _ROUNDING_ROOM / luck
                    for lane in range(used, LANES):
                        results[0, lane] = -np.inf
                    total, mistakes, earlier = evaluate(view(mutants), view(work), sizes, tape, view(results)[0])
                else:
                    total, mistakes, earlier = evaluate(view(mutants), view(work), sizes, tape)
                total = rank_last_if_broken(total)
                rank = total * luck
                view(results)[_RANK] = select(earlier > 0.0, np.inf, rank) if guarded else rank
                view(results)[_LOSS], view(results)[_MISTAKES] = total, mistakes
                view(results)[_EARLIER_MISTAKES] = earlier
                counter += len(champion) + 2

                winner = -1
                for lane in range(used):
                    if results[_RANK, lane] < bar:
                        winner, bar = lane, results[_RANK, lane]
                        if strategy.speculative:  # The later lanes hold mutants of a champion that is no more.
                            break
                if strategy.speculative:
                    generation += winner if winner >= 0 else count - 1
                if winner >= 0:
                    replaced = True
                    for i in range(len(champion)):
                        successor[i] = mutants[i, winner]
                    for row in range(len(standing)):
                        standing[row] = results[row, winner]
            if replaced and generation:
                for i in range(len(champion)):
                    champion[i] = successor[i]
                if flawed and standing[_MISTAKES] == 0:
                    return generation, True
            generation += 1
        return generations, False

    return climb


class Climber(Learner):
    """One champion on each island, challenged in every generation by mutants."""

    compiled: ClassVar[bool] = True
    reads_whole_sample: ClassVar[bool] = True

    islands: int = Field(4, ge=1, le=1024, description=ISLANDS)
    mutants: int = Field(64, ge=1, le=65536, description="Mutants in a generation. Multiples of 64 waste no lanes.")
    min_scale: float = Field(1e-4, ge=1e-12, le=100, description="The smallest scale of a mutant's Cauchy noise.")
    max_scale: float = Field(0.1, ge=1e-12, le=100, description="The largest; scales are spread log-uniformly.")
    last_weight: float | None = Field(
        None,
        gt=0,
        le=1e6,
        description="Use the mean loss of all strings but the last, plus this times that of the last.",
    )
    keep_prefix: bool = Field(
        False, description="After the first stage, refuse a mutant that spoils a string before the last."
    )
    speculative: bool = Field(
        False,
        description="With one mutant, score those of 64 generations at once, and discard the ones after a winner. "
        "It is the same search with other random numbers, and quicker where winners are rare.",
    )

    @model_validator(mode="after")
    def _speculates_with_one_mutant(self) -> Self:
        if self.speculative and self.mutants > 1:
            raise ValueError(f"speculative=true needs mutants=1, not {self.mutants}")
        return self

    @model_validator(mode="after")
    def _scales_in_order(self) -> Self:
        if self.min_scale > self.max_scale:
            raise ValueError(f"min_scale ({self.min_scale}) must not be above max_scale ({self.max_scale})")
        return self

    @classmethod
    def fitness_defaults(cls, size: int) -> Table:
        """An evaluation is dear, and nothing is known of the size of a good step."""
        return {"learner": {"gain": 0.0, "islands": 1, "mutants": 16, "min_scale": 1e-6, "max_scale": 1.0}}

    def refusal(self, architecture: Architecture) -> str | None:
        if isinstance(architecture, Vector) and (held := self.mutants * architecture.size) > _MOST_AT_ONCE:
            return f"its mutants would hold {held:,} numbers, over {_MOST_AT_ONCE:,}"
        return FRACTIONS if architecture.model.integer else None

    def start(self, lesson: Lesson, weights: np.ndarray, key: int) -> State:
        if isinstance(lesson, Landscape):
            return {"champion": weights, "loss": np.array(np.nan)}
        return {"champion": weights.astype(np.float32)}

    def climb(self, state: State, lesson: Lesson, tape: Tape, key: int, steps: int, temperature: float = 0.0) -> Turn:
        """Advance the champion on `tape` for about `steps` steps."""
        if isinstance(lesson, Landscape):
            return self._climb_once(state, lesson, turn_generator(lesson, key), temperature)
        strategy = Strategy(
            self.mutants,
            math.log(self.min_scale),
            math.log(self.max_scale),
            temperature,
            self.keep_prefix and not lesson.first,
            self.speculative,
        )
        buffers = _Buffers(tile(lesson.size), tile(4), *lesson.architecture.workspace(tape))
        # A tile takes as long with one mutant in it as with 64, and a turn should be short either way.
        generations = max(1, min(-(-steps // (self.mutants * tape.steps)), 4096))
        climb = climb_driver(lesson.architecture.circuit, lesson.step_loss)
        made, flawless = climb(state["champion"], buffers, self._weighted(tape), strategy, key, generations)
        return Turn(state["champion"], (made * self.mutants + 1) * tape.steps, made, promising=flawless)

    def _climb_once(self, state: State, landscape: Landscape, rng: np.random.Generator, temperature: float) -> Turn:
        """A generation of the compiled loop in NumPy and float64, since no kernel can call a Python function."""
        scales = np.exp(rng.uniform(math.log(self.min_scale), math.log(self.max_scale), (self.mutants, 1)))
        mutants = state["champion"] + scales * rng.standard_cauchy((self.mutants, landscape.size))
        if unscored := np.isnan(state["loss"]):
            mutants[0] = state["champion"]
        losses = landscape.loss(mutants)
        # The kernel's rule, in a form that also favours a mutant whose loss is negative.
        luck = (1 - rng.random(self.mutants)) ** temperature
        ranks = losses * np.where(losses < 0, 2 - luck, luck)
        if ranks[winner := ranks.argmin()] < state["loss"] or unscored:
            state["champion"], state["loss"] = mutants[winner], np.array(losses[winner])
        return Turn(state["champion"], self.mutants, 1)

    def _weighted(self, tape: Tape) -> Tape:
        if self.last_weight is None:
            return tape
        scored = tape.by_string(tape.targets != UNSCORED)
        shares = np.full(tape.strings, 1 / max(1, scored[:-1].sum()))
        shares[-1] = self.last_weight / max(1, scored[-1])
        return tape._replace(shares=shares)
