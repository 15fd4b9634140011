"""Parts that are passed to `resume` as they were to `run`, which only says where their code is."""

from pathlib import Path
from typing import Any

from evogi.options import Table
from evogi.registry import KINDS, Registry
from evogi.store.folder import read_config
from evogi.tables import nest


def real_changes(folder: Path, given: Table, registry: Registry) -> dict[str, Any]:
    """`given`, nested and without such parts. The registry gains their classes, and any that this process recalls."""
    saved, changes = nest(read_config(folder)), nest(given)
    for kind in KINDS:
        part, before = changes.get(kind.kind, {}), saved.get(kind.kind, {})
        if isinstance(part.get("name"), type):
            part["name"] = registry.get(kind, part["name"]).name
            changes[kind.kind] = {key: value for key, value in part.items() if before.get(key) != value}
    registry.recall(folder)
    return {key: value for key, value in changes.items() if value != {}}
