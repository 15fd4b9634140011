"""Reading a DFA out of a recurrent network (Alquézar, 1997, section 4.3)."""

from evogi.extractors import Extractor
from evogi.hookspecs import hookimpl
from evogi_plugins.extraction.kmeans import Kmeans


@hookimpl
def evogi_extractors() -> list[type[Extractor]]:
    return [Kmeans]
