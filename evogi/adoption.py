"""Classes that are passed as they are, with no plugin file: their names, and what a notebook may do to them."""

import dataclasses
import functools
import re
import sys
from collections.abc import Callable, Container, Iterable
from pathlib import Path
from types import CellType, CodeType, FunctionType
from typing import Any

import numpy as np

from evogi.kernels import compile as manners
from evogi.kernels.cell import Cell
from evogi.kernels.fingerprint import fingerprint
from evogi.learners.losses import Loss
from evogi.models import Model
from evogi.options import Plugin
from evogi.tables import saved_options

_EQUATIONS = {Model: ("cell",), Loss: ("cost", "penalty")}
"""The methods that hand functions to kernels."""

_by_folder: dict[Path, list[type]] = {}
_frozen_functions: dict[str, FunctionType] = {}


def remember(folder: Path, classes: Iterable[type]) -> None:
    """The folder holds their names alone. For as long as this process lives, it can be opened without more."""
    _by_folder[folder.resolve()] = list(classes)


def remembered(folder: Path) -> list[type]:
    """The classes with which this process made a run, or the sweep that it belongs to."""
    folder = folder.resolve()
    return _by_folder.get(folder) or _by_folder.get(folder.parent, [])


def free_name(member: type, taken: Container[str]) -> str:
    """`LeakyCell` is called leaky-cell. The name that it inherits would load its base in its place."""
    name = re.sub(r"[^a-z0-9]+", "-", re.sub(r"(?<=[a-z0-9])(?=[A-Z])", "-", member.__name__).lower()).strip("-")
    while not name or name in taken:
        name = f"my-{name or 'own'}"
    return name


def as_it_stands(member: type) -> type:
    """A model or a loss from a notebook or a script, as a subclass whose equations stay as they are at their first use.

    There a function or a constant can be redefined under a class that names it. Kernels that were compiled before
    would then go on with the old one, and a network that was trained before would be run with the new.
    """
    if issubclass(member, Plugin):
        saved_options(member.model_construct(), defaults=True)
    methods = [name for kind, names in _EQUATIONS.items() if issubclass(member, kind) for name in names]
    if not (methods and _is_loose(member.__module__)) or "_stands_for" in vars(member):
        return member

    def frozen(method: Callable[[Any], Any]) -> Callable[[Any], Any]:
        return functools.wraps(method)(lambda self: _frozen(method(self)))

    own = {"__module__": member.__module__, "__doc__": member.__doc__, "name": vars(member)["name"]}
    fixed: Any = type(member.__name__, (member,), own | {name: frozen(getattr(member, name)) for name in methods})
    fixed._stands_for = member
    return fixed


def original(member: type) -> type:
    """The user's own class, which can be sent to another process."""
    return vars(member).get("_stands_for", member)


def _is_loose(module: object) -> bool:
    return module in ("__main__", "builtins") or module not in sys.modules


def _frozen(value: Any) -> Any:
    """Equal code gets the same copy, and so the same kernels."""
    if isinstance(value, Cell):
        functions = (field.name for field in dataclasses.fields(value) if field.init)
        return dataclasses.replace(value, **{name: _frozen(getattr(value, name)) for name in functions})
    if not (isinstance(value, FunctionType) and _is_loose(value.__globals__.get("__name__"))):
        return value
    return _frozen_functions.setdefault(fingerprint(value), _copied(value, {}))


def _copied(value: Any, copies: dict[int, FunctionType]) -> Any:
    if isinstance(value, np.ndarray):
        return value.copy()
    if not (isinstance(value, FunctionType) and _is_loose(value.__globals__.get("__name__"))):
        return value
    if id(value) not in copies:
        # Numba imports a function's module when it loads a kernel, and this is one that every process has.
        scope: dict[str, Any] = {"__name__": "__main__"}
        cells = tuple(CellType() for _ in value.__closure__ or ())
        copy = copies[id(value)] = FunctionType(value.__code__, scope, value.__name__, value.__defaults__, cells)
        copy.__kwdefaults__ = value.__kwdefaults__
        for name in value.__globals__.keys() & _names_in(value.__code__):
            scope[name] = _copied(value.__globals__[name], copies)
        for cell, live in zip(cells, value.__closure__ or (), strict=True):
            cell.cell_contents = _copied(live.cell_contents, copies)
        if manner := getattr(value, "compiled_as", None):
            getattr(manners, manner)(copy)
    return copies[id(value)]


def _names_in(code: CodeType) -> set[str]:
    return set(code.co_names).union(*(_names_in(inner) for inner in code.co_consts if isinstance(inner, CodeType)))
