"""Species, and their shares of the next generation (Stanley and Miikkulainen, 2002, section 3.3)."""

from typing import NamedTuple

import numpy as np

from evogi.kernels.compile import leaf
from evogi_plugins.neat.genome import Genomes, distance

SPECIES = np.dtype(
    [(name, "i8") for name in ("members", "first", "representative", "offspring", "idle")]
    + [(name, "f8") for name in ("record", "fitness")]
)
"""`first` is where its members begin in a ranking. `idle` counts the generations since it beat its `record` loss."""

EXTINCT = -1
"""In place of a representative."""
_GAIN = 0.01
"""The share by which a species must beat its record."""


class Selection(NamedTuple):
    """The fields are options of the learner."""

    species: int
    weight_cost: float
    stagnation: int
    survival: float
    pressure: float
    crossover: float
    interspecies: float
    parsimony: float


class Ranking(NamedTuple):
    """Of one generation."""

    costs: np.ndarray
    """float32: what each member is ranked by."""
    places: np.ndarray
    """The rank of each member, from 0."""
    best_first: np.ndarray
    """Rows of the genomes, in the order of rank."""
    by_species: np.ndarray
    """The same, with those of each species together."""


@leaf
def rank(genomes: Genomes, first: int, species: np.ndarray, ranking: Ranking, parsimony: float) -> None:
    """Rank the generation that begins at row `first`, and count each species' members."""
    (costs, places, best_first, by_species), members = ranking, genomes.members
    for i in range(len(costs)):
        cost = members[first + i].loss + abs(members[first + i].loss) * parsimony * members[first + i].genes
        costs[i] = cost if cost == cost else np.inf
    for i in range(len(costs)):
        place = np.int32(0)
        for j in range(len(costs)):
            place = np.int32(place + np.int32((costs[j] < costs[i]) | ((costs[j] == costs[i]) & (j < i))))
        places[i], best_first[place] = place, first + i

    for s in range(len(species)):
        species[s].members = 0
    for row in best_first:
        species[members[row].species].members += 1
    filled = 0
    for s in range(len(species)):
        species[s].first, filled, species[s].members = filled, filled + species[s].members, 0
    for row in best_first:
        kind = species[members[row].species]
        by_species[kind.first + kind.members] = row
        kind.members += 1


@leaf
def allot(genomes: Genomes, first: int, species: np.ndarray, ranking: Ranking, selection: Selection) -> None:
    """Give each species offspring in proportion to its members' shared fitness (equation 2), unless it stagnates.

    Fitness falls with rank, so that it suits a loss of any scale. The species of the best genome always breeds.
    """
    population, leading = len(ranking.costs), genomes.members[ranking.best_first[0]].species
    total = 0.0
    for s in range(len(species)):
        kind = species[s]
        kind.fitness = 0.0
        if kind.members:
            best = ranking.costs[ranking.by_species[kind.first] - first]
            kind.idle += 1
            if best + _GAIN * abs(best) < kind.record:
                kind.record, kind.idle = best, 0
            for k in range(kind.members if kind.idle <= selection.stagnation or s == leading else 0):
                place = ranking.places[ranking.by_species[kind.first + k] - first]
                kind.fitness += 1 / (1 + selection.pressure * place / population) / kind.members
            total += kind.fitness
    left = population
    for s in range(len(species)):
        species[s].offspring = int(population * species[s].fitness / total)
        left -= species[s].offspring
    species[leading].offspring += left
    if species[leading].offspring == 0:
        species[leading].offspring, s = 1, 0
        while s == leading or species[s].offspring == 0:
            s += 1
        species[s].offspring -= 1


@leaf
def place(genomes: Genomes, child: int, species: np.ndarray, threshold: float, weight_cost: float) -> None:
    """Put a child in the first species whose representative is near enough, trying its parent's before the others.

    If there is none it founds one, or stays in its parent's where there is no room for more.
    """
    member, vacant = genomes.members[child], -1
    if distance(genomes, child, species[member.species].representative, weight_cost) < threshold:
        return
    for s in range(len(species)):
        if species[s].representative == EXTINCT:
            vacant = s if vacant < 0 else vacant
        elif s != member.species and distance(genomes, child, species[s].representative, weight_cost) < threshold:
            member.species = s
            return
    if vacant >= 0:
        member.species, kind = vacant, species[vacant]
        kind.representative, kind.record, kind.idle = child, np.inf, 0
