"""How often strings did each thing in an automaton."""

from typing import NamedTuple

import numpy as np

from evogi.scoring.strays import ESCAPE, ESCAPE_PER_SINGLE


class Counts(NamedTuple):
    """They need not be whole, as where a string has several paths they are expected counts."""

    starts: np.ndarray
    ends: np.ndarray
    escapes: np.ndarray
    arcs: np.ndarray
    """int64, with a row for each: source, symbol, target."""
    taken: np.ndarray

    @classmethod
    def deterministic(cls, targets: np.ndarray, choices: np.ndarray, strays: np.ndarray, strings: float) -> "Counts":
        """From state 0. `choices` has a column more than `targets`, for ends. `strays` is by state.

        Fractional choices have been smoothed already.
        """
        sources, symbols = np.nonzero(choices[:, :-1])
        arcs = np.column_stack([sources, symbols, targets[sources, symbols]]).astype(np.int64)
        starts = np.where(np.arange(len(choices)) == 0, float(strings), 0.0)
        escapes = (
            ESCAPE + strays + ESCAPE_PER_SINGLE * (choices == 1).sum(axis=1) * np.issubdtype(choices.dtype, np.integer)
        )
        return cls(starts, choices[:, -1].astype(float), escapes, arcs, choices[sources, symbols].astype(float))

    @property
    def visits(self) -> np.ndarray:
        return np.bincount(self.arcs[:, 0], self.taken, len(self.starts)) + self.ends

    def parts(self) -> np.ndarray:
        """For each state, a number that it shares with those that arcs join it to."""
        from scipy.sparse import coo_array, csgraph

        states = len(self.starts)
        graph = coo_array((self.taken, (self.arcs[:, 0], self.arcs[:, 2])), (states, states))
        return csgraph.connected_components(graph, directed=False)[1]

    def trimmed(self) -> "Counts":
        """Without the states that cannot be reached."""
        reached, (sources, _, targets) = self.starts > 0, self.arcs.T
        while (new := reached[sources] & ~reached[targets]).any():
            reached[targets[new]] = True
        number, kept = np.cumsum(reached) - 1, reached[sources]
        arcs = np.column_stack([number[sources], self.arcs[:, 1], number[targets]])[kept]
        return Counts(self.starts[reached], self.ends[reached], self.escapes[reached], arcs, self.taken[kept])
