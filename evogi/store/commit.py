"""Changing several files of a folder as one step.

Each new file is first written whole beside its place. Then a list of them all is written, and from that moment the step
counts as made: if the process dies while it moves them into place, the next one to open the folder finishes that.
"""

import json
import os
import re
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import IO, TypeAlias

from evogi.errors import EvogiError
from evogi.store.files import DRAFT_SUFFIX

PENDING = ".pending"
BACKUPS = {"checkpoint.npz": "checkpoint.previous.npz"}
"""Files whose last version is kept, and under what name."""

Files: TypeAlias = dict[str, bytes | Callable[[IO[bytes]], object] | None]
"""By name: the content, a function that writes it, or None to remove the file. They are moved in this order."""

PLAIN_NAME = re.compile(r"\w[\w.-]{0,199}", re.ASCII)
_MOST_LISTED_BYTES = 2**16


def commit(folder: Path, files: Files) -> None:
    """Change all these files or none, in a folder that the caller has locked."""
    if stray := [name for name in files if not PLAIN_NAME.fullmatch(name)]:
        raise EvogiError(f"{stray[0]!r} cannot be the name of a file in a run folder.")
    steps = {
        name: content is not None for name, content in files.items() if content is not None or (folder / name).exists()
    }
    path = folder
    try:
        for name, content in files.items():
            if content is not None:
                path = folder / name
                _write_draft(path, content)
        path = folder / PENDING
        path.unlink(missing_ok=True)
        path.write_text(json.dumps(steps), encoding="utf-8")
    except BaseException as error:
        for leftover in (PENDING, *(name + DRAFT_SUFFIX for name in steps)):
            with suppress(OSError):
                (folder / leftover).unlink()
        if isinstance(error, OSError):
            raise _failure(path, error, "What was saved before is intact.") from None
        raise
    finish_commit(folder)


def finish_commit(folder: Path) -> None:
    """Move the files of a step that was made into their places, if there are any. The caller has locked the folder."""
    if not (path := folder / PENDING).exists():
        return
    try:
        steps = _listed(path)
        # Removals come first, so that not even for a moment is an old result left beside new files.
        for name in sorted(steps, key=steps.__getitem__):
            path, draft = folder / name, folder / (name + DRAFT_SUFFIX)
            if not steps[name]:
                path.unlink(missing_ok=True)
            elif draft.exists():
                if name in BACKUPS and path.exists():
                    path.replace(folder / BACKUPS[name])
                draft.replace(path)
        (folder / PENDING).unlink()
    except OSError as error:
        raise _failure(
            path, error, "Its new content is kept, and moved into place when the run is next opened."
        ) from None


def _write_draft(path: Path, content: bytes | Callable[[IO[bytes]], object]) -> None:
    draft = path.with_name(path.name + DRAFT_SUFFIX)
    draft.unlink(missing_ok=True)  # It might be a link.
    with draft.open("wb") as file:
        content(file) if callable(content) else file.write(content)
        file.flush()
        os.fsync(file.fileno())


def _listed(path: Path) -> dict[str, bool]:
    """Whether each file is replaced or removed. A list that was cut short made no step."""
    with suppress(ValueError, RecursionError), path.open("rb") as file:
        if isinstance(steps := json.loads(file.read(_MOST_LISTED_BYTES)), dict):
            return {name: bool(kept) for name, kept in steps.items() if PLAIN_NAME.fullmatch(name)}
    return {}


def _failure(path: Path, error: OSError, comfort: str) -> EvogiError:
    return EvogiError(f"Cannot write {path}: {error.strerror or error}. {comfort}")
