"""Sun and others' forward learning rule for the NNPDA (Alquézar, 1997, equations 4.109 to 4.117)."""

import functools
from collections.abc import Callable
from typing import ClassVar, NamedTuple, cast

import numpy as np
from pydantic import Field

from evogi.kernels import View, inline
from evogi.kernels.cell import Circuit
from evogi.kernels.compile import kernel
from evogi.kernels.views import shared, tile, view
from evogi.learners import Learner
from evogi.learners.base import ISLANDS, PATIENCE, State, Turn
from evogi.learners.lesson import Lesson
from evogi.models.architecture import Architecture
from evogi.options import Choice, Table
from evogi_plugins.pushdown import errors
from evogi_plugins.pushdown.equations import ROUNDING
from evogi_plugins.pushdown.errors import LEGAL, MEMBER, slopes
from evogi_plugins.pushdown.model import Nnpda
from evogi_plugins.pushdown.stack import DEBT, LENGTH

MAX_DERIVATIVES = 20_000_000


class Update(NamedTuple):
    """How the weights change after a string."""

    rate: float
    momentum: float
    interrupting: bool
    """Whether a string ends where it pops an empty stack."""
    truncated_from: int
    """The weights from this one on are those of a linear action unit."""


class Schedule(NamedTuple):
    """The strings of a turn, in the order in which they are presented."""

    symbols: np.ndarray
    firsts: np.ndarray
    stops: np.ndarray
    """The step at which each is judged."""
    kinds: np.ndarray


@inline
def _fill(target: View, value: float) -> None:
    for i in range(len(target)):
        target[i] = value


@inline
def _add(target: View, factor: float, source: View) -> None:
    for i in range(len(target)):
        target[i] += factor * source[i]


@functools.cache
def _driver(wiring: Circuit) -> Callable[..., None]:
    """The derivatives have a row for each unit, one for the action, and one each for the length and the debt."""
    bind, split, start, step = wiring.bind, wiring.split, wiring.cell.start, wiring.cell.step
    step_back, start_back = cast(tuple[Callable[..., None], ...], (wiring.cell.step_back, wiring.cell.start_back))

    @kernel
    def descend(
        weights: np.ndarray,
        velocity: np.ndarray,
        tiles: tuple[np.ndarray, np.ndarray, np.ndarray],
        sizes: np.ndarray,
        schedule: Schedule,
        update: Update,
    ) -> None:
        """One update after each string."""
        net, state, new, _ = bind(shared(weights), view(tiles[0]), sizes)
        rows, new_rows, d_state, d_new = view(tiles[1])[0], view(tiles[1])[1], view(tiles[2])[0], view(tiles[2])[1]
        action = len(net.start)
        length, debt = action + 1 + LENGTH, action + 1 + DEBT
        for string in range(len(schedule.kinds)):
            start(net, state)
            _fill(d_new, 0.0)
            for k in range(len(rows)):
                _fill(rows[k], 0.0)
                d_new[k] = 1.0
                start_back(net, d_new, split(rows[k], net.scratch, sizes))
                d_new[k] = 0.0
            for t in range(schedule.firsts[string], schedule.stops[string] + 1):
                x = schedule.symbols[t]
                if x < 0 or (update.interrupting and state[debt] > ROUNDING):
                    break
                step(net, state, x, new)
                for k in range(action + 1):
                    _fill(new_rows[k], 0.0)
                    _fill(d_state, 0.0)
                    d_new[k] = 1.0
                    step_back(net, state, x, new, d_new, split(new_rows[k], net.scratch, sizes), d_state)
                    d_new[k] = 0.0
                    for i in range(action):
                        _add(new_rows[k], d_state[i], rows[i])
                    # 4.111: of all past actions, only the last is taken to move the top under the reading.
                    _add(new_rows[k], d_state[length], rows[action])
                live = new[length] > 0.0
                for i in range(len(weights)):  # 4.110
                    moved = rows[length, i] + new_rows[action, i]
                    new_rows[length, i] = moved if live else 0.0
                    new_rows[debt, i] = rows[debt, i] - (0.0 if live else moved)
                state, new, rows, new_rows = new, state, new_rows, rows

            kind = schedule.kinds[string]
            by_unit, by_length, by_debt = slopes(kind, state[0], state[length], state[debt])
            if update.interrupting and state[debt] > ROUNDING:  # A member should have popped less, any other more.
                by_unit, by_length, by_debt = 0.0, 0.0, 1.0 if kind in (MEMBER, LEGAL) else state[debt] - 1.0
            for i in range(len(weights)):
                gradient = by_unit * rows[0, i] + by_length * rows[length, i] + by_debt * rows[debt, i]
                velocity[i] = update.momentum * velocity[i] - update.rate * gradient
                weight = weights[i] + velocity[i]
                truncated = i >= update.truncated_from and abs(weights[i]) <= 1.0
                weights[i] = min(max(weight, -1.0), 1.0) if truncated else weight

    return descend


class Sun(Learner):
    """Sun's approximate forward gradient for nnpda, with an update after each string."""

    name = "sun"
    compiled: ClassVar[bool] = True
    takes_any_loss: ClassVar[bool] = False
    takes_penalties: ClassVar[bool] = False

    islands: int = Field(2, ge=1, le=1024, description=ISLANDS)
    patience: int = Field(25, ge=0, le=10**12, description=PATIENCE)
    rate: float = Field(0.3, gt=0, le=100, description="The learning rate.")
    momentum: float = Field(0.0, ge=0, lt=1, description="The share of the last update that is added to the next.")

    def refusal(self, architecture: Architecture) -> str | None:
        if not isinstance(model := architecture.model, Nnpda):
            return "it follows the stack of model=nnpda"
        if model.crispness:
            return "its errors have no cost for wavering, so it needs model.crispness=0"
        if model.hidden * architecture.size > MAX_DERIVATIVES:
            return f"it keeps a derivative for each unit and weight, and the limit is {MAX_DERIVATIVES:,}"
        return None

    @classmethod
    def defaults(cls, choice: Choice) -> Table:
        return {"model": {"name": "nnpda", "crispness": 0}}

    def start(self, lesson: Lesson, weights: np.ndarray, key: int) -> State:
        return {"weights": weights.astype(np.float64), "velocity": np.zeros(lesson.size)}

    def advance(self, state: State, lesson: Lesson, key: int, steps: int) -> Turn:
        architecture, tape, model = lesson.architecture, lesson.tape, cast(Nnpda, lesson.architecture.model)
        rng = np.random.default_rng(key)
        kinds = errors.joint_kinds(tape) if model.error == "joint" else errors.separate_kinds(tape)
        # A step here costs as much as some (hidden + 1)² steps of a plain network, and is not shared by lanes.
        epochs = max(1, min(steps // (tape.steps * (model.hidden + 1) ** 2), 100))
        order = np.concatenate([rng.permutation(tape.strings) for _ in range(epochs)])
        schedule = Schedule(tape.symbols, tape.bounds[order], errors.stops(tape)[order], kinds[order])

        linear = np.prod(architecture.shapes["action"]) if model.order == "linear" else 0
        update = Update(self.rate, self.momentum, model.empty_pop == "illegal", lesson.size - int(linear))
        work, sizes = architecture.workspace(tape, exact=True)
        tiles = (work, tile(2, model.hidden + 3, lesson.size, exact=True), tile(2, sizes[-2], exact=True))
        _driver(architecture.circuit)(state["weights"], state["velocity"], tiles, sizes, schedule, update)
        return Turn(state["weights"], int((schedule.stops - schedule.firsts + 1).sum()), epochs, promising=True)
