"""checkpoint.npz: a search's arrays, and its counters as JSON. The zip's checksums reveal damage."""

import json
import logging
import zipfile
from collections.abc import Callable
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from evogi.errors import EvogiError, InputError
from evogi.store.files import check_format, replacing

CHECKPOINT_FORMAT = 1
LATEST, PREVIOUS, DAMAGED = "checkpoint.npz", "checkpoint.previous.npz", "checkpoint.damaged.npz"

logger = logging.getLogger(__name__)


class Snapshot(NamedTuple):
    facts: dict[str, Any]
    arrays: dict[str, np.ndarray]


def save_checkpoint(folder: Path, snapshot: Snapshot) -> None:
    for name, array in snapshot.arrays.items():
        if array.dtype.kind not in "biuf":
            raise EvogiError(f"A learner's state must be numeric arrays, but {name} has the type {array.dtype}.")
    facts = np.frombuffer(json.dumps(snapshot.facts).encode(), np.uint8)
    contents: dict[str, Any] = {"format": CHECKPOINT_FORMAT, "facts": facts, **snapshot.arrays}
    with replacing(folder / LATEST, backup=folder / PREVIOUS) as file:
        np.savez(file, **contents)


def load_checkpoint(folder: Path, restore: Callable[[Snapshot], None]) -> None:
    """Call `restore` with the newest checkpoint that it can use. If none was ever written, do nothing."""
    faults = []
    for path in (folder / LATEST, folder / PREVIOUS):
        if not path.exists():
            continue
        try:
            restore(_read(path))
        except InputError:
            raise
        except Exception as error:  # Damage to a zip of arrays shows itself in a dozen kinds of exception.
            faults.append(f"{path} is damaged ({error})")
            continue
        if faults:
            logger.warning("%s; going on from the checkpoint before it.", faults[0])
            (folder / LATEST).replace(folder / DAMAGED)  # Or the next save would make it the backup.
        return
    if faults:
        raise InputError(f"{', and '.join(faults)}. To repeat the run: evogi run {folder / 'config.toml'}")


def _read(path: Path) -> Snapshot:
    with zipfile.ZipFile(path) as archive:
        if sum(entry.file_size for entry in archive.infolist()) > path.stat().st_size or archive.testzip():
            raise ValueError("a size or a checksum is wrong")
    with np.load(path, allow_pickle=False) as file:
        arrays = dict(file)
    check_format(path, int(arrays.pop("format")), CHECKPOINT_FORMAT)
    return Snapshot(json.loads(arrays.pop("facts").tobytes()), arrays)
