"""From a counterexample to a shorter one."""

from collections.abc import Callable, Iterator

import numpy as np

from evogi.provers import Argument, Claim
from evogi_plugins.proofs.trials import Trials

_SHARE = 0.5
_CUTS = 16
"""How many stretches of each size are tried."""


def least_repeats(trials: Trials, pumped: Callable[[int], np.ndarray], failing: int) -> np.ndarray:
    """Of a family whose member `failing` is a counterexample: one whose predecessor is none, by bisection."""
    passing = -1
    while failing - passing > 1:
        middle = (passing + failing) // 2
        passing, failing = (passing, middle) if trials.broken(trials.sample([pumped(middle)])) else (middle, failing)
    return pumped(failing)


def shortened(claim: Claim, string: np.ndarray) -> Argument:
    """Stretches are cut out while it still fails. Then all shorter strings are tried, as far as they can be."""
    trials, size = Trials(claim, _SHARE), len(string) // 2
    while size and trials.spent < trials.allowance / 2:
        found = trials.broken(trials.sample(list(_cut(string, size))))
        string = found[0] if found else string
        size = min(size, len(string) // 2) if found else size // 2 if size > _CUTS // 2 else size - 1
    for sample in trials.everything(trials.allowance // 2, len(string) - 1):
        if found := trials.broken(sample):
            return trials.refutation(found[:1], shortest=True)
    return trials.refutation([string], shortest=trials.complete == len(string) - 1)


def _cut(string: np.ndarray, size: int) -> Iterator[np.ndarray]:
    for first in np.unique(np.linspace(0, len(string) - size, _CUTS).astype(int)):
        yield np.delete(string, slice(first, first + size))
