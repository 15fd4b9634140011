"""For accepted strings alone: what gives probabilities beside the best acceptor, and whether it takes its place."""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from evogi.engine.findings import FinalState
from evogi.engine.leaderboard import GUESS, Leaderboard
from evogi.engine.verdict import DECISIVE_BITS
from evogi.engine.weighing import MOST_HELD_OUT, Weighing, clearly_fewer
from evogi.machines import Machine
from evogi.methods import Finding, Hypothesis
from evogi.scoring import events
from evogi.scoring.counted import Counted
from evogi.scoring.scorer import Predictor
from evogi.store.commit import Files
from evogi.store.machine_files import ODDS, files_as
from evogi.store.scoring_file import Scoring

_TIMES_THE_SAVING = 2
_MOST_STUCK = 0.1
"""If it has no path for more of the held-out strings than this, the lack of one is no reason to flag a string."""
_UNBOUNDED_LEAD = 0.1
"""An acceptor with memory knows of strings longer than any seen. It scores unless beaten by this share of its bits."""


@dataclass(frozen=True)
class Companion:
    """An acceptor gives probabilities too, by counts in its contexts. Held-out strings decide between the two."""

    full: Leaderboard
    training: Leaderboard | None
    weighing: Weighing

    @cached_property
    def key(self) -> object:
        """All that its choices depend on."""
        acceptors = [board.leader.machine.key() for board in (self.full, self.training) if board]
        leader = self.weighing.leader
        return acceptors, leader and (leader.trial.key(), leader.extended.machine.key(), leader.extended.methods)

    @property
    def machine(self) -> Machine | None:
        return self.weighing.leader.extended.machine if self.weighing.leader else None

    @cached_property
    def winner(self) -> Hypothesis | None:
        """Strings may be meant as a language, so there it must explain far more than any acceptor.

        An event log is not, and the shortest acceptor for one would have its odd cases built in.
        """
        if not (leader := self.weighing.leader) or self._counts_predict_better:
            return None
        if self.full.sample.cases is not None:
            return leader.extended
        if not self.predicts_better or self.settled:
            return None
        possible = leader.extended.machine.regular()  # An acceptor too, if one that no method has offered.
        acceptors = [self.full.leader, *([self.full.scored(Finding(possible), GUESS)] if possible else [])]
        ours, theirs = self._guess_bits - leader.extended.bits, self._guess_bits - min(each.bits for each in acceptors)
        return leader.extended if ours >= _TIMES_THE_SAVING * max(theirs, DECISIVE_BITS) else None

    def applied_to(self, final: FinalState) -> FinalState:
        """If it wins, its own trial is the second search. That has seen the longest strings."""
        if not (self.winner and self.weighing.leader and final.training):
            return final
        trial = self.winner._replace(machine=self.weighing.leader.trial)
        training = replace(final.training, sample=self.weighing.sample, overruled_by=trial)
        full, none = replace(final.full, overruled_by=self.winner), final.longest.take([])
        return final._replace(full=full, training=training, held_out=self.weighing.held_out, longest=none)

    @cached_property
    def files(self) -> Files:
        return files_as(ODDS, self.machine) | (self.scoring.file() if self.scoring else {})

    @cached_property
    def scoring(self) -> Scoring | None:
        """Where the language is settled, the acceptor flags: the odds may have learned that long strings are rare."""
        leader, sample = self.weighing.leader, self.full.sample
        by_counts = not leader or self._counts_predict_better
        counted = self._counted if by_counts or (self.settled and not self.winner) else None
        trial: Predictor | None = self._counted_trial if counted or not leader else leader.trial
        if not (predictor := trial or counted) or (by_counts and not counted):
            return None
        spread = np.arange(0, len(sample), 1 + len(sample) // MOST_HELD_OUT)
        strings = self.weighing.held_out if trial else sample.take(spread)
        return Scoring(
            bits_by="counts" if by_counts else "odds",
            flags_by="counts" if counted else "odds",
            counts=counted.rows.tolist() if counted else [],
            trusts_winner=not self.winner and self._acceptor_holds,
            trusts_odds=not counted and self.stuck_share <= _MOST_STUCK,
            held_out=trial is not None,
            worst=np.sort(events.highest(predictor.surprises(strings), strings)).round(3).tolist(),
        )

    @cached_property
    def acceptor_bits(self) -> np.ndarray:
        """Those of the second search's leader, on each held-out string."""
        if self._counted_trial is None:
            return np.full(len(self.weighing.held_out), np.inf)
        return self.weighing.held_out_bits(self._counted_trial)

    @property
    def predicts_better(self) -> bool:
        if not (leader := self.weighing.leader):
            return False
        return not self._counted_trial or clearly_fewer(leader.held_out_bits, self.acceptor_bits)

    @cached_property
    def stuck_share(self) -> float:
        """That of the held-out strings for which it has no path."""
        leader = self.weighing.leader
        return float(np.mean(~leader.trial.classify(self.weighing.held_out))) if leader else 1.0

    @cached_property
    def settled(self) -> bool:
        """Whether both searches have found one acceptor, and it says something."""
        confirmed = self.training is not None and self.training.agrees_with(self.full)
        return confirmed and self._guess_bits - self.full.leader.bits >= DECISIVE_BITS

    @property
    def beats_guess(self) -> bool:
        guess, leader = (
            Counted.of(self.full.inference.guess(self.full.sample), self.weighing.sample),
            self.weighing.leader,
        )
        return bool(guess and leader and clearly_fewer(leader.held_out_bits, self.weighing.held_out_bits(guess)))

    @cached_property
    def _guess_bits(self) -> float:
        return self.full.scored(Finding(self.full.inference.guess(self.full.sample)), GUESS).bits

    @property
    def _acceptor_holds(self) -> bool:
        if self.training is None or self.settled:
            return True
        return bool(self.training.leader.machine.classify(self.weighing.held_out).all())

    @cached_property
    def _counted_trial(self) -> Counted | None:
        return Counted.of(self.training.leader.machine, self.weighing.sample) if self.training else None

    @cached_property
    def _counted(self) -> Counted | None:
        return Counted.of(self.full.leader.machine, self.full.sample)

    @cached_property
    def _counts_predict_better(self) -> bool:
        if not (leader := self.weighing.leader) or not self._counted_trial:
            return False
        if self.full.leader.machine.regular() is None:
            better = bool(leader.held_out_bits.sum() > (1 - _UNBOUNDED_LEAD) * self.acceptor_bits.sum())
        else:
            better = self.full.sample.cases is None and clearly_fewer(self.acceptor_bits, leader.held_out_bits)
        return better and self._counted is not None
