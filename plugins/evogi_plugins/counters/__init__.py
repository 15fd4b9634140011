"""Networks with integer weights that count exactly, and the search for the shortest one."""

from evogi.hookspecs import hookimpl
from evogi.learners import Learner
from evogi.models import Model
from evogi_plugins.counters.mdl import Mdl
from evogi_plugins.counters.model import Counter


@hookimpl
def evogi_models() -> list[type[Model]]:
    return [Counter]


@hookimpl
def evogi_learners() -> list[type[Learner]]:
    return [Mdl]
