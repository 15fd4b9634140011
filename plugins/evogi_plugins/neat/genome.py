"""Genomes, and how they are compared and crossed (Stanley and Miikkulainen, 2002, sections 3.1 to 3.3).

A genome is a row of link genes, in the order of their innovation numbers. A gene names its link by its place in the
genome's own matrix (wiring.py), and the innovation number tells which genes of two genomes have the same origin.
"""

from typing import NamedTuple

import numpy as np

from evogi.kernels.compile import leaf
from evogi_plugins.neat.dice import Dice, roll
from evogi_plugins.neat.wiring import Layout, matrix_shape, pruned, unit_column, units_in_use

GENE = np.dtype([("innovation", "i8"), ("weight", "f4"), ("source", "i4"), ("target", "i4"), ("enabled", "i4")])
"""`source` is a column of the matrix, and `target` a row."""
MEMBER = np.dtype([("genes", "i8"), ("units", "i8"), ("species", "i8"), ("loss", "f8"), ("mistakes", "f8")])
"""How many genes and hidden units a genome has, where it belongs, and how it did."""

_STAYS_DISABLED = 0.75
"""The chance that a gene is disabled in a child if it is so in either parent (section 4.1)."""
_AVERAGED = 0.4
"""The share of children whose matching genes have their parents' mean weights (Stanley and Miikkulainen, 2004)."""


class Genomes(NamedTuple):
    """A row of each array for each genome."""

    genes: np.ndarray
    """With room for every link once, which is as often as a genome may hold it."""
    units: np.ndarray
    """For each hidden unit in order, the innovation number of the link that first led into it."""
    members: np.ndarray


def founded(matrix: np.ndarray, layout: Layout, copies: int) -> tuple[Genomes, int]:
    """Copies of a network's genome, with no room for more genes; and how many innovation numbers it takes."""
    matrix = pruned(matrix, layout)
    (targets, sources), hidden = np.nonzero(matrix), int(units_in_use(matrix, layout).sum()) - layout.outputs
    genes, members = np.zeros((copies, len(targets)), GENE), np.zeros(copies, MEMBER)
    genes["innovation"], genes["source"], genes["target"] = hidden + np.arange(len(targets)), sources, targets
    genes["weight"], genes["enabled"] = matrix[targets, sources], True
    members["genes"], members["units"] = len(targets), hidden
    return Genomes(genes, np.tile(np.arange(layout.hidden), (copies, 1)), members), hidden + len(targets)


def expressed(genomes: Genomes, row: int, layout: Layout) -> np.ndarray:
    """The matrix of a genome's network."""
    genes, matrix = genomes.genes[row, : genomes.members[row]["genes"]], np.zeros(matrix_shape(layout))
    matrix[genes["target"], genes["source"]] = genes["weight"] * genes["enabled"]
    return matrix


@leaf
def well_formed(genomes: Genomes, row: int, layout: Layout) -> bool:
    """Whether a genome is within its room, and its genes join only units that it has."""
    member, (units, _) = genomes.members[row], matrix_shape(layout)
    if not (0 <= member.genes <= genomes.genes.shape[1] and 0 <= member.units <= layout.hidden):
        return False
    for k in range(member.genes):
        gene = genomes.genes[row, k]
        for unit in (np.int64(gene.target), gene.source - unit_column(layout, 0)):
            if unit >= units or member.units <= unit < layout.hidden:
                return False
        if gene.source < 0 or gene.target < 0:
            return False
    return True


@leaf
def copy(genomes: Genomes, parent: int, child: int) -> None:
    genes, units, members = genomes
    members[child] = members[parent]
    for k in range(members[parent].genes):
        genes[child, k] = genes[parent, k]
    for k in range(members[parent].units):
        units[child, k] = units[parent, k]


@leaf
def cross(genomes: Genomes, child: int, mate: int, dice: Dice) -> None:
    """`child` is a copy of its fitter parent, whose disjoint and excess genes it keeps. Matching genes are mixed."""
    genes, members = genomes.genes, genomes.members
    averaged, theirs = roll(dice) < _AVERAGED, 0
    for k in range(members[child].genes):
        gene = genes[child, k]
        while theirs < members[mate].genes and genes[mate, theirs].innovation < gene.innovation:
            theirs += 1
        if theirs < members[mate].genes and genes[mate, theirs].innovation == gene.innovation:
            other = genes[mate, theirs]
            share = 0.5 if averaged else np.float64(roll(dice) < 0.5)
            gene.weight = (1 - share) * gene.weight + share * other.weight
            if not (gene.enabled and other.enabled):
                gene.enabled = roll(dice) >= _STAYS_DISABLED


@leaf
def distance(genomes: Genomes, first: int, second: int, weight_cost: float) -> float:
    """Equation 1, with c₁ = c₂ = N = 1: the genes that do not match, plus c₃ times the others' mean difference."""
    genes, members = genomes.genes, genomes.members
    i = j = matching = 0
    difference = 0.0
    while i < members[first].genes and j < members[second].genes:
        ours, theirs = genes[first, i], genes[second, j]
        if ours.innovation == theirs.innovation:
            matching, difference = matching + 1, difference + abs(ours.weight - theirs.weight)
        i, j = i + (ours.innovation <= theirs.innovation), j + (theirs.innovation <= ours.innovation)
    return members[first].genes + members[second].genes - 2 * matching + weight_cost * difference / max(matching, 1)
