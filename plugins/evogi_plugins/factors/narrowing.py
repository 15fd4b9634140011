"""The size principle (Tenenbaum and Griffiths, 2001): of factors that give the same labels, take the least likely.

If every string with four a's in fact has aaaaaa, the labels cannot tell the two rules apart, but the first makes the
sample a great coincidence.
"""

import math

import numpy as np

from evogi.kernels.compile import inline, kernel, leaf
from evogi_plugins.factors.columns import CLOSES, GAPS, LEAST, LENGTH, ON_TIER, OPENS, OVERLAPS, SYMBOLS
from evogi_plugins.factors.moves import below, log_uniform, mutate
from evogi_plugins.factors.search import Genome, Workspace, copy, rate

_STEPS, _COOLINGS, _HOTTEST = 4000, 8, 1.0
"""The temperature is in bits for each witness."""
_LUCK, _ROUGHNESS = 12.0, 0.3
"""A factor stays as it is unless another gains more bits than the best of thousands would by luck, and than the
chances may be off by for each witness."""
_MOST_NATS = 700.0
"""Not far beyond, `exp` overflows."""


@inline
def _log_choices(spare: float, pieces: int) -> float:
    """Of the ways to place so many pieces among the spare symbols."""
    return math.lgamma(spare + pieces + 1) - math.lgamma(spare + 1) - math.lgamma(pieces + 1)


@leaf
def _log_chance(factor: np.ndarray, tier: np.ndarray, typical: float) -> float:
    """log₂ of about the chance that a random string has it, from the expected number of ways in which it does."""
    length, base, parts, period = factor[LENGTH], 0, 1, factor[LENGTH]
    for symbol in range(len(tier)):
        base += tier[symbol] or not factor[ON_TIER]
    for shift in range(length - 1, 0, -1):
        parts, repeats = parts + (factor[GAPS] >> shift & 1), True
        for j in range(shift, length):
            repeats &= factor[SYMBOLS + j] == factor[SYMBOLS + j - shift]
        period = shift if repeats else period
    again = factor[LEAST] - 1
    if not factor[OVERLAPS] or (period == length and parts == 1):
        length, parts, again = length * factor[LEAST], parts * factor[LEAST], 0
    elif parts == 1:
        length += period * again
    else:
        length, parts, again = length + again, parts + again, 0
    free, spare = max(parts - factor[OPENS] - factor[CLOSES], 0), max(typical - length, 0.0)
    if factor[ON_TIER]:  # It may stand anywhere as a subsequence, if nothing else on the tier comes in between.
        blocked = (length - free) * math.log(1 + spare / (length + 1) * base / len(tier))
        nats = _log_choices(spare, length) - blocked
    else:
        nats = _log_choices(spare, free)
    nats -= length * math.log(len(tier))
    nats += math.log(1 + again / 2)  # Occurrences that may overlap need not.
    return -math.log2(1 + math.exp(min(-nats, _MOST_NATS)))


@leaf
def _total(genome: Genome, witnesses: np.ndarray, typical: float) -> float:
    total = genome.bits[0]
    for i in range(genome.size[0]):
        total += witnesses[i] * _log_chance(genome.factors[i], genome.tier, typical)
    return total


@leaf
def _keeps(trial: Genome, needed: np.ndarray) -> bool:
    lost = np.uint64(0)
    for i in range(trial.size[0]):
        for w in range(needed.shape[1]):
            lost |= needed[i, w] & ~trial.found[i, w]
    return not lost


@kernel
def narrow(
    space: Workspace, best: Genome, spare: tuple[Genome, Genome], witnesses: np.ndarray, needed: np.ndarray, work: int
) -> None:
    """Anneal without letting the labels cost more, or a factor lose the strings in which it is `needed`."""
    (current, trial), dice, count, bounds = spare, space.dice, best.size[0], space.columns.bounds
    typical, root = bounds[-1] / (len(bounds) - 1), 3**count - 1
    rate(space, best, best.tier, -1, math.inf)
    label_bits, changed = space.cubes.bits[root] + 1e-6, 0
    for cooling in range(_COOLINGS * count):
        copy(best, current)
        row, held = cooling % count, _total(best, witnesses, typical)
        lowest = held - (_LUCK + _ROUGHNESS * witnesses[row]) * (not changed >> row & 1)
        for step in range(_STEPS if witnesses[row] and space.spent[0] < work else 0):
            copy(current, trial)
            for _ in range(1 + below(dice, 2)):
                mutate(trial.factors, count, row, trial.tier, dice)
            rate(space, trial, current.tier, row, math.inf)
            heat = _HOTTEST * witnesses[row] * (1 - step / _STEPS) * -log_uniform(dice)
            total = _total(trial, witnesses, typical)
            if space.cubes.bits[root] <= label_bits and total <= held + heat and _keeps(trial, needed):
                copy(trial, current)
                held = total
                if total < lowest:
                    copy(trial, best)
                    lowest, changed = total, changed | 1 << row
    rate(space, best, best.tier, -1, math.inf)
