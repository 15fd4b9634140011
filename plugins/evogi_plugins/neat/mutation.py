"""Mutations of weights and of structure (Stanley and Miikkulainen, 2002, sections 3.1 and 3.2)."""

import math
from typing import NamedTuple

import numpy as np

from evogi.kernels.compile import inline, leaf
from evogi.kernels.integers import int64
from evogi_plugins.neat.dice import Dice, below, roll, within
from evogi_plugins.neat.genome import Genomes
from evogi_plugins.neat.wiring import Layout, bias_column, start_column, unit_column

MAX_WEIGHT = 20.0
"""Mutation takes no weight further. A unit is saturated long before, and could not be brought back."""
_LINK_TRIES = 8
_SPLIT = np.iinfo(np.int64).min
"""In place of a link's target: the innovation is a unit, in the link with the given number."""


class Rates(NamedTuple):
    """The fields are options of the learner."""

    add_unit: float
    add_link: float
    remove_link: float
    min_scale: float
    max_scale: float
    replace: float


class Innovations(NamedTuple):
    """What was new in this generation, so that the same mutation in two genomes gets the same number."""

    listed: np.ndarray
    """A row for each: two numbers that say what it is, and then its own. There is room for one in each genome."""
    counts: np.ndarray
    """How many are listed, and how many numbers have ever been given."""


@leaf
def _number(innovations: Innovations, source: int, target: int, genes: int) -> int:
    """The first of the numbers of an innovation that has so many genes."""
    listed, counts = innovations
    for k in range(counts[0]):
        if listed[k, 0] == source and listed[k, 1] == target:
            return listed[k, 2]
    listed[counts[0], 0], listed[counts[0], 1], listed[counts[0], 2] = source, target, counts[1]
    counts[0] += 1
    counts[1] += genes
    return counts[1] - genes


@inline
def _identity(genomes: Genomes, row: int, layout: Layout, column: int) -> int:
    """What a source is called in every genome that has it, though a hidden unit's column may differ among them."""
    unit = column - unit_column(layout, 0)
    return genomes.units[row, unit] if 0 <= unit < layout.hidden else -1 - column


@inline
def _append(genomes: Genomes, row: int, innovation: int, link: tuple[int, int], weight: float) -> None:
    gene = genomes.genes[row, genomes.members[row].genes]
    gene.innovation, gene.source, gene.target, gene.weight, gene.enabled = innovation, link[0], link[1], weight, 1
    genomes.members[row].genes += 1


@leaf
def _move_units(genomes: Genomes, row: int, layout: Layout, first: int, shift: int) -> None:
    """Renumber the hidden units from `first` on, in the genes that name them."""
    for k in range(genomes.members[row].genes):
        gene = genomes.genes[row, k]
        gene.target += shift * (first <= gene.target < layout.hidden)
        gene.source += shift * (first <= gene.source - unit_column(layout, 0) < layout.hidden)


@leaf
def mutate_weights(genomes: Genomes, row: int, rates: Rates, dice: Dice) -> None:
    """Each child has a scale of its own, and a share of its weights that move: no one setting suits a whole search."""
    count = genomes.members[row].genes
    scale = rates.min_scale * math.exp(roll(dice) * math.log(rates.max_scale / rates.min_scale))
    share, surely = roll(dice) ** 2, below(dice, count)
    for k in range(count):
        if k == surely or roll(dice) < share:
            gene = genomes.genes[row, k]
            weight = within(dice, rates.max_scale) if roll(dice) < rates.replace else gene.weight + within(dice, scale)
            gene.weight = min(max(weight, -MAX_WEIGHT), MAX_WEIGHT)


@leaf
def add_link(genomes: Genomes, row: int, layout: Layout, innovations: Innovations, weight: float, dice: Dice) -> None:
    """Join a source to a unit that does not read it yet. If the genome has that link disabled, it is enabled."""
    member = genomes.members[row]
    unused = layout.hidden - member.units
    for _ in range(_LINK_TRIES):
        target = below(dice, member.units + layout.outputs)
        source = below(dice, unit_column(layout, member.units + layout.outputs))
        target += unused * (target >= member.units)
        source += unused * (source >= unit_column(layout, member.units))
        k = 0
        while k < member.genes and not (
            genomes.genes[row, k].source == source and genomes.genes[row, k].target == target
        ):
            k += 1
        if k == member.genes < genomes.genes.shape[1]:
            names = (
                _identity(genomes, row, layout, source),
                _identity(genomes, row, layout, unit_column(layout, target)),
            )
            _append(genomes, row, _number(innovations, names[0], names[1], int64(1)), (source, target), weight)
            return
        if k < member.genes and not genomes.genes[row, k].enabled:
            genomes.genes[row, k].enabled = 1
            return


@leaf
def add_unit(genomes: Genomes, row: int, layout: Layout, innovations: Innovations, dice: Dice) -> None:
    """Split a link: it is disabled, a link of weight 1 leads into the new unit, and one of the old weight leads out.

    The unit is updated just before the link's target, or before the outputs. So the signal takes no longer than it did,
    unless it ran from one output to a later one.
    """
    member = genomes.members[row]
    if member.genes == 0 or member.units == layout.hidden or member.genes + 2 > genomes.genes.shape[1]:
        return
    for _ in range(_LINK_TRIES):
        old = genomes.genes[row, below(dice, member.genes)]
        if old.enabled and old.source != bias_column(layout) and old.source != start_column(layout):
            unit, number = (
                min(old.target, member.units),
                _number(innovations, old.innovation, int64(_SPLIT), int64(2)),
            )
            _move_units(genomes, row, layout, unit, int64(1))
            for later in range(member.units, unit, -1):
                genomes.units[row, later] = genomes.units[row, later - 1]
            genomes.units[row, unit], member.units, old.enabled = number, member.units + 1, 0
            _append(genomes, row, number, (int64(old.source), unit), 1.0)
            _append(genomes, row, number + 1, (unit_column(layout, unit), int64(old.target)), np.float64(old.weight))
            return


@leaf
def remove_link(genomes: Genomes, row: int, layout: Layout, dice: Dice) -> None:
    """Drop a gene, and then each hidden unit that no other unit reads. The paper's genomes only grow."""
    member, genes = genomes.members[row], genomes.genes
    if member.genes == 0:
        return
    member.genes -= 1
    for k in range(below(dice, member.genes + 1), member.genes):
        genes[row, k] = genes[row, k + 1]
    unit = int64(0)
    while unit < member.units:
        read = False
        for k in range(member.genes):
            read |= genes[row, k].source == unit_column(layout, unit) and genes[row, k].target != unit
        if read:
            unit += 1
        else:
            _remove_unit(genomes, row, layout, unit)
            unit = int64(0)


@leaf
def _remove_unit(genomes: Genomes, row: int, layout: Layout, unit: int) -> None:
    member, kept = genomes.members[row], 0
    for k in range(member.genes):
        if genomes.genes[row, k].target != unit:
            genomes.genes[row, kept] = genomes.genes[row, k]
            kept += 1
    member.genes, member.units = kept, member.units - 1
    for later in range(unit, member.units):
        genomes.units[row, later] = genomes.units[row, later + 1]
    _move_units(genomes, row, layout, unit, int64(-1))


@leaf
def mutate(genomes: Genomes, row: int, layout: Layout, innovations: Innovations, rates: Rates, dice: Dice) -> None:
    """One change of structure, or else one of weights. So a new gene's number is the highest in its genome."""
    luck = roll(dice)
    if luck < rates.add_unit:
        add_unit(genomes, row, layout, innovations, dice)
    elif luck < rates.add_unit + rates.add_link:
        add_link(genomes, row, layout, innovations, within(dice, rates.max_scale * roll(dice)), dice)
    elif luck < rates.add_unit + rates.add_link + rates.remove_link:
        remove_link(genomes, row, layout, dice)
    else:
        mutate_weights(genomes, row, rates, dice)
