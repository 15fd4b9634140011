"""How well a sample covers a machine's finite control. What few strings use, a larger sample would add to."""

import numpy as np

from evogi.engine.features import arcs_taken
from evogi.machines import Machine
from evogi.samples.sample import Sample

_GROWTH = ((4, 0.65), (5, 0.55))
"""New states were needed at so many different lengths, the last of them this share of the way to the long strings."""
_ENOUGH_LONGER = 0.7
"""If this share of the strings are longer than the last that needed a new state, short ones were merely scarce."""
_MOST_SYMBOLS = 2_000_000
"""Of a larger sample, the arcs are not looked at: sorting them would take seconds, and few can be lone."""


def growing(machine: Machine, sample: Sample) -> bool:
    """Whether the accepted strings keep needing new states as they get longer, to the end of the sample."""
    accepted = sample.take(machine.classify(sample) & machine.right(sample))
    if (states := machine.control_states(accepted)) is None or not len(states):
        return False
    lengths, unused = accepted.lengths, np.iinfo(np.int64).max
    needed = np.full(int(states.max()) + 1, unused)
    np.minimum.at(needed, states, np.repeat(lengths, lengths))
    if np.mean(lengths > needed[needed != unused].max()) >= _ENOUGH_LONGER:
        return False
    spurts = np.unique(needed[needed != unused]) - lengths.min()
    # Where many rejected strings are longer than any accepted one, the sample shows that the language ends.
    span = max(np.quantile(lengths, 0.95), np.quantile(sample.lengths, 0.9)) - lengths.min()
    return any(len(spurts) >= count and spurts[-1] >= late * span for count, late in _GROWTH)


def lone_share(machine: Machine, sample: Sample) -> float:
    """The share of the strings that alone take some arc: by Good and Turing, a fresh one's chance of a new arc."""
    if len(sample.symbols) > _MOST_SYMBOLS or (states := machine.control_states(sample)) is None or not len(states):
        return 0.0
    arcs = arcs_taken(sample, states)
    count = int(arcs.max()) + 1
    owners, arcs = np.divmod(np.unique(np.repeat(np.arange(len(sample)), sample.lengths) * count + arcs), count)
    return len(np.unique(owners[np.bincount(arcs)[arcs] == 1])) / len(sample)
