"""The search of `evolve`: a learner's turns against a fitness, a generation each, with restarts."""

import functools
import itertools
import math
import sys
import time
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import asdict, dataclass, field
from typing import Any, cast

import numpy as np
from threadpoolctl import ThreadpoolController

from evogi.engine.search import GROWTH_BETWEEN_ROWS, CallFailed, Conclusion, Search
from evogi.errors import InputError
from evogi.fitness.calling import Fault
from evogi.fitness.evaluators import Evaluator
from evogi.fitness.ledger import Ledger
from evogi.fitness.result import best_file
from evogi.fitness.setup import FitnessSetup
from evogi.fitness.space import Space
from evogi.fitness.suitability import MOST_STEPS
from evogi.kernels.random import derive_key, generator
from evogi.learners import Lesson, State
from evogi.learners.landscape import Landscape, Vector
from evogi.progress import Progress
from evogi.store.checkpoint import Snapshot, island_arrays, island_state
from evogi.store.commit import Files
from evogi.store.result import Stop, plain

_SECONDS_BETWEEN_REPORTS = 0.1
_FLAT = 1e-13
"""Losses that differ by less than this share differ by rounding."""
_IMPATIENCE = 5
"""A generation of equal losses has converged, or stands on a plateau, and counts as so many against patience."""


class FitnessFailed(CallFailed, InputError):
    """The fitness raised an exception, or gave no loss for each row."""


class _BrokenOff(BaseException):
    """It passes through the learner, which must not take it for an error of its own."""


@dataclass
class _Tally:
    restarts: int = 0
    turns: int = 0
    """Of this attempt."""
    mark: float = math.inf
    """The loss at the last gain."""
    idle: int = 0
    """Generations since then."""
    steps: int = 1
    """What a turn is allowed: the least with which this learner has been seen to evaluate anything."""
    stalled: bool = False

    def count(self, generations: int, losses: list[float], gain: float) -> None:
        """Add a turn."""
        lowest = min(losses, default=math.inf)
        flat = len(losses) > 1 and max(losses) - lowest <= _FLAT * abs(lowest)
        self.turns, self.steps = self.turns + 1, self.steps * (1 if losses else 2)
        self.idle += generations * (_IMPATIENCE if flat else 1)
        if lowest < (self.mark - max(gain, _FLAT) * abs(self.mark) if self.mark < math.inf else math.inf):
            self.mark, self.idle = lowest, 0


@dataclass
class _Island:
    index: int
    tally: _Tally = field(default_factory=_Tally)
    state: State = field(default_factory=dict)


class FitnessSearch(Search):
    def __init__(self, setup: FitnessSetup, space: Space, evaluator: Evaluator) -> None:
        self._setup, self._space, self._evaluator = setup, space, evaluator
        self._vector, self._learner_after = Vector(space.size, space.initial), functools.cache(setup.learner_after)
        self._islands = [_Island(index) for index in range(setup.learner.islands)]
        self._ledger = Ledger(space.points(np.zeros((1, space.size)))[0])
        self._turns = 0
        self._unaffordable = False
        """Whether the next generation would pass the budget."""
        self.history = []
        settings, options = setup.settings, setup.table()["learner"]
        self.identity = {"seed": settings.seed, "size": settings.size, "growth": settings.growth}
        self.identity |= {"space.json": space.digest()} | {f"learner.{key}": value for key, value in options.items()}

    @property
    def under_way(self) -> bool:
        return any(not np.isnan(call.losses).all() for call in self._ledger.calls)

    @property
    def solved(self) -> bool:
        return (target := self._setup.settings.target) is not None and self._ledger.loss <= target

    @property
    def stalled(self) -> bool:
        return all(island.tally.stalled for island in self._islands)

    def exhausted(self, limits: Mapping[str, int], now: Progress) -> Stop | None:
        return "evaluations" if self._unaffordable else None

    def progress(self, seconds: float) -> Progress:
        spent, restarts = self._ledger.evaluations, sum(island.tally.restarts for island in self._islands)
        return Progress(spent, seconds, 0, 1, self._ledger.loss, restarts, counts={"evaluations": spent})

    @contextmanager
    def running(self) -> Iterator[None]:
        """What BLAS computes depends on how many threads it uses. So the learner has one, and the fitness its own."""
        libraries = _blas_libraries(len(sys.modules))
        self._blas = {library: library.num_threads for library in libraries if library.num_threads > 1}
        try:
            self._limit_blas(True)
            yield
        finally:
            self._limit_blas(False)

    def _limit_blas(self, limited: bool) -> None:
        for library, threads in self._blas.items():
            library.set_num_threads(1 if limited else threads)

    def advance(self, pause: Callable[[], bool], halt: Callable[[], bool]) -> bool:
        due = time.monotonic() + _SECONDS_BETWEEN_REPORTS
        try:
            while True:
                active = [island for island in self._islands if not island.tally.stalled]
                self._take_turn(active[self._turns % len(active)], lambda: pause() or halt(), halt)
                if self.solved or self.stalled or time.monotonic() >= due:
                    return False
        except _BrokenOff:
            return False

    def _take_turn(self, island: _Island, pause: Callable[[], bool], halt: Callable[[], bool]) -> None:
        """It works on a copy of the state, so a turn that is broken off changes nothing but the ledger."""
        tally, space, numbers, seen = island.tally, self._space, itertools.count(), list[float]()
        seed, learner = self._setup.settings.seed, self._learner_after(tally.restarts)
        names = (island.index, tally.restarts)

        def evaluate(coordinates: np.ndarray) -> np.ndarray:
            losses = self._losses(next(numbers), space.points(coordinates), pause, halt)
            seen.extend(losses.tolist())
            return losses

        lesson = cast(Lesson, Landscape(self._vector, evaluate))
        if self._turns == 0 and space.start is not None:
            self._losses(next(numbers), space.start[None], pause, halt)
        if tally.turns:
            state = {name: np.array(array, order="C") for name, array in island.state.items()}
        else:
            at_start = space.start is not None and not tally.restarts
            weights = np.zeros(space.size) if at_start else space.initial(generator(seed, "weights", *names))
            state = learner.start(lesson, weights, derive_key(seed, "start", *names))
        turn = learner.advance(state, lesson, derive_key(seed, "turn", *names, tally.turns), tally.steps)

        island.state, self._ledger.calls = state, []
        self._turns += 1
        tally.count(int(turn.generations), seen, learner.gain)
        if 0 < learner.patience < tally.idle or tally.steps > MOST_STEPS:
            restarts = tally.restarts + learner.restarts
            island.tally, island.state = _Tally(restarts, stalled=not learner.restarts), {}
        self._record()

    def _losses(
        self, number: int, points: np.ndarray, pause: Callable[[], bool], halt: Callable[[], bool]
    ) -> np.ndarray:
        """Those of the open turn's call of this `number`, unless the turn must be broken off first."""
        ledger, limit = self._ledger, self._setup.budget.evaluations
        losses = ledger.losses(number, points)
        (rows,) = np.isnan(losses).nonzero()
        missing = len(rows)
        if limit is not None and len(rows) > (left := max(0, limit - ledger.evaluations)):
            # Only the first generation is cut to fit, so that even the smallest budget has a result.
            rows, pause = rows[: 0 if self._turns else left], halt
        if len(rows) and not halt():
            self._limit_blas(False)
            for answered, answer in self._evaluator.evaluate(points, rows, pause):
                if isinstance(answer, Fault):
                    raise _failure(answer, ledger.evaluations) from answer.error
                ledger.enter(points, answered, answer)
                missing -= len(answered)
            self._limit_blas(True)
        if missing:
            self._unaffordable = limit is not None and missing > limit - ledger.evaluations and not halt()
            raise _BrokenOff
        return losses.copy()

    def _record(self) -> None:
        spent = self._ledger.evaluations
        if spent and (not self.history or spent >= GROWTH_BETWEEN_ROWS * self.history[-1]["steps"]):
            now = self.progress(0.0)
            row = {"steps": spent, "evaluations": spent, "stage": 0, "loss": plain(now.loss), "restarts": now.restarts}
            self.history.append(row)

    def snapshot(self) -> Snapshot:
        facts, arrays = self._ledger.snapshot()
        for island in self._islands:
            arrays |= island_arrays(island.index, island.state)
        tallies = [asdict(island.tally) for island in self._islands]
        return Snapshot(facts | {"turns": self._turns, "history": self.history, "islands": tallies}, arrays)

    def restore(self, snapshot: Snapshot) -> None:
        facts, arrays = snapshot
        islands = []
        for island, tally in zip(self._islands, facts["islands"], strict=True):
            state = island_state(island.index, arrays)
            islands.append(self._checked(_Island(island.index, _Tally(**tally), state)))
        self._ledger.restore(snapshot)
        self._islands, self._turns, self.history = islands, int(facts["turns"]), list(facts["history"])

    def _checked(self, island: _Island) -> _Island:
        """A compiled learner may hand its arrays to a kernel."""
        learner = self._learner_after(island.tally.restarts)
        if learner.compiled and island.tally.turns:
            flat = cast(Lesson, Landscape(self._vector, lambda rows: np.zeros(len(rows))))
            for name, array in learner.start(flat, np.zeros(flat.size), 0).items():
                if name not in learner.elastic and island.state[name].shape != np.shape(array):
                    raise ValueError(f"its arrays are not those of learner={learner.name}")
        return island

    def files(self) -> Files:
        return best_file(self._ledger.best, self._ledger.loss)

    def conclude(self, stop: Stop) -> Conclusion:
        ledger = self._ledger
        metrics = {"loss": ledger.loss, "evaluations": ledger.evaluations, "not_finite": ledger.not_finite}
        return Conclusion({}, {"metrics": plain(metrics)})

    def warm_up(self) -> None:
        """It has no kernels."""


@functools.lru_cache(1)
def _blas_libraries(modules: int) -> list[Any]:
    """Looking for them takes as long as a hundred evaluations, and a new one comes only with new `modules`."""
    return ThreadpoolController().select(user_api="blas").lib_controllers


def _failure(fault: Fault, evaluations: int) -> FitnessFailed:
    failure = FitnessFailed(f"The fitness {fault.reason}. The {evaluations:,} evaluations before that are saved.")
    if fault.trace:
        failure.add_note(f"In the worker:\n{fault.trace}")
    return failure
