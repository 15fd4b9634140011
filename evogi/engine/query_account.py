"""The metrics of `infer` on a black box, in words."""

from collections.abc import Iterator

from pydantic import BaseModel, ConfigDict

from evogi.engine.verdict import Verdict
from evogi.queries.answers import QUERIES
from evogi.wording import counted, percent

TABLE = "table"
"""What has the credit for the DFA of an observation table."""
TITLES = {TABLE: "an observation table"}

_DIFFERENCES_SHOWN, _CHARACTERS_SHOWN = 5, 100


class Difference(BaseModel):
    string: str
    accepted: bool
    """By the box."""


class QueryFindings(BaseModel):
    model_config = ConfigDict(allow_inf_nan=False, defer_build=True)

    verdict: Verdict
    doubts: list[str]
    bits_saved: float
    queries: int
    rejected_strings: int
    exceptions: int
    differences: list[Difference]
    shortest_length: int
    longest_length: int
    complete_length: int | None
    fresh_strings: int
    fresh_accepted: int
    fresh_agreement: float | None
    longer_strings: int
    longer_accepted: int
    longer_agreement: float | None
    longer_from_length: int


def query_lines(found: QueryFindings) -> Iterator[str]:
    if not found.queries:
        yield "Verdict: unfinished. The run was stopped before the box had answered. Go on with `evogi resume`."
        return
    yield _agreement("fresh strings", found.fresh_agreement, found.fresh_strings, found.fresh_accepted)
    longer = f"longer strings (length {found.longer_from_length:,} up)" if found.longer_strings else "longer strings"
    yield _agreement(longer, found.longer_agreement, found.longer_strings, found.longer_accepted)
    yield from _differences(found)
    yield _verdict(found)
    yield from (f"  {doubt}" for doubt in found.doubts)
    complete = "" if found.complete_length is None else f", and all up to length {found.complete_length:,}"
    yield (
        f"The box was asked {counted(found.queries, 'string')} of lengths {found.shortest_length:,} to "
        f"{found.longest_length:,}{complete} (see {QUERIES}). This is a test, and no proof."
    )


def _agreement(strings: str, share: float | None, count: int, accepted: int) -> str:
    if share is None:
        return f"Agreement on {strings}: not measured, as none was asked after the machine was found."
    return f"Agreement on {strings}: {percent(share)} of {count:,}, of which the box accepts {accepted:,}"


def _differences(found: QueryFindings) -> Iterator[str]:
    if not found.exceptions:
        yield f"It agrees with all {counted(found.queries, 'answer')}."
        return
    yield f"It differs from {found.exceptions:,} of {counted(found.queries, 'answer')}. The shortest:"
    for string, accepted in ((each.string, each.accepted) for each in found.differences[:_DIFFERENCES_SHOWN]):
        shown = repr(string[:_CHARACTERS_SHOWN]) + "..." * (len(string) > _CHARACTERS_SHOWN)
        yield f"  {shown}, which {'only the box' if accepted else 'only the machine'} accepts"


def _verdict(found: QueryFindings) -> str:
    if found.verdict == "supported":
        strays = " Its differences fall as stray answers would." * bool(found.exceptions)
        saving = f"describes in {found.bits_saved:,.0f} bits fewer than a guess does"
        return f"Verdict: supported by the answers, which it {saving}.{strays}"
    if found.verdict == "approximate":
        return "Verdict: approximate. It captures part of what the box does, but the box's rule seems to be another."
    if found.verdict == "unfinished":
        return "Verdict: unfinished. The run was stopped before it had tested an answer. Go on with `evogi resume`."
    if found.verdict == "chance":
        return (
            "Verdict: no better than chance. The answers may be random, or their rule too complex for so few queries."
        )
    return "Verdict: the evidence is too small to decide."
