"""Recurrent cascade-correlation (Fahlman, 1991; Alquézar, 1997, section 4.1.3): a network that grows as it learns."""

from evogi.hookspecs import hookimpl, offered_by_name

__getattr__ = offered_by_name(globals())


@hookimpl
def evogi_models() -> list[type]:
    from evogi_plugins.cascade.model import Rcc

    return [Rcc]


@hookimpl
def evogi_learners() -> list[type]:
    from evogi_plugins.cascade.learner import Cascade

    return [Cascade]
