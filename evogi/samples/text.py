"""One string as a person types or reads it."""

import shlex
import unicodedata
from collections.abc import Iterable, Sequence
from contextlib import suppress


def split_string(text: str, alphabet: Sequence[str]) -> tuple[str, ...]:
    """The symbols of `text`, which may include some that `alphabet` lacks.

    Over single characters, both `abc` and `a b c` are three symbols, unless a space is itself a symbol. Longer
    symbols are separated by spaces, and quoted as in a shell if any of them holds a space.
    """
    text = composed(text, alphabet)
    if are_characters(alphabet):
        if hold_space(alphabet):
            return tuple(text)
        tokens = text.split()
        return tuple(tokens[0] if len(tokens) == 1 else tokens)
    if hold_space(alphabet):
        with suppress(ValueError):  # A quotation mark that is never closed is part of a symbol.
            return tuple(shlex.split(text))
    return tuple(text.split())


def join_string(symbols: Iterable[str], alphabet: Sequence[str]) -> str:
    """The text that `split_string` turns back into `symbols`."""
    if are_characters(alphabet):
        return "".join(symbols)
    return shlex.join(symbols) if hold_space(alphabet) else " ".join(symbols)


def composed(text: str, alphabet: Iterable[str] = ()) -> str:
    """`text` with each accented letter as one character (NFC), unless `alphabet` knows only its parts."""
    whole = unicodedata.normalize("NFC", text)
    if whole == text:
        return text
    known = {*"".join(alphabet), " "}
    return text if known.issuperset(text) and not known.issuperset(whole) else whole


def are_characters(alphabet: Iterable[str]) -> bool:
    """Whether every symbol is one character."""
    return all(len(symbol) == 1 for symbol in alphabet)


def hold_space(alphabet: Iterable[str]) -> bool:
    """Whether any symbol is or contains white space."""
    return any(map(str.isspace, "".join(alphabet)))
