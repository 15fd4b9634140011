"""Kernels that Python runs itself for as long as that is quicker than loading Numba, or than loading the kernel."""

import functools
import sys
from collections.abc import Callable
from typing import Any, cast

import numpy as np

from evogi.kernels.compile import Function, kernel

WITHOUT_NUMBA, WITH_NUMBA = 20_000_000, 1_000_000
"""The array accesses that one kernel may make in Python, over all its calls. They take about 50 ns each."""
_PER_CALL = 200


def light_kernel(accesses: Callable[..., float], *, of_searches: bool = False) -> Callable[[Function], Function]:
    """As `kernel`, where `accesses` estimates from the arguments how many entries of arrays a call reads and writes.

    Python gets each array as a memoryview, which takes whole indices only and yields plain numbers. The function must
    give the same bits either way. One `of_searches` counts on Numba being loaded soon in any case.
    """

    def decorate(function: Function) -> Function:
        compiled, spent = kernel(function), 0.0

        @functools.wraps(function)
        def call(*arguments: Any) -> Any:
            nonlocal spent
            allowance = WITH_NUMBA if of_searches or "numba" in sys.modules else WITHOUT_NUMBA
            if spent < allowance and (spent := spent + _PER_CALL + accesses(*arguments)) < allowance:
                return in_python(function, *arguments)
            return compiled(*arguments)

        return cast(Function, call)

    return decorate


def in_python(function: Callable[..., Any], *arguments: Any) -> Any:
    """Call a kernel without compiling it."""
    with np.errstate(over="ignore"):  # Hashes wrap around.
        return getattr(function, "__wrapped__", function)(*map(_plain, arguments))


def _plain(value: Any) -> Any:
    if isinstance(value, tuple):
        return getattr(value, "_make", tuple)(map(_plain, value))
    return value.data if isinstance(value, np.ndarray) else value.item() if isinstance(value, np.generic) else value
