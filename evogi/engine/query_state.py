"""Where a search by queries stands between two steps."""

from collections.abc import Mapping
from dataclasses import dataclass, field, fields, replace
from functools import cached_property
from typing import Any, Self

import numpy as np

from evogi.automata.dfa import Dfa, constant_dfa
from evogi.engine.jobs import packed, unpacked
from evogi.engine.leaderboard import GUESS
from evogi.machines.loading import Classes
from evogi.methods import Hypothesis
from evogi.queries.asking import Purpose
from evogi.queries.differences import Differences
from evogi.samples.sample import POSITIVE, Sample
from evogi.store.checkpoint import Snapshot

_FEWEST_TESTS, _TESTS_PER_STATE = 100, 25
"""Fresh strings, without which a machine counts as untested."""
_FEWEST_FINDS = 100
_SPARSE = 0.05
_SLACK, _TIMES_THE_ERRORS = (0.02, 0.06), 3
"""About as good: so much more of the accepted strings may be wrong, and of the rejected ones. Within that range, the
slack goes with the leader's own share of errors on fresh strings."""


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

    @property
    def random_rows(self) -> np.ndarray:
        return np.isin(self.purposes, (Purpose.RANDOM, Purpose.SKEWED))

    @property
    def ordinary_rows(self) -> np.ndarray:
        """Uniform and simple strings; and variants too, if it is `sparse`."""
        return np.isin(self.purposes, (Purpose.RANDOM, Purpose.SURVEY, *[Purpose.VARIANT] * self.sparse))

    @property
    def sparse(self) -> bool:
        """Whether one answer is rare among uniform strings."""
        uniform = self.purposes == Purpose.RANDOM
        return bool(np.count_nonzero(uniform & self.rare_rows) <= _SPARSE * np.count_nonzero(uniform))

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
    forerunners: tuple[tuple[Hypothesis, int], ...] = ()
    """Earlier leaders and plainer DFAs, each with its `since`."""
    tests: int = 0
    lessons: int = 0
    """Steps of learning."""
    due: bool = False
    """Whether there is something to learn from the last test."""
    tables: int = 0
    """How many have been made that tolerate wrong answers."""
    quiet: bool = False
    """Whether the box has shown that it gives no stray answers."""
    trusted_until: int = 0
    """The lesson up to which it is taken to give none."""
    rounds: int = 0
    """Of the methods."""
    spare_rounds: int = 0
    """Those since the queries ran out."""
    spent_budget: int = 0
    """If the last step was the final test, the budget of queries that it ended."""
    work: int = 0
    memos: Mapping[str, list[Any]] = field(default_factory=dict)

    @classmethod
    def opened(cls, no_answers: Sample, horizon: int) -> Self:
        """Until the box has answered, the leader rejects everything."""
        nothing = constant_dfa(no_answers.alphabet, accepts=False)
        guess = Hypothesis(nothing, 0, 0.0, 0, (GUESS,))
        return cls(gathered=Gathered(no_answers, np.zeros(0, np.int8), horizon), leader=guess, best_dfa=guess)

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

    @cached_property
    def answer(self) -> Self:
        """Itself; or, while the leader is in doubt, with the shortest forerunner for its leader that is about as good.

        The errors of a machine are hunted, and so have far more weight among the answers than among strings at large.
        Behind a network that is nearly right there is no end of them, and the leaders grow without getting better.
        """
        differences = self.differences
        if not (self.refuted or differences.outgrown or np.count_nonzero(differences.fresh) < _FEWEST_TESTS):
            return self
        strings = self.gathered.answers.take(blind := self.gathered.ordinary_rows)
        sizes = np.bincount(strings.labels, minlength=2)
        failures = np.count_nonzero(differences.wrong & differences.fresh) / max(differences.fresh.sum(), 1)
        slack = np.clip(_TIMES_THE_ERRORS * failures, *_SLACK)
        allowed = np.bincount(strings.labels, differences.wrong[blind], 2) + slack * sizes
        for old, since in sorted(self.forerunners, key=lambda pair: pair[0].machine.bits()):
            errors = np.bincount(strings.labels, ~old.machine.right(strings), 2)
            if old.machine.bits() < self.leader.machine.bits() and (errors <= allowed).all():
                best_dfa = old if isinstance(old.machine, Dfa) else self.best_dfa
                return replace(self, leader=old, since=since, best_dfa=best_dfa)
        return self

    @property
    def tested(self) -> bool:
        """Whether the leader has met enough fresh strings for its size."""
        states = self.leader.machine.sizes().get("states", 1)
        return bool(np.count_nonzero(self.differences.fresh) >= max(_FEWEST_TESTS, _TESTS_PER_STATE * states))

    @property
    def corroborated(self) -> bool:
        """Whether enough fresh strings with the rarer answer were found without the leader's help.

        Only those can show that it leaves a part of the language out.
        """
        gathered = self.gathered
        unaided = gathered.random_rows | np.isin(gathered.purposes, (Purpose.SURVEY, Purpose.VARIANT))
        return bool(np.count_nonzero(unaided & gathered.rare_rows & self.differences.fresh) >= _FEWEST_FINDS)

    @property
    def constant(self) -> bool:
        return isinstance(self.leader.machine, Dfa) and self.leader.machine.states == 1

    def snapshot(self) -> Snapshot:
        facts = {name: getattr(self, name) for name in _COUNTS} | {
            "horizon": self.gathered.horizon,
            "memos": self.memos,
        }
        facts["machines"] = list(map(packed, (self.leader, self.best_dfa, *self.hypotheses)))
        facts["forerunners"] = [[packed(old), since] for old, since in self.forerunners]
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
            forerunners=tuple((unpacked(old, classes), int(since)) for old, since in facts["forerunners"]),
            memos={name: list(memos) for name, memos in facts["memos"].items()},
            **{name: kind(facts[name]) for name, kind in _COUNTS.items()},
        )


_COUNTS: dict[str, Any] = {each.name: each.type for each in fields(QueryState) if each.type in (int, bool)}
