"""Das and Mozer's network, which learns the rules of a context-free grammar, and the extractor that reads them."""

from evogi.extractors import Extractor
from evogi.hookspecs import hookimpl
from evogi.models import Model
from evogi_plugins.demons.model import Demons
from evogi_plugins.demons.rules import Rules


@hookimpl
def evogi_models() -> list[type[Model]]:
    return [Demons]


@hookimpl
def evogi_extractors() -> list[type[Extractor]]:
    return [Rules]
