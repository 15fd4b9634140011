"""Running strings through both sides of a claim, within a limit of counted work."""

from collections.abc import Iterator, Sequence

import numpy as np

from evogi.machines import Machine
from evogi.models import Network
from evogi.provers import Argument, Claim
from evogi.samples import UNLABELLED, Sample
from evogi.samples.sample import bounds_of

_MULTIPLY_ADDS, _OVERHEAD = 8e8, 100
"""For all trials of one prover; and what a symbol costs besides a network's weights, in the same unit."""
_SLOW_SYMBOL, _SYMBOL_IN_PYTHON = 4000, 40_000
"""Likewise for a machine that is not known to read in linear time, such as a parser; and in unbounded integers."""
_LONGEST, _LONGEST_IF_SLOW = 2**20, 600
_SYMBOLS_AT_ONCE = 2**20


class Trials:
    """Strings are arrays of indices into the claim's alphabet."""

    def __init__(self, claim: Claim, share: float = 1.0) -> None:
        self.claim, self.spent = claim, 0
        costs, lengths = zip(*map(_cost, (claim.machine, claim.reference)), strict=True)
        self.allowance = int(share * claim.effort * _MULTIPLY_ADDS / sum(costs))
        """In symbols."""
        self.longest = min(*lengths, max(self.allowance // 4, _LONGEST_IF_SLOW))
        self.complete = -1
        """The length up to which every string has been tried."""

    def sample(self, strings: Sequence[np.ndarray]) -> Sample:
        symbols, bounds = np.concatenate([[], *strings]), bounds_of(list(map(len, strings)))
        return Sample(self.claim.alphabet, symbols, bounds, np.full(len(strings), UNLABELLED))

    def broken(self, sample: Sample) -> list[np.ndarray]:
        """The counterexamples among these strings, the shortest first."""
        self.spent += len(sample.symbols) + len(sample)
        found = sample.take(self.claim.broken_by(sample))
        return sorted(np.split(found.symbols, found.bounds[1:])[:-1], key=len)

    def everything(self, symbols: int, longest: int) -> Iterator[Sample]:
        """All strings of each length in turn, while so many symbols last. `complete` follows what was taken."""
        base = len(self.claim.alphabet)
        for length in range(min(longest, self.longest if base else 0) + 1):
            if (symbols := symbols - (length + 1) * base**length) < 0:
                return
            batch, places = max(1, _SYMBOLS_AT_ONCE // (length + 1)), base ** np.arange(length)[::-1]
            for first in range(0, base**length, batch):
                digits = np.arange(first, min(first + batch, base**length))[:, None] // places % max(base, 1)
                bounds = np.arange(len(digits) + 1) * length
                yield Sample(self.claim.alphabet, digits.ravel(), bounds, np.full(len(digits), UNLABELLED))
            self.complete = length

    def refutation(self, strings: Sequence[np.ndarray], *, shortest: bool = False) -> Argument:
        spelt = [tuple(map(self.claim.alphabet.__getitem__, string.tolist())) for string in strings]
        return Argument(counterexamples=spelt, shortest=shortest, work=self.spent)


def _cost(machine: Machine) -> tuple[int, int]:
    """Of a symbol, and the length up to which that holds."""
    if not isinstance(machine, Network):
        finite = machine.translates or machine.counters() is not None or machine.regular() is not None
        return (_OVERHEAD // 4, _LONGEST) if finite else (_SLOW_SYMBOL, _LONGEST_IF_SLOW)
    if machine.architecture.unbounded:
        return _SLOW_SYMBOL + machine.architecture.size, _LONGEST_IF_SLOW
    longest = exact.quick_length() if (exact := machine.model.in_integers(machine)) else _LONGEST
    if longest < _LONGEST_IF_SLOW:
        return _SYMBOL_IN_PYTHON, _LONGEST_IF_SLOW
    return _OVERHEAD + machine.architecture.size, int(min(longest, _LONGEST))
