"""A task, a learner, a model, a loss, a kind of machine and a method for evogi. docs/plugins.md walks through them."""

import math
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass
from itertools import product
from typing import Any, Self

import numpy as np
from pydantic import Field

import evogi
from evogi.kernels import Cell, Net, Number, View, exp, log, maximum, sigmoid, tanh, weigh
from evogi.learners import Lesson, State
from evogi.machines.drawing import escaped
from evogi.methods import Attempt
from evogi.models import Ports
from evogi.options import Choice, Table
from evogi.samples.presentation import Classification


class Suffix(evogi.Task):
    """Strings over a and b that end in a given suffix."""

    name = "suffix"
    suffix: str = Field("ab", pattern="^[ab]{1,4}$", description="What a string must end in.")
    length: int = Field(6, ge=1, le=12, description="Train on every string up to this length.")

    def strings(self, lengths: range) -> evogi.Sample:
        strings = ["".join(letters) for n in lengths for letters in product("ab", repeat=n)]
        return evogi.Sample.of(strings, [string.endswith(self.suffix) for string in strings], alphabet="ab")

    def presentation(self) -> Classification:
        return Classification(tolerance=0.3)

    def training(self, stage: int, seed: int) -> evogi.Sample:
        return self.strings(range(self.length + 1))

    def test(self, seed: int) -> evogi.Sample:
        return self.strings(range(self.length + 1, self.length + 4))

    def defaults(self, choice: Choice) -> Table:
        return {"model": "leaky", "learner": "cem", "loss": "cross-entropy"}


class CrossEntropyMethod(evogi.AskTell):
    """The cross-entropy method: sample from a Gaussian, and fit it to the best samples."""

    name = "cem"
    population: int = Field(128, ge=8, le=4096, description="Networks in a generation.")
    noise: float = Field(0.05, ge=0, description="Added to the spread, so that it cannot collapse.")

    def begin(self, weights: np.ndarray, lesson: Lesson, rng: np.random.Generator) -> State:
        return {"mean": weights, "spread": np.ones(lesson.size)}

    def ask(self, state: State, lesson: Lesson, rng: np.random.Generator) -> np.ndarray:
        return rng.normal(state["mean"], state["spread"], (self.population, lesson.size))

    def tell(self, state: State, population: np.ndarray, losses: np.ndarray) -> None:
        elite = population[np.argsort(losses)[: self.population // 8]]
        state["mean"], state["spread"] = elite.mean(axis=0), elite.std(axis=0) + self.noise


def step(net: Net, state: View, x: int, new: View) -> None:
    for i in range(len(new)):
        total = weigh(net.input[i], x)
        for j in range(len(state)):
            total += net.recurrent[i, j] * state[j]
        new[i] = state[i] + sigmoid(net.leak[i]) * (tanh(total) - state[i])


def output(net: Net, state: View, x: int, scores: View) -> None:
    for k in range(len(scores)):
        total = net.bias[k]
        for j in range(len(state)):
            total += net.output[k, j] * state[j]
        scores[k] = total


class Leaky(evogi.Model):
    """Recurrent units that each move only part of the way to their new value."""

    name = "leaky"
    drifts = True
    hidden: int = Field(3, ge=1, le=256, description="Recurrent units.")

    def shapes(self, ports: Ports) -> dict[str, tuple[int, ...]]:
        return {
            "input": (self.hidden, ports.inputs),
            "recurrent": (self.hidden, self.hidden),
            "leak": (self.hidden,),
            "output": (ports.outputs, self.hidden),
            "bias": (ports.outputs,),
        }

    def state_size(self, ports: Ports) -> int:
        return self.hidden

    def cell(self) -> Cell:
        return Cell(step, output)


class Focal(evogi.Loss):
    """The cross-entropy, but less for a step that is nearly right (Lin et al., 2017)."""

    name = "focal"
    focus: float = Field(1.0, ge=0, le=10, description="The power of the target's missing probability.")

    def cost(self) -> Callable[[View, int], Number]:
        focus = self.focus

        def focal(scores: View, target: int) -> Number:
            top, total = scores[0], 0.0
            for k in range(1, len(scores)):
                top = maximum(top, scores[k])
            for k in range(len(scores)):
                total += exp(scores[k] - top)
            surprise = log(total) + top - scores[target]
            return exp(focus * log(1.000001 - exp(-surprise))) * surprise

        return focal


@dataclass(frozen=True)
class Balance(evogi.Machine):
    """Each symbol adds 1, 0 or -1 to a sum, and a string is accepted if that ends at zero."""

    kind = "balance"
    alphabet: tuple[str, ...]
    steps: tuple[int, ...]

    def classify(self, sample: evogi.Sample) -> np.ndarray:
        known, spelt = sample.over(self.alphabet)
        sums = np.append(0, np.cumsum(np.array(self.steps)[known.symbols]))
        spelt[spelt] = np.diff(sums[known.bounds]) == 0
        return spelt

    def bits(self) -> float:
        return len(self.steps) * math.log2(3)

    def python(self) -> str:
        return """
def accepts(symbols):
    steps = [MACHINE["steps"].get(symbol) for symbol in symbols]
    return None not in steps and sum(steps) == 0
"""

    def describe(self) -> str:
        terms = (f"{step:+} for {symbol!r}" for symbol, step in zip(self.alphabet, self.steps, strict=True))
        return f"A sum that must end at 0: {', '.join(terms)}"

    def dot(self) -> str:
        arcs = (f"{escaped(symbol)} / {step:+}" for symbol, step in zip(self.alphabet, self.steps, strict=True))
        return "digraph { sum [shape=doublecircle]; " + "".join(f'sum -> sum [label="{arc}"]; ' for arc in arcs) + "}"

    def to_json(self) -> dict[str, Any]:
        return {"steps": dict(zip(self.alphabet, self.steps, strict=True))}

    @classmethod
    def from_json(cls, saved: Mapping[str, Any]) -> Self:
        if not all(step in (-1, 0, 1) for step in saved["steps"].values()):
            raise evogi.InputError("Each of the `steps` must be 1, 0 or -1.")
        return cls(tuple(saved["steps"]), tuple(map(int, saved["steps"].values())))


class EveryBalance(evogi.Method):
    """Tries every balance, and offers the one that gives the most labels."""

    name = "balances"
    title = "trying every balance"

    def share(self, sample: evogi.Sample, round: int) -> float:
        return 1.0 if round == 0 and len(sample.alphabet) <= 8 else 0.0  # A later round would find the same.

    def search(self, attempt: Attempt) -> Iterator[evogi.Finding]:
        sample, work, right = attempt.sample, attempt.work, {}
        for steps in product((1, 0, -1), repeat=len(sample.alphabet)):
            if not work.left:
                break
            balance = Balance(sample.alphabet, steps)
            right[balance] = balance.right(sample).sum()
            work.spent += len(sample.symbols)
        if right:
            yield evogi.Finding(max(right, key=right.__getitem__))


@evogi.hookimpl
def evogi_machines() -> list[type[evogi.Machine]]:
    return [Balance]


@evogi.hookimpl
def evogi_methods() -> list[type[evogi.Method]]:
    return [EveryBalance]


@evogi.hookimpl
def evogi_tasks() -> list[type[evogi.Task]]:
    return [Suffix]


@evogi.hookimpl
def evogi_learners() -> list[type[evogi.Learner]]:
    return [CrossEntropyMethod]


@evogi.hookimpl
def evogi_models() -> list[type[evogi.Model]]:
    return [Leaky]


@evogi.hookimpl
def evogi_losses() -> list[type[evogi.Loss]]:
    return [Focal]
