"""A report's figures. Each can be had as a picture in three formats, and its data as CSV."""

import csv
import io
import os
import re
from abc import ABC, abstractmethod
from collections.abc import Iterable, Iterator, Sequence
from functools import cached_property
from pathlib import Path
from typing import Any

import matplotlib.figure

from evogi.errors import InputError, inert
from evogi.machines import Machine, drawing
from evogi.reports.drawing import house_style
from evogi.store.files import write_bytes

FORMATS = ("svg", "pdf", "png", "csv")

_OTHER_PICTURES = ("eps", "ps", "pgf", "jpg", "jpeg", "tif", "tiff", "gif", "webp", "bmp", "emf", "svgz")
_SAVING: dict[str, dict[str, Any]] = {
    # Without dates, the same figure gives the same bytes.
    "svg": {"dpi": 150, "metadata": {"Date": None, "Creator": None}},
    "pdf": {"dpi": 300, "metadata": {"CreationDate": None, "Creator": None}},
    "png": {"dpi": 300},
}
_LEAST_SCALE = 0.55


class Figure(ABC):
    """Nothing is rendered until it is asked for."""

    @abstractmethod
    def drawn(self, format: str) -> bytes: ...

    @abstractmethod
    def data(self) -> Iterable[Sequence[object]]:
        """A header, and then the rows. None is an empty cell."""

    @cached_property
    def svg(self) -> bytes:
        return self.drawn("svg")

    @cached_property
    def csv(self) -> bytes:
        return csv_text(self.data()).encode()

    @property
    def least_width(self) -> int:
        """In points: any narrower, and its text could not be read."""
        width = re.search(rb'<svg[^>]* width="(\d+)[.\d]*pt"', self.svg)
        return int(_LEAST_SCALE * int(width[1])) if width else 0

    def content(self, format: str) -> bytes:
        """Its file in one of the `FORMATS`."""
        return self.csv if format == "csv" else self.svg if format == "svg" else self.drawn(format)


class Chart(Figure):
    """A drawing of Matplotlib's, with the numbers that it shows. `rows` may be a generator: it is read once at most."""

    def __init__(
        self, canvas: matplotlib.figure.Figure, columns: Sequence[str], rows: Iterable[Sequence[object]]
    ) -> None:
        self._canvas, self._columns, self._rows = canvas, columns, rows

    def drawn(self, format: str) -> bytes:
        picture = io.BytesIO()
        with house_style():
            self._canvas.savefig(picture, format=format, **_SAVING[format])
        return picture.getvalue()

    def data(self) -> Iterable[Sequence[object]]:
        return [self._columns, *self._rows]


class MachineFigure(Figure):
    """A machine's own picture. Its data are the nodes and the edges of its DOT, which leaves none out."""

    def __init__(self, machine: Machine) -> None:
        self._machine = machine

    def drawn(self, format: str) -> bytes:
        if format == "svg":
            return self._machine.svg()
        source, layout = self._machine.picture()
        return drawing.render(source or 'graph { label="This machine has no DOT. See its SVG." }', layout, format)

    def data(self) -> Iterator[Sequence[object]]:
        graph = drawing.shown_graph(self._machine.dot() or "graph {}")
        yield "part", "from", "to", "label", "shape"
        if caption := graph.graph_attr.get("label"):
            yield "caption", None, None, drawing.unescaped(caption), None
        for node in graph.nodes():
            yield "node", str(node), None, drawing.unescaped(node.attr["label"] or ""), node.attr["shape"]
        for edge in graph.edges():
            yield "edge", *map(str, edge), drawing.unescaped(edge.attr["label"] or ""), None


def format_of(out: str | Path, required: bool = False) -> str:
    """The one of `FORMATS` that a file's name ends in, or "". A name that ends in a slash is a folder's."""
    format = "" if str(out).endswith(("/", os.sep)) else Path(out).suffix[1:].lower()
    if format not in FORMATS:
        if required or (format in _OTHER_PICTURES and not Path(out).is_dir()):
            raise InputError(f"out={out}: a figure's file must end in .pdf, .svg or .png, or for its data in .csv.")
        return ""
    if Path(out).is_dir():
        raise InputError(f"{out} is a folder, so no figure can be written there. Remove it, or choose another name.")
    return format


def write_figure(path: Path, content: bytes) -> None:
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
    except OSError as error:
        raise InputError(f"Cannot make {path.parent}: {error.strerror}. Choose another place with out=.") from None
    write_bytes(path, content)


def csv_text(rows: Iterable[Sequence[object]]) -> str:
    """None and NaN are empty cells, and text that a spreadsheet would run is made inert."""
    text = io.StringIO()
    csv.writer(text, lineterminator="\n").writerows(map(_cell, row) for row in rows)
    return text.getvalue()


def _cell(value: object) -> str:
    return "" if value is None or value != value else inert(str(value))
