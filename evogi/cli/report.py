"""`evogi report`."""

from pathlib import Path
from typing import Annotated

import typer

from evogi.cli.arguments import Plugins
from evogi.errors import InputError, printable
from evogi.tables import from_words

Subject = Annotated[Path, typer.Argument(metavar="RUN|SWEEP", help="A run's or a sweep's folder.", show_default=False)]
Out = Annotated[list[str] | None, typer.Argument(metavar="[out=FILE.html]", show_default=False)]


def report(folder: Subject, words: Out = None, plugins: Plugins = None) -> None:
    """Write one HTML page of figures and tables, which works off-line, and print its path.

    Each figure is also written as an SVG file, into a folder beside the page.
    """
    from evogi import reports

    options = from_words(words or [])
    if unknown := options.keys() - {"out"}:
        raise InputError(f"Unknown option {min(unknown)!r}. The only one is out=FILE.html.")
    print(printable(str(reports.report(folder, out=options.get("out"), plugins=plugins or []))))
