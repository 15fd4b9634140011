"""Telling a run of `evolve` from the others, for all that expect a task or a machine."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any

from evogi.errors import InputError
from evogi.store.folder import CONFIG, read_config

BEST, SPACE = "best.json", "space.json"


def is_of_evolve(options: Mapping[str, Any]) -> bool:
    return "fitness" in options and "size" in options


def evolved_folder(path: Path) -> Path | None:
    """The folder of such a run, if `path` is that or one of its own files."""
    folder = path.parent if path.name in (BEST, SPACE, CONFIG) and path.is_file() else path
    begun = (folder / SPACE).is_file() or (folder / BEST).is_file()
    return folder if begun and (folder / CONFIG).is_file() and is_of_evolve(read_config(folder)) else None


def only_a_vector(folder: Path) -> InputError:
    return InputError(
        f"{folder} is a run of evogi.evolve, which finds a vector of numbers and has no machine, task or strings. "
        f"The vector is in {folder / BEST}. These work: `evogi report {folder}`; and in Python "
        f"evogi.load({str(folder)!r}).best and evogi.resume({str(folder)!r}, fitness=...)."
    )
