"""Rules about factors and subsequences, and the search that finds them."""

from evogi.hookspecs import hookimpl


@hookimpl
def evogi_machines() -> list[type]:
    from evogi_plugins.factors.machine import Factors

    return [Factors]


@hookimpl
def evogi_methods() -> list[type]:
    from evogi_plugins.factors.method import FactorSearch

    return [FactorSearch]
