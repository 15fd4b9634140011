"""`evogi examples`."""

import logging
from pathlib import Path
from typing import Annotated

import typer

from evogi.errors import InputError, printable

_PACKAGE = Path(__file__).parents[1]

logger = logging.getLogger(__name__)


def examples(folder: Annotated[Path, typer.Argument(help="Where to put them.")] = Path("examples")) -> None:
    """Copy the small files that the tutorials use into a folder. A file that is already there is left as it is."""
    if folder.exists() and not folder.is_dir():
        raise InputError(f"{folder} is a file. Name a folder for the examples.")
    # A wheel has them inside the package, and a checkout beside it.
    shipped = next(path for path in (_PACKAGE / "examples", _PACKAGE.parent / "examples") if path.is_dir())
    for source in sorted(path for path in shipped.rglob("*") if path.is_file() and "__pycache__" not in path.parts):
        target = folder / source.relative_to(shipped)
        if not target.exists():
            target.parent.mkdir(parents=True, exist_ok=True)
            target.write_bytes(source.read_bytes())
        elif target.read_bytes() != source.read_bytes():
            logger.warning("%s is not the file that evogi ships, and was left as it is.", target)
    print(printable(f"The examples are in {folder}. Try: evogi infer {folder / 'sample.csv'}"))
