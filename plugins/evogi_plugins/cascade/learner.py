"""The cascade-correlation learner (Fahlman and Lebiere, 1990; Fahlman, 1991; Alquézar, 1997, 4.78 to 4.81).

Two phases take turns: Quickprop fits the outputs, and then a pool of candidates, of which the best is frozen as a unit.
`emphasis` and `renewal` are additions, which 0 turns off.
"""

from collections.abc import Iterator
from itertools import islice
from typing import ClassVar

import numpy as np
from pydantic import Field

from evogi.kernels import LANES
from evogi.kernels.random import generator
from evogi.learners import Learner, Lesson, State, Turn
from evogi.learners.base import GAIN, ISLANDS, PATIENCE
from evogi.models.architecture import Architecture
from evogi.options import Choice, Table
from evogi_plugins.cascade.frozen import FlatSpot, Frozen
from evogi_plugins.cascade.model import Rcc, units_in_use
from evogi_plugins.cascade.quickprop import quickprop
from evogi_plugins.cascade.rows import Weights, output_rows, set_outputs, set_unit

_WORK_PER_TURN = 2**21
"""Multiply-adds on whole tiles: about 20 ms. A turn begins by running the frozen units, so it should not be short."""
_TURNS_PER_DOUBLING = 8
"""Early turns are short all the same, so that a small budget is not overshot by much."""
_JITTER = 0.3


class Cascade(Learner):
    """Cascade-correlation: add units one at a time, each trained to match what the outputs still get wrong."""

    name = "cascade"
    compiled: ClassVar[bool] = True
    takes_any_loss: ClassVar[bool] = False
    takes_penalties: ClassVar[bool] = False
    adds_units: ClassVar[bool] = True

    islands: int = Field(2, ge=1, le=1024, description=ISLANDS)
    patience: int = Field(2, ge=0, le=10**12, description=f"{PATIENCE} A generation is a new unit.")
    gain: float = Field(0.02, ge=0, lt=1, description=GAIN)
    pool: int = Field(LANES, ge=1, le=1024, description="Candidates for each unit. Multiples of 64 waste no lanes.")
    spread: float = Field(1.0, gt=0, le=100, description="A candidate's weights start uniform within ± this.")
    max_loop: float = Field(5.0, gt=0, le=100, description="But its loop starts as high as this, which holds a memory.")
    renewal: int = Field(
        15,
        ge=0,
        le=10**9,
        description="Epochs between replacing the pool's worse half by copies of the rest. 0: never.",
    )
    emphasis: float = Field(
        0.98,
        ge=0,
        lt=1,
        description="The share of a cross-entropy loss that goes to steps that are nearly or quite wrong.",
    )
    output_rate: float = Field(2.0, gt=0, le=1e4, description="Quickprop's rate of plain descent, for the outputs.")
    candidate_rate: float = Field(2.0, gt=0, le=1e4, description="The same for the candidates.")
    growth: float = Field(1.75, gt=0, le=10, description="Quickprop moves a weight at most this times its last move.")
    slope_offset: float = Field(
        0.0, ge=0, le=1, description="With loss=squared, added to the slope of each output's sigmoid. Fahlman's is 0.1."
    )
    raw_errors: bool = Field(
        False, description="With loss=squared, candidates match the outputs' errors as they are, not times that slope."
    )
    output_decay: float = Field(1e-5, ge=0, le=1, description="Weight decay: the loss gains half this times Σw².")
    candidate_decay: float = Field(1e-5, ge=0, le=1, description="The same for the candidates.")
    epochs: int = Field(300, ge=1, le=10**9, description="The most epochs in a phase.")
    lull: int = Field(40, ge=1, le=10**9, description="A phase ends after this many epochs without progress.")
    progress: float = Field(0.01, ge=0, lt=1, description="The share by which the loss or correlation must improve.")

    def refusal(self, architecture: Architecture) -> str | None:
        if not isinstance(architecture.model, Rcc):
            return "it adds units one at a time, which only model=rcc allows"
        if architecture.model.activation == "relu":
            return "a ReLU has no bound, so its correlation has no maximum"
        return None

    @classmethod
    def defaults(cls, choice: Choice) -> Table:
        return {"model": "rcc", "loss": "cross-entropy"}

    def start(self, lesson: Lesson, weights: np.ndarray, key: int) -> State:
        named = lesson.architecture.name(weights)
        (outputs, width), used = output_rows(named).shape, units_in_use(named)
        for unit in range(used, len(named["loop"])):
            set_unit(named, unit, np.zeros(width + 1))
        state = {
            "weights": weights,
            "units": np.array(used),
            "outputs": np.zeros((3, outputs, width)),
            "pool": np.zeros((3, self.pool, width + 1)),
            "champion": np.zeros(width + 1),
            "stage": np.array(lesson.stage),
            "recruiting": np.array(False),
            **{clock: np.array(0) for clock in ("epoch", "began", "progressed")},
            **{cost: np.array(np.inf) for cost in ("lowest", "mark")},
        }
        _begin_outputs(state, named)
        return state

    def advance(self, state: State, lesson: Lesson, key: int, steps: int) -> Turn:
        weights, rng = lesson.architecture.name(state["weights"]), generator(key)
        if state["stage"] != lesson.stage:
            state["stage"][...] = lesson.stage
            _begin_outputs(state, weights)
        room, first = len(weights["loop"]), int(state["epoch"])
        units = int(np.clip(state["units"], 0, room))
        recruiting = bool(state["recruiting"]) and units < room
        frozen = Frozen(lesson, weights, units, self.emphasis, FlatSpot(self.slope_offset, self.raw_errors))
        longest = _WORK_PER_TURN // (frozen.nodes * frozen.width * (1 + self.pool // LANES))
        epochs = self._recruit(state, frozen, weights, rng) if recruiting else self._fit(state, frozen, weights)
        for _ in islice(epochs, max(1, min(longest, first // _TURNS_PER_DOUBLING))):
            if over := state["epoch"] >= min(state["began"] + self.epochs, state["progressed"] + self.lull):
                break

        if over and recruiting:
            set_unit(weights, units, state["champion"])
            state["units"] += 1
            _begin_outputs(state, weights)
        elif over and units < room:
            self._begin_candidates(state, frozen.width, rng)
        elif over:  # A full network only refits its outputs, until the engine's patience ends the attempt.
            _begin_outputs(state, weights)
        fitted = bool(over and not recruiting)
        read = frozen.nodes * (1 + (int(state["epoch"]) - first) * (self.pool if recruiting else 1))
        return Turn(state["weights"].copy(), read, int(fitted), promising=fitted, ripe=fitted)

    def penalty(self, lesson: Lesson, weights: np.ndarray) -> float:
        named = lesson.architecture.name(weights)
        frozen = Frozen(lesson, named, units_in_use(named), self.emphasis)
        return frozen.fit(output_rows(named)).surcharge

    def _begin_candidates(self, state: State, width: int, rng: np.random.Generator) -> None:
        state["pool"][...] = 0
        state["pool"][0, :, :width] = rng.uniform(-self.spread, self.spread, (self.pool, width))
        state["pool"][0, :, -1] = rng.uniform(-self.spread, self.max_loop, self.pool)
        _begin(state, recruiting=True)

    def _fit(self, state: State, frozen: Frozen, weights: Weights) -> Iterator[None]:
        """Epochs of the outputs."""
        rows = state["outputs"][0]
        while True:
            fit = frozen.fit(rows)
            if self._record(state, fit.loss + self.output_decay / 2 * np.sum(rows * rows)):
                set_outputs(weights, rows)
            quickprop(state["outputs"], fit.slopes, self.output_rate, self.growth, self.output_decay)
            yield

    def _recruit(self, state: State, frozen: Frozen, weights: Weights, rng: np.random.Generator) -> Iterator[None]:
        """Epochs of the candidates."""
        rows, residuals = state["pool"][0], frozen.residuals(output_rows(weights))
        while True:
            scores, slopes = frozen.correlate(rows, residuals)
            if self._record(state, -scores.max()):
                state["champion"][...] = rows[scores.argmax()]
            if self.renewal and (state["epoch"] - state["began"]) % self.renewal == 0:
                _renew(state["pool"], scores, rng)
            else:
                quickprop(state["pool"], -slopes, self.candidate_rate, self.growth, self.candidate_decay)
            yield

    def _record(self, state: State, cost: float) -> bool:
        """Count an epoch, and say whether its cost is the phase's lowest: Quickprop often overshoots."""
        state["epoch"] += 1
        if cost + self.progress * abs(cost) < state["mark"]:
            state["mark"][...], state["progressed"][...] = cost, state["epoch"]
        if lowest := bool(cost < state["lowest"]):
            state["lowest"][...] = cost
        return lowest


def _begin(state: State, recruiting: bool) -> None:
    state["recruiting"][...] = recruiting
    state["began"][...] = state["progressed"][...] = state["epoch"]
    state["lowest"][...] = state["mark"][...] = np.inf


def _begin_outputs(state: State, weights: Weights) -> None:
    state["outputs"][0], state["outputs"][1:] = output_rows(weights), 0
    _begin(state, recruiting=False)


def _renew(pool: np.ndarray, scores: np.ndarray, rng: np.random.Generator) -> None:
    """Scaling a row as a whole moves it along the narrow ridges of the correlation, which Quickprop cannot follow."""
    order, half = np.argsort(-scores, kind="stable"), len(scores) // 2
    better, worse = pool[0, order[:half]], order[len(order) - half :]
    noise = rng.normal(0, _JITTER, better.shape) * (better != 0)
    pool[0, worse], pool[1:, worse] = better * rng.lognormal(0, _JITTER, (half, 1)) + noise, 0
