"""`--dry-run`: every option of a run that is not made, and where its value came from."""

import json
from collections.abc import Mapping
from pathlib import Path

from evogi import api
from evogi.engine.precedence import GIVEN
from evogi.errors import one_line
from evogi.options import Table
from evogi.registry import Registry
from evogi.tables import flat


def print_options(table: Table, sources: Mapping[str, Table], plugins: list[Path]) -> None:
    """`table` is what the user gave, and `sources` are its parts by name, the one that wins first."""
    registry = Registry(plugins)
    config = api.configure_run(table, registry)
    api.initial_weights(config, registry)
    keys = {name: flat(source) for name, source in sources.items()}

    def origin(key: str) -> str:
        if (found := config.origins.get(key, "default")) != GIVEN:
            return found
        return next((name for name in keys if key in keys[name]), f"init={config.settings.init}")

    values = flat(config.table() | {"format": None, "out": config.settings.out})
    rows = [(f"{key}={_typed(value)}", origin(key)) for key, value in values.items()]
    width = min(max(len(setting) for setting, _ in rows), 40)
    for setting, source in rows:
        print(one_line(f"{setting:<{width}}  {source}"))


def _typed(value: object) -> str:
    return value if isinstance(value, str) else json.dumps(value, ensure_ascii=False)
