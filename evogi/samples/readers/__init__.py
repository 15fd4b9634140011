"""Samples from files. docs/formats.md describes the formats."""

import importlib
from typing import TYPE_CHECKING, Any

from evogi.samples.readers.reading import Reading

__all__ = ["Reading", "read_sample"]

if TYPE_CHECKING:
    from evogi.samples.readers.files import read_sample


def __getattr__(name: str) -> Any:
    """The parsers are many, and a command that is given its strings needs none."""
    if name == "read_sample":
        return importlib.import_module("evogi.samples.readers.files").read_sample
    raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
