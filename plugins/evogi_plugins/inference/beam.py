"""Beam search for the partial DFA that is most probable, if the target is a random DFA of unknown size.

A partial DFA's score is the bits that its merges save on the labels, less the bits of its moves. Among N states an arc
goes to a given one with probability 1/N, and to any of the N − n that are still unseen with probability (N − n)/N.
"""

import math
from typing import NamedTuple

import numpy as np

from evogi.automata.dfa import Dfa
from evogi.inference import Work
from evogi_plugins.inference.evidence import Evidence
from evogi_plugins.inference.fringe import START, VOTES, WORK, Successors, find_guide, fringe_of, weigh

_MOST_STATES = 4096
_STRINGS_PER_BIT = 1.5
"""No DFA is considered for whose description the sample has fewer strings."""
_SIZES = 24
"""How many values of N are tried, in geometric steps."""
_MARGIN = 60.0
"""Bits behind the best at which a partial DFA is dropped, so that the beam is narrow where the way is clear."""
_PATIENCE, _PATIENCE_PER_STATE = 30, 0.25
"""Steps that the beam goes on past its best score."""
_JITTER = 0.2
_STEPS_PER_ARC = 4
"""A step decides nothing for a partial DFA that has that arc already. This bounds the steps."""
_WORK_PER_STEP, _WORK_PER_OPTION, _WORK_PER_MOVE_TIDIED, _WORK_PER_SYMBOL = 80_000, 5, 600, 100
_WORK_PER_SYMBOL_READ = 4


class Partial(NamedTuple):
    moves: np.ndarray
    """Rows (arc, state), in breadth-first order."""
    bits: float
    """Its score. Higher is better, and on random labels it stays near 0."""

    @property
    def states(self) -> int:
        return int(self.moves[:, 1].max(initial=START))


class BeamSettings(NamedTuple):
    width: int
    bonus: float
    """Bits for each state, which carry a search through the stretch in which no merge pays yet."""


class Beam:
    def __init__(self, evidence: Evidence, work: Work, conflict_bits: float) -> None:
        self._strings, self._alphabet, self.work = evidence.strings, evidence.strings.alphabet, work
        symbols, sizes = len(self._alphabet), np.arange(2, _MOST_STATES + 1)
        affordable = sizes * np.log2(sizes) * max(symbols - 1, 1) * _STRINGS_PER_BIT < len(evidence.strings)
        self.most_states = 2 + int(affordable.sum())
        self._fringe = fringe_of(evidence, self.most_states, _STEPS_PER_ARC * self.most_states * symbols, conflict_bits)
        work.spent += _WORK_PER_SYMBOL * len(evidence.strings.symbols)
        sizes = np.unique(np.geomspace(2, self.most_states, _SIZES).round())
        unseen = sizes - np.arange(self.most_states + 1)[:, None]
        novelty = np.log2(unseen, out=np.full(unseen.shape, -math.inf), where=unseen > 0)
        self._log_sizes = np.log2(sizes)
        self._novelty = np.vstack([np.zeros(len(sizes)), np.cumsum(novelty, axis=0)]) - self._log_sizes

    def _prior(self, states: np.ndarray, arcs: np.ndarray) -> np.ndarray:
        """log₂ of N!/(N − states)! / N^(arcs + 1), for the N that suits best."""
        return (self._novelty[states] - arcs[..., None] * self._log_sizes).max(axis=-1)

    def grown(
        self, moves: np.ndarray, settings: BeamSettings, rng: np.random.Generator
    ) -> tuple[Partial, Partial | None]:
        """The best partial DFA that was met on the way from `moves`; and the whole one, if the search came to it.

        At each step all decide the arc on one string, which the leader chooses. If each chose its own, those that
        happened to collect their evidence early would crowd out the rest.
        """
        jitter, path = rng.lognormal(0, _JITTER, self._fringe.first_node), np.empty(self.most_states, np.int64)
        states = np.array([(moves // (self._fringe.width, 1)).max(initial=START)])
        beam, arcs, leader = moves[None], np.array([len(moves)]), 0
        best, best_bits, patience = moves, -math.inf, 0.0
        while True:
            guide = path[: find_guide(self._fringe, beam[leader], jitter, path)][::-1].copy()
            options = self._options(beam, states, guide)
            sizes = states[:, None] + (0, 0, 1)
            bits = options.evidence[:, None] + self._prior(sizes, arcs[:, None] + (0, 1, 1)) + settings.bonus * sizes
            if bits[top := bits[:, 0].argmax(), 0] > best_bits:
                best, best_bits, patience = beam[top], bits[top, 0], _PATIENCE + _PATIENCE_PER_STATE * states[top]
            patience -= 1
            if not len(guide):
                return self.scored(best), self.scored(beam[leader])
            if patience < 0 or not self.work.left or beam.shape[1] + 1 == len(self._fringe.made):
                return self.scored(best), None
            parents, targets, leader = _selected(options, bits, states, settings.width)
            steps = np.column_stack([options.arcs[parents], targets]).astype(np.int32)
            beam = np.concatenate([beam[parents], steps[:, None]], axis=1)
            states, arcs = np.maximum(states[parents], targets), arcs[parents] + (targets > 0)

    def _options(self, beam: np.ndarray, states: np.ndarray, guide: np.ndarray) -> Successors:
        gains = np.full((len(beam), states.max() + 2), -np.inf, np.float32)
        options, counters = Successors(np.empty(len(beam)), np.empty(len(beam), np.int32), gains), self._fringe.counters
        weigh(self._fringe, beam, states, guide, options)
        self.work.spent += int(counters[WORK]) + _WORK_PER_STEP + _WORK_PER_OPTION * gains.size
        counters[WORK] = 0
        return options

    def scored(self, moves: np.ndarray) -> Partial:
        """Without the states that are out of reach, and with the others renumbered. It is left in force."""
        width, targets, numbers, order, tidy = self._fringe.width, dict(moves.tolist()), {START: START}, [START], []
        for state in order:
            for symbol in range(len(self._alphabet)):
                if target := targets.get(state * width + symbol):
                    if target not in numbers:
                        numbers[target] = START + len(order)
                        order.append(target)
                    tidy.append((numbers[state] * width + symbol, numbers[target]))
        self.work.spent += _WORK_PER_MOVE_TIDIED * len(moves)
        moves, states = np.array(tidy, np.int32).reshape(-1, 2), np.array([len(order)])
        evidence = self._options(moves[None], states, np.zeros(0, np.int64)).evidence
        return Partial(moves, float((evidence + self._prior(states, np.array([len(moves)])))[0]))

    def cut(self, partial: Partial, share: float, rng: np.random.Generator) -> np.ndarray:
        """Its moves less about this share: single ones or, so that a needless state can go, all at some states."""
        moves = partial.moves
        if rng.random() < 0.5:
            return moves[rng.random(len(moves)) > share]
        kept = rng.random(START + partial.states) > share / 2
        return moves[kept[moves[:, 0] // self._fringe.width] & kept[moves[:, 1]]]

    def cut_at_error(self, partial: Partial, rng: np.random.Generator) -> np.ndarray:
        """Its moves less those that one string takes, whose label it gets wrong."""
        strings, targets, state, taken = self._strings, dict(partial.moves.tolist()), START, []
        wrong = np.flatnonzero(~self.dfa_of(partial).right(strings))
        self.work.spent += _WORK_PER_SYMBOL_READ * len(strings.symbols)
        for symbol in strings.take(rng.permutation(wrong)[:1]).symbols.tolist():
            taken.append(state * self._fringe.width + symbol)
            state = targets.get(taken[-1], 0)
        return partial.moves[~np.isin(partial.moves[:, 0], taken)]

    def moves_of(self, dfa: Dfa) -> np.ndarray:
        """For a DFA of at most `most_states`."""
        table = dfa.trimmed().transitions + START
        arcs = np.add.outer((START + np.arange(len(table))) * self._fringe.width, np.arange(table.shape[1]))
        return np.column_stack([arcs.ravel(), table.ravel()]).astype(np.int32)

    def dfa_of(self, partial: Partial) -> Dfa:
        """The minimal DFA whose states side with most of their strings, and which rejects wherever there is no move."""
        fringe, states = self._fringe, self.scored(partial.moves).states
        rows = fringe.cells.reshape(-1, fringe.width)[: START + states]
        table = np.where(rows[:, :VOTES] < fringe.first_node, rows[:, :VOTES] // fringe.width, 0)
        return Dfa(self._alphabet, table, rows[:, VOTES] > 0, START).minimised()


def _selected(
    options: Successors, bits: np.ndarray, states: np.ndarray, width: int
) -> tuple[np.ndarray, np.ndarray, int]:
    """The parents and new targets of the best successors, in order, and the place of the very best.

    `bits` has columns for the score as it is, after a merge that saves nothing, and after a promotion.
    """
    scores, deciding = options.gains + bits[:, 1:2].astype(np.float32), options.arcs > 0
    scores[np.arange(len(states)), np.where(deciding, states + 1, 0)] = np.where(deciding, bits[:, 2], bits[:, 0])
    flat = scores.ravel()
    chosen = np.flatnonzero(flat > flat.max() - _MARGIN)
    if len(chosen) > width:  # Not by argpartition, which breaks ties differently on different processors.
        chosen = chosen[flat[chosen] >= np.partition(flat[chosen], -width)[-width]]
        chosen = np.sort(chosen[np.argsort(-flat[chosen], kind="stable")[:width]])
    return *np.divmod(chosen, scores.shape[1]), int(flat[chosen].argmax())
