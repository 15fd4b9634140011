"""Networks with integer weights that count exactly, and the search for the shortest one."""

from evogi.hookspecs import hookimpl, offered_by_name

__getattr__ = offered_by_name(globals())


@hookimpl
def evogi_models() -> list[type]:
    from evogi_plugins.counters.model import Counter

    return [Counter]


@hookimpl
def evogi_learners() -> list[type]:
    from evogi_plugins.counters.mdl import Mdl

    return [Mdl]
