"""A graph of units as one matrix, with a row for each unit and a column for each source. A zero is no link.

The hidden units come first, and the outputs last. The columns are the inputs, the bias, the start, and then the units.
"""

from typing import NamedTuple

import numpy as np

from evogi.kernels import inline

Weights = dict[str, np.ndarray]


class Layout(NamedTuple):
    inputs: int
    hidden: int
    """How many hidden units there is room for."""
    outputs: int


@inline
def bias_column(layout: Layout) -> int:
    return layout.inputs


@inline
def start_column(layout: Layout) -> int:
    return layout.inputs + 1


@inline
def unit_column(layout: Layout, unit: int) -> int:
    return layout.inputs + 2 + unit


@inline
def matrix_shape(layout: Layout) -> tuple[int, int]:
    units = layout.hidden + layout.outputs
    return units, unit_column(layout, units)


def matrix_of(weights: Weights) -> np.ndarray:
    return np.column_stack([weights[name] for name in ("input", "bias", "start", "links")])


def blocks_of(matrix: np.ndarray, layout: Layout) -> Weights:
    return {
        "input": matrix[:, : layout.inputs],
        "bias": matrix[:, bias_column(layout)],
        "start": matrix[:, start_column(layout)],
        "links": matrix[:, unit_column(layout, 0) :],
    }


def units_in_use(matrix: np.ndarray, layout: Layout) -> np.ndarray:
    """For each unit, whether it is an output or has a path to one."""
    linked, used = matrix[:, unit_column(layout, 0) :] != 0, np.arange(len(matrix)) >= layout.hidden
    while (sources := linked[used].any(axis=0) & ~used).any():
        used |= sources
    return used


def pruned(matrix: np.ndarray, layout: Layout) -> np.ndarray:
    """The same network without the units that no output depends on. The other hidden ones move up, in their order."""
    kept = np.flatnonzero(units_in_use(matrix, layout))
    rows = np.where(kept < layout.hidden, np.arange(len(kept)), kept)
    fixed, first = np.arange(unit_column(layout, 0)), unit_column(layout, 0)
    result = np.zeros_like(matrix)
    result[np.ix_(rows, np.append(fixed, first + rows))] = matrix[np.ix_(kept, np.append(fixed, first + kept))]
    return result
