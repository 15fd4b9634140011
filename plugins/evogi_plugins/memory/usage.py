"""Which *events* each string has under a genome. An event is a symbol in a context."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from evogi_plugins.memory.corpus import Corpus
from evogi_plugins.memory.genome import ACTIONS, STATE_SHIFT, TESTED, TOPS, Genome
from evogi_plugins.memory.stepping import WeightedStrings, views

_MOST_FORBIDDEN = 300
_MOST_NOISE, _MOST_ACCEPTED_NOISE = 0.15, 0.6
"""No larger share of all strings is given up as mistakes, nor of the accepted ones, which may be few."""
_RARITIES = (0.01, 0.04)


@dataclass(frozen=True, eq=False)
class Events:
    """Those of some strings, each once for a string."""

    strings: np.ndarray
    numbers: np.ndarray
    copies: np.ndarray
    """How often it occurs in the string, times the string's weight."""

    def touching(self, events: np.ndarray, strings: int) -> np.ndarray:
        """For each string, how many of the events in a mask it has."""
        return np.bincount(self.strings[events[self.numbers]], minlength=strings)

    def users(self, strings: np.ndarray, events: int) -> np.ndarray:
        """For each event, how many of the strings in a mask have it."""
        return np.bincount(self.numbers[strings[self.strings]], minlength=events)


class Usage:
    """Here a context also has the tops that its state's arcs test. Events are numbered by context, then symbol."""

    def __init__(self, genome: Genome, corpus: Corpus) -> None:
        self.genome, self.corpus = genome, corpus
        sides = corpus.accepted, corpus.rejected
        self.views = views(genome, corpus.accepted)
        seen = np.append(self.views, views(genome, corpus.rejected))
        tested = (genome.arcs[..., TOPS] != 0) * 0xFF << 8 * genome.arcs[..., TESTED]
        self.looks = genome.looks | np.bitwise_or.reduce(tested, axis=1)
        self.contexts, numbers = np.unique(seen & (self.looks[seen >> STATE_SHIFT] | ~ACTIONS), return_inverse=True)
        self.size = len(self.contexts) * corpus.width
        self._flat = np.split(numbers * corpus.width + np.append(*(side.symbols for side in sides)), [len(self.views)])
        self.accepted, self.rejected = map(self._events, sides, self._flat)
        self.everything = np.ones(len(corpus.accepted.weights), np.bool_)

    def _events(self, strings: WeightedStrings, flat: np.ndarray) -> Events:
        owners = np.repeat(np.arange(len(strings.weights)), np.diff(strings.bounds))
        pairs, copies = np.unique(owners * self.size + flat, return_counts=True)
        owners, numbers = np.divmod(pairs, self.size)
        return Events(owners, numbers, copies * strings.weights[owners])

    def counts(self, kept: np.ndarray) -> np.ndarray:
        """By context and symbol, in the accepted strings of a mask."""
        events = self.accepted
        return np.bincount(events.numbers, events.copies * kept[events.strings], self.size).reshape(
            len(self.contexts), -1
        )

    def faults(self, kept: np.ndarray) -> np.ndarray:
        """For each rejected string, how many of its events none of the kept strings has."""
        return self.rejected.touching(self.counts(kept).ravel() == 0, len(self.corpus.rejected.weights))

    def first_faults(self, kept: np.ndarray) -> np.ndarray:
        """For each rejected string, the first such event, or -1."""
        flat, bounds = self._flat[1], self.corpus.rejected.bounds
        places = np.append(np.flatnonzero(self.counts(kept).ravel()[flat] == 0), len(flat))
        first = places[np.searchsorted(places, bounds[:-1])]
        return np.where(first < bounds[1:], np.append(flat, -1)[first], -1)

    def covering(self, kept: np.ndarray) -> np.ndarray:
        """A few of the kept strings that have all their events between them."""
        mine = kept[self.accepted.strings]
        return np.unique(self.accepted.strings[mine][np.unique(self.accepted.numbers[mine], return_index=True)[1]])

    def credible(self) -> list[np.ndarray]:
        """Masks of the accepted strings that may be all those which are not mistakes. The first has every string."""
        start = self._consistent if len(self.corpus.rejected.weights) else self.everything
        noisy = not len(self.corpus.rejected.weights) or not start.all()
        masks = [self.everything, start, *(self._common(start, rarity) for rarity in _RARITIES * noisy)]
        return list({mask.tobytes(): mask for mask in masks if self._plausible(mask)}.values())

    def _plausible(self, kept: np.ndarray) -> bool:
        most = min(_MOST_NOISE * (len(kept) + len(self.corpus.rejected.weights)), _MOST_ACCEPTED_NOISE * len(kept))
        return bool(np.count_nonzero(~kept) <= most)

    @cached_property
    def _consistent(self) -> np.ndarray:
        """Give up, one by one, the events that do most for rejected strings and least for accepted ones."""
        kept = best = self.everything
        fewest = len(self.corpus.rejected.weights) + 1
        for _ in range(_MOST_FORBIDDEN):
            users = self.accepted.users(kept, self.size)
            passing = self.rejected.touching(users == 0, len(self.corpus.rejected.weights)) == 0
            if (errors := int(np.count_nonzero(~kept) + np.count_nonzero(passing))) < fewest:
                fewest, best = errors, kept
            if not passing.any() or not self._plausible(kept) or np.count_nonzero(~kept) >= fewest:
                break
            worst = np.argmax(self.rejected.users(passing, self.size) / (users + 0.5))
            kept = kept & (self.accepted.touching(np.arange(self.size) == worst, len(kept)) == 0)
        return best

    def _common(self, kept: np.ndarray, rarity: float) -> np.ndarray:
        """Without the strings that have an event which is rare in its context, and in the sample."""
        while self._plausible(kept):
            counts, users = self.counts(kept), self.accepted.users(kept, self.size)
            odd = (counts < rarity * counts.sum(axis=1, keepdims=True)).ravel() & (users <= max(1, rarity * len(kept)))
            if not (odd := odd & (users > 0)).any():
                break
            kept = kept & (self.accepted.touching(odd, len(kept)) == 0)
        return kept
