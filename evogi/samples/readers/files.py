"""From a path to a sample."""

import logging
import os
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace
from itertools import chain
from pathlib import Path
from typing import NamedTuple

import numpy as np

from evogi.errors import InputError
from evogi.samples.origin import Origin
from evogi.samples.readers import lists, xes
from evogi.samples.readers.binary import advice
from evogi.samples.readers.contradictions import contradictions
from evogi.samples.readers.formats import PARSERS, recognise
from evogi.samples.readers.outputs import to_outputs
from evogi.samples.readers.reading import RECOGNISED, Reading, is_none
from evogi.samples.readers.rows import Request, Rows
from evogi.samples.readers.separators import settle
from evogi.samples.readers.signs import signs
from evogi.samples.readers.source import Source, blocks, load, place, quote
from evogi.samples.readers.symbols import to_sample
from evogi.samples.sample import NEGATIVE, POSITIVE, UNLABELLED, Sample
from evogi.samples.text import join_string

log = logging.getLogger(__name__)

NAMED_CONTRADICTIONS = 5
HELD = Path("the rows")


class _Parsed(NamedTuple):
    request: Request
    format: str
    rows: Rows


def read_sample(
    path: str | Path, reading: Reading = RECOGNISED, alphabet: Sequence[str] | None = None, like: Origin | None = None
) -> Sample:
    """The strings of a file in their order, duplicates included, over the symbols that occur in them.

    `alphabet` is that of the trained model for which the file is read, if any, and `like` the `source` of its training
    sample. They settle what the file and `reading` leave open; symbols that the alphabet lacks are kept.
    """
    if reading.format == "auto" and lists.find(Path(path), lists.FLARE_STRINGS):
        reading = reading.model_copy(update={"format": "flare"})
    unopened = Request(Source(_file(path), []), reading, None if alphabet is None else tuple(alphabet), like)
    request, name, rows = parsed = _read(unopened)
    source, rejected_in = request.source, ""
    if reading.negatives is not None:
        negatives = _read(replace(unopened, source=Source(_file(reading.negatives), [])))
        rows = _paired(parsed, negatives)
        rejected_in = f" of {place(negatives.request.source.path)}"
        request = replace(request, source=Source(Path(f"{source.path} or {negatives.request.source.path}"), []))
    with _naming_format(reading, name):
        sample = _split(request, name, rows)
    _warn_of_contradictions(source, sample, rejected_in)
    return sample


def read_held(content: bytes, reading: Reading, alphabet: Sequence[str], like: Origin | None) -> Sample:
    """Likewise for rows that a program holds, given as JSON Lines. A row's number counts as its line."""
    request = Request(Source(HELD, content.decode().splitlines()), reading, tuple(alphabet), like)
    return _split(request, "jsonl", PARSERS["jsonl"](request))


def _file(path: str | Path) -> Path:
    path = Path(os.path.expanduser(path))  # noqa: PTH111 - Path.expanduser raises for an unknown user.
    return lists.find(path, lists.FLARE_STRINGS) or path


def _read(unopened: Request) -> _Parsed:
    """Open and parse one file. It is opened once, since it may be a pipe."""
    path, reading = unopened.source.path, unopened.reading

    def is_xes(path: Path, opening: bytes) -> bool:
        named = reading.format == "xes" or (reading.format == "auto" and xes.is_xes(path, opening))
        return named and bool(opening) and not advice(opening)

    content = blocks(path, is_xes)
    opening = next(content, b"")
    if is_xes(path, opening):
        request, name, rows = unopened, "xes", xes.read_xes(unopened, chain([opening], content))
    else:
        request = replace(unopened, source=load(path, chain([opening], content)))
        if not request.source.head and reading.negatives is None:
            raise request.source.error(None, "the file is empty but for blank lines.")
        name = _format(request)
        with _naming_format(reading, name):
            rows = PARSERS[name](request)
    if not rows.texts:
        raise request.source.error(None, f"the file holds no strings. (Read as format={name}.)")
    return _Parsed(request, name, rows)


@contextmanager
def _naming_format(reading: Reading, name: str) -> Iterator[None]:
    """Add the format to an error's message, if it was recognised and not given."""
    try:
        yield
    except InputError as error:
        if reading.format != "auto" or "format=" in str(error):
            raise
        raise InputError(f"{error} (Read as format={name}.)") from None


def _split(request: Request, name: str, rows: Rows) -> Sample:
    _check_options_took_effect(request, rows)
    settled, origin = settle(request, rows, name)
    if 0 < (unlabelled := np.count_nonzero(rows.labels == UNLABELLED)) < len(rows.labels):
        origin = replace(origin, notes=(*origin.notes, f"Strings without a label: {unlabelled:,}."))
    elif unlabelled and rows.cases is None:
        origin = replace(origin, notes=(*origin.notes, "The file has no labels."))
    cases = None if rows.cases is None else np.array(rows.cases, object)
    sample = replace(to_sample(request.source, settled), source=origin)
    sample = replace(sample, outputs=to_outputs(request, rows, sample), cases=cases)
    for line, sign in signs(request, rows, sample, origin):
        log.warning("%s: %s", place(request.source.path, line), sign)
    return sample


def _check_options_took_effect(request: Request, rows: Rows) -> None:
    reading, is_training = request.reading, request.alphabet is None
    for option in "case_column", "event_column", "time_column":
        if rows.cases is None and not is_none(given := getattr(reading, option) or "none"):
            advice = "A log is a table with a row an event; give case_column= and event_column=."
            raise request.source.error(None, f"{option}={given} is for event logs, and this is none. {advice}")
    if is_training and not rows.choices.outputs and not is_none(reading.output_column or "none"):
        raise request.source.error(None, f"there are no outputs for output_column={reading.output_column}.")
    if is_training and (reading.accept_label or reading.classes) and not (rows.choices.accept or rows.choices.classes):
        option = "classes=true" if reading.classes else "accept="
        raise request.source.error(None, f"{option} needs a label beside each string, and none was found.")


def _paired(accepted: _Parsed, rejected: _Parsed) -> Rows:
    """Two plain lists as one, so that both are split alike."""
    for request, name, rows in accepted, rejected:
        if (rows.labels != UNLABELLED).any() or rows.lengths is not None or rows.cases is not None:
            cause = f"negatives= pairs two plain lists, but this file reads as {name}."
            raise request.source.error(None, f"{cause} If each line is one string, give format=list.")
    first, second = accepted.rows, rejected.rows
    if first.separator != second.separator:
        raise rejected.request.source.error(None, "one of the two lists holds lists of tokens and the other text.")
    labels = np.repeat([POSITIVE, NEGATIVE], [len(first.texts), len(second.texts)])
    return replace(first, texts=first.texts + second.texts, lines=[*first.lines, *second.lines], labels=labels)


def _format(request: Request) -> str:
    if not request.source.head:
        return "list"
    return recognise(request) if request.reading.format == "auto" else request.reading.format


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
