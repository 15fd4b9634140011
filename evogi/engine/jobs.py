"""One method's search in one round."""

import json
import math
from collections.abc import Callable, Mapping, Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from dataclasses import dataclass, replace
from threading import Event
from typing import Any, NamedTuple

import numpy as np

from evogi.engine.leaderboard import Leaderboard
from evogi.engine.weighing import Weighing
from evogi.errors import InputError
from evogi.inference import Work
from evogi.kernels.random import derive_key
from evogi.machines import Machine
from evogi.machines.base import tagged
from evogi.machines.loading import Classes, rebuilt
from evogi.methods import Attempt, Finding, Hypothesis, Method, NetworkParts, Outlook, Weigher
from evogi.models import Network
from evogi.registry import Registry

FULL, TRAINING = "whole", "trial"
"""The splits of the sample: every string, and all but the held-out ones. Their values go into seeds and checkpoints."""
WEIGHING = "odds"
"""And that of the methods which weigh. It lacks held-out strings alone, and has the longest."""

SECONDS_BETWEEN_LOOKS = 0.02
"""Whoever waits for jobs looks so often for a reason to halt."""
_FIRST_WORK, _WORK_PER_SYMBOL, _MOST_FIRST_WORK = 250_000_000, 400, 1_000_000_000
_DOUBLINGS = 3
"""A job's work doubles in each of the first rounds, so that there is soon an answer."""
_EXTENDING = 4
"""Bringing a find up to date with the held-out strings gets the usual work divided by this."""


class Outcome(NamedTuple):
    """Of a job, or of all the rounds that are closed."""

    work: int = 0
    found: Mapping[str, list[Hypothesis]] = {}
    """By split."""
    trained: int = 0
    """How many networks."""
    loss: float = math.inf
    network: Network | None = None
    """The one with that loss, the lowest."""
    memos: Sequence[Any] = ()
    weighers: Sequence[Weigher] = ()

    def to_json(self) -> dict[str, Any]:
        found = {split: list(map(packed, hypotheses)) for split, hypotheses in self.found.items()}
        network, weighers = self.network and tagged(self.network), list(map(packed_weigher, self.weighers))
        return self._asdict() | {"found": found, "network": network, "weighers": weighers}

    @classmethod
    def from_json(cls, saved: Mapping[str, Any], classes: Classes) -> "Outcome":
        found = {split: [unpacked(each, classes) for each in listed] for split, listed in saved["found"].items()}
        network: Any = saved["network"] and rebuilt(saved["network"], classes)
        kept = list(saved.get("memos", ())), [unpacked_weigher(each, classes) for each in saved.get("weighers", ())]
        return cls(int(saved["work"]), found, int(saved["trained"]), float(saved["loss"]), network, *kept)


@dataclass(frozen=True)
class Job:
    split: str
    method: Method
    share: float
    outlook: Outlook
    number: int = 0

    @property
    def key(self) -> str:
        return "/".join(map(str, self._name))

    @property
    def owner(self) -> str:
        """Whose memos and merit are its."""
        return owner(self.split, self.method)

    @property
    def _name(self) -> tuple[str | int, ...]:
        return self.split, self.method.name, *[self.number] * bool(self.number)

    @property
    def _usual_work(self) -> int:
        first = min(max(_FIRST_WORK, _WORK_PER_SYMBOL * len(self.outlook.sample.symbols)), _MOST_FIRST_WORK)
        return first * 2 ** min(self.outlook.round, _DOUBLINGS)

    def perform(
        self,
        boards: Mapping[str, Leaderboard],
        weighing: Weighing | None,
        parts: NetworkParts,
        halt: Callable[[], bool],
    ) -> Outcome:
        """It depends on the leaderboards at the start of its round alone. Once `halt()` holds, the outcome is void."""
        work = Work(int(self.share * self._usual_work), halt=halt)
        seed = derive_key(parts.seed, self.outlook.round, *self._name)
        attempt = Attempt(**vars(self.outlook), work=work, seed=seed, parts=parts, number=self.number)
        findings = list(self.method.search(attempt))
        if halt():
            return Outcome()
        weighers = self._weighed(findings, attempt, boards[FULL], weighing) if weighing and self.method.weighs else []
        found = {} if self.method.weighs else self._judged(findings, attempt, boards)
        loss, network = min(attempt.trained, key=lambda pair: pair[0], default=(math.inf, None))
        as_saved = json.loads(json.dumps(attempt.kept))  # So that the next round finds the same after a resume.
        return Outcome(work.spent + 1, found, len(attempt.trained), loss, network, as_saved, weighers)

    def _judged(
        self, findings: list[Finding], attempt: Attempt, boards: Mapping[str, Leaderboard]
    ) -> dict[str, list[Hypothesis]]:
        found = {self.split: [boards[self.split].scored(finding, self.method.name) for finding in findings]}
        if self.split == TRAINING and findings:
            best = min(found[TRAINING], key=lambda hypothesis: hypothesis.bits)
            extended = self._extended(best.machine, attempt, boards[FULL], self._usual_work // _EXTENDING)
            found[FULL] = [boards[FULL].scored(Finding(extended), best.methods[0])]
        return found

    def _weighed(
        self, findings: list[Finding], attempt: Attempt, full: Leaderboard, weighing: Weighing
    ) -> list[Weigher]:
        weighers = []
        for finding in findings:
            if weighing.admits(self.method.name, bits := weighing.held_out_bits(finding.machine)):
                extended = self._extended(finding.machine, attempt, full, int(self.share * self._usual_work))
                weighers.append(Weigher(finding.machine, bits, full.scored(Finding(extended), self.method.name)))
        return weighers

    def _extended(self, machine: Machine, attempt: Attempt, full: Leaderboard, work: int) -> Machine:
        attempt.work.limit = attempt.work.spent + work
        return self.method.extend(machine, replace(attempt, sample=full.sample, best=full.hypotheses))


class JobPool:
    """Jobs run beside the caller's thread, which stays free to save, and to stop while one of them compiles."""

    def __init__(self, threads: int) -> None:
        self._executor, self._dropped = ThreadPoolExecutor(threads, "evogi-method"), Event()

    def submit(
        self, job: Job, boards: Mapping[str, Leaderboard], weighing: Weighing | None, parts: NetworkParts
    ) -> Future[Outcome]:
        return self._executor.submit(job.perform, boards, weighing, parts, self._dropped.is_set)

    def close(self) -> None:
        """Tell the jobs that are still running that nobody waits for them."""
        self._dropped.set()
        self._executor.shutdown(wait=False, cancel_futures=True)


def owner(split: str, method: Method) -> str:
    return f"{split}/{method.name}"


def check_loadable(outcome: Outcome, classes: Registry) -> Outcome:
    """`outcome`, unless it has a machine of a kind that is not registered."""
    found = (hypothesis for found in outcome.found.values() for hypothesis in found)
    for hypothesis in (*found, *(weigher.extended for weigher in outcome.weighers)):
        if hypothesis.machine.kind not in classes.all(Machine):
            raise InputError(
                f"The method {hypothesis.methods[0]} found a machine of the kind {hypothesis.machine.kind!r}, "
                "which could not be loaded again. Return its class from the hook evogi_machines."
            )
    return outcome


def packed(hypothesis: Hypothesis) -> dict[str, Any]:
    return hypothesis._asdict() | {"machine": tagged(hypothesis.machine)}


def unpacked(saved: Mapping[str, Any], classes: Classes) -> Hypothesis:
    machine, methods = rebuilt(saved["machine"], classes), tuple(map(str, saved["methods"]))
    return Hypothesis(machine, int(saved["smallest"]), float(saved["bits"]), int(saved["errors"]), methods)


def packed_weigher(weigher: Weigher) -> list[Any]:
    return [tagged(weigher.trial), weigher.held_out_bits.tolist(), packed(weigher.extended)]


def unpacked_weigher(saved: Sequence[Any], classes: Classes) -> Weigher:
    trial, held_out_bits, extended = saved
    return Weigher(rebuilt(trial, classes), np.array(held_out_bits, float), unpacked(extended, classes))
