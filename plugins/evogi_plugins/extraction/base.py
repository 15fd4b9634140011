"""What the DFA extractors share: they go from coarse groupings of the states to fine ones, and keep the best DFA."""

import importlib
import math
from abc import abstractmethod
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np
from pydantic import Field
from threadpoolctl import threadpool_limits

from evogi.automata.dfa import Dfa
from evogi.errors import InputError
from evogi.extractors import Extractor
from evogi.kernels.random import generator
from evogi.models import Network
from evogi.models.architecture import Architecture
from evogi.samples import NEGATIVE, UNLABELLED, Sample
from evogi_plugins.extraction.dynamics import Dynamics, not_finite_state
from evogi_plugins.extraction.machines import Machine
from evogi_plugins.extraction.visits import Visits

MAX_CLUSTERS = 4096
_MAX_NUMBERS = 2**25
"""The most numbers that the visited states may hold together."""


class Candidate(NamedTuple):
    dfa: Dfa
    faults: int
    """The training strings that it gets wrong; and the prefixes after which it predicts otherwise than a predictor."""
    rank: tuple[bool, float]
    """Lower is better."""


class Quantising(Extractor):
    """Supply `rounds`."""

    patience: int = Field(
        4,
        ge=0,
        le=1000,
        description="Once a DFA is consistent, how many finer settings may fail to give a smaller one.",
    )
    points: int = Field(20_000, ge=10, le=10**6, description="The most training prefixes whose states are used.")

    @abstractmethod
    def rounds(self, visits: Visits, rng: np.random.Generator) -> Iterator[list[Machine]]:
        """The machines for each setting in turn, from the coarsest."""

    def refusal(self, architecture: Architecture) -> str | None:
        return not_finite_state(architecture)

    def extract(self, network: Network, sample: Sample, seed: int) -> Dfa:
        return self.candidates(network, sample, seed)[0].dfa

    def candidates(self, network: Network, sample: Sample, seed: int) -> list[Candidate]:
        """Every different minimal DFA that was found, the best first."""
        if reason := self.refusal(network.architecture):
            raise InputError(f"extractor={self.name} cannot be used with model={network.model.name}: {reason}.")
        dynamics, sample, rng = Dynamics(network), sample.over(network.alphabet)[0], generator(seed, self.name)
        most = min(self.points, _MAX_NUMBERS // (dynamics.units + network.architecture.ports.outputs))
        visits = Visits(dynamics, sample, most, rng)
        found: dict[Dfa, Candidate] = {}
        smallest, idle = math.inf, 0
        importlib.import_module("scipy.cluster.vq")  # The limit holds only for a BLAS that is already loaded.
        with threadpool_limits(1):
            for machines in self.rounds(visits, rng):
                for machine in machines:
                    if (dfa := machine.dfa(network.alphabet)) not in found:
                        found[dfa] = _judged(dfa, machine, visits, sample)
                size = min((dfa.states for dfa, faults, _ in found.values() if not faults), default=math.inf)
                smallest, idle = size, idle + 1 if size == smallest else 0
                if smallest < math.inf and idle >= self.patience:
                    break
        return sorted(found.values(), key=lambda candidate: candidate.rank)


def _judged(dfa: Dfa, machine: Machine, visits: Visits, sample: Sample) -> Candidate:
    """A classifier's DFA should be consistent first, and then small. Otherwise arcs and faults are weighed in bits."""
    predicts = visits.dynamics.predicts
    wrong = dfa.classify(sample) != (sample.labels != NEGATIVE)
    faults, chances = int(np.count_nonzero(wrong & (predicts | (sample.labels != UNLABELLED)))), len(sample)
    if predicts:  # Positive strings alone would favour the DFA that accepts everything.
        faults += int(np.count_nonzero((machine.verdicts[machine.along(visits)] != visits.verdicts).any(axis=1)))
        chances += len(visits)
    bits = dfa.transitions.size * math.log2(dfa.states) + (faults and faults * math.log2(math.e * chances / faults))
    return Candidate(dfa, faults, (faults > 0 and not predicts, bits))


def ladder(most: int) -> list[int]:
    """Numbers of clusters up to `most`, each about a quarter more than the last."""
    counts = [min(2, most)]
    while counts[-1] < most:
        counts.append(min(most, counts[-1] + max(1, counts[-1] // 4)))
    return counts
