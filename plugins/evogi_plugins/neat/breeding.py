"""From one generation to the next (Stanley and Miikkulainen, 2002, sections 3.3 and 4.1)."""

import math

import numpy as np

from evogi.kernels.compile import leaf
from evogi_plugins.neat.dice import Dice, below, roll
from evogi_plugins.neat.genome import copy, cross
from evogi_plugins.neat.mutation import Rates, mutate
from evogi_plugins.neat.population import Population
from evogi_plugins.neat.species import EXTINCT, Selection, allot, place

_THRESHOLD_STEP = 1.05
_LEAST_THRESHOLD = 0.5
_FEWEST_FOR_A_CHAMPION = 2
"""A species with so many offspring keeps its best genome unchanged, as the leading species always does."""


@leaf
def breed(population: Population, first: int, selection: Selection, rates: Rates, dice: Dice) -> None:
    """Fill the other half with the children of the ranked generation that begins at row `first`."""
    genomes, species, threshold, innovations, ranking, layout = population
    allot(genomes, first, species, ranking, selection)
    for s in range(len(species)):
        kind = species[s]
        kind.representative = ranking.by_species[kind.first + below(dice, kind.members)] if kind.offspring else EXTINCT

    child, innovations.counts[0] = len(ranking.costs) - first, 0
    for s in range(len(species)):
        kind = species[s]
        champion = ranking.by_species[kind.first] if kind.offspring else EXTINCT
        for k in range(kind.offspring):
            if k == 0 and (kind.offspring >= _FEWEST_FOR_A_CHAMPION or champion == ranking.best_first[0]):
                copy(genomes, champion, child)
            else:
                _conceive(population, first, s, child, selection, dice)
                mutate(genomes, child, layout, innovations, rates, dice)
                place(genomes, child, species, threshold[0], selection.weight_cost)
            child += 1
    threshold[0] = max(threshold[0] * _threshold_factor(species, selection.species), _LEAST_THRESHOLD)


@leaf
def _threshold_factor(species: np.ndarray, wanted: int) -> float:
    """Lower it for more species, and raise it while too many are founded (after Stanley and Miikkulainen, 2004)."""
    living = founded = 0
    for s in range(len(species)):
        living += species[s].representative != EXTINCT
        founded += species[s].representative != EXTINCT and species[s].offspring == 0
    if living < wanted:
        return 1 / _THRESHOLD_STEP
    return _THRESHOLD_STEP if founded and living > wanted else 1.0


@leaf
def _conceive(population: Population, first: int, s: int, child: int, selection: Selection, dice: Dice) -> None:
    """A copy of one of the best of species `s`, or a cross of it with another, or with another species' champion."""
    genomes, kind, ranking = population.genomes, population.species[s], population.ranking
    survivors = math.ceil(selection.survival * kind.members)
    parent = mate = ranking.by_species[kind.first + below(dice, survivors)]
    if roll(dice) < selection.crossover:
        mate = ranking.by_species[kind.first + below(dice, survivors)]
        if roll(dice) < selection.interspecies:
            other = population.species[genomes.members[first + below(dice, len(ranking.costs))].species]
            mate = ranking.by_species[other.first]
    if ranking.places[mate - first] < ranking.places[parent - first]:
        parent, mate = mate, parent
    copy(genomes, parent, child)
    genomes.members[child].species = s
    if mate != parent:
        cross(genomes, child, mate, dice)
