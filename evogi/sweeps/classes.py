"""Classes that a sweep is given with no plugin file. Its grid holds their names, and its workers get copies."""

import os
from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import Any

import cloudpickle

from evogi.adoption import original
from evogi.errors import InputError
from evogi.options import Table
from evogi.registry import KINDS, Registry, is_part
from evogi.tables import is_instance, table_of


def opened_plugins(plugins: Iterable[object]) -> tuple[list[str], Registry]:
    """The files among a sweep's plugins, and a registry of them all."""
    given = [plugins] if isinstance(plugins, str | os.PathLike) else list(plugins)
    files = [str(Path(plugin).absolute()) for plugin in given if isinstance(plugin, str | os.PathLike)]
    others = [plugin for plugin in given if not isinstance(plugin, str | os.PathLike)]
    for plugin in others:
        if not is_part(plugin):
            raise InputError(
                f"A sweep's runs take place in other processes, which cannot share the plugin {plugin!r}. "
                "Give the path of a Python file that holds it, or install it, or pass its classes themselves."
            )
    return files, Registry([*files, *others])


def by_name(options: Table, registry: Registry) -> dict[str, Any]:
    """`options` with a name for each class, and a table for each instance."""

    def named(kind: type, value: Any) -> Any:
        if isinstance(value, list | tuple):
            return [named(kind, each) for each in value]
        if is_instance(value):
            value = table_of(value)
        if isinstance(value, Mapping) and "name" in value:
            return {"name": named(kind, value["name"])} | {key: item for key, item in value.items() if key != "name"}
        chosen: Any = registry.get(kind, value) if isinstance(value, type) else None
        return chosen.name if chosen else value

    return {**options, **{kind.kind: named(kind, options[kind.kind]) for kind in KINDS if kind.kind in options}}


def pickled_classes(registry: Registry) -> bytes:
    try:
        return cloudpickle.dumps([*map(original, registry.adopted)]) if registry.adopted else b""
    except Exception as error:
        names = ", ".join(member.__name__ for member in registry.adopted)
        raise InputError(
            f"A sweep's runs take place in other processes, and {names} cannot be sent there: {error}. "
            "Use a plugin file, or call evogi.run in a loop."
        ) from None
