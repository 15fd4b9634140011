"""Iterated local search: add a factor that a misjudged string suggests, anneal briefly, and keep what is shorter."""

import math
from typing import NamedTuple, Self

import numpy as np

from evogi.kernels.compile import kernel, leaf
from evogi_plugins.factors.code import MOST_FACTORS, NOVELTY, shape_bits, tier_bits
from evogi_plugins.factors.columns import (
    CLOSES,
    GAPS,
    LEAST,
    LENGTH,
    ON_TIER,
    OPENS,
    SYMBOLS,
    WIDTH,
    Columns,
    project,
    seek,
)
from evogi_plugins.factors.moves import below, cut, log_uniform, mutate, tidy
from evogi_plugins.factors.trees import Cubes, fit, misjudges

_TEMPERATURE, _TOLERANCE = 1.5, 3.0
"""In bits: within one annealing, and from one to the next."""
_CUTS, _STEPS, _STEPS_PER_SYMBOL = 40, 200, 6
_PATIENCE = 150
"""After so many annealings without a gain, some factors are dropped."""
_DRAWS_OF_A_STRING = 200
"""The most, in looking for one that is misjudged."""
_WORK_PER_RATING, _WORK_PER_CUBE = 300, 10


class Genome(NamedTuple):
    size: np.ndarray
    """How many factors it has."""
    factors: np.ndarray
    tier: np.ndarray
    seen: np.ndarray
    found: np.ndarray
    """What `project` and `seek` give for them."""
    bits: np.ndarray

    @classmethod
    def empty(cls, columns: Columns) -> Self:
        symbols, places, words = columns.masks.shape
        design = np.zeros(1, np.int64), np.zeros((MOST_FACTORS, WIDTH), np.int64), np.zeros(symbols - 1, np.bool_)
        seen, found = (np.zeros((rows, words), np.uint64) for rows in (places, MOST_FACTORS))
        return cls(*design, seen, found, np.full(1, np.inf))


class Workspace(NamedTuple):
    columns: Columns
    cubes: Cubes
    uses: np.ndarray
    """Working space, for each symbol."""
    dice: np.ndarray
    """A key, and a counter of draws."""
    spent: np.ndarray
    """The work so far, in its one place."""


@leaf
def copy(source: Genome, target: Genome) -> None:
    target.size[0], target.bits[0], same = source.size[0], source.bits[0], True
    for i in range(source.size[0]):
        for field in range(SYMBOLS + source.factors[i, LENGTH]):
            target.factors[i, field] = source.factors[i, field]
        for w in range(source.found.shape[1]):
            target.found[i, w] = source.found[i, w]
    for symbol in range(len(source.tier)):
        same &= target.tier[symbol] == source.tier[symbol]
        target.tier[symbol] = source.tier[symbol]
    for place in range(0 if same else len(source.seen)):
        for w in range(source.seen.shape[1]):
            target.seen[place, w] = source.seen[place, w]


@leaf
def _design_bits(genome: Genome, uses: np.ndarray) -> float:
    """As `Factors.bits`, without the cases."""
    total, odds, used, named, tier = 0.0, 1.0, 0, 0, 0
    for symbol in range(len(uses)):
        uses[symbol, 0] = uses[symbol, 1] = 0
        tier += genome.tier[symbol]
    for i in range(genome.size[0]):
        factor, gaps = genome.factors[i], 0
        for j in range(factor[LENGTH]):
            symbol, gaps = factor[SYMBOLS + j], gaps + (factor[GAPS] >> j & 1)
            odds *= (uses[symbol, 0] + NOVELTY / len(uses)) / (used + NOVELTY)
            named += factor[ON_TIER] and not uses[symbol, 1]
            uses[symbol, 0], uses[symbol, 1], used = uses[symbol, 0] + 1, uses[symbol, 1] | factor[ON_TIER], used + 1
        total += shape_bits(factor[LENGTH], gaps, factor[LEAST], not (factor[OPENS] or factor[CLOSES]))
        total, odds = total - math.log2(odds), 1.0
    return total + (tier_bits(tier - named, len(uses) - named) if named else 0.0)


@leaf
def rate(space: Workspace, genome: Genome, before: np.ndarray, row: int, limit: float) -> None:
    """After a change to the tier that was `before`, or to this row; for a row of -1, to any.

    One whose design alone passes the limit is not run.
    """
    columns, count, moved = space.columns, genome.size[0], row < 0
    for i in range(count):
        tidy(genome.factors[i], genome.tier)
    genome.bits[0] = _design_bits(genome, space.uses)
    space.spent[0] += _WORK_PER_RATING + 2 * len(before)
    for symbol in range(len(before)):
        moved |= before[symbol] != genome.tier[symbol]
    if moved:
        project(columns, genome.tier, genome.seen)
        space.spent[0] += 2 * genome.seen.size
    if genome.bits[0] > limit:
        return
    for i in range(count):
        factor = genome.factors[i]
        if i == row or row < 0 or (moved and factor[ON_TIER]):
            seek(columns, factor, genome.seen if factor[ON_TIER] else columns.masks[-1], genome.found[i])
            space.spent[0] += (factor[LENGTH] + factor[LEAST]) * genome.seen.size // 2
    genome.bits[0] += fit(space.cubes, genome.found, count, columns.labels)
    space.spent[0] += 3**count * _WORK_PER_CUBE + (count << count) * genome.found.shape[1]


@leaf
def _drop(space: Workspace, genome: Genome, row: int) -> None:
    last = genome.size[0] = genome.size[0] - 1
    for field in range(WIDTH):
        genome.factors[row, field] = genome.factors[last, field]
    for w in range(genome.found.shape[1]):
        genome.found[row, w] = genome.found[last, w]
    rate(space, genome, genome.tier, MOST_FACTORS, math.inf)


@leaf
def _add(space: Workspace, genome: Genome, base: Genome, trial: Genome) -> None:
    """The best of some cuts from strings that the genome gets wrong, or of some twins of its factors."""
    columns, dice, row = space.columns, space.dice, genome.size[0]
    copy(genome, base)
    genome.bits[0], string, twin = math.inf, 0, row > 0 and not below(dice, 4)
    fit(space.cubes, base.found, row, columns.labels)
    for _ in range(_DRAWS_OF_A_STRING):
        string = below(dice, len(columns.bounds) - 1)
        accepted = columns.labels[1, string >> 6] >> np.uint64(string & 63) & np.uint64(1) > 0
        if misjudges(space.cubes, base.found, row, string, accepted):
            break
    for _ in range(1 + below(dice, _CUTS)):
        copy(base, trial)
        trial.size[0] = row + 1
        if twin:
            model = below(dice, row)
            for field in range(WIDTH):
                trial.factors[row, field] = trial.factors[model, field]
            mutate(trial.factors, row, row, trial.tier, dice)
        else:
            cut(columns, string, trial.factors[row], trial.tier, dice)
        rate(space, trial, base.tier, row, math.inf)
        if trial.bits[0] < genome.bits[0]:
            copy(trial, genome)


@leaf
def _anneal(space: Workspace, genome: Genome, trial: Genome) -> None:
    """Mostly the newest factor; and then any factor that does not pay is dropped."""
    dice, steps = space.dice, _STEPS + _STEPS_PER_SYMBOL * len(genome.tier)
    for step in range(steps):
        copy(genome, trial)
        row = genome.size[0] - 1 if below(dice, steps) > step // 2 else below(dice, genome.size[0])
        mutate(trial.factors, trial.size[0], row, trial.tier, dice)
        limit = genome.bits[0] - _TEMPERATURE * (1 - step / steps) * log_uniform(dice)
        rate(space, trial, genome.tier, row, limit)
        if trial.bits[0] <= limit:
            copy(trial, genome)
    for row in range(genome.size[0] - 1, -1, -1):
        copy(genome, trial)
        _drop(space, trial, row)
        if trial.bits[0] <= genome.bits[0]:
            copy(trial, genome)


@kernel
def search(space: Workspace, best: Genome, current: Genome, spare: tuple[Genome, Genome, Genome], work: int) -> None:
    """Until so much work is spent in all. The cubes are then those of `best`."""
    (candidate, base, trial), dice, idle = spare, space.dice, 0
    for genome in (best, current):
        rate(space, genome, genome.tier, -1, math.inf)
    while space.spent[0] < work:
        copy(current, candidate)
        while candidate.size[0] == MOST_FACTORS or (candidate.size[0] and not below(dice, 3)):
            _drop(space, candidate, below(dice, candidate.size[0]))
        _add(space, candidate, base, trial)
        _anneal(space, candidate, trial)
        idle = 0 if candidate.bits[0] < current.bits[0] - _TOLERANCE else idle + 1
        if candidate.bits[0] < best.bits[0]:
            copy(candidate, best)
        if candidate.bits[0] <= current.bits[0] + _TOLERANCE * (below(dice, 4) == 0):
            copy(candidate, current)
        if idle > _PATIENCE:
            copy(best, current)
            while current.size[0] and below(dice, 4):
                _drop(space, current, below(dice, current.size[0]))
            idle = 0
    fit(space.cubes, best.found, best.size[0], space.columns.labels)
