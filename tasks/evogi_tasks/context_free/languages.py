"""The context-free languages of Alquézar (1997), sections 4.4.1.4 and 4.4.2, and their relatives."""

from functools import cached_property
from typing import Literal

from pydantic import Field

from evogi.automata.grammar import Grammar
from evogi_tasks.context_free.base import ContextFree

_BRACKETS = "()[]{}<>⟨⟩⌈⌉⌊⌋«»"


class Palindrome(ContextFree):
    """x c xᴿ: a string of a's and b's, a c, and the same string backwards."""

    name = "palindrome"

    @cached_property
    def grammar(self) -> Grammar:
        return Grammar.of("abc", "S", [("S", "aSa"), ("S", "bSb"), ("S", "c")])


class Parentheses(ContextFree):
    """Balanced parentheses, one pair or more."""

    name = "parentheses"

    @cached_property
    def grammar(self) -> Grammar:
        return _balanced(1)


class Dyck(ContextFree):
    """Balanced brackets of several kinds, one pair or more."""

    name = "dyck"
    kinds: int = Field(2, ge=1, le=len(_BRACKETS) // 2, description=f"How many of the pairs {_BRACKETS} are used.")

    @cached_property
    def grammar(self) -> Grammar:
        return _balanced(self.kinds)


class ClassifiedAnbn(ContextFree):
    """aⁿbⁿ from n = 1, as members and others to classify."""

    name = "anbn"
    framing: Literal["classified"] = Field("classified", description="Members and others, to classify.")

    @cached_property
    def grammar(self) -> Grammar:
        return Grammar.of("ab", "S", [("S", "ab"), ("S", "aSb")])


class Postfix(ContextFree):
    """Sums in postfix notation, such as ab+b+ (Das and Mozer, 1993)."""

    name = "postfix"
    default_model = "demons"

    @cached_property
    def grammar(self) -> Grammar:
        return Grammar.of("ab+", "SX", [("S", "aX"), ("S", "SX"), ("X", "b+"), ("X", "S+")])


class PseudoNlp(ContextFree):
    """Two toy sentences of adjectives, nouns and verbs: anv and nvn (Das and Mozer, 1993)."""

    name = "pseudo-nlp"
    default_model = "demons"

    @cached_property
    def grammar(self) -> Grammar:
        return Grammar.of("anv", "SNV", [("S", "Nv"), ("S", "nV"), ("V", "vn"), ("N", "an")])


def _balanced(kinds: int) -> Grammar:
    """Unambiguous and left-recursive, so that it is parsed in linear time."""
    brackets = _BRACKETS[: 2 * kinds]
    pairs = zip(brackets[::2], brackets[1::2], strict=True)
    groups = [("G", opening + inside + closing) for opening, closing in pairs for inside in ("", "S")]
    return Grammar.of(brackets, "SG", [("S", "G"), ("S", "SG"), *groups])
