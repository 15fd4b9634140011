"""Signs that a sample's language is another than that of its shortest machine. Without any, exceptions are noise.

The thresholds were set on the tuning samples of benchmarks/verdicts.py.
"""

import math
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from typing import ClassVar

import numpy as np

from evogi.engine.coverage import growing, lone_share
from evogi.engine.independence import Association, strongest_association
from evogi.engine.leaderboard import Leaderboard
from evogi.kernels.random import generator
from evogi.machines import Machine
from evogi.samples.copies import agreed, first_copies, in_majority
from evogi.samples.sample import NEGATIVE, Sample

GROWING = (
    "It is still growing with the sample, as longer strings keep needing new states. The language may not be regular."
)

_SIGNIFICANT = 0.025
"""So often do independent mistakes show a pattern, and go unnamed."""
_CHEAP_BITS, _HALVING_BITS = 20.0, 5.0
"""Exceptions that cost less than the first to build in may as well be rules. Beyond it, the odds of that halve with
each of the second."""
_BITS_PER_MISTAKE = 10.0
"""Exceptions that cost so much each to build in have nothing in common, whatever a second search made of them."""
_SAME_LANGUAGE = 0.1
"""Two machines that differ on fewer strings than this share of the exceptions blame much the same lines."""
_MOST_NOISE, _BITS_PER_STRING = 0.15, 0.2
"""A larger share of exceptions is put down to noise only if the machine saves so much on each string."""
_EXPECTED_CONFLICTS = 7.0
"""None turns up once in a thousand samples."""
_MOST_LONE = 0.05
_FEWEST_OUTLIERS = 3


@dataclass(frozen=True)
class Diagnostics:
    full: Leaderboard
    training: Leaderboard | None
    saving: float
    seed: int
    outgrown: bool
    """Whether the second search's machine fails on the longest strings."""
    judged: ClassVar[str] = "strings"

    def doubts(self) -> Iterator[str]:
        """Each as a sentence."""
        if self.growing:
            yield GROWING
        if (own := self._machine.doubts(self._evidence)) is not None:
            yield from own
        elif not self._confirmed and (share := lone_share(self._machine, self._evidence)) > _MOST_LONE:
            yield f"{share:.0%} of the strings take an arc that no other takes, so fresh ones will need new arcs."
        if self._wrong.any():
            yield from self.of_labels() if self._labelled else self._of_outliers()

    @cached_property
    def growing(self) -> bool:
        return self.outgrown or growing(self._machine, self._evidence)

    def of_labels(self) -> Iterator[str]:
        """Those that its exceptions give, which it must have."""
        exceptions, strings = int(self._wrong.sum()), len(self._wrong)
        extra = next((each.bits for each in self.full.hypotheses if not each.errors), math.inf) - self.full.leader.bits
        association = self._association(generator(self.seed, "shuffled exceptions"))
        if association.chance <= _SIGNIFICANT:
            yield f"Its exceptions go with the strings' {association.subject}, as mistakes in the labels would not."
        elif association.chance <= 2 ** min((_CHEAP_BITS - extra) / _HALVING_BITS, 0):
            yield f"Fitting every label takes only {extra:.0f} bits more, so the exceptions may follow a rare rule."
        if self._disputed > _SAME_LANGUAGE * exceptions and not _BITS_PER_MISTAKE * exceptions <= extra < math.inf:
            yield f"A second search, on part of the sample, judges {self._disputed:,} of the {self.judged} otherwise."
        if exceptions > _MOST_NOISE * strings and self.saving < _BITS_PER_STRING * strings:
            yield "It explains too little of the labels for the rest to be put down to mistakes."
        if self._expected_conflicts() > _EXPECTED_CONFLICTS:
            yield "Copies of a string always have the same label, as they would not if labels were mistaken so often."

    def _of_outliers(self) -> Iterator[str]:
        """With accepted strings alone, a mistake is an odd string by its nature. Several lone ones are blamed."""
        sample, rng = self.full.sample, generator(self.seed, "shuffled exceptions")
        outliers = int(self._wrong.sum())
        if outliers < _FEWEST_OUTLIERS:
            yield "The strings that it rejects are too few to tell mistakes from a rare rule."
        elif np.count_nonzero(~self._machine.right(sample)) > (1 + _SAME_LANGUAGE) * outliers:
            yield "Some strings that it rejects occur more than once, as mistakes seldom do."
        elif strongest_association(self._machine, self._different, rng, only="length").chance <= _SIGNIFICANT:
            yield "The strings that it rejects are of unusual lengths, and may follow a rule that was not found."
        elif self._disputed > _SAME_LANGUAGE * outliers:
            yield f"A second search, on part of the sample, judges {self._disputed:,} of the strings otherwise."

    def _association(self, rng: np.random.Generator) -> Association:
        return strongest_association(self._machine, self._different, rng)

    def _expected_conflicts(self) -> float:
        """How many copies noise would have set against the others, where none is."""
        sample = self.full.sample
        if not in_majority(sample).all():
            return 0.0
        copies, accepted = first_copies(sample), self._machine.classify(self._different)
        rates = np.bincount(accepted, self._wrong, 2) / np.maximum(np.bincount(accepted, minlength=2), 1)
        repeated = sample.take(np.bincount(copies)[copies] > 1)
        return float(rates[self._machine.classify(repeated).astype(np.int64)].sum())

    @property
    def _machine(self) -> Machine:
        return self.full.leader.machine

    @cached_property
    def _labelled(self) -> bool:
        return bool((self.full.sample.labels == NEGATIVE).any())

    @cached_property
    def _different(self) -> Sample:
        return agreed(self.full.sample)

    @property
    def _evidence(self) -> Sample:
        """Where all strings are accepted, each copy counts."""
        return self._different if self._labelled else self.full.sample

    @cached_property
    def _wrong(self) -> np.ndarray:
        return ~self._machine.right(self._different)

    @property
    def _confirmed(self) -> bool:
        return self.training is not None and self.training.agrees_with(self.full)

    @cached_property
    def _disputed(self) -> int:
        """The strings on which the second search's machine differs."""
        if self.training is None:
            return 0
        return int(np.count_nonzero(~self.training.leader.machine.right(self._different) != self._wrong))
