"""Reading a PDA out of an NNPDA by quantising it (Sun and others, 1993; Alquézar, 1997, section 4.4.1.3)."""

import functools
from collections.abc import Callable, Iterator
from typing import Literal, cast

import numpy as np
from pydantic import Field

from evogi.automata.pda import Pda
from evogi.extractors import Extractor
from evogi.kernels.cell import Circuit
from evogi.kernels.compile import kernel
from evogi.kernels.elementary import sigmoid
from evogi.kernels.random import generator
from evogi.kernels.views import view
from evogi.models import Network
from evogi.models.architecture import Architecture
from evogi.samples import Sample
from evogi_plugins.pushdown.controllers import CONTROLLERS, Controller
from evogi_plugins.pushdown.equations import control
from evogi_plugins.pushdown.model import Nnpda
from evogi_plugins.pushdown.simplifying import mistakes, simplified

MAX_STATES = 64
_LEVELS, _CLUSTERS, _THRESHOLDS = (2, 3, 4, 5), (2, 3, 4, 5, 6, 8, 12), (0.5, 0.25, 0.75)
_POINTS = 20_000


class PdaExtractor(Extractor):
    """A pushdown automaton from an nnpda: quantised actions, clustered states, and reduction.

    Of the quantisations that the options leave open, it keeps the one with the fewest mistakes on the training
    strings, and then with the fewest rules.
    """

    name = "pda"
    clustering: Literal["partition", "kmeans", "both"] = Field("both", description="How units become states.")
    levels: int | None = Field(None, ge=2, le=100, description="Equal parts of each unit's range. Default: 2 to 5.")
    clusters: int | None = Field(None, ge=1, le=MAX_STATES, description="The k of k-means. Default: 2 to 12.")
    threshold: float | None = Field(
        None, gt=0, lt=1, description="The smallest action that pushes or pops. Default: 0.25, 0.5 or 0.75."
    )
    simplify: bool = Field(
        True, description="Drop the rules that no member uses, and merge states where the training strings allow."
    )

    def refusal(self, architecture: Architecture) -> str | None:
        return None if isinstance(architecture.model, Nnpda) else "it reads the controller of model=nnpda"

    def extract(self, network: Network, sample: Sample, seed: int) -> Pda:
        sample, rng = sample.over(network.alphabet)[0], generator(seed, "pda")
        points = network.respond(sample, states=True).states
        points = points[rng.permutation(len(points))[:_POINTS]]
        start = np.array([sigmoid(logit) for logit in network.weights["start"]])
        thresholds = (self.threshold,) if self.threshold else _THRESHOLDS
        found = {
            (pda.transitions.tobytes(), pda.actions.tobytes(), pda.accepting.tobytes()): pda
            for centres in self._centres(np.vstack([start, points]), rng)
            for pda in _quantised(network, start, centres, thresholds)
        }
        pdas = [simplified(pda, sample) for pda in found.values()] if self.simplify else found.values()
        return min(pdas, key=lambda pda: (mistakes(pda, sample), pda.rules, pda.states))

    def _centres(self, points: np.ndarray, rng: np.random.Generator) -> Iterator[np.ndarray]:
        if self.clustering != "kmeans":
            for levels in (self.levels,) if self.levels else _LEVELS:
                yield _cell_means(points, levels)
        if self.clustering != "partition":
            for clusters in (self.clusters,) if self.clusters else _CLUSTERS:
                yield _k_means(points, clusters, rng)


def _cell_means(points: np.ndarray, levels: int) -> np.ndarray:
    """The mean of the points in each cell of a regular partition, for the MAX_STATES fullest cells."""
    cells = np.minimum(points * levels, levels - 1).astype(np.int64)
    _, members, counts = np.unique(cells, axis=0, return_inverse=True, return_counts=True)
    return np.array([points[members == cell].mean(axis=0) for cell in np.argsort(-counts, kind="stable")[:MAX_STATES]])


def _k_means(points: np.ndarray, clusters: int, rng: np.random.Generator) -> np.ndarray:
    """From centres that lie far apart, so that a state that is seldom visited still gets one."""
    from scipy.cluster.vq import kmeans, vq

    centres = points[:1]
    while len(centres) < clusters and (distances := vq(points, centres)[1]).any():
        centres = np.vstack([centres, points[distances.argmax()]])
    return kmeans(points, centres)[0] if len(centres) > 1 else points.mean(axis=0, keepdims=True)


def _quantised(network: Network, start: np.ndarray, centres: np.ndarray, thresholds: tuple[float, ...]) -> list[Pda]:
    """The controller's answers at each centre, for each input and whole top symbol, rounded by 4.114."""
    from scipy.cluster.vq import vq

    architecture, model, size = network.architecture, cast(Nnpda, network.model), len(network.alphabet)
    inputs = architecture.ports.inputs
    tops, answers = (
        np.eye(inputs + 1)[[*range(size), inputs]],
        np.zeros((len(centres), inputs, size + 1, len(start) + 1)),
    )
    work, sizes = architecture.workspace(network.presentation.tape(Sample.of([""])), exact=True)
    columns = (np.ascontiguousarray(array)[..., None] for array in (network.flat, centres, tops, answers))
    _prober(architecture.circuit, CONTROLLERS[model.order])(work, sizes, *columns)

    units, actions = answers[..., :-1], answers[..., -1]
    table = vq(units.reshape(-1, len(start)), centres)[0].reshape(actions.shape)
    first, accepting = vq(start[None], centres)[0][0], centres[:, 0] > 0.5
    return [
        Pda(network.alphabet, table, np.sign(actions) * (abs(actions) > threshold), accepting, first).reduced()
        for threshold in thresholds
    ]


@functools.cache
def _prober(wiring: Circuit, controller: Controller) -> Callable[..., None]:
    bind, respond = wiring.bind, control(controller)

    @kernel
    def probe(
        work: np.ndarray, sizes: np.ndarray, weights: np.ndarray, units: np.ndarray, tops: np.ndarray, out: np.ndarray
    ) -> None:
        net = bind(view(weights), view(work), sizes)[0]
        for state in range(out.shape[0]):
            for x in range(out.shape[1]):
                for top in range(out.shape[2]):
                    respond(net, view(units)[state], x, view(tops)[top], view(out)[state, x, top])

    return probe
