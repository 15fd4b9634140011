"""A string written as a list of its symbols: `[a,b]`, `['a', 'b']`, `("a",)`, `<a,b>`, `{a,b}` or `[a b]`."""

import ast
import json
import re
import warnings
from collections.abc import Container
from functools import lru_cache

BRACKETS = {"[": "]", "(": ")", "<": ">", "⟨": "⟩", "〈": "〉", "{": "}"}

_QUOTED = r"""(?:"(?:[^"\\]|\\.)*+"|'(?:[^'\\]|\\.)*+')"""
_PLAIN = r"""[^\s,;"'\[\](){}<>⟨⟩]"""
_BARE = rf"""{_PLAIN}(?:{_PLAIN}|'|\({_PLAIN}*+\)| ++(?![,;]|$))*+"""
"""A symbol without quotes. It may hold spaces, an apostrophe or a word in parentheses."""
_ITEM = re.compile(rf"{_QUOTED}|{_BARE}")
_ITEMS = re.compile(rf"(?:(?:{_ITEM.pattern})\s*+(?:[,;]\s*+|$))*+|(?:{_QUOTED}\s*+)++")
NOT_TEXT = re.compile("[\0\ud800-\udfff]")
"""What an escape can spell, and no file can hold."""


def listed(text: str, whole: Container[str] | None = None) -> list[str] | None:
    """The symbols of `text`, if it is a list.

    In a list with no comma or quotes, spaces separate symbols, unless `whole` is None or holds all of it.
    """
    text = text.strip()
    if len(text) < 2 or BRACKETS.get(text[0]) != text[-1] or not _ITEMS.fullmatch(inner := text[1:-1].strip()):
        return None
    items = _ITEM.findall(inner)
    if whole is not None and items == [inner] and inner[0] not in "\"'" and inner not in whole:
        return inner.split()
    symbols = [_unquoted(item) if item[0] in "\"'" else item for item in items]
    return symbols if all(symbols) else None


@lru_cache(maxsize=4096)
def _unquoted(item: str) -> str:
    """The text of a JSON or Python literal, or nothing if it is not text."""
    if "\\" not in item:
        return item[1:-1]
    try:
        text = json.loads(item)
    except ValueError:
        try:
            with warnings.catch_warnings(action="ignore"):  # Of an unknown escape, which stays as it is.
                text = ast.literal_eval(item)
        except (ValueError, SyntaxError):
            return ""
    return "" if NOT_TEXT.search(text) else text
