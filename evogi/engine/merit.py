"""Sharing out a round's work by what each method has lately gained."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace

from evogi.engine.jobs import Job, Outcome
from evogi.engine.leaderboard import Leaderboard

_UNTRIED = 1.0
"""As if it had made all of the last round's gain."""
_FADING, _REWARD = 0.5, 2.0
"""Merit then stays below 2, so a method gets at most five times the factor of one that never gains."""
_LEAST_GAIN = 1.0
"""In bits."""


@dataclass(frozen=True)
class Merits:
    of: Mapping[str, float] = field(default_factory=dict)
    """By `Job.owner`: the sum of its shares in the rounds' gains, of which the older count for less."""

    def after_round(
        self, jobs: Sequence[Job], outcomes: Mapping[str, Outcome], before: Mapping[str, Leaderboard]
    ) -> "Merits":
        gains: dict[str, dict[str, float]] = {split: {} for split in before}
        for job in (job for job in jobs if job.split in before):
            shortest = min((found.bits for found in outcomes[job.key].found.get(job.split, ())), default=math.inf)
            gain, own = before[job.split].hypotheses[0].bits - shortest, gains[job.split]
            own[job.owner] = max(own.get(job.owner, 0.0), gain if gain >= _LEAST_GAIN else 0.0)
        merits = dict(self.of)
        for own in gains.values():
            most = max([_LEAST_GAIN, *own.values()])
            merits |= {owner: _FADING * merits.get(owner, _UNTRIED) + gain / most for owner, gain in own.items()}
        return Merits(merits)

    def shared_out(self, jobs: Sequence[Job]) -> list[Job]:
        """These jobs with as much work in all, and more of it for the methods with merit."""
        claims = [job.share * (1 + _REWARD * self.of.get(job.owner, _UNTRIED)) for job in jobs]
        whole = sum(job.share for job in jobs)
        return [replace(job, share=claim * whole / sum(claims)) for job, claim in zip(jobs, claims, strict=True)]
