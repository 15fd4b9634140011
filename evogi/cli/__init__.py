"""The `evogi` command. Commands import the engine only when they run, which keeps `--help` quick."""

import gc
import logging
import os
import sys
from typing import Annotated

import typer

from evogi.cli import evaluate, examples, export, extract, infer, listing, report, score, sweep, train, verify
from evogi.cli.deadline import enforce_deadline
from evogi.errors import EvogiError, InputError, printable

_OBJECTS_BETWEEN_COLLECTIONS = 200_000
"""Imports make many objects and little garbage. At Python's 700, looking for it takes a tenth of their time."""

app = typer.Typer(
    no_args_is_help=True,
    add_completion=False,
    rich_markup_mode=None,
    pretty_exceptions_enable=False,
    context_settings={"help_option_names": ["-h", "--help"]},
)
app.command("run")(train.run)
app.command("infer")(infer.infer)
app.command("resume")(train.resume)
app.command("sweep")(sweep.sweep)
app.command("eval")(evaluate.evaluate)
app.command("predict")(evaluate.predict)
app.command("score")(score.score)
app.command("verify")(verify.verify)
app.command("export")(export.export)
app.command("extract")(extract.extract)
app.command("report")(report.report)
app.command("list")(listing.show)
app.command("examples")(examples.examples)


def _show_version(wanted: bool) -> None:
    if wanted:
        import evogi

        print(f"evogi {evogi.__version__}")
        raise typer.Exit


@app.callback()
def _overview(
    version: Annotated[bool, typer.Option("--version", callback=_show_version, help="Show the version.")] = False,
) -> None:
    """Learn machines from samples and logs, and formal languages with small recurrent networks.

    \b
    First steps:
      evogi examples                   copy some small files to ./examples
      evogi infer examples/sample.csv  find the machine behind a file
      evogi run task=anbncn            evolve a network that counts
    """


class _Warnings(logging.Handler):
    def emit(self, record: logging.LogRecord) -> None:
        print(printable(f"warning: {record.getMessage()}"), file=sys.stderr)


def main() -> None:
    """Exit with 0 when finished, 2 on bad options or input, 130 when interrupted, and 1 on anything else."""
    logging.getLogger().addHandler(_Warnings(logging.WARNING))
    sys.stdout.reconfigure(errors="backslashreplace")  # type: ignore[union-attr]
    try:
        try:
            app(prog_name="evogi")
        finally:
            sys.stdout.flush()
    except BrokenPipeError:
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())  # Python flushes once more on its way out.
        sys.exit(1)
    except (EvogiError, OSError, MemoryError) as error:
        print(printable(f"error: {error or type(error).__name__}"), file=sys.stderr)
        sys.exit(2 if isinstance(error, InputError) else 1)


def command() -> None:
    """`main`, as a process of its own."""
    gc.set_threshold(_OBJECTS_BETWEEN_COLLECTIONS)
    enforce_deadline()
    try:
        main()
    finally:
        gc.freeze()  # On its way out Python would go through every object again, several times.
