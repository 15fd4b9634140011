"""The errors that a user can mend, and helpers for wording them."""

import difflib
import re
import signal
from collections.abc import Iterable

STOP_SIGNALS = tuple(getattr(signal, name) for name in ("SIGINT", "SIGTERM", "SIGHUP") if hasattr(signal, name))
"""Those at which a run saves itself and stops."""
_NUMBER = re.compile(r"[-+]?(\d+\.?\d*|\.\d+)([eE][-+]?\d+)?")


class EvogiError(Exception):
    """A failure with a known cause. The command line prints the message alone and exits 1."""


class InputError(EvogiError, ValueError):
    """Bad options or a bad file. The message names the cause and the place; the command line exits 2."""


def suggestion(word: str, known: Iterable[str]) -> str:
    """A sentence that offers the nearest of `known`, or all of them when none is near."""
    choices = sorted(known)
    nearest = difflib.get_close_matches(word.lower(), choices, n=1)
    if nearest:
        return f"Did you mean {nearest[0]!r}?"
    return f"Choose from: {', '.join(choices)}." if choices else "There are none to choose from."


def printable(text: str) -> str:
    """`text` with control characters escaped, so that it cannot steer a terminal. Line breaks stay."""
    return "".join(c if c.isprintable() or c == "\n" else c.encode("unicode_escape").decode() for c in text)


def one_line(text: str) -> str:
    """`printable`, with line breaks escaped too."""
    return printable(text).replace("\n", "\\n")


def inert(text: str) -> str:
    """`text` as a cell that neither a spreadsheet takes for a formula nor a terminal for a command."""
    text = text if text.isprintable() else printable(text)
    return f"'{text}" if text.lstrip().startswith(("=", "+", "-", "@")) and not _NUMBER.fullmatch(text) else text
