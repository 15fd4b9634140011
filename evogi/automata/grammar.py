"""The context-free grammar."""

import heapq
import math
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any, ClassVar, NamedTuple, Self

import numpy as np
from pydantic import BaseModel

from evogi.automata.grammar_parser import UNLIMITED, Dots, parse
from evogi.errors import InputError, one_line, printable
from evogi.machines import Machine, drawing
from evogi.machines.loading import validated
from evogi.samples.sample import Sample, bounds_of
from evogi.samples.strings import Strings, as_sample
from evogi.wording import counted

MAX_SIZE = 5000
"""Symbols in all the rules, left sides included."""
_SYNTAX = " |#'\"“‘εϵɛλ→;.,"
"""What a grammar file may take for something other than a terminal."""

_PYTHON = """
RULES = {name: [] for name in MACHINE["nonterminals"]}
for rule in MACHINE["rules"]:
    RULES[rule["left"]].append(tuple(rule["right"]))
START = MACHINE["nonterminals"][0]
NULLABLE = set()
while more := {name for name in RULES.keys() - NULLABLE if any(map(NULLABLE.issuperset, RULES[name]))}:
    NULLABLE |= more


def accepts(symbols):
    \"""Earley's recogniser. An item is a rule's left side, what remains of its right side, and where it began.\"""
    waiting, items = [], [(None, (START,), 0)]
    for place in range(len(symbols) + 1):
        seen, expecting = set(items), {}
        waiting.append(expecting)
        for left, rest, origin in items:
            if not rest:
                found = waiting[origin].get(left, []) if origin < place else []
            else:
                found = [(rest[0], right, place) for right in RULES.get(rest[0], []) if rest[0] not in expecting]
                expecting.setdefault(rest[0], []).append((left, rest[1:], origin))
                found += [(left, rest[1:], origin)] * (rest[0] in NULLABLE)
            for item in found:
                if item not in seen:
                    seen.add(item)
                    items.append(item)
        if place == len(symbols):
            return (None, (), 0) in seen
        if symbols[place] in RULES or not (items := list(expecting.get(symbols[place], []))):
            return False
"""


class Rule(NamedTuple):
    left: int
    right: tuple[int, ...]


class _SavedRule(BaseModel):
    left: str
    right: list[str]


class _Saved(BaseModel):
    alphabet: list[str]
    nonterminals: list[str]
    rules: list[_SavedRule]


@dataclass(frozen=True)
class Grammar(Machine):
    """Any context-free grammar. Rules index `symbols`, and the first nonterminal is the start."""

    kind: ClassVar[str] = "grammar"
    other_files: ClassVar[tuple[str, ...]] = ("grammar.txt",)

    alphabet: tuple[str, ...]
    nonterminals: tuple[str, ...]
    rules: tuple[Rule, ...]

    def __post_init__(self) -> None:
        # The parser indexes by the rules without bounds checks.
        symbols = self.symbols
        if not self.nonterminals or not all(symbols) or len(set(symbols)) < len(symbols):
            raise InputError("A grammar needs a start symbol, and its symbols must be distinct, none of them empty.")
        if (size := sum(1 + len(rule.right) for rule in self.rules)) > MAX_SIZE:
            raise InputError(f"The rules hold {size:,} symbols; the limit is {MAX_SIZE:,}.")
        for left, right in self.rules:
            if not self.start <= left < len(symbols) or not all(0 <= symbol < len(symbols) for symbol in right):
                raise InputError("Every rule must rewrite a nonterminal into symbols of the grammar.")

    @classmethod
    def of(
        cls, alphabet: Iterable[str], nonterminals: Iterable[str], rules: Iterable[tuple[str, Sequence[str]]]
    ) -> Self:
        """A grammar whose rules are given by name, as in `("S", "aSb")`."""
        alphabet, nonterminals = tuple(alphabet), tuple(nonterminals)
        index = {symbol: i for i, symbol in enumerate(alphabet + nonterminals)}
        try:
            numbered = [Rule(index[left], tuple(index[symbol] for symbol in right)) for left, right in rules]
        except KeyError as error:
            raise InputError(f"A rule uses {error}, which is no symbol of the grammar.") from None
        return cls(alphabet, nonterminals, tuple(dict.fromkeys(numbered)))

    @classmethod
    def from_json(cls, saved: Mapping[str, Any]) -> Self:
        fields = validated(_Saved, saved)
        return cls.of(fields.alphabet, fields.nonterminals, ((rule.left, rule.right) for rule in fields.rules))

    @property
    def symbols(self) -> tuple[str, ...]:
        return self.alphabet + self.nonterminals

    @property
    def start(self) -> int:
        return len(self.alphabet)

    @property
    def productions(self) -> list[tuple[str, tuple[str, ...]]]:
        """The rules by name."""
        symbols = self.symbols
        return [(symbols[left], tuple(symbols[symbol] for symbol in right)) for left, right in self.rules]

    @cached_property
    def shortest(self) -> list[float]:
        """For each symbol the length of the shortest string that it derives, or infinity (Knuth, 1977)."""
        lengths = [math.inf] * len(self.symbols)
        uses: list[list[int]] = [[] for _ in lengths]
        for i, rule in enumerate(self.rules):
            for symbol in rule.right:
                uses[symbol].append(i)
        unknown = [len(rule.right) for rule in self.rules]
        queue = [(0.0, left) for left, right in self.rules if not right] + [(1.0, i) for i in range(self.start)]
        while queue:
            length, symbol = heapq.heappop(queue)
            if lengths[symbol] == math.inf:
                lengths[symbol] = min(length, 2.0**53)
                for i in uses[symbol]:
                    unknown[i] -= 1
                    if not unknown[i]:
                        heapq.heappush(queue, (sum(lengths[part] for part in self.rules[i].right), self.rules[i].left))
        return lengths

    def trimmed(self) -> Self:
        """Without the rules and nonterminals that take part in deriving no string."""
        rules = [rule for rule in self.rules if all(self.shortest[symbol] < math.inf for symbol in rule.right)]
        reached = [self.start]
        for symbol in reached:
            met = dict.fromkeys(part for left, right in rules if left == symbol for part in right if part > self.start)
            reached += [part for part in met if part not in reached]
        names = [self.symbols[symbol] for symbol in reached]
        kept = replace(self, rules=tuple(rule for rule in rules if rule.left in reached))
        return self.of(self.alphabet, names, kept.productions)

    def classify(self, sample: Strings, budget: int = UNLIMITED) -> np.ndarray:
        """`budget` limits the parser's steps on the whole sample."""
        return self._parse(as_sample(sample, self.alphabet), budget)[0]

    def viable(self, sample: Sample) -> np.ndarray:
        """For each string, the length of its longest prefix that can be completed to a member."""
        return self._parse(sample, UNLIMITED)[1]

    def _parse(self, sample: Sample, budget: int) -> tuple[np.ndarray, np.ndarray]:
        index, foreign = {symbol: i for i, symbol in enumerate(self.alphabet)}, len(self.symbols)
        columns = np.array([index.get(symbol, foreign) for symbol in sample.alphabet], np.int32)
        return parse(self._dots, columns[sample.symbols], sample.bounds, budget)

    @cached_property
    def _dots(self) -> Dots:
        # A rule that can never be finished would keep dead prefixes alive.
        grammar = self.trimmed()
        rules, symbols = sorted(grammar.rules), len(grammar.symbols)
        ahead = [grammar.start, ~symbols, *(symbol for left, right in rules for symbol in (*right, ~left))]
        return Dots(
            np.array(ahead, np.int32),
            (2 + bounds_of([len(rule.right) + 1 for rule in rules])).astype(np.int32),
            np.searchsorted([rule.left for rule in rules], np.arange(symbols + 1)),
            np.array(grammar.shortest) == 0,
            grammar.start,
        )

    def python(self) -> str:
        return _PYTHON

    def text(self) -> str:
        """The rules, a line for each nonterminal, in the form that `task=cfg` reads."""
        plain = all(len(t) == 1 and t.isprintable() and not t.isupper() and t not in _SYNTAX for t in self.alphabet)
        names = [*(self.alphabet if plain else map(_quoted, self.alphabet)), *map(printable, self.nonterminals)]
        sides: dict[int, list[str]] = {}
        for left, right in sorted(self.rules, key=lambda rule: rule.left):
            sides.setdefault(left, []).append(" ".join(names[symbol] for symbol in right) or "ε")
        return "\n".join(f"{names[left]} → {' | '.join(options)}" for left, options in sides.items())

    def describe(self) -> str:
        if not self.rules:
            return "Grammar with no rules: it accepts no string"
        return f"Grammar with {counted(len(self.rules), 'rule')}:\n{self.text()}"

    def to_json(self) -> dict[str, Any]:
        rules = [{"left": left, "right": list(right)} for left, right in self.productions]
        return {"alphabet": list(self.alphabet), "nonterminals": list(self.nonterminals), "rules": rules}

    def dot(self) -> str:
        """The picture lists the rules."""
        lines = (self.text() or "No rules").split("\n")
        label = "\n+ ".join(f'"{drawing.escaped(line)}\\l"' for line in lines)
        return f'digraph grammar {{\nrules [shape=plaintext, fontname="Helvetica", label={label}];\n}}\n'

    def files(self) -> dict[str, bytes]:
        return super().files() | {"grammar.txt": (self.text() + "\n").encode(errors="backslashreplace")}


def _quoted(terminal: str) -> str:
    return '"' + one_line(terminal.replace("\\", "\\\\").replace('"', '\\"')) + '"'
