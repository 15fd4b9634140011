"""What one scored step costs. A network with a single output is treated as having a rival whose score is 0."""

import functools
import math
from collections.abc import Callable
from typing import Any, Literal, NamedTuple, get_args

from evogi.kernels.compile import inline
from evogi.kernels.elementary import exp, log, sigmoid, tanh
from evogi.kernels.lanes import Number, maximum
from evogi.kernels.views import View

LossName = Literal["squared", "margin", "cross-entropy"]
Squashing = Literal["linear", "sigmoid", "tanh"]
"""An output activation. It is applied to each score, and keeps their order."""

LOSS_NAMES: tuple[LossName, ...] = get_args(LossName)


class Loss(NamedTuple):
    """Inline functions of a step's scores and its target."""

    cost: Callable[[View, int, float, float], Number]
    """`(scores, target, low, high)`, where `low` and `high` are the outputs wanted."""
    lead: Callable[[View, int], Number]
    """`(scores, target)`: positive when the target wins."""


@inline
def _identity(x: Number) -> Number:
    return x


# With each, the score at which the output is one half.
_SQUASHINGS: dict[str, tuple[Any, float]] = {
    "linear": (_identity, 0.5),
    "sigmoid": (sigmoid, 0.0),
    "tanh": (tanh, math.atanh(0.5)),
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


@functools.cache
def step_loss(name: LossName, squashing: Squashing) -> Loss:
    """The loss of this name. Only the squared one sees the output activation; the others work on raw scores."""
    if name == "squared":
        squash, undecided = _SQUASHINGS[squashing]
        return Loss(_squared(squash), _lead_over(undecided))
    return Loss({"margin": _margin, "cross-entropy": _cross_entropy}[name], _lead)
