"""Inference."""

from evogi.hookspecs import hookimpl


@hookimpl
def evogi_learners() -> list[type]:
    return []
