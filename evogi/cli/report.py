"""`evogi report`."""

from pathlib import Path
from typing import Annotated

import typer

from evogi.cli.arguments import Plugins, Words, own_keys_refused
from evogi.errors import printable
from evogi.tables import from_words

Subject = Annotated[Path, typer.Argument(metavar="RUN|SWEEP", help="A run's or a sweep's folder.", show_default=False)]


def report(folder: Subject, words: Words = None, plugins: Plugins = None) -> None:
    """Write one HTML page of figures and tables, which works off-line, and print its path.

    Each figure is also written as an SVG file, into a folder beside the page; formats=pdf,png,csv adds those, where
    csv is a figure's data. out=FILE.html moves the page. out=FILE.pdf, .svg, .png or .csv writes only figure=NAME.
    lengths=1..1000 draws the accuracy at each length, as `evogi eval` measures it.
    """
    from evogi import reports

    options = own_keys_refused(from_words(words or []))
    print(printable(str(reports.report(folder, plugins=plugins or [], **options))))
