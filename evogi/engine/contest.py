"""The search for a DFA: rounds in which networks and an inference plugin's methods compete.

It goes on twice over. The *whole* contest has every string, and gives the answer. The *trial* goes without the
held-out strings, so that its leader can be scored on them. What the trial finds is passed on, and nothing comes back.

A job depends only on the standings at the start of its round, and its finds are added in the order of the jobs. So
the search is the same on any threads, and a job that is cut short can be done again.
"""

import math
from collections.abc import Callable
from dataclasses import replace
from typing import Any, NamedTuple

import numpy as np

from evogi.automata.dfa import Dfa
from evogi.engine.config import Config
from evogi.engine.proposals import Proposer
from evogi.engine.search import Progress
from evogi.engine.standings import Standings, packed, unpacked
from evogi.inference import Candidate, Find, Inference, Work
from evogi.kernels.random import derive_key, generator
from evogi.kernels.threads import spread
from evogi.models.network import Network
from evogi.samples.copies import held_out
from evogi.samples.sample import NEGATIVE, Sample
from evogi.store.checkpoint import Snapshot

WHOLE, TRIAL = "whole", "trial"
NETWORK, POLISH = "network", "polish"
FEWEST_HELD_OUT = 10

_FIRST_WORK, _WORK_PER_SYMBOL, _MOST_FIRST_WORK = 250_000_000, 400, 1_000_000_000
_DOUBLINGS = 3
"""A job's work doubles in each of the first rounds, so that there is soon an answer."""
_NETWORK_SHARE = 1.5
_TRIAL_GRACE = 2
"""Once the whole contest is over, the trial may go on for this many rounds."""


class Job(NamedTuple):
    arena: str
    method: str
    share: float


class Outcome(NamedTuple):
    work: int
    finds: dict[str, Candidate]
    """By arena."""
    weights: np.ndarray | None = None
    loss: float = math.inf


class Contest:
    def __init__(self, config: Config, inference: Inference, weights: np.ndarray | None = None) -> None:
        self.config, self.inference, self.problem = config, inference, config.problem()
        self.seed, self._given = config.settings.seed, weights
        sample = config.task.training(self.problem.stages[-1], self.seed)
        held = _hold_out(sample, inference.holdout, generator(self.seed, "held-out strings"))
        self.held_out = sample.take(held)
        samples = {WHOLE: sample} | ({TRIAL: sample.take(~held)} if held.any() else {})
        self._standings = {arena: Standings.opened(inference, strings) for arena, strings in samples.items()}
        self._school = TRIAL if held.any() else WHOLE
        self._proposer = Proposer(config, samples[self._school])
        start = config.architecture.initial(generator(self.seed, "weights")) if weights is None else weights
        self._past = Outcome(0, {}, start)
        """The closed rounds' work, and their best network."""
        self._done: dict[int, Outcome] = {}
        """The finished jobs of the open round."""
        self.history: list[dict[str, Any]] = []
        """A row for each closed round."""

    @property
    def round(self) -> int:
        return len(self.history)

    @property
    def under_way(self) -> bool:
        return bool(self._done)

    @property
    def steps(self) -> int:
        return sum(outcome.work for outcome in self._outcomes())

    @property
    def solved(self) -> bool:
        return self._over and self._standings[WHOLE].leader.errors == 0

    @property
    def stalled(self) -> bool:
        return self._over and not self.solved

    @property
    def _over(self) -> bool:
        whole, trial = self._standings[WHOLE].surplus, self._standings[self._school].surplus
        return self.round > 0 and whole >= 0 and (trial >= 0 or whole >= _TRIAL_GRACE)

    def standings(self, arena: str) -> Standings:
        """With what the open round has found so far."""
        return self._standings[arena].joined(self._finds(arena))

    def best(self) -> Network:
        """The network with the lowest loss."""
        trained = [outcome for outcome in self._outcomes() if outcome.weights is not None]
        return self.problem.network(min(trained, key=lambda outcome: outcome.loss).weights)  # type: ignore[arg-type]

    def progress(self, seconds: float) -> Progress:
        leader = self.standings(WHOLE).leader
        attempts = self.round * self.inference.networks
        return Progress(self.steps, seconds, int(self.solved), 1, leader.bits, attempts, leader)

    def advance(self, pause: Callable[[], bool], halt: Callable[[], bool]) -> None:
        """Finish the round. Once `pause()` holds no job is begun, and once `halt()` does those begun are dropped."""
        jobs, before = self._jobs(), len(self._done)

        def perform(index: int) -> None:
            if not halt() and (len(self._done) == before or not pause()):
                outcome = self._perform(jobs[index], halt)
                if not halt():
                    self._done[index] = outcome

        spread(perform, [index for index in range(len(jobs)) if index not in self._done], self.problem.threads)
        if len(self._done) >= len(jobs):
            self._close_round()

    def _jobs(self) -> list[Job]:
        """In the first round the network comes last, so that a short budget has an answer. Later it is the longest."""
        jobs = []
        for arena, standings in self._standings.items():
            if arena == TRIAL and standings.confirmed and standings.leader.dfa == self._standings[WHOLE].leader.dfa:
                continue
            shares = {**self.inference.methods(standings.sample, self.round), **({POLISH: 1} if self.round else {})}
            jobs += [Job(arena, method, share) for method, share in shares.items()]
        network = [Job(self._school, NETWORK, _NETWORK_SHARE)] if self.inference.networks else []
        return network + jobs if self.round else jobs + network

    def _perform(self, job: Job, halt: Callable[[], bool]) -> Outcome:
        standings, seed = self._standings[job.arena], derive_key(self.seed, self.round, job.arena, job.method)
        first = min(max(_FIRST_WORK, _WORK_PER_SYMBOL * len(standings.sample.symbols)), _MOST_FIRST_WORK)
        usual = first * 2 ** min(self.round, _DOUBLINGS)
        work, outcome, method = Work(int(job.share * usual), halt=halt), Outcome(0, {}), job.method

        def repaired(dfa: Dfa, arena: str, limit: int, thorough: bool = False) -> Find:
            work.limit = work.spent + limit
            return Find(self.inference.repair(dfa, self._standings[arena].sample, work, seed, thorough=thorough))

        if job.method == NETWORK:
            proposal = self._proposer.attempt(work, seed, None if self.round else self._given)
            outcome = Outcome(0, {}, proposal.weights, proposal.loss)
            finds = [repaired(dfa, job.arena, usual // 3) for dfa in proposal.dfas]
            find = min(finds, key=lambda find: standings.scored(find, method).bits, default=None)
        elif job.method == POLISH:
            old = standings.candidates[0]
            find, method = repaired(old.dfa, job.arena, work.limit, thorough=True), _lineage(old.methods[0])
            find = None if find.dfa == old.dfa else find
        else:
            find = self.inference.search(job.method, standings.sample, work, self.round, seed)
        if find and not halt():
            outcome.finds[job.arena] = standings.scored(find, method)
            if job.arena == TRIAL:
                outcome.finds[WHOLE] = self._standings[WHOLE].scored(repaired(find.dfa, WHOLE, usual // 4), method)
        return outcome._replace(work=work.spent + 1)

    def _outcomes(self) -> list[Outcome]:
        return [self._past, *(outcome for _, outcome in sorted(self._done.items()))]

    def _finds(self, arena: str) -> list[Candidate]:
        return [outcome.finds[arena] for outcome in self._outcomes() if arena in outcome.finds]

    def _close_round(self) -> None:
        self._standings = {arena: old.after_round(self._finds(arena)) for arena, old in self._standings.items()}
        loss = min(outcome.loss for outcome in self._outcomes())
        self._past, self._done = Outcome(self.steps, {}, self.best().flat, loss), {}
        leader, attempts = self._standings[WHOLE].leader, (self.round + 1) * self.inference.networks
        row = {"steps": self.steps, "stage": 0, "loss": leader.bits, "restarts": attempts}
        self.history.append(row | {"states": leader.dfa.states, "errors": leader.errors, "method": leader.methods[0]})

    def snapshot(self) -> Snapshot:
        outcomes = {"past": self._past} | {str(index): outcome for index, outcome in self._done.items()}
        facts = {
            "history": self.history,
            "standings": {arena: [s.idle, *map(packed, s.candidates)] for arena, s in self._standings.items()},
            "outcomes": {
                key: [outcome.work, {arena: packed(find) for arena, find in outcome.finds.items()}, outcome.loss]
                for key, outcome in outcomes.items()
            },
        }
        return Snapshot(facts, {f"{key}/weights": o.weights for key, o in outcomes.items() if o.weights is not None})

    def restore(self, snapshot: Snapshot) -> None:
        """Go back to `snapshot`. Raises ValueError, KeyError or TypeError if it is not of such a search."""
        facts, arrays = snapshot
        architecture, standings, outcomes = self.config.architecture, {}, {}
        for arena, opened in self._standings.items():
            idle, *saved = facts["standings"][arena]
            candidates = tuple(unpacked(candidate, architecture.alphabet) for candidate in saved)
            standings[arena] = replace(opened, candidates=candidates, idle=int(idle))
        for key, (work, finds, loss) in facts["outcomes"].items():
            weights = architecture.rows(arrays[f"{key}/weights"], 1) if f"{key}/weights" in arrays else None
            finds = {arena: unpacked(find, architecture.alphabet) for arena, find in finds.items()}
            outcomes[key] = Outcome(int(work), finds, weights, float(loss))
        self._past, self._standings, self.history = outcomes.pop("past"), standings, list(facts["history"])
        self._done = {int(key): outcome for key, outcome in outcomes.items()}


def _lineage(method: str) -> str:
    """Who has the credit for a polished candidate. All but these two methods include repair as they are."""
    return "repair" if method in ("guess", "exact") else method


def _hold_out(sample: Sample, share: float, rng: np.random.Generator) -> np.ndarray:
    """Copies of a string stay together, unless all are accepted: there how often each occurs is the evidence."""
    if (sample.labels == NEGATIVE).any():
        held = held_out(sample, share, rng)
    else:
        held = rng.permutation(len(sample)) < int(share * len(sample))
    return held & (held.sum() >= FEWEST_HELD_OUT)
