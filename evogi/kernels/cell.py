"""A model's equations, and the memory in which drivers run them."""

from collections.abc import Callable
from dataclasses import dataclass, fields
from typing import Any, NamedTuple, TypeAlias

from evogi.kernels.compile import inline
from evogi.kernels.lanes import Number
from evogi.kernels.views import View

Net: TypeAlias = Any
"""In compiled code: a view for each named block of weights, and `scratch`, which no call may expect to find intact."""

Evaluate: TypeAlias = Callable[..., tuple[Number, Number, Number]]
"""An inline `(weights, work, sizes, tape) -> (loss, mistakes, mistakes before the last string)`, on views of lanes.

It may take a fifth argument, `bar`, and leave off reading for lanes whose loss so far is not below it."""


class Evaluator(NamedTuple):
    """A quicker way to the loss of a tile than calling a cell's `step` and `output`."""

    build: Callable[..., Evaluate]
    """`(circuit, loss)`, in plain Python."""
    room: int = 0
    """By how many numbers it needs `net.scratch` to be longer."""


@inline
def start_at_zero(net: Net, state: View) -> None:
    for i in range(len(state)):
        state[i] = 0.0


@inline
def costs_nothing(net: Net, state: View, x: Any, new: View) -> Number:
    return 0.0


@inline
def weighs_nothing(net: Net) -> Number:
    return 0.0


@dataclass(frozen=True)
class Cell:
    """Functions that work alike on lanes and on float64s. `x` is the input, as `weigh` and `channels` take it.

    The backward forms are vector-Jacobian products. They *add* to `d_net` and `d_state`, and may overwrite the
    gradient that they are given. Those that are left out are derived from the forward forms, if those can be traced.
    """

    step: Callable[..., None]
    """`(net, state, x, new)`: write every entry of `new`, the state after reading x."""
    output: Callable[..., None]
    """`(net, state, x, scores)`: write the raw scores, given the state after x."""
    start: Callable[..., None] = start_at_zero
    """`(net, state)`: write the initial state."""
    step_back: Callable[..., None] | None = None
    """`(net, state, x, new, d_new, d_net, d_state)`."""
    output_back: Callable[..., None] | None = None
    """`(net, state, x, d_scores, d_net, d_state)`."""
    start_back: Callable[..., None] | None = None
    """`(net, d_state, d_net)`, for a learned initial state."""
    step_cost: Callable[..., Number] = costs_nothing
    """`(net, state, x, new)`: a cost of the model's own at each step, weighted as a scored step's loss is."""
    step_cost_back: Callable[..., None] | None = None
    """`(net, state, x, new, share, d_net, d_state, d_new)`: add `share` times the gradients of `step_cost`."""
    penalty: Callable[..., Number] = weighs_nothing
    """`(net)`: a cost of the weights themselves, added once to the loss."""
    penalty_back: Callable[..., None] | None = None
    """`(net, d_net)`."""
    evaluator: Callable[..., Evaluate] | None = None
    """`(circuit, loss)`, in plain Python: a quicker way to the loss of a tile than calling `step` and `output`."""

    def __post_init__(self) -> None:
        for field in fields(self):
            if field.name != "evaluator" and (function := getattr(self, field.name)):
                inline(function)

    def __hash__(self) -> int:
        """A quick one, since each call of a driver looks it up by its cell."""
        return hash(self.step)

    @property
    def differentiable(self) -> bool:
        """Whether it is so by its own backward forms."""
        return bool(self.step_back and self.output_back)


class Circuit(NamedTuple):
    """All that a driver closes over to run a model."""

    cell: Cell
    split: Callable[..., Net]
    """`(weights, scratch, sizes) -> net`, for any flat view that is laid out as the weights are."""
    bind: Callable[..., tuple[Net, View, View, View]]
    """`(weights, work, sizes) -> (net, state, new, scores)`, carving the buffers out of the view `work`."""
