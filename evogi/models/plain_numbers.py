"""The operations of a model's equations on Python's floats. As in a kernel, they give infinity or NaN, and never raise.

Exported files hold this source, so it may import only the standard library.
"""

import math


def exp(x: float) -> float:
    try:
        return math.exp(x)
    except OverflowError:
        return math.inf if x > 0 else 0.0


def log(x: float) -> float:
    return math.log(x) if x > 0 else -math.inf if x == 0 else math.nan


def sqrt(x: float) -> float:
    return math.sqrt(x) if x >= 0 else math.nan


def sin(x: float) -> float:
    return math.sin(x) if math.isfinite(x) else math.nan


def cos(x: float) -> float:
    return math.cos(x) if math.isfinite(x) else math.nan


def tanh(x: float) -> float:
    """From -1 to 1, also for an integer too large to be a float."""
    return math.tanh(minimum(maximum(x, -100.0), 100.0))


def sigmoid(x: float) -> float:
    return 1.0 / (1.0 + exp(min(-x, 700.0)))


def divide(x: float, y: float) -> float:
    return x / y if y else x * math.copysign(math.inf, y)


def select(condition: bool, yes: float, no: float) -> float:
    """Python makes -2 of `~True`, where a kernel has False."""
    return no if condition in (0, -2) else yes


def maximum(x: float, y: float) -> float:
    return x if x > y or x != x else y


def minimum(x: float, y: float) -> float:
    return x if x < y or x != x else y
