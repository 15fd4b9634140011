"""A population of genomes, each the end of a short annealing from a blank, a DFA, a parent or a cross of two."""

import functools
import math
from collections.abc import Iterable
from fractions import Fraction
from typing import NamedTuple

import numpy as np

from evogi.automata.dfa import Dfa
from evogi.kernels.random import generator
from evogi.methods import Attempt
from evogi_plugins.memory import breeding
from evogi_plugins.memory.annealing import WORK_PER_STEP, Schedule, anneal
from evogi_plugins.memory.corpus import NO_GUESS, Corpus, drawn, taken
from evogi_plugins.memory.genome import COUNTER, MOST_MEMORIES, QUEUE, Genome
from evogi_plugins.memory.moves import Room
from evogi_plugins.memory.stepping import WeightedStrings

CUTS = {NO_GUESS: 0.72, Fraction(1, 2): 0.22, Fraction(1, 3): 0.03, Fraction(2, 3): 0.03}
"""Where a fresh genome is told to guess, and how often."""
_RANKING = Schedule(0, 1.0, 1.0, 0.0, price=2.0, penalty=3.0)
_RANKED_SYMBOLS = 8000
_HANDICAP = 1.08
"""A mark tells how long the string will be, which saves a few bits in any language. A guess must do better."""
_SURVIVORS = 8
_FRESH, _CROSSED, _BEREFT, _FROM_DFA = 0.4, 0.15, 0.25, 0.15
"""Shares: of annealings that start afresh; of children that get another's memory, or lose one; of fresh starts."""
_COUNTERS_ONLY, _POOLED = 0.25, 0.3
_STEPS, _MARGIN = (1_500_000, 3_000_000, 6_000_000), 2.0
_FRESH_SYMBOLS, _CHILD_SYMBOLS = (400, 800, 1600), (800, 1600, 3200)
"""In an excerpt. On a small one, no gain is so large that annealing cannot give it up for a better."""


class Individual(NamedTuple):
    bits: float
    """On one excerpt, which is the same for all."""
    cut: Fraction
    genome: Genome


def fittest(individuals: Iterable[Individual]) -> list[Individual]:
    """Of those with the same memories only the best two survive, so that one idea does not crowd out the others."""
    survivors: list[Individual] = []
    for one in sorted(individuals, key=lambda each: each.bits):
        kin = [other for other in survivors if _species(other) == _species(one)]
        if len(kin) < 2 and all(one.bits > other.bits + 1 for other in kin):
            survivors.append(one)
    return survivors[:_SURVIVORS]


def _species(individual: Individual) -> tuple[Fraction, list[int]]:
    return individual.cut, sorted(individual.genome.kinds.tolist())


class Evolution:
    def __init__(self, attempt: Attempt, population: list[Individual], rng: np.random.Generator) -> None:
        self._attempt, self._rng, self.population = attempt, rng, population
        self.corpus, self._ranked = functools.cache(self._corpus), functools.cache(self._excerpt)

    def _corpus(self, cut: Fraction) -> Corpus:
        return Corpus.of(self._attempt.sample, cut, generator(self._attempt.parts.seed, "ranked strings"))

    def _excerpt(self, cut: Fraction) -> tuple[WeightedStrings, WeightedStrings]:
        """The same strings for every cut, whose marks do not count."""

        def leading(strings: WeightedStrings) -> WeightedStrings:
            starts = strings.bounds[:-1] - bool(cut) * np.arange(len(strings.weights))
            return taken(strings, np.flatnonzero(starts < _RANKED_SYMBOLS))

        return leading(self.corpus(cut).accepted), leading(self.corpus(cut).rejected)

    def admit(self, genome: Genome, cut: Fraction) -> None:
        """It is ranked half by what it predicts, and half by what it forbids."""
        schedules = (_RANKING._replace(pooled=pooled) for pooled in (False, True))
        bits = sum(anneal(genome, self._ranked(cut), each, self._attempt.work, 0).bits for each in schedules) / 2
        if math.isfinite(bits):
            self.population = fittest([*self.population, Individual(bits * (_HANDICAP if cut else 1), cut, genome)])

    def breed(self) -> None:
        """No setting suits every language, so each annealing draws its own."""
        rng, work = self._rng, self._attempt.work
        if len(self.population) < 3 or rng.random() < _FRESH:
            cut = list(CUTS)[rng.choice(len(CUTS), p=list(CUTS.values()))]
            genome, symbols = self._founder(cut), rng.choice(_FRESH_SYMBOLS)
            room = Room(rng.choice([1, 2, 2, 3, 4, MOST_MEMORIES]), COUNTER if rng.random() < _COUNTERS_ONLY else QUEUE)
        else:
            parent = self.chosen()
            cut, genome, symbols = parent.cut, self._child(parent), rng.choice(_CHILD_SYMBOLS)
            room = Room(min(genome.memories + rng.choice([0, 1, 1, 2]), MOST_MEMORIES))
        corpus, price = self.corpus(cut), rng.uniform(1, 1 + symbols / 1000)
        rows = drawn(corpus.accepted, np.arange(len(corpus.accepted.weights)), symbols, rng, rng.uniform(0, 2))
        steps, hot = min(rng.choice(_STEPS), work.limit // WORK_PER_STEP // 10), price * rng.uniform(2, 7)
        schedule = Schedule(steps, hot, price, _MARGIN, price, pooled=rng.random() < _POOLED, room=room)
        strings = taken(corpus.accepted, rows), corpus.nothing
        self.admit(anneal(genome, strings, schedule, work, int(rng.integers(2**62))).genome, cut)

    def chosen(self, among: list[Individual] | None = None) -> Individual:
        """The fitter, the likelier."""
        individuals = among or self.population
        return individuals[(self._rng.geometric(0.3) - 1) % len(individuals)]

    def _founder(self, cut: Fraction) -> Genome:
        width = self.corpus(cut).width
        dfas = [each.machine for each in self._attempt.best if isinstance(each.machine, Dfa)]
        start = breeding.from_dfa(dfas[0], width) if dfas and self._rng.random() < _FROM_DFA else None
        return start or Genome.blank(width)

    def _child(self, parent: Individual) -> Genome:
        rng, genome, draw = self._rng, parent.genome, self._rng.random()
        donors = [other for other in self.population if other.cut == parent.cut and other.genome.kinds.any()]
        if draw < _CROSSED and (donors := [other for other in donors if other is not parent]):
            donor, strings = self.chosen(donors).genome, self._ranked(parent.cut)[0]
            return breeding.crossed(genome, donor, rng.choice(np.flatnonzero(donor.kinds)), strings)
        if draw > 1 - _BEREFT and genome.kinds.any():
            return breeding.without(genome, rng.choice(np.flatnonzero(genome.kinds)))
        return genome
