"""`evogi eval` and `evogi predict`."""

import sys
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from evogi.cli.arguments import Folder, Plugins, Words
from evogi.errors import InputError, printable
from evogi.tables import from_words

if TYPE_CHECKING:
    from evogi.cli.query import Query
    from evogi.engine.saved import Run

Strings = Annotated[list[str] | None, typer.Argument(metavar="(STRING... | data=FILE) [use=network] [why=true]")]


def evaluate(folder: Folder, words: Words = None, plugins: Plugins = None) -> None:
    """Measure a run afresh: on its task, on the labelled strings of data=FILE, or against the machine of target=FILE.

    target= takes a .dot, .att, .jff or .json file, and prints `equivalent` or a shortest counterexample.

    lengths=1..1000 prints, as CSV, the accuracy on members and near misses of each length. RUN may then be a sweep.
    strings=20 says how many of each, and out=FILE.pdf, .svg or .png also draws the curves.
    """
    options = from_words(words or [])
    if "lengths" in options:
        return _by_length(folder, options, plugins or [])
    from evogi.store.folder import SWEEP

    if (folder / SWEEP).is_file():
        raise InputError(f"{folder} is a sweep. Name one of its runs, or give lengths=, as in lengths=1..100.")
    if strays := sorted(options.keys() & {"length", "out", "strings"}):
        raise InputError(f"For {strays[0]}=, or any accuracy by length, give lengths=, as in lengths=1..100.")

    from evogi import opening
    from evogi.cli.query import Evaluation
    from evogi.cli.summary import figures

    query = Evaluation.parse(options)
    run = opening.load(folder, plugins=plugins or [])
    lines = [*figures(_on_file(run, query))] if query.data else []
    if query.target:
        lines += run.compared(query.target, query.use)
    if not lines:
        lines = [*figures(run.metrics())]
    print(printable("\n".join(map(str.strip, lines))))
    if not (query.data or query.target):
        print(printable(run.judge(query.use).describe()))


def predict(folder: Folder, words: Strings = None, plugins: Plugins = None) -> None:
    """Print 1 for each string that is accepted, and 0 for each that is not; or its outputs, or its class.

    why=true adds, after a tab, where and why a string is rejected or has no answer.
    It uses the run's automaton or other machine where there is one; use=network overrides that. RUN may also be the
    file of a machine. Put -- before strings that begin with a dash.
    """
    import numpy as np

    from evogi import opening
    from evogi.cli.query import Predicting
    from evogi.engine.answers import failure_of, origin_for
    from evogi.samples.answers import as_line
    from evogi.samples.origin import Origin
    from evogi.samples.strings import as_sample
    from evogi.samples.text import AUTO

    run = opening.load(folder, plugins=plugins or [])
    use = Predicting.parse(from_words(word for word in words or [] if word.startswith("use="))).use
    machine = run.judge(use)
    alphabet = machine.alphabet

    def is_option(word: str) -> bool:
        key, equals, _ = word.partition("=")
        return bool(equals) and (
            key in Predicting.model_fields or (key.isidentifier() and "=" not in "".join(alphabet))
        )

    query = Predicting.parse(from_words(filter(is_option, words or [])))
    strings = [word for word in words or [] if not is_option(word)]
    if bool(strings) == bool(query.data):
        raise InputError("Give either strings or data=FILE.")
    origin = run.origin if query.separator == AUTO else Origin(query.format, query.separator)
    sample = as_sample(strings, alphabet, origin) if strings else query.read(alphabet, origin_for(machine, run.origin))
    if outputs := machine.translate(sample.take([])):
        lines = [as_line(answer, outputs.alphabet) for answer in run.translations(sample, use)]
    else:
        lines = list(map("01".__getitem__, run.classify(sample, use).tolist()))
    if query.why:
        failure_of(machine, ())  # A machine that cannot say why is refused whatever the strings.
        for row in np.flatnonzero(~machine.classify(sample)).tolist():
            lines[row] += f"\t{printable(failure_of(machine, sample.string(row)) or '')}"
    print("\n".join(lines))


def _by_length(folder: Path, options: dict[str, str], plugins: list[Path]) -> None:
    from rich.console import Console
    from rich.progress import track

    from evogi.registry import Registry
    from evogi.reports.figures import format_of
    from evogi.reports.lengths.measuring import measured
    from evogi.reports.lengths.options import LengthOptions

    if "data" in options:
        raise InputError("lengths= draws its own strings from a language, so it cannot go with data=.")
    if (out := options.pop("out", None)) is not None:
        format_of(out, required=True)
    bar = partial(track, description="", console=Console(stderr=True), transient=True, disable=not sys.stderr.isatty())
    found = measured(folder, LengthOptions.parse(options), Registry(plugins), bar)
    try:
        if out:
            found.save(out)
    finally:  # The table may have taken minutes.
        print(found.csv(), end="")


def _on_file(run: "Run", query: "Query") -> dict[str, float]:
    from evogi.engine.answers import answer_scores, origin_for
    from evogi.samples import POSITIVE, UNLABELLED

    machine = run.judge(query.use)
    sample = query.read(machine.alphabet, origin_for(machine, run.origin))
    if machine.translates or sample.outputs:
        return answer_scores(machine, sample, str(query.data))
    labelled = sample.take(sample.labels != UNLABELLED)
    if not len(labelled):
        raise InputError(f"{query.data} has no labels to compare with. For verdicts alone, use `evogi predict`.")
    positive = labelled.labels == POSITIVE
    wrong = run.classify(labelled, query.use) != positive
    return {
        "strings": len(labelled),
        "accuracy": 1 - float(wrong.mean()),
        "majority_baseline": float(max(positive.mean(), 1 - positive.mean())),
        "false_accepts": int((wrong & ~positive).sum()),
        "false_rejects": int((wrong & positive).sum()),
    }
