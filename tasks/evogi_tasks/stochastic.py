"""Stochastic."""

from evogi.hookspecs import hookimpl


@hookimpl
def evogi_tasks() -> list[type]:
    return []
