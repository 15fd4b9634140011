"""The languages, each as a way to draw a member and a test of membership."""

import re
from abc import abstractmethod
from typing import ClassVar

import numpy as np
from pydantic import Field

from evogi_tasks.algorithmic.base import Algorithmic

_DIGITS = "0123456789"


def _word(letters: str, length: int, rng: np.random.Generator) -> str:
    return "".join(rng.choice(list(letters), length).tolist())


class _Mapping(Algorithmic):
    """A word, and then a rearrangement of it."""

    digits: int = Field(2, ge=1, le=len(_DIGITS), description="How many different digits the word may have.")
    marked: bool = Field(True, description="Whether a # stands between the halves. If not, it must be guessed.")

    @abstractmethod
    def image(self, word: str) -> str: ...

    @property
    def symbols(self) -> str:
        return _DIGITS[: self.digits] + "#" * self.marked

    def member(self, length: int, rng: np.random.Generator) -> str:
        word = _word(_DIGITS[: self.digits], max(length - self.marked, 0) // 2, rng)
        return word + "#" * self.marked + self.image(word)

    def has(self, text: str) -> bool:
        word = text[: len(text) // 2]
        return "#" not in word and text == word + "#" * self.marked + self.image(word)


class Copy(_Mapping):
    """w#w, such as 011#011. It takes a queue."""

    name: ClassVar[str] = "copy"

    def image(self, word: str) -> str:
        return word


class Reversal(_Mapping):
    """w#wᴿ, such as 011#110. It takes a stack."""

    name: ClassVar[str] = "reversal"

    def image(self, word: str) -> str:
        return word[::-1]


class Sorting(_Mapping):
    """A word and then its digits in order, such as 2012#0122. It takes a counter for each digit."""

    name: ClassVar[str] = "sorting"
    digits: int = Field(3, ge=1, le=len(_DIGITS), description="How many different digits the word may have.")

    def image(self, word: str) -> str:
        return "".join(sorted(word))


class Majority(Algorithmic):
    """Strings with more 1s than 0s. It takes a counter."""

    name: ClassVar[str] = "majority"

    @property
    def symbols(self) -> str:
        return "01"

    def member(self, length: int, rng: np.random.Generator) -> str:
        """Mostly narrow majorities, which one edit can overturn."""
        zeros = max((length - 1) // 2 - int(rng.geometric(0.5)) + 1, 0)
        return "".join(rng.permutation(["0"] * zeros + ["1"] * max(length - zeros, 1)).tolist())

    def has(self, text: str) -> bool:
        return text.count("1") > text.count("0")


class Addition(Algorithmic):
    """x+y=z in binary, lowest bit first and perhaps with zeros on top, such as 11+10=001. It takes two queues."""

    name: ClassVar[str] = "addition"

    @property
    def symbols(self) -> str:
        return "01+="

    def member(self, length: int, rng: np.random.Generator) -> str:
        longer = max((length - 2) * 2 // 5, 1)
        terms = [_word("01", int(bits), rng) for bits in rng.permutation([longer, int(rng.integers(1, longer + 1))])]
        total = f"{sum(map(_value, terms)):b}"[::-1] + "0" * (int(rng.geometric(0.6)) - 1)
        return f"{terms[0]}+{terms[1]}={total}"

    def exact_member(self, length: int, rng: np.random.Generator) -> str | None:
        """The sum has as many bits as the longer term, or one more. Terms whose sum overflows are drawn again."""
        while length >= len("0+0=0"):
            longer = int(rng.integers((length - 1) // 3, (length - 1) // 2))
            width = longer + int(rng.integers(2))
            if 1 <= (shorter := length - 2 - longer - width) <= longer:
                terms = [_word("01", int(bits), rng) for bits in rng.permutation([longer, shorter])]
                if len(total := f"{sum(map(_value, terms)):0{width}b}") == width:
                    return f"{terms[0]}+{terms[1]}={total[::-1]}"
        return None

    def has(self, text: str) -> bool:
        match = re.fullmatch(r"([01]+)\+([01]+)=([01]+)", text)
        return bool(match and _value(match[1]) + _value(match[2]) == _value(match[3]))


def _value(bits: str) -> int:
    return int(bits[::-1], 2)
