"""Options files: the user's own, or a recipe that ships with evogi, by name."""

from pathlib import Path
from typing import Any

from evogi.errors import InputError, suggestion
from evogi.store.evolved import is_of_evolve
from evogi.store.files import read_toml

_PACKAGE = Path(__file__).parents[1]


def recipes() -> dict[str, Path]:
    """The recipes by name. A wheel has them inside the package, and a checkout beside it."""
    folders = (_PACKAGE / "recipes", _PACKAGE.parent / "runs" / "recipes")
    return {path.stem: path for folder in folders for path in sorted(folder.glob("*.toml"))}


def read_options(source: str | Path) -> dict[str, Any]:
    """The table in a TOML file, or in the recipe of that name."""
    path, known = Path(source), recipes()
    if not path.is_file() and str(source).removesuffix(".toml") in known:
        return read_toml(known[path.stem])
    if path.is_dir():
        raise InputError(f"{path} is a folder. To go on with a run there: evogi resume {path}")
    if not path.exists() and path.suffix != ".toml":
        hint = suggestion(str(source), known)
        raise InputError(f"{str(source)!r} is not a key=value, a TOML file or a recipe. {hint}")
    if is_of_evolve(table := read_toml(path)):
        raise InputError(
            f"{path} is that of a run of evogi.evolve, whose fitness is a Python function and is not saved. "
            "In Python, evogi.evolve(fitness, ...) starts such a run, and "
            f"evogi.resume({str(path.parent)!r}, fitness=...) goes on with this one."
        )
    return table
