"""NeuroEvolution of Augmenting Topologies (Stanley and Miikkulainen, 2002): networks that evolve their own wiring."""

from evogi.hookspecs import hookimpl
from evogi.learners import Learner
from evogi.models import Model
from evogi_plugins.neat.learner import Neat
from evogi_plugins.neat.model import Graph


@hookimpl
def evogi_models() -> list[type[Model]]:
    return [Graph]


@hookimpl
def evogi_learners() -> list[type[Learner]]:
    return [Neat]
