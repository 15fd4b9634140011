"""The losses that have been paid for, and the best of them.

A learner's turn may be broken off at any call of the fitness: by the budget, a signal, a checkpoint or an error. Since
the turn depends only on its state and its key, it can later be played again from its beginning. The ledger keeps the
losses of the open turn, so that it gets them back without another call.
"""

import math
import zlib
from typing import Any, NamedTuple

import numpy as np

from evogi.store.checkpoint import Snapshot


class Call(NamedTuple):
    checksum: int
    """Of the points, by which a learner that does not repeat itself is kept from getting the losses of others."""
    losses: np.ndarray
    """NaN for the rows that have none yet."""


class Ledger:
    def __init__(self, first_guess: np.ndarray) -> None:
        self.best, self.loss = first_guess, math.inf
        self.evaluations = self.not_finite = 0
        self.calls: list[Call] = []
        """Those of the open turn."""
        self._best_at = math.inf
        """Which evaluation it was. A tie goes to the earliest, in whatever order the workers answer."""

    def losses(self, number: int, points: np.ndarray) -> np.ndarray:
        """What is known of the turn's call of this `number`."""
        checksum = zlib.crc32(points.tobytes())
        if number >= len(self.calls) or self.calls[number].checksum != checksum:
            self.calls[number:] = [Call(checksum, np.full(len(points), np.nan))]
        return self.calls[number].losses

    def enter(self, points: np.ndarray, rows: np.ndarray, losses: np.ndarray) -> None:
        """Add some losses of the last call. Its `rows` are in rising order."""
        known, lowest = self.calls[-1].losses, int(losses.argmin())
        first = self.evaluations - len(known) + int(np.count_nonzero(np.isnan(known)))
        if (found := (float(losses[lowest]), first + int(rows[lowest]))) < (self.loss, self._best_at):
            (self.loss, self._best_at), self.best = found, points[rows[lowest]].copy()
        known[rows] = losses
        self.evaluations += len(rows)
        self.not_finite += int(np.count_nonzero(np.isinf(losses)))

    def snapshot(self) -> Snapshot:
        counts = {"evaluations": self.evaluations, "not_finite": self.not_finite, "best_at": self._best_at}
        facts: dict[str, Any] = {"loss": self.loss, "calls": [[call.checksum, len(call.losses)] for call in self.calls]}
        losses = np.concatenate([np.empty(0), *(call.losses for call in self.calls)])
        return Snapshot(facts | counts, {"best": self.best, "losses": losses})

    def restore(self, snapshot: Snapshot) -> None:
        facts, arrays = snapshot
        checksums, lengths = [int(call[0]) for call in facts["calls"]], [int(call[1]) for call in facts["calls"]]
        if arrays["best"].shape != self.best.shape or arrays["losses"].shape != (sum(lengths),):
            raise ValueError("its arrays have the wrong shapes")
        self.calls = list(map(Call, checksums, np.split(arrays["losses"].astype(np.float64), np.cumsum(lengths))))
        self.best, self.loss, self._best_at = arrays["best"], float(facts["loss"]), float(facts["best_at"])
        self.evaluations, self.not_finite = int(facts["evaluations"]), int(facts["not_finite"])
