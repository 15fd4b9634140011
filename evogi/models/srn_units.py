"""The hidden units with which the evaluators of an `srn` rank networks."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any, NamedTuple

from evogi.kernels import Number
from evogi.kernels.deferred import intrinsic, ir, types
from evogi.kernels.vector import Vector


class Unit(NamedTuple):
    apply: Callable[[Number], Number]
    scale: float = 1.0
    """The activation is `scale * apply(net_input)`. A power of two, so the weights that read it take it exactly."""


# tanh x ≈ x P(x²) / 64 Q(x²), fitted for the least relative error up to the clamp: 4·10⁻⁷ with float32's roundings.
# P and Q are monic, which turns two multiply-adds into additions, and P(0) = 64 Q(0), so the slope at zero is 1.
_NUMERATOR = (64 * 1545123.567, 13119773.28, 332248.5256, 1813.521047, 1.0)
_DENOMINATOR = (1545123.567, 720037.1503, 39188.10481, 473.1517618, 1.0)
_CLAMP = 8.3


def _scaled_tanh(x: Vector) -> Vector:
    x = x.clamp(-_CLAMP, _CLAMP)
    square = x * x
    return x * square.polynomial(_NUMERATOR) / square.polynomial(_DENOMINATOR)


@intrinsic
def scaled_tanh(_: Any, x: types.Type) -> Any:
    def emit(context: Any, builder: ir.IRBuilder, signature: Any, values: list[ir.Value]) -> ir.Value:
        return Vector(builder, values[0]).in_slices(_scaled_tanh).value

    return x(x), emit


QUICK_TANH = Unit(scaled_tanh, 1 / 64)
"""It takes 8 multiplications or multiply-adds, where `evogi.kernels.tanh` takes 11."""
