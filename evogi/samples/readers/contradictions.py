"""Strings that a sample both accepts and rejects."""

from collections.abc import Iterator

import numpy as np

from evogi.samples.sample import NEGATIVE, POSITIVE, Sample


def contradictions(sample: Sample) -> list[tuple[int, int]]:
    """For each such string, the first row that accepts it and the first that rejects it."""
    positives, negatives = (np.flatnonzero(sample.labels == label) for label in (POSITIVE, NEGATIVE))
    if not (positives.size and negatives.size):
        return []
    packed = sample.symbols.astype(np.min_scalar_type(len(sample.alphabet)))
    data, bounds = packed.tobytes(), sample.bounds * packed.itemsize

    def keyed(rows: np.ndarray) -> Iterator[tuple[bytes, int]]:
        spans = zip(bounds[rows].tolist(), bounds[rows + 1].tolist(), rows.tolist(), strict=True)
        return ((data[start:stop], row) for start, stop, row in spans)

    accepted = dict(keyed(positives[::-1]))
    return [(accepted.pop(string), row) for string, row in keyed(negatives) if string in accepted]
