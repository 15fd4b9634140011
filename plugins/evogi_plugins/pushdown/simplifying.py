"""Making an extracted PDA as small as its training strings allow."""

import numpy as np

from evogi.automata.pda import Pda
from evogi.automata.pda_runner import REJECT
from evogi.samples import POSITIVE, Sample


def mistakes(pda: Pda, sample: Sample) -> int:
    return int(np.count_nonzero(pda.classify(sample) != (sample.labels == POSITIVE)))


def merged(pda: Pda, sample: Sample) -> Pda:
    """Merge each state into the first earlier one for which that adds no mistake."""
    state = 1
    while state < pda.states:
        bar = mistakes(pda, sample)
        mergers = (_merger(pda, earlier, state) for earlier in range(state))
        smaller = next((merger for merger in mergers if merger and mistakes(merger, sample) <= bar), None)
        pda, state = (smaller.reduced(), state) if smaller else (pda, state + 1)
    return pda


def _merger(pda: Pda, first: int, second: int) -> Pda | None:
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
