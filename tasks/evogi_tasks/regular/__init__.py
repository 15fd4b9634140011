"""Regular languages, learned by classifying strings."""

from evogi.hookspecs import hookimpl, offered_by_name

__getattr__ = offered_by_name(globals())


@hookimpl
def evogi_tasks() -> list[type]:
    from evogi_tasks.regular.random_dfa import RandomDfa
    from evogi_tasks.regular.regex import Regex
    from evogi_tasks.regular.tomita import Tomita

    return [Tomita, RandomDfa, Regex]
