"""The ways to compile a function: `kernel` is called from Python; `inline`, `leaf` and `routine` from compiled code."""

import functools
import threading
import time
from collections.abc import Callable
from typing import Any, TypeVar, cast

from evogi.errors import EvogiError
from evogi.kernels.deferred import on_compiler_lock, overload
from evogi.kernels.failures import explained
from evogi.kernels.fingerprint import fingerprint

Function = TypeVar("Function", bound=Callable[..., Any])

_dispatchers: dict[str, Any] = {}


def kernel(function: Function) -> Function:
    """Compile `function` on its first call, cache it on disk, and run it without the GIL and without bounds checks."""
    function.compiled_as = "kernel"  # type: ignore[attr-defined]

    @functools.cache
    def dispatcher() -> Any:
        with _clock:
            import numba

            from evogi.kernels.cache import DigestCache

            name = _name_by_content(function)
        compiled = numba.njit(nogil=True, no_cfunc_wrapper=True, error_model="numpy")(function)
        compiled._cache = DigestCache(name)
        return _dispatchers.setdefault(name, compiled)

    @functools.wraps(function)
    def call(*arguments: Any) -> Any:
        try:
            return dispatcher()(*arguments)
        except Exception as error:
            from numba.core import errors

            if not isinstance(error, errors.NumbaError | errors.UnsupportedBytecodeError):
                raise
            raise EvogiError(f"The kernel {function.__name__} cannot be compiled: {explained(str(error))}") from error

    return cast(Function, call)


def inline(function: Function) -> Function:
    """Let compiled code call `function`, at no cost. It may neither create nor return a NumPy array."""
    return _callable_from_kernels(function, "inline", {"forceinline": True, "_nrt": False})


def leaf(function: Function) -> Function:
    """As `inline`, but compiled once however often it is called: for larger functions that are given many arrays."""
    return _callable_from_kernels(function, "leaf", {"_nrt": False})


def routine(function: Function) -> Function:
    """Let compiled code call `function` as an ordinary subroutine, which may allocate."""
    return _callable_from_kernels(function, "routine", {})


def _callable_from_kernels(function: Function, manner: str, options: dict[str, bool]) -> Function:
    if hasattr(function, "compiled_as"):
        return function
    function.compiled_as = manner  # type: ignore[attr-defined]

    @overload(function, jit_options={"error_model": "numpy", "no_cfunc_wrapper": True, **options}, strict=False)
    def _(*arguments: Any, **keywords: Any) -> Function:
        _name_by_content(function)
        return function

    return function


def _name_by_content(function: Callable[..., Any]) -> str:
    """Numba names machine code after `__qualname__`: two closures that share one would be linked to each other."""
    function.__qualname__ = f"{function.__name__.strip('<>')}_{fingerprint(function)}"
    return function.__qualname__


class _CompileClock:
    """Adds up the time for which some thread is compiling or loading a kernel."""

    def __init__(self) -> None:
        self._lock, self._depth, self._since, self._total = threading.Lock(), 0, 0.0, 0.0

    def __enter__(self) -> None:
        with self._lock:
            self._since = self._since if self._depth else time.perf_counter()
            self._depth += 1

    def __exit__(self, *_: object) -> None:
        with self._lock:
            self._depth -= 1
            self._total += 0.0 if self._depth else time.perf_counter() - self._since

    def seconds(self) -> float:
        with self._lock:
            return self._total + (time.perf_counter() - self._since if self._depth else 0.0)


_clock = _CompileClock()
on_compiler_lock(_clock.__enter__, _clock.__exit__)


def working_time() -> float:
    """A clock in seconds that stands still while kernels compile."""
    return time.perf_counter() - _clock.seconds()
