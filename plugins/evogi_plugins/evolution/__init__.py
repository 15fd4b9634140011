"""Gradient-free learners beyond the core's."""

from evogi.hookspecs import hookimpl
from evogi.learners import Learner
from evogi_plugins.evolution.cmaes import CmaEs
from evogi_plugins.evolution.ga import GeneticAlgorithm
from evogi_plugins.evolution.guess import Guess
from evogi_plugins.evolution.maes import MaEs


@hookimpl
def evogi_learners() -> list[type[Learner]]:
    return [CmaEs, GeneticAlgorithm, Guess, MaEs]
