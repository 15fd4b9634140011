"""Where a search by queries stands between two steps."""

from collections.abc import Mapping
from dataclasses import dataclass, field, fields
from functools import cached_property
from typing import Any, Self

import numpy as np

from evogi.automata.dfa import Dfa
from evogi.engine.jobs import packed, unpacked
from evogi.machines.loading import Classes
from evogi.methods import Hypothesis
from evogi.queries.asking import Purpose
from evogi.queries.differences import Differences
from evogi.samples.sample import POSITIVE, Sample
from evogi.store.checkpoint import Snapshot


@dataclass(frozen=True, eq=False)
class Gathered:
    """The answers of the steps that are closed."""

    answers: Sample
    purposes: np.ndarray
    horizon: int
    """Strings up to this length are learned from, and those that a table has asked."""

    @cached_property
    def learned_rows(self) -> np.ndarray:
        return (self.answers.lengths <= self.horizon) | (self.purposes == Purpose.TABLE)

    @cached_property
    def learned(self) -> Sample:
        return self.answers.take(self.learned_rows)

    @cached_property
    def rare_rows(self) -> np.ndarray:
        """Those with the rarer answer."""
        accepted = self.answers.labels == POSITIVE
        return accepted if 2 * np.count_nonzero(accepted) <= len(accepted) else ~accepted


@dataclass(frozen=True, kw_only=True, eq=False)
class QueryState:
    gathered: Gathered
    leader: Hypothesis
    best_dfa: Hypothesis
    hypotheses: tuple[Hypothesis, ...] = ()
    since: int = 0
    """The answers that there were when the leader was found."""
    idle: int = 0
    """Tests since then."""
    tests: int = 0
    lessons: int = 0
    """Steps of learning."""
    due: bool = False
    """Whether there is something to learn from the last test."""
    tables: int = 0
    """How many have been made that tolerate wrong answers."""
    trusting: bool = False
    """Whether the last table that takes each answer as it is could fit them all."""
    rounds: int = 0
    """Of the methods."""
    spare_rounds: int = 0
    """Those since the queries ran out."""
    spent_budget: int = 0
    """If the last step was the final test, the budget of queries that it ended."""
    work: int = 0
    memos: Mapping[str, list[Any]] = field(default_factory=dict)

    @cached_property
    def differences(self) -> Differences:
        gathered = self.gathered
        return Differences.of(
            self.leader.machine, gathered.answers, gathered.purposes, self.since, gathered.learned_rows
        )

    @cached_property
    def refuted(self) -> bool:
        """Whether the leader is plainly wrong for the lengths that are learned from."""
        return any(self.differences.signs())

    @property
    def constant(self) -> bool:
        return isinstance(self.leader.machine, Dfa) and self.leader.machine.states == 1

    def snapshot(self) -> Snapshot:
        facts = {name: getattr(self, name) for name in _COUNTS} | {
            "horizon": self.gathered.horizon,
            "memos": self.memos,
        }
        facts["machines"] = list(map(packed, (self.leader, self.best_dfa, *self.hypotheses)))
        return Snapshot(facts, {"purposes": self.gathered.purposes})

    @classmethod
    def restored(cls, snapshot: Snapshot, answers: Sample, classes: Classes) -> Self:
        facts, purposes = snapshot.facts, snapshot.arrays["purposes"].astype(np.int8).reshape(len(answers))
        leader, best_dfa, *others = (unpacked(each, classes) for each in facts["machines"])
        if not isinstance(best_dfa.machine, Dfa):
            raise ValueError("its best DFA is of another kind")
        return cls(
            gathered=Gathered(answers, purposes, int(facts["horizon"])),
            leader=leader,
            best_dfa=best_dfa,
            hypotheses=tuple(others),
            memos={name: list(memos) for name, memos in facts["memos"].items()},
            **{name: kind(facts[name]) for name, kind in _COUNTS.items()},
        )


_COUNTS: dict[str, Any] = {each.name: each.type for each in fields(QueryState) if each.type in (int, bool)}
