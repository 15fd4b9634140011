"""The smaller systems in Alquézar (1997), section 4.4, each with its own learning rule."""

from evogi.hookspecs import hookimpl, offered_by_name

__getattr__ = offered_by_name(globals())


@hookimpl
def evogi_models() -> list[type]:
    from evogi_plugins.sketches.hodyne import Hodyne
    from evogi_plugins.sketches.raam import Raam

    return [Hodyne, Raam]


@hookimpl
def evogi_learners() -> list[type]:
    from evogi_plugins.sketches.autoassociate import Autoassociate
    from evogi_plugins.sketches.perceptron import Perceptron

    return [Autoassociate, Perceptron]
