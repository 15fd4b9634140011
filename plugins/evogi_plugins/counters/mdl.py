"""The search for the counter net with the shortest description (Rissanen, 1978; Lan and others, 2022)."""

import math
from typing import ClassVar, Self

import numpy as np
from pydantic import Field, model_validator

from evogi.kernels import LANES
from evogi.kernels.views import tile
from evogi.learners import Learner, Lesson, State, Turn
from evogi.learners.base import PATIENCE
from evogi.models.architecture import Architecture
from evogi.options import Choice, Table
from evogi.samples.tape import UNSCORED
from evogi_plugins.counters.model import Counter
from evogi_plugins.counters.moves import layout
from evogi_plugins.counters.prefixes import prefixes
from evogi_plugins.counters.tempering import FIGURES, HEED, Annealing, Buffers, Replicas, net_bits, tempering_driver

MAX_SYMBOLS = 100
_LAXEST_BITS = 500.0
"""What blind guessing costs the chain that heeds the data least: about as much as two small nets."""
_SHORTEST_TURN = 8
"""In generations, as each turn spends two more on scoring what it starts from."""


class Mdl(Learner):
    """Annealing of a counter net's integer weights, towards the shortest description of the net and the data.

    64 chains weigh the data from fully to hardly at all, and trade places (parallel tempering). A stage is passed only
    when the description has stopped getting shorter.
    """

    name = "mdl"
    compiled: ClassVar[bool] = True
    takes_penalties: ClassVar[bool] = False
    polishes: ClassVar[bool] = True
    searches_integers: ClassVar[bool] = True

    patience: int = Field(40_000, ge=0, le=10**12, description=PATIENCE)
    gain: float = Field(0.0, ge=0, lt=1, description="The share by which the description must shrink to be a gain.")
    settle: int = Field(
        20_000, ge=0, le=10**12, description="Generations without a shorter description before a stage may be passed."
    )
    data_weight: float = Field(3.0, ge=1e-6, le=1e6, description="How many times each training string counts.")
    size_bits: float = Field(3.0, ge=1, le=100, description="Bits that a weight costs for each unit of its size.")
    temperature: float = Field(
        2.0, gt=0, le=100, description="A chain takes a change that costs it this many bits one time in two."
    )
    rewiring: float = Field(
        0.2, ge=0, le=1, description="The share of changes that replace a unit by a random up-and-down counter."
    )

    @model_validator(mode="after")
    def _settles_in_time(self) -> Self:
        if 0 < self.patience <= self.settle:
            raise ValueError(f"patience ({self.patience}) must be above settle ({self.settle}), or 0")
        return self

    def start(self, lesson: Lesson, weights: np.ndarray, key: int) -> State:
        prefixes(lesson.tape)  # Refuses too large a sample before the run begins.
        champion = weights.astype(np.float32)
        return {
            "champion": champion,
            "chains": np.repeat(champion[:, None], LANES, axis=1),
            "rungs": np.arange(LANES),
            "stage": np.array(lesson.stage),
            "idle": np.array(0),
        }

    def advance(self, state: State, lesson: Lesson, key: int, steps: int) -> Turn:
        tree, architecture = prefixes(lesson.tape), lesson.architecture
        at = layout(*architecture.shapes["input"])
        work, sizes = architecture.workspace(lesson.tape)
        chains, figures = tile(lesson.size), tile(FIGURES)
        chains[:] = state["chains"]
        blind_bits = self._evidence(lesson) * math.log2(at.symbols)
        figures[HEED] = np.geomspace(1.0, min(1.0, _LAXEST_BITS / blind_bits), LANES)[state["rungs"]]
        buffers = Buffers(tile(lesson.size), tile(tree.slots.max() + 1, at.units), work, sizes)
        annealing = Annealing(self.data_weight / math.log(2), self.size_bits, self.temperature, self.rewiring, at)
        reading = LANES * len(tree.symbols)
        generations = max(_SHORTEST_TURN, steps // reading)

        temper = tempering_driver(architecture.circuit, lesson.step_loss)
        ladder = np.argsort(state["rungs"])
        shortened = temper(
            Replicas(chains, figures, ladder, state["champion"]), buffers, tree, annealing, key, generations
        )
        state["chains"][:], state["rungs"][:] = chains, np.argsort(ladder)
        if shortened or state["stage"] != lesson.stage:
            state["stage"][...], state["idle"][...] = lesson.stage, -shortened
        state["idle"] += generations
        settled = bool(state["idle"] >= self.settle)
        return Turn(state["champion"], (generations + 2) * reading, generations, promising=settled, settled=settled)

    def penalty(self, lesson: Lesson, weights: np.ndarray) -> float:
        """The net's own length, in nats for each scored step."""
        return float(net_bits(weights, self.size_bits)) * math.log(2) / self._evidence(lesson)

    def _evidence(self, lesson: Lesson) -> float:
        """How many scored steps the data counts for."""
        return self.data_weight * max(1, int(np.count_nonzero(lesson.tape.targets != UNSCORED)))

    def refusal(self, architecture: Architecture) -> str | None:
        if not isinstance(architecture.model, Counter):
            return "it searches the integer weights of model=counter"
        if len(architecture.alphabet) > MAX_SYMBOLS:
            return f"it takes up to {MAX_SYMBOLS} symbols, and there are {len(architecture.alphabet):,}"
        return None

    @classmethod
    def defaults(cls, choice: Choice) -> Table:
        if choice.presentation.is_counting:
            # One string of each depth is little evidence, and every one of them has to be right.
            options = {"data_weight": 100, "temperature": 1.3, "settle": 4000, "patience": 5000}
            return {"model": "counter", "learner": {"name": cls.name, **options}}
        return {"model": "counter", "learner": {"name": cls.name, "restarts": False}}
