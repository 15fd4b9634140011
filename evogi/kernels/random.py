"""Counter-based random numbers: a draw is a pure function of a key and a counter, so there is no state to save."""

from __future__ import annotations

import hashlib
import math
from collections.abc import Callable
from typing import Any

import numpy as np

from evogi.kernels.compile import inline
from evogi.kernels.deferred import intrinsic, ir, lane_type, types
from evogi.kernels.elementary import emit_log, emit_sin
from evogi.kernels.lanes import LANES, Number
from evogi.kernels.vector import Vector


def derive_key(*parts: int | str) -> int:
    """A 63-bit key for the stream that `parts` name. Different parts give independent streams."""
    return int.from_bytes(hashlib.blake2b(repr(parts).encode(), digest_size=8).digest(), "little") >> 1


def generator(*parts: int | str) -> np.random.Generator:
    """A NumPy generator for the stream that `parts` name."""
    return np.random.default_rng(derive_key(*parts))


@inline
def bits(key: int, counter: int) -> np.uint64:
    """64 random bits, by the output function of SplitMix64 (Steele, Lea and Flood, 2014)."""
    z = np.uint64(key) + np.uint64(counter) * np.uint64(0x9E3779B97F4A7C15)
    z = (z ^ (z >> np.uint64(30))) * np.uint64(0xBF58476D1CE4E5B9)
    z = (z ^ (z >> np.uint64(27))) * np.uint64(0x94D049BB133111EB)
    return z ^ (z >> np.uint64(31))


@inline
def chance(key: int, counter: int) -> float:
    """One float64, uniform on [0, 1)."""
    return (bits(key, counter) >> np.uint64(11)) * 2.0**-53


def _scramble(x: Vector, word: Vector) -> Vector:
    x = (x ^ (x >> 16)) * 0x7FEB352D
    x = (x ^ (x >> 15) ^ word) * 0x846CA68B
    return x ^ (x >> 16)


def _unit(x: Vector) -> Vector:
    """The top 23 bits as the middle of one of 2²³ equal parts of (0, 1)."""
    return ((x >> 9) | 0x3F800000).from_bits() - (1 - 2.0**-24)


def _cauchy(x: Vector) -> Vector:
    """tan(πv / 2) for v in (−1, 1): the poles are exact, and what is left is nearly flat."""
    v = _unit(x) * 2.0 - 1.0
    square = v * v
    return v * square.polynomial((1.570798, -0.278911, -0.016614, -0.002028)) / ((1.0 - v) * (1.0 + v))


def _normal(x: Vector) -> Vector:
    """By the Box-Muller transform."""
    radius = (emit_log(_unit(x)) * -2.0).call("sqrt")
    return radius * emit_sin((_unit(_scramble(x, x.like(0x68E31DA4))) - 0.5) * math.pi)


def _distribution(shape: Callable[[Vector], Vector]) -> Any:
    """An intrinsic that spreads 64 random bits over the lanes, and gives each lane's share this `shape`."""

    def emit(context: Any, builder: ir.IRBuilder, signature: Any, values: list[ir.Value]) -> ir.Value:
        low, high = (
            builder.trunc(half, ir.IntType(32)) for half in (values[0], builder.lshr(values[0], values[0].type(32)))
        )
        start = Vector.broadcast(builder, low, LANES)
        seeds = start + start.positions() * 0x9E3779B9
        return seeds.in_slices(lambda x: shape(_scramble(x, Vector.broadcast(builder, high, x.count)))).value

    return intrinsic(lambda _, word: (lane_type.lanes(types.uint64), emit))


_uniform_lanes, _cauchy_lanes, _normal_lanes = map(_distribution, (_unit, _cauchy, _normal))


@inline
def uniform(key: int, counter: int) -> Number:
    """In each lane a draw from (0, 1)."""
    return _uniform_lanes(bits(key, counter))


@inline
def cauchy(key: int, counter: int) -> Number:
    """In each lane a draw from the standard Cauchy distribution."""
    return _cauchy_lanes(bits(key, counter))


@inline
def normal(key: int, counter: int) -> Number:
    """In each lane a draw from the standard normal distribution."""
    return _normal_lanes(bits(key, counter))
