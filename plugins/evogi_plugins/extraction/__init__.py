"""Reading a DFA out of a recurrent network (Alquézar, 1997, section 4.3)."""

from evogi.hookspecs import hookimpl, offered_by_name

__getattr__ = offered_by_name(globals())


@hookimpl
def evogi_extractors() -> list[type]:
    from evogi_plugins.extraction.dynamic import Dynamic
    from evogi_plugins.extraction.hierarchical import Hierarchical
    from evogi_plugins.extraction.kmeans import Kmeans
    from evogi_plugins.extraction.markers import Markers
    from evogi_plugins.extraction.partition import Partition
    from evogi_plugins.extraction.readoff import Readoff

    return [Kmeans, Partition, Hierarchical, Dynamic, Markers, Readoff]
