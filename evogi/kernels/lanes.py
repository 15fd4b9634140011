"""A number type that holds one float32 for each of 64 networks.

Arithmetic and comparisons work on it as on a float, and plain numbers mix in freely. So one function compiles both
to vector code and to a float64 pass, provided that it chooses with `select` rather than with `if`.
"""

from typing import Any, TypeAlias

LANES = 64

Number: TypeAlias = Any
"""In compiled code: a float, or a float in each lane."""


def select(condition: Any, yes: Number, no: Number) -> Number:
    """`yes if condition else no`, lane by lane."""
    return yes if condition else no


def maximum(x: Number, y: Number) -> Number:
    """The larger of two, or NaN if either is."""
    return x if x > y or x != x else y


def minimum(x: Number, y: Number) -> Number:
    """The smaller of two, or NaN if either is."""
    return x if x < y or x != x else y
