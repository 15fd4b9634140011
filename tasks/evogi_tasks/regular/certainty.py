"""A test of whether a classifier has settled into states. It needs no labels beyond those of training."""

import functools

import numpy as np

from evogi.kernels.random import generator
from evogi.models import Network
from evogi.samples import POSITIVE, Sample
from evogi.samples.presentation import Classification
from evogi.samples.tape import UNSCORED, Tape
from evogi_tasks import strings

_MOST_REPEATS = 8
_CHAINED = 3
_AT_ONCE = 256
"""Most networks fail on the first few probes, and need read no more."""


def sure(network: Network, way: Classification, training: Sample, probes: int, seed: int) -> bool:
    """Whether `network` has a clear verdict, right or wrong, on long strings made from those of `training`.

    A state that drifts, rather than settling, passes through middling outputs on its way to a wrong one.
    """
    return all(
        (np.abs(network.respond(tape).outputs[tape.targets != UNSCORED] - 0.5) >= 0.5 - way.tolerance).all()
        for tape in _tapes(training, probes, seed, way)
    )


@functools.lru_cache(2)
def _tapes(training: Sample, probes: int, seed: int, way: Classification) -> list[Tape]:
    rng = generator(seed, "probes")
    counts = np.diff([*range(0, probes, _AT_ONCE), probes])
    tapes = [way.tape(_probes(training, count, rng)) for count in counts]
    # Without an end symbol, every prefix is a probe too, at no cost.
    return tapes if way.end_symbol else [tape._replace(targets=np.zeros_like(tape.targets)) for tape in tapes]


def _probes(training: Sample, count: int, rng: np.random.Generator) -> Sample:
    """Training strings end to end, and others with a stretch repeated. Both labels are drawn equally often."""
    positive = training.labels == POSITIVE
    weights = 1 / np.where(positive, np.count_nonzero(positive), np.count_nonzero(~positive))

    def some(size: int) -> Sample:
        return training.take(rng.choice(len(training), size, p=weights / weights.sum()))

    links = some(count // 2 * _CHAINED)
    chains = strings.unlabelled(training.alphabet, links.symbols, np.diff(links.bounds[::_CHAINED]))
    return strings.joined(chains, strings.pumped(some(count - len(chains)), _MOST_REPEATS, rng))
