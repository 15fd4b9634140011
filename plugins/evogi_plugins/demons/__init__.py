"""Das and Mozer's network, which learns the rules of a context-free grammar, and the extractor that reads them."""

from evogi.hookspecs import hookimpl, offered_by_name

__getattr__ = offered_by_name(globals())


@hookimpl
def evogi_models() -> list[type]:
    from evogi_plugins.demons.model import Demons

    return [Demons]


@hookimpl
def evogi_extractors() -> list[type]:
    from evogi_plugins.demons.rules import Rules

    return [Rules]
