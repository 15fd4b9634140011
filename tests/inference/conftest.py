import numpy as np
import pytest

from evogi.samples.sample import Sample, bounds_of


@pytest.fixture
def labelled_by():
    """Random strings labelled by a DFA, with a share of the labels flipped."""

    def sample(dfa, count, longest=15, noise=0.0, seed=0):
        rng = np.random.default_rng(seed)
        bounds = bounds_of(rng.integers(longest + 1, size=count))
        symbols = rng.integers(len(dfa.alphabet), size=bounds[-1])
        labels = dfa.classify(Sample(dfa.alphabet, symbols, bounds, np.zeros(count)))
        return Sample(dfa.alphabet, symbols, bounds, labels ^ (rng.random(count) < noise))

    return sample


@pytest.fixture
def walks_in():
    """Positive strings: random walks that stop at the first accepting state."""

    def sample(dfa, count, seed=0):
        rng, strings = np.random.default_rng(seed), []
        choices = [np.flatnonzero(row) for row in ~dfa.dead[dfa.transitions]]
        for _ in range(count):
            state, string = dfa.start, []
            while not dfa.accepting[state]:
                symbol = rng.choice(choices[state])
                string.append(dfa.alphabet[symbol])
                state = dfa.transitions[state, symbol]
            strings.append(string)
        return Sample.of(strings)

    return sample
