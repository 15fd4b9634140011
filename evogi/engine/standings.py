"""The best DFAs found so far for one sample."""

from collections.abc import Iterable
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any, Self

import numpy as np

from evogi.automata.dfa import Dfa
from evogi.inference import Candidate, Find, Inference
from evogi.samples.sample import Sample

_KEPT = 6
_CONFIRMATIONS = 4
_HASTE = 4


@dataclass(frozen=True)
class Standings:
    inference: Inference
    sample: Sample
    candidates: tuple[Candidate, ...] = ()
    """The fewest bits first."""
    idle: int = 0
    """Rounds since the leader last changed."""

    @classmethod
    def opened(cls, inference: Inference, sample: Sample) -> Self:
        empty = cls(inference, sample)
        return empty.joined([empty.scored(Find(inference.guess(sample)), "guess")])

    @cached_property
    def leader(self) -> Candidate:
        return self.inference.choose(self.candidates, self.sample)

    @property
    def confirmed(self) -> bool:
        """Every search that fails comes back with one state, so there agreement means nothing."""
        leader = self.leader
        return bool(leader.smallest) or (len(leader.methods) >= _CONFIRMATIONS and leader.dfa.states > 1)

    @property
    def surplus(self) -> int:
        """Idle rounds beyond those that patience asks for, which are fewer for each sign that the leader is right."""
        return self.idle - self.inference.patience // _HASTE ** (self.confirmed + (self.leader.errors == 0))

    def scored(self, find: Find, method: str) -> Candidate:
        return Candidate(*find, *self.inference.score(find.dfa, self.sample), (method,))

    def joined(self, newcomers: Iterable[Candidate]) -> Self:
        """With these added. A tie in bits goes to the earlier one."""
        known = {candidate.dfa: candidate for candidate in self.candidates}
        for new in newcomers:
            old = known.get(new.dfa, new._replace(methods=()))
            known[new.dfa] = old._replace(smallest=max(old.smallest, new.smallest), methods=old.methods + new.methods)
        ranked = sorted(known.values(), key=lambda candidate: candidate.bits)
        return replace(self, candidates=tuple(c for place, c in enumerate(ranked) if place < _KEPT or c.smallest))

    def after_round(self, newcomers: Iterable[Candidate]) -> Self:
        joined = self.joined(newcomers)
        return replace(joined, idle=self.idle + 1 if joined.leader.dfa == self.leader.dfa else 0)


def packed(candidate: Candidate) -> dict[str, Any]:
    """A candidate as JSON can hold it."""
    dfa = candidate.dfa
    return candidate._asdict() | {"dfa": [dfa.transitions.tolist(), dfa.accepting.tolist(), dfa.start]}


def unpacked(saved: dict[str, Any], alphabet: tuple[str, ...]) -> Candidate:
    transitions, accepting, start = saved["dfa"]
    dfa = Dfa(alphabet, np.array(transitions), np.array(accepting), start)
    methods = tuple(map(str, saved["methods"]))
    return Candidate(dfa, int(saved["smallest"]), float(saved["bits"]), int(saved["errors"]), methods)
