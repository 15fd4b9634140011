"""The gradient of a lesson's loss, and the memory that each way of finding it needs."""

import math
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from evogi.errors import InputError, suggestion
from evogi.kernels.gradients.batching import Batching, Cursor, next_blocks
from evogi.kernels.gradients.bptt import bptt_driver
from evogi.kernels.gradients.buffers import LAST_EPOCH, LOSS, Buffers, Driver, ignore
from evogi.kernels.gradients.rtrl import rtrl_driver
from evogi.kernels.gradients.schmidhuber import schmidhuber_driver
from evogi.kernels.views import tile
from evogi.learners.backward import Backward, backward, underivable
from evogi.learners.gradient_check import check_gradient
from evogi.learners.lesson import Lesson
from evogi.models.architecture import Architecture
from evogi.samples.tape import Tape

MAX_BYTES = 2**30
"""For the states and sensitivities of one driver."""
_STEPS_AT_ONCE = 1024


class Algorithm(NamedTuple):
    """A gradient algorithm, sized for a network."""

    name: str
    driver: Driver
    block: int
    """How many steps it holds the states of."""
    sensitive: bool = False
    """Whether it carries the state's derivatives by the weights."""

    def shapes(self, state: int, weights: int) -> dict[str, tuple[int, ...]]:
        return {"states": (self.block + 1, state), "sensitivities": (2, state * self.sensitive, weights)}

    def excess(self, state: int, weights: int, *, exact: bool) -> str | None:
        """Why it cannot be given the memory for such a network, if it cannot."""
        needed = sum(map(math.prod, self.shapes(state, weights).values())) * tile(exact=exact).nbytes
        if needed <= MAX_BYTES:
            return None
        held = f"{weights:,} weights" if self.sensitive else f"{self.block:,} steps"
        return (
            f"{self.name} would need {needed / 2**30:,.1f} GiB for {held} and a state of {state:,} numbers, "
            f"and the limit is {MAX_BYTES // 2**30} GiB"
        )


Method = Algorithm
"""The name under which released subclasses of `Descent` import it."""


def undifferentiable(architecture: Architecture) -> str | None:
    """Why the model has no gradient, if it has none."""
    if architecture.model.integer and not architecture.circuit.cell.differentiable:
        return "that model's weights are whole numbers, and it has no backward forms, and so no gradient"
    return underivable(architecture)


def checked_backward(lesson: Lesson) -> Backward:
    """What drivers need, once it is certain that the backward forms which were written by hand are right."""
    check_gradient(lesson.architecture, _unchecked)
    return backward(lesson)


def state_size(lesson: Lesson) -> int:
    return lesson.architecture.model.state_size(lesson.architecture.ports_for(lesson.tape))


def longest_sequence(tape: Tape) -> int:
    """The most steps from one reset to the next."""
    return int(np.diff(tape.bounds[1:-1][tape.resets[1:]], prepend=0, append=tape.steps).max())


def differentiate(lesson: Lesson, weights: ArrayLike, name: str = "bptt") -> tuple[float, np.ndarray]:
    """The float64 loss of one flat vector, and its gradient. A loss that is NaN comes back as infinity."""
    architecture, tape, state = lesson.architecture, lesson.tape, state_size(lesson)
    if reason := undifferentiable(architecture):
        raise InputError(f"model={architecture.model.name} cannot be differentiated: {reason}.")
    algorithms = (
        Algorithm("bptt", bptt_driver, longest_sequence(tape)),
        Algorithm("rtrl", rtrl_driver, 1, sensitive=True),
        Algorithm("schmidhuber", schmidhuber_driver, state, sensitive=True),
    )
    algorithm = next((algorithm for algorithm in algorithms if algorithm.name == name), None)
    if algorithm is None:
        raise InputError(
            f"Unknown gradient method {name!r}. {suggestion(str(name), (each.name for each in algorithms))}"
        )
    if reason := algorithm.excess(state, lesson.size, exact=True):
        raise InputError(f"This gradient cannot be computed: {reason}. Try another method.")

    return _differentiated(lesson, weights, algorithm, checked_backward(lesson))


def _unchecked(lesson: Lesson, weights: np.ndarray) -> tuple[float, np.ndarray]:
    return _differentiated(lesson, weights, Algorithm("bptt", bptt_driver, lesson.tape.steps), backward(lesson))


def _differentiated(
    lesson: Lesson, weights: ArrayLike, algorithm: Algorithm, way: Backward
) -> tuple[float, np.ndarray]:
    architecture, tape, state = lesson.architecture, lesson.tape, state_size(lesson)
    buffers = Buffers(
        weights=architecture.rows(weights, 1).astype(np.float64).reshape(-1, 1),
        gradient=tile(lesson.size, exact=True),
        recent=np.zeros(0, np.int32),
        totals=tile(2, 2, exact=True),
        work=tile(way.work, exact=True),
        **{field: tile(*shape, exact=True) for field, shape in algorithm.shapes(state, lesson.size).items()},
    )
    drive = algorithm.driver(way.circuit, way.grade, ignore)
    batching, cursor = Batching(algorithm.block, tape.strings), Cursor.at_start(tape)
    while not cursor.place[0]:
        drive(buffers, way.sizes, next_blocks(tape, batching, cursor, _STEPS_AT_ONCE, epochs=1), None)
    loss = float(buffers.totals[LAST_EPOCH, LOSS, 0])
    return loss if math.isfinite(loss) else math.inf, buffers.gradient[:, 0]
