"""A *row* holds the weights of one output or unit: its bias, then those from the inputs, then those from the units.

A unit's row ends with the weight of its loop. Rows have room for all the units that the network may grow.
"""

import numpy as np

from evogi_plugins.cascade.model import links

Weights = dict[str, np.ndarray]


def output_rows(weights: Weights) -> np.ndarray:
    return np.column_stack([weights["output_bias"], weights["direct"], weights["output"]])


def set_outputs(weights: Weights, rows: np.ndarray) -> None:
    first = 1 + weights["direct"].shape[1]
    weights["output_bias"][:] = rows[:, 0]
    weights["direct"][:], weights["output"][:] = rows[:, 1:first], rows[:, first:]


def unit_row(weights: Weights, unit: int) -> np.ndarray:
    earlier, later = weights["cascade"][links(unit) : links(unit + 1)], np.zeros(len(weights["loop"]) - unit)
    return np.hstack([weights["bias"][unit], weights["input"][unit], earlier, later, weights["loop"][unit]])


def set_unit(weights: Weights, unit: int, row: np.ndarray) -> None:
    first = 1 + weights["input"].shape[1]
    weights["bias"][unit], weights["input"][unit], weights["loop"][unit] = row[0], row[1:first], row[-1]
    weights["cascade"][links(unit) : links(unit + 1)] = row[first : first + unit]
