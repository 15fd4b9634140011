"""One epoch over a frozen network: the slopes of the outputs' loss, and those of the candidates' correlations."""

import functools
from collections.abc import Callable

import numpy as np

from evogi.kernels import LANES, Number, View, inline
from evogi.kernels.activations import ActivationName, activation
from evogi.kernels.compile import kernel
from evogi.kernels.losses import Grade
from evogi.kernels.views import shared, tile, view
from evogi_plugins.cascade.frozen import Frozen
from evogi_plugins.networks.layers import clear

_FLOOR = 1e-20
"""Keeps a fading derivative out of the subnormal numbers, on which many CPUs are very slow."""


@inline
def _weigh_row(row: View, inputs: int, x: int, units: View) -> Number:
    total = row[0] + row[1 + x] if x >= 0 else row[0]
    for j in range(len(units)):
        total += row[1 + inputs + j] * units[j]
    return total


@inline
def _add_to_row(row: View, inputs: int, x: int, units: View, factor: Number) -> None:
    """Add `factor` times the gradient of `_weigh_row`."""
    row[0] += factor
    if x >= 0:
        row[1 + x] += factor
    for j in range(len(units)):
        row[1 + inputs + j] += factor * units[j]


@functools.cache
def _output_driver(grade: Grade) -> Callable[..., float]:
    @kernel
    def fit_outputs(rows: np.ndarray, slopes: np.ndarray, scores: np.ndarray, frozen: Frozen) -> float:
        tape, loss = frozen.tape, 0.0
        for s in range(len(tape.resets)):
            for t in range(tape.bounds[s], tape.bounds[s + 1]):
                if tape.targets[t] >= 0:
                    x, units = tape.symbols[t], shared(frozen.units)[t]
                    for k in range(len(rows)):
                        scores[k] = _weigh_row(shared(rows)[k], frozen.inputs, x, units)
                    loss += grade(shared(scores), tape.targets[t], tape.low, tape.high, tape.shares[s])[0]
                    for k in range(len(rows)):
                        _add_to_row(shared(slopes)[k], frozen.inputs, x, units, scores[k])
        return loss

    return fit_outputs


def output_slopes(frozen: Frozen, rows: np.ndarray, grade: Grade) -> tuple[float, np.ndarray]:
    """The loss with these rows of output weights, and its gradient."""
    slopes = np.zeros(rows.shape)
    return _output_driver(grade)(np.ascontiguousarray(rows), slopes, np.zeros(len(rows)), frozen), slopes


@functools.cache
def _candidate_driver(name: ActivationName) -> Callable[..., None]:
    apply, slope = activation(name)

    @kernel
    def correlate(by_weight: np.ndarray, by_output: np.ndarray, frozen: Frozen) -> None:
        row, derivatives, slopes = view(by_weight)[0], view(by_weight)[1], view(by_weight)[2]
        signs, correlations = view(by_output)[0], view(by_output)[1]
        tape, loop, value = frozen.tape, len(row) - 1, 0.0
        for s in range(len(tape.resets)):
            if tape.resets[s]:
                value = 0.0
                clear(derivatives)
            for t in range(tape.bounds[s], tape.bounds[s + 1]):
                x, units, errors = tape.symbols[t], shared(frozen.units)[t], shared(frozen.errors)[t]
                if x >= 0:
                    net_input = _weigh_row(row, frozen.inputs, x, units) + row[loop] * value  # 4.78
                    before, value = value, apply(net_input)
                    steepness = slope(net_input, value)
                    carried = steepness * row[loop]
                    for j in range(len(row)):  # 4.81
                        derivatives[j] = carried * derivatives[j] + _FLOOR
                    _add_to_row(derivatives, frozen.inputs, x, units, steepness)
                    derivatives[loop] += steepness * before
                if tape.targets[t] >= 0:
                    pull = 0.0
                    for k in range(len(errors)):
                        correlations[k] += value * errors[k]  # 4.79. The errors sum to 0, so v̄ drops out.
                        pull += signs[k] * errors[k]
                    for j in range(len(row)):  # 4.80
                        slopes[j] += pull * derivatives[j]

    return correlate


def candidate_slopes(
    frozen: Frozen, rows: np.ndarray, signs: np.ndarray, name: ActivationName
) -> tuple[np.ndarray, np.ndarray]:
    """Each candidate's correlation with each output's error, and the gradient of their sum weighted by `signs`.

    A candidate takes a lane. The signs are those of the epoch before, so that one pass is enough.
    """
    live = np.r_[: 1 + frozen.inputs + frozen.units.shape[1], -1]
    correlations, slopes = np.zeros(signs.shape), np.zeros(rows.shape)
    for first in range(0, len(rows), LANES):
        some, count = slice(first, first + LANES), min(LANES, len(rows) - first)
        by_weight, by_output = tile(3, len(live)), tile(2, signs.shape[1])
        by_weight[0, :, :count], by_output[0, :, :count] = rows[some, live].T, signs[some].T
        _candidate_driver(name)(by_weight, by_output, frozen)
        correlations[some], slopes[some, live] = by_output[1, :, :count].T, by_weight[2, :, :count].T
    return correlations, slopes
