"""Whether a machine's differences from a black box are stray answers, or show that its rule is another.

Stray answers fall on any string alike, however it was chosen. So no way of choosing strings finds more of them than the
others do, not even asking about the neighbours of those already found. Accepted and rejected strings are compared
apart, since a box may err on one side only.
"""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Self

import numpy as np

from evogi.machines import Machine
from evogi.queries.asking import Purpose
from evogi.samples.sample import POSITIVE, Sample

_SIGNIFICANT = 2e-4
"""For each of some twenty comparisons, by Fisher's exact test."""
_MOST_NOISE, _FEWEST_NEIGHBOURS = 0.15, 30
_CROWDS = {
    Purpose.FOLLOW_UP: "among the neighbours of other differences",
    Purpose.RANDOM: "among random strings",
    Purpose.SKEWED: "among strings with long runs or few different symbols",
    Purpose.MEMBER: "among strings that it accepts",
    Purpose.NEAR_MISS: "among near misses of strings that it accepts",
    Purpose.ARC: "among strings that test its arcs",
    Purpose.RIVALRY: "where another machine disagrees with it",
    Purpose.VARIANT: "among variants of other strings",
    Purpose.SURVEY: "among short and simple strings",
}


@dataclass(frozen=True)
class Differences:
    """Each array has a place for each answer."""

    wrong: np.ndarray
    accepted: np.ndarray
    """By the machine."""
    purposes: np.ndarray
    fresh: np.ndarray
    """Asked after the machine was found."""
    longer: np.ndarray
    """Than any that is learned from."""

    @classmethod
    def of(cls, machine: Machine, answers: Sample, purposes: np.ndarray, since: int, learned: np.ndarray) -> Self:
        accepted, fresh = machine.classify(answers), np.arange(len(answers)) >= since
        return cls(accepted != (answers.labels == POSITIVE), accepted, purposes, fresh, ~learned)

    def signs(self) -> Iterator[str]:
        """Of a wrong rule for the lengths that are learned from, each as a sentence."""
        usual = ~self.longer
        for purpose, where in _CROWDS.items():
            if self._crowd(self.purposes == purpose, usual):
                yield f"Its differences from the box crowd {where}, as stray answers would not."
                break
        else:
            if self._crowd(self.fresh, usual):
                yield "It differs from the box more on fresh strings than on those that it was learned from."
        if np.count_nonzero(self.wrong & usual) > _MOST_NOISE * np.count_nonzero(usual):
            yield "It differs from the box too often for that to be put down to stray answers."

    @property
    def outgrown(self) -> bool:
        """Whether it fails more on longer strings than on the others."""
        return self._crowd(self.longer, np.ones_like(self.longer))

    @property
    def unexplored(self) -> bool:
        """Whether too few neighbours of its errors were asked for `signs` to show a rule."""
        return bool(self.wrong.any() and np.count_nonzero(self.purposes == Purpose.FOLLOW_UP) < _FEWEST_NEIGHBOURS)

    def _crowd(self, group: np.ndarray, among: np.ndarray) -> bool:
        from scipy.stats import hypergeom

        for side in (among & self.accepted, among & ~self.accepted):
            total, wrong, size, inside = (
                np.count_nonzero(side & mask) for mask in (side, self.wrong, group, group & self.wrong)
            )
            if inside * total > wrong * size and hypergeom.sf(inside - 1, total, wrong, size) < _SIGNIFICANT:
                return True
        return False
