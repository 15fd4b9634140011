"""Networks that were trained on one unbroken stream, as Chalup and Blair's are."""

from itertools import islice
from typing import cast

import numpy as np

from evogi.automata.runs import Runs
from evogi.provers import Argument, Claim, Prover
from evogi_plugins.proofs.trials import Trials

_LEAST_DEPTH = 2
"""A stream has no string for n = 1."""
_FIRST_COUNT = 16


class Streams(Prover):
    """A network on a stream: reads a counting language's strings end to end, until one is wrong. It can only refute."""

    name = "stream"
    proves = False

    def suits(self, claim: Claim) -> bool:
        same_symbols = claim.machine.alphabet == claim.reference.alphabet
        return claim.on_a_stream and isinstance(claim.reference, Runs) and same_symbols

    def argue(self, claim: Claim, seed: int) -> Argument:
        language, trials, count = cast(Runs, claim.reference), Trials(claim), _FIRST_COUNT
        while True:
            members = language.members(np.array(list(islice(language.openings(_LEAST_DEPTH), count))))
            if not (right := claim.machine.right(members)).all():
                return trials.refutation([members.symbols[: members.bounds[right.argmin() + 1]]])
            if 4 * len(members.symbols) > trials.allowance:
                return Argument(reason=f"It predicts the first {count:,} strings of the stream.")
            count *= 2
