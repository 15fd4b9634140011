"""`evogi infer`."""

from typing import Annotated

import typer

from evogi.cli.arguments import DryRun, Plugins, Words, own_keys_refused
from evogi.cli.train import watch
from evogi.errors import InputError
from evogi.tables import from_words

File = Annotated[
    str, typer.Argument(metavar="FILE", help="Strings, with any labels; a log; or a black box.", show_default=False)
]


def infer(file: File, words: Words = None, plugins: Plugins = None, dry_run: DryRun = False) -> None:
    """Find the machine behind a sample, an event log or a black box, draw it, and say how far to trust it.

    The file's format is recognised. Options: format=, separator=, negatives=FILE, accept=WORD, classes=true,
    case_column=, event_column=, time_column=, output_column=, test_path=FILE, seed=, out=,
    budget.seconds= (60), and those that `evogi list shortest` describes.

    evogi infer sample.csv budget.seconds=20

    A black box is MODULE:FUNCTION, FILE.py:FUNCTION or FILE.onnx. It takes alphabet=, examples=FILE, budget.queries=
    (200,000), and the options that `evogi list black-box` describes, without their prefix.

    evogi infer parser:accepts alphabet=01 budget.queries=20000
    """
    from evogi import api
    from evogi.queries.importing import box_named

    options = own_keys_refused(from_words(words or []))
    if "labels" in options:
        raise InputError("Unknown option 'labels'. Did you mean 'label_column'?")
    if callable(box := box_named(file)):
        options = options | {"function": file}
    if dry_run:
        from evogi.cli.dry_run import print_options
        from evogi.engine.query_setup import opening
        from evogi.samples.readers.reading import with_accept_label

        table = api.inference_options(file, options) if box is None else opening(box, options).table
        options = with_accept_label(options)
        typed = {"task.path": file, **options, **{f"task.{key}": value for key, value in options.items()}}
        print_options(table, {"command line": typed, "evogi infer": table}, plugins or [])
    else:
        watch(lambda watchers: api.infer(file if box is None else box, plugins=watchers, **options), plugins or [])
