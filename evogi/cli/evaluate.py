"""`evogi eval` and `evogi predict`."""

from typing import TYPE_CHECKING, Annotated

import typer

from evogi.cli.arguments import Folder, Plugins, Words
from evogi.errors import InputError, printable
from evogi.tables import from_words

if TYPE_CHECKING:
    from evogi.cli.query import Query
    from evogi.engine.saved import Run

Strings = Annotated[list[str] | None, typer.Argument(metavar="(STRING... | data=FILE) [use=network]")]


def evaluate(folder: Folder, words: Words = None, plugins: Plugins = None) -> None:
    """Measure a run afresh, on its task or on the labelled strings of data=FILE."""
    from evogi import api
    from evogi.cli.query import Query
    from evogi.cli.summary import figures

    query = Query.parse(from_words(words or []))
    run = api.load(folder, plugins=plugins or [])
    print(printable("\n".join(line.strip() for line in figures(_on_file(run, query) if query.data else run.metrics()))))
    if not query.data and (description := run.network.describe()):
        print(printable(description))


def predict(folder: Folder, words: Strings = None, plugins: Plugins = None) -> None:
    """Print 1 for each string that is accepted, and 0 for each that is not.

    It uses the run's automaton or grammar where there is one; use=network overrides that. Put -- before strings
    that begin with a dash.
    """
    from evogi import api
    from evogi.cli.query import Query
    from evogi.samples import Sample
    from evogi.samples.text import split_string

    run = api.load(folder, plugins=plugins or [])
    alphabet = run.judge().alphabet

    def is_option(word: str) -> bool:
        key, equals, _ = word.partition("=")
        return bool(equals) and (key in Query.model_fields or (key.isidentifier() and "=" not in "".join(alphabet)))

    query = Query.parse(from_words(filter(is_option, words or [])))
    strings = [split_string(word, alphabet) for word in words or [] if not is_option(word)]
    if bool(strings) == bool(query.data):
        raise InputError("Give either strings or data=FILE.")
    verdicts = run.classify(Sample.of(strings) if strings else query.read(alphabet), query.use)
    print("\n".join(map("01".__getitem__, verdicts.tolist())))


def _on_file(run: "Run", query: "Query") -> dict[str, float]:
    from evogi.samples import POSITIVE, UNLABELLED

    sample = query.read(run.judge(query.use).alphabet)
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
