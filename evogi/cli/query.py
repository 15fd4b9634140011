"""The options of `eval`, `predict` and `export`."""

from collections.abc import Sequence
from typing import Literal, Self

from pydantic import Field

from evogi.options import Options, Table
from evogi.samples import Sample
from evogi.samples.origin import Origin
from evogi.samples.readers import Reading
from evogi.samples.readers.reading import with_accept_label


class Query(Options, Reading):
    data: str | None = Field(None, min_length=1, description="A file of strings.")
    use: Literal["auto", "automaton", "network"] = Field("auto", description="auto: the automaton, if there is one.")

    @classmethod
    def parse(cls, table: Table, prefix: str = "", owner: str = "") -> Self:
        return super().parse(with_accept_label(table), prefix, owner)

    def read(self, alphabet: Sequence[str], like: Origin | None) -> Sample:
        from evogi.samples.readers import read_sample

        return read_sample(str(self.data), self, alphabet, like)


class Predicting(Query):
    why: bool = Field(False, description="Say where and why a string is rejected, or has no answer.")


class Evaluation(Query):
    target: str | None = Field(
        None, min_length=1, description="A machine to compare with: a .dot, .att, .jff or .json file."
    )


class Exporting(Options):
    format: str | None = Field(None, description="python, regex, dot or jflap. By default, the ending of out= says.")
    out: str | None = Field(None, min_length=1, description="The file to write. By default, standard output.")
    use: Literal["auto", "automaton", "network"] = Field("auto", description="auto: the run's answer.")
