"""Regular languages, learned by classifying strings."""

from evogi.hookspecs import hookimpl
from evogi.tasks import Task
from evogi_tasks.regular.random_dfa import RandomDfa
from evogi_tasks.regular.regex import Regex
from evogi_tasks.regular.tomita import Tomita


@hookimpl
def evogi_tasks() -> list[type[Task]]:
    return [Tomita, RandomDfa, Regex]
