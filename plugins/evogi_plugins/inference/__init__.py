"""From a sample to a DFA: description length, repair, state merging, and the network that joins in."""

from evogi.hookspecs import hookimpl
from evogi_plugins.inference.shortest import Shortest
from evogi_plugins.inference.steady import Steady


@hookimpl
def evogi_models() -> list[type]:
    return [Steady]


@hookimpl
def evogi_inferences() -> list[type]:
    return [Shortest]
