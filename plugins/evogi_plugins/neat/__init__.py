"""NeuroEvolution of Augmenting Topologies (Stanley and Miikkulainen, 2002): networks that evolve their own wiring."""

from evogi.hookspecs import hookimpl


@hookimpl
def evogi_models() -> list[type]:
    from evogi_plugins.neat.model import Graph

    return [Graph]


@hookimpl
def evogi_learners() -> list[type]:
    from evogi_plugins.neat.learner import Neat

    return [Neat]
