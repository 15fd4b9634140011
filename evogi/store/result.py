"""result.json: how a run ended."""

import math
from pathlib import Path
from typing import Any, Literal

import numpy as np
from pydantic import Field

from evogi.errors import InputError
from evogi.options import Options
from evogi.store.files import read_json, write_json

RESULT_FORMAT = 1
RESULT = "result.json"

Stop = Literal["solved", "steps", "seconds", "stalled", "interrupted"]
OUTCOMES: dict[Stop, str] = {
    "solved": "Solved",
    "steps": "Not solved within the budget of steps",
    "seconds": "Not solved within the budget of time",
    "stalled": "Not solved: the search stalled",
    "interrupted": "Interrupted and saved",
}


class Result(Options):
    """How a run ended."""

    folder: Path = Field(exclude=True, description="Where the run is.")
    solved: bool = Field(description="Whether the final training stage is passed, in float64.")
    stop: Stop = Field(description="Why the run ended.")
    steps: int = Field(description="How many times a network read a symbol.")
    seconds: float = Field(description="The time spent searching, without compiling.")
    stage: int = Field(0, description="The last stage that the saved network passes, or 0.")
    final_stage: int = Field(0, description="The stage that it was to reach.")
    restarts: int = Field(0, description="How many attempts were given up.")
    metrics: dict[str, Any] = Field(description="Figures named by the task, held-out ones included.")
    description: str | None = Field(None, description="The network in readable form, if its model can give that.")

    def save(self) -> None:
        write_json(self.folder / RESULT, {"format": RESULT_FORMAT, **plain(self.model_dump())})


def read_result(folder: Path) -> Result | None:
    """The result in a run folder, if the run has ended."""
    if not (path := folder / RESULT).exists():
        return None
    saved = read_json(path, RESULT_FORMAT)
    try:
        return Result.parse({key: saved[key] for key in Result.model_fields if key in saved} | {"folder": folder})
    except InputError as error:
        raise InputError(f"{path} is damaged: {error} Delete it, and `evogi resume` writes it again.") from None


def plain(value: Any) -> Any:
    """`value` as JSON can hold it: without NumPy's types, and with None for NaN and infinity."""
    if isinstance(value, np.ndarray | np.generic):
        value = value.tolist()
    if isinstance(value, dict):
        return {str(key): plain(item) for key, item in value.items()}
    if isinstance(value, list | tuple):
        return [plain(item) for item in value]
    return None if isinstance(value, float) and not math.isfinite(value) else value
