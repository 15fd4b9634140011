"""Functions to minimise, and learners that are written as a plugin's would be."""

import numpy as np

import evogi


def sphere(x):
    return ((x - 0.5) ** 2).sum(axis=1)


def rosenbrock(x):
    return (100 * (x[:, 1:] - x[:, :-1] ** 2) ** 2 + (1 - x[:, :-1]) ** 2).sum(axis=1)


class Recorded:
    """A function that keeps what it is given, and makes `trouble` in place of the call of that number."""

    def __init__(self, function=sphere, trouble=None):
        self.function, self.trouble, self.calls = function, dict(trouble or {}), []

    def __call__(self, x):
        if len(self.calls) in self.trouble:
            return self.trouble.pop(len(self.calls))(x)
        self.calls.append(x.copy())
        return self.function(x)

    @property
    def rows(self):
        return np.concatenate(self.calls)


class CrossEntropy(evogi.AskTell):
    def begin(self, weights, lesson, rng):
        return {"mean": weights, "spread": np.ones(lesson.size)}

    def ask(self, state, lesson, rng):
        return rng.normal(state["mean"], state["spread"], (32, lesson.size))

    def tell(self, state, population, losses):
        elite = population[np.argsort(losses)[:8]]
        state["mean"], state["spread"] = elite.mean(axis=0), elite.std(axis=0) + 0.01


class Pattern(evogi.Learner):
    """It asks for losses as it starts, several times in a turn, and not at all in too short a turn."""

    def start(self, lesson, weights, key):
        return {"point": weights, "loss": lesson.loss([weights])[0], "stride": 1.0}

    def advance(self, state, lesson, key, steps):
        rounds = steps // (lesson.size * lesson.tape.steps)
        for axis in np.eye(lesson.size)[: lesson.size * bool(rounds)]:
            tried = state["point"] + state["stride"] * np.array([axis, -axis])
            losses = lesson.loss(tried)
            if losses.min() < state["loss"]:
                state["point"], state["loss"] = tried[losses.argmin()], losses.min()
            else:
                state["stride"] *= 0.9
        return evogi.Turn(state["point"], steps, rounds)


LEARNERS = ["hillclimb", "anneal", "juggle", "cmaes", "maes", "ga", "guess", CrossEntropy, Pattern]
