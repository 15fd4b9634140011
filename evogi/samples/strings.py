"""Strings that a program asks a machine about."""

import os
from collections.abc import Iterable, Mapping, Sequence
from typing import Any, TypeAlias

from evogi.errors import InputError
from evogi.samples.origin import Origin
from evogi.samples.readers.reading import RECOGNISED, Reading
from evogi.samples.sample import Sample
from evogi.samples.text import split_string
from evogi.samples.writing import is_frame, is_table, json_lines, plain_string

Strings: TypeAlias = Sample | Iterable[Any]
"""A sample; a list of which each member is text or a sequence of tokens; or a table, such as one of events."""


def read_as_trained(
    data: Strings | str | os.PathLike, alphabet: Sequence[str], origin: Origin | None, reading: Reading = RECOGNISED
) -> Sample:
    """A file or strings for a machine with that alphabet, read as the file of `origin` was unless `reading` differs."""
    from evogi.samples.readers.files import read_sample

    if isinstance(data, str | os.PathLike):
        return read_sample(os.fspath(data), reading, alphabet, origin)
    return as_sample(data, alphabet, origin, reading)


def as_sample(
    strings: Strings, alphabet: Sequence[str], origin: Origin | None = None, reading: Reading = RECOGNISED
) -> Sample:
    """Text is split as the file of `origin` was, or else as `alphabet` suggests."""
    if isinstance(strings, Sample):
        return strings
    if isinstance(strings, str) or not isinstance(strings, Iterable):
        raise InputError(f"classify takes a list of strings, not {repr(strings)[:80]}. For one string, use accepts.")
    strings = strings if is_frame(strings) or isinstance(strings, Mapping) else list(strings)
    if is_table(strings):
        from evogi.samples.readers.files import read_held

        return read_held(json_lines(strings, None), reading, alphabet, origin)
    plain, split = map(plain_string, strings), origin.split if origin else split_string
    return Sample.of(split(string, alphabet) if isinstance(string, str) else string for string in plain)
