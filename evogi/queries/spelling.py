"""Strings as the search holds them, and as a black box takes them."""

import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import pairwise
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import ArrayLike

from evogi.errors import InputError
from evogi.samples.cells import listed
from evogi.samples.sample import POSITIVE, Sample, bounds_of
from evogi.samples.text import are_characters

Word: TypeAlias = str
"""A string with the character `chr(i)` for symbol i, which is quick to cut, join and look up in any alphabet."""

_BETWEEN_SYMBOLS = re.compile(r"\s*,\s*|\s+")


@dataclass(frozen=True)
class Spelling:
    symbols: tuple[str | int, ...]
    """As the user gave them."""

    @cached_property
    def alphabet(self) -> tuple[str, ...]:
        return tuple(map(str, self.symbols))

    @cached_property
    def letters(self) -> Word:
        """Each symbol once."""
        return "".join(map(chr, range(len(self.symbols))))

    def argument(self, word: Word) -> str | list[Any]:
        """Text if the symbols are characters, and otherwise a list of them."""
        return word.translate(self.alphabet) if self._is_text else [self.symbols[ord(letter)] for letter in word]

    def word(self, string: Iterable[Any]) -> Word:
        """The inverse of `argument`. It raises KeyError for a symbol outside the alphabet."""
        return "".join(map(self._letter_of.__getitem__, string))

    def sample(self, words: Sequence[Word], labels: ArrayLike = POSITIVE) -> Sample:
        symbols = np.frombuffer("".join(words).encode("utf-32-le"), "<i4").copy()
        bounds = bounds_of(np.fromiter(map(len, words), np.int64))
        return Sample(self.alphabet, symbols, bounds, np.full(len(words), labels))

    @cached_property
    def _is_text(self) -> bool:
        return self.symbols == self.alphabet and are_characters(self.alphabet)

    @cached_property
    def _letter_of(self) -> dict[str | int, str]:
        return dict(zip(self.symbols + self.alphabet, 2 * self.letters, strict=True))


def words_of(symbols: np.ndarray, bounds: np.ndarray) -> list[Word]:
    text = symbols.astype("<i4").tobytes().decode("utf-32-le")
    return [text[start:stop] for start, stop in pairwise(bounds.tolist())]


def symbols_of(alphabet: Any) -> tuple[Any, ...]:
    """From a collection of symbols, or from text such as `01`, `0,1`, `open close open2` or `["up", "down"]`."""
    if isinstance(alphabet, set | frozenset):
        return tuple(sorted(alphabet, key=repr))
    if not isinstance(alphabet, str):
        if not isinstance(alphabet, Iterable) or isinstance(alphabet, bytes):
            raise InputError("it should be text such as 01, or a list of symbols")
        return tuple(symbol.item() if isinstance(symbol, np.generic) else symbol for symbol in alphabet)
    pieces, repeats = _BETWEEN_SYMBOLS.split(alphabet), len(set(alphabet)) < len(alphabet)
    words = listed(alphabet) or []
    if len(words) > 1 and (repeats or (alphabet[0] == "[" and all(map(str.isalnum, words)))):
        return tuple(words)
    if len(pieces) == 1 or not all(pieces) or not (repeats or all(map(str.isalnum, pieces))):
        return tuple(alphabet)
    if not (repeats or are_characters(pieces)):
        raise InputError(
            f"it may be characters or words. For words, give {pieces}. For characters, put the comma or space first"
        )
    return tuple(pieces)
