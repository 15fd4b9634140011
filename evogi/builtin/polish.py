"""More repair for the best DFA so far."""

from typing import ClassVar

from evogi.automata.dfa import Dfa
from evogi.methods import Attempt, Finding, Method, Outlook, Plan
from evogi.samples.sample import Sample


class Polish(Method):
    """Disturbs the shortest DFA so far, and repairs it again."""

    name = "polish"
    auxiliary: ClassVar[bool] = True

    def share(self, sample: Sample, round: int) -> float:
        return 1.0 if round else 0.0

    def plan(self, outlook: Outlook) -> Plan:
        """A run does not end on a DFA that fits only loosely until that has been polished."""
        shortest = outlook.best[0]
        untried = outlook.round and isinstance(shortest.machine, Dfa) and shortest.bits not in outlook.memos
        return Plan((self.share(outlook.sample, outlook.round),), hopeful=bool(untried) and outlook.loosely_fitted)

    def search(self, attempt: Attempt) -> list[Finding]:
        inference, sample = attempt.inference, attempt.sample
        dfa, old = next((old.machine, old) for old in attempt.best if isinstance(old.machine, Dfa))
        attempt.kept.append(old.bits)
        polished = inference.repair(dfa, sample, attempt.work, attempt.seed, thorough=True)
        # A method that repairs its own finds keeps the credit. The guess and a smallest DFA owe nothing to repair.
        unrepaired = old.smallest or dfa == inference.guess(sample)
        return [] if polished == dfa else [Finding(polished, credit="repair" if unrepaired else old.methods[0])]
