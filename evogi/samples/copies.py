"""Strings that occur more than once in a sample."""

from itertools import pairwise

import numpy as np

from evogi.samples.sample import POSITIVE, Sample


def first_copies(sample: Sample) -> np.ndarray:
    """For each row, the first row that holds the same string."""
    packed = sample.symbols.astype(np.min_scalar_type(len(sample.alphabet)))
    data, firsts = packed.tobytes(), dict[bytes, int]()
    spans = enumerate(pairwise((sample.bounds * packed.itemsize).tolist()))
    return np.fromiter((firsts.setdefault(data[start:stop], row) for row, (start, stop) in spans), np.int64)


def in_majority(sample: Sample) -> np.ndarray:
    """For each row, whether its label is that of most copies of its string. In a tie, neither label is."""
    copies, votes = first_copies(sample), np.where(sample.labels == POSITIVE, 1, -1)
    return np.bincount(copies, votes)[copies] * votes > 0


def held_out(sample: Sample, share: float, rng: np.random.Generator) -> np.ndarray:
    """A mask of a random share of the different strings, rounded down. Copies of a string stay on one side."""
    firsts, kinds = np.unique(first_copies(sample), return_inverse=True)
    return (rng.permutation(len(firsts)) < int(share * len(firsts)))[kinds]
