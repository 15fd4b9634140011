"""The cascade-correlation learner (Fahlman and Lebiere, 1990; Fahlman, 1991; Alquézar, 1997, 4.78 to 4.81).

Two phases take turns: Quickprop fits the outputs, and then a pool of candidates, of which the best is frozen as a unit.
"""

from typing import ClassVar, cast

import numpy as np
from pydantic import Field

from evogi.kernels.losses import step_grade
from evogi.kernels.random import generator
from evogi.learners import Learner, Lesson, State, Turn
from evogi.learners.base import GAIN, ISLANDS, PATIENCE
from evogi.models.architecture import Architecture
from evogi.options import Choice, Table
from evogi_plugins.cascade.frozen import Frozen, freeze, output_rows, set_outputs, set_unit
from evogi_plugins.cascade.model import Rcc, units_in_use
from evogi_plugins.cascade.quickprop import quickprop
from evogi_plugins.cascade.slopes import candidate_slopes, output_slopes

# Each turn begins by running the frozen units, which costs as much as a few epochs.
_LONGEST_TURN, _STEPS_PER_TURN = 32, 2**24


class Cascade(Learner):
    """Cascade-correlation: add units one at a time, each trained to match what the outputs still get wrong."""

    name = "cascade"
    compiled: ClassVar[bool] = True

    islands: int = Field(2, ge=1, le=1024, description=ISLANDS)
    patience: int = Field(4, ge=0, le=10**12, description=f"{PATIENCE} A generation is a new unit.")
    gain: float = Field(0.003, ge=0, lt=1, description=GAIN)
    pool: int = Field(64, ge=1, le=1024, description="Candidates for each unit. Multiples of 64 waste no lanes.")
    spread: float = Field(1.0, gt=0, le=100, description="A candidate's weights start uniform within ± this.")
    output_rate: float = Field(1.0, gt=0, le=1e4, description="Quickprop's rate of plain descent, for the outputs.")
    candidate_rate: float = Field(10.0, gt=0, le=1e4, description="The same for the candidates.")
    growth: float = Field(1.75, gt=0, le=10, description="Quickprop moves a weight at most this times its last move.")
    output_decay: float = Field(1e-5, ge=0, le=1, description="Weight decay: the loss gains half this times Σw².")
    candidate_decay: float = Field(1e-5, ge=0, le=1, description="The same for a candidate's correlation.")
    epochs: int = Field(200, ge=2, le=10**9, description="The most epochs in a phase.")
    lull: int = Field(12, ge=1, le=10**9, description="A phase ends after this many epochs without progress.")
    output_progress: float = Field(0.001, ge=0, lt=1, description="The share by which the outputs' loss must fall.")
    candidate_progress: float = Field(
        0.03, ge=0, lt=1, description="The share by which the best correlation must rise."
    )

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
        outputs, width = output_rows(named).shape
        used = units_in_use(named)
        for unit in range(used, len(named["loop"])):
            set_unit(named, unit, np.zeros(width + 1))
        state = {
            "weights": weights,
            "outputs": np.zeros((3, outputs, width)),
            "pool": np.zeros((3, self.pool, width + 1)),
            "signs": np.zeros((self.pool, outputs)),
            "champion": np.zeros(width + 1),
            "units": np.array(used),
            "stage": np.array(lesson.stage),
            "recruiting": np.array(False),
            **{clock: np.array(0) for clock in ("epoch", "began", "progressed")},
            **{cost: np.array(np.inf) for cost in ("lowest", "mark")},
        }
        self._begin_outputs(state, lesson)
        return state

    def advance(self, state: State, lesson: Lesson, key: int, steps: int) -> Turn:
        if state["stage"] != lesson.stage:
            self._begin_outputs(state, lesson)
        room = cast(Rcc, lesson.architecture.model).hidden
        units, recruiting, first = int(np.clip(state["units"], 0, room)), bool(state["recruiting"]), int(state["epoch"])
        frozen, cost = freeze(lesson, state["weights"], units), lesson.tape.steps * (self.pool if recruiting else 1)
        train = self._train_candidates if recruiting else self._train_outputs
        for _ in range(max(1, min(_LONGEST_TURN, _STEPS_PER_TURN // cost))):
            train(state, lesson, frozen)
            over = state["epoch"] >= min(state["began"] + self.epochs, state["progressed"] + self.lull)
            if over:
                break

        if over and not recruiting and units < room:
            self._begin_candidates(state, frozen, key)
        elif over:  # A full network only refits its outputs, until the engine's patience ends the attempt.
            if recruiting and units < room:
                set_unit(lesson.architecture.name(state["weights"]), units, state["champion"])
                state["units"] += 1
            self._begin_outputs(state, lesson)
        fitted, read = bool(over and not recruiting), lesson.tape.steps + (int(state["epoch"]) - first) * cost
        return Turn(state["weights"].copy(), read, int(fitted), promising=fitted, ripe=not recruiting)

    def _begin_outputs(self, state: State, lesson: Lesson) -> None:
        state["outputs"][0], state["outputs"][1:] = output_rows(lesson.architecture.name(state["weights"])), 0
        state["stage"][...] = lesson.stage
        _begin(state, recruiting=False)

    def _begin_candidates(self, state: State, frozen: Frozen, key: int) -> None:
        state["pool"][...] = state["signs"][...] = 0
        rows = state["pool"][0]
        rows[...] = generator(key).uniform(-self.spread, self.spread, rows.shape)
        rows[:, 1 + frozen.inputs + frozen.units.shape[1] : -1] = 0
        _begin(state, recruiting=True)

    def _train_outputs(self, state: State, lesson: Lesson, frozen: Frozen) -> None:
        rows, grade = state["outputs"][0], step_grade(lesson.loss_name, lesson.architecture.model.squashing())
        loss, slopes = output_slopes(frozen, rows, grade)
        if _record(state, loss + self.output_decay / 2 * np.sum(rows * rows), self.output_progress):
            set_outputs(lesson.architecture.name(state["weights"]), rows)
        quickprop(state["outputs"], slopes + self.output_decay * rows, self.output_rate, self.growth)

    def _train_candidates(self, state: State, lesson: Lesson, frozen: Frozen) -> None:
        rows, activation = state["pool"][0], cast(Rcc, lesson.architecture.model).activation
        correlations, slopes = candidate_slopes(frozen, rows, state["signs"], activation)
        correlations = np.nan_to_num(correlations)
        scores = np.abs(correlations).sum(axis=1)  # 4.79
        if _record(state, -scores.max(), self.candidate_progress):
            state["champion"][...] = rows[scores.argmax()]
        state["signs"][...] = np.sign(correlations)
        quickprop(state["pool"], self.candidate_decay * rows - slopes, self.candidate_rate, self.growth)


def _begin(state: State, recruiting: bool) -> None:
    state["recruiting"][...] = recruiting
    state["began"][...] = state["progressed"][...] = state["epoch"]
    state["lowest"][...] = state["mark"][...] = np.inf


def _record(state: State, cost: float, progress: float) -> bool:
    """Count an epoch, and say whether its cost is the phase's lowest, as Quickprop often overshoots."""
    state["epoch"] += 1
    if cost + progress * abs(cost) < state["mark"]:
        state["mark"][...], state["progressed"][...] = cost, state["epoch"]
    lowest = bool(cost < state["lowest"])
    if lowest:
        state["lowest"][...] = cost
    return lowest
