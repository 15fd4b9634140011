"""Languages from which strings of a given length can be drawn."""

import functools
from abc import ABC, abstractmethod

import numpy as np

from evogi.automata.dfa import Dfa
from evogi.automata.grammar import Grammar
from evogi.automata.members import Members
from evogi.errors import InputError
from evogi.kernels.compile import kernel
from evogi.machines import Machine
from evogi.samples.sample import POSITIVE, Sample

MAX_TABLE = 10**9
"""A DFA's arcs, times the longest length that is drawn from it."""
_PARSING_BUDGET = 2**31
"""The parser's steps on one sample: some seconds."""


class Language(ABC):
    """Supply `members` and `has`. Near misses are made by editing members."""

    @abstractmethod
    def members(self, length: int, count: int, rng: np.random.Generator) -> Sample:
        """`count` members of just this length, which may repeat; or none, if it has none. All share one alphabet."""

    @abstractmethod
    def has(self, sample: Sample) -> np.ndarray:
        """Whether each string, over that alphabet, is a member."""

    def complement(self) -> "Language | None":
        """The strings that are no members, if they can be drawn. They stand in where no edit leaves the language."""
        return None


def language_of(machine: Machine | None) -> Language | None:
    """That of a grammar or of a finite acceptor."""
    if isinstance(machine, Grammar):
        return _ContextFree(machine)
    dfa = None if machine is None else machine.regular()
    return _Regular(dfa) if isinstance(dfa, Dfa) else None


class _ContextFree(Language):
    def __init__(self, grammar: Grammar) -> None:
        self._grammar, self._up_to = grammar, functools.cache(functools.partial(Members, grammar))

    def members(self, length: int, count: int, rng: np.random.Generator) -> Sample:
        # The table is made for the next power of two, so that a draw does not depend on which lengths came before.
        return self._up_to(2 ** length.bit_length()).draw(np.full(count, length), rng)

    def has(self, sample: Sample) -> np.ndarray:
        return self._grammar.classify(sample, _PARSING_BUDGET)


class _Regular(Language):
    def __init__(self, dfa: Dfa) -> None:
        self._dfa, self._weights = dfa, 1 / parallel_arcs(dfa)
        self._can_end = np.array([dfa.accepting])
        """For each number of symbols, the states from which so many can lead to acceptance."""

    def members(self, length: int, count: int, rng: np.random.Generator) -> Sample:
        dfa = self._dfa
        if dfa.transitions.size * length > MAX_TABLE:
            raise InputError(
                f"Drawing strings of {length:,} symbols from a DFA with {dfa.transitions.size:,} arcs would take too "
                f"long. Ask for lengths up to {MAX_TABLE // dfa.transitions.size - 1:,}."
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

    def has(self, sample: Sample) -> np.ndarray:
        return self._dfa.classify(sample)

    def complement(self) -> Language:
        return _Regular(Dfa(self._dfa.alphabet, self._dfa.transitions, ~self._dfa.accepting, self._dfa.start))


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
