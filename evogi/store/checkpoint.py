"""checkpoint.npz: a search's arrays, and its counters as JSON. The zip's checksums reveal damage."""

import json
import logging
import zipfile
from collections.abc import Callable, Mapping
from contextlib import suppress
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from evogi.errors import EvogiError, InputError
from evogi.store.commit import BACKUPS, Files
from evogi.store.files import check_format

CHECKPOINT_FORMAT = 2
"""It differs from 1 in the facts of `infer`."""
LATEST, DAMAGED = "checkpoint.npz", "checkpoint.damaged.npz"
PREVIOUS = BACKUPS[LATEST]

logger = logging.getLogger(__name__)


class Snapshot(NamedTuple):
    facts: dict[str, Any]
    arrays: dict[str, np.ndarray]


def island_arrays(index: int, state: Mapping[str, Any]) -> dict[str, np.ndarray]:
    """A learner's state on one island, under the names that it has in a snapshot."""
    return {f"{index}/state/{name}": np.asarray(array) for name, array in state.items()}


def island_state(index: int, arrays: Mapping[str, np.ndarray]) -> dict[str, np.ndarray]:
    """The inverse of `island_arrays`, from all the arrays of a snapshot."""
    prefix = f"{index}/state/"
    return {name.removeprefix(prefix): array for name, array in arrays.items() if name.startswith(prefix)}


def checkpoint_file(snapshot: Snapshot) -> Files:
    for name, array in snapshot.arrays.items():
        if array.dtype.kind not in "biuf":
            raise EvogiError(f"A learner's state must be numeric arrays, but {name} has the type {array.dtype}.")
    facts = np.frombuffer(json.dumps(snapshot.facts).encode(), np.uint8)
    contents: dict[str, Any] = {"format": CHECKPOINT_FORMAT, "facts": facts, **snapshot.arrays}
    return {LATEST: lambda file: np.savez(file, **contents)}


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


def saved_facts(folder: Path) -> dict[str, Any]:
    """Those of the newest checkpoint that can be read, or none. This changes no file."""
    for path in (folder / LATEST, folder / PREVIOUS):
        with suppress(Exception):
            return dict(_read(path).facts)
    return {}


def _read(path: Path) -> Snapshot:
    with zipfile.ZipFile(path) as archive:
        if sum(entry.file_size for entry in archive.infolist()) > path.stat().st_size or archive.testzip():
            raise ValueError("a size or a checksum is wrong")
    with np.load(path, allow_pickle=False) as file:
        arrays = dict(file)
    check_format(path, int(arrays.pop("format")), CHECKPOINT_FORMAT)
    return Snapshot(json.loads(arrays.pop("facts").tobytes()), arrays)
