"""One string as a person types or reads it."""

import shlex
from collections.abc import Iterable, Sequence

from evogi.errors import InputError


def split_string(text: str, alphabet: Sequence[str]) -> tuple[str, ...]:
    """The symbols of `text`, which may include some that `alphabet` lacks.

    Over single characters, both `abc` and `a b c` are three symbols, unless a space is itself a symbol. Longer
    symbols are separated by spaces, and quoted as in a shell if any of them holds a space.
    """
    if are_characters(alphabet):
        if hold_space(alphabet):
            return tuple(text)
        tokens = text.split()
        return tuple(tokens[0] if len(tokens) == 1 else tokens)
    try:
        return tuple(shlex.split(text) if hold_space(alphabet) else text.split())
    except ValueError as error:
        raise InputError(f"Cannot split {text!r} into symbols: {str(error).lower()}.") from None


def join_string(symbols: Iterable[str], alphabet: Sequence[str]) -> str:
    """The text that `split_string` turns back into `symbols`."""
    if are_characters(alphabet):
        return "".join(symbols)
    return shlex.join(symbols) if hold_space(alphabet) else " ".join(symbols)


def are_characters(alphabet: Iterable[str]) -> bool:
    """Whether every symbol is one character."""
    return all(len(symbol) == 1 for symbol in alphabet)


def hold_space(alphabet: Iterable[str]) -> bool:
    """Whether any symbol is or contains white space."""
    return any(map(str.isspace, "".join(alphabet)))
