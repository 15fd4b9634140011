"""Labelled strings for a grammar: members, and strings that nearly are."""

from collections.abc import Sequence
from itertools import product

import numpy as np

from evogi.automata.grammar import Grammar
from evogi.samples import Sample
from evogi.samples.sample import bounds_of
from evogi_tasks.context_free.members import Members

_SURPLUS = 8
"""Draws for each string wanted, since some repeat and some land on the other side."""
_RANDOM_SHARE, _SECOND_SLIP = 0.125, 0.25


def labelled(grammar: Grammar, strings: Sequence[Sequence[int] | np.ndarray]) -> Sample:
    symbols = np.concatenate([np.zeros(0), *strings])
    sample = Sample(grammar.alphabet, symbols, bounds_of(list(map(len, strings))), np.zeros(len(strings)))
    return Sample(grammar.alphabet, sample.symbols, sample.bounds, grammar.classify(sample))


def by_length(grammar: Grammar, longest: int, count: int, rng: np.random.Generator) -> Sample:
    """Distinct strings in random order: all of a length that has few, and otherwise a surplus over `count`."""
    members, size = Members(grammar, longest), len(grammar.alphabet)
    drawn = _rows(members.draw(np.repeat(members.lengths, _SURPLUS * count), rng))
    few = [string for n in range(longest + 1) if size**n <= count for string in product(range(size), repeat=n)]
    misses = [string for string in _near_misses(drawn, size, rng) if len(string) <= longest]
    distinct = list(dict.fromkeys([*few, *(tuple(string.tolist()) for string in (*drawn, *misses))]))
    return labelled(grammar, distinct).take(rng.permutation(len(distinct)))


def long_strings(grammar: Grammar, count: int, shortest: int, longest: int, rng: np.random.Generator) -> Sample:
    """Members with lengths spread evenly over this range, and as many near misses, of which some are members too.

    If no member is that long, shorter ones are used.
    """
    members = Members(grammar, longest)
    lengths = members.lengths[members.lengths >= shortest]
    drawn = _rows(members.draw(rng.choice(lengths if len(lengths) else members.lengths, (count + 1) // 2), rng))
    misses = [string[:longest] for string in _near_misses(drawn, len(grammar.alphabet), rng)]
    return labelled(grammar, (drawn + misses)[:count])


def _rows(sample: Sample) -> list[np.ndarray]:
    return np.split(sample.symbols, sample.bounds[1:-1])


def _near_misses(members: list[np.ndarray], size: int, rng: np.random.Generator) -> list[np.ndarray]:
    """Each member with a slip or two or, now and then, a random string of its length."""
    misses = []
    for member, draw, other in zip(members, rng.random(len(members)), rng.permutation(len(members)), strict=True):
        string = rng.integers(size, size=len(member)) if draw < _RANDOM_SHARE else member
        for _ in range(1 + (draw > 1 - _SECOND_SLIP)):
            string = _slip(string, members[other], size, rng.random(4).tolist())
        misses.append(string)
    return misses


def _slip(string: np.ndarray, other: np.ndarray, size: int, draws: list[float]) -> np.ndarray:
    """`string` with one slip, which four uniform draws decide."""
    i, j = sorted(int(draw * (len(string) + 1)) for draw in draws[:2])
    place = int(draws[0] * (len(string) + 1))
    before, after, symbol = string[:place], string[place:], np.array([int(draws[2] * size)])
    slips = (
        (before, symbol, after),
        (before, after[1:]),
        (before, (after[:1] + 1 + int(draws[2] * (size - 1))) % size, after[1:]),
        (before, after[1:2], after[:1], after[2:]),
        (string[:i], string[i:j][::-1], string[j:]),
        (before, other[int(draws[2] * len(other)) :]),
        (before, other, after),
        (string, other),
    )
    return np.concatenate(slips[int(draws[3] * len(slips))])
