"""Strings that a program holds, as a sample or its file."""

import json
from collections.abc import Iterable, Sequence
from typing import Any

import numpy as np

from evogi.errors import InputError
from evogi.samples.sample import Sample
from evogi.samples.text import split_string


def json_lines(strings: Iterable[Any], labels: Iterable[Any] | None) -> bytes:
    """JSON Lines for strings of characters or of tokens. The reader of that format checks them."""
    if not isinstance(strings, Iterable) or not isinstance(labels, Iterable | None):
        raise InputError("Give a list of strings and, unless all are accepted, a list with a label for each.")
    rows = [plain_string(string) for string in strings]
    marks = [True] * len(rows) if labels is None else [_plain(label) for label in labels]
    if len(rows) != len(marks):
        raise InputError(f"There are {len(rows):,} strings and {len(marks):,} labels. Each string needs one label.")
    if not rows:
        raise InputError("There are no strings to learn from.")
    entries = ({"string": string, "label": label} for string, label in zip(rows, marks, strict=True))
    return "".join(json.dumps(entry, default=str) + "\n" for entry in entries).encode()


def plain_string(string: Any) -> str | list[str]:
    """Text as it is, and a sequence of words or whole numbers as a list of tokens."""
    if isinstance(string, str):
        return str(string)
    if isinstance(string, Sequence | np.ndarray) and not isinstance(string, bytes):
        tokens = [_plain(token) for token in string]
        if all(isinstance(token, str | int) for token in tokens):
            return list(map(str, tokens))
    raise InputError(f"A string is text, or a sequence of words or whole numbers, and not {repr(string)[:80]}.")


def one_string(string: Any, alphabet: Sequence[str]) -> Sample:
    """Text, split as `alphabet` suggests, or a sequence of tokens, as a sample of one."""
    plain = plain_string(string)
    return Sample.of([split_string(plain, alphabet) if isinstance(plain, str) else plain])


def _plain(value: Any) -> Any:
    return value.item() if isinstance(value, np.generic) else value
