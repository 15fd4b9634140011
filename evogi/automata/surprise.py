"""How unlikely a sample's labels would be, if its strings were drawn with no regard to the language."""

import numpy as np

from evogi.automata.dfa import Dfa
from evogi.samples.sample import Sample

_LONGEST = 256
"""A longer string is taken to be of this length."""


def surprise(dfa: Dfa, sample: Sample) -> float:
    """Σ −log₂ of the chance that a random string of the same length is judged as this one is.

    It is what one saves in spelling out the strings by knowing the verdicts, so the tighter language has more.
    """
    lengths = np.minimum(sample.lengths, _LONGEST)
    chances = np.column_stack([~dfa.accepting, dfa.accepting]).astype(np.float64)
    by_length = [chances[dfa.start]]
    for _ in range(lengths.max(initial=0)):
        chances = chances[dfa.transitions].mean(axis=1)
        by_length.append(chances[dfa.start])
    own = np.array(by_length)[lengths, dfa.classify(sample).astype(np.int64)]
    return float(-np.log2(np.maximum(own, np.finfo(np.float64).tiny)).sum())
