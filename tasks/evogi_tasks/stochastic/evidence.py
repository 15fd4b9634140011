"""What strings alone can tell of a predictor. Nothing here knows their source."""

import numpy as np

from evogi.samples.response import Response
from evogi.samples.tape import Tape

_DEVIATIONS = 4
_LONGEST_PREFIX = 64


def decisive(response: Response, threshold: float, margin: float) -> bool:
    """Whether every symbol that came was predicted, and no output was near the threshold.

    A state that drifts on a long string moves its outputs gradually, so doubt shows on far commoner strings than error.
    """
    outputs = response.outputs
    doubtful = np.abs(outputs - threshold) < margin * threshold
    return bool((response.at_targets(outputs) > threshold).all() and not doubtful.any())


def calibrated(response: Response, threshold: float, slack: float) -> bool:
    """Whether predicted symbols came as often as their outputs say, within a share `slack` and the sampling error.

    This exposes a symbol that is predicted where it cannot come. Steps are pooled by their whole prefix, which
    tells all states apart, and again by their last two symbols, which gathers the steps with rare prefixes.
    """
    tape, outputs = response.tape, np.minimum(response.outputs, 1)
    steps, symbols = np.nonzero(outputs > threshold)
    chances, came, width = outputs[steps, symbols], tape.targets[steps] == symbols, outputs.shape[1]
    for contexts in (_prefixes(tape, width), np.roll(tape.symbols, 1) * width + tape.symbols):
        _, pools = np.unique(contexts[steps].astype(np.int64) * width + symbols, return_inverse=True)
        promised, seen, counts = (np.bincount(pools, weights) for weights in (chances, came, None))
        variance = np.maximum(promised * (1 - promised / counts), 1)
        if (np.abs(promised - seen) > slack * promised + _DEVIATIONS * np.sqrt(variance)).any():
            return False
    return True


def _prefixes(tape: Tape, width: int) -> np.ndarray:
    """A number for each step, which steps share if their strings are the same so far. Late steps share none."""
    numbers, lengths = np.arange(tape.steps), np.diff(tape.bounds)
    numbers[tape.bounds[:-1]] = 0
    for position in range(1, min(tape.longest, _LONGEST_PREFIX)):
        steps = tape.bounds[:-1][lengths > position] + position
        keys = numbers[steps - 1] * width + tape.symbols[steps]
        _, firsts, kinds = np.unique(keys, return_index=True, return_inverse=True)
        numbers[steps] = steps[firsts][kinds]
    return numbers
