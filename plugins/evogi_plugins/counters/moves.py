"""The changes that a chain proposes. `weights` is a tile, seen as plain numbers: each lane changes in its own way."""

from typing import NamedTuple

import numpy as np

from evogi.kernels import inline
from evogi.kernels.compile import routine
from evogi.kernels.random import chance

DRAWS_PER_MOVE = 64
LARGEST_WEIGHT = 1024.0


class Layout(NamedTuple):
    """Where each block of a counter net starts in a flat vector, whose first block is `input`."""

    units: int
    symbols: int
    recurrent: int
    output: int
    direct: int


def layout(units: int, symbols: int) -> Layout:
    return Layout(units, symbols, units * symbols, units * (symbols + units), units * (2 * symbols + units))


@inline
def _below(count: int, key: int, counter: int) -> int:
    return int(chance(key, counter) * count)


@inline
def _signed(size: float, key: int, counter: int) -> float:
    return size if chance(key, counter) < 0.5 else -size


@routine
def nudge(weights: np.ndarray, lane: int, key: int, counter: int) -> None:
    """Change one weight, which as often as not is one in use."""
    i = _below(len(weights), key, counter)
    for attempt in range(8 * _below(2, key, counter + 1)):
        if weights[i, lane] == 0:
            i = _below(len(weights), key, counter + 2 + attempt)
    old, kind = weights[i, lane], chance(key, counter + 10)
    if old != 0 and kind < 0.25:
        new = 0.0
    elif kind < 0.75:
        new = old + _signed(1.0, key, counter + 11)
    else:
        new = old + _signed(2.0 + _below(int(abs(old)) + 1, key, counter + 12), key, counter + 11)
    weights[i, lane] = min(max(new, -LARGEST_WEIGHT), LARGEST_WEIGHT)


@routine
def clear(weights: np.ndarray, lane: int, at: Layout, unit: int) -> None:
    for x in range(at.symbols):
        weights[unit * at.symbols + x, lane] = 0
        weights[at.output + x * at.units + unit, lane] = 0
    for other in range(at.units):
        weights[at.recurrent + unit * at.units + other, lane] = 0
        weights[at.recurrent + other * at.units + unit, lane] = 0


@routine
def rewire(weights: np.ndarray, lane: int, at: Layout, key: int, counter: int) -> None:
    """Replace a unit by one that keeps its value, rises on some symbol, falls on another and bears on some score."""
    unit = _below(at.units, key, counter)
    clear(weights, lane, at, unit)
    weights[at.recurrent + unit * at.units + unit, lane] = 1
    for draw in range(2 + _below(4, key, counter + 1) // 3):
        size = 1 + _below(5, key, counter + 2 + draw) // 4
        weights[unit * at.symbols + _below(at.symbols, key, counter + 5 + draw), lane] = -size if draw == 1 else size
    score, strength = (
        _below(at.symbols, key, counter + 8),
        _signed(1.0 + _below(4, key, counter + 9), key, counter + 10),
    )
    weights[at.output + score * at.units + unit, lane] = strength
    offset = at.direct + score * at.symbols + _below(at.symbols, key, counter + 11)
    weights[offset, lane] -= np.rint(1.5 * strength * chance(key, counter + 12))


@routine
def level(weights: np.ndarray, lane: int, at: Layout, key: int, counter: int) -> None:
    """Shift what one unit or symbol adds to all scores, so that one weight falls to zero and no prediction changes."""
    column = _below(at.units + at.symbols, key, counter)
    first, stride = (at.output + column, at.units) if column < at.units else (at.direct + column - at.units, at.symbols)
    shift = weights[first + stride * _below(at.symbols, key, counter + 1), lane]
    for score in range(at.symbols):
        weights[first + stride * score, lane] -= shift


@routine
def propose(weights: np.ndarray, lane: int, at: Layout, rewiring: float, key: int, counter: int) -> None:
    if chance(key, counter) < rewiring:
        rewire(weights, lane, at, key, counter + 2)
        return
    kind = chance(key, counter + 1)
    if kind < 0.02:
        clear(weights, lane, at, _below(at.units, key, counter + 2))
    elif kind < 0.05:
        level(weights, lane, at, key, counter + 2)
    else:
        for change in range(1 + (kind > 0.5) + (kind > 0.85)):
            nudge(weights, lane, key, counter + 2 + 16 * change)
