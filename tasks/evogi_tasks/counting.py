"""Counting languages, learned by predicting the next symbol (Chalup and Blair, 1999)."""

from collections.abc import Sequence
from typing import Any, ClassVar, Literal

import numpy as np
from pydantic import Field

from evogi.automata.runs import Runs
from evogi.hookspecs import hookimpl
from evogi.kernels.random import generator
from evogi.models import Network
from evogi.options import Choice, Table
from evogi.samples import POSITIVE, Sample
from evogi.samples.presentation import Marked, Presentation, Stream
from evogi.samples.sample import bounds_of
from evogi.samples.tape import Tape
from evogi.tasks import Task
from evogi.traits import ModelTraits

MAX_DEPTH = 2000
_FRESH_SHUFFLES = 20
_EXACT = "counter"
"""The default model where smooth units seldom learn to count."""


class Counting(Task):
    """Strings that are a run of each symbol in turn. Stage d has every string up to n = d."""

    raisable = ("depth",)
    letters: ClassVar[str]
    free_runs: ClassVar[int] = 1
    default_model: ClassVar[str] = "srn"
    hidden: ClassVar[int] = 3
    """How many units the default `srn` has."""
    horizons: ClassVar[tuple[int, ...]] = (32, 128, 512, MAX_DEPTH)
    """How far `depth_of` looks, in turn."""

    depth: int = Field(15, ge=2, le=MAX_DEPTH, description="The largest n to learn.")
    framing: Literal["stream", "marked"] = Field(
        "stream",
        description="stream: one unbroken sequence from n = 2. marked: a marker and a reset for each string, from 1.",
    )
    shuffles: int = Field(0, ge=0, le=16, description="Shuffled streams that must be right too, besides the plain one.")
    first_stage: int = Field(5, ge=2, le=MAX_DEPTH, description="The depth at which the curriculum starts.")
    stride: float = Field(0.0, ge=0, le=1, description="A stage is deeper than the last by this share, or else by 1.")

    def runs(self, n: np.ndarray) -> np.ndarray:
        """A row for each string of these depths, with the length of each symbol's run."""
        return np.repeat(n[:, None], len(self.letters), axis=1)

    def strings(self, n: np.ndarray) -> Sample:
        runs = self.runs(n)
        symbols = np.repeat(np.tile(np.arange(len(self.letters)), len(runs)), runs.ravel())
        return Sample(tuple(self.letters), symbols, bounds_of(runs.sum(axis=1)), np.full(len(runs), POSITIVE))

    def depths(self, deepest: int) -> np.ndarray:
        return np.arange(2 if self.framing == "stream" else 1, deepest + 1)

    def language(self, seed: int) -> Runs | None:
        """Unless a subclass has later runs that are not sums of multiples of the opening ones."""
        runs = self.runs(self.depths(self.horizons[1]))
        opening, later = np.split(runs, [self.free_runs], axis=1)
        factors = np.rint(np.linalg.lstsq(opening, later)[0]).astype(int)
        if not (later.size and (opening @ factors == later).all() and (factors >= 0).all() and later.all()):
            return None
        return Runs(tuple(self.letters), tuple(map(tuple, factors.T.tolist())))

    def presentation(self) -> Presentation:
        return (Stream if self.framing == "stream" else Marked)(free_runs=self.free_runs)

    def stages(self) -> Sequence[int]:
        stages = [min(self.first_stage, self.depth)]
        while self.stride and stages[-1] < self.depth:
            stages.append(min(stages[-1] + max(1, int(self.stride * stages[-1])), self.depth))
        return stages if self.stride else range(stages[0], self.depth + 1)

    def training(self, stage: int, seed: int) -> Sample:
        return self.strings(self.depths(stage))

    def tape(self, stage: int, seed: int) -> Tape:
        plain = super().tape(stage, seed)
        if not self.shuffles or self.framing != "stream":  # With a reset for each string, order means nothing.
            return plain
        shuffled = _shuffled(plain, self.shuffles, generator(seed, "training shuffles", stage))
        both = plain.take(np.concatenate([np.arange(plain.strings), shuffled]))
        both.resets[:: plain.strings] = True
        return both

    def metrics(self, network: Network, seed: int) -> dict[str, Any]:
        depth = self.depth_of(network)
        trained = max(min(depth, self.depth), self.stages()[0])
        plain = super().tape(trained, seed)
        rng = generator(seed, "test shuffles")
        shuffled = [
            network.respond(plain.take(rng.permutation(plain.strings))).predicted() for _ in range(_FRESH_SHUFFLES)
        ]
        further = self.depths(2 * trained)
        return {
            "depth": depth,
            "shuffled_accuracy": float(np.mean(shuffled)),
            "beyond_accuracy": float(np.mean(network.respond(self.strings(further)).predicted()[further > trained])),
        }

    def depth_of(self, network: Network) -> int:
        """The largest n, up to the last horizon, such that every string up to it is predicted in the plain order."""
        for limit in self.horizons:
            depths = self.depths(limit)
            right = network.respond(self.strings(depths)).predicted()
            if not right.all():
                return int(depths[right.argmin()]) - 1
        return self.horizons[-1]

    @classmethod
    def framed_for(cls, model: type[ModelTraits] | None) -> Table:
        return {"framing": "marked"} if (model.integer if model else cls.default_model == _EXACT) else {}

    def defaults(self, choice: Choice) -> Table:
        smooth_model = choice.model and not choice.model_traits.integer
        smooth_learner = choice.learner and not choice.learner_traits.searches_integers
        if self.default_model == _EXACT and self.framing == "marked" and not (smooth_model or smooth_learner):
            return {"model": _EXACT}
        model = {"name": "srn", "hidden": self.hidden, "init_scale": 0.2}
        if choice.learner_traits.searches_gains:
            model["init_gain"] = 0.05
            # Near n = 100 the usual tanh's bias stalls a slow counter, and so restarts it. The quick one lets it crawl.
            model |= {"ranking_tanh": "usual"} if self.depth > 100 else {}
        return {"model": model, "learner": "juggle", "loss": "margin"}


def _shuffled(plain: Tape, count: int, rng: np.random.Generator) -> np.ndarray:
    return np.concatenate([rng.permutation(plain.strings) for _ in range(count)])


class Anbn(Counting):
    """aⁿbⁿ, a context-free language.

    With task.framing=classified it has members and others to classify, and takes the options of task=parentheses.
    That is the default for the models and extractors that have a stack.
    """

    name = "anbn"
    letters = "ab"

    @classmethod
    def framed_for(cls, model: type[ModelTraits] | None) -> Table:
        return {"framing": "classified"} if model and model.has_stack else super().framed_for(model)

    @classmethod
    def parse(cls, table: Table, prefix: str = "", owner: str = "") -> Any:
        from evogi_tasks.context_free.languages import ClassifiedAnbn

        if str(table.get("framing")).lower() == "classified":
            return ClassifiedAnbn.parse(table, prefix, f"{owner} {prefix}framing=classified".strip())
        return super().parse(table, prefix, owner)


class Anbncn(Counting):
    """aⁿbⁿcⁿ, a context-sensitive language."""

    name = "anbncn"
    letters = "abc"


class Anbncndn(Counting):
    """aⁿbⁿcⁿdⁿ, a context-sensitive language.

    With no model named it takes model=counter and task.framing=marked.
    """

    name = "anbncndn"
    letters = "abcd"
    default_model = _EXACT
    hidden = 6


class Anb2n(Counting):
    """aⁿb²ⁿ, a context-free language.

    With no model named it takes model=counter and task.framing=marked.
    """

    name = "anb2n"
    letters = "ab"
    default_model = _EXACT
    hidden = 4

    def runs(self, n: np.ndarray) -> np.ndarray:
        return np.stack([n, 2 * n], axis=1)


class Anbmcnm(Counting):
    """aⁿbᵐcⁿ⁺ᵐ, a context-free language. The depth of a string is n + m.

    With no model named it takes model=counter and task.framing=marked.
    """

    name = "anbmcnm"
    letters = "abc"
    free_runs = 2
    default_model = _EXACT
    hidden = 4
    horizons = (32, 128)  # The symbols up to a depth grow with its cube.

    depth: int = Field(12, ge=2, le=64, description="The largest n + m to learn.")

    def depths(self, deepest: int) -> np.ndarray:
        return np.repeat(np.arange(2, deepest + 1), np.arange(1, deepest))

    def runs(self, n: np.ndarray) -> np.ndarray:
        """Equal depths, which lie side by side, are split with one a, two a's and so on."""
        opening = np.arange(len(n)) - np.searchsorted(n, n) + 1
        return np.stack([opening, n - opening, n], axis=1)


@hookimpl
def evogi_tasks() -> list[type[Task]]:
    return [Anbn, Anbncn, Anbncndn, Anb2n, Anbmcnm]
