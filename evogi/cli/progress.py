"""The display of progress that the commands use."""

from evogi.engine.terminal import display

__all__ = ["display"]
