"""The language of a random minimal DFA."""

import functools
import string

import numpy as np
from pydantic import Field

from evogi.automata.dfa import Dfa
from evogi.kernels.random import generator
from evogi_tasks.regular.base import SIZE, Regular, Size

_SYMBOLS = string.digits + string.ascii_lowercase + string.ascii_uppercase


class RandomDfa(Regular):
    """The language of a random minimal DFA, which the seed decides."""

    name = "random-dfa"
    states: int = Field(8, ge=2, le=4096, description="The number of states of the minimal DFA.")
    alphabet: int = Field(2, ge=1, le=len(_SYMBOLS), description="How many symbols: 0 to 9, then a to z, then A to Z.")
    size: Size = Field(2000, description=SIZE)

    def target(self, seed: int) -> Dfa:
        return random_dfa(self.states, self.alphabet, seed)


@functools.lru_cache(4)
def random_dfa(states: int, symbols: int, seed: int) -> Dfa:
    """A minimal DFA with exactly this many states, each of which accepts with probability one half."""
    rng = generator(seed, "target")
    while True:
        dfa = Dfa(tuple(_SYMBOLS[:symbols]), _connected(states, symbols, rng), rng.random(states) < 0.5).minimised()
        if dfa.states == states:
            return dfa


def _connected(states: int, symbols: int, rng: np.random.Generator) -> np.ndarray:
    """Random arcs around a random spanning tree: in a wholly random table, a fifth of the states are out of reach."""
    table = rng.integers(states, size=states * symbols)
    unused = list(range(symbols))
    for state in range(1, states):
        table[unused.pop(rng.integers(len(unused)))] = state
        unused.extend(range(state * symbols, (state + 1) * symbols))
    return table.reshape(states, symbols)
