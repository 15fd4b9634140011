"""The metrics of `infer`, in words."""

from collections.abc import Iterator, Mapping

from pydantic import BaseModel, ConfigDict, ValidationError

from evogi.engine.query_account import TITLES, QueryFindings, query_lines
from evogi.engine.verdict import DECISIVE_BITS, Verdict
from evogi.errors import InputError
from evogi.samples.sample import Question
from evogi.store.result import RESULT, Result, Stop
from evogi.wording import counted, percent

_LINES_SHOWN = 20
_ENDINGS: dict[Stop, str] = {
    "solved": "Finished",
    "stalled": "Finished, as nothing better was turning up,",
    "steps": "Stopped by budget.steps",
    "seconds": "Stopped by budget.seconds",
    "queries": "Stopped by budget.queries",
    "interrupted": "Interrupted and saved",
}


class Findings(BaseModel):
    """Those with a default are missing where they were not measured, or from a result of 0.1.0."""

    model_config = ConfigDict(allow_inf_nan=False, defer_build=True)

    verdict: Verdict
    found_by: str
    smallest_languages: int
    bits_saved: float
    strings: int
    rejected_strings: int
    exceptions: int
    mislabelled_lines: list[int]
    different_strings: int | None = None
    tied_strings: int = 0
    shortest_length: int = 0
    longest_length: int = 0
    doubts: list[str] = []
    held_out_strings: int = 0
    held_out_accuracy: float = 0.0
    majority_baseline: float = 0.0
    held_out_states: int = 0
    held_out_same_automaton: bool = True
    long_strings: int = 0
    long_errors: int = 0
    long_from_length: int = 0
    weighs: bool = False
    remarks: list[str] = []
    question: Question = "labels"
    answers: int = 0
    wrong_answers: int = 0
    long_answers: int = 0
    box: QueryFindings | None = None
    """The metrics that only a black box has. They stand beside the others in result.json."""


def findings_of(result: Result) -> Findings | None:
    """None unless `result` is that of `infer`."""
    if not {"verdict", "found_by"} <= result.metrics.keys():
        return None
    try:
        return Findings.model_validate(
            result.metrics | {"box": result.metrics if "queries" in result.metrics else None}
        )
    except ValidationError as error:
        first = error.errors()[0]
        name = next(part for part in first["loc"] if part != "box")
        raise InputError(f"{result.folder / RESULT} is damaged: metrics.{name}: {first['msg']}.") from None


def account(result: Result, found: Findings, titles: Mapping[str, str]) -> str:
    """How the machine was found, and how far to trust it. `titles` has the words for each method's name."""
    from evogi.engine.leaderboard import GUESS

    titles = {GUESS: "guessing the majority (nothing did better)", **TITLES, **titles}
    methods = [titles.get(method, method) for method in found.found_by.split(", ")]
    lines = [
        f"Found by: {methods[0]}" + (f"; also by {'; '.join(methods[1:])}" if methods[1:] else ""),
        *(query_lines(found.box) if found.box else _sample_lines(result, found)),
        *found.remarks,
    ]
    if found.different_strings == found.tied_strings:
        lines = ["Verdict: there is nothing to learn from, as every string has both labels equally often."]
    return "\n".join([*lines, f"{_ENDINGS[result.stop]} after {result.seconds:.1f} s."])


def _sample_lines(result: Result, found: Findings) -> Iterator[str]:
    yield from accuracy_line(result)
    yield from () if found.weighs else (*_held_out(found), *_exceptions(found))
    yield from _verdict(found)
    yield from _coverage(found)


def accuracy_line(result: Result) -> Iterator[str]:
    if any(name.endswith("test_accuracy") for name in result.metrics) and (score := result.test_score):
        yield f"Accuracy on the test strings: {percent(score[0])}{_beside(score[1])}"


def _held_out(found: Findings) -> Iterator[str]:
    if not found.held_out_strings:
        yield "Held-out accuracy: not measured, as the different strings are too few or inference.holdout=0."
        return
    repeated = (found.different_strings or found.strings) < found.strings
    strings = counted(found.held_out_strings, "different string" if repeated else "string")
    score = f"{percent(found.held_out_accuracy)} of {strings}"
    if found.question == "outputs":
        score = score.replace(" of ", " of the outputs of ", 1)
    if found.rejected_strings or found.answers:
        yield f"Held-out accuracy: {score}{_beside(found.majority_baseline)}"
    else:
        yield f"Held-out accuracy: {score} {'are' if found.held_out_strings > 1 else 'is'} accepted"
        yield "  With no rejected strings, the baseline is 100%, and wrong acceptances cannot be measured."
    if found.long_strings:
        count, length = found.long_strings, found.long_from_length
        among = f"{found.long_answers:,} outputs" if found.question == "outputs" else f"{count:,}"
        yield f"Errors on the longest strings, also held out: {found.long_errors:,} of {among} (length {length:,} up)"
    if not found.held_out_same_automaton:
        states = "states" if found.answers else "states of its DFA"
        yield (
            f"  That is the score of a second search, which went without those strings and found another machine "
            f"({states}: {found.held_out_states:,}). It is not this one's, which has learned from them too."
        )


def _beside(baseline: float | None) -> str:
    return "" if baseline is None else f" (majority-class baseline {percent(baseline)})"


def _exceptions(found: Findings) -> Iterator[str]:
    from evogi.engine.findings import MISLABELLED

    count, strings, lines = found.exceptions, found.strings, found.mislabelled_lines
    if found.answers:
        among = f"{found.answers:,} {'outputs' if found.question == 'outputs' else 'labels'}"
        within = f", in {count:,} of {strings:,} strings" * (found.question == "outputs")
        yield f"It disagrees with {found.wrong_answers:,} of {among}{within}." if count else f"It fits all {among}."
    elif count:
        yield f"It disagrees with {count:,} of {strings:,} labels."
    elif found.rejected_strings:
        yield f"It fits all {strings:,} labels."
    else:
        yield f"It accepts all {strings:,} strings, as none is rejected."
    if lines:
        more = f", and {count - _LINES_SHOWN:,} more" if count > _LINES_SHOWN else ""
        fault = "to hold a wrong output" if found.question == "outputs" else "mislabelled"
        yield f"Lines believed {fault}: {', '.join(map(str, lines[:_LINES_SHOWN]))}{more} (see {MISLABELLED})"
        yield "  They may instead follow a rule that was not found, or that the sample shows too seldom."


def _verdict(found: Findings) -> Iterator[str]:
    saving = f"describes in {found.bits_saved:,.0f} bits fewer than a guess does"
    if found.verdict == "supported":
        yield f"Verdict: supported by the sample, which it {saving}."
    elif found.verdict == "approximate":
        rule = "rule" if found.answers else "language"
        yield f"Verdict: approximate. It captures part of the sample, but the {rule} seems to be another."
    elif found.verdict == "unfinished":
        yield "Verdict: unfinished. The run was stopped before it had an answer to judge. Go on with `evogi resume`."
    elif found.verdict == "chance":
        labels, rule = (found.question, "rule") if found.answers else ("labels", "language")
        yield f"Verdict: no better than chance. The {labels} may be random, or the {rule} too complex for this sample."
    elif found.bits_saved < DECISIVE_BITS:
        yield "Verdict: the sample is too small to decide. Such a fit is no better than chance would give."
    else:
        yield "Verdict: the sample is too small to decide, although this fit is unlikely to be luck."
    yield from (f"  {doubt}" for doubt in found.doubts)
    if found.smallest_languages == 1:
        yield "  No smaller DFA fits every label."
    elif found.smallest_languages:
        yield f"  No smaller DFA fits every label, but at least {found.smallest_languages} languages of this size do."


def _coverage(found: Findings) -> Iterator[str]:
    if (count := found.different_strings) is None:
        return
    shortest, longest = found.shortest_length, found.longest_length
    lengths = f"length {longest:,}" if shortest == longest else f"lengths {shortest:,} to {longest:,}"
    tied = f"; {found.tied_strings:,} of them say nothing, having both labels equally often" * bool(found.tied_strings)
    yield f"The evidence is {counted(count, 'different string')}, of {lengths}{tied}. None longer was tried."
