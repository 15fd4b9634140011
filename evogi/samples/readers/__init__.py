"""Samples from files."""

from collections.abc import Sequence
from pathlib import Path

from evogi.samples.readers.reading import Reading
from evogi.samples.sample import Sample

__all__ = ["Reading", "read_sample"]


def read_sample(path: str | Path, reading: Reading = Reading(), alphabet: Sequence[str] | None = None) -> Sample:  # noqa: B008
    """The strings of an Abbadingo file."""
    rows = [line.split() for line in Path(path).read_text().splitlines()[1:]]
    return Sample.of([row[2:] for row in rows], [int(row[0]) for row in rows])
