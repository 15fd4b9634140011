"""result.json: how a run ended."""

import math
from contextlib import suppress
from pathlib import Path
from typing import Any, Literal

import numpy as np
from pydantic import Field

from evogi.errors import InputError
from evogi.options import Options
from evogi.samples.sample import Sample
from evogi.store.commit import Files
from evogi.store.files import json_bytes, read_json, write_bytes
from evogi.store.proof_file import read_proof
from evogi.tasks import majority_baseline

RESULT_FORMAT = 1
RESULT = "result.json"

_LEAST_SKILL = 0.1

Stop = Literal["solved", "steps", "seconds", "evaluations", "queries", "stalled", "interrupted"]
Proved = Literal["automaton", "language"]
OUTCOMES: dict[Stop, str] = {
    "solved": "Solved",
    "steps": "Not solved within the budget of steps",
    "seconds": "Not solved within the budget of time",
    "evaluations": "Not solved within the budget of evaluations",
    "queries": "Not solved within the budget of queries",
    "stalled": "Not solved: the search stalled",
    "interrupted": "Interrupted and saved",
}


class Result(Options):
    """How a run ended."""

    folder: Path = Field(exclude=True, description="Where the run is.")
    solved: bool = Field(description="Whether the final training stage is passed, in float64.")
    stop: Stop = Field(description="Why the run ended.")
    steps: int = Field(ge=0, le=2**63, description="How many times a network read a symbol.")
    seconds: float = Field(ge=0, le=1e12, description="The time spent searching, without compiling.")
    stage: int = Field(0, description="The last stage that the saved network passes, or 0.")
    final_stage: int = Field(0, description="The stage that it was to reach.")
    restarts: int = Field(0, description="How many attempts were given up.")
    metrics: dict[str, Any] = Field(description="Figures named by the task, held-out ones included.")
    description: str | None = Field(None, description="The network in readable form, if its model can give that.")
    test_strings: int | None = Field(None, ge=1, le=2**63, description="How many strings a classifier was tested on.")
    test_baseline: float | None = Field(None, ge=0, le=1, description="Their share that has the commoner label.")
    tested_length: int | None = Field(None, ge=0, le=2**63, description="The longest string that it was scored on.")
    proved: Proved | None = Field(
        None, description="What the answer is proved equal to: the automaton extracted from it, or the task's language."
    )
    unproved: bool = Field(False, description="Whether proof=true was given, and no proof was found.")
    refuted_length: int | None = Field(None, ge=0, description="That of a counterexample which `verify` has found.")

    def __fspath__(self) -> str:
        """So that whatever takes a run's folder takes its result."""
        return str(self.folder)

    @property
    def evidence(self) -> str | None:
        """What is known of the strings that it was not trained on, in a few words."""
        if self.refuted_length is not None:
            return f"refuted by a string of length {self.refuted_length:,}"
        if self.proved == "language":
            return "proved for every length"
        if self.proved and self.metrics.get("automaton_exact") is False:
            return "proved equal to its automaton, which is not the task's"
        tested = None if self.tested_length is None else f"tested to length {self.tested_length:,}"
        if tested and self.test_score and self.test_score[0] < 1:
            tested += " with errors"
        return f"{tested}, and proved equal to its automaton" if self.proved else tested

    @property
    def unfinished(self) -> bool:
        """Whether it was stopped before it had an answer."""
        return self.stop == "interrupted" or self.metrics.get("verdict") == "unfinished"

    @property
    def test_score(self) -> tuple[float, float | None] | None:
        """The answer's accuracy on strings that it was not trained on, and the majority baseline if that is known."""
        if "verdict" not in self.metrics:
            scores = [("test_accuracy", self.test_baseline)]
        else:
            scores = [(f"{answer}_test_accuracy", self.test_baseline) for answer in ("machine", "automaton")]
            scores.append(("held_out_accuracy", self.metrics.get("majority_baseline")))
        for name, baseline in scores:
            if isinstance(accuracy := self.metrics.get(name), float):
                return accuracy, baseline if isinstance(baseline, float) and baseline < 1 else None
        return None

    @property
    def at_chance(self) -> bool:
        """Whether that accuracy is within two standard errors of the baseline, or mends few of its errors."""
        accuracy, baseline = self.test_score or (1.0, None)
        if baseline is None or accuracy == 1:
            return False
        error = math.sqrt(baseline * (1 - baseline) / (self.test_strings or math.inf))
        return accuracy - baseline <= max(2 * error, _LEAST_SKILL * (1 - baseline))

    @property
    def outcome(self) -> str:
        """How it ended, in a few words."""
        if self.solved and self.at_chance:
            return "Fitted in training, but no better than chance on the test"
        if self.solved:
            return OUTCOMES["solved"]
        faultless = self.metrics.get("train_errors") == 0 and not self.metrics.get("test_errors")
        if self.unproved and self.metrics.get("train_errors") == 0 and not self.unfinished:
            return "Not solved: it fits the training strings, but no proof was found"
        if faultless and not self.unfinished:
            return "No errors, but not sure enough of its outputs to count as solved"
        return OUTCOMES[self.stop]

    def file(self) -> Files:
        return {RESULT: self._content()}

    def save(self) -> None:
        write_bytes(self.folder / RESULT, self._content())

    def _content(self) -> bytes:
        return json_bytes({"format": RESULT_FORMAT, **plain(self.model_dump())})


def baseline_fields(test: Sample | None) -> dict[str, Any]:
    """What a `Result` says of the strings that were classified for its test."""
    return {"test_strings": len(test), "test_baseline": majority_baseline(test)} if test else {}


def read_result(folder: Path) -> Result | None:
    """The result in a run folder, if the run has ended, with whatever `verify` has since found out about it."""
    if not (path := folder / RESULT).exists():
        return None
    saved = read_json(path, RESULT_FORMAT)
    with suppress(InputError):  # The proof's own readers say so if it is damaged.
        if (proof := read_proof(folder)) and proof.of_result:
            saved |= {"proved": "language"} if proof.status == "proved" else {}
            saved |= {} if proof.counterexample is None else {"refuted_length": len(proof.counterexample)}
    try:
        return Result.parse({key: saved[key] for key in Result.model_fields if key in saved} | {"folder": folder})
    except InputError as error:
        raise InputError(f"{path} is damaged: {error}") from None


def plain(value: Any) -> Any:
    """`value` as JSON can hold it: without NumPy's types, and with None for NaN and infinity."""
    if isinstance(value, np.ndarray | np.generic):
        value = value.tolist()
    if isinstance(value, dict):
        return {str(key): plain(item) for key, item in value.items()}
    if isinstance(value, list | tuple):
        return [plain(item) for item in value]
    return None if isinstance(value, float) and not math.isfinite(value) else value
