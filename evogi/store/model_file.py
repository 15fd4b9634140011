"""model.json: a run's network. It names no `kind`."""

from pathlib import Path

from evogi.errors import InputError
from evogi.machines.loading import Classes
from evogi.models import Model, Network
from evogi.models.network import MODEL_FORMAT
from evogi.samples.presentation import Presentation
from evogi.store.commit import Files
from evogi.store.files import json_bytes, read_json

MODEL = "model.json"


def model_file(network: Network | None) -> Files:
    return {MODEL: json_bytes(network.to_json()) if network else None}


def read_network(path: Path, classes: Classes, usual: Presentation | None = None) -> Network:
    """One written by hand may leave its presentation to be the `usual` one."""
    content = read_json(path, MODEL_FORMAT)
    if content.get("presentation") is None and usual is not None:
        content["presentation"] = usual.to_json()
    hint = ""
    try:
        model = classes.get(Model, content.get("model"))
        if vars(model).get("gives_way"):
            hint = f" If it was trained with a plugin's model={model.name}, give that with --plugin FILE."
        return Network.from_json(content, model)
    except InputError as error:
        raise InputError(f"{path}: {error}{hint}") from None
