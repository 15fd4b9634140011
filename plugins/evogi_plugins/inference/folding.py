"""State merging on a prefix tree, with undo: the red-blue scheme that EDSM and the exact search share.

Red nodes are states of the result. A blue node is a red one's child that is not red, and is still the root of a
tree. It is named by the arc that leads to it: an index into `cells`.
"""

from typing import NamedTuple

import numpy as np

from evogi.automata.dfa import Dfa
from evogi.kernels.compile import inline
from evogi_plugins.inference.evidence import Evidence, prefix_tree

NOTHING = -1
CONFLICT = -1

_WORK_PER_CELL = 2
"""The work charged for each column of a pair of nodes that is folded, in which a cell of each is read."""
_WORK_PER_MERGE = 30
"""And for starting and undoing a merge, even one that meets a conflict at once."""


class Forest(NamedTuple):
    """A prefix tree in the course of merging."""

    cells: np.ndarray
    """`width` cells a node: its child on each symbol, then its label. Any may be NOTHING."""
    width: int
    reds: np.ndarray
    rank: np.ndarray
    """A node's place in `reds`, or NOTHING."""
    trail: np.ndarray
    """Rows (cell, former value), to undo changes by. It has room for one merge."""
    pending: np.ndarray
    """Rows (kept node, folded node, the row to take next), for each pair that the last merge met."""
    strings: np.ndarray
    """How many pass through each node. `merge` leaves these as they are."""
    counters: np.ndarray
    """The length of the trail, the work done, and the rows of `pending`."""


TRAIL, WORK, PAIRS = range(3)


def forest_of(evidence: Evidence) -> Forest:
    """The prefix tree, with its root red."""
    tree = prefix_tree(evidence)
    nodes, width = len(tree.parent), len(evidence.strings.alphabet) + 1
    cells = np.full((nodes, width), NOTHING, np.int32)
    cells[tree.parent[1:], tree.symbol[1:]] = np.arange(1, nodes)
    cells[:, -1] = np.where(tree.ends.any(axis=1), tree.ends[:, 1] > 0, NOTHING)
    rank = np.full(nodes, NOTHING, np.int32)
    rank[0] = 0
    # One merge moves each node and each label once at most.
    trail, pending = np.empty((2 * nodes, 2), np.int32), np.empty((nodes, 3), np.int32)
    reds, counters = np.zeros(nodes, np.int32), np.array([0, cells.size, 0])
    return Forest(cells.ravel(), width, reds, rank, trail, pending, tree.through, counters)


@inline
def merge(forest: Forest, arc: int, red: int) -> int:
    """Fold the blue node at the end of `arc` into `red`. Return the number of labels that agree, or CONFLICT."""
    cells, width, pending, trail, length = (
        forest.cells,
        forest.width,
        forest.pending,
        forest.trail,
        forest.counters[TRAIL],
    )
    pending[0, 0], pending[0, 1], pending[0, 2] = red, cells[arc], NOTHING
    trail[length, 0], trail[length, 1], cells[arc] = arc, cells[arc], red
    top, done, found, agreed, length = 0, 0, 1, 0, length + 1
    while top != NOTHING and agreed != CONFLICT:  # Depth first, since in a sparse sample the labels lie deep.
        kept, folded, top = pending[top, 0] * width, pending[top, 1] * width, pending[top, 2]
        done += 1
        for column in range(width):
            ours, theirs = cells[kept + column], cells[folded + column]
            if theirs == NOTHING:
                continue
            if ours == NOTHING:
                trail[length, 0], trail[length, 1], cells[kept + column] = kept + column, NOTHING, theirs
                length += 1
            elif column < width - 1:
                pending[found, 0], pending[found, 1], pending[found, 2] = ours, theirs, top
                top, found = found, found + 1
            else:
                agreed = agreed + 1 if ours == theirs else CONFLICT
    forest.counters[TRAIL], forest.counters[PAIRS] = length, found
    forest.counters[WORK] += _WORK_PER_CELL * done * width + _WORK_PER_MERGE
    return agreed


@inline
def undo(forest: Forest, length: int) -> None:
    """Go back to when the trail had this length."""
    for entry in range(forest.counters[TRAIL] - 1, length - 1, -1):
        forest.cells[forest.trail[entry, 0]] = forest.trail[entry, 1]
    forest.counters[TRAIL] = length


@inline
def trial(forest: Forest, arc: int, red: int) -> int:
    """What `merge` would return."""
    length = forest.counters[TRAIL]
    agreed = merge(forest, arc, red)
    undo(forest, length)
    return agreed


@inline
def leads_to_blue(forest: Forest, arc: int) -> bool:
    return forest.cells[arc] != NOTHING and forest.rank[forest.cells[arc]] == NOTHING


@inline
def promote(forest: Forest, arc: int, reds: int) -> None:
    """Make the blue node at the end of `arc` red, after the `reds` that there are."""
    forest.reds[reds], forest.rank[forest.cells[arc]] = forest.cells[arc], reds


def red_rows(forest: Forest, reds: int) -> np.ndarray:
    """The red nodes' cells, with children numbered by rank."""
    rows = forest.cells.reshape(-1, forest.width)[forest.reds[:reds]]
    rows[:, :-1] = np.where(rows[:, :-1] == NOTHING, NOTHING, forest.rank[rows[:, :-1]])
    return rows


def dfa_of(rows: np.ndarray, alphabet: tuple[str, ...]) -> Dfa:
    """The minimal DFA for `red_rows`, which rejects wherever the sample is silent."""
    rows = np.vstack([rows, np.full(rows.shape[1], NOTHING)])
    return Dfa(alphabet, rows[:, :-1] % len(rows), rows[:, -1] == 1).minimised()
