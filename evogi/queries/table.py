"""A DFA from an observation table (Angluin, 1987): prefixes are the same state if the same suffixes are accepted.

A row is asked just the suffixes that tell apart the states which it may still be, as in a discrimination tree (Kearns
and Vazirani, 1994). With a tolerance, rows may differ in a share of their cells and yet be one state, so that wrong
answers do not each make a new one. The rows of states are then filled.
"""

from collections.abc import Callable, Sequence
from contextlib import suppress

import numpy as np

from evogi.automata.dfa import Dfa
from evogi.queries.asking import Refused
from evogi.queries.spelling import Spelling, Word, words_of
from evogi.samples.sample import POSITIVE, Sample

MOST_STATES = 1000

_FIRST_CELLS, _CELLS_PER_MISMATCH = 14, 9
"""Where answers may be wrong, a row is asked so many suffixes, and so many more for each that its state contradicts."""
_CLEAN = 0.8
_LEAD = 2
"""There, too, a state is in the running for a row unless another fits it by more cells than this."""


class ObservationTable:
    """`ask` raises `Refused` when the table is to stop growing. It then gives the best DFA that it can."""

    def __init__(
        self,
        spelling: Spelling,
        ask: Callable[[Sequence[Word]], list[bool]],
        suffixes: Sequence[Word] = ("",),
        tolerance: float = 0,
    ) -> None:
        """The first suffix is the empty one. `tolerance` is the share of cells in which a state's rows may differ."""
        self._spelling, self._ask, self._suffixes, self._tolerance = spelling, ask, list(suffixes), tolerance
        self._prefixes: list[Word] = [""]
        """Row 0 is the start, and then come the arcs of each state in turn."""
        self._cells = np.zeros((1, len(suffixes)), np.float32)
        """1 for accepted, -1 for rejected, and 0 if not asked."""
        self._states: list[int] = []
        """The row of each."""
        self._nearest: np.ndarray = np.zeros(1, np.int64)
        self._distance: np.ndarray = np.zeros(1, np.float32)
        """For each row: the state that it is most like, and the cells in which they differ."""
        self.closed = False

    @property
    def clean(self) -> bool:
        """Whether the rows that are like a state nearly all agree with it in every cell, as if no answer were wrong."""
        distances, known = (np.delete(each, self._states) for each in (self._distance, np.abs(self._cells).sum(axis=1)))
        alike = distances[(known >= _FIRST_CELLS) & (distances <= self._tolerance * known)]
        return bool(np.count_nonzero(alike == 0) >= _CLEAN * len(alike))

    def dfa(self) -> Dfa | None:
        """As the table stands. It is not minimised."""
        if not self._states:
            return None
        table = self._nearest[1:].reshape(len(self._states), -1)
        votes = np.bincount(self._nearest, self._cells[:, 0], len(self._states))
        return Dfa(self._spelling.alphabet, table, votes + self._cells[self._states, 0] / 2 > 0)

    def close(self) -> None:
        """Make states of rows, the most unlike first, until each of the others is like one."""
        with suppress(Refused):
            self._close()

    def fit(self, sample: Sample) -> None:
        """Grow until the DFA fits every label, if there is no tolerance.

        The earliest error comes first, so that a table for a longer sample repeats this one's questions.
        """
        with suppress(Refused):
            self._close()
            while (dfa := self.dfa()) and (wrong := dfa.classify(sample) != (sample.labels == POSITIVE)).any():
                first = sample.take([wrong.argmax()])
                self.closed = False
                self._split(dfa, words_of(first.symbols, first.bounds)[0])
                self._close()

    def _close(self) -> None:
        if not self._states:
            self._promote(0)
        while (excess := self._distance - self._tolerance * len(self._suffixes)).max() > 0:
            self._promote(int(excess.argmax()))
        self.closed = True

    def _promote(self, row: int) -> None:
        if len(self._states) == MOST_STATES:
            raise Refused
        columns = np.arange(len(self._suffixes) if self._tolerance else 1)
        self._fill(np.full(len(columns), row), columns)
        cells, letters = self._cells, self._spelling.letters
        unsettled = _distances(cells, cells[[row]])[:, 0] <= self._distance + _LEAD * bool(self._tolerance)
        self._states.append(row)
        self._prefixes += [self._prefixes[row] + letter for letter in letters]
        self._cells = np.pad(cells, ((0, len(letters)), (0, 0)))
        self._nearest, self._distance = (np.pad(each, (0, len(letters))) for each in (self._nearest, self._distance))
        self._sift(np.flatnonzero(np.append(unsettled, np.ones(len(letters), np.bool_))))

    def _sift(self, rows: np.ndarray) -> None:
        """Ask these rows suffixes until it is plain which state each is most like."""
        states = self._cells[self._states]
        while len(rows):
            cells = self._cells[rows]
            distances = _distances(cells, states)
            self._nearest[rows], self._distance[rows] = distances.argmin(axis=1), (least := distances.min(axis=1))
            running = (distances <= least[:, None] + _LEAD * bool(self._tolerance)).astype(np.float32)
            splitting = (running @ np.abs(states) - np.abs(running @ states)) * (cells == 0)
            wanted = np.zeros(cells.shape, np.bool_)
            wanted[np.arange(len(rows)), splitting.argmax(axis=1)] = splitting.any(axis=1)
            if self._tolerance:
                wanted |= (np.arange(cells.shape[1]) < _FIRST_CELLS + _CELLS_PER_MISMATCH * least[:, None]) & (
                    cells == 0
                )
            else:
                wanted[least > 0] = False
            asked, columns = np.nonzero(wanted)
            self._fill(rows[asked], columns)
            rows = rows[wanted.any(axis=1)]

    def _split(self, dfa: Dfa, word: Word) -> None:
        """Bisect for the arc that misleads the DFA, and add the rest of `word` as a suffix (Rivest and Schapire)."""
        path = [dfa.start, *dfa.control_states(self._spelling.sample([word])).tolist()]
        (truth,), low, high = self._ask([word]), 0, len(word)
        while high - low > 1:
            middle = (low + high) // 2
            (answer,) = self._ask([self._prefixes[self._states[path[middle]]] + word[middle:]])
            low, high = (middle, high) if answer == truth else (low, middle)
        if (suffix := word[high:]) not in self._suffixes:
            self._suffixes.append(suffix)
            self._cells = np.pad(self._cells, ((0, 0), (0, 1)))
        arc = 1 + path[low] * len(self._spelling.letters) + ord(word[low])
        self._fill(np.array([arc, self._states[path[high]]]), np.full(2, self._suffixes.index(suffix)))
        self._sift(np.flatnonzero(self._nearest == path[high]))

    def _fill(self, rows: np.ndarray, columns: np.ndarray) -> None:
        words = [self._prefixes[row] + self._suffixes[column] for row, column in zip(rows, columns, strict=True)]
        self._cells[rows, columns] = np.where(self._ask(words), 1, -1)


def _distances(rows: np.ndarray, states: np.ndarray) -> np.ndarray:
    """For each row and state, the cells that both have and in which they differ."""
    return (np.abs(rows) @ np.abs(states).T - rows @ states.T) / 2
