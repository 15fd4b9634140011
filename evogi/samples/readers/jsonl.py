"""JSON Lines: on each line an object, a `[string, label]` pair, or a string alone."""

import json
import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import replace
from functools import cache, partial
from itertools import accumulate, chain, islice

from evogi.errors import InputError
from evogi.samples.cells import NOT_TEXT
from evogi.samples.readers import event_table, limits
from evogi.samples.readers.answers import (
    answer_column,
    answer_names,
    named_columns,
    string_names,
    with_answers,
    with_outputs,
)
from evogi.samples.readers.entries import from_rows
from evogi.samples.readers.labels import ASIDE_NAMES, is_label, named, plain_name
from evogi.samples.readers.looks import LOOKED_AT
from evogi.samples.readers.outputs import SILENT
from evogi.samples.readers.reading import is_none
from evogi.samples.readers.rows import LISTED, Request, Rows, no_labels
from evogi.samples.readers.source import TITLE, Source, quote
from evogi.samples.text import AUTO, split_string

OPENING = re.compile(r'[\s\[{]*+"[^"]*+"\s*+[:,\]]')
"""How a line of JSON begins, and a word of a bracket language does not."""
QUOTED = re.compile(r'"(?:[^"\\]|\\.)*+"?')
NOT_BRACKETS = re.compile(r"[^\[\]{}]++")


def is_jsonl(source: Source) -> bool:
    if source.suffix in (".jsonl", ".ndjson", ".json"):
        return True
    opened = [line for _, line in source.head[:TITLE] if line.lstrip()[0] in "[{" and OPENING.match(line)]
    # A label after the last bracket makes the list a cell of a table.
    return not all(is_label(line.rpartition("]")[2].lstrip(" \t,;|")) for line in opened)


def read_jsonl(request: Request) -> Rows:
    entries = _entries(request.source)
    first = list(islice(entries, 1))
    if request.reading.format != "auto" or request.reading.unlabelled or not (first and isinstance(first[0][1], list)):
        return to_rows(request, chain(first, entries))
    # Only all the lines together show whether ["ab", "yes"] is a string with its label, or two tokens.
    lines, values = zip(*first, *entries, strict=True)
    rows = from_rows(list(values), request.has_own_labels)
    return to_rows(request, zip(lines[len(lines) - len(rows) :], rows, strict=True))


def to_rows(request: Request, entries: Iterable[tuple[int, object]]) -> Rows:
    """Entries with their lines, as rows. Each string is text or a list of tokens, unless the entries are events."""
    entries = iter(entries)
    head = list(islice(entries, LOOKED_AT))
    if log := event_table.head_of_entries(request, [entry for _, entry in head]):
        return event_table.read_entries(log, chain(head, entries))
    keys_among = cache(partial(_keys, request))
    lines, answers, texts, listed = [], [], [], []
    for number, entry in chain(head, entries):
        try:
            string, answer = _fields(entry, keys_among)
            texts.append(_text(string))
        except InputError as error:
            raise request.source.error(number, str(error)) from None
        lines.append(number)
        listed.append(isinstance(string, list))
        answers.append(answer)
    if any(listed) and not all(listed):
        texts = _split_like_lists(texts, listed)
    rows = Rows(texts, lines, no_labels(texts), LISTED if any(listed) else AUTO, choices=named_columns(request.reading))
    if is_none(answer_column(request.reading)[1]) or all(answer is None for answer in answers):
        return rows
    if any(isinstance(answer, list) for answer in answers) and not request.has_own_labels:
        return _with_listed_outputs(request, rows, answers)
    key = keys_among(tuple(first))[1] if isinstance(first := head[0][1], dict) else None
    return with_answers(request, rows, ["?" if answer is None else str(answer) for answer in answers], key or "")


def _with_listed_outputs(request: Request, rows: Rows, answers: list[object]) -> Rows:
    outputs = []
    for line, answer in zip(rows.lines, answers, strict=True):
        try:
            if not isinstance(answer, list):
                raise InputError(f"other rows have a list of outputs, and this one has {quote(json.dumps(answer))}.")
            outputs.append(_text([_output(output) for output in answer]))
        except InputError as error:
            raise request.source.error(line, str(error)) from None
    return with_outputs(replace(rows, outputs_listed=True), outputs)


def _output(value: object) -> str:
    if isinstance(value, list | dict):
        raise InputError(f"an output is a word or a number, not {quote(json.dumps(value))}.")
    return SILENT if value is None or value == "" else str(value).strip() or str(value)


def check_nesting(text: str) -> None:
    if text.count("[") + text.count("{") > limits.MAX_NESTING:
        brackets = NOT_BRACKETS.sub("", QUOTED.sub("", text))
        if any(depth > limits.MAX_NESTING for depth in accumulate(1 if b in "[{" else -1 for b in brackets)):
            raise InputError(f"the JSON is nested deeper than the limit of {limits.MAX_NESTING}.")


def parse(line: str) -> object:
    check_nesting(line)
    try:
        return json.loads(line)
    except ValueError as error:
        raise InputError(
            f"the line is not one whole JSON value ({getattr(error, 'msg', 'a number is too long')}). "
            "JSON Lines has one on each line; a last line that breaks off means a truncated file."
        ) from None


def _entries(source: Source) -> Iterator[tuple[int, object]]:
    for number, line in source.filled():
        if not line.startswith(("#", "//")):
            try:
                yield number, parse(line)
            except InputError as error:
                raise source.error(number, str(error)) from None


def _fields(value: object, keys_among: Callable[[tuple[str, ...]], tuple[str, str | None]]) -> tuple[object, object]:
    """The string and its label or outputs in one line's value."""
    if isinstance(value, dict):
        string_key, label_key = keys_among(tuple(value))
        return value[string_key], value.get(label_key)
    match value:
        case [list() as string, label] | [str() as string, (bool() | int() | float() | list() | None) as label]:
            return string, label
    return value, None


def _keys(request: Request, keys: tuple[str, ...]) -> tuple[str, str | None]:
    string = _key(keys, "string_column", request.reading.string_column, string_names(request, keys))
    if string is None:
        raise InputError(f"none of the keys {quote(', '.join(keys))} names a string. Give string_column=KEY.")
    option, given = answer_column(request.reading)
    if is_none(given):
        return string, None
    others = tuple(key for key in keys if key != string and (given or plain_name(key) not in ASIDE_NAMES))
    label = _key(others, option, given, answer_names(request, others))
    if label is None and others:
        cause = f"none of the keys {quote(', '.join(others))} names a label."
        raise InputError(f"{cause} Give label_column=KEY, or label_column=none.")
    return string, label


def _key(keys: tuple[str, ...], option: str, given: str | int | None, known: Sequence[str]) -> str | None:
    if given is not None:
        given = str(given)
        found = [given] if given in keys else [key for key in keys if key.casefold() == given.casefold()]
        if not found:
            raise InputError(f"there is no key {quote(given)} for {option}, only {quote(', '.join(keys))}.")
    else:
        found = [keys[i] for i in named(keys, known)]
    if len(found) > 1:
        raise InputError(f"both {quote(found[0])} and {quote(found[1])} could be meant. Give {option}=KEY.")
    return found[0] if found else None


def _text(string: object) -> str:
    """The string as text, with LISTED between the tokens of a list."""
    if isinstance(string, list) and set(map(type, string)) <= {str, int} and "" not in string:
        tokens = list(map(str, string))
    elif isinstance(string, str):
        tokens = [string]
    else:
        raise InputError(f"a string is text in quotes or a list of non-empty tokens, not {quote(json.dumps(string))}.")
    if NOT_TEXT.search("".join(tokens)):
        raise InputError("the string holds an escaped NUL or half a surrogate pair, which is not text.")
    return LISTED.join(tokens)


def _split_like_lists(texts: list[str], listed: list[bool]) -> list[str]:
    """Where some strings are lists and others text, split the text over the tokens of the lists."""
    rows = list(zip(texts, listed, strict=True))
    tokens = {token for text, is_list in rows if is_list and text for token in text.split(LISTED)}
    # Splitting depends only on the longest token and on spaces, so two tokens can stand for them all.
    alphabet = [max(tokens, key=len, default="a"), " " if " " in tokens else "a"]
    return [text if is_list else LISTED.join(split_string(text, alphabet)) for text, is_list in rows]
