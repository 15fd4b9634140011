"""The right sides of a typed grammar, cut into symbols."""

import re
from collections.abc import Callable, Iterable
from typing import Literal, NamedTuple, TypeAlias

from evogi.samples.readers.source import Source, quote

Splitting = Literal["auto", "characters", "words"]
"""What a run of characters without quotes is: as many terminals, or one."""

_BRACKETED, _PRIMES = r"[<⟨][^<>⟨⟩|\s][^<>⟨⟩|]{0,99}[>⟩]", "'′’"
NAME = rf"{_BRACKETED}|[^\W\d](?:\w|-(?=\w)){{0,99}}[{_PRIMES}]{{0,9}}"
"""A nonterminal."""

_TEXTBOOK_NAME = re.compile(rf"[A-Za-z](?:_?\d+|_\w|[₀-₉]+)?[{_PRIMES}]*")
_QUOTED = r""""(?:\\.|[^"\\])*"|'(?:\\.|[^'\\])*'|“[^”]*”|‘[^’]*’"""
_ESCAPE = re.compile(r"""\\(?:[\\"'nrt]|x[0-9a-f]{2}|u(?!d[89a-f])[0-9a-f]{4}|U00(?:0[1-9a-f]|10)[0-9a-f]{4})""")
_EMPTY_LETTERS = "εϵɛλ"
_EMPTY_WORDS = {*_EMPTY_LETTERS, "eps", "epsilon", "lambda", "empty", "%empty", "<empty>", "\\epsilon", "\\lambda"}
_OPERATORS = set("*+?()[]{}")


class Word(NamedTuple):
    text: str
    line: int
    bare: bool = True
    """Whether it stands without quotes."""

    @property
    def is_bar(self) -> bool:
        return self.bare and self.text == "|"


Words: TypeAlias = list[Word]


class Vocabulary:
    """The nonterminals of a file, which are the names that have a rule. All else is told from them."""

    def __init__(self, source: Source, names: Iterable[str]) -> None:
        self.source, self._names = source, set(names)
        self._bracketed = any(name[0] in "<⟨" for name in self._names)
        bracketed = _BRACKETED if self._bracketed else "(?!)"
        # After a name that has one, an apostrophe opens no quotation.
        primed = _any_of(name for name in self._names if name[-1] in _PRIMES)
        self._word = re.compile(rf"""({_QUOTED})|{bracketed}|\||(?:{primed}|(?!{bracketed})[^\s|"'“‘])+|(\S)""")
        self._name_or_character = re.compile(rf"{_any_of(self._names)}|.")

    def words(self, number: int, line: str) -> Words:
        """A line cut at spaces, bars and quotes, without its comment."""
        words: Words = []
        for match in self._word.finditer(line):
            if match[1]:
                text = _ESCAPE.sub(lambda escape: escape[0].encode().decode("unicode_escape"), match[1][1:-1])
                words.append(Word(text, number, bare=False))
            elif match[2]:
                raise self.source.error(number, f"a {match[2]} is never closed. As a terminal, put it in other quotes.")
            elif match[0].startswith(("#", "//")) and self._opens_comment(number, line[match.start() :], words):
                break
            elif re.search("->|→|::=", match[0]):
                raise self.source.error(number, "there is a second arrow. Write one rule a line, or put it in quotes.")
            else:
                words.append(Word(match[0], number))
        return words

    def _opens_comment(self, number: int, rest: str, before: Words) -> bool:
        """Textbooks use # as a terminal too, so what follows must look like prose."""
        alternative = rest.partition("|")[0].strip()
        if alternative == "#" and (not before or before[-1].is_bar):
            return False
        for word in re.findall(r"[\w^]{2,}", alternative):
            if word not in self._names and (not self._holds_a_name(word) or (word.islower() and len(word) > 2)):
                return True
        raise self.source.error(
            number, f"{quote(rest)} may be a comment or symbols. Give a comment its own line, and a terminal quotes."
        )

    def alternatives(self, sides: list[Words], splitting: Splitting) -> list[list[Words]]:
        """For each right side its alternatives, in which every word is one symbol."""
        groups = [[self._without_empties(words) for words in _between_bars(side)] for side in sides]
        alternatives = [words for group in groups for words in group]
        if splitting == "auto" and self._compact(alternatives):
            splitting = "characters"
        symbols = _each_cut(groups, self._characters if splitting == "characters" else self._parts)
        if splitting == "auto":  # The ab in S -> a S b | ab is made of terminals that also stand alone.
            alone = {word.text for group in symbols for words in group for word in words} - self._names
            symbols = _each_cut(symbols, lambda word: self._characters(word) if alone >= set(word.text) else [word])
        self._check([symbol for group in symbols for words in group for symbol in words])
        return symbols

    def _without_empties(self, words: Words) -> Words:
        def is_empty(word: Word) -> bool:
            spelt = word.text.lower() in _EMPTY_WORDS and (len(words) == 1 or word.text in _EMPTY_LETTERS)
            return word.bare and spelt and word.text not in self._names

        words = [word for word in words if word.text]
        return [word for word in words if not is_empty(word)]

    def _compact(self, alternatives: list[Words]) -> bool:
        """Whether the file is written as a textbook writes S → aSb | ab."""
        if not all(map(_TEXTBOOK_NAME.fullmatch, self._names)):
            return False
        runs = {part.text for words in alternatives for word in words for part in self._parts(word) if part.bare}
        glued = any(self._holds_a_name(run) for run in runs - self._names)
        return all(len(words) < 2 for words in alternatives) or (glued and not any(map(str.islower, self._names)))

    def _holds_a_name(self, text: str) -> bool:
        return not self._names.isdisjoint(self._name_or_character.findall(text))

    def _is_whole(self, word: Word) -> bool:
        return not word.bare or word.text in self._names or self._is_bracketed(word.text)

    def _parts(self, word: Word) -> Words:
        """A word cut at its punctuation, if that frees a nonterminal, as in (expr)."""
        parts = [] if self._is_whole(word) else re.findall(rf"\w(?:\w|-(?=\w))*[{_PRIMES}]*|.", word.text)
        return [word] if self._names.isdisjoint(parts) else [word._replace(text=part) for part in parts]

    def _characters(self, word: Word) -> Words:
        pieces = [word.text] if self._is_whole(word) else self._name_or_character.findall(word.text)
        return [word._replace(text=piece) for piece in pieces]

    def _is_bracketed(self, text: str) -> bool:
        return self._bracketed and bool(re.fullmatch(_BRACKETED, text))

    def _check(self, symbols: Words) -> None:
        """Refuse what would pass for a terminal and was probably not meant as one."""
        terminals = [symbol for symbol in symbols if symbol.bare and symbol.text not in self._names]
        all_quoted = not all(symbol.bare for symbol in symbols) and not any(t.text.isalnum() for t in terminals)
        for text, line, _ in terminals:
            if text[0].isupper() or self._is_bracketed(text):
                raise self.source.error(line, f"{quote(text)} has no rule. If it is a terminal, put it in quotes.")
            if all_quoted and _OPERATORS.issuperset(text):
                raise self.source.error(
                    line,
                    f"{quote(text)} has no quotes, unlike other terminals. If it is one, give it quotes. "
                    "For repetition, options and groups, write rules of their own, as in A -> a A | ε.",
                )


def _any_of(names: Iterable[str]) -> str:
    """A pattern that matches the longest of them."""
    return "|".join(map(re.escape, sorted(names, key=len, reverse=True))) or "(?!)"


def _between_bars(side: Words) -> list[Words]:
    alternatives: list[Words] = [[]]
    for word in side:
        if word.is_bar:
            alternatives.append([])
        else:
            alternatives[-1].append(word)
    return alternatives


def _each_cut(groups: list[list[Words]], cut: Callable[[Word], Words]) -> list[list[Words]]:
    return [[[piece for word in words for piece in cut(word)] for words in group] for group in groups]
