"""The best machines found so far for one sample."""

from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Self

from evogi.automata.dfa import Dfa
from evogi.inference import Candidate, Inference
from evogi.methods import Finding, Hypothesis
from evogi.samples.sample import Sample

GUESS = "guess"
"""What has the credit for the machine that there is to beat."""

_KEPT = 6
"""Of each kind."""
_CONFIRMATIONS = 4
"""A leader that so many searches have found counts as confirmed."""
_HASTE = 4
"""Patience is divided by this for each sign that the leader is right."""
_OVERWHELMING_BITS = 100.0


@dataclass(frozen=True)
class Leaderboard:
    inference: Inference
    sample: Sample
    hypotheses: tuple[Hypothesis, ...] = ()
    """The fewest bits first."""
    idle: int = 0
    """Rounds since the leader last changed."""
    overruled_by: Hypothesis | None = None
    """The answer, if the judge does not choose it: a machine that gives probabilities, or one that a box has tested."""

    @classmethod
    def opened(cls, inference: Inference, sample: Sample) -> Self:
        empty = cls(inference, sample)
        return empty.joined(empty.scored(Finding(guess), GUESS) for guess in inference.guesses(sample))

    @cached_property
    def best_dfa(self) -> Candidate:
        dfas = [Candidate(h.machine, *h[1:]) for h in self.hypotheses if isinstance(h.machine, Dfa)]
        return self.inference.choose(dfas, self.sample)

    @cached_property
    def leader(self) -> Hypothesis:
        """A machine of another kind must be shorter than every DFA, or far tighter."""
        if self.sample.outputs and (able := [Candidate(*h) for h in self.hypotheses if h.machine.translates]):  # type: ignore[arg-type]
            return Hypothesis(*self.inference.choose(able, self.sample))
        shortest = self.hypotheses[0]
        chosen = self.best_dfa if isinstance(shortest.machine, Dfa) else Candidate(*shortest)  # type: ignore[arg-type]
        rivals = [Candidate(*h) for h in self.hypotheses if h.machine.narrowed]  # type: ignore[arg-type]
        return self.overruled_by or Hypothesis(*self.inference.narrowest(chosen, rivals, self.sample))

    @property
    def confirmed(self) -> bool:
        """Every search that fails comes back with the guess, so there agreement means nothing."""
        leader = self.leader
        repeated = len(leader.methods) >= _CONFIRMATIONS and leader.machine.sizes() != {"states": 1}
        return bool(leader.smallest) or repeated

    @property
    def surplus(self) -> int:
        """Idle rounds beyond those that patience asks for, which are fewer for each sign that the leader is right."""
        signs = (self.confirmed or self._overwhelming) + (self.leader.errors == 0)
        return self.idle - self.inference.patience // _HASTE**signs

    @property
    def conclusive(self) -> bool:
        """Whether the labels leave only the hopeful methods anything to find."""
        fits = self.sample.question == "labels" and not self.leader.errors
        return fits and (bool(self.leader.smallest) or self._overwhelming) and self.surplus >= 0

    @cached_property
    def _overwhelming(self) -> bool:
        """Whether a finite automaton gives every label in under half the bits of a guess."""
        leader = self.leader
        if leader.errors or self.sample.question != "labels" or leader.machine.regular() is None:
            return False
        return self.inference.saving(leader.machine, self.sample) >= max(leader.bits, _OVERWHELMING_BITS)

    def agrees_with(self, other: "Leaderboard") -> bool:
        return self.leader.machine.key() == other.leader.machine.key()

    def scored(self, finding: Finding, method: str) -> Hypothesis:
        machine = finding.machine.canonical(self.sample.alphabet)
        bits, errors = self.inference.score(machine, self.sample)
        return Hypothesis(machine, int(finding.smallest), float(bits), int(errors), (finding.credit or method,))

    def joined(self, newcomers: Iterable[Hypothesis]) -> Self:
        """With these added. A tie in bits goes to the earlier one."""
        known = {hypothesis.machine.key(): hypothesis for hypothesis in self.hypotheses}
        for new in newcomers:
            old = known.get(key := new.machine.key(), new._replace(methods=()))
            known[key] = old._replace(smallest=max(old.smallest, new.smallest), methods=old.methods + new.methods)
        kept, ahead = list[Hypothesis](), Counter[str]()
        for hypothesis in sorted(known.values(), key=lambda hypothesis: hypothesis.bits):
            first_to_fit = not hypothesis.errors and all(other.errors for other in kept)
            if ahead[hypothesis.machine.kind] < _KEPT or hypothesis.smallest or first_to_fit:
                kept.append(hypothesis)
            ahead[hypothesis.machine.kind] += 1
        return replace(self, hypotheses=tuple(kept))

    def rejoined(self, others: Iterable[Hypothesis]) -> Self:
        """With those of another sample's that it lacks, scored on its own."""
        known = {hypothesis.machine.key() for hypothesis in self.hypotheses}
        lacking = (old for old in others if old.machine.key() not in known)
        return self.joined(self.scored(Finding(old.machine), "")._replace(methods=old.methods) for old in lacking)

    def after_round(self, newcomers: Iterable[Hypothesis]) -> Self:
        joined = self.joined(newcomers)
        return replace(joined, idle=self.idle + 1 if joined.agrees_with(self) else 0)
