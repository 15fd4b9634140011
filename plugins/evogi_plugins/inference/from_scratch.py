"""Repair as a method of its own."""

from evogi.methods import Attempt, Finding, Method, Outlook, Plan


class RepairFromScratch(Method):
    """Starts from one state, and splits, merges and rewires states while the description gets shorter."""

    name = "repair"
    title = "repair, without a network"
    wave = 1

    def plan(self, outlook: Outlook) -> Plan:
        """It insists on its first try where a DFA that fits may have a mistaken label built in."""
        return Plan((self.share(outlook.sample, outlook.round),), hopeful=not outlook.round and outlook.loosely_fitted)

    def search(self, attempt: Attempt) -> list[Finding]:
        inference, sample = attempt.inference, attempt.sample
        return [Finding(inference.repair(inference.guess(sample), sample, attempt.work, attempt.seed, thorough=True))]
