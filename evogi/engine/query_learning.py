"""A step of learning from a black box: an observation table and repair and, where those fall short, the methods."""

from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import wait
from dataclasses import dataclass, replace
from functools import partial
from itertools import islice
from random import Random
from typing import cast

import numpy as np
from threadpoolctl import threadpool_limits

from evogi.automata.dfa import Dfa
from evogi.engine import released
from evogi.engine.agenda import factor_for
from evogi.engine.coverage import growing
from evogi.engine.jobs import FULL, SECONDS_BETWEEN_LOOKS, TRAINING, Job, JobPool, Outcome, check_loadable
from evogi.engine.leaderboard import Leaderboard
from evogi.engine.query_account import TABLE
from evogi.engine.query_state import Gathered, QueryState
from evogi.inference import Inference, Work
from evogi.kernels.random import derive_key, generator
from evogi.methods import Attempt, Finding, Hypothesis, Method, NetworkParts, Outlook
from evogi.queries.asking import Asker, Halted, Purpose, Refused
from evogi.queries.fuzzing import Fuzzer
from evogi.queries.spelling import Word
from evogi.queries.table import ObservationTable
from evogi.registry import Registry
from evogi.samples.sample import POSITIVE, Sample

_TOLERANCES = (0.17, 0.17, 0.27, 0.1)
"""Of successive tables. Two rows of one state differ in 4% of their cells if 2% of the answers are wrong."""
_SUFFIXES, _MORE_SUFFIXES, _MOST_SUFFIXES, _SHORT_SUFFIXES, _LONGEST_SUFFIX = 48, 16, 160, 7, 8
_FEWEST_FOR_TOLERANCE = 600
"""Queries. With fewer, a table cannot afford to doubt its answers."""
_QUIET = 0.005
"""Answers are trusted if the leader errs on no more of the random strings."""
_MANY_STRAYS, _ROUNDS_FOR_STRAYS = 10, 2
"""So many errors that show no rule are taken for stray answers, once the methods have had so many rounds."""
_SYMBOLS_OF_EACH_LABEL, _WEIGHT_OF_DISPUTE = 50_000, 5
_CYCLE = 3
"""The methods go through their first rounds again and again, since some search only in those."""
_SHARE = 0.5
"""Of the work that a method gets on a file. Here better strings are to be had for the asking."""
_PLAIN_WORK = 100_000_000


class _Repair(Method):
    """Repairs a DFA that came from elsewhere."""

    def __init__(self, name: str, dfa: Dfa) -> None:
        vars(self).update(name=name)
        self._dfa = dfa

    def search(self, attempt: Attempt) -> list[Finding]:
        return [
            Finding(attempt.inference.repair(self._dfa, attempt.sample, attempt.work, attempt.seed, thorough=False))
        ]


@dataclass(frozen=True, kw_only=True)
class Learning:
    inference: Inference
    methods: Sequence[Method]
    parts: NetworkParts
    registry: Registry
    pool: JobPool
    halt: Callable[[], bool]
    """Once it holds, the step raises `Halted`."""

    def step(self, state: QueryState, asker: Asker, gather: Callable[[], Gathered]) -> QueryState:
        """`gather` gives the answers with those that `asker` has added."""
        if np.ptp(state.gathered.learned.labels) == 0:
            return _led(state, Leaderboard.opened(self.inference, state.gathered.learned))
        strays = np.count_nonzero(state.differences.wrong) >= _MANY_STRAYS and not (state.refuted or state.constant)
        explained, tabled = strays and not state.differences.outgrown, list[Dfa]()
        if asker.room and not explained and isinstance(state.leader.machine, Dfa):
            state, tabled = self._tabled(state, asker)
        state = replace(state, gathered=gather())
        board = Leaderboard.opened(self.inference, state.gathered.learned).rejoined(state.hypotheses)
        board = board.joined(board.scored(Finding(dfa), TABLE) for dfa in tabled)
        repairs = [_Repair(TABLE, dfa) for dfa in tabled] + [_Repair("repair", cast(Dfa, state.best_dfa.machine))]
        state, board = self._searched(state, board, repairs, 0)
        leader = board.leader
        exact = not leader.errors and isinstance(leader.machine, Dfa) and not growing(leader.machine, board.sample)
        # Where larger machines have been no better, the methods get one step in a few.
        futile = state.answer is not state and state.lessons % _CYCLE
        if not (exact or futile or (explained and state.rounds >= _ROUNDS_FOR_STRAYS)):
            level = state.rounds % _CYCLE
            methods = [*released.own_searches(self.inference, board.sample, level), *self.methods]
            state, board = self._searched(replace(state, rounds=state.rounds + 1), board, methods, level)
        return self._with_plain(_led(state, board))

    def _with_plain(self, state: QueryState) -> QueryState:
        """With one more forerunner for a leader in doubt: the best DFA, repaired on the ordinary strings alone."""
        gathered = state.gathered
        ordinary = gathered.answers.take(gathered.ordinary_rows)
        if gathered.sparse or not (state.refuted or state.differences.outgrown) or ordinary.question != "labels":
            return state
        work, seed = Work(_PLAIN_WORK), derive_key(self.parts.seed, state.lessons, "plain")
        dfa = self.inference.repair(cast(Dfa, state.best_dfa.machine), ordinary, work, seed, thorough=False)
        known = any(dfa == old.machine for old, _ in state.forerunners)
        plain = (Hypothesis(dfa, 0, 0.0, 0, ("repair",)), len(gathered.answers))
        forerunners = state.forerunners if known or dfa.states == 1 else (*state.forerunners, plain)
        return replace(state, forerunners=forerunners, work=state.work + work.spent)

    def _tabled(self, state: QueryState, asker: Asker) -> tuple[QueryState, list[Dfa]]:
        """From a table that tolerates wrong answers, from one that trusts them, or from both in turn."""
        gathered, wrong, found = state.gathered, state.differences.wrong, list[Dfa | None]()
        ask = partial(_ask_up_to, asker, max(gathered.horizon, min(2 * gathered.horizon, 3 * asker.lengths[-1] // 4)))
        random = wrong[gathered.random_rows]
        trusts = (
            state.quiet
            or state.lessons < state.trusted_until
            or asker.room < _FEWEST_FOR_TOLERANCE
            or random.sum() <= _QUIET * len(random)
        )
        if not trusts:
            tolerance = _TOLERANCES[state.tables % len(_TOLERANCES)]
            table = ObservationTable(asker.spelling, ask, list(self._suffixes(state, asker)), tolerance)
            table.close()
            found.append(dfa := table.dfa())
            fits = dfa is not None and dfa.right(gathered.learned).all()
            trusts = not fits and (tolerance == _TOLERANCES[-1] or table.clean)
            until = (state.lessons + 2 + 2 * state.tables) * table.clean  # Each table has more rows to go by.
            state = replace(state, tables=state.tables + 1, trusted_until=until)
        if trusts:
            table = ObservationTable(asker.spelling, ask)
            table.fit(gathered.learned)
            found.append(table.dfa())
        return state, [dfa.minimised() for dfa in found if dfa]

    def _suffixes(self, state: QueryState, asker: Asker) -> Iterator[Word]:
        """The shortest few, and then random ones. Each table has those of the one before, whose answers are stored."""
        fuzzer = Fuzzer(asker.spelling.letters, Random(derive_key(self.parts.seed, "suffixes")))
        longest = max(1, min(_LONGEST_SUFFIX, asker.lengths[-1] // 3))
        suffixes = dict.fromkeys(islice(fuzzer.shortest(range(longest + 1), lambda _: True), _SHORT_SUFFIXES))
        suffixes |= dict.fromkeys(fuzzer.uniform(fuzzer.rng.randint(1, longest)) for _ in range(10 * _MOST_SUFFIXES))
        return islice(suffixes, min(_SUFFIXES + _MORE_SUFFIXES * state.tables, _MOST_SUFFIXES))

    def _searched(
        self, state: QueryState, board: Leaderboard, methods: Sequence[Method], round: int
    ) -> tuple[QueryState, Leaderboard]:
        """After a round of these methods, on an excerpt if the sample is large."""
        seed, boards = derive_key(self.parts.seed, state.lessons, state.rounds), {FULL: board}
        if (excerpt := _excerpt(board, generator(seed, "excerpt"))) is not board.sample:
            boards[TRAINING] = Leaderboard(self.inference, excerpt).rejoined(board.hypotheses)
        split, searched = list(boards.items())[-1]
        outlook = Outlook(
            sample=searched.sample, best=searched.hypotheses, round=round, inference=self.inference, resampled=True
        )
        jobs = []
        for method in methods:
            own = replace(outlook, memos=state.memos.get(method.name, ()))
            shares = (_SHARE * share * factor_for(method, searched) for share in method.plan(own).shares if share > 0)
            jobs += [Job(split, method, share, own, number) for number, share in enumerate(shares)]
        outcomes, kept = self._performed(jobs, boards, seed), dict[str, list]()
        for job, outcome in zip(jobs, outcomes, strict=True):
            kept.setdefault(job.method.name, []).extend(outcome.memos)
        state = replace(
            state,
            memos={**state.memos, **{name: memos for name, memos in kept.items() if memos}},
            work=state.work + sum(outcome.work for outcome in outcomes),
        )
        return state, board.joined(found for outcome in outcomes for found in outcome.found.get(FULL, ()))

    def _performed(self, jobs: list[Job], boards: dict[str, Leaderboard], seed: int) -> list[Outcome]:
        parts = self.parts._replace(seed=seed)
        with threadpool_limits(1):  # What BLAS computes depends on its threads. The box keeps its own.
            futures = [self.pool.submit(job, boards, None, parts) for job in jobs]
            while wait(futures, SECONDS_BETWEEN_LOOKS).not_done:
                if self.halt():
                    raise Halted
        return [check_loadable(future.result(), self.registry) for future in futures]


def _ask_up_to(asker: Asker, longest: int, words: Sequence[Word]) -> list[bool]:
    if max(map(len, words), default=0) > longest:
        raise Refused
    return asker.ask(words, Purpose.TABLE)


def _excerpt(board: Leaderboard, rng: np.random.Generator) -> Sample:
    """Some strings of each label, so that the rarer keeps all of its own. Short and disputed ones are favoured."""
    sample = board.sample
    sizes, accepted = sample.lengths + 1, sample.labels == POSITIVE
    if max(sizes[accepted].sum(), sizes[~accepted].sum()) <= _SYMBOLS_OF_EACH_LABEL:
        return sample
    verdicts = np.array([hypothesis.machine.classify(sample) for hypothesis in board.hypotheses])
    disputed = (verdicts != accepted).any(axis=0)
    order = np.argsort(rng.exponential(size=len(sample)) * sizes / np.where(disputed, _WEIGHT_OF_DISPUTE, 1))
    sides = (order[accepted[order] == label] for label in (False, True))
    kept = [rows[np.cumsum(sizes[rows]) <= max(_SYMBOLS_OF_EACH_LABEL, sizes.max())] for rows in sides]
    return sample.take(np.sort(np.concatenate(kept)))


def _led(state: QueryState, board: Leaderboard) -> QueryState:
    """With the board's leader. A few accepted strings are cheapest as exceptions, but may be a finite language."""
    leader, best_dfa = board.leader, Hypothesis(*board.best_dfa)
    if leader.machine.sizes() == {"states": 1} and not (state.gathered.rare_rows & state.gathered.random_rows).any():
        leader = next((each for each in board.hypotheses if not each.errors), leader)
        best_dfa = leader if isinstance(leader.machine, Dfa) else best_dfa
    if leader.machine.key() != state.leader.machine.key():
        forerunners = (*state.forerunners, (state.leader, state.since)) if not state.constant else state.forerunners
        state = replace(state, since=len(state.gathered.answers), idle=0, forerunners=forerunners)
    hypotheses = tuple(each._replace(methods=tuple(dict.fromkeys(each.methods))) for each in board.hypotheses)
    return replace(state, leader=leader, best_dfa=best_dfa, hypotheses=hypotheses)
