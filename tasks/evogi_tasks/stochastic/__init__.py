"""Stochastic regular languages, learned from positive strings by predicting the next symbol."""

from evogi.hookspecs import hookimpl, offered_by_name

__getattr__ = offered_by_name(globals())


@hookimpl
def evogi_tasks() -> list[type]:
    from evogi_tasks.stochastic.custom import Stochastic
    from evogi_tasks.stochastic.reber import EmbeddedReber, Reber

    return [Reber, EmbeddedReber, Stochastic]
