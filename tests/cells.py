"""The source of some cells of a notebook, for tests to run where it is in no file."""

MODEL = """
import numpy as np

import evogi
from evogi.kernels import Cell, inline, tanh, weigh

GAIN = 1.0

@inline
def squash(total):
    return tanh(GAIN * total)

def step(net, state, x, new):
    for i in range(len(new)):
        new[i] = squash(weigh(net.input[i], x) + net.loop[i] * state[i])

def output(net, state, x, scores):
    scores[0] = net.output[0] * state[0]

class TinyCell(evogi.Model):
    hidden: int = 1

    def shapes(self, ports):
        return {"input": (self.hidden, ports.inputs), "loop": (self.hidden,), "output": (1,)}

    def state_size(self, ports):
        return self.hidden

    def cell(self):
        return Cell(step, output)
"""

TASK = """
from itertools import product

import evogi
from evogi.samples.presentation import Classification

class Ends(evogi.Task):
    last: str = "a"
    tolerance: float = 0.3

    def presentation(self):
        return Classification(tolerance=self.tolerance)

    def training(self, stage, seed):
        strings = ["".join(letters) for n in (1, 2, 3) for letters in product("ab", repeat=n)]
        return evogi.Sample.of(strings, [string[-1] == self.last for string in strings], alphabet="ab")
"""

LEARNER = """
import numpy as np

import evogi

class Cem(evogi.AskTell):
    population: int = 64

    def begin(self, weights, lesson, rng):
        return {"mean": weights, "spread": np.ones(lesson.size)}

    def ask(self, state, lesson, rng):
        return rng.normal(state["mean"], state["spread"], (self.population, lesson.size))

    def tell(self, state, population, losses):
        elite = population[np.argsort(losses)[:8]]
        state["mean"], state["spread"] = elite.mean(axis=0), elite.std(axis=0) + 0.1
"""
