"""Drawing strings in and near the language of a DFA, however sparse it is."""

import numpy as np

from evogi.automata.dfa import Dfa
from evogi.automata.samplers import parallel_arcs
from evogi.errors import InputError
from evogi.samples import Sample
from evogi.samples.sample import bounds_of, gather
from evogi_tasks.strings import check_size, unlabelled

MAX_WORK = 1_000_000_000
"""The most arcs that drawing may look at, summed over the lengths and the strings."""


def members(dfa: Dfa, count: int, longest: int, rng: np.random.Generator) -> Sample:
    """`count` accepted strings, or none if none is short enough. Each length that has any is equally likely.

    A walk picks among the next states rather than the symbols, or the `@` of `[a-z]+@[a-z]+` would always come late.
    """
    if (dfa.states + count) * len(dfa.alphabet) * longest > MAX_WORK:
        raise InputError(
            f"Drawing strings of up to {longest:,} symbols from a DFA with {dfa.states:,} states over "
            f"{len(dfa.alphabet):,} symbols would take too long. Lower task.max_length or task.size."
        )
    can_end = [dfa.accepting]
    for _ in range(longest):
        can_end.append(can_end[-1][dfa.transitions].any(axis=1))
    possible = np.flatnonzero([states[dfa.start] for states in can_end])
    lengths = rng.choice(possible, count) if len(possible) else possible
    check_size(lengths.sum())

    weights, ends = 1 / parallel_arcs(dfa), bounds_of(lengths)[1:]
    symbols, states = np.empty(lengths.sum(), np.int32), np.full(len(lengths), dfa.start)
    for left in range(lengths.max(initial=0), 0, -1):
        walking = np.flatnonzero(lengths >= left)
        here = states[walking]
        totals = np.cumsum(weights[here] * can_end[left - 1][dfa.transitions[here]], axis=1)
        chosen = (totals > rng.random((len(here), 1)) * totals[:, -1:]).argmax(axis=1)
        symbols[ends[walking] - left], states[walking] = chosen, dfa.transitions[here, chosen]
    return unlabelled(dfa.alphabet, symbols, lengths)


def splices(sample: Sample, rng: np.random.Generator) -> Sample:
    """The head of each string joined to the tail of another: every part is familiar, but the whole is often wrong."""
    partners = rng.permutation(len(sample))
    cuts = sample.bounds[:-1] + rng.integers(sample.lengths + 1)
    pieces = np.append(np.column_stack([sample.bounds[:-1], cuts]), sample.bounds[-1])
    positions, bounds = gather(pieces, np.column_stack([2 * np.arange(len(sample)), 2 * partners + 1]).ravel())
    return unlabelled(sample.alphabet, sample.symbols[positions], np.diff(bounds[::2]))


def depth(dfa: Dfa) -> int:
    """The length of the shortest path to the state that is furthest from the start."""
    seen, frontier, steps = np.zeros(dfa.states, np.bool_), np.array([dfa.start]), -1
    while len(frontier):
        seen[frontier], steps = True, steps + 1
        reached = np.unique(dfa.transitions[frontier])
        frontier = reached[~seen[reached]]
    return steps
