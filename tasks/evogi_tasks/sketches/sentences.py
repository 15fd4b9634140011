"""Sentences as strings of word classes, the kind of data that HODYNE was tried on (Wyard and Nightingale, 1990)."""

import functools

import numpy as np
from pydantic import Field

from evogi.automata.grammar import Grammar
from evogi.automata.members import Members
from evogi.kernels.random import generator
from evogi.options import Choice, Table
from evogi.samples import Sample
from evogi_tasks import strings
from evogi_tasks.classification import Classifying

_RULES = {"S": "NV", "N": "dM dMP dMR", "M": "n aM", "V": "v vN vNP", "P": "pN", "R": "wV wNv"}
_LONGEST = 18
_SURPLUS = 8
"""Draws for each string wanted, as many repeat."""


class Sentences(Classifying):
    """Toy English over word classes: determiner, adjective, noun, verb, preposition and "who" (d, a, n, v, p, w)."""

    name = "sentences"
    count: int = Field(2000, ge=10, le=5000, description="Positive training strings, and as many negative ones.")
    errors: int = Field(
        0, ge=0, le=_LONGEST, description="Random edits that turn a sentence into a negative string. 0: random strings."
    )

    def training(self, stage: int, seed: int) -> Sample:
        return _split(self.count, self.errors, seed)[0]

    def test(self, seed: int) -> Sample:
        return _split(self.count, self.errors, seed)[1]

    def target(self, seed: int) -> Grammar:
        return _grammar()

    def defaults(self, choice: Choice) -> Table:
        return {"model": "hodyne"}


@functools.cache
def _grammar() -> Grammar:
    return Grammar.of("adnpvw", _RULES, [(left, right) for left, rights in _RULES.items() for right in rights.split()])


@functools.lru_cache(4)
def _split(count: int, errors: int, seed: int) -> tuple[Sample, Sample]:
    """A training and a test sample with no string in common."""
    grammar, rng = _grammar(), generator(seed, "sentences")
    members = Members(grammar, _LONGEST)
    drawn = members.draw(rng.choice(members.lengths, 2 * _SURPLUS * count), rng)
    positives = _some(drawn, 2 * count, rng)
    others = positives.take(np.tile(np.arange(len(positives)), 2))
    for _ in range(errors):
        others = strings.near_misses(others, rng)
    others = others if errors else strings.random_strings(grammar.alphabet, others.lengths, rng)
    others = strings.labelled(others, grammar.classify(others))
    both = strings.joined(positives, _some(others.take(others.labels == 0), len(positives), rng))
    return both.take(np.arange(0, len(both), 2)), both.take(np.arange(1, len(both), 2))


def _some(sample: Sample, count: int, rng: np.random.Generator) -> Sample:
    distinct = strings.distinct(sample)
    return distinct.take(rng.permutation(len(distinct))[:count])
