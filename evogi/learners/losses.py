"""The loss protocol: what a scored step costs, and what the weights do."""

import functools
import inspect
from abc import abstractmethod
from collections.abc import Callable
from typing import Any, ClassVar, NamedTuple

from pydantic import Field

from evogi.errors import InputError
from evogi.kernels import Number, View, inline, log, losses
from evogi.kernels.losses import Grade, LossName, Penalty, Squashing
from evogi.options import Plugin
from evogi.samples.response import Link
from evogi.traits import LossTraits

Cost = Callable[[View, int], Number]


class Loss(LossTraits, Plugin):
    """What training lowers: the mean cost of the scored steps, plus penalties on the weights. Supply `cost`."""

    kind: ClassVar[str] = "loss"

    l2: float = Field(0.0, ge=0, le=1e6, description="Add this times the sum of the squared weights.")
    l1: float = Field(0.0, ge=0, le=1e6, description="Add this times the sum of the weights' sizes.")
    mdl: float = Field(
        0.0,
        ge=0,
        le=1e6,
        description="Add this times the weights' description length, in nats for each scored step. "
        "With 1, and the cross-entropy, the loss is the length of a two-part code.",
    )
    precision: float = Field(0.1, ge=1e-9, le=1e6, description="To within how much `mdl` describes a weight.")

    @abstractmethod
    def cost(self) -> Cost:
        """A function `(scores, target)`, written as a model's equations are. It must leave the raw scores as they are.

        There are two at least: a classifier's one score, for accepting, gets a rival of 0 for rejecting.
        """

    def penalty(self) -> Penalty | None:
        """Likewise `(weights, steps)`, of the flat weights and the number of scored steps. It is added once."""
        return None

    @property
    def penalises(self) -> bool:
        return bool(self.l2 or self.l1 or self.mdl or self.penalty())

    def saved(self) -> str | dict[str, Any]:
        """As config.toml has it: without the penalties that are not in use, and by its name alone if that says all."""
        options = self.table()
        for key, field in Loss.model_fields.items():
            if options[key] == field.default == type(self).model_fields[key].default:
                del options[key]
        return {"name": self.name, **options} if options else self.name

    def link(self, squashing: Squashing) -> Link:
        """How the network's scores become outputs."""
        return "softmax"

    def by_hand(self, squashing: Squashing) -> tuple[losses.Loss, Grade] | None:
        """The cost as drivers call it, and with its gradient, if those are not to be derived."""
        return None


class Compiled(NamedTuple):
    """A loss as inline functions."""

    step: losses.Loss
    grade: Grade | None
    cost: Cost
    """What a missing `grade` is derived from."""


def compiled(loss: Loss, squashing: Squashing) -> Compiled:
    """A loss may build new closures at each call; equal losses should share them, and so their drivers."""
    return _compiled(type(loss), loss.model_dump_json(), squashing)


@functools.cache
def _compiled(kind: type[Loss], options: str, squashing: Squashing) -> Compiled:
    loss = kind.model_validate_json(options)
    cost = inline(_cost_of(loss))
    step, grade = loss.by_hand(squashing) or (losses.of_cost(cost), None)
    own = loss.penalty()
    parts = [own and inline(own), _norms(loss.l1, loss.l2), _description_length(loss.mdl, loss.precision)]
    if penalties := list(filter(None, parts)):
        step = losses.Loss(step.cost, step.lead, functools.reduce(_both, penalties))
    return Compiled(step, grade, cost)


def _cost_of(loss: Loss) -> Cost:
    try:
        inspect.signature(loss.cost).bind()
    except TypeError:
        cost = None
    else:
        cost = loss.cost()
    if not callable(cost):
        raise InputError(f"loss={loss.name}: its `cost(self)` should return a function of (scores, target).")
    return cost


def _norms(l1: float, l2: float) -> Penalty | None:
    @inline
    def norms(weights: View, steps: int) -> Number:
        sizes, squares = 0.0, 0.0
        for i in range(len(weights)):
            sizes += abs(weights[i]) if l1 else 0.0
            squares += weights[i] * weights[i] if l2 else 0.0
        return l1 * sizes + l2 * squares

    return norms if l1 or l2 else None


def _description_length(factor: float, precision: float) -> Penalty | None:
    """A weight of n times the precision takes 1 + 2 log₂(1 + |n|) bits, about as in Elias's gamma code with a sign.

    That is a true code, as 1 / (2 (1 + |n|)²) is a density. The bit that every weight takes is left out.
    """
    scale = 1 / precision

    @inline
    def description_length(weights: View, steps: int) -> Number:
        nats = 0.0
        for i in range(len(weights)):
            nats += log(1.0 + scale * abs(weights[i]))
        return 2.0 * factor / steps * nats

    return description_length if factor else None


def _both(first: Penalty, second: Penalty) -> Penalty:
    return inline(lambda weights, steps: first(weights, steps) + second(weights, steps))


class Usual(Loss):
    """A subclass that gives another `cost` leaves the gradient that is written by hand behind."""

    formula: ClassVar[LossName]

    def cost(self) -> Cost:
        cost = losses.step_loss(self.formula, "linear").cost
        return inline(lambda scores, target: cost(scores, target, 0.0, 1.0))

    def by_hand(self, squashing: Squashing) -> tuple[losses.Loss, Grade] | None:
        if inspect.unwrap(type(self).cost) is not Usual.cost:
            return None
        return losses.step_loss(self.formula, squashing), losses.step_grade(self.formula, squashing)


class CrossEntropy(Usual):
    """Minus the logarithm of the target's share in a softmax of the scores."""

    name = formula = "cross-entropy"
    insists: ClassVar[bool] = True


class Margin(Usual):
    """The square of what the target's score lacks of a lead of 1 over the best other."""

    name = formula = "margin"


class Squared(Usual):
    """The squared distance of the outputs, after the model's activation, from those wanted."""

    name = formula = "squared"

    def link(self, squashing: Squashing) -> Link:
        return squashing if self.by_hand(squashing) else "softmax"


USUAL_LOSSES: dict[str, type[Loss]] = {loss.name: loss for loss in (Squared, Margin, CrossEntropy)}
