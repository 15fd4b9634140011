"""Gradient-free learners beyond the core's."""

from evogi.hookspecs import hookimpl, offered_by_name

__getattr__ = offered_by_name(globals())


@hookimpl
def evogi_learners() -> list[type]:
    from evogi_plugins.evolution.cmaes import CmaEs
    from evogi_plugins.evolution.ga import GeneticAlgorithm
    from evogi_plugins.evolution.guess import Guess
    from evogi_plugins.evolution.maes import MaEs

    return [CmaEs, GeneticAlgorithm, Guess, MaEs]
