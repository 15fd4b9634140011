"""Genomes to start annealing from, other than a blank one or a parent as it is."""

import math

import numpy as np

from evogi.automata.dfa import Dfa
from evogi_plugins.memory.genome import (
    ACTIONS,
    MOST_MEMORIES,
    MOST_STATES,
    OTHERWISE,
    STATE_SHIFT,
    TESTED,
    THEN,
    TOPS,
    UNUSED,
    Genome,
    byte_of,
    with_byte,
)
from evogi_plugins.memory.stepping import WeightedStrings, views


def from_dfa(dfa: Dfa, width: int) -> Genome | None:
    """With its control and no memory, if it is small enough to leave room for more states."""
    if dfa.states > MOST_STATES * 2 // 3:
        return None
    genome, table = Genome.blank(width), dfa.trimmed().transitions
    genome.arcs[: len(table), :, :TESTED] = np.arange(len(table))[:, None, None] << STATE_SHIFT
    genome.arcs[: len(table), : table.shape[1], :TESTED] = table.astype(np.int64)[..., None] << STATE_SHIFT
    return genome


def without(genome: Genome, memory: int) -> Genome:
    child = genome.clone()
    child.kinds[memory], child.paddings[memory] = UNUSED, 0
    child.looks[:] = with_byte(child.looks, memory, 0)  # type: ignore[arg-type]
    child.arcs[..., :TESTED] = with_byte(child.arcs[..., :TESTED], memory, 0)  # type: ignore[arg-type]
    child.arcs[child.arcs[..., TESTED] == memory, TOPS] = 0
    return child


def with_own_start(genome: Genome) -> Genome:
    """It acts the same, but never comes back to its first state. It must have room for another."""
    child, spare = genome.clone(), genome.states
    effects = child.arcs[:spare, :, :TESTED]
    effects[effects >> STATE_SHIFT == 0] |= spare << STATE_SHIFT
    child.looks[spare], child.arcs[spare] = child.looks[0], child.arcs[0]
    return child


def crossed(genome: Genome, donor: Genome, memory: int, strings: WeightedStrings) -> Genome:
    """With a whole memory of the donor's. Each state treats it as the donor's does that most often runs beside it."""
    child = genome.clone() if (genome.kinds == UNUSED).any() else without(genome, MOST_MEMORIES - 1)
    slot, width = int(np.argmax(child.kinds == UNUSED)), genome.arcs.shape[1]
    together = np.zeros((MOST_STATES, width, MOST_STATES))
    np.add.at(
        together, (views(genome, strings) >> STATE_SHIFT, strings.symbols, views(donor, strings) >> STATE_SHIFT), 1
    )
    actions = byte_of(donor.arcs[together.argmax(axis=2), np.arange(width), OTHERWISE], memory)
    for side in (OTHERWISE, THEN):
        child.arcs[..., side] = with_byte(child.arcs[..., side], slot, actions)  # type: ignore[arg-type]
    looks = byte_of(donor.looks[together.sum(axis=1).argmax(axis=1)], memory)
    child.looks[:] = with_byte(child.looks, slot, looks)  # type: ignore[arg-type]
    child.kinds[slot], child.paddings[slot] = donor.kinds[memory], donor.paddings[memory]
    return child


def absorbed(genome: Genome, memory: int, strings: WeightedStrings) -> Genome | None:
    """With a state for each pair of a state and the memory's top, if on these strings the pairs follow each other."""
    seen = views(genome, strings)
    pairs, numbers = np.unique(seen & (0xFF << 8 * memory | ~ACTIONS), return_inverse=True)
    if not genome.kinds[memory] or len(pairs) > MOST_STATES:
        return None
    reading = np.flatnonzero(strings.symbols != strings.end)
    arcs = genome.arcs[seen[reading] >> STATE_SHIFT, strings.symbols[reading]]
    sides = arcs[:, TOPS] >> (seen[reading] >> 8 * arcs[:, TESTED] & 0xFF) & 1
    shape = (MOST_STATES, genome.arcs.shape[1], 2, MOST_STATES)
    steps = np.ravel_multi_index((numbers[reading], strings.symbols[reading], sides, numbers[reading + 1]), shape)
    leads = np.bincount(steps, minlength=math.prod(shape)).reshape(shape) > 0
    if leads.sum(axis=3).max() > 1:
        return None
    child, states = without(genome, memory), pairs >> STATE_SHIFT
    child.looks[: len(pairs)], child.arcs[: len(pairs)] = child.looks[states], child.arcs[states]
    child.arcs[..., :TESTED] = child.arcs[..., :TESTED] & ACTIONS | leads.argmax(axis=3) << STATE_SHIFT
    for side in (OTHERWISE, THEN):
        alone = leads[:, :, side].any(axis=2) & ~leads[:, :, 1 - side].any(axis=2)
        child.arcs[alone, 1 - side], child.arcs[alone, TOPS] = child.arcs[alone, side], 0
    return child
