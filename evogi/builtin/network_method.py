"""Networks as a source of DFAs."""

import math
from typing import ClassVar

import numpy as np
from pydantic import InstanceOf

from evogi.automata.dfa import Dfa
from evogi.engine.island import Island
from evogi.errors import InputError
from evogi.extractors import Extractor
from evogi.inference import Work
from evogi.kernels.random import generator
from evogi.methods import Attempt, Finding, Method
from evogi.models import Network
from evogi.models.architecture import Architecture
from evogi.problems import Problem
from evogi.samples.criterion import Criterion
from evogi.samples.presentation import Presentation
from evogi.samples.sample import Sample
from evogi.samples.tape import Tape
from evogi.tasks import Task

_MOST_SYMBOLS, _MOST_SCORES = 20_000, 2_000_000
_WORK_PER_TURN = 2**25
_SURE = 0.1
"""Training goes on until every output is this near its label, since states cluster only once outputs saturate."""
_SHARE, _REPAIR_SHARE = 1.5, 1 / 3
"""Of a method's usual work: for training, and for repairing each DFA that is extracted."""


class _Excerpt(Task):
    """Some of a task's strings."""

    way: InstanceOf[Presentation]
    strings: InstanceOf[Sample]

    def presentation(self) -> Presentation:
        return self.way

    def training(self, stage: int, seed: int) -> Sample:
        return self.strings

    def criterion(self, tape: Tape, seed: int) -> Criterion:
        """A predictor is never sure enough, and trains until the work is spent."""
        return Criterion(tolerance=_SURE, margin=math.inf)


class TrainAndExtract(Method):
    """Trains fresh restarts of the run's model, reads DFAs out of the best of them, and repairs those."""

    name = "network"
    title = "a network, with repair"
    switch = "networks"
    costly: ClassVar[bool] = True
    wave: ClassVar[int] = 2
    auxiliary: ClassVar[bool] = True

    def share(self, sample: Sample, round: int) -> float:
        return _SHARE

    def search(self, attempt: Attempt) -> list[Finding]:
        parts, sample, work, inference = attempt.parts, attempt.sample, attempt.work, attempt.inference
        architecture = Architecture(parts.model, parts.presentation, sample.alphabet)
        room = min(_MOST_SYMBOLS, _MOST_SCORES // architecture.ports.outputs)
        strings = _excerpt(sample, room, generator(parts.seed, "network strings"))
        problem = Problem(_Excerpt(way=parts.presentation, strings=strings), architecture, parts.loss, attempt.seed, 1)
        island = _trained(Island(0, problem, parts.learner, None if attempt.round else parts.weights), work)
        network, allowance = problem.network(island.best), int(work.limit / _SHARE * _REPAIR_SHARE)
        attempt.trained.append((island.tally.best_loss, network))

        repaired = []
        for dfa in [] if work.halt() else _extracted(parts.extractor, network, strings, attempt.seed):
            work.limit = work.spent + allowance
            repaired.append(inference.repair(dfa, sample, work, attempt.seed, thorough=False))
        return [Finding(min(repaired, key=lambda dfa: inference.score(dfa, sample)[0]))] if repaired else []


def _trained(island: Island, work: Work) -> Island:
    architecture = island.problem.architecture
    state = architecture.model.state_size(architecture.ports)
    # In the units of `Work`, roughly: a step's overhead, its multiply-adds on 64 lanes, and the update of the weights.
    step_cost = 4 + state * (state + architecture.ports.outputs) // 6 + architecture.size // 200
    quota = work.left // step_cost
    while island.active and island.tally.steps < quota and work.left:
        island.take_turn(quota, _WORK_PER_TURN // step_cost + 1)
    work.spent += island.tally.steps * step_cost
    return island


def _extracted(extractor: Extractor | None, network: Network, strings: Sample, seed: int) -> list[Dfa]:
    try:
        found = extractor.drafts(network, strings, seed) if extractor else []
    except InputError:  # A poor network may hold more states than the extractor allows. The next may not.
        return []
    return [dfa for dfa in found if isinstance(dfa, Dfa)]


def _excerpt(sample: Sample, room: int, rng: np.random.Generator) -> Sample:
    """Random strings with `room` symbols in all. Short ones are likelier, as gradients vanish over long ones."""
    sizes = sample.lengths + 1
    order = np.argsort(rng.random(len(sample)) * sizes, kind="stable")
    order = order[sizes[order] <= room]
    if len(order):
        return sample.take(np.sort(order[np.cumsum(sizes[order]) <= room]))
    return Sample(sample.alphabet, sample.symbols[:room], np.array([0, room]), sample.labels[:1])
