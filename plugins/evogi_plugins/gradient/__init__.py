"""Learners that follow a gradient."""

from evogi.hookspecs import hookimpl
from evogi.learners import Learner
from evogi_plugins.gradient.bptt import Bptt
from evogi_plugins.gradient.rtrl import Rtrl
from evogi_plugins.gradient.schmidhuber import Schmidhuber


@hookimpl
def evogi_learners() -> list[type[Learner]]:
    return [Bptt, Rtrl, Schmidhuber]
