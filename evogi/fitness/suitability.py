"""Whether a learner can do with losses alone."""

from contextlib import suppress
from typing import cast

import numpy as np

from evogi.errors import InputError
from evogi.fitness.setup import FitnessSetup
from evogi.learners import Learner, Lesson
from evogi.learners.landscape import Landscape, NeedsNetwork, Vector
from evogi.registry import Registry

MOST_STEPS = 2**20
"""A learner that evaluates nothing in a turn of this many steps is taken never to."""


class _Asked(BaseException):
    """The trial has come as far as a first population."""


def check_learner(learner: Learner, vector: Vector, registry: Registry) -> None:
    if not (reason := _refusal(learner, vector)):
        return
    able = []
    for name in registry.all(Learner):
        with suppress(Exception):
            usual = FitnessSetup.of({"fitness": "", "size": vector.size, "learner": name}, registry).learner
            able += [] if _refusal(usual, vector) else [name]
    raise InputError(f"learner={learner.name} cannot be used with a fitness: {reason}. These can: {', '.join(able)}.")


def _refusal(learner: Learner, vector: Vector) -> str | None:
    if learner.descends:
        return "it follows a gradient, and a fitness gives only losses"
    if learner.adds_units:
        return "it grows a network's topology, and a fitness takes vectors of one size"
    try:
        return _trial(learner, vector)
    except NeedsNetwork as missing:
        return f"it needs a network or its gradient (it asks for `{missing}`), and a fitness gives only losses"


def _trial(learner: Learner, vector: Vector) -> str | None:
    def asked(_: np.ndarray) -> np.ndarray:
        raise _Asked

    lesson = cast(Lesson, Landscape(vector, asked))
    if reason := learner.refusal(lesson.architecture):
        return reason
    with suppress(_Asked):
        state = learner.start(lesson, np.zeros(vector.size), 0)
        for doublings in range(MOST_STEPS.bit_length()):
            learner.advance(state, lesson, doublings, 2**doublings)
        return "it never asks `lesson.loss` for the losses of a population"
    return None
