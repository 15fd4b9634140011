"""The core's own model and learners, which register as any plugin's do."""

from evogi.hookspecs import hookimpl
from evogi.learners import Learner
from evogi.learners.anneal import Anneal
from evogi.learners.hillclimb import HillClimb
from evogi.learners.juggle import Juggle
from evogi.models import Model
from evogi.models.srn import Srn


@hookimpl
def evogi_models() -> list[type[Model]]:
    return [Srn]


@hookimpl
def evogi_learners() -> list[type[Learner]]:
    return [HillClimb, Anneal, Juggle]
