"""Strings that a machine accepts, however rare they are among random ones."""

import math
from collections.abc import Sequence
from itertools import compress, islice

import numpy as np

from evogi.automata.samplers import Sampler, sampler_of
from evogi.machines import Machine
from evogi.queries.fuzzing import Fuzzer
from evogi.queries.spelling import Spelling, Word, words_of

_MOST_LENGTHS = 40
_MOST_STEPS = 2_000_000
"""That a machine takes for all the random walks."""
_MOST_WALKERS, _LONGEST_WALK = 300, 40
_GENERATIONS, _MOST_CHILDREN, _CHILDREN_PER_MEMBER = 3, 6000, 5


def members(machine: Machine, known: Sequence[Word], lengths: range, count: int, fuzzer: Fuzzer) -> list[Word]:
    """Up to about `count`, in random order. `known` are strings that it may well accept."""
    rng = np.random.default_rng(fuzzer.rng.getrandbits(63))
    if not (lengths and count):
        return []
    if sampler := sampler_of(machine):
        found = _sampled(sampler, lengths, count, rng)
    else:
        found = _accepted(machine, known) + _walked(machine, min(lengths[-1], _LONGEST_WALK), rng)
        found += _bred(machine, found, lengths, min(_CHILDREN_PER_MEMBER * count, _MOST_CHILDREN), fuzzer)
    suitable = [word for word in dict.fromkeys(found) if len(word) in lengths]
    fuzzer.rng.shuffle(suitable)
    return suitable


def verdicts(machine: Machine, words: Sequence[Word]) -> np.ndarray:
    return machine.classify(Spelling(machine.alphabet).sample(words))


def _accepted(machine: Machine, words: Sequence[Word]) -> list[Word]:
    return list(compress(words, verdicts(machine, words)))


def _sampled(sampler: Sampler, lengths: range, count: int, rng: np.random.Generator) -> list[Word]:
    """As many of each length that has any, or of some of those lengths."""
    having = list(islice((n for n in rng.permutation(lengths).tolist() if len(sampler(n, 1, rng))), _MOST_LENGTHS))
    samples = (sampler(length, math.ceil(count / len(having)), rng) for length in having)
    return [word for sample in samples for word in words_of(sample.symbols, sample.bounds)]


def _walked(machine: Machine, longest: int, rng: np.random.Generator) -> list[Word]:
    """Random walks that avoid symbols at which the machine fails, if it can tell. Each has changing leanings."""
    spelling, found = Spelling(machine.alphabet), list[Word]()
    letters = spelling.letters
    walks = [""] * max(1, min(_MOST_WALKERS, _MOST_STEPS // (len(letters) * (longest + 1) ** 2)))
    leanings = 1.5 * rng.gumbel(size=(len(walks), len(letters)))
    for _ in range(longest):
        extended = spelling.sample([walk + letter for walk in walks for letter in letters])
        if not walks or (contexts := machine.contexts(extended)) is None:
            break
        viable = (contexts[extended.bounds[1:] + np.arange(len(extended))] >= 0).reshape(leanings.shape)
        leanings = np.where(rng.random((len(walks), 1)) < 0.15, 1.5 * rng.gumbel(size=leanings.shape), leanings)
        choices = np.where(viable, leanings + rng.gumbel(size=leanings.shape), -np.inf).argmax(axis=1)
        alive = viable.any(axis=1)
        walks = [walk + letters[choice] for walk, choice in compress(zip(walks, choices, strict=True), alive)]
        leanings = leanings[alive]
        found += _accepted(machine, walks)
    return found


def _bred(machine: Machine, founders: list[Word], lengths: range, children: int, fuzzer: Fuzzer) -> list[Word]:
    """Generations of variants and pumped strings, of which those survive that the machine accepts."""
    found, parents = list[Word](), founders
    for _ in range(_GENERATIONS if founders else 0):
        parent = fuzzer.by_length(founders + found)
        varied = [fuzzer.varied(fuzzer.rng.choice(parents), parent()) for _ in range(children // 2)]
        pumped = [fuzzer.pumped(parent(), fuzzer.rng.choice(lengths)) for _ in range(children // 2)]
        parents = _accepted(machine, [word for word in varied + pumped if len(word) <= lengths[-1]]) or parents
        found += parents
    return found
