"""Recurrent cascade-correlation (Fahlman, 1991; Alquézar, 1997, section 4.1.3): a network that grows as it learns."""

from evogi.hookspecs import hookimpl
from evogi.learners import Learner
from evogi.models import Model
from evogi_plugins.cascade.learner import Cascade
from evogi_plugins.cascade.model import Rcc


@hookimpl
def evogi_models() -> list[type[Model]]:
    return [Rcc]


@hookimpl
def evogi_learners() -> list[type[Learner]]:
    return [Cascade]
