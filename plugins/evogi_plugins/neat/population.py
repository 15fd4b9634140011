"""A population as kernels work on it, and as a learner's state holds it between turns."""

from typing import NamedTuple

import numpy as np

from evogi.errors import InputError
from evogi.kernels.compile import kernel
from evogi.learners import State
from evogi_plugins.neat.genome import GENE, MEMBER, Genomes, well_formed
from evogi_plugins.neat.mutation import Innovations
from evogi_plugins.neat.species import SPECIES, Ranking
from evogi_plugins.neat.wiring import Layout, matrix_shape

_FIRST_THRESHOLD = 3.0
"""The paper's."""


class Population(NamedTuple):
    genomes: Genomes
    """Two generations, in the two halves of the rows. Parents and children change places each time."""
    species: np.ndarray
    threshold: np.ndarray
    """One entry: the distance within which a genome belongs to a species."""
    innovations: Innovations
    ranking: Ranking
    layout: Layout


def first_state(genomes: Genomes, innovations: int, room_for_species: int) -> State:
    """These genomes as one species, once so many innovation numbers have been given."""
    return packed(genomes, slice(None)) | {
        "species": np.zeros(room_for_species, SPECIES).view(np.uint8),
        "threshold": np.array([_FIRST_THRESHOLD]),
        "innovations": np.array([0, innovations]),
    }


def packed(genomes: Genomes, rows: slice) -> State:
    """One generation as plain numbers, without the room for genes that none of its genomes uses."""
    longest = genomes.members["genes"][rows].max()
    return {
        "genes": genomes.genes.view(np.uint8)[rows, : longest * GENE.itemsize].copy(),
        "units": genomes.units[rows].copy(),
        "members": genomes.members[rows].view(np.uint8).copy(),
    }


def unpacked(state: State, layout: Layout) -> Population:
    """The state's generation is copied into the first half. The other arrays of the state are shared."""
    size, (units, columns), genes = len(state["units"]), matrix_shape(layout), state["genes"]
    rows, species = 2 * size, state["species"].view(SPECIES)
    genomes = Genomes(
        np.zeros((rows, units * columns), GENE), np.zeros((rows, layout.hidden), np.int64), np.zeros(rows, MEMBER)
    )
    if fitting := genes.ndim == 2 and len(genes) == size and genes.shape[1] <= genomes.genes[0].nbytes:
        genomes.genes.view(np.uint8)[:size, : genes.shape[1]] = genes
        genomes.units[:size], genomes.members[:size] = state["units"], state["members"].view(MEMBER)
    if not (fitting and _sound(genomes, size, layout, len(species))):
        raise InputError("The checkpoint is damaged: it holds a genome that is no network of this model.")
    innovations = Innovations(np.zeros((size, 3), np.int64), state["innovations"])
    ranking = Ranking(np.zeros(size, np.float32), *np.zeros((3, size), np.int64))
    return Population(genomes, species, state["threshold"], innovations, ranking, layout)


@kernel
def _sound(genomes: Genomes, size: int, layout: Layout, species: int) -> bool:
    """Whether no number in the first rows would lead a kernel outside its arrays. They may have come from a file."""
    sound = True
    for row in range(size):
        sound &= well_formed(genomes, row, layout) and 0 <= genomes.members[row].species < species
    return sound
