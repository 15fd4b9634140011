"""`evogi score`."""

import sys

from evogi.cli.arguments import Folder, Plugins, Words
from evogi.errors import InputError
from evogi.tables import from_words


def score(folder: Folder, words: Words = None, plugins: Plugins = None) -> None:
    """Say how likely each case or string of data=FILE is, and flag the odd ones, as CSV: trace,bits,anomalous,position.

    A case is flagged for its most surprising event. false_alarms=0.01 sets the threshold so that at most that share of
    the held-out cases pass it. use=network scores by the run's network. The file is read as by `evogi infer`.
    """
    from evogi import opening

    options = from_words(words or [])
    if "plugins" in options:
        raise InputError("Unknown option 'plugins'. Did you mean --plugin?")
    if not (data := options.pop("data", None)):
        raise InputError("Give data=FILE, with the cases or strings to score.")
    opening.score(folder, str(data), plugins=plugins or [], **options).write_csv(sys.stdout)
