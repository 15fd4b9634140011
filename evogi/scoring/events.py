"""Arrays with an entry for each symbol and each end, in which string i starts at `bounds[i] + i`."""

from collections.abc import Sequence

import numpy as np

from evogi.samples.sample import Sample, indices_in


def columns_of(sample: Sample, alphabet: Sequence[str]) -> np.ndarray:
    """Each event's place in `alphabet`. The end comes after its last symbol, and then any symbol that it lacks."""
    renumbered = indices_in(alphabet, sample.alphabet, missing=len(alphabet) + 1).astype(np.int64)
    return np.insert(renumbered[sample.symbols], sample.bounds[1:], len(alphabet))


def starts_of(sample: Sample) -> np.ndarray:
    return sample.bounds[:-1] + np.arange(len(sample))


def totals(values: np.ndarray, sample: Sample) -> np.ndarray:
    return np.add.reduceat(values, starts_of(sample))


def highest(values: np.ndarray, sample: Sample) -> np.ndarray:
    return np.maximum.reduceat(values, starts_of(sample))


def first_positions(marked: np.ndarray, sample: Sample) -> np.ndarray:
    """For each string, that of its first marked event, from 1; or 0."""
    starts = starts_of(sample)
    firsts = np.minimum.reduceat(np.where(marked, np.arange(len(marked)), len(marked)), starts)
    return np.where(firsts < len(marked), firsts - starts + 1, 0)


def rejections(contexts: np.ndarray, accepted: np.ndarray, sample: Sample) -> np.ndarray:
    """Marks the event at which an acceptor gives up each string that it rejects."""
    marks, ends = (contexts >= 0) & (np.roll(contexts, -1) < 0), sample.bounds[1:] + np.arange(len(sample))
    marks[ends] = (contexts[ends] >= 0) & ~accepted
    marks[starts_of(sample)] |= contexts[starts_of(sample)] < 0
    return marks
