"""HODYNE's learning rule, which like Rosenblatt's changes weights only after a wrong answer."""

from typing import ClassVar

import numpy as np
from pydantic import Field

from evogi.kernels.compile import inline, kernel
from evogi.learners import Learner, Lesson, State, Turn
from evogi.learners.base import PATIENCE
from evogi.models.architecture import Architecture
from evogi.options import Choice, Table
from evogi.samples.tape import Tape
from evogi_plugins.sketches.hodyne import NO, YES, Hodyne

_STEPS_PER_TURN = 500_000


@inline
def adjusted(weight: float, direction: float) -> float:
    """Half as much again, or half, for a weight of 1. The change fades as the weight grows or shrinks."""
    return weight * (1.0 + direction * weight / (1.0 + weight**4))


@kernel
def train(weights: np.ndarray, size: int, tape: Tape, rows: np.ndarray) -> int:
    """Show the strings `rows` once each, and return how many were answered wrongly. `weights` has a row a unit."""
    edge, mistakes = size - 1, 0
    seen_in, active = np.full(weights.shape[1], -1), np.empty(weights.shape[1], np.int64)
    for turn in range(len(rows)):
        first, end = tape.bounds[rows[turn]], tape.bounds[rows[turn] + 1]
        pair, count, lead = size * size - 1, 0, 0.0
        for t in range(first, end + 1):
            symbol = tape.symbols[t] if t < end else edge
            if symbol < 0:
                continue
            triple = pair * size + symbol
            pair = triple % (size * size)
            for node in (pair, size * size + triple):
                if seen_in[node] != turn:
                    seen_in[node], active[count], count = turn, node, count + 1
                    lead += weights[YES, node] - weights[NO, node]
        wanted, winner = tape.targets[end - 1], YES if lead > 0 else NO
        if winner != wanted:
            mistakes += 1
            for i in range(count):
                weights[wanted, active[i]] = adjusted(weights[wanted, active[i]], 1.0)
                weights[winner, active[i]] = adjusted(weights[winner, active[i]], -1.0)
    return mistakes


class Perceptron(Learner):
    """After a wrong answer, strengthen the links from a string's tuples to the right unit and weaken the others."""

    name = "perceptron"
    compiled: ClassVar[bool] = True
    takes_any_loss: ClassVar[bool] = False
    takes_penalties: ClassVar[bool] = False

    patience: int = Field(200, ge=0, le=10**12, description=PATIENCE)
    restarts: bool = Field(False, description="Start afresh on giving up. Without this, the run ends as stalled.")
    group: int = Field(200, ge=1, le=10**9, description="How many strings join the training set at a time.")
    satisfactory: float = Field(
        0.95, ge=0, le=1, description="The share of right answers in a pass at which the next group joins."
    )
    passes: int = Field(10, ge=1, le=10**6, description="The most passes before the next group joins all the same.")

    def start(self, lesson: Lesson, weights: np.ndarray, key: int) -> State:
        blocks = lesson.architecture.name(weights).values()
        units = np.hstack([block.reshape(2, -1) for block in blocks])
        return {"units": units, "order": np.array(key), "admitted": np.array(self.group), "passes": np.array(0)}

    def advance(self, state: State, lesson: Lesson, key: int, steps: int) -> Turn:
        tape, size, rng = lesson.tape, lesson.architecture.shapes["pairs"][1], np.random.default_rng(key)
        order = np.random.default_rng(int(state["order"])).permutation(tape.strings)
        used, generations, flawless = 0, 0, False
        while used < min(steps, _STEPS_PER_TURN, 16 * tape.steps) and not flawless:
            rows = rng.permutation(order[: state["admitted"]])
            mistakes = train(state["units"], size, tape, rows)
            used += int(np.diff(tape.bounds)[rows].sum())
            state["passes"] += 1
            if len(rows) == tape.strings:  # Patience counts only passes over all the strings.
                generations, flawless = generations + 1, not mistakes
            elif mistakes <= (1 - self.satisfactory) * len(rows) or state["passes"] >= self.passes:
                state["admitted"] += self.group
                state["passes"][...] = 0
        weights = np.concatenate([block.ravel() for block in np.hsplit(state["units"], [size * size])])
        return Turn(weights, used, generations, promising=generations > 0)

    def refusal(self, architecture: Architecture) -> str | None:
        return None if isinstance(architecture.model, Hodyne) else "it trains the tuple inputs of model=hodyne"

    @classmethod
    def defaults(cls, choice: Choice) -> Table:
        return {"model": "hodyne"}
