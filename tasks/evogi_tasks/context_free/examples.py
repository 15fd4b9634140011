"""Labelled strings for a grammar: members, and strings that nearly are."""

import numpy as np

from evogi.automata.grammar import Grammar
from evogi.automata.members import Members
from evogi.errors import InputError
from evogi.samples import Sample
from evogi.samples.sample import gather
from evogi_tasks import strings

_SURPLUS = 8
"""Draws for each string wanted, since some repeat and some land on the other side."""
_BUDGET = 2**31
"""The parser's steps in labelling one sample: some seconds."""
_WHOLE = 0.3
"""How often a splice takes the whole of a string."""


def by_length(grammar: Grammar, longest: int, count: int, rng: np.random.Generator) -> Sample:
    """Distinct strings in random order: all of a length that has up to `count`, and otherwise a surplus."""
    members = Members(grammar, longest)
    drawn = _drawn(members, np.repeat(members.lengths, _SURPLUS * count), rng)
    few = sum(len(grammar.alphabet) ** n <= count for n in range(longest + 1))
    random = strings.random_strings(grammar.alphabet, np.repeat(np.arange(longest + 1), count), rng)
    sample = strings.joined(strings.all_strings(grammar.alphabet, range(few)), drawn, _spoilt(drawn, rng), random)
    sample = strings.distinct(sample.take(sample.lengths <= longest))
    return strings.labelled(sample, grammar.classify(sample, _BUDGET)).take(rng.permutation(len(sample)))


def long_strings(grammar: Grammar, count: int, shortest: int, longest: int, rng: np.random.Generator) -> Sample:
    """`count` strings: near misses, a few of which are members, and about as many members with lengths in this range.

    If no member is that long, shorter ones are used.
    """
    members = Members(grammar, longest)
    if not len(members.lengths):
        raise InputError(f"The language has no string of up to {longest:,} symbols.")
    lengths = members.lengths[members.lengths >= shortest]
    drawn = _drawn(members, rng.choice(lengths if len(lengths) else members.lengths, count), rng)
    misses = _spoilt(drawn, rng)
    misses = misses.take(rng.permutation(np.flatnonzero(misses.lengths <= longest))[: count // 2])
    sample = strings.joined(drawn.take(np.arange(count - len(misses))), misses)
    return strings.labelled(sample, grammar.classify(sample, _BUDGET))


def _drawn(members: Members, lengths: np.ndarray, rng: np.random.Generator) -> Sample:
    strings.check_size(lengths.sum())
    return members.draw(lengths, rng)


def _spoilt(members: Sample, rng: np.random.Generator) -> Sample:
    """A string for each member: with one edit, with two, with two symbols swapped, spliced, or wholly random."""
    ways = rng.choice(5, len(members), p=[3 / 8, 1 / 8, 1 / 8, 2 / 8, 1 / 8])
    once, twice, swapped, spliced, random = (members.take(ways == way) for way in range(5))
    return strings.joined(
        strings.near_misses(once, rng),
        strings.near_misses(strings.near_misses(twice, rng), rng),
        strings.swapped(swapped.take(swapped.lengths > 0), rng),
        _spliced(spliced, rng),
        strings.random_strings(members.alphabet, random.lengths, rng),
    )


def _spliced(sample: Sample, rng: np.random.Generator) -> Sample:
    """The beginning of each string, and then the end of another."""
    others = rng.permutation(len(sample))
    heads, tails = (
        np.where(rng.random(len(sample)) < _WHOLE, lengths, rng.integers(lengths + 1))
        for lengths in (sample.lengths, sample.lengths[others])
    )
    starts, ends = sample.bounds[:-1], sample.bounds[1:][others]
    cuts = np.stack([starts, starts + heads, ends - tails, ends], axis=1).ravel()
    positions, _ = gather(cuts, np.arange(0, len(cuts), 2))
    return strings.unlabelled(sample.alphabet, sample.symbols[positions], heads + tails)
