"""All the smallest DFAs consistent with a small sample, by iterative deepening over state merges.

The search branches on the blue node with the fewest choices, as in Lang's "Faster algorithms for finding minimal
consistent DFAs" (1999).
"""

import math
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import partial
from itertools import islice, product, repeat

import numpy as np

from evogi.automata.dfa import Dfa
from evogi.inference import Work
from evogi.kernels.compile import inline, kernel
from evogi.kernels.integers import int64
from evogi.kernels.light import in_python
from evogi.machines import Machine
from evogi.methods import Attempt, Finding, Method
from evogi.samples.sample import POSITIVE, Sample
from evogi_plugins.inference import folding
from evogi_plugins.inference.description import total_bits
from evogi_plugins.inference.evidence import Evidence, evidence_of
from evogi_plugins.inference.folding import CONFLICT, NOTHING, TRAIL, WORK, Forest

MAX_CELLS = 1_000_000
"""Symbols in the sample times symbols in the alphabet."""
MAX_STATES = 64
MAX_LISTED = 100

_WORK_IN_PYTHON, _tries_in_python = 150_000, repeat(True, 3)
"""A few such searches take less time than loading Numba. A longer one starts again, compiled, and only that counts."""
_ROUNDS = (0, 2)
"""It has one answer, so it gets a short try and then a long one."""


class Exact(Method):
    """Searches exhaustively for the smallest DFAs that fit every label."""

    name = "exact"
    title = "exact search"

    def share(self, sample: Sample, round: int) -> float:
        return 0.25 if round in _ROUNDS and not evidence_of(sample).positives_only else 0.0

    def search(self, attempt: Attempt) -> list[Finding]:
        smallest = smallest_consistent(attempt.sample, attempt.work)
        return [Finding(smallest.dfas[0], len(smallest.dfas))] if smallest else []

    def extend(self, machine: Machine, attempt: Attempt) -> Machine:
        """One that also fits the held-out strings is a smallest for the whole sample, and needs no repair."""
        fits = (machine.classify(attempt.sample) == (attempt.sample.labels == POSITIVE)).all()
        return machine if fits else super().extend(machine, attempt)


@dataclass(frozen=True)
class Smallest:
    dfas: tuple[Dfa, ...]
    """Consistent DFAs of the smallest size, no two for one language, the shortest description first."""
    exhaustive: bool
    """Whether they are all that there are. They are not if the work ran out or there are more than MAX_LISTED."""

    @property
    def unique(self) -> bool:
        """Whether just one language is proved to be the simplest. If there are several, the sample cannot decide."""
        return self.exhaustive and len(self.dfas) == 1


def smallest_consistent(sample: Sample, work: Work) -> Smallest | None:
    """The complete DFAs with the fewest states that fit every label, or None if none is found within the limits."""
    evidence = evidence_of(sample)
    if len(evidence.strings.symbols) * (len(sample.alphabet) + 1) > MAX_CELLS:
        return None
    spent = math.inf
    if len(evidence.strings.symbols) * len(sample.alphabet) < _WORK_IN_PYTHON // 4 and next(_tries_in_python, False):
        solutions, finished, spent = _deepen(evidence, min(work.left, _WORK_IN_PYTHON), partial(in_python, _enumerate))
    if spent > _WORK_IN_PYTHON:
        solutions, finished, spent = _deepen(evidence, work.left, _enumerate)
    work.spent += int(spent)
    if not len(solutions):
        return None
    tables = list(islice((table for rows in solutions for table in _completions(rows)), MAX_LISTED + 1))
    dfas = [folding.dfa_of(table, sample.alphabet) for table in tables[:MAX_LISTED]]
    dfas.sort(key=lambda dfa: total_bits(dfa, evidence))
    return Smallest(tuple(dfas), finished and len(tables) <= MAX_LISTED)


def _deepen(evidence: Evidence, limit: int, search: Callable[..., tuple[int, bool]]) -> tuple[np.ndarray, bool, int]:
    """The solutions of the smallest size that has any, whether they are all, and the work done."""
    forest = folding.forest_of(evidence)
    # However many merges are in force, each cell has been filled once and redirected once at most.
    forest = forest._replace(trail=np.empty((2 * len(forest.cells), 2), np.int32))
    size, found, finished = 0, 0, True
    while finished and not found and size < MAX_STATES:
        size += 1
        solutions = np.empty((MAX_LISTED + 1, size, forest.width), np.int32)
        found, finished = search(forest, solutions, limit)
    return solutions[:found], finished, int(forest.counters[WORK])


def _completions(rows: np.ndarray) -> Iterator[np.ndarray]:
    """Every way to fill in the arcs and labels that no string decides. At the smallest size, all differ in language."""
    states, columns = np.nonzero(rows == NOTHING)
    for values in product(*(range(2 if column == rows.shape[1] - 1 else len(rows)) for column in columns)):
        filled = rows.copy()
        filled[states, columns] = values
        yield filled


@kernel
def _enumerate(forest: Forest, solutions: np.ndarray, limit: int) -> tuple[int, bool]:
    """Fill `solutions` by depth-first search. Return how many were found, and whether the search was finished."""
    size, width = solutions.shape[1], forest.width
    frames = np.empty((size * width + 1, 4), np.int64)  # An arc, its next choice, the reds, the trail's length.
    depth, reds, found = 0, 1, 0
    while found < len(solutions) and forest.counters[WORK] <= limit:
        arc = _most_constrained(forest, reds, size)
        if arc == NOTHING:
            for state in range(size):
                for column in range(width):
                    cell = forest.cells[forest.reds[state] * width + column]
                    is_child = cell != NOTHING and column < width - 1
                    solutions[found, state, column] = forest.rank[cell] if is_child else cell
            found += 1
        else:
            frame = frames[depth]
            frame[0], frame[1], frame[2], frame[3] = arc, 0, reds, forest.counters[TRAIL]
            depth += 1
        while True:  # Take the next choice that holds: a merge into each red node, and last a promotion.
            if depth == 0:
                return found, True
            arc, choice = frames[depth - 1, 0], frames[depth - 1, 1]
            frames[depth - 1, 1] += 1
            folding.undo(forest, frames[depth - 1, 3])
            while reds > frames[depth - 1, 2]:
                reds -= 1
                forest.rank[forest.reds[reds]] = NOTHING
            if choice < reds:
                if folding.merge(forest, arc, int64(forest.reds[choice])) != CONFLICT:
                    break
            elif choice == reds < size:
                folding.promote(forest, arc, reds)
                reds += 1
                break
            else:
                depth -= 1
    return found, False


@inline
def _most_constrained(forest: Forest, reds: int, size: int) -> int:
    """The arc to the blue node that can merge with the fewest red ones, or NOTHING if no node is blue."""
    best, fewest = NOTHING, size + 1
    for source in range(reds):
        for symbol in range(forest.width - 1):
            arc = forest.reds[source] * forest.width + symbol
            if fewest and folding.leads_to_blue(forest, arc):
                rank = choices = 0
                while rank < reds and choices < fewest:
                    choices += folding.trial(forest, arc, int64(forest.reds[rank])) != CONFLICT
                    rank += 1
                if choices < fewest:
                    best, fewest = arc, choices
    forest.counters[WORK] += reds * forest.width
    return best
