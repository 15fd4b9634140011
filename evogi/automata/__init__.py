"""Automata as values: what extractors return, and how it is saved and loaded."""

import json
import pkgutil
from pathlib import Path

from evogi.automata.acceptor import FORMAT, Acceptor
from evogi.errors import InputError, printable

__all__ = ["Acceptor", "load_acceptor"]

_KINDS = {
    "dfa": "evogi.automata.dfa:Dfa",
    "grammar": "evogi.automata.grammar:Grammar",
    "pda": "evogi.automata.pda:Pda",
}


def load_acceptor(path: Path) -> Acceptor:
    """The acceptor saved in an automaton.json."""
    try:
        return _rebuild(json.loads(path.read_bytes()))
    except OSError as error:
        raise InputError(f"Cannot read {path}: {error.strerror}.") from None
    except InputError as error:
        raise InputError(printable(f"{path}: {error}")) from None
    except (ValueError, RecursionError) as error:
        raise InputError(f"{path} is not valid JSON: {error}.") from None


def _rebuild(saved: object) -> Acceptor:
    if not isinstance(saved, dict) or type(saved.get("format")) is not int or saved["format"] < 1:
        raise InputError("This is no saved automaton: it lacks a `format` of 1 or more.")
    if saved["format"] > FORMAT:
        raise InputError(f"Format {saved['format']} is newer than this evogi reads ({FORMAT}). Upgrade evogi.")
    kind = saved.get("kind")
    if not isinstance(kind, str) or kind not in _KINDS:
        raise InputError(f"The `kind` is {kind!r}, but must be one of: {', '.join(_KINDS)}.")
    return pkgutil.resolve_name(_KINDS[kind]).from_json(saved)
