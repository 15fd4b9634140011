"""Dropping the states of an extracted DFA that make no difference on the training strings.

A network often keeps a second copy of a state for long prefixes, and its arcs from there are untrained.
"""

import numpy as np

from evogi.automata.dfa import Dfa
from evogi.kernels.compile import kernel
from evogi.samples import Sample

MAX_STATES = 300
_LOOKAHEAD = 6


def merged(dfa: Dfa, sample: Sample) -> Dfa:
    """A minimal DFA, no larger, that judges every string of `sample` alike. The deepest states go first."""
    verdicts, before = dfa.classify(sample), MAX_STATES + 1
    while dfa.states < before:
        table, before = dfa.transitions.copy(), dfa.states
        substitutes = np.argsort(_distances(dfa), axis=1, kind="stable")
        _substitute(table, dfa.accepting.copy(), substitutes, sample.symbols, sample.bounds, verdicts)
        dfa = Dfa(dfa.alphabet, table, dfa.accepting).minimised()
    return dfa


def _distances(dfa: Dfa) -> np.ndarray:
    """For two states, the chance that they judge a random string differently, summed over the shortest lengths."""
    total = chance = (dfa.accepting[:, None] != dfa.accepting).astype(np.float64)
    for _ in range(_LOOKAHEAD):
        chance = sum(chance[np.ix_(column, column)] for column in dfa.transitions.T) / len(dfa.alphabet)
        total = total + chance
    return total


@kernel
def _substitute(
    table: np.ndarray,
    accepting: np.ndarray,
    substitutes: np.ndarray,
    symbols: np.ndarray,
    bounds: np.ndarray,
    verdicts: np.ndarray,
) -> None:
    """For each state but 0, lead its arcs into the first of its substitutes that leaves all verdicts as they are."""
    affected, dropped = np.empty(len(verdicts), np.int64), np.zeros(len(table), np.bool_)
    for old in range(len(table) - 1, 0, -1):
        count = 0
        for string in range(len(verdicts)):
            state = 0
            for position in range(bounds[string], bounds[string + 1]):
                state = table[state, symbols[position]]
                if state == old:
                    affected[count] = string
                    count += 1
                    break
        for new in substitutes[old]:
            fits = new != old and not dropped[new]
            for string in affected[: count if fits else 0]:
                state = 0
                for position in range(bounds[string], bounds[string + 1]):
                    state = table[state, symbols[position]]
                    state = new if state == old else state
                if accepting[state] != verdicts[string]:
                    fits = False
                    break
            if fits:
                dropped[old] = True
                for state in range(len(table)):
                    for symbol in range(table.shape[1]):
                        if table[state, symbol] == old:
                            table[state, symbol] = new
                break
