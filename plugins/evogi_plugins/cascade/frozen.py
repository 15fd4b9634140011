"""The frozen part of a growing network: what it computes on a tape, and how rows of weights are fitted onto it.

A *row* holds the weights of one output or candidate: its bias, then those from the inputs, then those from the units.
A candidate's row ends with the weight of its loop.
"""

from typing import NamedTuple

import numpy as np

from evogi.learners import Lesson
from evogi.models import Network
from evogi.models.architecture import Architecture
from evogi.samples.tape import UNSCORED, Tape
from evogi_plugins.cascade.model import links

Weights = dict[str, np.ndarray]


class Frozen(NamedTuple):
    """What the kernels read."""

    tape: Tape
    inputs: int
    units: np.ndarray
    """(steps, units in use)."""
    errors: np.ndarray
    """(steps, outputs): e − ē of 4.79, which is 0 at unscored steps, scaled so that no correlation exceeds 1."""


def freeze(lesson: Lesson, flat: np.ndarray, count: int) -> Frozen:
    """Run the first `count` units. The rest are cut off, as they would take most of the time."""
    whole, tape = lesson.network(flat), lesson.tape
    grown = Architecture(whole.model.model_copy(update={"hidden": max(count, 1)}), whole.presentation, whole.alphabet)
    blocks = {name: block[tuple(map(slice, grown.shapes[name]))] for name, block in whole.weights.items()}
    response = Network(grown, grown.flatten(blocks), whole.link).respond(tape, states=True)

    scored = np.flatnonzero(tape.targets != UNSCORED)
    outputs = response.outputs[scored]
    misses = outputs - np.where(tape.targets[scored, None] == np.arange(outputs.shape[1]), tape.high, tape.low)
    misses -= misses.sum(axis=0) / max(1, len(misses))
    errors = np.zeros(response.scores.shape, np.float32)
    errors[scored] = misses / (np.abs(misses).sum() or 1.0)
    return Frozen(tape, grown.ports.inputs, np.ascontiguousarray(response.states[:, :count], np.float32), errors)


def output_rows(weights: Weights) -> np.ndarray:
    return np.column_stack([weights["output_bias"], weights["direct"], weights["output"]])


def set_outputs(weights: Weights, rows: np.ndarray) -> None:
    units = 1 + weights["direct"].shape[1]
    weights["output_bias"][:], weights["direct"][:], weights["output"][:] = (
        rows[:, 0],
        rows[:, 1:units],
        rows[:, units:],
    )


def set_unit(weights: Weights, unit: int, row: np.ndarray) -> None:
    units = 1 + weights["input"].shape[1]
    weights["bias"][unit], weights["input"][unit], weights["loop"][unit] = row[0], row[1:units], row[-1]
    weights["cascade"][links(unit) : links(unit + 1)] = row[units : units + unit]
