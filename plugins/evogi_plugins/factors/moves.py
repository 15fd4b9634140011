"""Random changes to one factor, and new factors that are cut from a string."""

import math

import numpy as np

from evogi.kernels.compile import inline, leaf
from evogi.kernels.random import bits
from evogi_plugins.factors.code import LONGEST, MOST_TIMES
from evogi_plugins.factors.columns import CLOSES, GAPS, LEAST, LENGTH, ON_TIER, OPENS, OVERLAPS, SYMBOLS, Columns

_LONGEST_CUT = 8


@inline
def below(dice: np.ndarray, bound: int) -> int:
    """A draw from 0 up to the bound. `dice` holds a key and a counter."""
    dice[1] += 1
    return int(bits(dice[0], dice[1]) >> np.uint64(33)) % bound


@inline
def log_uniform(dice: np.ndarray) -> float:
    """The logarithm of a draw from (0, 1]. Times a temperature, it is the loss that Metropolis's rule lets through."""
    return math.log((1 + below(dice, 2**20)) / 2**20)


@leaf
def _insert(factor: np.ndarray, place: int, symbol: int, gap: int) -> None:
    """The new link is on the inner side at either end, and else on the left."""
    length, link = factor[LENGTH], max(place, 1)
    if length < LONGEST:
        for j in range(length, place, -1):
            factor[SYMBOLS + j] = factor[SYMBOLS + j - 1]
        factor[SYMBOLS + place], factor[LENGTH] = symbol, length + 1
        factor[GAPS] = factor[GAPS] & (1 << link) - 1 | gap << link | factor[GAPS] >> link << link + 1


@leaf
def _delete(factor: np.ndarray, place: int) -> None:
    length, link = factor[LENGTH], max(place, 1)
    if length > 1:
        for j in range(place, length - 1):
            factor[SYMBOLS + j] = factor[SYMBOLS + j + 1]
        factor[LENGTH] = length - 1
        factor[GAPS] = factor[GAPS] & (1 << link) - 1 | factor[GAPS] >> link + 1 << link


@leaf
def tidy(factor: np.ndarray, tier: np.ndarray) -> None:
    """Drop what makes no difference, and put its symbols on the tier if it is."""
    links = (1 << factor[LENGTH]) - 2
    factor[GAPS] &= links
    anchored = factor[OPENS] or factor[CLOSES]
    factor[LEAST] = 1 if anchored else factor[LEAST]
    factor[OVERLAPS] &= factor[LEAST] > 1 and factor[LENGTH] > 1
    factor[ON_TIER] &= anchored or factor[GAPS] != links
    for j in range(factor[LENGTH] * factor[ON_TIER]):
        tier[factor[SYMBOLS + j]] = True


@leaf
def mutate(factors: np.ndarray, count: int, row: int, tier: np.ndarray, dice: np.ndarray) -> None:
    """Of the factor in this row, or of the tier. Half of the new symbols are ones that some factor has."""
    factor, other = factors[row], factors[below(dice, count)]
    length, kind, symbol = factor[LENGTH], below(dice, 100), below(dice, len(tier))
    borrowed = symbol if below(dice, 2) else other[SYMBOLS + below(dice, other[LENGTH])]
    gap = factor[GAPS] >> 1 + below(dice, max(length - 1, 1)) & 1 if length > 1 and below(dice, 4) else below(dice, 2)
    if kind < 40:
        _insert(factor, below(dice, length + 1) if below(dice, 2) else length * below(dice, 2), borrowed, gap)
        if kind < 6:  # A shift along the true factor.
            _delete(factor, length * below(dice, 2))
    elif kind < 50:
        _delete(factor, below(dice, length))
    elif kind < 62:
        factor[SYMBOLS + below(dice, length)] = borrowed
    elif kind < 69:
        factor[GAPS] ^= 2 << below(dice, max(length - 1, 1))
    elif kind < 72:
        factor[GAPS], factor[ON_TIER] = -below(dice, 2), below(dice, 2)
    elif kind < 79:
        factor[LEAST], factor[OVERLAPS] = min(max(factor[LEAST] + below(dice, 5) - 2, 1), MOST_TIMES), below(dice, 2)
        factor[LENGTH] = max(1, length // factor[LEAST]) if kind < 74 else length
    elif kind < 82:
        factor[OPENS + below(dice, 2)] ^= 1
    elif kind < 86 or not factor[ON_TIER]:
        factor[ON_TIER] ^= 1
    else:
        tier[symbol] = not tier[symbol]


@leaf
def cut(columns: Columns, string: int, factor: np.ndarray, tier: np.ndarray, dice: np.ndarray) -> None:
    """A stretch of the string, a stretch of it on the tier, or a subsequence of it."""
    first, past, kind = columns.bounds[string], columns.bounds[string + 1], below(dice, 4)
    for field in range(SYMBOLS + 1):
        factor[field] = 0
    wanted, place = 1 + below(dice, _LONGEST_CUT if kind < 2 else 4), first + below(dice, max(past - first, 1))
    factor[LEAST], factor[ON_TIER], factor[GAPS] = 1, kind == 2, -1 if kind == 3 else 0
    while place < past and factor[LENGTH] < wanted:
        symbol = columns.symbols[place]
        if kind != 2 or tier[symbol] or not factor[LENGTH]:
            factor[SYMBOLS + factor[LENGTH]] = symbol
            factor[LENGTH] += 1
        place += 1 + (below(dice, 6) if kind == 3 else 0)
    factor[LENGTH] = max(factor[LENGTH], 1)
