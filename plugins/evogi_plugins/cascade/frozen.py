"""The frozen units of a growing network on one lesson, and what outputs and candidates would do on top of them."""

import math
from typing import NamedTuple, cast

import numpy as np

from evogi.errors import InputError
from evogi.kernels import LANES
from evogi.kernels.losses import Grade
from evogi.kernels.views import tile
from evogi.learners import Lesson
from evogi_plugins.cascade.model import Rcc
from evogi_plugins.cascade.rows import Weights, unit_row
from evogi_plugins.cascade.slopes import Feed, Hinge, candidate_driver, offset_grade, output_driver
from evogi_plugins.cascade.tree import prefix_tree

MAX_PREFIXES = 1_000_000
_HEADROOM = 1.5


class Fit(NamedTuple):
    loss: float
    surcharge: float
    """What the hinge adds, on the scale of the plain loss."""
    slopes: np.ndarray


class FlatSpot(NamedTuple):
    """Remedies for the slope that a sigmoid output lacks near 0 and 1. Only the squared loss has that fault."""

    slope_offset: float = 0.0
    raw_errors: bool = False


_NO_REMEDY = FlatSpot()


class Frozen:
    def __init__(
        self, lesson: Lesson, weights: Weights, count: int, emphasis: float, spot: FlatSpot = _NO_REMEDY
    ) -> None:
        model, tree = cast(Rcc, lesson.architecture.model), prefix_tree(lesson.tape)
        self.nodes, self.inputs = len(tree.parents), lesson.architecture.ports.inputs
        if self.nodes > MAX_PREFIXES:
            raise InputError(
                f"The training strings have {self.nodes:,} different prefixes, and learner=cascade takes up to "
                f"{MAX_PREFIXES:,}. Use fewer strings, or learner=bptt."
            )
        self._hinge = _hinge(lesson, emphasis)
        offset, raw = spot if lesson.loss_formula == "squared" else _NO_REMEDY
        self._fit = output_driver(offset_grade(offset) if offset else cast(Grade, lesson.compiled_loss.grade))
        self._errors = output_driver(offset_grade(1.0, own=0.0)) if raw else self._fit
        self._correlate, self._by_node = candidate_driver(model.activation), tile(2, self.nodes)
        self.feed = Feed(tree, self.inputs, np.zeros((self.nodes, 0), np.float32))
        for unit in range(count):
            self._run(unit_row(weights, unit)[None], np.zeros((self.nodes, 0), np.float32))
            self.feed = self.feed._replace(units=np.hstack([self.feed.units, self._by_node[0, :, :1]]))

    @property
    def width(self) -> int:
        """How many leading weights of a row are in use."""
        return 1 + self.inputs + self.feed.units.shape[1]

    def fit(self, rows: np.ndarray) -> Fit:
        """How well these output weights do."""
        slopes, errors = np.zeros(rows.shape), np.zeros((self.nodes, len(rows)))
        costs, excesses = self._fit(self.feed, np.ascontiguousarray(rows), slopes, errors, self._hinge)
        plain, hinged = 1 - self._hinge.emphasis, self._hinge.emphasis * excesses
        return Fit(plain * costs + hinged, hinged / plain, slopes)

    def residuals(self, rows: np.ndarray) -> np.ndarray:
        """e − ē of 4.79 for these output weights, scaled so that no correlation exceeds 1."""
        errors, tree = np.zeros((self.nodes, len(rows))), self.feed.tree
        self._errors(self.feed, np.ascontiguousarray(rows), np.zeros(rows.shape), errors, self._hinge)
        shares = np.bincount(tree.nodes, tree.shares / tree.shares.sum(), self.nodes)
        errors -= shares[:, None] * errors.sum(axis=0)
        return (errors / (np.abs(errors).sum() or 1.0)).astype(np.float32)

    def correlate(self, rows: np.ndarray, residuals: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """Each candidate's R of 4.79, and its gradient."""
        scores, slopes = np.zeros(len(rows)), np.zeros(rows.shape)
        for first in range(0, len(rows), LANES):
            some = slice(first, first + LANES)
            correlations, gradient = self._run(rows[some], residuals)
            scores[some] = np.abs(correlations).sum(axis=0)
            slopes[some, : self.width], slopes[some, -1] = gradient[:-1].T, gradient[-1]
        return np.nan_to_num(scores), slopes

    def _run(self, rows: np.ndarray, residuals: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        by_weight, by_output, count = tile(2, self.width + 1), tile(2, residuals.shape[1]), len(rows)
        by_weight[0, :-1, :count], by_weight[0, -1, :count] = rows[:, : self.width].T, rows[:, -1]
        self._correlate(self.feed, residuals, by_weight, self._by_node, by_output)
        return by_output[0, :, :count], by_weight[1, :, :count]


def _hinge(lesson: Lesson, emphasis: float) -> Hinge:
    """A cross-entropy is bearable if the target's output is well above what the presentation asks of it."""
    least = lesson.architecture.presentation.least_target_output
    bearable = -math.log(min(_HEADROOM * least, (1 + least) / 2))
    return Hinge(emphasis if lesson.loss_formula == "cross-entropy" else 0.0, bearable)
