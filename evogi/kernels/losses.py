"""What one scored step costs. A network with a single output is treated as having a rival whose score is 0."""

from __future__ import annotations

import functools
import math
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from typing import Any, Literal, TypeAlias, get_args

from evogi.kernels.activations import Activation, activation
from evogi.kernels.compile import inline
from evogi.kernels.deferred import cgutils, intrinsic, ir, types, view_type
from evogi.kernels.elementary import exp, log, sigmoid
from evogi.kernels.lanes import Number, maximum, select
from evogi.kernels.views import View

LossName = Literal["squared", "margin", "cross-entropy"]
Squashing = Literal["linear", "sigmoid", "tanh"]
"""An output activation. It is applied to each score, and keeps their order."""

LOSS_NAMES: tuple[LossName, ...] = get_args(LossName)


Penalty: TypeAlias = Callable[[View, int], Number]
"""An inline `(weights, steps)`, where `steps` counts the scored ones."""


@dataclass(frozen=True)
class Loss:
    """Inline functions of a step's scores and its target. It unpacks to the first two."""

    cost: Callable[[View, int, float, float], Number]
    """`(scores, target, low, high)`, where `low` and `high` are the outputs wanted."""
    lead: Callable[[View, int], Number]
    """`(scores, target)`: positive when the target wins."""
    penalty: Penalty | None = None
    never_negative: bool = False
    """Whether `cost` is known to be so. A network that is behind on part of a tape then cannot catch up."""

    def __iter__(self) -> Iterator[Callable[..., Number]]:
        return iter((self.cost, self.lead))


Grade: TypeAlias = Callable[..., tuple[Number, Number]]
"""An inline `(scores, target, low, high, share, net) -> (share × cost, mistakes)`, which turns the scores into the
gradient of that first figure. Only one that is derived needs `net`."""


@inline
def _identity(x: Number) -> Number:
    return x


@inline
def _unit_slope(net_input: Number, value: Number) -> Number:
    return 1.0


# With each, the score at which the output is one half.
_SQUASHINGS: dict[str, tuple[Activation, float]] = {
    "linear": (Activation(_identity, _unit_slope), 0.5),
    "sigmoid": (activation("sigmoid"), 0.0),
    "tanh": (activation("tanh"), math.atanh(0.5)),
}


def _lead_over(undecided: float) -> Callable[[View, int], Number]:
    @inline
    def lead(scores: View, target: int) -> Number:
        if len(scores) == 1:
            return scores[0] - undecided if target == 0 else undecided - scores[0]
        rival = scores[int(target == 0)]
        for k in range(1, len(scores) - 1):
            rival = maximum(rival, scores[k + (k >= target)])
        return scores[target] - rival

    return lead


_lead = _lead_over(0.0)


@inline
def _margin(scores: View, target: int, low: float, high: float) -> Number:
    """The squared hinge on the target's lead over the best other score."""
    shortfall = maximum(1.0 - _lead(scores, target), 0.0)
    return shortfall * shortfall


@inline
def _margin_back(scores: View, target: int, low: float, high: float, share: float) -> None:
    """Of rivals that tie, the first takes the whole gradient."""
    pull = 2.0 * share * maximum(1.0 - _lead(scores, target), 0.0)
    if len(scores) == 1:
        scores[0] = -pull if target == 0 else pull
        return
    rival = scores[target] = -math.inf
    for k in range(len(scores)):
        rival = maximum(rival, scores[k])
    left = pull
    for k in range(len(scores)):
        scores[k] = select(scores[k] == rival, left, 0.0)
        left -= scores[k]
    scores[target] = -pull


@inline
def _cross_entropy(scores: View, target: int, low: float, high: float) -> Number:
    """−ln softmax(scores)[target], with the top score taken out of the exponents."""
    if len(scores) == 1:
        lead = _lead(scores, target)
        return maximum(-lead, 0.0) + log(1.0 + exp(-abs(lead)))
    top = scores[0]
    for k in range(1, len(scores)):
        top = maximum(top, scores[k])
    total = exp(scores[0] - top)
    for k in range(1, len(scores)):
        total += exp(scores[k] - top)
    return log(total) + (top - scores[target])


@inline
def _cross_entropy_back(scores: View, target: int, low: float, high: float, share: float) -> None:
    if len(scores) == 1:
        scores[0] = share * (sigmoid(scores[0]) - (1.0 if target == 0 else 0.0))
        return
    top, total = scores[0], 0.0
    for k in range(1, len(scores)):
        top = maximum(top, scores[k])
    for k in range(len(scores)):
        scores[k] = exp(scores[k] - top)
        total += scores[k]
    factor = share / total
    for k in range(len(scores)):
        scores[k] *= factor
    scores[target] -= share


def _squared(squash: Callable[[Number], Number]) -> Callable[[View, int, float, float], Number]:
    @inline
    def squared(scores: View, target: int, low: float, high: float) -> Number:
        miss = squash(scores[0]) - (high if target == 0 else low)
        total = miss * miss
        for k in range(1, len(scores)):
            miss = squash(scores[k]) - (high if target == k else low)
            total += miss * miss
        return total

    return squared


def _squared_back(squashing: Activation) -> Callable[[View, int, float, float, float], None]:
    squash, slope = squashing

    @inline
    def squared_back(scores: View, target: int, low: float, high: float, share: float) -> None:
        for k in range(len(scores)):
            value = squash(scores[k])
            scores[k] = 2.0 * share * (value - (high if target == k else low)) * slope(scores[k], value)

    return squared_back


@functools.cache
def step_loss(name: LossName, squashing: Squashing) -> Loss:
    """The loss of this name. Only the squared one sees the output activation; the others work on raw scores."""
    if name == "squared":
        squash, undecided = _SQUASHINGS[squashing]
        return Loss(_squared(squash.apply), _lead_over(undecided), never_negative=True)
    return Loss({"margin": _margin, "cross-entropy": _cross_entropy}[name], _lead, never_negative=True)


@intrinsic
def _two_like(_: Any, numbers: types.Type) -> Any:
    """Room for two numbers, which lasts as long as the caller."""

    def emit(context: Any, builder: ir.IRBuilder, signature: Any, values: list[ir.Value]) -> ir.Value:
        data = cgutils.alloca_once(builder, context.get_data_type(numbers.number), size=2)
        return view_type.pack(context, builder, signature.return_type, data, [context.get_constant(types.intp, 2)])

    return view_type.ViewType(numbers.number, 1)(numbers), emit


def of_cost(plain: Callable[[View, int], Number]) -> Loss:
    """The loss whose cost is `plain(scores, target)`, to which a single score is given with its rival."""

    @inline
    def cost(scores: View, target: int, low: float, high: float) -> Number:
        if len(scores) == 1:
            score, scores = scores[0], _two_like(scores)
            scores[0], scores[1] = score, 0.0
        return plain(scores, target)

    return Loss(cost, _lead)


@functools.cache
def step_grade(name: LossName, squashing: Squashing) -> Grade:
    """`step_loss` with its backward form."""
    cost, lead = step_loss(name, squashing)
    plain = {"margin": _margin_back, "cross-entropy": _cross_entropy_back}
    back = plain.get(name) or _squared_back(_SQUASHINGS[squashing][0])

    @inline
    def grade(
        scores: View, target: int, low: float, high: float, share: float, net: Any = None
    ) -> tuple[Number, Number]:
        figures = share * cost(scores, target, low, high), select(lead(scores, target) > 0.0, 0.0, 1.0)
        back(scores, target, low, high, share)
        return figures

    return grade
