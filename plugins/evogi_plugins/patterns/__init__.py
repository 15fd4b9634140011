"""Machines whose arcs take classes of symbols, and the method that finds them."""

from evogi.hookspecs import hookimpl


@hookimpl
def evogi_machines() -> list[type]:
    from evogi_plugins.patterns.machine import Pattern

    return [Pattern]


@hookimpl
def evogi_methods() -> list[type]:
    from evogi_plugins.patterns.method import Patterns

    return [Patterns]
