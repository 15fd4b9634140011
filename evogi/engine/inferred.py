"""The result of `evogi infer`, as a value and in words."""

import json
from collections.abc import Iterator, Mapping, Sequence
from functools import cached_property
from typing import Any

from evogi.automata import Acceptor, load_acceptor
from evogi.engine.extraction import AUTOMATON
from evogi.engine.findings import DECISIVE_BITS, MISLABELLED
from evogi.store.result import Result, Stop

_LINES_SHOWN = 20
_ENDINGS: dict[Stop, str] = {
    "solved": "Finished",
    "stalled": "Finished, as nothing better was turning up,",
    "steps": "Stopped by budget.steps",
    "seconds": "Stopped by budget.seconds",
    "interrupted": "Interrupted and saved",
}
_METHODS = {
    "guess": "guessing the majority (nothing did better)",
    "network": "a network, with repair",
    "repair": "repair, without a network",
    "edsm": "evidence-driven state merging",
    "exact": "exact search",
}


class Inferred(Result):
    """A run that looked for a DFA. Its `metrics` say how far to trust it, and printing it puts them in words."""

    @cached_property
    def automaton(self) -> Acceptor:
        return load_acceptor(self.folder / AUTOMATON)

    @cached_property
    def mislabelled(self) -> list[int]:
        """The lines, from 1, whose labels it takes to be wrong. `strings[i]` is line i + 1."""
        return [json.loads(line)["line"] for line in (self.folder / MISLABELLED).read_bytes().splitlines()]

    def accepts(self, string: str | Sequence[str]) -> bool:
        """Whether a string of characters, or a sequence of tokens, is accepted."""
        return self.automaton.accepts(string)

    def __str__(self) -> str:
        return f"{self.automaton.describe()}\n{self.account()}"

    def account(self) -> str:
        """How the automaton was found, and how far to trust it."""
        metrics = self.metrics
        methods = [_METHODS.get(method, method) for method in metrics["found_by"].split(", ")]
        lines = [
            f"Found by: {methods[0]}" + (f"; also by {'; '.join(methods[1:])}" if methods[1:] else ""),
            *_held_out(metrics),
            *_exceptions(metrics),
            *_verdict(metrics),
            f"{_ENDINGS[self.stop]} after {self.seconds:.1f} s.",
        ]
        return "\n".join(lines)


def explained(result: Result) -> Result:
    """`result`, as an `Inferred` if it is that of a search for a DFA."""
    return Inferred(**dict(result)) if "verdict" in result.metrics and "found_by" in result.metrics else result


def _held_out(metrics: Mapping[str, Any]) -> Iterator[str]:
    if "automaton_test_accuracy" in metrics:
        yield f"Accuracy on the test strings: {metrics['automaton_test_accuracy']:.1%}"
    if "held_out_accuracy" not in metrics:
        yield "Held-out accuracy: not measured, as the strings are too few or inference.holdout=0."
        return
    share, count = f"{metrics['held_out_accuracy']:.1%}", f"{metrics['held_out_strings']:,}"
    if metrics["rejected_strings"]:
        baseline = f"{metrics['majority_baseline']:.1%}"
        yield f"Held-out accuracy: {share} of {count} strings (majority-class baseline {baseline})"
    else:
        yield f"Held-out accuracy: {share} of {count} strings are accepted"
        yield "  With no rejected strings, the baseline is 100%, and wrong acceptances cannot be measured."
    if not metrics["held_out_same_automaton"]:
        yield (
            f"  That is the score of another automaton (states: {metrics['held_out_states']:,}), found without those "
            "strings. This one has learned from them too."
        )


def _exceptions(metrics: Mapping[str, Any]) -> Iterator[str]:
    count, strings, lines = metrics["exceptions"], metrics["strings"], metrics["mislabelled_lines"]
    if not count:
        labelled = metrics["rejected_strings"]
        yield (
            f"It fits all {strings:,} labels."
            if labelled
            else f"It accepts all {strings:,} strings, as none is rejected."
        )
        return
    yield f"It disagrees with {count:,} of {strings:,} labels."
    if lines:
        more = f", and {count - _LINES_SHOWN:,} more" if count > _LINES_SHOWN else ""
        yield f"Lines believed mislabelled: {', '.join(map(str, lines[:_LINES_SHOWN]))}{more} (see {MISLABELLED})"
        yield "  They may instead follow a rule that was not found, or that the sample shows too seldom."


def _verdict(metrics: Mapping[str, Any]) -> Iterator[str]:
    saved, languages = metrics["bits_saved"], metrics["smallest_languages"]
    if metrics["verdict"] == "supported":
        yield f"Verdict: supported by the sample, which it describes in {saved:,.0f} bits fewer than a guess does."
    elif metrics["verdict"] == "chance":
        yield "Verdict: no better than chance. The labels may be random, or the language too complex for this sample."
    elif saved < DECISIVE_BITS:
        yield "Verdict: the sample is too small to decide. Such a fit is no better than chance would give."
    else:
        yield "Verdict: the sample is too small to decide, although this fit is unlikely to be luck."
    if languages == 1:
        yield "  No smaller DFA fits every label."
    elif languages:
        yield f"  No smaller DFA fits every label, but at least {languages} languages of this size do."
