"""A page as data, and how it is written. All text is escaped, and pictures are images, which run no script."""

import base64
import importlib.metadata
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

import jinja2

from evogi.errors import InputError, printable
from evogi.reports.figures import Figure
from evogi.store.files import write_bytes

_MACHINES = ("machine", "automaton", "odds")
_NETWORKS = ("proof", "trajectory", "clusters", "stack", "graph", "weights")
_PICTURES = (*_MACHINES, *_NETWORKS, "learning", "accuracy", "lengths", "solved")


@dataclass(frozen=True)
class Section:
    name: str
    """Its anchor, and the name of its picture's file."""
    title: str
    caption: str = ""
    figure: Figure | None = None
    table: Sequence[Sequence[str]] = ()
    """A header, and then the rows."""
    code: str = ""
    details: tuple[str, str] | None = None
    """A title, and the text that unfolds under it."""


@dataclass(frozen=True)
class Page:
    title: str
    subtitle: str
    outcome: str
    sections: list[Section]
    omissions: Sequence[str] = ()
    """Why parts that a reader would expect are missing."""

    @property
    def figures(self) -> dict[str, Figure]:
        return {section.name: section.figure for section in self.sections if section.figure}

    def save(self, path: Path, formats: Sequence[str] = ()) -> None:
        """With a folder of its figures beside it, as SVG and in any other `formats`."""
        figures = path.with_name(f"{path.stem}-figures")
        if figures.is_symlink():
            raise InputError(f"{figures} is a link, and figures are not written through one. Remove it, or give out=.")
        try:
            figures.mkdir(parents=True, exist_ok=True)
        except OSError as error:
            raise InputError(f"Cannot make {figures}: {error.strerror}. Choose another place with out=.") from None
        for format in dict.fromkeys(["svg", *formats]):
            for name in _PICTURES:  # Those of an earlier report would pass for this one's.
                (figures / f"{name}.{format}").unlink(missing_ok=True)
            for name, figure in self.figures.items():
                write_bytes(figures / f"{name}.{format}", figure.content(format))
        write_bytes(path, self._html().encode())

    def _html(self) -> str:
        templates = jinja2.Environment(
            loader=jinja2.PackageLoader("evogi.reports"),
            autoescape=True,
            undefined=jinja2.StrictUndefined,
            finalize=lambda value: printable(str(value)),
            trim_blocks=True,
            lstrip_blocks=True,
        )
        templates.filters["base64"] = lambda content: base64.b64encode(content).decode()
        return templates.get_template("page.html").render(page=self, version=importlib.metadata.version("evogi"))
