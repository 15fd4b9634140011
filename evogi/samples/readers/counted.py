"""Abbadingo and PAutomaC files: a header that counts the strings, and a length before each."""

import re
from collections.abc import Sequence

from evogi.samples.readers.labels import is_label, parse_labels
from evogi.samples.readers.rows import SPACE, Request, Rows, no_labels
from evogi.samples.readers.source import TITLE, Source, quote

HEADER = re.compile(r"\s*(0|[1-9][0-9]{0,17})\s+(?:0|[1-9][0-9]*)(?:\s+[0-9]+)?\s*")
"""The number of strings, the size of the alphabet and, in some files, a third number. Only the first is reliable."""


def read_abbadingo(request: Request) -> Rows:
    """Lines of `label length symbol...`."""
    source = request.source
    start, promised = _header(source)
    lines, words, lengths, texts = [], [], [], []
    for number, line in source.filled(start):
        word, length, text = (*line.split(None, 2), "", "")[:3]
        lines.append(number)
        words.append(word)
        lengths.append(length)
        texts.append(text)
    _check_count(source, start, promised, lines)
    return Rows(
        texts, lines, parse_labels(source, words, lines, signed=False), SPACE, _parse_lengths(source, lengths, lines)
    )


def read_pautomac(request: Request) -> Rows:
    """Lines of `length symbol...`."""
    source = request.source
    start, promised = _header(source)
    lines, lengths, texts = [], [], []
    for number, line in source.filled(start):
        length, text = (*line.split(None, 1), "")[:2]
        lines.append(number)
        lengths.append(length)
        texts.append(text)
    _check_count(source, start, promised, lines)
    return Rows(texts, lines, no_labels(texts), SPACE, _parse_lengths(source, lengths, lines))


def recognise_counted(source: Source) -> str | None:
    """Which of the two formats the file is in, if either, even where it is damaged."""
    start, promised = _find_header(source) or (0, None)
    rows = [line.split() for number, line in source.head if number > start]
    with_label = sum(len(row) > 1 and is_label(row[0]) and row[1] == str(len(row) - 2) for row in rows)
    without = sum(row[0] == str(len(row) - 1) for row in rows)
    name, fitting = ("abbadingo", with_label) if with_label >= without else ("pautomac", without)
    if promised is None:
        return name if fitting == len(rows) > 3 and max(map(len, rows)) > 3 else None
    if count_is_right(source):
        opens_well = all(len(row) > 1 and is_label(row[0]) and row[1].isdigit() for row in rows)
        return name if fitting or opens_well else None
    # Lines of 0s and 1s fit now and then by chance, but then the first promises no more than one string.
    return name if 2 * fitting >= len(rows) and (promised > 1 or fitting == len(rows) > 3) else None


def count_is_right(source: Source) -> bool:
    """Whether the file has a header that gives the number of lines below it."""
    header = _find_header(source)
    return header is not None and header[1] == sum(1 for _ in source.filled(header[0]))


def _find_header(source: Source) -> tuple[int, int] | None:
    """The header's line and the number of strings that it promises."""
    for number, line in source.head[:TITLE]:
        if match := HEADER.fullmatch(line):
            return number, int(match[1])
        if all(field.isdigit() or is_label(field) for field in line.split()[:2]):
            break
    return None


def _header(source: Source) -> tuple[int, int]:
    if header := _find_header(source):
        return header
    number, line = source.head[0]
    raise source.error(number, f"expected the header, a count of strings and an alphabet size, not {quote(line)}.")


def _check_count(source: Source, start: int, promised: int, lines: Sequence[int]) -> None:
    counts = f"the header on line {start} gives the number of strings as {promised}, but it is {len(lines)}."
    if len(lines) < promised:
        raise source.error(len(source.lines), f"the file is truncated: {counts}")
    if len(lines) > promised:
        raise source.error(lines[promised], counts)


def _parse_lengths(source: Source, fields: list[str], lines: Sequence[int]) -> list[int]:
    for field in dict.fromkeys(fields):
        if not re.fullmatch("[0-9]{1,18}", field):
            cause = f"the length field {quote(field)} is not a length." if field else "the length field is missing."
            raise source.error(lines[fields.index(field)], cause)
    return list(map(int, fields))
