"""Smooth networks against a DFA, by induction over boxes of states."""

import math
from collections.abc import Iterator
from dataclasses import replace
from itertools import islice
from typing import Any, cast

import numpy as np

from evogi.automata.dfa import Dfa
from evogi.machines.base import tagged
from evogi.models import Model, Network
from evogi.provers import Argument, Claim, Hardened, Prover
from evogi_plugins.proofs import covers
from evogi_plugins.proofs.covers import NO_ARC, Cover
from evogi_plugins.proofs.hardening import hardenings
from evogi_plugins.proofs.orbits import Orbits
from evogi_plugins.proofs.program import program_of
from evogi_plugins.proofs.shrinking import least_repeats, shortened
from evogi_plugins.proofs.trials import Trials

_ARITHMETIC = "in float64, and shown by interval arithmetic whose bounds are rounded outward"
_OPERATIONS = 1e8
"""On intervals: the limit for the boxes, and again for the orbits."""
_MOST_BOXES, _BOXES_BEFORE_ORBITS = 10_000, 300
_RADII = [math.inf, *(2 ** (-halvings / 2) for halvings in range(40))]
_MOST_DRIFTS = 16
_EXTREME = 1e-6
"""Nearer to 0 or 1 than this, the rounding of an output could outweigh the least margin of its score."""
_STEPS_PER_INTERVAL_STEP = 10


class Boxes(Prover):
    """A network of bounded state against a DFA: boxes of its states that each symbol maps into one another."""

    name = "boxes"
    priority = 20
    hardens = True

    def suits(self, claim: Claim) -> bool:
        network = claim.machine
        if not isinstance(network, Network) or network.architecture.unbounded:
            return False
        model, way = network.model, network.presentation
        whole = model.python() is None and type(model).verify is Model.verify  # Else it computes more than its cell.
        plain = way.judges_by_threshold and _EXTREME < way.decision_threshold < 1 - _EXTREME
        return whole and plain and isinstance(claim.reference.regular(), Dfa)

    def argue(self, claim: Claim, seed: int) -> Argument:
        network, dfa = cast(Network, claim.machine), cast(Dfa, claim.reference.regular())
        if (unspellable := dfa.counterexample(dfa.over(network.alphabet))) is not None:
            return Argument(counterexamples=[unspellable])
        search = _Search(claim, network, dfa.over(network.alphabet))
        argument = search.argument()
        return replace(argument, work=argument.work + search.steps * _STEPS_PER_INTERVAL_STEP)

    def harden(self, claim: Claim, seed: int) -> Iterator[Hardened]:
        network, dfa = cast(Network, claim.machine), cast(Dfa, claim.reference.regular())
        for weights, steps in hardenings(network, covers.goal_of(network, dfa.over(network.alphabet))):
            hardened = None if weights is None else Network(network.architecture, weights, network.link)
            yield Hardened(hardened, steps * _STEPS_PER_INTERVAL_STEP)


class _Search:
    def __init__(self, claim: Claim, network: Network, dfa: Dfa) -> None:
        self._claim, self._dfa, self._program = claim, dfa, program_of(network)
        self._code, self._goal = self._program.holding(network.flat), covers.goal_of(network, dfa)
        operations_in_step = 1 + len(self._code.operations) // (len(dfa.alphabet) + 1)
        self._allowance, self.steps = int(claim.effort * _OPERATIONS / operations_in_step), 0

    def argument(self) -> Argument:
        """Coarse boxes prove most true claims, and orbits refute most false ones. Fine boxes come last."""
        room = max(int(_MOST_BOXES * math.sqrt(self._claim.effort)), self._dfa.states)
        space, most, spent = Cover.empty(room, len(self._dfa.alphabet), self._program.size), 0, 0
        covers.begin(self._code, self._goal, space)
        starts, orbited = None, False
        for radius in _RADII:
            count, wrong = covers.explore(self._code, self._goal, space, radius, False)
            if wrong >= 0 and (refutation := self._refutation([space.path(wrong)])):
                return refutation
            if wrong >= 0 or not count or spent > self._allowance:
                break
            cover, boxes = space.first(count), np.empty_like(space.points[:count])
            starts = starts or Cover._make(map(np.copy, cover))
            rested, steps = covers.grow(self._code, self._goal, cover, boxes, self._allowance // 2)
            most, spent, self.steps = count, spent + steps + cover.arcs.size, self.steps + steps + cover.arcs.size
            if rested and covers.confirm(self._code, self._goal, cover, boxes):
                return Argument(self._certificate(cover, boxes), _ARITHMETIC)
            if count > _BOXES_BEFORE_ORBITS and not orbited:
                if refutation := self._drifting(starts):
                    return refutation
                orbited = True
        if starts and not orbited and (refutation := self._drifting(starts)):
            return refutation
        if not most:
            return Argument(reason="An output is too near its threshold for intervals, or is not a finite number.")
        return Argument(reason=f"No cover of up to {most:,} boxes holds all its states with every output on its side.")

    def _drifting(self, starts: Cover) -> Argument | None:
        orbits, trials = Orbits(self._code, self._goal, starts), Trials(self._claim)
        strings = []
        for drift in islice(orbits.drifts(self._allowance), _MOST_DRIFTS):
            if trials.broken(trials.sample([drift.string(drift.repeats)])):
                strings.append(least_repeats(trials, drift.string, drift.repeats))
            if trials.spent > trials.allowance // 8:
                break
        self.steps += orbits.steps
        return self._refutation(sorted(strings, key=len))

    def _refutation(self, strings: list[np.ndarray]) -> Argument | None:
        trials = Trials(self._claim)
        if not (found := trials.broken(trials.sample(strings))):
            return None
        best = shortened(self._claim, found[0])
        return replace(best, counterexamples=best.counterexamples + trials.refutation(found[1:]).counterexamples)

    def _certificate(self, cover: Cover, boxes: np.ndarray) -> dict[str, Any]:
        rows = zip(cover.states.tolist(), boxes.tolist(), cover.arcs.tolist(), strict=True)
        listed = [
            {"state": state, "low": box[::2], "high": box[1::2], "next": [None if t == NO_ARC else t for t in targets]}
            for state, box, targets in rows
        ]
        return {"reference": tagged(self._dfa), "boxes": listed}
