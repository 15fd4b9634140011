"""A sample turned on its side, with a bit for each string, so that a factor is sought in 64 strings at a step."""

from typing import NamedTuple, Self

import numpy as np

from evogi.kernels.compile import leaf
from evogi.samples.sample import POSITIVE, Sample
from evogi_plugins.factors.code import LONGEST, MOST_TIMES

LENGTH, OPENS, CLOSES, ON_TIER, LEAST, OVERLAPS, GAPS, SYMBOLS = range(8)
"""A factor is a row of these, and then its symbols. Bit j of GAPS allows anything after the first j of those."""
WIDTH = SYMBOLS + LONGEST

_ALL, _NONE = np.uint64(2**64 - 1), np.uint64(0)


class Columns(NamedTuple):
    symbols: np.ndarray
    bounds: np.ndarray
    masks: np.ndarray
    """By symbol and place, the strings that have it there. The last symbol stands for any."""
    labels: np.ndarray
    """The rejected strings, and the accepted ones."""
    matched: np.ndarray
    counted: np.ndarray
    """Working space: the strings in which so many symbols are matched, and so many occurrences counted."""

    @classmethod
    def of(cls, sample: Sample) -> Self:
        words, strings = -(-len(sample) // 64), np.arange(len(sample))
        bit, owners = np.uint64(1) << (strings % 64).astype(np.uint64), np.repeat(strings, sample.lengths)
        masks = np.zeros((len(sample.alphabet) + 1, sample.lengths.max(), words), np.uint64)
        places = np.arange(len(owners)) - sample.bounds[owners]
        np.bitwise_or.at(masks, (sample.symbols, places, owners // 64), bit[owners])
        masks[-1] = np.bitwise_or.reduce(masks, axis=0)
        labels = np.zeros((2, words), np.uint64)
        np.bitwise_or.at(labels, ((sample.labels == POSITIVE).astype(int), strings // 64), bit)
        space = (np.zeros((rows + 1, words), np.uint64) for rows in (LONGEST, MOST_TIMES))
        return cls(sample.symbols, sample.bounds, masks, labels, *space)


@leaf
def project(columns: Columns, tier: np.ndarray, seen: np.ndarray) -> None:
    """Write, for each place, the strings whose symbol there is on the tier."""
    for place in range(seen.shape[0]):
        for w in range(seen.shape[1]):
            seen[place, w] = _NONE
    for symbol in range(len(tier)):
        if tier[symbol]:
            for place in range(seen.shape[0]):
                for w in range(seen.shape[1]):
                    seen[place, w] |= columns.masks[symbol, place, w]


@leaf
def seek(columns: Columns, factor: np.ndarray, seen: np.ndarray, found: np.ndarray) -> None:
    """Write the strings that have the factor, where only the symbols that are `seen` count."""
    masks, matched, counted = columns.masks, columns.matched, columns.counted
    length, least, words = factor[LENGTH], factor[LEAST], len(found)
    for j in range(length + 1):
        for w in range(words):
            matched[j, w] = _NONE if j else _ALL
    for times in range(least + 1):
        for w in range(words):
            counted[times, w] = _NONE if times else _ALL
    for place in range(seen.shape[0]):
        for j in range(min(length, place + 1), 0, -1):
            symbol = factor[SYMBOLS + j - 1]
            waits = _ALL if (factor[GAPS] >> j & 1 if j < length else least == 1 and not factor[CLOSES]) else _NONE
            stays = _ALL if j < length or least == 1 else _NONE
            for w in range(words):
                kept = matched[j, w] & (waits | ~seen[place, w]) & stays
                matched[j, w] = kept | (matched[j - 1, w] & masks[symbol, place, w])
        if factor[OPENS]:
            for w in range(words):
                matched[0, w] &= ~seen[place, w]
        if least > 1:
            for times in range(least, 0, -1):
                for w in range(words):
                    counted[times, w] |= counted[times - 1, w] & matched[length, w]
            for j in range(1, 1 if factor[OVERLAPS] else length):
                for w in range(words):
                    matched[j, w] &= ~matched[length, w]
    for w in range(words):
        found[w] = counted[least, w] if least > 1 else matched[length, w]
