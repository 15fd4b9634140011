"""How much a run may spend."""

from typing import Self

from pydantic import Field, model_validator

from evogi.options import Options


class Budget(Options):
    seconds: float | None = Field(None, gt=0, description="Seconds of search, without compiling.")
    steps: int | None = Field(None, ge=1, le=2**62, description="Steps: one network reading one symbol.")
    queries: int | None = Field(None, ge=1, le=10**9, description="For a black box: the strings that it is asked.")

    @model_validator(mode="after")
    def _finite(self) -> Self:
        if self.seconds is None and self.steps is None and self.queries is None:
            raise ValueError("give budget.seconds, budget.steps or both")
        return self
