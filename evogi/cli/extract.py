"""`evogi extract`."""

from evogi.cli.arguments import Folder, Plugins, Words, own_keys_refused
from evogi.errors import printable
from evogi.tables import from_words


def extract(folder: Folder, words: Words = None, plugins: Plugins = None) -> None:
    """Read an automaton or a grammar out of a run's network, and save it in the run folder.

    It takes extractor=NAME and that extractor's options. The default is the run's own extractor, or else one that
    suits its model. `evogi list extractors` names them all.
    """
    from evogi import api
    from evogi.cli.summary import figures

    options = own_keys_refused(from_words(words or []))
    run = api.load(folder, plugins=plugins or [])
    extractor, acceptor, metrics = run.extract(**options)
    changed = extractor.model_dump(mode="json", exclude_defaults=True)
    used = " ".join([f"extractor={extractor.name}", *(f"extractor.{key}={value}" for key, value in changed.items())])
    lines = [f"Extracted: {used}", *figures(metrics), acceptor.describe(), f"Saved in {run.folder}"]
    print(printable("\n".join(lines)))
