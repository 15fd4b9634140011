"""Every short string, which settles most false claims before anything is compiled."""

from evogi.provers import Argument, Claim, Prover
from evogi_plugins.proofs.trials import Trials

_SHARE, _LONGEST, _MOST_KEPT = 0.05, 64, 32


class Enumeration(Prover):
    """Any two machines: tries all strings from the shortest up. It can only refute."""

    name = "enumeration"
    priority = 30
    proves = False

    def suits(self, claim: Claim) -> bool:
        return not claim.on_a_stream

    def argue(self, claim: Claim, seed: int) -> Argument:
        trials = Trials(claim, _SHARE)
        for sample in trials.everything(trials.allowance, _LONGEST):
            if found := trials.broken(sample):
                return trials.refutation(found[:_MOST_KEPT], shortest=True)
        return Argument(work=trials.spent)
