"""Whether every part of a DFA is borne out by several labels."""

from itertools import product

import numpy as np

from evogi.automata.dfa import Dfa
from evogi.samples.copies import agreed
from evogi.samples.sample import Sample

_WITNESSES = 4
_MOST_STEPS = 20_000_000
_STEPS_PER_PASS = 20_000
"""What a pass over the sample costs beside its symbols."""


def firm(dfa: Dfa, sample: Sample) -> bool:
    """Whether it fits every label, and any one arc or state that is changed gets several wrong.

    A DFA that has built in a mistaken label has an arc that only that label needs. One that would take long to check
    does not count as firm.
    """
    if dfa.states * (dfa.transitions.size + 1) * (len(sample.symbols) + _STEPS_PER_PASS) > _MOST_STEPS:
        return False
    strings = agreed(sample)

    def errors(transitions: np.ndarray, accepting: np.ndarray) -> int:
        return int(np.count_nonzero(~Dfa(dfa.alphabet, transitions, accepting, dfa.start).right(strings)))

    def redirected(state: int, symbol: int, target: int) -> np.ndarray:
        transitions = dfa.transitions.copy()
        transitions[state, symbol] = target
        return transitions

    states = np.arange(dfa.states)
    arcs = product(range(dfa.states), range(len(dfa.alphabet)), range(dfa.states))
    return (
        not errors(dfa.transitions, dfa.accepting)
        and all(errors(dfa.transitions, dfa.accepting ^ (states == state)) >= _WITNESSES for state in states)
        and all(
            errors(redirected(*arc), dfa.accepting) >= _WITNESSES for arc in arcs if dfa.transitions[arc[:2]] != arc[2]
        )
    )
