"""Strings that a machine accepts, however rare they are among random ones."""

from collections.abc import Sequence
from itertools import compress

import numpy as np

from evogi.automata.dfa import Dfa
from evogi.machines import Machine
from evogi.queries.drawing import Drawer
from evogi.queries.spelling import Spelling, Word, words_of
from evogi.samples.sample import bounds_of

_MOST_CHOICES = 20_000_000
"""Strings times their length times the symbols to choose from."""
_MOST_WALKERS, _LONGEST_WALK = 300, 40
_GENERATIONS, _MOST_CHILDREN, _CHILDREN_PER_MEMBER = 3, 6000, 5


def members(machine: Machine, known: Sequence[Word], lengths: range, count: int, drawer: Drawer) -> list[Word]:
    """Up to about `count`, in random order. `known` are strings that it may well accept."""
    rng = np.random.default_rng(drawer.rng.getrandbits(63))
    if not (lengths and count):
        return []
    if isinstance(dfa := machine.regular(), Dfa):
        return _of_dfa(dfa.over(machine.alphabet), lengths, count, rng)
    spelling = Spelling(machine.alphabet)
    found = _accepted(machine, known) + _walked(machine, spelling, min(lengths[-1], _LONGEST_WALK), rng)
    parents = found
    for _ in range(_GENERATIONS if found else 0):
        parent, children = drawer.by_length(found), min(_CHILDREN_PER_MEMBER * count, _MOST_CHILDREN) // 2
        varied = [drawer.varied(drawer.rng.choice(parents), parent()) for _ in range(children)]
        pumped = [drawer.pumped(parent(), drawer.rng.choice(lengths)) for _ in range(children)]
        parents = _accepted(machine, [word for word in varied + pumped if len(word) <= lengths[-1]]) or parents
        found = found + parents
    suitable = [word for word in dict.fromkeys(found) if len(word) in lengths]
    drawer.rng.shuffle(suitable)
    return suitable


def verdicts(machine: Machine, words: Sequence[Word]) -> np.ndarray:
    return machine.classify(Spelling(machine.alphabet).sample(words))


def _accepted(machine: Machine, words: Sequence[Word]) -> list[Word]:
    return list(compress(words, verdicts(machine, words)))


def _of_dfa(dfa: Dfa, lengths: range, count: int, rng: np.random.Generator) -> list[Word]:
    """Random walks along the arcs from which acceptance can be reached in just the steps that are left."""
    finishes = np.empty((lengths.stop, dfa.states), np.bool_)
    finishes[0] = dfa.accepting
    for steps in range(1, lengths.stop):
        finishes[steps] = finishes[steps - 1][dfa.transitions].any(axis=1)
    if not (possible := [length for length in lengths if finishes[length, dfa.start]]):
        return []
    count = max(1, min(count, _MOST_CHOICES // (lengths.stop * len(dfa.alphabet))))
    sizes, states = rng.choice(possible, count), np.full(count, dfa.start)
    leanings = rng.gumbel(size=(count, len(dfa.alphabet))) * rng.integers(2, size=(count, 1))
    symbols = np.zeros((count, sizes.max()), np.int32)
    for step in range(sizes.max()):
        open_arcs = finishes[np.maximum(sizes - step - 1, 0)[:, None], dfa.transitions[states]]
        symbols[:, step] = np.where(open_arcs, leanings + rng.gumbel(size=leanings.shape), -np.inf).argmax(axis=1)
        states = dfa.transitions[states, symbols[:, step]]
    return words_of(symbols[np.arange(sizes.max()) < sizes[:, None]], bounds_of(sizes))


def _walked(machine: Machine, spelling: Spelling, longest: int, rng: np.random.Generator) -> list[Word]:
    """Random walks that avoid symbols at which the machine fails, if it can tell. Each changes its leanings at times."""
    letters, found = spelling.letters, list[Word]()
    walks = [""] * max(1, min(_MOST_WALKERS, _MOST_CHOICES // (10 * len(letters) * (longest + 1) ** 2)))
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
