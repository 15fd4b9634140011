"""The functions of `math`, taught to take lanes. Each is within a few float32 roundings and passes NaN through."""

import math
from collections.abc import Callable
from math import cos, exp, log, sin, sqrt, tanh

from evogi.kernels.deferred import before_compiling, lane_type
from evogi.kernels.lanes import Number
from evogi.kernels.vector import Vector

__all__ = ["cos", "exp", "log", "sigmoid", "sin", "sqrt", "tanh"]

# Adding this rounds a float32 to an integer, which can then be read from its lowest bits.
_ROUNDER = 1.5 * 2**23
_MANTISSA_BITS, _EXPONENT_BIAS = 23, 127
_ROOT_HALF_BITS, _ONE_BITS = 0x3F3504F3, 0x3F800000

_TANH_NUMERATOR = (
    4.89352455891786e-03,
    6.37261928875436e-04,
    1.48572235717979e-05,
    5.12229709037114e-08,
    -8.60467152213735e-11,
    2.00018790482477e-13,
    -2.76076847742355e-16,
)
_TANH_DENOMINATOR = (4.89352518554385e-03, 2.26843463243900e-03, 1.18534705686654e-04, 1.19825839466702e-06)


def _tanh(x: Vector) -> Vector:
    x = x.clamp(-7.9053, 7.9053)  # Beyond this, tanh is ±1 in float32.
    square = x * x
    return x * square.polynomial(_TANH_NUMERATOR) / square.polynomial(_TANH_DENOMINATOR)


def _exp(x: Vector) -> Vector:
    """2ⁿ eʳ with |r| ≤ ln 2 / 2. At the ends of the clamp, 2ⁿ has the bits of zero and of infinity."""
    x = x.clamp(-88.0, 89.0)
    shifted = x * math.log2(math.e) + _ROUNDER
    n = shifted - _ROUNDER
    rest = x - n * 0.693359375 - n * (math.log(2) - 0.693359375)  # The first product is exact.
    power = ((shifted.to_bits() + _EXPONENT_BIAS) << _MANTISSA_BITS).from_bits()
    return rest.polynomial([1 / math.factorial(k) for k in range(7)]) * power


def emit_log(x: Vector) -> Vector:
    """n ln 2 + 2 artanh((m − 1) / (m + 1)), where x = 2ⁿ m and √½ ≤ m < √2."""
    bits = x.to_bits() + (_ONE_BITS - _ROOT_HALF_BITS)
    n = ((bits >> _MANTISSA_BITS) | x.like(_ROUNDER).to_bits()).from_bits() - (_ROUNDER + _EXPONENT_BIAS)
    m = ((bits & (2**_MANTISSA_BITS - 1)) + _ROOT_HALF_BITS).from_bits()
    ratio = (m - 1.0) / (m + 1.0)
    result = ratio * (ratio * ratio).polynomial([2 / k for k in (1, 3, 5, 7, 9)]) + n * math.log(2)
    outside = x.like(-math.inf).where(x.compare("==", 0.0), x.where(x.compare(">", 0.0), math.nan))
    return result.where(x.compare(">", 0.0) & x.compare("<", math.inf), outside)


def emit_sin(x: Vector) -> Vector:
    """(−1)ⁿ sin r, where x = nπ + r and |r| ≤ π / 2."""
    shifted = x * (1 / math.pi) + _ROUNDER
    n = shifted - _ROUNDER
    rest = (x - n * 3.140625 - n * (math.pi - 3.140625)).clamp(-2.0, 2.0)  # The clamp bounds the result for a huge x.
    series = rest * (rest * rest).polynomial([(-1) ** k / math.factorial(2 * k + 1) for k in range(6)])
    return (series.to_bits() ^ (shifted.to_bits() << 31)).from_bits()


def _teach(function: Callable[[float], float], formula: Callable[[Vector], Vector]) -> None:
    @before_compiling
    def _() -> None:
        lane_type.define(function, lane_type.lanes(lane_type.lanes), lambda x: x.in_slices(formula))


_teach(tanh, _tanh)
_teach(exp, _exp)
_teach(log, emit_log)
_teach(sin, emit_sin)
_teach(cos, lambda x: emit_sin(x + math.pi / 2))
_teach(sqrt, lambda x: x.call("sqrt"))


def sigmoid(x: Number) -> Number:
    return 1.0 / (1.0 + exp(min(-x, 700.0)))


before_compiling(lambda: lane_type.on_scalars(sigmoid))
# The C library's exp is several times as fast as its tanh; on lanes it is the reverse.
_teach(sigmoid, lambda x: _tanh(x * 0.5) * 0.5 + 0.5)
