"""Strings that are drawn with no machine in mind: blindly, or by varying those that a box has answered."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from itertools import product
from random import Random

from evogi.queries.spelling import Word

_MOST_LISTED = 500_000
"""The strings of one length are shuffled if they are no more than this, and otherwise drawn at random."""
_PLACES = (1, 1, 2, 2, 2, 2, 3, 3, 4)
"""At how many places a string is changed at once. Brackets, copies and equal counts need more than one."""


@dataclass(frozen=True)
class Fuzzer:
    letters: Word
    rng: Random

    def shortest(self, lengths: range, is_new: Callable[[Word], bool]) -> Iterator[Word]:
        """New strings, by length."""
        for length in lengths:
            if len(self.letters) ** length > _MOST_LISTED:
                yield from (self.uniform(length) for _ in range(_MOST_LISTED))
                return
            level = list(filter(is_new, map("".join, product(self.letters, repeat=length))))
            self.rng.shuffle(level)
            yield from level

    def uniform(self, length: int) -> Word:
        return "".join(self.rng.choices(self.letters, k=length))

    def skewed(self, length: int) -> Word:
        """One that favours a few symbols, or is made of long runs of them."""
        rng = self.rng
        favoured = rng.choices(self.letters, k=rng.randint(2, 5))
        if rng.random() < 0.5:
            return "".join(rng.choices(favoured, [rng.random() ** 3 for _ in favoured], k=length))
        cuts = sorted(rng.randint(0, length) for _ in favoured[1:])
        return "".join(
            letter * (stop - start) for letter, start, stop in zip(favoured, [0, *cuts], [*cuts, length], strict=True)
        )

    def shaped(self, longest: int) -> Word:
        """One with a short description: a few short words, each repeated or mirrored. Many rules accept such."""
        rng = self.rng
        counts, theme = [1, *2 * [rng.randint(1, 4)], rng.randint(0, 6)], self.uniform(rng.randint(1, 4))
        parts = (
            rng.choice([theme, theme[::-1]])
            if rng.random() < 0.25
            else self.uniform(rng.choice([1, 1, 1, 2])) * rng.choice(counts)
            for _ in range(rng.randint(1, 5))
        )
        return "".join(parts)[:longest]

    def edited(self, word: Word) -> Word:
        """With one symbol put in, left out or replaced, or with two exchanged."""
        rng = self.rng
        place, manner = rng.randint(0, len(word)), rng.random()
        if manner < 0.8 or len(word) < 2:
            return word[:place] + rng.choice(self.letters) * (manner > 0.25) + word[place + (manner < 0.55) :]
        first, second = sorted(rng.sample(range(len(word)), 2))
        return word[:first] + word[second] + word[first + 1 : second] + word[first] + word[second + 1 :]

    def varied(self, word: Word, other: Word) -> Word:
        """Changed in a way that often keeps a string in its language, if need be with a part of another."""
        rng, manner = self.rng, self.rng.random()
        place, cut = rng.randint(0, len(word)), rng.randint(0, len(other))
        if manner < 0.12 and word:
            factor = word[place - 1 : place + rng.randint(0, 3)] or word[0]
            return word.replace(factor, self.edited(factor))
        if manner < 0.5:
            same = rng.choice(self.letters) if rng.random() < 0.4 else None
            for place in self._places(word):
                word = word[:place] + (same or rng.choice(self.letters)) + word[place:]
            return word
        if manner < 0.65:
            return self.pumped(word, len(word) + rng.randint(1, 8))
        if manner < 0.75:
            return word[:place] + other + word[place:]
        if manner < 0.85:
            return word[:place] + other[cut:]
        return self.edited(word) if manner < 0.95 else self.shortened(word)

    def pumped(self, word: Word, length: int) -> Word:
        """With some factors repeated equally often, until it is about that long."""
        rng = self.rng
        places, width = self._places(word[1:]), rng.choice([1, 1, 1, 2, 2, 3, 4, len(word)])
        factors = [word[place : place + width] for place in places]
        times = -((len(word) - length) // max(sum(map(len, factors)), 1))
        for place, factor in zip(places, factors, strict=True):
            word = word[:place] + factor * times + word[place:]
        return word

    def shortened(self, word: Word) -> Word:
        """Without a factor, or without two or three of the same length."""
        width = 1 + int(len(word) * self.rng.random() ** 3 / 2)
        for place in self._places(word[width:])[:3]:
            word = word[:place] + word[place + width :]
        return word

    def by_length(self, words: Sequence[Word]) -> Callable[[], Word]:
        """Draws from them, the shorter lengths more often, however few strings have each."""
        groups: dict[int, list[Word]] = {}
        for word in words:
            groups.setdefault(len(word), []).append(word)
        ranked = [groups[length] for length in sorted(groups)]
        return lambda: self.rng.choice(ranked[int(len(ranked) * self.rng.random() ** 2)])

    def _places(self, word: Word) -> list[int]:
        """The last first, so that a change at one leaves the others where they are."""
        return sorted((self.rng.randint(0, len(word)) for _ in range(self.rng.choice(_PLACES))), reverse=True)
