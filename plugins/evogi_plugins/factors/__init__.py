"""Languages that require or forbid factors and subsequences, on a tier or not (Heinz, 2018), and their method."""

from evogi.hookspecs import hookimpl
from evogi_plugins.factors.machine import Factors
from evogi_plugins.factors.method import FactorSearch


@hookimpl
def evogi_machines() -> list[type]:
    return [Factors]


@hookimpl
def evogi_methods() -> list[type]:
    return [FactorSearch]
