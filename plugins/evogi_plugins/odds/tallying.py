"""From a DFA to a probabilistic automaton, leaving out what only odd strings do."""

from typing import ClassVar

import numpy as np

from evogi.automata.dfa import Dfa
from evogi.automata.traffic import arc_counts
from evogi.machines import Machine
from evogi.methods import Attempt, Finding, Method, Outlook, Plan
from evogi.samples.sample import Sample
from evogi.scoring.strays import are_strays, most_strays
from evogi_plugins.odds.counts import Counts
from evogi_plugins.odds.pfa import Pfa

WORK_PER_SYMBOL = 30

_ITERATIONS = 30
_STRENGTHS = 4.0 ** np.arange(5)
_UNVISITED = 0.9
"""The visits that a state is given if no string reaches it."""


class Tally(Method):
    """Counts how often the strings take each arc of the best DFA."""

    name = "tally"
    title = "counting in the best DFA"
    questions = ("strings",)
    weighs: ClassVar[bool] = True

    def plan(self, outlook: Outlook) -> Plan:
        return Plan(() if [_best_dfa(outlook).to_json()] == list(outlook.memos) else (1.0,))

    def search(self, attempt: Attempt) -> list[Finding]:
        attempt.kept.append((dfa := _best_dfa(attempt)).to_json())
        attempt.work.spent += dfa.transitions.size
        return [Finding(self.extend(dfa, attempt))] if dfa.states > 1 else []

    def extend(self, machine: Machine, attempt: Attempt) -> Machine:
        """With the same DFA, so that the held-out strings have tried what is kept."""
        attempt.work.spent += WORK_PER_SYMBOL * len(attempt.sample.symbols)
        return tallied(Dfa.from_json(attempt.kept[0]), attempt.sample)


def _best_dfa(outlook: Outlook) -> Dfa:
    return next(each.machine for each in outlook.best if isinstance(each.machine, Dfa))


def tallied(dfa: Dfa, sample: Sample) -> Pfa:
    """With the arcs and ends that strings take, but for strays. `dfa` starts in state 0."""
    allowed = _allowed(dfa)
    seen = _seen(dfa, allowed, sample)
    states, columns = np.nonzero(seen)
    allowed[states, columns] &= ~are_strays(states, seen[states, columns], most_strays(sample))
    seen = _seen(dfa, allowed, sample)
    counts = Counts.deterministic(dfa.transitions, seen * allowed, (seen * ~allowed).sum(axis=1), len(sample))
    return Pfa.of(sample.alphabet, counts)


def smoothed(dfa: Dfa, sample: Sample) -> Pfa:
    """With all its arcs. A state's counts are drawn towards a race in which each symbol has one rate everywhere."""
    allowed = _allowed(dfa)
    from scipy.special import gammaln

    seen = _seen(dfa, allowed, sample)
    taken, rates = seen * allowed, np.ones(allowed.shape[1])
    visits = taken.sum(axis=1, keepdims=True)
    for _ in range(_ITERATIONS):  # Minorise and maximise, for Luce's model of choice.
        sums = np.maximum(allowed @ rates, 1e-300)[:, None]
        rates = (taken.sum(axis=0) + 1) / ((visits * allowed / sums).sum(axis=0) + 1)
    race = allowed * rates / np.maximum(allowed @ rates, 1e-300)[:, None]

    def evidence(strength: float) -> float:
        prior = strength * race[allowed]
        choices = gammaln(taken[allowed] + prior) - gammaln(prior)
        return choices.sum() + (gammaln(strength) - gammaln(visits + strength)).sum()

    strength = max(_STRENGTHS, key=evidence)
    choices = (taken + strength * race) / (visits + strength) * np.maximum(visits, _UNVISITED)
    choices = np.maximum(choices, 1e-3) * allowed
    counts = Counts.deterministic(dfa.transitions, choices, (seen * ~allowed).sum(axis=1), len(sample))
    return Pfa.of(sample.alphabet, counts)


def _allowed(dfa: Dfa) -> np.ndarray:
    return np.column_stack([~dfa.dead[dfa.transitions], dfa.accepting])


def _seen(dfa: Dfa, allowed: np.ndarray, sample: Sample) -> np.ndarray:
    """A string is counted as far as its first step that is not allowed, since from there on its state is unknown."""
    cut = np.pad(np.where(allowed[:, :-1], dfa.transitions, dfa.states), ((0, 1), (0, 0)), constant_values=dfa.states)
    return arc_counts(cut.astype(np.int32), 0, sample, np.ones(len(sample), np.int64))[:-1]
