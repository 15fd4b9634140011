"""Which methods run in a round of `infer`, in what order, and with how much work."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any, NamedTuple

from evogi.engine import released
from evogi.engine.companion import Companion
from evogi.engine.jobs import FULL, TRAINING, WEIGHING, Job, Outcome, owner
from evogi.engine.leaderboard import Leaderboard
from evogi.engine.merit import Merits
from evogi.methods import Method, Outlook, Plan

_GRACE = 2
"""Once the search on the full sample is over, the other may go on for this many rounds."""
_OUTRUN = 0.25


class _Request(NamedTuple):
    jobs: list[Job]
    hopeful: bool


@dataclass(frozen=True)
class Agenda:
    """It depends only on how things stand at the start of the round."""

    round: int
    methods: Sequence[Method]
    boards: Mapping[str, Leaderboard]
    companion: Companion | None
    memos: Mapping[str, Sequence[Any]]
    merits: Merits

    @property
    def over(self) -> bool:
        """Whether the search has no reason to make this round."""
        return self._idle and not (self._accepting.hopeful or self._weighing.hopeful)

    @cached_property
    def jobs(self) -> list[Job]:
        """In the first round costly methods come last, so that a short budget has an answer. Later they come first."""
        accepting, weighing = self._accepting, self._weighing
        jobs = sorted(accepting.jobs, key=lambda job: job.method.costly == (not self.round))
        jobs = [] if self._idle and not accepting.hopeful and weighing.hopeful else jobs
        return weighing.jobs + jobs if self.round else jobs + weighing.jobs

    def due(self, done: Mapping[str, Outcome]) -> list[Job]:
        """The jobs that are still to do and need wait for no other. With none, the round is over."""
        full = self.boards[FULL]
        if self.round or full.sample.question != "labels" or not full.inference.shortcut:
            return [job for job in self.jobs if job.key not in done]
        for wave in sorted({job.method.wave for job in self.jobs}):
            own = [job for job in self.jobs if job.method.wave == wave]
            if full.conclusive:
                own = [job for job in own if job.method.plan(self._outlook(full, FULL, job.method)).hopeful]
            if due := [job for job in own if job.key not in done]:
                return due
            full = full.joined(found for job in own for found in done[job.key].found.get(FULL, ()))
        return []

    @property
    def _smallest_split(self) -> str:
        return TRAINING if TRAINING in self.boards else FULL

    @property
    def _idle(self) -> bool:
        """Whether the search for acceptors has run out of patience."""
        full, training = self.boards[FULL].surplus, self.boards[self._smallest_split].surplus
        patience_spent = full >= 0 and (training >= 0 or full >= _GRACE)
        return bool(self.round) and (patience_spent or self.boards[FULL].conclusive)

    @cached_property
    def _accepting(self) -> _Request:
        requests = [request for split in self.boards for request in self._requests_on(split)]
        hopeful = _joined(request for request in requests if request.hopeful)
        if hopeful.hopeful and self._idle:
            return hopeful
        # A hopeful method has gone by its own gains.
        others = iter(self.merits.shared_out(_joined(request for request in requests if not request.hopeful).jobs))
        jobs = [job if request.hopeful else next(others) for request in requests for job in request.jobs]
        return _Request(jobs, hopeful.hopeful)

    def _requests_on(self, split: str) -> Iterable[_Request]:
        """Where the full sample is explained, a second search that has failed for want of strings is given no more."""
        board, full = self.boards[split], self.boards[FULL]
        settled = split == TRAINING and board.confirmed and board.agrees_with(full)
        for method in (*released.own_searches(board.inference, board.sample, self.round), *self.methods):
            if not method.weighs and (split == self._smallest_split if method.costly else not settled):
                outlook = deciding = self._outlook(board, split, method)
                if full.conclusive:
                    deciding = self._outlook(full, split if method.costly else FULL, method)
                yield _request(method, split, outlook, method.plan(deciding), factor_for(method, board))

    @cached_property
    def _weighing(self) -> _Request:
        if not (self.companion and len((weighing := self.companion.weighing).held_out)):
            return _joined([])
        requests = []
        for method in (method for method in self.methods if method.weighs):
            outlook = replace(
                self._outlook(self.boards[TRAINING], WEIGHING, method),
                sample=weighing.sample,
                held_out=weighing.held_out,
                weighers=weighing.weighers,
                acceptor_bits=float(self.companion.acceptor_bits.sum()),
                settled=self.companion.settled,
            )
            requests.append(_request(method, WEIGHING, outlook, method.plan(outlook), 1.0))
        return _joined(requests)

    def _outlook(self, board: Leaderboard, split: str, method: Method) -> Outlook:
        return Outlook(
            sample=board.sample,
            best=board.hypotheses,
            round=self.round,
            inference=board.inference,
            memos=self.memos.get(owner(split, method), ()),
            conclusive=board.conclusive,
        )


def factor_for(method: Method, board: Leaderboard) -> float:
    """Once a machine beats every DFA with half the exceptions or none, methods that never found its kind get little."""
    leader = board.leader
    kin = (hypothesis for hypothesis in board.hypotheses if hypothesis.machine.kind == leader.machine.kind)
    beaten = leader.machine is not board.best_dfa.dfa and 2 * leader.errors <= board.best_dfa.errors
    return _OUTRUN if beaten and not any(method.name in hypothesis.methods for hypothesis in kin) else 1.0


def _request(method: Method, split: str, outlook: Outlook, plan: Plan, factor: float) -> _Request:
    shares = (share * factor for share in plan.shares if share > 0)
    return _Request([Job(split, method, share, outlook, number) for number, share in enumerate(shares)], plan.hopeful)


def _joined(requests: Iterable[_Request]) -> _Request:
    listed = list(requests)
    return _Request([job for request in listed for job in request.jobs], any(request.hopeful for request in listed))
