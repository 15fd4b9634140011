"""From a sample to a DFA: description length, repair, state merging, and the network that joins in."""

from evogi.hookspecs import hookimpl, offered_by_name

__getattr__ = offered_by_name(globals())


@hookimpl
def evogi_models() -> list[type]:
    from evogi_plugins.inference.steady import Steady

    return [Steady]


@hookimpl
def evogi_inferences() -> list[type]:
    from evogi_plugins.inference.shortest import Shortest

    return [Shortest]


@hookimpl
def evogi_methods() -> list[type]:
    from evogi_plugins.inference.continuations import Continuations
    from evogi_plugins.inference.edsm import Edsm
    from evogi_plugins.inference.from_scratch import RepairFromScratch
    from evogi_plugins.inference.regrowing import Regrowing
    from evogi_plugins.inference.smallest import Exact

    return [Exact, Edsm, RepairFromScratch, Continuations, Regrowing]
