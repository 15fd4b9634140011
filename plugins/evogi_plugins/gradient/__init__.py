"""Learners that follow a gradient."""

from evogi.hookspecs import hookimpl
from evogi.learners import Learner
from evogi_plugins.gradient.bfgs import Bfgs
from evogi_plugins.gradient.bptt import Bptt
from evogi_plugins.gradient.rtrl import Rtrl
from evogi_plugins.gradient.schmidhuber import Schmidhuber
from evogi_plugins.gradient.truncated import Truncated


@hookimpl
def evogi_learners() -> list[type[Learner]]:
    return [Bptt, Rtrl, Schmidhuber, Truncated, Bfgs]
