"""What the learners that follow a gradient share: a population of restarts, the updates, and short turns."""

from abc import abstractmethod
from typing import Annotated, ClassVar, Literal, Self

import numpy as np
from pydantic import Field, model_validator

from evogi.errors import InputError
from evogi.kernels import LANES
from evogi.kernels.gradients.batching import Batching, Cursor, next_blocks
from evogi.kernels.gradients.buffers import LOSS, MISTAKES, Buffers
from evogi.kernels.gradients.updates import Optimiser, adam, descend
from evogi.kernels.random import generator
from evogi.kernels.views import tile
from evogi.learners.base import PATIENCE, Learner, State, Turn
from evogi.learners.differentiation import Algorithm, checked_backward, longest_sequence, state_size, undifferentiable
from evogi.learners.lesson import Lesson
from evogi.models.architecture import Architecture
from evogi.options import Choice, Table
from evogi.samples.tape import UNSCORED, Tape

Block = Annotated[int, Field(ge=1, le=10**6)]

_WORK_PER_TURN = 2**22
"""Multiply-adds on whole tiles: about 20 ms."""
_SCALAR_SPEEDUP = 4
"""A multiply-add on one float64 is so many times as quick as one on a tile."""
_STEPS_PER_TURN = 2**16
_BUFFER_KEYS = ("weights", "gradient", "states", "sensitivities", "recent", "tally")
"""Where the state, and so a checkpoint, keeps each of the `Buffers` that outlasts a turn."""


class Descent(Learner):
    """Supply `method`. Each lane holds a restart of its own, and all read the same strings in the same order."""

    compiled: ClassVar[bool] = True
    descends: ClassVar[bool] = True
    elastic: ClassVar[tuple[str, ...]] = ("order", "states", "sensitivities", "recent")
    cannot: ClassVar[dict[str, str]] = {}
    """The values of `update` that this algorithm does not allow, each with the reason."""

    patience: int = Field(500, ge=0, le=10**12, description=f"{PATIENCE} A generation is an epoch.")
    population: int = Field(
        LANES, ge=1, le=LANES, description="Restarts trained side by side on an island. One alone is kept in float64."
    )
    update: Literal["batch", "minibatch", "string", "block", "online"] = Field(
        "minibatch", description="Change the weights after each epoch, minibatch, string, block or scored step."
    )
    batch_size: int = Field(16, ge=1, le=10**9, description="Strings in a minibatch.")
    shuffle: bool = Field(True, description="Read the strings in a new order in each epoch.")
    optimiser: Literal["adam", "descent"] = Field("adam", description="Adam, or plain descent with momentum.")
    rate: float = Field(0.02, gt=0, le=1000, description="The learning rate.")
    momentum: float = Field(0.9, ge=0, lt=1, description="The share of the last change that is kept; Adam's β₁.")
    clip: float = Field(1.0, ge=0, le=1e12, description="A longer gradient is shortened to this norm. 0 never clips.")
    decay: float = Field(0.0, ge=0, le=1, description="Each update shrinks the weights by this share of the rate.")

    @model_validator(mode="after")
    def _update_is_possible(self) -> Self:
        if reason := self.cannot.get(self.update):
            raise ValueError(f"learner.update={self.update} is not possible: {reason}")
        return self

    @abstractmethod
    def method(self, state: int, longest: int) -> Algorithm:
        """The algorithm, for a state of this size and so many steps between resets."""

    def work(self, state: int) -> int:
        """Roughly how many multiply-adds a step takes for each weight."""
        return 3

    def refusal(self, architecture: Architecture) -> str | None:
        state = architecture.model.state_size(architecture.ports)
        return undifferentiable(architecture) or self._excess(self.method(state, 1), state, architecture.size)

    @classmethod
    def defaults(cls, choice: Choice) -> Table:
        return {"loss": "cross-entropy"}

    def start(self, lesson: Lesson, weights: np.ndarray, key: int) -> State:
        checked_backward(lesson)
        lanes = self._tile(lesson.size)
        lanes[...] = weights[:, None]
        for lane in range(1, self.population):
            lanes[:, lane] = lesson.architecture.initial(generator(key, lane))
        lasting = {"moments": self._tile(2, lesson.size), "updates": np.zeros(1, np.int64), "key": np.array(key)}
        return {"weights": lanes, **lasting, **self._open(lesson, *self._sized(lesson))}

    def advance(self, state: State, lesson: Lesson, key: int, steps: int) -> Turn:
        tape, architecture = lesson.tape, lesson.architecture
        algorithm, size = self._sized(lesson)
        if not self._is_open(state, lesson, algorithm, size):
            state |= self._open(lesson, algorithm, size)
        epoch, cursor = int(state["place"][0]), Cursor(state["place"], state["order"])
        work_limit = _WORK_PER_TURN * (_SCALAR_SPEEDUP if self.population == 1 else 1)
        length = min(steps // self.population, work_limit // (self.work(size) * lesson.size), _STEPS_PER_TURN)
        blocks = next_blocks(tape, self._batching(state, tape, algorithm), cursor, max(1, length), _STEPS_PER_TURN)

        self._align(state)
        way = checked_backward(lesson)
        np.clip(state["recent"], -1, architecture.ports.inputs - 1, out=state["recent"])
        buffers = Buffers._make([*(state[name] for name in _BUFFER_KEYS), self._tile(way.work)])
        optimiser = Optimiser(state["moments"], state["updates"], self.rate, self.momentum, self.clip, self.decay)
        update = adam if self.optimiser == "adam" else descend
        algorithm.driver(way.circuit, way.grade, update)(buffers, way.sizes, blocks, optimiser)
        return self._report(state, tape, int(blocks.bounds[-1]), int(state["place"][0]) - epoch)

    def _report(self, state: State, tape: Tape, read: int, epochs: int) -> Turn:
        """The lane that did best on the last epoch and since. Those that made no mistake come first."""
        weights = state["weights"][:, : self.population]
        with np.errstate(all="ignore"):
            totals = state["tally"][..., : self.population].sum(axis=0)
        broken = ~(np.isfinite(totals[LOSS]) & np.isfinite(weights).all(axis=0))
        best = np.lexsort((totals[LOSS], totals[MISTAKES] > 0, broken))[0]
        # A float64 pass over the tape is worth making once an epoch, and at each doubling within the first.
        state["unjudged"] += read
        ripe = bool(state["unjudged"] >= min(state["judged"], tape.steps))
        if ripe:
            state["judged"] += state["unjudged"]
            state["unjudged"][...] = 0
        promising = ripe and not (broken[best] or totals[MISTAKES, best])
        return Turn(weights[:, best].astype(np.float64), read * self.population, epochs, promising, ripe=ripe)

    def _batching(self, state: State, tape: Tape, algorithm: Algorithm) -> Batching:
        strings = {"minibatch": self.batch_size, "string": 1}.get(self.update, tape.strings)
        eager = self.update in ("block", "online")
        block = 1 if self.update == "online" else algorithm.block
        # Scaled by the number of updates in an epoch, their gradients average out to that of the whole loss.
        blocks = max(int(np.count_nonzero(tape.resets)), tape.steps / block)
        updates = min(int(state["scored"]), blocks) if eager else -(-tape.strings // strings)
        return Batching(block, strings, eager, float(updates), self.shuffle, int(state["key"]))

    def _sized(self, lesson: Lesson) -> tuple[Algorithm, int]:
        size = state_size(lesson)
        return self.method(size, longest_sequence(lesson.tape)), size

    def _open(self, lesson: Lesson, algorithm: Algorithm, size: int) -> State:
        """The part of the state that belongs to one tape."""
        if reason := self._excess(algorithm, size, lesson.size):
            raise InputError(f"The strings of stage {lesson.stage} are too long: {reason}.")
        tape = lesson.tape
        return {
            "lesson": _signature(lesson),
            **Cursor.at_start(tape)._asdict(),
            **{field: self._tile(*shape) for field, shape in algorithm.shapes(size, lesson.size).items()},
            "gradient": self._tile(lesson.size),
            "recent": np.zeros(algorithm.block + 1, np.int32),
            "tally": self._tile(2, 2),
            "scored": np.array(np.count_nonzero(tape.targets != UNSCORED)),
            "judged": np.array(0),
            "unjudged": np.array(0),
        }

    def _is_open(self, state: State, lesson: Lesson, algorithm: Algorithm, size: int) -> bool:
        """Whether `state` is of this tape. It may come from a file, so nothing in it is taken on trust."""
        lanes = state["weights"].shape[-1]
        return (
            np.array_equal(state["lesson"], _signature(lesson))
            and all(
                state[field].shape == (*shape, lanes) for field, shape in algorithm.shapes(size, lesson.size).items()
            )
            and state["recent"].shape == (algorithm.block + 1,)
            and Cursor(state["place"], state["order"]).fits(lesson.tape)
        )

    def _excess(self, algorithm: Algorithm, state: int, weights: int) -> str | None:
        reason = algorithm.excess(state, weights, exact=self.population == 1)
        alone_fits = self.population > 1 and not algorithm.excess(state, weights, exact=True)
        return reason and reason + ("; learner.population=1 would fit" if alone_fits else "")

    def _align(self, state: State) -> None:
        """Tiles that were read from a checkpoint start anywhere, and each load would then span two cache lines."""
        for name, array in state.items():
            if array.dtype == np.float32 and array.size and array.ctypes.data % 64:
                state[name] = tile(*array.shape[:-1])
                state[name][...] = array

    def _tile(self, *shape: int) -> np.ndarray:
        return tile(*shape, exact=self.population == 1)


def _signature(lesson: Lesson) -> np.ndarray:
    return np.array([lesson.stage, lesson.tape.strings, lesson.tape.steps])
