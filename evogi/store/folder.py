"""Making a run folder, and holding it against other processes."""

import secrets
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any

import tomli_w

from evogi.errors import EvogiError, InputError
from evogi.store.commit import PENDING, finish_commit
from evogi.store.files import DRAFT_SUFFIX, read_toml, write_bytes

CONFIG = "config.toml"
SWEEP = "sweep.json"
LOCK = ".lock"
_FIRST_DRAFTS = (CONFIG + DRAFT_SUFFIX, SWEEP + DRAFT_SUFFIX)


def check_unused(folder: Path) -> None:
    """Refuse a folder that holds anything, but for what a run leaves when it is killed before it begins."""
    try:
        if folder.is_dir() and {path.name for path in folder.iterdir()} <= {LOCK, *_FIRST_DRAFTS}:
            return
        if held := "run" if (folder / CONFIG).exists() else "sweep" if (folder / SWEEP).exists() else None:
            raise InputError(
                f"{folder} already holds a {held}. Go on with `evogi resume {folder}`, or choose another out=."
            )
        if folder.exists():
            raise InputError(f"{folder} already exists and is not an empty folder. Choose another out=.")
    except OSError as error:
        raise InputError(f"Cannot use {folder} as the run folder: {error.strerror}.") from None


def make_folder(out: str | None, stem: str) -> Path:
    """The folder `out`, or a new one under runs/ that is named after `stem` and the time."""
    try:
        if out is not None:
            Path(out).mkdir(parents=True, exist_ok=True)
            return Path(out)
        folder = Path("runs", f"{stem}-{time.strftime('%Y%m%d-%H%M%S')}-{secrets.token_hex(2)}")
        folder.mkdir(parents=True)
        return folder
    except OSError as error:
        raise InputError(f"Cannot make the folder {out or 'runs'}: {error.strerror}.") from None


@contextmanager
def locked(folder: Path) -> Iterator[None]:
    """Hold `folder` for this process. The system lets go of the lock when a process dies, however it dies."""
    import filelock

    lock = filelock.FileLock(folder / LOCK, blocking=False)
    try:
        lock.acquire()
    except filelock.Timeout:
        raise InputError(f"{folder} is in use by another evogi process.") from None
    except OSError as error:
        raise EvogiError(f"Cannot write to {folder}: {error.strerror}.") from None
    try:
        finish_commit(folder)
        yield
    finally:
        lock.release()


def settle(folder: Path) -> None:
    """Before reading a folder: if its writer died while moving files into place, finish that."""
    if (folder / PENDING).exists():
        with suppress(EvogiError), locked(folder):  # A writer that lives has the lock, and is done in a moment.
            pass


def write_config(folder: Path, table: dict[str, Any]) -> None:
    write_bytes(folder / CONFIG, config_bytes(table))


def config_bytes(table: dict[str, Any]) -> bytes:
    return tomli_w.dumps(table).encode(errors="backslashreplace")


def read_config(folder: Path) -> dict[str, Any]:
    if (folder / SWEEP).is_file():
        raise InputError(
            f"{folder} holds a sweep, and its runs are the folders in it. "
            f"To go on with the sweep: `evogi resume {folder}`, or evogi.resume_sweep in Python."
        )
    if not (folder / CONFIG).is_file():
        raise InputError(
            f"{folder} is not a run folder: {'it has no ' + CONFIG if folder.exists() else 'it does not exist'}."
        )
    return read_toml(folder / CONFIG)
