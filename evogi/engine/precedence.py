"""Tables of options from several sources, merged by precedence, with a record of where each value came from."""

import inspect
from collections.abc import Iterable, Mapping, Sequence
from typing import Any, NamedTuple

from evogi.errors import InputError
from evogi.options import Plugin
from evogi.registry import KINDS, Registry
from evogi.tables import PARTS

GIVEN = "given"
_KIND_OF = {kind.kind: kind for kind in KINDS}


class Source(NamedTuple):
    origin: str
    """In words, such as `task=tomita`."""
    table: Mapping[str, Any]
    """Nested, and laid out as in a recipe."""


def first_choice(sources: Iterable[Source], key: str) -> Source | None:
    """The first source to name a part, with nothing else in its table."""
    for origin, table in sources:
        if "name" in table.get(key, {}):
            return Source(origin, {key: {"name": table[key]["name"]}})
    return None


def merged(sources: Sequence[Source], registry: Registry) -> tuple[dict[str, Any], dict[str, str]]:
    """Each value from the first source that has one, and the origins by dotted key. A budget is taken whole."""
    options: dict[str, Any] = {}
    origins: dict[str, str] = {}
    names = filter(None, (first_choice(sources, part) for part in PARTS))
    for origin, table in [*names, *sources]:
        for group, value in table.items():
            if not isinstance(value, dict):
                options.setdefault(group, value)
                origins.setdefault(group, origin)
            elif group != "budget" or group not in options:
                held = options.setdefault(group, {})
                for key, item in _applicable(value, group, held.get("name"), registry).items():
                    held.setdefault(key, item)
                    origins.setdefault(group if key == "name" else f"{group}.{key}", origin)
    return options, origins


def _applicable(options: dict[str, Any], group: str, chosen: str | None, registry: Registry) -> dict[str, Any]:
    """Options that are meant for one plugin are void for another, but for a subclass that leaves them alone."""
    if chosen is None or options.get("name", chosen) == chosen:
        return options
    heir = registry.get(_KIND_OF[group], chosen)
    if all(getattr(parent, "name", None) != options["name"] for parent in heir.__mro__):
        return {}  # No other plugin need be imported to know that.
    try:
        base = registry.get(_KIND_OF[group], options["name"])
    except InputError:
        return {}
    if not issubclass(heir, base) or "defaults" in (own := _redefined(heir, base)):
        return {}
    return {key: value for key, value in options.items() if key not in own}


def _redefined(heir: type[Plugin], base: type[Plugin]) -> set[str]:
    between = (cls for cls in heir.__mro__ if cls not in base.__mro__)
    return {name for cls in between for name in (*vars(cls), *inspect.get_annotations(cls))}
