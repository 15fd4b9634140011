"""The method that evolves machines with memory, and how much of a run's time it asks for."""

from typing import ClassVar

import numpy as np

from evogi.engine.coverage import growing
from evogi.kernels.random import generator
from evogi.machines import Machine
from evogi.methods import Attempt, Finding, Hypothesis, Method, Outlook, Plan
from evogi.samples.sample import POSITIVE, Sample
from evogi_plugins.inference.evidence import evidence_of
from evogi_plugins.memory.corpus import LONGEST, Corpus
from evogi_plugins.memory.evolution import Evolution, Individual
from evogi_plugins.memory.finishing import Finished, Finisher
from evogi_plugins.memory.genome import MOST_SYMBOLS
from evogi_plugins.memory.machine import MemoryMachine
from evogi_plugins.memory.memos import Memo
from evogi_plugins.memory.unfolding import unfolded

_FEWEST_ACCEPTED = 3
_TRIAL_ROUNDS = 2
_FEWEST_BITS = 35.0
"""A DFA that fits every label in fewer is shorter than any machine with memory."""
_PATIENCE, _PATIENCE_WITH_EXCEPTIONS = 2, 5
"""Rounds without a clear gain."""
_CLEAR_GAIN = 0.01
_RIVAL_ERRORS = 0.25
"""Against a DFA that explains the sample it gets one try, and more only if it errs on under this share."""
_BREEDING, _BREEDING_WITH_EXCEPTIONS = 0.8, 0.6
"""Shares of a search's work. The rest goes to finishing, and to mending exceptions."""
_NEAR_FACTOR, _NEAR_BITS = 1.3, 600
"""A machine is worth trimming and mending if its bits are within this factor, plus this many, of the best so far."""


class EvolveMemory(Method):
    """Evolves a finite control with counters, stacks and queues, led by what may come next in the accepted strings."""

    name = "memory"
    title = "evolution of machines with memory"
    switch = "memory"
    costly: ClassVar[bool] = True

    def plan(self, outlook: Outlook) -> Plan:
        sample, leader, round = outlook.sample, outlook.best[0], outlook.round
        if not _suits(sample):
            return Plan(())
        labelled, stale = sample.question == "labels", round - Memo.pooled(outlook.memos, len(sample.alphabet)).gained
        if not round:
            return Plan(() if labelled else (1.0, 1.0))
        if outlook.conclusive and not any(self._rivals(each, sample) for each in outlook.best):
            shares = (1.0, 1.0) if growing(leader.machine, sample) else (0.5,) * (leader.bits > _FEWEST_BITS)
            return Plan(shares, hopeful=bool(shares)) if round == 1 else Plan(())
        if isinstance(leader.machine, MemoryMachine) or growing(leader.machine, sample):
            if labelled and leader.errors:
                return Plan((1.0,) * 8, hopeful=stale <= _PATIENCE_WITH_EXCEPTIONS)
            hopeful = stale <= (1 if labelled else _PATIENCE)
            return Plan((1.0,) * 4 if hopeful else (0.3, 0.3), hopeful)
        if labelled and leader.errors:
            return Plan((1.0, 1.0), hopeful=round <= _TRIAL_ROUNDS)
        tries = round == 1 and leader.bits > _FEWEST_BITS
        return Plan((0.5,) * tries, hopeful=tries) if labelled else Plan((0.5,))

    def _rivals(self, hypothesis: Hypothesis, sample: Sample) -> bool:
        return self.name in hypothesis.methods and hypothesis.errors < _RIVAL_ERRORS * len(sample)

    def search(self, attempt: Attempt) -> list[Finding]:
        memo, rng = Memo.pooled(attempt.memos, len(attempt.sample.alphabet)), generator(attempt.seed)
        evolution, work = Evolution(attempt, memo.population, rng), attempt.work
        if attempt.resampled:
            memo = _ranked_anew(memo, evolution, attempt, rng)
        mends = attempt.sample.question == "labels" and bool(attempt.best[0].errors and memo.champion)
        while work.left > work.limit * (1 - (_BREEDING_WITH_EXCEPTIONS if mends else _BREEDING)):
            evolution.breed()
        if work.halt() or not evolution.population:
            return []

        best = _finished(evolution, memo, attempt, rng)
        champion = Individual(best.rank, best.usage.corpus.cut, best.usage.genome)
        evolution.admit(champion.genome, champion.cut)
        gained = _gains(evolution.population[0], memo.fittest) or (mends and _gains(champion, memo.champion))
        attempt.kept.append(Memo(evolution.population, champion, attempt.round if gained else memo.gained).to_json())
        return [Finding(_plainest(best.machine, attempt.sample))]

    def extend(self, machine: Machine, attempt: Attempt) -> Machine:
        champion = Memo.pooled(attempt.kept, len(attempt.sample.alphabet)).champion
        if not isinstance(machine, MemoryMachine) or not champion:
            return super().extend(machine, attempt)
        bits, errors = attempt.inference.score(machine, attempt.sample)
        if not errors or not _promising(bits, attempt):
            return machine
        rng = generator(attempt.seed, "extended")
        finisher = Finisher(attempt, Corpus.of(attempt.sample, champion.cut, rng), rng)
        best = _mended(finisher, finisher.settled(champion.genome), attempt)
        return _plainest(best.machine, attempt.sample) if best.errors < errors else machine


def _suits(sample: Sample) -> bool:
    strings = evidence_of(sample).strings
    readable = np.count_nonzero((strings.labels == POSITIVE) & (strings.lengths > 1) & (strings.lengths <= LONGEST))
    return len(sample.alphabet) <= MOST_SYMBOLS and int(readable) >= _FEWEST_ACCEPTED


def _ranked_anew(memo: Memo, evolution: Evolution, attempt: Attempt, rng: np.random.Generator) -> Memo:
    """On this attempt's sample, as `evolution`'s population then is too."""
    evolution.population = []
    for individual in memo.population:
        evolution.admit(individual.genome, individual.cut)
    if champion := memo.champion:
        finished = Finisher(attempt, evolution.corpus(champion.cut), rng).settled(champion.genome)
        champion = champion._replace(bits=finished.rank)
    return Memo(evolution.population, champion, memo.gained)


def _gains(new: Individual, old: Individual | None) -> bool:
    return old is None or new.bits < (1 - _CLEAR_GAIN) * old.bits


def _promising(bits: float, attempt: Attempt) -> bool:
    return bits < _NEAR_FACTOR * attempt.best[0].bits + _NEAR_BITS


def _finished(evolution: Evolution, memo: Memo, attempt: Attempt, rng: np.random.Generator) -> Finished:
    """The fittest genome, or another once that has been tried; unless the champion is still better."""
    chosen = evolution.population[0]
    if memo.fittest and chosen.bits >= memo.fittest.bits:
        chosen = evolution.chosen([each for each in evolution.population if each.cut == chosen.cut])
    finisher = Finisher(attempt, evolution.corpus(chosen.cut), rng)
    best = finisher.settled(chosen.genome)
    best = finisher.simplified(best) if _promising(best.bits, attempt) else best
    if memo.champion and memo.champion.bits < best.rank:
        finisher = Finisher(attempt, evolution.corpus(memo.champion.cut), rng)
        best = finisher.settled(memo.champion.genome)
    return _mended(finisher, best, attempt) if _promising(best.bits, attempt) else best


def _mended(finisher: Finisher, best: Finished, attempt: Attempt) -> Finished:
    while best.errors and attempt.work.left and attempt.sample.question == "labels":
        other = finisher.settled(finisher.mended(best))
        if other.errors < best.errors:
            best = min(best, finisher.simplified(other), key=lambda each: each.rank)
    return best


def _plainest(machine: MemoryMachine, sample: Sample) -> Machine:
    """A DFA, if one does the same."""
    dfa = unfolded(machine.design)
    return dfa if dfa and np.array_equal(dfa.classify(sample), machine.classify(sample)) else machine
