"""A sample in a few lines, from which a person can tell whether its file was read as meant."""

import textwrap
from collections.abc import Sequence

import numpy as np

from evogi.errors import one_line
from evogi.samples.origin import Choices
from evogi.samples.sample import NEGATIVE, POSITIVE, UNLABELLED, Sample
from evogi.samples.text import CHARACTERS, LIST, SPACE
from evogi.wording import counted

WIDTH = 72
"""The most characters given to a row of symbols."""
LONGEST_SYMBOL = 24
CANDIDATES, TELLING_LENGTH = 200, 8
_SPLITS = {CHARACTERS: "each character a symbol", SPACE: "split at spaces", LIST: "as lists of symbols"}
_LABELS = {POSITIVE: "accepted", NEGATIVE: "rejected", UNLABELLED: "without a label"}


def account(sample: Sample) -> list[str]:
    """The format and the counts by label; the alphabet; one string as it was split; and any notes."""
    lines = _opening(sample)
    if sample.alphabet:
        lines.append(f"{counted(len(sample.alphabet), 'symbol')}: {_row(sample.alphabet)}")
    if outputs := sample.outputs:
        noun = "output" if outputs.stepwise else "class"
        lines.append(f"{counted(len(outputs.alphabet), noun)}: {_row(outputs.alphabet)}")
    if len(sample.symbols):
        lines += _example(sample, _telling(sample))
    if sample.source and sample.source.notes:
        lines.append(textwrap.shorten(" ".join(sample.source.notes), 4 * WIDTH, placeholder=" …"))
    return [one_line(line) for line in lines]


def _opening(sample: Sample) -> list[str]:
    counts = {word: int(np.count_nonzero(sample.labels == label)) for label, word in _LABELS.items()}
    by_label = ", ".join(f"{count:,} {word}" for word, count in counts.items() if count)
    if sample.outputs:
        by_label = "with an output for each symbol" if sample.outputs.stepwise else "with classes"
    elif sample.cases is not None and sample.question == "strings":
        by_label = ""
    size = counted(len(sample), "string" if sample.cases is None else "case") + (f" ({by_label})" if by_label else "")
    if not (origin := sample.source):
        return [size]
    if sample.cases is not None:
        return [
            f"Read as {origin.format}, an event log: {size}, {counted(len(sample.symbols), 'event')}",
            _columns(origin.choices),
        ]
    return [f"Read as {origin.format}, {_SPLITS.get(origin.separator, f'split at {origin.separator!r}')}: {size}"]


def _columns(choices: Choices) -> str:
    roles = {"events": choices.event_column, "cases": choices.case_column, "order": choices.time_column}
    roles |= {"outputs": choices.output_column, "labels": choices.label_column}
    used = {role: column[:WIDTH] for role, column in roles.items() if column and column.lower() != "none"}
    parts = [f"{role} from {f'column {name}' if name.isdecimal() else repr(name)}" for role, name in used.items()]
    return f"Took {', '.join(parts)}" + ("" if "order" in used else "; kept the file's order")


def _example(sample: Sample, row: int) -> list[str]:
    where = f"String {row + 1}" if sample.lines is None else f"Line {sample.lines[row]}"
    where = where if sample.cases is None else f"Case {_row([sample.cases[row]])}"
    lines = [f"{where} has {counted(int(sample.lengths[row]), 'symbol')}: {_row(sample.string(row))}"]
    if (outputs := sample.take([row]).outputs) and outputs.values.min() >= 0:
        words = [outputs.alphabet[value] for value in outputs.values.tolist()]
        lines.append(f"Its {'outputs' if outputs.stepwise else 'class'}: {_row(words)}")
    return lines


def _telling(sample: Sample) -> int:
    """A row that shows many different symbols, and is short enough to be shown whole."""

    def merit(row: int) -> tuple[int, int]:
        symbols = sample.symbols[sample.bounds[row] : sample.bounds[row + 1]]
        return len(set(symbols[:TELLING_LENGTH].tolist())), -abs(len(symbols) - TELLING_LENGTH)

    filled = np.flatnonzero(sample.lengths)
    return max(filled[:: len(filled) // CANDIDATES + 1].tolist(), key=merit)


def _row(symbols: Sequence[str]) -> str:
    shown: list[str] = []
    for symbol in symbols:
        text = symbol if len(symbol) <= LONGEST_SYMBOL else symbol[:LONGEST_SYMBOL] + "…"
        text = text if text.split() == [text] else repr(text)
        if shown and len(" ".join([*shown, text])) > WIDTH:
            return f"{' '.join(shown)} … and {len(symbols) - len(shown):,} more"
        shown.append(text)
    return " ".join(shown)
