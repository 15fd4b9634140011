"""The tasks of the smaller systems in Alquézar (1997), section 4.4."""

from evogi.hookspecs import hookimpl, offered_by_name

__getattr__ = offered_by_name(globals())


@hookimpl
def evogi_tasks() -> list[type]:
    from evogi_tasks.sketches.controller import TapeParentheses
    from evogi_tasks.sketches.sentences import Sentences
    from evogi_tasks.sketches.stack import Stack

    return [Sentences, Stack, TapeParentheses]
