"""The values of a sweep's `key=a,b` words."""

import re
from collections.abc import Iterable

from evogi.errors import InputError
from evogi.tables import from_words

_VALUE = re.compile(r"""\s*(?:"((?:[^"]|"")*)"|'([^']*)'|([^,"'\s][^,]*))\s*(,|\Z)""")


class Varied(tuple):
    """Values to try in turn, even for an option that itself takes a list."""


def varied_words(words: Iterable[str]) -> dict[str, str | Varied]:
    """`key=value` words as a flat table, with each value split at the commas that stand outside quotes."""
    return {key: _split(key, text) for key, text in from_words(words).items()}


def _split(key: str, text: str) -> str | Varied:
    if "," not in text and not _VALUE.fullmatch(text):
        return text
    values: list[str] = []
    position, comma = 0, ","
    while comma:
        if not (match := _VALUE.match(text, position)):
            raise InputError(
                f"{key}={text[:80]}: value {len(values) + 1} is empty or has a stray quotation mark. "
                f"""Write a list without spaces, and quote a value that holds a comma: {key}='"a,b",c'"""
            )
        doubly, singly, bare, comma = match.groups()
        if bare and any(bare.count(opening) > bare.count(closing) for opening, closing in ("{}", "[]")) and comma:
            raise InputError(
                f"{key}={text[:80]}: a comma stands inside brackets. Write a list as {key}=a,b, "
                f"""and quote a value that holds a comma: {key}='"a{{1,2}}"'"""
            )
        values.append(bare.rstrip() if bare else singly if doubly is None else doubly.replace('""', '"'))
        position = match.end()
    return values[0] if len(values) == 1 else Varied(values)
