"""The learner: its options, and what happens between its compiled turns."""

from typing import Any, ClassVar, Self, TypeVar

import numpy as np
from pydantic import Field, model_validator

from evogi.kernels.random import generator
from evogi.learners import Learner, Lesson, State, Turn
from evogi.learners.base import GAIN, ISLANDS, PATIENCE
from evogi.models.architecture import Architecture
from evogi.options import Choice, Table
from evogi_plugins.neat.dice import dice_of
from evogi_plugins.neat.generations import generations_driver
from evogi_plugins.neat.genome import expressed, founded
from evogi_plugins.neat.model import Graph
from evogi_plugins.neat.mutation import Rates
from evogi_plugins.neat.population import first_state, packed, unpacked
from evogi_plugins.neat.schedule import schedule_of
from evogi_plugins.neat.scoring import workspace_for
from evogi_plugins.neat.species import Selection
from evogi_plugins.neat.wiring import Layout, blocks_of, matrix_of, pruned

MAX_GENES = 2**23
"""In a generation, if every genome had every link. Two generations would then take 400 MB."""
_ROOM_FOR_SPECIES = 2
"""Times the number that is aimed at."""
_FEWEST_STEPS = 2**21
"""A turn shorter than this spends much of its time in Python, where islands wait for each other."""
_BREEDING_STEPS = 64
"""To breed a genome takes about as long as to have it read so many symbols."""
_TURNS_PER_DOUBLING = 8
"""Early turns are short all the same, so that a small budget is not overshot by much."""
_BETWEEN_JUDGEMENTS, _IF_FLAWLESS = 96, 32
"""Generations. The engine's float64 pass reads every string through all the model's room, which costs several."""
_PRUNING_GAIN = 0.005
"""The share by which the best genome's cost must fall for pruning to go on."""

Group = TypeVar("Group", Rates, Selection)


class Neat(Learner):
    """NEAT: evolve the links and units of a network with its weights, from the least network there is."""

    name = "neat"
    gives_way: ClassVar[bool] = True
    compiled: ClassVar[bool] = True
    reads_whole_sample: ClassVar[bool] = True
    adds_units: ClassVar[bool] = True
    polishes: ClassVar[bool] = True
    elastic: ClassVar[tuple[str, ...]] = ("genes",)

    islands: int = Field(2, ge=1, le=1024, description=ISLANDS)
    patience: int = Field(1000, ge=0, le=10**12, description=PATIENCE)
    gain: float = Field(0.05, ge=0, lt=1, description=GAIN)
    population: int = Field(256, ge=2, le=4096, description="Genomes in a generation. Multiples of 64 waste no lanes.")
    species: int = Field(10, ge=1, le=256, description="How many species to aim at, by moving their threshold.")
    weight_cost: float = Field(
        1.0, ge=0, le=1000, description="What a mean difference of 1 in two genomes' weights counts for, in genes."
    )
    stagnation: int = Field(
        30, ge=1, le=10**12, description="A species dies after so many generations without a gain, unless it leads."
    )
    survival: float = Field(0.2, gt=0, le=1, description="The share of each species that breeds.")
    pressure: float = Field(
        30.0, ge=0, le=1000, description="The best genome's fitness is 1 + this times the worst's. It goes by rank."
    )
    parsimony: float = Field(0.001, ge=0, le=1, description="In ranking, each gene adds this share to the loss.")
    crossover: float = Field(0.5, ge=0, le=1, description="The share of children that have two parents.")
    interspecies: float = Field(0.01, ge=0, le=1, description="The share of those whose parents may differ in species.")
    add_unit: float = Field(0.01, ge=0, le=1, description="The chance that a child has a link split by a new unit.")
    add_link: float = Field(0.15, ge=0, le=1, description="The chance that it gains a link.")
    remove_link: float = Field(0.1, ge=0, le=1, description="The chance that it loses one. Otherwise its weights move.")
    min_scale: float = Field(0.05, ge=1e-12, le=100, description="The smallest scale of a child's changes of weight.")
    max_scale: float = Field(3.0, ge=1e-12, le=100, description="The largest; scales are spread log-uniformly.")
    replace: float = Field(0.02, ge=0, le=1, description="The chance that a weight that changes is drawn afresh.")
    polish: int = Field(
        100,
        ge=0,
        le=10**9,
        description="Once the best genome makes no mistake, prune until so many generations bring no gain. 0: never.",
    )
    pruning: float = Field(0.02, ge=0, le=1, description="The parsimony during that time.")

    @model_validator(mode="after")
    def _consistent(self) -> Self:
        if self.min_scale > self.max_scale:
            raise ValueError(f"min_scale ({self.min_scale}) must not be above max_scale ({self.max_scale})")
        if self.add_unit + self.add_link + self.remove_link > 1:
            raise ValueError("add_unit, add_link and remove_link must not add up to more than 1")
        return self

    def refusal(self, architecture: Architecture) -> str | None:
        if type(architecture.model).cell is not Graph.cell:  # Its scoring has that model's equations built in.
            return "it adds links and units anywhere, which only model=graph allows"
        if self.population * architecture.size > MAX_GENES:
            return (
                f"{self.population:,} genomes with room for {architecture.size:,} links each pass the limit of "
                f"{MAX_GENES:,} genes, so lower learner.population or model.hidden"
            )
        return None

    @classmethod
    def defaults(cls, choice: Choice) -> Table:
        return {"model": "graph", "loss": "cross-entropy"}

    def start(self, lesson: Lesson, weights: np.ndarray, key: int) -> State:
        """Every genome has the links of `weights`. All but the first have other weights, some near and some far."""
        genomes, numbers = founded(matrix_of(lesson.architecture.name(weights)), _layout(lesson), self.population)
        rng, others = generator(key), genomes.genes["weight"][1:]
        others += rng.normal(size=others.shape) * rng.uniform(0, self.max_scale / 2, (len(others), 1))
        clocks = {name: np.array(0) for name in ("stage", "generation", "judged_at", "pruning_ends")}
        return first_state(genomes, numbers, _ROOM_FOR_SPECIES * self.species) | clocks | {"record": np.array(np.inf)}

    def advance(self, state: State, lesson: Lesson, key: int, steps: int) -> Turn:
        layout, schedule = _layout(lesson), schedule_of(lesson.tape)
        population, begun, read = unpacked(state, layout), int(state["generation"]), len(schedule.symbols) - 1
        if new := bool(state["stage"] != lesson.stage):
            population.species["record"], state["record"][...], state["stage"][...] = np.inf, np.inf, lesson.stage
        affordable = max(steps, _FEWEST_STEPS) // (self.population * (read + _BREEDING_STEPS))
        made = max(1, min(affordable, begun // _TURNS_PER_DOUBLING))
        scoring, settings = (schedule, workspace_for(layout, schedule), new), self._settings(_is_pruning(state))
        best = generations_driver(lesson.step_loss)(population, scoring, settings, made, dice_of(key))
        first = best - best % self.population
        state |= packed(population.genomes, slice(first, first + self.population))
        state["generation"] += made

        champion = population.genomes.members[best]
        flawless = bool(champion["mistakes"] == 0)
        # A counter is not pruned: what is shortest for one stage is a few saturated states, which serve no later one.
        self._time_pruning(state, champion, flawless and not lesson.architecture.presentation.is_counting)
        wait = min(_IF_FLAWLESS if flawless else _BETWEEN_JUDGEMENTS, begun // 2)
        if ripe := bool(state["generation"] - state["judged_at"] >= wait):
            state["judged_at"][...] = state["generation"]
        matrix = pruned(expressed(population.genomes, best, layout), layout)
        weights = lesson.architecture.flatten(blocks_of(matrix, layout))
        spent = (made + new) * self.population * read
        return Turn(weights, spent, made, promising=ripe, settled=not _is_pruning(state), ripe=ripe)

    def _time_pruning(self, state: State, champion: np.void, prunable: bool) -> None:
        """Pruning goes on for `polish` generations after each gain in the champion's loss or size."""
        cost = champion["loss"] + abs(champion["loss"]) * self.pruning * champion["genes"]
        if not prunable:
            state["record"][...], state["pruning_ends"][...] = np.inf, 0
        elif cost + _PRUNING_GAIN * abs(cost) < state["record"]:
            state["record"][...], state["pruning_ends"][...] = cost, state["generation"] + self.polish

    def _settings(self, pruning: bool) -> tuple[Selection, Rates]:
        """In pruning no unit is added, and half the chance of gaining a link goes to losing one."""
        selection, rates, half = self._options(Selection), self._options(Rates), self.add_link / 2
        if not pruning:
            return selection, rates
        rates = rates._replace(add_unit=0.0, add_link=half, remove_link=self.remove_link + half)
        return selection._replace(parsimony=self.pruning), rates

    def _options(self, group: type[Group]) -> Group:
        return group(*(getattr(self, name) for name in group._fields))


def _is_pruning(state: State) -> bool:
    return bool(state["generation"] < state["pruning_ends"])


def _layout(lesson: Lesson) -> Layout:
    model: Any = lesson.architecture.model
    return model.layout(lesson.architecture.ports)
