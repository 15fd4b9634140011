"""From a regular expression in Python's syntax to a transition table, by Glushkov's position automaton.

Sets of positions are Python integers, a bit a position. Position 0 stands before the first symbol.
"""

import re
from collections.abc import Iterator, Sequence
from re import _parser  # type: ignore[attr-defined]
from typing import Any, NamedTuple

import numpy as np

from evogi.errors import InputError

MAX_LENGTH = 10_000
MAX_POSITIONS = 10_000
"""Symbols in the expression once its counted repeats are written out."""
MAX_SYMBOLS = 1_000
MAX_STATES = 50_000
_MAX_EFFORT = 3_000_000

_DIGITS = (ord("0"), ord("9"))


class _Fragment(NamedTuple):
    nullable: bool
    first: int
    last: int


_EMPTY = _Fragment(True, 0, 0)


class _Symbols(NamedTuple):
    """What one position matches: the code points in some inclusive ranges, or all others."""

    ranges: tuple[tuple[int, int], ...]
    negated: bool = False

    def holds(self, symbol: str) -> bool:
        return self.negated != (len(symbol) == 1 and any(low <= ord(symbol) <= high for low, high in self.ranges))


def regex_table(pattern: str, alphabet: Sequence[str] | None) -> tuple[tuple[str, ...], np.ndarray, np.ndarray]:
    """The alphabet, transitions and accepting states of a DFA for the strings that `pattern` matches whole."""
    if len(pattern) > MAX_LENGTH:
        raise InputError(f"The regular expression has {len(pattern):,} characters; the limit is {MAX_LENGTH:,}.")
    try:
        positions = _Positions()
        whole = positions.join(_Fragment(False, 1, 1), positions.sequence(_parsed(pattern)))
        symbols = positions.alphabet(alphabet)
        return symbols, *positions.determinised(whole.last, symbols)
    except (re.error, OverflowError, ValueError) as error:
        cause = str(error)
    except RecursionError:
        cause = "its brackets are nested too deeply"
    shown = pattern if len(pattern) <= 60 else pattern[:60] + "…"
    raise InputError(f"Cannot use the regular expression {shown!r}: {cause.rstrip('.')}.")


def _parsed(pattern: str) -> list[Any]:
    tree = _parser.parse(pattern)
    if tree.state.flags != re.UNICODE:
        raise ValueError("flags such as (?i) are not supported")
    items = list(tree)
    if items and items[0] == (_parser.AT, _parser.AT_BEGINNING):
        del items[0]
    if items and items[-1] == (_parser.AT, _parser.AT_END):
        del items[-1]
    return items


def _members(positions: int) -> Iterator[int]:
    while positions:
        position = positions.bit_length() - 1
        positions ^= 1 << position
        yield position


class _Positions:
    """The positions of an expression: what each matches, and which may follow it."""

    def __init__(self) -> None:
        self.matches, self.follow, self.effort = [_Symbols(())], [0], 0

    def spend(self, effort: int) -> None:
        self.effort += effort
        if self.effort > _MAX_EFFORT:
            raise ValueError("its automaton is too large to build; use smaller repeat counts")

    def position(self, symbols: _Symbols) -> _Fragment:
        if len(self.follow) > MAX_POSITIONS:
            raise ValueError(f"written out, its repeats come to more than {MAX_POSITIONS:,} symbols")
        bit = 1 << len(self.follow)
        self.matches.append(symbols)
        self.follow.append(0)
        return _Fragment(False, bit, bit)

    def join(self, left: _Fragment, right: _Fragment) -> _Fragment:
        self.spend(10 + left.last.bit_count())
        for position in _members(left.last):
            self.follow[position] |= right.first
        first, last = left.first | left.nullable * right.first, right.last | right.nullable * left.last
        return _Fragment(left.nullable and right.nullable, first, last)

    def sequence(self, items: Any) -> _Fragment:
        whole = _EMPTY
        for operator, argument in items:
            whole = self.join(whole, self.item(operator.name, argument))
        return whole

    def item(self, operator: str, argument: Any) -> _Fragment:
        match operator, argument:
            case "LITERAL" | "NOT_LITERAL", code:
                return self.position(_Symbols(((code, code),), operator == "NOT_LITERAL"))
            case "ANY", _:
                return self.position(_Symbols((), negated=True))
            case "IN", members:
                self.spend(len(members))
                ranges = tuple(_range(kind.name, value) for kind, value in members if kind.name != "NEGATE")
                return self.position(_Symbols(ranges, len(ranges) < len(members)))
            case "SUBPATTERN", (_, 0, 0, items):
                return self.sequence(items)
            case "BRANCH", (_, branches):
                nullable, first, last = zip(*map(self.sequence, branches), strict=True)
                return _Fragment(any(nullable), sum(first), sum(last))
            case "MAX_REPEAT" | "MIN_REPEAT", (least, most, items):
                return self.repeat(items, least, most)
            case "AT", _:
                raise ValueError("it must match whole strings, so leave out anchors such as ^ and $")
        raise ValueError("lookaround, backreferences, flags and possessive repeats are not supported")

    def repeat(self, items: Any, least: int, most: int) -> _Fragment:
        whole = _EMPTY
        if most == _parser.MAXREPEAT:
            loop = self.sequence(items)
            self.join(loop, loop)
            whole, least = loop._replace(nullable=loop.nullable or least == 0), least - 1
        else:
            for _ in range(most - least):  # x{0,3} as (x(x(x)?)?)?, whose follow sets stay small.
                whole = self.join(self.sequence(items), whole)._replace(nullable=True)
        for _ in range(least):
            whole = self.join(self.sequence(items), whole)
        return whole

    def alphabet(self, given: Sequence[str] | None) -> tuple[str, ...]:
        ranges = sorted({span for symbols in set(self.matches) for span in symbols.ranges})
        if given is not None:
            if strays := [chr(low) for low, high in ranges if low == high and chr(low) not in given]:
                raise ValueError(f"{strays[0]!r} is not in the alphabet {list(given)}")
            return tuple(given)
        codes: set[int] = set()
        for low, high in ranges:
            codes.update(range(low, high + 1))
            if len(codes) > MAX_SYMBOLS:
                raise ValueError(f"it names more than {MAX_SYMBOLS:,} symbols")
        if not codes and len(self.matches) > 1:
            raise ValueError("it names no symbol, so it needs an alphabet")
        return tuple(map(chr, sorted(codes)))

    def determinised(self, finals: int, alphabet: tuple[str, ...]) -> tuple[np.ndarray, np.ndarray]:
        """The subset construction."""
        alike: dict[_Symbols, int] = {}
        for position, symbols in enumerate(self.matches):
            alike[symbols] = alike.get(symbols, 0) | 1 << position
        self.spend(len(alphabet) * sum(len(symbols.ranges) for symbols in alike))
        readers = [sum(bits for symbols, bits in alike.items() if symbols.holds(symbol)) for symbol in alphabet]
        subsets, numbers, rows = [1], {1: 0}, []
        for subset in subsets:
            self.spend(subset.bit_count() + len(alphabet))
            following = 0
            for position in _members(subset):
                following |= self.follow[position]
            targets = [following & bits for bits in readers]
            for target in targets:
                if numbers.setdefault(target, len(subsets)) == len(subsets):
                    subsets.append(target)
            if len(subsets) > MAX_STATES:
                raise ValueError(f"its automaton grows past {MAX_STATES:,} states")
            rows.append([numbers[target] for target in targets])
        return np.array(rows), np.array([bool(subset & finals) for subset in subsets])


def _range(kind: str, value: Any) -> tuple[int, int]:
    if kind == "LITERAL":
        return value, value
    if kind == "RANGE":
        return value
    if value.name == "CATEGORY_DIGIT":
        return _DIGITS
    raise ValueError(r"of the named classes only \d is supported; list the symbols, as in [a-z]")
