"""Backward forms that were written by hand, against finite differences.

They are first run as plain Python, which takes milliseconds. Only if that raises a doubt is a kernel compiled to judge.
"""

import warnings
from collections.abc import Callable
from types import SimpleNamespace

import numpy as np

from evogi.errors import InputError
from evogi.kernels.cell import Cell
from evogi.kernels.gradients.buffers import backward_forms
from evogi.learners.lesson import Lesson
from evogi.models.architecture import Architecture, Layout
from evogi.models.derived.circuits import missing_programs
from evogi.samples.tape import Tape

Differentiate = Callable[[Lesson, np.ndarray], tuple[float, np.ndarray]]

_LENGTH, _STRINGS = 4, 2
_NUDGE = 1e-6
_NOISE = 0.05
"""It takes the weights off any corner, such as zero, at which a model starts them."""
_POINTS = 3
"""A block is wrong if it is at most of so many points. One may lie on a kink."""
_DOUBTFUL, _WRONG, _ROUNDING = 1e-6, 1e-4, 1e-8
"""Errors as a share of the slope; and what rounding may add, as a share of the loss."""
_BY_HAND = ("start_back", "step_back", "output_back", "step_cost_back", "penalty_back")

_right: set[tuple[Cell, Layout]] = set()


def check_gradient(architecture: Architecture, differentiate: Differentiate) -> None:
    """Raise an InputError that names the blocks of weights whose gradient is wrong, if any is."""
    cell, layout = key = architecture.circuit.cell, architecture.layout(_LENGTH)
    written = [name for name in _BY_HAND if getattr(cell, name)]
    if key in _right or not (written and architecture.model.exact_gradient):
        return
    lesson = _lesson(architecture, _LENGTH)
    doubted = missing_programs(cell, layout) or _in_doubt(lesson)
    if doubted and (wrong := _wrong_blocks(lesson, differentiate)):
        blocks = ", ".join(f"{name} (by {error:.0%})" if error >= 0.01 else name for name, error in wrong.items())
        timeless = not _wrong_blocks(_lesson(architecture, 1), differentiate)
        hint = " After a single step it is right, so look at what step_back adds to d_state." * timeless
        raise InputError(
            f"The backward forms of model={architecture.model.name} are wrong: the gradient differs from finite "
            f"differences in the weights {blocks}.{hint} Mend {' or '.join(written)}, or leave them out of the Cell "
            "to have them derived. If they are meant as a stand-in, give the model exact_gradient = False."
        )
    _right.add(key)


def _lesson(architecture: Architecture, length: int) -> Lesson:
    """Strings that are scored at every step, over inputs from the first to the last."""
    ports, steps = architecture.ports, np.arange(_STRINGS * _LENGTH)
    symbols = np.random.default_rng(0).permutation(np.linspace(0, ports.inputs - 1, len(steps)).round())
    tape = Tape.of(symbols, steps % max(ports.outputs, 2), np.arange(0, len(steps) + 1, length), resets=True)
    return Lesson(architecture, "cross-entropy", tape, 1, first=True)


def _point(architecture: Architecture, rng: np.random.Generator) -> tuple[np.ndarray, dict[str, np.ndarray]]:
    """Weights, and for each block a direction of unit length within it."""
    directions = {}
    for name, places in architecture.name(np.arange(architecture.size)).items():
        if places.size:
            directions[name], drawn = np.zeros(architecture.size), rng.normal(size=places.shape)
            directions[name][places] = drawn / np.linalg.norm(drawn)
    return architecture.initial(rng) + rng.normal(0, _NOISE, architecture.size), directions


def _error(slope: float, loss: Callable[[np.ndarray], float], weights: np.ndarray, direction: np.ndarray) -> float:
    """How far `slope` is from the finite difference, as a share of the larger. Where there is no such difference, 0."""
    ahead, behind = loss(weights + _NUDGE * direction), loss(weights - _NUDGE * direction)
    expected = (ahead - behind) / (2 * _NUDGE)
    if not np.isfinite(expected) or abs(slope - expected) <= _ROUNDING * (1 + abs(ahead)):
        return 0.0
    return abs(slope - expected) / max(abs(slope), abs(expected)) if np.isfinite(slope) else 1.0


def _wrong_blocks(lesson: Lesson, differentiate: Differentiate) -> dict[str, float]:
    errors: dict[str, list[float]] = {}
    for seed in range(_POINTS):
        weights, directions = _point(lesson.architecture, np.random.default_rng(seed))
        gradient = differentiate(lesson, weights)[1]
        for name, direction in directions.items():
            slope = gradient[direction != 0] @ direction[direction != 0]
            errors.setdefault(name, []).append(
                _error(slope, lambda row: differentiate(lesson, row)[0], weights, direction)
            )
    return {name: error for name, found in errors.items() if (error := float(np.median(found))) > _WRONG}


def _in_doubt(lesson: Lesson) -> bool:
    """Code that means something else to Python than to Numba, or nothing, is in doubt too."""
    weights, directions = _point(lesson.architecture, np.random.default_rng(0))
    direction, gradient = np.sum(list(directions.values()), axis=0), np.zeros(len(weights))
    try:
        with warnings.catch_warnings(action="ignore"):
            _in_python(lesson, weights, gradient)
            return _error(gradient @ direction, lambda row: _in_python(lesson, row), weights, direction) > _DOUBTFUL
    except Exception:
        return True


def _in_python(lesson: Lesson, weights: np.ndarray, gradient: np.ndarray | None = None) -> float:
    """A weighted sum of all scores, with the model's own costs. Its gradient is added to `gradient`."""
    architecture, layout = lesson.architecture, lesson.architecture.layout(_LENGTH)
    cell, scratch, rng = architecture.circuit.cell, np.zeros(layout.scratch), np.random.default_rng(0)
    start_back, step_back, output_back, step_cost_back, penalty_back = backward_forms(cell)
    net = SimpleNamespace(**architecture.name(weights), scratch=scratch)
    d_net = None if gradient is None else SimpleNamespace(**architecture.name(gradient), scratch=scratch)
    total = cell.penalty(net)
    for string in lesson.tape.symbols.reshape(_STRINGS, _LENGTH).tolist():
        states, scores = np.zeros((_LENGTH + 1, layout.state)), np.zeros((_LENGTH, layout.outputs))
        d_states, d_scores = np.zeros_like(states), rng.normal(size=scores.shape)
        cell.start(net, states[0])
        for t, x in enumerate(string):
            cell.step(net, states[t], x, states[t + 1])
            cell.output(net, states[t + 1], x, scores[t])
            total += d_scores[t] @ scores[t] + 0.5 * cell.step_cost(net, states[t], x, states[t + 1])
        if d_net:
            for t, x in reversed(list(enumerate(string))):
                output_back(net, states[t + 1], x, d_scores[t], d_net, d_states[t + 1])
                step_cost_back(net, states[t], x, states[t + 1], 0.5, d_net, d_states[t], d_states[t + 1])
                step_back(net, states[t], x, states[t + 1], d_states[t + 1], d_net, d_states[t])
            start_back(net, d_states[0], d_net)
    if d_net:
        penalty_back(net, d_net)
    return float(total)
