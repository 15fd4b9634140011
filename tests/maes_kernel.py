"""The compiled update of `maes`, for a generation in ordinary arrays."""

import numpy as np

from evogi.kernels import LANES
from evogi.kernels.compile import kernel
from evogi.kernels.views import tile
from evogi_plugins.evolution import maes


@kernel
def _adapt(distribution, generation, rates):
    maes.adapt(distribution, generation, rates)


def adapt(distribution, noise, moves, losses, rates):
    (population, size), chunks = noise.shape, -(-noise.shape[1] // LANES)
    tiles = tile(2, population, chunks)
    tiles.reshape(2, population, -1)[..., :size] = noise, moves
    _adapt(distribution, maes.Generation(*tiles, losses.astype(np.float32), tile(2, chunks)), rates)
