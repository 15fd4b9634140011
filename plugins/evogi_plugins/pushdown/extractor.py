"""Reading a PDA out of an NNPDA by quantising it (Sun and others, 1993; Alquézar, 1997, section 4.4.1.3)."""

from collections.abc import Iterator
from typing import Literal

import numpy as np
from pydantic import Field

from evogi.automata.pda import Pda
from evogi.extractors import Extractor
from evogi.kernels.random import generator
from evogi.models import Network
from evogi.models.architecture import Architecture
from evogi.samples import POSITIVE, Sample
from evogi_plugins.pushdown.model import Nnpda
from evogi_plugins.pushdown.quantising import MAX_STATES, THRESHOLD, at_centres, corners, start_point
from evogi_plugins.pushdown.simplifying import merged, mistakes

_LEVELS, _CLUSTERS, _THRESHOLDS = (2, 3, 4, 5), (2, 3, 4, 5, 6, 8, 12), (THRESHOLD, 0.25, 0.75)
_POINTS = 20_000


class PdaExtractor(Extractor):
    """A pushdown automaton from an nnpda: quantised actions, clustered states, and reduction.

    Of the quantisations that the options leave open, it keeps the one with the fewest mistakes on the training
    strings, and then with the fewest rules.
    """

    name = "pda"
    reads = "nnpda"
    clustering: Literal["round", "partition", "kmeans", "all"] = Field(
        "all", description="How units become states: rounded to 0 or 1, by a regular partition, or by k-means."
    )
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
        sample = sample.over(network.alphabet)[0]
        members = sample.take(sample.labels == POSITIVE)
        candidates = (
            (pda.pruned(members) if self.simplify else pda).reduced()
            for centres in self._centres(network, sample, generator(seed, "pda"))
            for pda in at_centres(network, centres, (self.threshold,) if self.threshold else _THRESHOLDS)
        )
        best = min(candidates, key=lambda pda: (mistakes(pda, sample), pda.rules, pda.states))
        return merged(best, sample) if self.simplify else best

    def _centres(self, network: Network, sample: Sample, rng: np.random.Generator) -> Iterator[np.ndarray]:
        if self.clustering in ("round", "all"):
            yield corners(network)
        visited = np.nan_to_num(network.respond(sample, states=True).states)
        points = np.vstack([start_point(network), visited[rng.permutation(len(visited))[:_POINTS]]])
        if self.clustering in ("partition", "all"):
            for levels in (self.levels,) if self.levels else _LEVELS:
                yield _cell_means(points, levels)
        if self.clustering in ("kmeans", "all"):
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
