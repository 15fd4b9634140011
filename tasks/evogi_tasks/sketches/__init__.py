"""The tasks of the smaller systems in Alquézar (1997), section 4.4."""

from evogi.hookspecs import hookimpl
from evogi.tasks import Task
from evogi_tasks.sketches.controller import TapeParentheses
from evogi_tasks.sketches.sentences import Sentences
from evogi_tasks.sketches.stack import Stack


@hookimpl
def evogi_tasks() -> list[type[Task]]:
    return [Sentences, Stack, TapeParentheses]
