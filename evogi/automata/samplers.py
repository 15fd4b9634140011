"""Drawing members of a given length from a language."""

import functools
from collections.abc import Callable
from typing import TypeAlias

import numpy as np

from evogi.automata.dfa import Dfa
from evogi.automata.grammar import Grammar
from evogi.automata.members import Members
from evogi.automata.runs import Runs
from evogi.errors import InputError
from evogi.kernels.compile import kernel
from evogi.machines import Machine
from evogi.samples.sample import POSITIVE, Sample

Sampler: TypeAlias = Callable[[int, int, np.random.Generator], Sample]
"""`(length, count, rng)`: so many members of just that length, which may repeat; or none, if the language has none."""

MAX_TABLE = 10**9
"""A DFA's arcs, times the longest length that is drawn from it."""
MAX_DERIVED = 30_000
"""The longest string that is drawn from a grammar, whose table takes time with the square of that."""


def sampler_of(language: Machine | None) -> Sampler | None:
    """For a finite acceptor, a grammar or a counting language."""
    if isinstance(language, Runs):
        return functools.partial(_counted, language)
    if isinstance(language, Grammar):
        return functools.partial(_derived, functools.cache(functools.partial(Members, language)))
    dfa = None if language is None else language.regular()
    return _Walks(dfa) if isinstance(dfa, Dfa) else None


def outsiders_of(language: Machine) -> Sampler | None:
    """For the strings that a finite acceptor rejects."""
    dfa = language.regular()
    return _Walks(Dfa(dfa.alphabet, dfa.transitions, ~dfa.accepting, dfa.start)) if isinstance(dfa, Dfa) else None


def _counted(language: Runs, length: int, count: int, rng: np.random.Generator) -> Sample:
    """Each opening run in turn takes any length that the later ones can make up for."""
    costs = 1 + np.sum(language.factors, axis=0)
    fillable = [np.arange(length + 1) == 0]  # By the last opening run, the last two and so on.
    for cost in costs[::-1].tolist():
        sums = np.pad(fillable[-1], (cost, -(length + 1) % cost)).reshape(-1, cost)
        fillable.append(np.logical_or.accumulate(sums).ravel()[: length + 1])
    openings = np.zeros((count * bool(fillable.pop()[length]), language.free), np.int64)
    for opening in openings:
        left = length
        for run, cost in enumerate(costs.tolist()):
            sizes = np.arange(1, left // cost + 1)
            opening[run] = rng.choice(sizes[fillable[-1 - run][left - cost * sizes]])
            left -= cost * opening[run]
    return language.members(openings)


def _derived(members_up_to: Callable[[int], Members], length: int, count: int, rng: np.random.Generator) -> Sample:
    if length > MAX_DERIVED + 1:  # Near misses are also made of members that are one longer.
        raise InputError(f"Strings of up to {MAX_DERIVED:,} symbols can be drawn from a grammar.")
    # The table is made for the next power of two, so that a draw does not depend on which lengths came before.
    return members_up_to(2 ** length.bit_length()).draw(np.full(count, length), rng)


class _Walks:
    def __init__(self, dfa: Dfa) -> None:
        self._dfa, self._weights = dfa, 1 / parallel_arcs(dfa)
        self._can_end = np.array([dfa.accepting])
        """For each number of symbols, the states from which so many can lead to acceptance."""

    def __call__(self, length: int, count: int, rng: np.random.Generator) -> Sample:
        dfa = self._dfa
        if dfa.transitions.size * length > MAX_TABLE:
            raise InputError(
                f"Drawing strings of {length:,} symbols from a DFA with {dfa.transitions.size:,} arcs would take too "
                f"long. Ask for lengths below {MAX_TABLE // dfa.transitions.size:,}."
            )
        if length >= len(self._can_end):
            rows = list(self._can_end)
            while len(rows) < 2 ** length.bit_length():
                rows.append(rows[-1][dfa.transitions].any(axis=1))
            self._can_end = np.array(rows)
        count *= bool(self._can_end[length, dfa.start])
        symbols = np.empty((count, length), np.int32)
        _walk(dfa.transitions, self._weights, self._can_end, dfa.start, rng.random(symbols.shape), symbols)
        return Sample(dfa.alphabet, symbols.ravel(), length * np.arange(count + 1), np.full(count, POSITIVE))


def parallel_arcs(dfa: Dfa) -> np.ndarray:
    """For each arc, how many arcs join the same two states."""
    pairs = dfa.transitions + dfa.states * np.arange(dfa.states)[:, None]
    _, kinds, counts = np.unique(pairs, return_inverse=True, return_counts=True)
    return counts[kinds].reshape(pairs.shape)


@kernel
def _walk(
    transitions: np.ndarray, weights: np.ndarray, can_end: np.ndarray, start: int, chances: np.ndarray, out: np.ndarray
) -> None:
    """Each step picks evenly among the next states from which the string can still end in time."""
    for row in range(len(out)):
        state = start
        for place in range(out.shape[1]):
            viable, total = can_end[out.shape[1] - place - 1], 0.0
            for symbol in range(transitions.shape[1]):
                total += weights[state, symbol] * viable[transitions[state, symbol]]
            left = chances[row, place] * total
            for symbol in range(transitions.shape[1]):
                if viable[transitions[state, symbol]] and left >= 0:
                    out[row, place], left = symbol, left - weights[state, symbol]
            state = transitions[state, out[row, place]]
