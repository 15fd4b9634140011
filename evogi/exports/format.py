"""What a format supplies."""

from collections.abc import Callable
from typing import NamedTuple

from evogi.errors import InputError
from evogi.machines import Machine
from evogi.samples.origin import Origin


class Unfit(InputError):
    """A format cannot hold a machine. The message is a clause that says why."""


class Export(NamedTuple):
    content: bytes
    note: str = ""
    """What one must know to use it."""
    binary: bool = False


class Format(NamedTuple):
    write: Callable[[Machine, Origin | None], Export]
    """The origin says how the run's strings were written. It raises `Unfit` for a machine that it cannot hold."""
    holds: Callable[[Machine], bool]
    """A quick test, by the kind of machine more than its size."""
    endings: tuple[str, ...]
    for_networks: bool = False
    """It holds nothing else."""
