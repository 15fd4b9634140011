"""Reading model.json."""

from pathlib import Path
from typing import Any

import numpy as np
from pydantic import Field

from evogi.errors import InputError, suggestion
from evogi.models import Model, Network
from evogi.models.architecture import Architecture
from evogi.models.network import MODEL_FORMAT
from evogi.options import Options
from evogi.registry import Registry
from evogi.samples.presentation import PRESENTATIONS, Presentation
from evogi.samples.response import Link
from evogi.store.files import read_json

MODEL = "model.json"


class _SavedModel(Options):
    format: int
    model: str
    options: dict[str, Any]
    alphabet: tuple[str, ...] = Field(min_length=1)
    weights: dict[str, Any]
    presentation: dict[str, Any] | None = None
    link: Link | None = None


def read_network(path: Path, registry: Registry, usual: Presentation | None = None) -> Network:
    """The network in a model.json. One written by hand may leave its presentation to be the `usual` one."""
    content = read_json(path, MODEL_FORMAT)
    try:
        saved = _SavedModel.parse({key: content[key] for key in _SavedModel.model_fields if key in content})
        if len(set(saved.alphabet)) < len(saved.alphabet):
            raise InputError("A symbol stands twice in the alphabet.")
        model: Model = registry.get(Model, saved.model).parse(saved.options, "options.")
        architecture = Architecture(model, _presentation(saved.presentation, usual), saved.alphabet)
        if reason := model.refusal(architecture.presentation, architecture.ports):
            raise InputError(f"model={model.name} cannot be shown strings in that way: {reason}.")
        flat = architecture.flatten({name: _numbers(name, block) for name, block in saved.weights.items()})
        if model.integer and ((flat % 1).any() or (abs(flat) >= 2**53).any()):
            raise InputError(f"The weights of model={model.name} must be whole numbers of a size below 2^53.")
        return Network(architecture, flat, saved.link or model.squashing())
    except InputError as error:
        raise InputError(f"{path}: {error}") from None


def _presentation(saved: dict[str, Any] | None, usual: Presentation | None) -> Presentation:
    if saved is None and usual is not None:
        return usual
    options = dict(saved or {})
    if (kind := str(options.pop("kind", ""))) not in PRESENTATIONS:
        raise InputError(f"Unknown presentation {kind!r}. {suggestion(kind, PRESENTATIONS)}")
    return PRESENTATIONS[kind].parse(options, "presentation.")


def _numbers(name: str, block: Any) -> np.ndarray:
    try:
        if np.isfinite(array := np.array(block, np.float64)).all():
            return array
    except (ValueError, TypeError, OverflowError):
        pass
    raise InputError(f"The weights {name!r} are not a regular array of finite numbers.")
