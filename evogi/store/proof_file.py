"""proof.json: what was claimed of a run's machine, and what came of it."""

import hashlib
import json
from pathlib import Path
from typing import Any, Literal, Self

from pydantic import BaseModel, ConfigDict, Field, PrivateAttr

from evogi.errors import InputError, printable
from evogi.machines import Machine
from evogi.machines.loading import validated
from evogi.store.commit import Files
from evogi.store.files import json_bytes, read_json

PROOF_FORMAT = 1
PROOF = "proof.json"
PREVIOUS_PROOF = "proof.previous.json"
_SYMBOLS_SHOWN = 200

Status = Literal["proved", "refuted", "unknown"]


class Proof(BaseModel):
    """The outcome of `verify`. A certificate's own fields, such as `boxes`, are attributes too."""

    model_config = ConfigDict(frozen=True, extra="allow", defer_build=True)

    status: Status
    claim: str
    method: str = Field(description="The prover that settled it, or else `none`.")
    counterexample: str | list[str] | None = Field(None, description="As text, if every symbol is one character.")
    reason: str | None = Field(None, description="What the two make of the counterexample, or why nothing is known.")
    subject: str = Field("", description="The digest of the machine that the claim is about.")
    reference: dict[str, Any] | None = Field(None, description="What it was compared with, as JSON.")
    of_result: bool = Field(False, description="Whether it is about the run's answer and the run's own task.")
    _saved: bool = PrivateAttr(False)

    def saved(self) -> Self:
        """The same, known to stand in proof.json, so that a long counterexample need not be printed whole."""
        copy = self.model_copy()
        copy._saved = True
        return copy

    @property
    def certificate(self) -> dict[str, Any]:
        return dict(self.model_extra or {})

    def __str__(self) -> str:
        lines = [f"{self.status}: {self.claim}"]
        if self.counterexample is not None:
            lines.append(f"counterexample: {_shown(self.counterexample, whole=not self._saved)}")
        if self.status == "proved":
            sizes = [f"{len(part):,} {name}" for name, part in self.certificate.items() if isinstance(part, list)]
            lines.append(f"method: {self.method}" + "".join(f", with {size}" for size in sizes[:1]))
        return printable("\n".join([*lines, *filter(None, [self.reason])]))

    def __repr__(self) -> str:
        return f"Proof(status={self.status!r}, claim={self.claim!r}, method={self.method!r})"

    def file(self) -> Files:
        fields = {name: value for name, value in dict(self).items() if value is not None}
        return {PROOF: json_bytes({"format": PROOF_FORMAT, **fields})}


def digest(machine: Machine) -> str:
    """By which a proof is known to be about this machine, and not about one that it has replaced."""
    return hashlib.sha256(json.dumps([machine.kind, machine.to_json()], sort_keys=True).encode()).hexdigest()


def read_proof(folder: Path) -> Proof | None:
    """As it was saved. Nothing in it is confirmed."""
    if not (path := folder / PROOF).exists():
        return None
    saved = read_json(path, PROOF_FORMAT)
    try:
        return validated(Proof, {name: value for name, value in saved.items() if name != "format"}).saved()
    except InputError as error:
        raise InputError(f"{path} is damaged: {error} `evogi verify {folder}` writes it again.") from None


def _shown(string: str | list[str], *, whole: bool) -> str:
    if whole or len(string) <= _SYMBOLS_SHOWN:
        return json.dumps(string, ensure_ascii=False)
    ends = (json.dumps(part, ensure_ascii=False) for part in (string[:60], string[-60:]))
    return "{} … {}".format(*ends) + f" ({len(string):,} symbols; all are in {PROOF})"
