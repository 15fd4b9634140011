"""The files of a run's symbolic machines."""

from collections.abc import Iterable

from evogi.machines import Machine
from evogi.machines.base import STEM
from evogi.store.commit import Files
from evogi.store.proof_file import PROOF
from evogi.store.scoring_file import SCORING

AUTOMATON, MACHINE, ODDS = f"{STEM}.json", "machine.json", "odds.json"
"""What was extracted, or the best DFA; the winner, if it is another; and the best machine that gives probabilities."""


def machine_files(kinds: Iterable[type[Machine]], automaton: Machine | None, winner: Machine | None = None) -> Files:
    """Their files, and the removal of those that any machine of these `kinds` may have left before them."""
    stems = [name.removesuffix("json") for name in (AUTOMATON, MACHINE, ODDS)]
    files: Files = {stem + ending: None for stem in stems for ending in ("json", "dot", "svg")}
    files |= {name: None for kind in kinds for name in kind.other_files} | {SCORING: None, PROOF: None}
    return files | files_as(AUTOMATON, automaton) | files_as(MACHINE, winner)


def files_as(name: str, machine: Machine | None) -> Files:
    """A machine's files, with its JSON under that name."""
    own = {} if machine is None else machine.files()
    return {each.replace(f"{STEM}.", name.removesuffix("json"), 1): content for each, content in own.items()}


class AnswerFiles:
    """`machine_files` for the best DFA and the winner. The last are kept, as a large picture takes long to lay out."""

    def __init__(self) -> None:
        self._keys: object = None
        self._files: Files = {}

    def of(self, kinds: Iterable[type[Machine]], dfa: Machine, winner: Machine) -> Files:
        if (keys := (dfa.key(), winner.key())) != self._keys:
            self._keys, self._files = keys, machine_files(kinds, dfa, None if keys[0] == keys[1] else winner)
        return self._files
