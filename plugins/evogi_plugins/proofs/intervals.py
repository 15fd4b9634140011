"""Interval arithmetic on a straight-line program, and its gradient.

Slot s has its bounds at `bounds[2s]` and `bounds[2s + 1]`. Each result is widened past anything that float64 could
round it to, fused or not, so it holds both the real value and the computed one. A slot that may be infinite or NaN has
NaN bounds, which lie inside no box and on neither side of a threshold. A truth value is 0 or 1.
"""

import math
from typing import NamedTuple

import numpy as np

from evogi.kernels.compile import inline, leaf

ADD, NEG, MUL, MAX, LESS, SELECT, RECIPROCAL, EXP, LOG, SQRT, TANH, SIGMOID, SIN = range(13)

ROUNDING = 2.0**-50
"""Relative: four units in the last place or more."""
LIBRARY = 2.0**-46
"""Likewise 64, for a function of the C library. Those in use err by two or three."""
_UNDERFLOW, _OVERFLOW = 1e-100, 1e300
_LARGEST_ANGLE, _ANGLE_SLACK = 1e6, 1e-6


class Code(NamedTuple):
    """Routines over shared slots: first the state, then the weights and the constants, and then results."""

    operations: np.ndarray
    """A row for each: what it does, the slots of its three operands, and the slot of its result."""
    spans: np.ndarray
    """Routine r has the operations from `spans[r]` to `spans[r + 1]`."""
    results: np.ndarray
    """`results[r]` has the slots of that routine's results."""
    bounds: np.ndarray
    sources: np.ndarray
    slopes: np.ndarray
    """For each bound as last computed: the two bounds that it depends on, and its derivative by each."""


@inline
def _link(code: Code, bound: int, first: int, by_first: float, second: int, by_second: float) -> None:
    code.sources[bound, 0], code.slopes[bound, 0] = first, by_first
    code.sources[bound, 1], code.slopes[bound, 1] = second, by_second


@inline
def _rising(operation: int, x: float) -> tuple[float, float]:
    """The value and the slope of a function that never falls."""
    if operation == TANH:
        y = math.tanh(x)
        return y, 1.0 - y * y
    if operation == SIGMOID:
        y = 1.0 / (1.0 + math.exp(min(-x, 700.0)))
        return y, y * (1.0 - y)
    if operation == EXP:
        y = math.exp(x)
        return y, y
    if not x > 0.0:
        return math.nan, 0.0
    return (math.log(x), 1.0 / x) if operation == LOG else (math.sqrt(x), 0.5 / math.sqrt(x))


@inline
def _may_hold(low: float, high: float, angle: float) -> bool:
    """Whether the interval comes near to the angle, give or take whole turns."""
    turns = np.floor((high + _ANGLE_SLACK - angle) / math.tau)
    return angle + turns * math.tau >= low - _ANGLE_SLACK or max(-low, high) > _LARGEST_ANGLE


@leaf
def run(code: Code, routine: int) -> None:
    """On the state and the weights that the leading slots hold."""
    v = code.bounds
    for i in range(code.spans[routine], code.spans[routine + 1]):
        operation, a, b = code.operations[i, 0], 2 * code.operations[i, 1], 2 * code.operations[i, 2]
        d, slack = 2 * code.operations[i, 4], ROUNDING
        known = v[a] <= v[a + 1] and v[b] <= v[b + 1]
        if operation == ADD:
            low, high = v[a] + v[b], v[a + 1] + v[b + 1]
            _link(code, d, a, 1.0, b, 1.0)
            _link(code, d + 1, a + 1, 1.0, b + 1, 1.0)
        elif operation == MUL:
            low, high, la, lb, ha, hb = math.inf, -math.inf, a, b, a, b
            for corner in range(4):
                x, y = a + (corner & 1), b + (corner >> 1)
                product = v[x] * v[y]
                if product < low:
                    low, la, lb = product, x, y
                if product > high:
                    high, ha, hb = product, x, y
            _link(code, d, la, v[lb], lb, v[la])
            _link(code, d + 1, ha, v[hb], hb, v[ha])
        elif operation == NEG:
            low, high, slack = -v[a + 1], -v[a], 0.0
            _link(code, d, a + 1, -1.0, a, 0.0)
            _link(code, d + 1, a, -1.0, a, 0.0)
        elif operation == LESS:
            low, high, slack, known = 1.0 * (v[a + 1] < v[b]), 1.0 - (v[a] >= v[b + 1]), 0.0, True
            _link(code, d, a, 0.0, a, 0.0)
            _link(code, d + 1, a, 0.0, a, 0.0)
        elif operation in (MAX, SELECT):
            c = b
            if operation == MAX:
                lower, upper, b = (a if v[a] > v[b] else b), (a if v[a + 1] > v[b + 1] else b), a
            else:
                c = 2 * code.operations[i, 3]
                b, c = (b, b) if v[a] > 0.0 or v[a + 1] < 0.0 else (c, c) if v[a] == 0.0 == v[a + 1] else (b, c)
                lower, upper = (b if v[b] < v[c] else c), (b if v[b + 1] > v[c + 1] else c)
            low, high, slack, known = v[lower], v[upper + 1], 0.0, v[b] <= v[b + 1] and v[c] <= v[c + 1]
            _link(code, d, lower, 1.0, a, 0.0)
            _link(code, d + 1, upper + 1, 1.0, a, 0.0)
        elif operation == RECIPROCAL:
            low, high, known = 1.0 / v[a + 1], 1.0 / v[a], v[a] > 0.0 or v[a + 1] < 0.0
            _link(code, d, a + 1, -low * low, a, 0.0)
            _link(code, d + 1, a, -high * high, a, 0.0)
        elif operation == SIN:
            lower, upper = (a, a + 1) if math.sin(v[a]) < math.sin(v[a + 1]) else (a + 1, a)
            trough, crest = _may_hold(v[a], v[a + 1], -math.pi / 2), _may_hold(v[a], v[a + 1], math.pi / 2)
            low, high, slack = -1.0 if trough else math.sin(v[lower]), 1.0 if crest else math.sin(v[upper]), LIBRARY
            _link(code, d, lower, math.cos(v[lower]) * (1.0 - trough), a, 0.0)
            _link(code, d + 1, upper, math.cos(v[upper]) * (1.0 - crest), a, 0.0)
        else:
            (low, by_low), (high, by_high), slack = _rising(operation, v[a]), _rising(operation, v[a + 1]), LIBRARY
            _link(code, d, a, by_low, a, 0.0)
            _link(code, d + 1, a + 1, by_high, a, 0.0)
        if slack:
            low, high = low - (abs(low) * slack + _UNDERFLOW), high + (abs(high) * slack + _UNDERFLOW)
        known = known and -_OVERFLOW < low <= high < _OVERFLOW
        v[d], v[d + 1] = (low, high) if known else (math.nan, math.nan)


@leaf
def run_back(code: Code, routine: int, gradient: np.ndarray) -> None:
    """Just after `run`: hand the gradient of each of its bounds on to those of the state and the weights."""
    for i in range(code.spans[routine + 1] - 1, code.spans[routine] - 1, -1):
        for bound in range(2 * code.operations[i, 4], 2 * code.operations[i, 4] + 2):
            own = gradient[bound]
            if own:
                gradient[bound] = 0.0
                gradient[code.sources[bound, 0]] += own * code.slopes[bound, 0]
                gradient[code.sources[bound, 1]] += own * code.slopes[bound, 1]


@leaf
def run_on(code: Code, routine: int, box: np.ndarray) -> None:
    """A box holds the two bounds of each entry of the state in turn, as the leading slots do."""
    for i in range(len(box)):
        code.bounds[i] = box[i]
    run(code, routine)


@inline
def result(code: Code, routine: int, bound: int) -> float:
    """A bound of what the routine just gave, numbered as in a box."""
    return code.bounds[2 * code.results[routine, bound >> 1] + (bound & 1)]
