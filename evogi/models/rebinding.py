"""Copies of functions that call stand-ins for some of what they use. No source is needed, so any function will do."""

from collections.abc import Callable, Mapping
from types import CellType, FunctionType, ModuleType
from typing import Any

from evogi.kernels.fingerprint import is_library, names_in


def rebound(function: Callable[..., Any], stand_ins: Mapping[Any, Any]) -> Callable[..., Any]:
    """`function` as plain Python, and likewise all that it reaches through globals, closures, tuples and modules."""
    copies = {id(original): stand_in for original, stand_in in stand_ins.items()}

    class Module:
        def __init__(self, module: ModuleType) -> None:
            self.__module = module

        def __getattr__(self, name: str) -> Any:
            return copy(getattr(self.__module, name))

    def copy(value: Any) -> Any:
        if isinstance(value, ModuleType):
            return Module(value)
        if isinstance(value, tuple):
            return getattr(value, "_make", tuple)(map(copy, value))
        value = getattr(value, "py_func", value)  # Numba's dispatchers.
        if id(value) not in copies and isinstance(value, FunctionType) and not is_library(value.__module__):
            scope: dict[str, Any] = {"__name__": value.__module__}
            cells = tuple(CellType() for _ in value.__closure__ or ())
            twin = copies[id(value)] = FunctionType(value.__code__, scope, None, None, cells)
            known = value.__globals__
            scope |= {name: copy(known[name]) for name in names_in(value.__code__) if name in known}
            for cell, original in zip(cells, value.__closure__ or (), strict=True):
                cell.cell_contents = copy(original.cell_contents)
            twin.__defaults__, twin.__kwdefaults__ = copy(value.__defaults__), value.__kwdefaults__
        return copies.get(id(value), value)

    return copy(function)
