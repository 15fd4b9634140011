"""The shortest decision tree over some factors, found exactly by going through every subcube.

A subcube is numbered in base 3, with a digit for each factor: 0 if strings lack it, 1 if they have it, 2 if either.
"""

import math
from collections.abc import Iterator
from typing import NamedTuple, Self

import numpy as np

from evogi.kernels.compile import inline, leaf
from evogi_plugins.factors.code import MOST_FACTORS

LEAF = -1
_EITHER = 2
_NODE_BITS = 1.5


class Cubes(NamedTuple):
    halves: np.ndarray
    wholes: np.ndarray
    """log₂ Γ(n + ½) and log₂ n!, for Krichevsky and Trofimov's code of a leaf's labels."""
    digits: np.ndarray
    counts: np.ndarray
    """Of the rejected and the accepted strings in each."""
    bits: np.ndarray
    splits: np.ndarray
    """Of the best tree for each, and the factor at its root."""

    @classmethod
    def for_strings(cls, strings: int) -> Self:
        halves, wholes = (np.array([math.lgamma(n + x) for n in range(strings + 1)]) / math.log(2) for x in (0.5, 1))
        cubes = 3**MOST_FACTORS
        digits = np.arange(cubes)[:, None] // 3 ** np.arange(MOST_FACTORS) % 3
        return cls(halves, wholes, digits, np.zeros((cubes, 2), np.int64), np.zeros(cubes), np.zeros(cubes, np.int64))

    def accepting(self, factors: int, cube: int | None = None) -> Iterator[list[bool | None]]:
        """After `fit`: the leaves in which most strings are accepted."""
        cube = 3**factors - 1 if cube is None else cube
        if (split := self.splits[cube]) != LEAF:
            for below in (2, 1):
                yield from self.accepting(factors, cube - below * 3**split)
        elif self.counts[cube, 1] > self.counts[cube, 0]:
            yield [None if digit == _EITHER else bool(digit) for digit in self.digits[cube, :factors]]


@inline
def _ones(word: np.uint64) -> int:
    """LLVM knows this for the one instruction that it is."""
    count = 0
    while word:
        word &= word - np.uint64(1)
        count += 1
    return count


@leaf
def fit(cubes: Cubes, found: np.ndarray, factors: int, labels: np.ndarray) -> float:
    """The bits of the best tree and of the labels, given the strings in which each factor is `found`."""
    counts, total = cubes.counts, 3**factors
    for cube in range(total):
        first, step, best, split = -1, 1, math.inf, LEAF
        for i in range(factors):
            if cubes.digits[cube, i] == _EITHER:
                first, both = step, cubes.bits[cube - step] + cubes.bits[cube - 2 * step]
                best, split = (both, i) if both < best else (best, split)
            step *= 3
        if first < 0:
            no = yes = 0
            for w in range(labels.shape[1]):
                inside = ~np.uint64(0)
                for i in range(factors):
                    inside &= found[i, w] ^ (np.uint64(cubes.digits[cube, i]) - np.uint64(1))
                no, yes = no + _ones(inside & labels[0, w]), yes + _ones(inside & labels[1, w])
        else:
            no = counts[cube - first, 0] + counts[cube - 2 * first, 0]
            yes = counts[cube - first, 1] + counts[cube - 2 * first, 1]
        alone = cubes.wholes[no + yes] + 2 * cubes.halves[0] - cubes.halves[no] - cubes.halves[yes]
        counts[cube, 0], counts[cube, 1] = no, yes
        cubes.bits[cube], cubes.splits[cube] = _NODE_BITS + min(alone, best), LEAF if alone <= best else split
    return cubes.bits[total - 1]


@leaf
def misjudges(cubes: Cubes, found: np.ndarray, factors: int, string: int, accepted: bool) -> bool:
    """After `fit`: whether the string is in the minority of its leaf."""
    cube = 3**factors - 1
    while cubes.splits[cube] != LEAF:
        has = found[cubes.splits[cube], string >> 6] >> np.uint64(string & 63) & np.uint64(1)
        cube -= (1 if has else 2) * 3 ** cubes.splits[cube]
    return (cubes.counts[cube, 1] > cubes.counts[cube, 0]) != accepted
