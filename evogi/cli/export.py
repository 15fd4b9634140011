"""`evogi export`."""

import sys

from evogi.cli.arguments import Folder, Plugins, Words, own_keys_refused
from evogi.errors import InputError, printable
from evogi.tables import from_words


def export(folder: Folder, words: Words = None, plugins: Plugins = None) -> None:
    """Write a run's machine for other programs: format=python|regex|dot|jflap|onnx out=FILE.

    Without out= it goes to standard output. use=network or use=automaton takes another machine than the run's answer.
    RUN may also be the file of a machine.
    """
    from evogi.cli.query import Exporting
    from evogi.exports.exporting import exported

    asked = Exporting.parse(own_keys_refused(from_words(words or [])))
    content, note, binary = exported(folder, asked.format, asked.out, asked.use, plugins or [])
    if asked.out:
        print(printable(f"Wrote {asked.out}. {note}".strip()))
    elif binary:
        raise InputError(f"format={asked.format} is not text, so it needs out=FILE.")
    else:
        sys.stdout.buffer.write(content.removesuffix(b"\n") + b"\n")
        print(printable(note), file=sys.stderr, end="\n" * bool(note))
