"""The rules by which a gradient changes the weights. Each lane has its own norm, so a broken one spoils no other."""

from typing import NamedTuple

import numpy as np

from evogi.kernels.compile import inline
from evogi.kernels.elementary import sqrt
from evogi.kernels.lanes import Number, minimum, select
from evogi.kernels.views import View, view

_SQUARES_MOMENTUM, _EPSILON = 0.999, 1e-8
_NEGLIGIBLE = 1e-30


class Optimiser(NamedTuple):
    moments: np.ndarray
    """A tile (2, weights): the running means of the gradient and of its square."""
    updates: np.ndarray
    """int64, one entry: how many there have been."""
    rate: float
    momentum: float
    clip: float
    """The greatest norm of a gradient, or 0 for any."""
    decay: float


@inline
def _shortening(gradient: View, clip: float) -> Number:
    """The factor that brings the gradient's norm down to `clip`."""
    square = 0.0
    for i in range(len(gradient) if clip else 0):
        square += gradient[i] * gradient[i]
    return minimum(clip / sqrt(square), 1.0) if clip else 1.0


@inline
def _flushed(moment: Number) -> Number:
    """An idle weight's moment would decay into the subnormal numbers, on which many CPUs are very slow."""
    return select(abs(moment) < _NEGLIGIBLE, 0.0, moment)


@inline
def descend(weights: View, gradient: View, optimiser: Optimiser) -> None:
    """Gradient descent with momentum (Alquézar, 1997, 4.34)."""
    change, kept = view(optimiser.moments)[0], 1.0 - optimiser.rate * optimiser.decay
    rate = optimiser.rate * _shortening(gradient, optimiser.clip)
    optimiser.updates[0] += 1
    for i in range(len(weights)):
        change[i] = _flushed(optimiser.momentum * change[i] - rate * gradient[i])
        weights[i] = kept * weights[i] + change[i]
        gradient[i] = 0.0


@inline
def adam(weights: View, gradient: View, optimiser: Optimiser) -> None:
    """Kingma and Ba (2015), in the form that ends their section 2, with Loshchilov and Hutter's weight decay."""
    mean, square = view(optimiser.moments)[0], view(optimiser.moments)[1]
    factor, kept = _shortening(gradient, optimiser.clip), 1.0 - optimiser.rate * optimiser.decay
    optimiser.updates[0] += 1
    count, momentum = float(optimiser.updates[0]), optimiser.momentum
    rate = optimiser.rate * sqrt(1.0 - _SQUARES_MOMENTUM**count) / (1.0 - momentum**count)
    for i in range(len(weights)):
        slope = factor * gradient[i]
        mean[i] = _flushed(momentum * mean[i] + (1.0 - momentum) * slope)
        square[i] = _flushed(_SQUARES_MOMENTUM * square[i] + (1.0 - _SQUARES_MOMENTUM) * slope * slope)
        weights[i] = kept * weights[i] - rate * mean[i] / (sqrt(square[i]) + _EPSILON)
        gradient[i] = 0.0
