"""The smaller systems in Alquézar (1997), section 4.4, each with its own learning rule."""

from evogi.hookspecs import hookimpl
from evogi.learners import Learner
from evogi.models import Model
from evogi_plugins.sketches.autoassociate import Autoassociate
from evogi_plugins.sketches.hodyne import Hodyne
from evogi_plugins.sketches.perceptron import Perceptron
from evogi_plugins.sketches.raam import Raam


@hookimpl
def evogi_models() -> list[type[Model]]:
    return [Hodyne, Raam]


@hookimpl
def evogi_learners() -> list[type[Learner]]:
    return [Autoassociate, Perceptron]
