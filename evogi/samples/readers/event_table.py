"""Event logs with a row an event: tables, and JSON objects."""

import json
import sys
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from functools import partial
from itertools import count, islice
from typing import NamedTuple

import numpy as np

from evogi.errors import InputError
from evogi.samples.cells import NOT_TEXT
from evogi.samples.readers import limits
from evogi.samples.readers.columns import Record, is_data
from evogi.samples.readers.event_columns import TIMES, Head, Roles
from evogi.samples.readers.events import Log, to_rows
from evogi.samples.readers.labels import MISSING, plain_name
from evogi.samples.readers.looks import LOOKED_AT
from evogi.samples.readers.rows import Request, Rows
from evogi.samples.readers.source import HEAD, TITLE, Source, quote
from evogi.samples.readers.table import DELIMITERS, declared_delimiter, long_fields, read_records, unquoted
from evogi.samples.readers.times import is_time

BATCH = 500
"""Rows handled at a time: enough that loops run in C, and too few to keep the garbage collector busy."""
WHOLE_LOG = "1"
"""The id of the one case in a log without case ids."""


class Header(NamedTuple):
    after: int
    """The last line above the events."""
    delimiter: str
    head: Head


def find_header(request: Request) -> Header | None:
    """Where the events begin, if the file is a table of them."""
    reading, source = request.reading, request.source
    delimiters = "\t" if reading.format == "tsv" else declared_delimiter(source) or DELIMITERS
    tables = {delimiter: _split(source.head, delimiter) for delimiter in delimiters}
    # The delimiter that most rows have equally often goes first, since a header may hold another.
    ranked = sorted(tables, key=lambda delimiter: -_regularity(tables[delimiter]))
    for delimiter in ranked if reading.header is not False else ():
        for line, cells in tables[delimiter][:TITLE]:
            if _filled(cells) > 1 or (cells and not any(map(_regularity, tables.values()))):
                head = Head(request, cells, partial(_rows_below, source, line, delimiter))
                if head.is_log() and not is_data(cells, tables[delimiter]):
                    return Header(line, delimiter, head)
    return _between_spaces(request, tables) or _without_known_names(request, ranked[0], tables[ranked[0]])


def read_table(request: Request, header: Header) -> Rows:
    head = header.head
    try:
        roles = head.roles()
    except InputError as error:
        raise request.source.error(header.after or None, str(error)) from None
    with long_fields():
        records = read_records(request, header.delimiter, after=header.after)
        return _read(head, roles, _full_rows(header, roles, records))


def head_of_entries(request: Request, entries: Sequence[object]) -> Head | None:
    """The keys of JSON objects as a header, if the objects are events."""
    objects = [entry for entry in entries if isinstance(entry, dict)]
    if not objects or objects[0] is not entries[0]:
        return None
    keys = list(dict.fromkeys(key for entry in objects for key in entry))[: limits.MAX_COLUMNS]
    # A time that is an object, as MongoDB writes it, must be refused and not overlooked.
    nested = {key: list if plain_name(key) in TIMES else list | dict for key in keys}
    flat = [key for key in keys if not isinstance(objects[0].get(key), nested[key])]
    head = Head(request, flat, lambda: [[_cell(entry.get(key)) for key in flat] for entry in objects])
    return head if _asks_for_log(request) or head.is_log() or head.holds_known_events() else None


def read_entries(head: Head, entries: Iterable[tuple[int, object]]) -> Rows:
    source = head.request.source
    try:
        roles = head.roles()
    except InputError as error:
        raise source.error(None, str(error)) from None
    keys = [key if i in roles else None for i, key in enumerate(head.names)]

    def record(line: int, entry: object) -> Record:
        if not isinstance(entry, dict):
            raise source.error(line, "each event must be a JSON object, as the first is.")
        cells = [_cell(entry.get(key)) for key in keys]
        if NOT_TEXT.search("".join(cells)):
            raise source.error(line, "the event holds an escaped NUL or half a surrogate pair, which is not text.")
        return line, cells

    return _read(head, roles, (record(*numbered) for numbered in entries))


def _cell(value: object) -> str:
    if isinstance(value, str):
        return value
    # A data frame turns whole numbers into floats wherever a column has a gap.
    return "" if value is None else json.dumps(int(value) if isinstance(value, float) and value.is_integer() else value)


def _asks_for_log(request: Request) -> bool:
    reading = request.reading
    return reading.case_column is not None or reading.event_column is not None


def _regularity(records: Sequence[Record]) -> int:
    widths = [len(cells) for _, cells in records if len(cells) > 1]
    return max(map(widths.count, set(widths)), default=0)


def _filled(cells: list[str]) -> int:
    return sum(bool(cell.strip()) for cell in cells)


def _split(lines: Iterable[tuple[int, str]], delimiter: str) -> list[Record]:
    """Roughly, which is enough to recognise a table by, even a damaged one."""
    mark = None if delimiter == " " else delimiter
    return [(line, unquoted(text, delimiter).split(mark, limits.MAX_COLUMNS)) for line, text in lines]


def _rows_below(source: Source, line: int, delimiter: str) -> list[list[str]]:
    """The first rows, and some from all through the file, since cases may interleave so much that none recurs soon."""
    rest = source.lines[line + HEAD :: len(source.lines) // LOOKED_AT + 1]
    return [cells for _, cells in _split(enumerate(source.lines[line : line + HEAD] + rest), delimiter)]


def _between_spaces(request: Request, tables: dict[str, list[Record]]) -> Header | None:
    """Lists of tokens have spaces too, so only a first row that names both the cases and the events will do."""
    reading, source = request.reading, request.source
    if reading.header is False or reading.format == "tsv" or not source.head or any(map(_regularity, tables.values())):
        return None
    records = [(line, text.split()) for line, text in source.head]
    line, names = records[0]
    head = Head(request, names[: limits.MAX_COLUMNS], partial(_rows_below, source, line, " "))
    is_log = (_asks_for_log(request) or head.names_case_and_event()) and head.is_log() and not is_data(names, records)
    return Header(line, " ", head) if is_log else None


def _without_known_names(request: Request, delimiter: str, records: Sequence[Record]) -> Header | None:
    """A log with no header or an unknown one, if options or the training file say that it is a log."""
    reading, earlier = request.reading, request.earlier
    if not records or not (_asks_for_log(request) or (earlier.event_column and reading.string_column is None)):
        return None
    (line, first), *rest = [record for record in records if _filled(record[1]) > 1] or records
    has_header = _names_columns(first, [cells for _, cells in rest]) if reading.header is None else reading.header
    after, names = (line, first) if has_header else (line - 1, [""] * len(first))
    head = Head(request, names, partial(_rows_below, request.source, after, delimiter))
    is_log = _asks_for_log(request) or head.holds_known_events()
    return Header(after, delimiter, head) if is_log else None


def _names_columns(first: list[str], below: Sequence[list[str]]) -> bool:
    """Whether a first row is a header: it holds no time or number, and no cell recurs below it."""
    recurs = any(cell.strip() and row[i : i + 1] == [cell] for row in below for i, cell in enumerate(first))
    return not recurs and not any(is_time(cell.strip()) for cell in first)


def _full_rows(header: Header, roles: Roles, records: Iterable[Record]) -> Iterator[Record]:
    """Rows that reach every column in use, without the headers that are repeated where files were joined."""
    source, names = header.head.request.source, header.head.names
    width, needed = len(names), max(column for column in roles[:4] if column is not None) + 1
    event, name = roles.event, names[roles.event].strip()
    for line, cells in records:
        if len(cells) != width:
            counts = f"the table has {width} columns, and this row {len(cells)}."
            if "".join(cells[width:]).strip():
                raise source.error(line, f"{counts} Put a cell that holds {header.delimiter!r} in double quotes.")
            if len(cells) < needed:
                raise source.error(line, counts + (" The file may be truncated." if line == len(source.lines) else ""))
            cells = (cells + [""] * width)[:width]
        if cells[event].strip() != name or [cell.strip("\ufeff ") for cell in cells] != [n.strip() for n in names]:
            yield line, cells


def _read(head: Head, roles: Roles, records: Iterator[Record]) -> Rows:
    request, log = head.request, Log(head.choices(roles))
    numbers: defaultdict[str, int] = defaultdict(count().__next__)
    labels: list[str] = []
    while batch := list(islice(records, BATCH)):
        lines, rows = zip(*batch, strict=True)
        event, case, date, time, output, label, transition = (
            [] if column is None else [row[column].strip() for row in rows] for column in roles
        )
        for cells, what in (case, "case id"), (event, "event's name"):
            if "" in cells:
                raise request.source.error(lines[cells.index("")], f"the {what} is missing.")
        log.cases += map(numbers.__getitem__, case or [WHOLE_LOG] * len(lines))
        log.lines += lines
        log.times += map(" ".join, zip(date, time, strict=True)) if date else time
        for column, cells in (log.names, event), (log.outputs, output), (log.transitions, transition), (labels, label):
            column += map(sys.intern, cells)
    if not numbers:
        raise request.source.error(None, "the file has a header but no events.")
    log.ids = list(numbers)
    log.first_lines = [log.lines[row] for row in np.unique(log.cases, return_index=True)[1].tolist()]
    log.labels = _by_case(request, log, labels)
    return to_rows(request, log)


def _by_case(request: Request, log: Log, words: list[str]) -> list[str]:
    """The label of each case, which may stand in any or all of its rows."""
    labels = [""] * len(log.ids)
    for case, line, word in zip(log.cases, log.lines, words, strict=False):
        if word not in MISSING and (known := labels[case]) != word:
            if known and known.casefold() != word.casefold():
                if request.reading.label_column is None and not request.has_own_labels:
                    log.notes.append(f"Ignored {quote(str(log.columns.label_column))}, which varies within a case.")
                    return []
                cause = f"case {quote(log.ids[case])} has the label {quote(word)} here, and {quote(known)} above."
                raise request.source.error(line, f"{cause} If it is each event's output, give output_column=.")
            labels[case] = word
    return labels
