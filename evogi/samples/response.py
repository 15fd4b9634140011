"""What a network did on a tape."""

from dataclasses import dataclass, field
from typing import Literal, Protocol

import numpy as np

from evogi.samples.sample import Sample
from evogi.samples.tape import Tape

Link = Literal["linear", "sigmoid", "tanh", "softmax"]
"""How raw scores become outputs. A softmax over a single score is its sigmoid."""


@dataclass(frozen=True)
class Response:
    """Float64 records with a row for each step of `tape`. Scores are zero at unscored steps."""

    tape: Tape
    scores: np.ndarray
    states: np.ndarray
    """The units after each step; it has no columns unless they were asked for."""
    link: Link
    known_predicted: list[np.ndarray] = field(default_factory=list, init=False, repr=False, compare=False)
    """Where a kernel that has been over the scores may leave the answer of `predicted`."""

    @property
    def outputs(self) -> np.ndarray:
        if self.link == "linear":
            return self.scores
        if self.link == "tanh":
            return np.tanh(self.scores)
        with np.errstate(invalid="ignore", over="ignore"):
            if self.link == "sigmoid" or self.scores.shape[1] == 1:
                return 1 / (1 + np.exp(-self.scores))
            powers = np.exp(self.scores - self.scores.max(axis=1, keepdims=True))
        return powers / powers.sum(axis=1, keepdims=True)

    def at_targets(self, values: np.ndarray) -> np.ndarray:
        """For each step the entry of `values` that belongs to its target."""
        return values[np.arange(len(values)), self.tape.targets]

    def predicted(self) -> np.ndarray:
        """For each string, whether every target had the strictly highest score. A tie or a NaN is wrong."""
        if self.known_predicted:
            return self.known_predicted[0].copy()
        target = self.at_targets(self.scores)
        beaten = np.greater(target, self.scores.T, order="C").sum(axis=0)  # NumPy is slow to sum short rows.
        return self.tape.by_string(beaten != self.scores.shape[1] - 1) == 0


class Responder(Protocol):
    """A network, as a presentation knows it."""

    def respond(self, strings: Sample | Tape, /) -> Response: ...
