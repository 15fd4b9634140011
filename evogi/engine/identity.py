"""What ties a checkpoint to the options and the data that it was made with."""

import hashlib

from evogi.config import Config
from evogi.models.base import PRIOR_OPTIONS
from evogi.samples.tape import Tape
from evogi.tasks import FILE_OPTIONS


def identity_of(config: Config, first_stage: Tape) -> dict[str, object]:
    free = (*FILE_OPTIONS, *PRIOR_OPTIONS)  # A file may move, as it does on a cluster.
    identity: dict[str, object] = {"seed": config.settings.seed, "loss": config.loss.saved()}
    if config.settings.proof and config.extractor:  # The extractor then steers the search too.
        identity["proof"] = [config.extractor.name, config.extractor.table()]
    for part in filter(None, (config.task, config.model, config.learner, config.inference)):
        changeable = (*free, *getattr(part, "raisable", ()))
        options = {key: value for key, value in part.model_dump(mode="json").items() if key not in changeable}
        identity |= {part.kind: part.name} | {f"{part.kind}.{key}": value for key, value in options.items()}
    if not config.task.raisable:  # Such a task may read its strings from a file, which may have changed.
        identity["training data"] = tape_digest(first_stage)
        identity["alphabet"] = _digest(ascii(config.alphabet).encode())
    return identity


def tape_digest(tape: Tape) -> str:
    return _digest(tape.symbols.tobytes() + tape.targets.tobytes())


def _digest(content: bytes) -> str:
    return hashlib.sha256(content).hexdigest()
