"""Whether the runs that a resume makes would read the same files as those that were made before."""

import logging
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from evogi import api
from evogi.engine.identity import tape_digest
from evogi.errors import InputError
from evogi.registry import Registry
from evogi.store.checkpoint import load_checkpoint
from evogi.store.folder import SWEEP, read_config
from evogi.store.result import RESULT
from evogi.sweeps.inputs import Digests, InputChangedError, InputFile, digest, input_files
from evogi.sweeps.saved import Sweep

_TEST_OPTION = "test_path"
_TRAINING_OPTIONS = ("path", "negatives")

logger = logging.getLogger("evogi.sweep")


def refuse_changed_files(sweep: Sweep) -> None:
    """Raise InputChangedError if a run has used a file that differs from its digest. Any other may be mended."""
    changed = {path for path, was in (sweep.digests or {}).items() if digest(path) != was}
    for folder, options in _configs(sweep) if changed else ():
        for file in input_files(options):
            # Test strings leave their mark on the result alone.
            if file.option != _TEST_OPTION or (folder / RESULT).exists():
                # A folder that is gone no longer has members.
                gone = [] if file.path.exists() else sorted(path for path in changed if Path(path).parent == file.path)
                for path in filter(changed.__contains__, [*file.paths(), *gone]):
                    raise _refusal(f"{path} {'has changed' if digest(path) else 'has gone'}", folder)


def refuse_other_files(sweep: Sweep, now: Digests) -> None:
    """Raise InputChangedError if the options now lead to other files, as they do when `init` is a link that moved."""
    dropped = (sweep.digests or {}).keys() - now.keys()
    for folder, options in _configs(sweep) if dropped else ():
        for file in input_files(options):
            if dropped.intersection(file.paths()):
                raise _refusal(f"{file.option} no longer leads to {file.path}, so its file has changed", folder)


def refuse_changed_training_data(sweep: Sweep, registry: Registry) -> None:
    """For a sweep.json without digests: go by the checkpoints, and warn of the files that they do not cover."""
    ends: dict[tuple[InputFile, ...], list[Path]] = {}
    for folder, options in _configs(sweep):
        if files := tuple(input_files(options)):
            ends.setdefault(files, [folder, folder])[1] = folder
    unchecked: dict[Path, None] = {}
    for files, folders in ends.items():
        training = [file.path for file in files if file.option in _TRAINING_OPTIONS]
        # Each comparison reads the data, so only the first and the last run to use these files are asked.
        verdicts = {folder: _same_training_data(folder, registry) for folder in dict.fromkeys(folders) if training}
        for folder in (folder for folder, same in verdicts.items() if same is False):
            raise _refusal(f"The training data in {' or '.join(map(str, training))} has changed", folder)
        unchecked |= {file.path: None for file in files if file.path not in training or not any(verdicts.values())}
    if unchecked:
        logger.warning(
            "%s has no digests, so it cannot be checked that these are as its earlier runs read them: %s. "
            "If one has changed, start a new sweep.",
            sweep.folder / SWEEP,
            ", ".join(map(str, unchecked)),
        )


def _same_training_data(folder: Path, registry: Registry) -> bool | None:
    """Whether a run's first tape still has the hash that its checkpoint records, or None if that records none."""
    facts: dict[str, Any] = {}
    try:
        load_checkpoint(folder, lambda snapshot: facts.update(snapshot.facts["identity"]))
    except InputError:
        return None
    if "training data" not in facts:
        return None
    config = api.configure(read_config(folder), registry)
    tape = config.task.tape(config.task.stages()[0], config.settings.seed)
    return bool(facts["training data"] == tape_digest(tape))


def _configs(sweep: Sweep) -> Iterator[tuple[Path, dict[str, Any]]]:
    """The runs that have begun, in the order in which they did, with their options."""
    for index in sorted(sweep.begun(), key=lambda index: index % sweep.grid.seeds):
        try:
            yield sweep.run_folder(index), read_config(sweep.run_folder(index))
        except InputError:
            continue


def _refusal(fault: str, reader: Path) -> InputChangedError:
    return InputChangedError(
        f"{fault} since {reader} read it, and runs on different data cannot be pooled. "
        "Put the old file back and resume again, or start a new sweep."
    )
