"""Making an extracted PDA as small as its training strings allow."""

from itertools import combinations

import numpy as np

from evogi.automata.pda import Pda
from evogi.automata.pda_runner import REJECT
from evogi.samples import POSITIVE, Sample


def mistakes(pda: Pda, sample: Sample) -> int:
    return int(np.count_nonzero(pda.classify(sample) != (sample.labels == POSITIVE)))


def simplified(pda: Pda, sample: Sample) -> Pda:
    """Drop what no member uses, and then merge states for as long as that adds no mistake."""
    pda = pda.pruned(sample.take(sample.labels == POSITIVE)).reduced()
    while True:
        bar = mistakes(pda, sample)
        mergers = (_merged(pda, *pair) for pair in combinations(range(pda.states), 2))
        smaller = next((merger for merger in mergers if merger and mistakes(merger, sample) <= bar), None)
        if smaller is None:
            return pda
        pda = smaller.reduced()


def _merged(pda: Pda, first: int, second: int) -> Pda | None:
    """These two states as one, with the further mergers that determinism forces; None if two actions clash."""
    table, actions, accepting = pda.transitions.copy(), pda.actions.copy(), pda.accepting.copy()
    leaders, pending = np.array([*range(pda.states), REJECT]), [(first, second)]
    while pending:
        kept, gone = sorted(leaders[list(pending.pop())])
        if kept == gone:
            continue
        ours, theirs = table[kept] != REJECT, table[gone] != REJECT
        if (actions[kept] != actions[gone])[ours & theirs].any():
            return None
        pending += zip(table[kept][ours & theirs], table[gone][ours & theirs], strict=True)
        table[kept][~ours], actions[kept][~ours] = table[gone][~ours], actions[gone][~ours]
        accepting[kept] |= accepting[gone]
        leaders[leaders == gone] = kept
    return Pda(pda.alphabet, leaders[table], actions, accepting, leaders[pda.start])
