"""A step's input: a symbol that all lanes share, which is the fast path, or a view of one signal for each channel."""

from __future__ import annotations

from typing import Any

from evogi.kernels.deferred import overload, types
from evogi.kernels.lanes import Number
from evogi.kernels.views import View

NO_SYMBOL = -1
"""What an output function gets for the empty string, when no step has been taken. It has no channels."""

_INLINE = {"strict": False, "jit_options": {"forceinline": True, "no_cfunc_wrapper": True, "_nrt": False}}


def channels(x: Any) -> range:
    """The input channels that may be non-zero."""
    return range(max(x, 0), x + 1)


def signal(x: Any, channel: int) -> Number:
    """The value on one of `channels(x)`."""
    return 1.0


def weigh(row: View, x: Any) -> Number:
    """The weighted sum of a step's input, which for a symbol is `row[x]`. `x` must not be NO_SYMBOL."""
    return row[x]


def _weigh_signals(row: View, x: View) -> Number:
    total = row[0] * x[0]
    for channel in range(1, len(x)):
        total += row[channel] * x[channel]
    return total


@overload(channels, **_INLINE)
def _(x: Any) -> Any:
    return channels if isinstance(x, types.Integer) else lambda x: range(len(x))


@overload(signal, **_INLINE)
def _(x: Any, channel: Any) -> Any:
    return signal if isinstance(x, types.Integer) else lambda x, channel: x[channel]


@overload(weigh, **_INLINE)
def _(row: Any, x: Any) -> Any:
    return weigh if isinstance(x, types.Integer) else _weigh_signals
