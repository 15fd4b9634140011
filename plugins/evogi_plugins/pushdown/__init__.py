"""The neural network pushdown automaton, its own learner, and the extraction of a PDA."""

from evogi.hookspecs import hookimpl, offered_by_name

__getattr__ = offered_by_name(globals())


@hookimpl
def evogi_models() -> list[type]:
    from evogi_plugins.pushdown.model import Nnpda

    return [Nnpda]


@hookimpl
def evogi_learners() -> list[type]:
    from evogi_plugins.pushdown.sun import Sun

    return [Sun]


@hookimpl
def evogi_extractors() -> list[type]:
    from evogi_plugins.pushdown.extractor import PdaExtractor

    return [PdaExtractor]
