"""Stochastic regular languages, learned from positive strings by predicting the next symbol."""

from evogi.hookspecs import hookimpl
from evogi.tasks import Task
from evogi_tasks.stochastic.custom import Stochastic
from evogi_tasks.stochastic.reber import EmbeddedReber, Reber


@hookimpl
def evogi_tasks() -> list[type[Task]]:
    return [Reber, EmbeddedReber, Stochastic]
