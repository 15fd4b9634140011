"""The neural network pushdown automaton, its own learner, and the extraction of a PDA."""

from evogi.extractors import Extractor
from evogi.hookspecs import hookimpl
from evogi.learners import Learner
from evogi.models import Model
from evogi_plugins.pushdown.extractor import PdaExtractor
from evogi_plugins.pushdown.model import Nnpda
from evogi_plugins.pushdown.sun import Sun


@hookimpl
def evogi_models() -> list[type[Model]]:
    return [Nnpda]


@hookimpl
def evogi_learners() -> list[type[Learner]]:
    return [Sun]


@hookimpl
def evogi_extractors() -> list[type[Extractor]]:
    return [PdaExtractor]
