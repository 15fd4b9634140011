"""From a genome that predicts well to a machine that is right and short: mistakes set aside, and the rest trimmed."""

from typing import NamedTuple

import numpy as np

from evogi.methods import Attempt
from evogi_plugins.memory import breeding
from evogi_plugins.memory.annealing import WORK_PER_STEP, Schedule, anneal
from evogi_plugins.memory.corpus import Corpus, drawn, taken
from evogi_plugins.memory.genome import MOST_STATES, Genome
from evogi_plugins.memory.guards import designs_of
from evogi_plugins.memory.machine import MemoryMachine
from evogi_plugins.memory.moves import Room
from evogi_plugins.memory.stepping import WeightedStrings
from evogi_plugins.memory.usage import Usage

_WORK_PER_SYMBOL_USED, _WORK_PER_SYMBOL_JUDGED, _WORK_PER_RULE = 150, 40, 400_000
_BENEFIT_OF_DOUBT = 20.0
"""Most samples have no mistake, so a machine without exceptions may be so many bits longer."""
_TRIMMING = Schedule(0, 3.0, 0.5, 1.0, penalty=10.0, pooled=True, trimming=True)
_TRIMS = 3
_MOST_STEPS, _SHARE = 4_000_000, 0.04
"""An annealing takes this share of a search's work, up to so many steps."""
_SYMBOLS, _SYMBOLS_WITHOUT_LABELS = 2000, 12_000
"""In an excerpt. Without labels, the accepted strings are all the evidence for a rule."""
_WITNESSES, _MOST_WRONG = 3, 40


class Finished(NamedTuple):
    machine: MemoryMachine
    bits: float
    """The judge's."""
    errors: int
    usage: Usage
    kept: np.ndarray

    @property
    def rank(self) -> float:
        return self.bits + _BENEFIT_OF_DOUBT * bool(self.errors)


class Finisher:
    def __init__(self, attempt: Attempt, corpus: Corpus, rng: np.random.Generator) -> None:
        self._attempt, self._corpus, self._rng = attempt, corpus, rng
        self._steps = min(_MOST_STEPS, int(_SHARE * attempt.work.limit / WORK_PER_STEP))
        self._labelled = bool(len(corpus.rejected.weights))

    def settled(self, genome: Genome) -> Finished:
        """As it is, with whichever accepted strings the judge prefers to take for mistakes."""
        usage = self._usage(genome)
        return min((self._judged(usage, kept) for kept in usage.credible()), key=lambda each: each.rank)

    def simplified(self, finished: Finished) -> Finished:
        """Trimmed, and with states in place of each memory that only stands in for a few."""
        finished = self._trimmed(finished)
        for memory in np.flatnonzero(finished.usage.genome.kinds)[::-1]:
            strings = taken(self._corpus.accepted, np.flatnonzero(finished.kept))
            if genome := breeding.absorbed(finished.usage.genome, memory, strings):
                plainer = self._judged(self._usage(genome), finished.kept)
                finished = self._trimmed(plainer) if plainer.errors <= finished.errors else finished
        return self._started_apart(finished)

    def _started_apart(self, finished: Finished) -> Finished:
        """A padded memory looks empty later in a string too. What comes there does not show how a string may begin."""
        genome, accepted = finished.usage.genome, self._corpus.accepted
        if not genome.paddings.any() or genome.states == MOST_STATES:
            return finished
        firsts = np.unique(accepted.symbols[accepted.bounds[:-1]][finished.kept])
        at_start = finished.usage.counts(finished.kept)[0]  # Contexts are sorted, and the start's is all zeros.
        if np.count_nonzero(at_start) == len(firsts):
            return finished
        apart = self._judged(self._usage(breeding.with_own_start(genome)), finished.kept)
        return apart if apart.errors <= finished.errors else finished

    def _trimmed(self, finished: Finished) -> Finished:
        """Without what predicts but forbids nothing. Rejected strings that a trim lets through bear on the next."""
        alarms = np.zeros(0, np.int64)
        for _ in range(_TRIMS):
            kept, usage = finished.kept, finished.usage
            strings = (
                self._accepted(usage, kept),
                taken(self._corpus.rejected, np.append(alarms, self._near(usage, kept))),
            )
            schedule = _TRIMMING._replace(steps=self._steps, room=Room(usage.genome.memories))
            shorter = self._judged(self._usage(self._annealed(usage.genome, strings, schedule)), kept)
            if shorter.errors > finished.errors:
                let_through = (shorter.usage.faults(kept) == 0) & (usage.faults(kept) > 0)
                alarms = np.append(alarms, np.flatnonzero(let_through)[:_MOST_WRONG])
            elif shorter.machine.bits() < finished.machine.bits():
                finished = shorter
            else:
                return shorter if shorter.bits <= finished.bits else finished
        return finished

    def mended(self, finished: Finished) -> Genome:
        """Annealed on the strings that it gets wrong, among others."""
        usage, rng = finished.usage, self._rng
        kept = usage.everything if rng.random() < 0.5 else finished.kept
        wrong = rng.permutation(np.flatnonzero(usage.faults(kept) == 0))[:_MOST_WRONG]
        rejected = taken(self._corpus.rejected, np.append(wrong, self._near(usage, kept)))
        room = Room(usage.genome.memories + int(rng.integers(2)))
        schedule = Schedule(
            self._steps, rng.uniform(2, 8), 1.0, 2.0, penalty=12.0, pooled=rng.random() < 0.6, room=room
        )
        return self._annealed(usage.genome, (self._accepted(usage, kept), rejected), schedule)

    def _accepted(self, usage: Usage, kept: np.ndarray) -> WeightedStrings:
        accepted, symbols = self._corpus.accepted, _SYMBOLS if self._labelled else _SYMBOLS_WITHOUT_LABELS
        some, cover = drawn(accepted, np.flatnonzero(kept), symbols, self._rng), usage.covering(kept)
        return taken(accepted, self._rng.permutation(np.union1d(some, cover)))

    def _near(self, usage: Usage, kept: np.ndarray) -> np.ndarray:
        """For each way to fail, a few rejected strings that fail in the fewest others."""
        firsts, faults = usage.first_faults(kept), usage.faults(kept)
        order = np.lexsort((self._rng.random(len(faults)), faults, firsts))
        ranks = np.arange(len(order)) - np.searchsorted(firsts[order], firsts[order])
        return order[(ranks < _WITNESSES) & (faults[order] > 0)]

    def _annealed(self, genome: Genome, strings: tuple[WeightedStrings, WeightedStrings], schedule: Schedule) -> Genome:
        return anneal(genome, strings, schedule, self._attempt.work, int(self._rng.integers(2**62))).genome

    def _usage(self, genome: Genome) -> Usage:
        corpus = self._corpus
        self._attempt.work.spent += _WORK_PER_SYMBOL_USED * (
            len(corpus.accepted.symbols) + len(corpus.rejected.symbols)
        )
        return Usage(genome, corpus)

    def _judged(self, usage: Usage, kept: np.ndarray) -> Finished:
        sample, choices = self._attempt.sample, list[Finished]()
        for design in designs_of(usage, kept, sample.alphabet):
            self._attempt.work.spent += _WORK_PER_SYMBOL_JUDGED * len(sample.symbols) + _WORK_PER_RULE * len(
                design.rules
            )
            machine = MemoryMachine(design)
            choices.append(Finished(machine, *self._attempt.inference.score(machine, sample), usage, kept))
        return min(choices, key=lambda each: each.errors)
