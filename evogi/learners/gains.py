"""Search coordinates in which each unit has a gain of its own.

A gain multiplies the weights into a unit and divides those out of it. Near zero tanh is linear, so that changes
little but how much the unit bends. Units count further the less they bend, and the way there is a narrow, curved
valley among the weights. Along the logarithm of a gain it is straight.
"""

import functools

import numpy as np

from evogi.kernels import View, exp, inline
from evogi.models.architecture import Architecture

GAINS = "Also search a gain for each unit, where the model has them. It multiplies weights in, and divides weights out."
_PACE = 2.0
"""A coordinate of 1 is a gain of e to this power."""
_LARGEST_LOG = 20.0


class Gains:
    """A *genome* is the weights as they would be with gains of 1, followed by a coordinate for each gain."""

    def __init__(self, architecture: Architecture, wanted: bool) -> None:
        self.ends = np.full((architecture.size, 2), -1)
        """For each weight, the unit that it feeds and the unit that it reads, or -1."""
        for side in range(2):
            blocks = architecture.name(self.ends[:, side])
            for name, axes in architecture.model.gain_axes().items() if wanted else ():
                if (axis := axes[side]) is not None:
                    blocks[name][...] = np.indices(blocks[name].shape)[axis]
        self.count = int(self.ends.max()) + 1
        self.size = architecture.size + self.count

    def genome(self, weights: np.ndarray) -> np.ndarray:
        """The one for `weights` in which each unit's weights from the inputs and to the outputs are of one size."""
        outside = (self.ends < 0).any(axis=1)
        into, out_of = (self._mean_squares(weights[outside], units) for units in self.ends[outside].T)
        with np.errstate(all="ignore"):
            logs = np.nan_to_num(np.log(into / out_of) / 4, posinf=0, neginf=0).clip(-_LARGEST_LOG, _LARGEST_LOG)
        return np.append(weights / self._factors(logs), logs / _PACE)

    def weights(self, genomes: np.ndarray) -> np.ndarray:
        if not self.count:
            return genomes
        first = len(self.ends)
        with np.errstate(all="ignore"):
            return genomes[..., :first] * self._factors(_PACE * genomes[..., first:])

    def _mean_squares(self, weights: np.ndarray, units: np.ndarray) -> np.ndarray:
        sums, counts = (np.bincount(units + 1, terms, self.count + 1)[1:] for terms in (weights**2, None))
        return sums / np.maximum(counts, 1)

    def _factors(self, logs: np.ndarray) -> np.ndarray:
        gains = np.concatenate([np.exp(logs), np.ones((*logs.shape[:-1], 1))], axis=-1)
        return gains[..., self.ends[:, 0]] / gains[..., self.ends[:, 1]]


gains_of = functools.lru_cache(8)(Gains)


@inline
def express(genome: View, ends: np.ndarray) -> None:
    """`Gains.weights` for a tile, in place."""
    gains = genome[len(ends) :]
    for unit in range(len(gains)):
        gains[unit] = exp(_PACE * gains[unit])
    for i in range(len(ends)):
        fed, read = ends[i, 0], ends[i, 1]
        if fed >= 0 and fed != read:
            genome[i] *= gains[fed]
        if read >= 0 and fed != read:
            genome[i] /= gains[read]
