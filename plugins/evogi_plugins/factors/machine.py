"""A Boolean combination of factors. It is priced by its parts, of which its DFA would be the product."""

import math
import string
from collections import Counter
from collections.abc import Hashable, Mapping
from dataclasses import dataclass
from functools import cached_property
from typing import Annotated, Any, ClassVar, Self

import numpy as np
from pydantic import BaseModel, ConfigDict, Field, model_validator

from evogi.automata.dfa import Dfa
from evogi.machines import Machine
from evogi.machines.base import source_of
from evogi.machines.drawing import escaped
from evogi.machines.loading import validated
from evogi.samples.sample import Sample
from evogi.samples.strings import Strings, as_sample
from evogi.samples.text import are_characters
from evogi_plugins.factors import plain
from evogi_plugins.factors.code import LONGEST, MOST_FACTORS, MOST_TIMES, NOVELTY, shape_bits, tier_bits

_MOST_STATES = 5000
_FEW_WITNESSES = 5
_NAMES = string.ascii_uppercase
_ENTRY = "\n\ndef accepts(symbols):\n    return satisfied(MACHINE, list(symbols))\n"


class Factor(BaseModel):
    """Its parts occur in order, with anything between them."""

    model_config = ConfigDict(extra="forbid", frozen=True, defer_build=True)

    parts: list[Annotated[list[str], Field(min_length=1)]] = Field(min_length=1)
    opens: bool = False
    closes: bool = False
    """Whether it must stand at the string's start, or at its end."""
    on_tier: bool = False
    """Whether symbols outside the tier are skipped."""
    least: int = Field(1, ge=1, le=MOST_TIMES)
    overlaps: bool = False
    """Whether occurrences may share symbols."""

    @property
    def symbols(self) -> list[str]:
        return [symbol for part in self.parts for symbol in part]


class Design(BaseModel):
    model_config = ConfigDict(frozen=True, defer_build=True)

    alphabet: list[Annotated[str, Field(min_length=1)]] = Field(max_length=4096)
    tier: list[str]
    factors: list[Factor] = Field(max_length=MOST_FACTORS)
    cases: list[list[bool | None]] = Field(max_length=2**MOST_FACTORS)
    """A string is accepted if it fits one: it has the factors that are true there, and lacks those that are false."""

    @model_validator(mode="after")
    def _check(self) -> Self:
        if len(set(self.alphabet)) < len(self.alphabet) or not set(self.tier) <= set(self.alphabet):
            raise ValueError("the symbols of the alphabet must be distinct, and include those of the tier")
        if any(len(case) != len(self.factors) for case in self.cases):
            raise ValueError("each case needs true, false or null for each factor")
        for number, factor in enumerate(self.factors):
            if not set(factor.symbols) <= set(self.tier if factor.on_tier else self.alphabet):
                raise ValueError(f"factor {number} has a symbol outside its tier or the alphabet")
            if len(factor.symbols) > LONGEST or (factor.least > 1 and (factor.opens or factor.closes)):
                raise ValueError(f"factor {number} has over {LONGEST} symbols, or is counted though it is anchored")
        return self


@dataclass(frozen=True, eq=False)
class Factors(Machine):
    """Which factors and subsequences a string must have or lack, as in the locally and piecewise testable languages."""

    kind: ClassVar[str] = "factors"
    narrowed: ClassVar[bool] = True

    design: Design

    @cached_property
    def alphabet(self) -> tuple[str, ...]:  # type: ignore[override]
        return tuple(self.design.alphabet)

    def to_json(self) -> dict[str, Any]:
        return self.design.model_dump(exclude_defaults=True)

    @classmethod
    def from_json(cls, saved: Mapping[str, Any]) -> Self:
        return cls(validated(Design, saved))

    def classify(self, sample: Strings) -> np.ndarray:
        known, accepted = as_sample(sample, self.alphabet).over(self.alphabet)
        accepted[accepted] = self._verdicts(self._found(known))
        return accepted

    def describe(self) -> str:
        names, spacer = _NAMES, "" if are_characters(self.alphabet) else " "
        lines = [f"{names[i]}: {_wording(factor, spacer)}" for i, factor in enumerate(self.design.factors)]
        if any(factor.on_tier for factor in self.design.factors):
            lines.append(f"On the tier, every symbol is skipped but {' '.join(self.design.tier)}")
        cases = [
            " and ".join(f"{'' if has else 'not '}{names[i]}" for i, has in enumerate(case) if has is not None)
            for case in self.design.cases
        ]
        rule = " or ".join(f"({case})" if " and " in case and cases[1:] else case or "always" for case in cases)
        return "\n  ".join([f"Factors. A string is accepted if: {rule or 'never'}", *lines])

    def dot(self) -> str:
        label = "".join(f"{escaped(line)}\\l" for line in self.describe().split("\n"))
        return f'digraph factors {{\nrule [shape=box, fontname="Helvetica", label="{label}"];\n}}\n'

    def python(self) -> str:
        return f"{source_of(plain)}\n{_ENTRY}"

    def bits(self) -> float:
        """A symbol that has been used is cheaper to use again."""
        design, used, total = self.design, Counter[str](), 0.0
        for factor in design.factors:
            plain_form = not (factor.opens or factor.closes)
            total += shape_bits(len(factor.symbols), len(factor.parts) - 1, factor.least, plain_form)
            for symbol in factor.symbols:
                total -= math.log2((used[symbol] + NOVELTY / len(self.alphabet)) / (used.total() + NOVELTY))
                used[symbol] += 1
        if tiered := {symbol for factor in design.factors if factor.on_tier for symbol in factor.symbols}:
            total += tier_bits(len(set(design.tier) - tiered), len(self.alphabet) - len(tiered))
        return total + 1 + len(design.cases) * (1 + len(design.factors) * math.log2(3))

    def doubts(self, sample: Sample) -> list[str]:
        """A part that few strings speak for is likely to be near the truth at best, and to have fellows unseen."""
        found, decided = self.decisive(sample)
        fewest = zip(_NAMES, np.minimum((decided & found).sum(axis=1), (decided & ~found).sum(axis=1)), strict=False)
        sentence = "Only {} of the strings show what difference the factor {} makes."
        return [sentence.format(count, name) for name, count in fewest if count < _FEW_WITNESSES]

    def decisive(self, sample: Sample) -> tuple[np.ndarray, np.ndarray]:
        """For each factor and string: whether it is there, and whether the verdict hangs on that."""
        found = self._found(sample.over(self.alphabet)[0])
        flipped = [self._verdicts(found ^ flip) for flip in np.eye(len(found), dtype=np.bool_)[:, :, None]]
        return found, np.array(flipped, np.bool_).reshape(found.shape) != self._verdicts(found)

    def key(self) -> Hashable:
        """Its language, where its DFA can be had."""
        return (self.kind, self._product.key()) if self._product else super().key()

    def sizes(self) -> dict[str, int]:
        return {"factors": len(self.design.factors)} | (self._product.sizes() if self._product else {})

    def regular(self) -> Dfa | None:
        return self._product

    def comparable(self, other: Machine) -> bool:
        return self._product is not None and other.regular() is not None

    def counterexample(self, other: Any) -> tuple[str, ...] | None:
        return self._product.counterexample(other.regular()) if self._product else super().counterexample(other)

    def _found(self, known: Sample) -> np.ndarray:
        return np.array([dfa.classify(known) for dfa in self._dfas], np.bool_).reshape(len(self._dfas), len(known))

    def _verdicts(self, found: np.ndarray) -> np.ndarray:
        """For each column of whether each factor is there."""
        verdicts = np.zeros(found.shape[1], np.bool_)
        for case in self.design.cases:
            rows = [i for i, has in enumerate(case) if has is not None]
            verdicts |= (found[rows] == np.array([case[i] for i in rows], np.bool_)[:, None]).all(axis=0)
        return verdicts

    @cached_property
    def _dfas(self) -> list[Dfa]:
        return [_dfa_of(factor, self.design) for factor in self.design.factors]

    @cached_property
    def _product(self) -> Dfa | None:
        """None past the limit of states."""
        tables = [dfa.transitions for dfa in self._dfas] or [np.zeros((1, len(self.alphabet)), np.int32)]
        _, firsts, columns = np.unique(np.vstack(tables), axis=1, return_index=True, return_inverse=True)
        states, rows = [(0,) * len(tables)], []
        numbers = {states[0]: 0}
        for state in states:
            if len(states) > _MOST_STATES:
                return None
            targets = list(
                zip(*(table[own, firsts].tolist() for table, own in zip(tables, state, strict=True)), strict=True)
            )
            for target in targets:
                if numbers.setdefault(target, len(states)) == len(states):
                    states.append(target)
            rows.append([numbers[target] for target in targets])
        found = [dfa.accepting[own] for dfa, own in zip(self._dfas, np.array(states).T, strict=False)]
        accepting = self._verdicts(np.array(found, np.bool_).reshape(len(found), len(states)))
        return Dfa(self.alphabet, np.array(rows, np.int32)[:, columns.ravel()], accepting).minimised()


def _dfa_of(factor: Factor, design: Design) -> Dfa:
    """Symbols that the factor does not name act alike, but for whether they are on the tier."""
    saved, named, tier = factor.model_dump(), set(factor.symbols), set(design.tier)
    classes = [(symbol in named and symbol, symbol in tier) for symbol in design.alphabet]
    examples = dict(zip(classes, design.alphabet, strict=True))
    states, rows = [plain.START], []
    numbers: dict[tuple, int] = {plain.START: 0}
    for state in states:
        targets = {kind: plain.advanced(saved, design.tier, state, symbol) for kind, symbol in examples.items()}
        for target in targets.values():
            if numbers.setdefault(target, len(states)) == len(states):
                states.append(target)
        rows.append([numbers[targets[kind]] for kind in classes])
    accepting = np.array([plain.holds(saved, state) for state in states])
    return Dfa(tuple(design.alphabet), np.array(rows), accepting).minimised()


def _wording(factor: Factor, spacer: str) -> str:
    text = " … ".join(map(spacer.join, factor.parts))
    verb = ("has", "ends with", "starts with", "is")[2 * factor.opens + factor.closes]
    times = f" {factor.least} times or more" + ", overlapping or not" * factor.overlaps
    return f"it {verb} {text}" + times * (factor.least > 1) + " on the tier" * factor.on_tier
