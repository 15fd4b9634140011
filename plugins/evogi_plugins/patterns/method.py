"""The search for a pattern."""

import math
from collections import Counter
from collections.abc import Iterator

import numpy as np

from evogi.inference import Work
from evogi.kernels.random import generator
from evogi.machines import Machine
from evogi.methods import Attempt, Finding, Method, Outlook, Plan
from evogi.samples.sample import NEGATIVE, POSITIVE, Sample
from evogi.samples.text import are_characters
from evogi_plugins.patterns.classes import DIGITS
from evogi_plugins.patterns.doubts import company, texts
from evogi_plugins.patterns.fields import Bag
from evogi_plugins.patterns.machine import Pattern
from evogi_plugins.patterns.selection import shortest
from evogi_plugins.patterns.suspects import most_alike

_FEWEST_DIGITS, _FEWEST_LETTERS, _MOST_SYMBOLS, _FEWEST_STRINGS = 7, 10, 1000, 5
_LONGEST = 200
"""Symbols in a string that is looked at. Half of the accepted ones must be no longer."""
_DRAWN, _ADDED, _PASSES = 150, 40, 4
"""Strings of a larger sample to begin with, and how many that the pattern misses are added, up to so many times."""
_ROUNDS, _MOST_REJECTED = 3, 5000
_FEWEST_BITS = 40.0
"""A DFA that gives every label in so few is shorter than a pattern that says anything."""


class Patterns(Method):
    """Cuts the accepted strings into fields, and gives each a class of characters and a range of lengths."""

    name = "patterns"
    title = "cutting the strings into fields"
    wave = 2

    def plan(self, outlook: Outlook) -> Plan:
        """It would find the same again, unless its work ran out. More is worth it only if a pattern leads."""
        again = "cut short" in outlook.memos and isinstance(outlook.best[0].machine, Pattern)
        wanted = outlook.round == 0 or (again and outlook.round < _ROUNDS)
        wanted = wanted and suits(outlook.sample)
        return Plan((float(wanted),), hopeful=wanted and outlook.conclusive and outlook.best[0].bits > _FEWEST_BITS)

    def search(self, attempt: Attempt) -> Iterator[Finding]:
        """Only one is offered: by labels alone, the judge would take a shorter pattern that lets more through."""
        pattern = find_pattern(attempt.sample, attempt.work, attempt.parts.seed)
        attempt.kept.append("done" if attempt.work.left else "cut short")
        if pattern:
            yield from (Finding(pattern), Finding(pattern.regular()))

    def extend(self, machine: Machine, attempt: Attempt) -> Machine:
        """What the whole sample gives, for the same reason."""
        pattern = find_pattern(attempt.sample, attempt.work, attempt.parts.seed)
        return pattern if pattern and attempt.work.left else attempt.inference.guess(attempt.sample)


def suits(sample: Sample) -> bool:
    """Whether the strings are of characters, among which are enough digits or letters for a class to pay."""
    if not _FEWEST_DIGITS <= len(sample.alphabet) <= _MOST_SYMBOLS or not are_characters(sample.alphabet):
        return False
    accepted = sample.take(sample.labels == POSITIVE)
    seen = {sample.alphabet[symbol] for symbol in np.flatnonzero(np.bincount(accepted.symbols))}
    varied = len(seen & DIGITS) >= _FEWEST_DIGITS or sum(map(str.isalnum, seen)) >= _FEWEST_LETTERS
    return varied and len(accepted) >= _FEWEST_STRINGS and bool(np.median(accepted.lengths) <= _LONGEST)


def find_pattern(sample: Sample, work: Work, seed: int = 0) -> Pattern | None:
    rng = generator(seed, "strings for a pattern")
    usable = rng.permutation(np.flatnonzero((sample.labels == POSITIVE) & (sample.lengths <= _LONGEST)))
    rejected = sample.take(rng.permutation(np.flatnonzero(sample.labels == NEGATIVE))[:_MOST_REJECTED])
    drawn, pattern = usable[:_DRAWN], None
    for _ in range(_PASSES):
        pattern = shortest(_bag(sample, drawn), rejected, work) or pattern
        if not (pattern and work.left and len(missed := _missed(pattern, sample, np.setdiff1d(usable, drawn)))):
            break
        work.spent += len(sample.symbols)
        drawn = np.concatenate([drawn, rng.permutation(missed)[:_ADDED]])
    return pattern and pattern.canonical(sample.alphabet)


def _missed(pattern: Pattern, sample: Sample, rows: np.ndarray) -> np.ndarray:
    """Those of `rows` that it rejects, and that look lawful: they only pass the end of a range, or have company."""
    verdicts = pattern.classify(sample.take(rows))
    rejected = sample.take(rows[~verdicts])
    alike = company(list(map("".join, rejected)), texts(sample.take(rows[verdicts])))
    return rows[~verdicts][pattern.widened().classify(rejected) | (np.array(alike) > most_alike(len(rows)))]


def _bag(sample: Sample, rows: np.ndarray) -> Bag:
    """Copies are evidence, unless the whole file was repeated."""
    copies = Counter("".join(sample.string(row)) for row in rows)
    common = math.gcd(*copies.values())
    return {string: copies[string] // common for string in sorted(copies)}
