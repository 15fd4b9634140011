"""`evogi verify`."""

from evogi.cli.arguments import Folder, Plugins, Words, own_keys_refused
from evogi.tables import from_words


def verify(folder: Folder, words: Words = None, plugins: Plugins = None) -> None:
    """Prove that a run's machine is right at every length, or find a string on which it is wrong.

    It prints `proved`, `refuted` or `unknown`, writes proof.json, and exits 0 whatever it finds. The claim is against
    target=FILE or task=NAME, else the run's task, else the run's own automaton. It is about the network, or after
    `infer` about the answer; use=network or use=automaton chooses. effort=10 lets the provers work ten times as long.
    """
    from evogi import verifying

    print(verifying.verify(folder, plugins=plugins or [], **own_keys_refused(from_words(words or []))))
