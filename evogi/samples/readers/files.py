"""From a path to a sample."""

import logging
import os
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

import numpy as np

from evogi.errors import InputError
from evogi.samples.readers import lists
from evogi.samples.readers.contradictions import contradictions
from evogi.samples.readers.formats import PARSERS, recognise
from evogi.samples.readers.reading import Reading
from evogi.samples.readers.rows import Request, Rows
from evogi.samples.readers.source import Source, load, place, quote
from evogi.samples.readers.symbols import to_sample
from evogi.samples.sample import NEGATIVE, POSITIVE, UNLABELLED, Sample
from evogi.samples.text import join_string

log = logging.getLogger(__name__)

RECOGNISED = Reading()
NAMED_CONTRADICTIONS = 5


def read_sample(path: str | Path, reading: Reading = RECOGNISED, alphabet: Sequence[str] | None = None) -> Sample:
    """The strings of a file in their order, duplicates included, over the symbols that occur in them.

    `alphabet` is that of the trained model for which the file is read, if any. It settles what the file leaves open;
    symbols that it lacks are kept.
    """
    if reading.format == "auto" and lists.find(Path(path), lists.FLARE_STRINGS):
        reading = reading.model_copy(update={"format": "flare"})
    request = Request(_open(path), reading, None if alphabet is None else tuple(alphabet))
    if reading.negatives is None:
        if not request.source.head:
            raise request.source.error(None, "the file is empty but for blank lines.")
        sample, rejected_in = _read_one(request), ""
    else:
        negatives = _open(reading.negatives)
        sample, rejected_in = _read_two(request, negatives), f" of {place(negatives.path)}"
    _warn_of_contradictions(request.source, sample, rejected_in)
    return sample


def _open(path: str | Path) -> Source:
    path = Path(os.path.expanduser(path))  # noqa: PTH111 - Path.expanduser raises for an unknown user.
    return load(lists.find(path, lists.FLARE_STRINGS) or path)


def _read_one(request: Request) -> Sample:
    name = _format(request)
    try:
        return to_sample(request, _parse(request, name))
    except InputError as error:
        if request.reading.format != "auto" or "format=" in str(error):
            raise
        raise InputError(f"{error} (Read as format={name}.)") from None


def _read_two(request: Request, negatives: Source) -> Sample:
    """Two plain lists, split into symbols as one so that both are split alike."""
    sides = request, replace(request, source=negatives)
    accepted, rejected = (_parse(side, _format(side)) for side in sides)
    for side, rows in zip(sides, (accepted, rejected), strict=True):
        if (rows.labels != UNLABELLED).any() or rows.lengths is not None:
            cause = f"negatives= pairs two plain lists, but this file reads as {_format(side)}."
            raise side.source.error(None, f"{cause} If each line is one string, give format=list.")
    if accepted.separator != rejected.separator:
        raise negatives.error(None, "one of the two lists holds lists of tokens and the other text.")
    labels = np.repeat([POSITIVE, NEGATIVE], [len(accepted.texts), len(rejected.texts)])
    both = Rows(accepted.texts + rejected.texts, [*accepted.lines, *rejected.lines], labels, accepted.separator)
    named_together = Source(Path(f"{request.source.path} or {negatives.path}"), [])
    return to_sample(replace(request, source=named_together), both)


def _format(request: Request) -> str:
    if not request.source.head:
        return "list"
    return recognise(request) if request.reading.format == "auto" else request.reading.format


def _parse(request: Request, name: str) -> Rows:
    rows = PARSERS[name](request)
    if not rows.texts:
        raise request.source.error(None, "the file holds no strings.")
    return rows


def _warn_of_contradictions(source: Source, sample: Sample, rejected_in: str) -> None:
    if not (pairs := contradictions(sample)) or sample.lines is None:
        return
    named = [
        f"{quote(join_string(sample.string(accepted), sample.alphabet))} is accepted on line {sample.lines[accepted]} "
        f"and rejected on line {sample.lines[rejected]}{rejected_in}"
        for accepted, rejected in pairs[:NAMED_CONTRADICTIONS]
    ]
    if len(pairs) > len(named):
        named.append(f"and so for {len(pairs) - len(named):,} more")
    log.warning("%s: contradictory labels, kept as noise: %s.", place(source.path), "; ".join(named))
