"""A digest of everything that decides what a function compiles to."""

import functools
import hashlib
import inspect
import sys
from collections.abc import Callable, Iterator
from pathlib import Path
from types import CodeType, FunctionType, ModuleType
from typing import Any

import numpy as np

_LIBRARIES = {"numba", "numpy", "llvmlite", *sys.stdlib_module_names}

_NUMBER_TYPES = ("lanes", "lane_type", "vector", "elementary", "views", "view_type", "inputs", "random")
"""They are implemented by registrations, which no walk from a function can reach."""


@functools.cache
def _toolchain() -> bytes:
    import llvmlite
    import numba

    versions = repr((sys.version, numba.__version__, llvmlite.__version__, np.__version__)).encode()
    names = ("cache", "compile", "deferred", "linking", *_NUMBER_TYPES)
    sources = (Path(__file__).with_name(f"{name}.py").read_bytes() for name in names)
    return hashlib.sha256(versions + b"".join(sources)).digest()


def fingerprint(function: Callable[..., Any]) -> str:
    """Hash the code of `function` and, recursively, every global, closure cell and default that it names."""
    digest = hashlib.sha256(_toolchain())
    for part in _describe(function, (), {}):
        digest.update(part.encode() + b"\0")
    return digest.hexdigest()[:24]


def _describe(value: Any, names: tuple[str, ...], seen: dict[int, int]) -> Iterator[str]:
    """Text that pins `value` down. `names` are the attributes that the code which holds it might read."""
    value = getattr(value, "py_func", None) or getattr(value, "_defn", None) or value  # Dispatchers, intrinsics.
    if isinstance(value, ModuleType):
        yield value.__name__
        if not is_library(value.__name__):
            for name in (name for name in names if name in vars(value)):
                yield from _describe(vars(value)[name], tuple(other for other in names if other != name), seen)
    elif isinstance(value, FunctionType) and not is_library(value.__module__):
        if id(value) in seen:
            yield f"function {seen[id(value)]}"
        else:
            seen[id(value)] = len(seen)
            yield from _describe_function(value, seen)
    elif isinstance(value, CodeType):
        yield repr((value.co_code, value.co_names, value.co_varnames))
        yield from _describe(value.co_consts, (), seen)
    elif isinstance(value, tuple | list):
        yield repr((len(value), getattr(value, "_fields", ())))
        for item in value:
            yield from _describe(item, names, seen)
    elif isinstance(value, np.ndarray):
        yield repr((value.dtype, value.shape, value.tobytes()))
    elif isinstance(value, frozenset):
        yield repr(sorted(map(repr, value)))
    elif callable(value) and hasattr(value, "__qualname__"):
        yield repr((value.__module__, value.__qualname__, getattr(value, "_fields", ())))
    else:
        yield repr(value)


def _describe_function(function: FunctionType, seen: dict[int, int]) -> Iterator[str]:
    names = tuple(names_in(function.__code__))
    # Numba imports the module of each function that went into a kernel when it loads that kernel.
    yield from _describe((function.__module__, function.__code__, function.__defaults__), (), seen)
    yield from _describe([cell.cell_contents for cell in function.__closure__ or ()], names, seen)
    yield from _describe([function.__globals__[name] for name in names if name in function.__globals__], names, seen)
    if not hasattr(function, "compiled_as"):
        # Numba may compile an overload in its place, which by convention stands in the same file.
        source = Path(inspect.getfile(function))
        yield source.read_bytes().hex() if source.is_file() else ""
    else:
        yield function.compiled_as


def is_library(module: str | None) -> bool:
    return (module or "").partition(".")[0] in _LIBRARIES


def names_in(code: CodeType) -> Iterator[str]:
    """The globals and attributes that `code` reads."""
    yield from code.co_names
    for constant in code.co_consts:
        if isinstance(constant, CodeType):
            yield from names_in(constant)
