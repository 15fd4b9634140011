"""Signs that a sample's outputs or classes come from something else than its shortest machine.

The thresholds were set on the tuning samples of benchmarks/outputs.py.
"""

import math
from collections.abc import Iterator
from functools import cached_property
from typing import ClassVar, cast

import numpy as np

from evogi.engine.doubts import GROWING, Diagnostics
from evogi.engine.features import arcs_taken
from evogi.engine.independence import Association, strongest_association, strongest_stepwise_association
from evogi.machines.base import Need
from evogi.samples.answers import NO_ANSWER, answer_bounds, wrong_answers
from evogi.samples.copies import first_copies, in_majority
from evogi.samples.sample import Outputs

_MOST_LONE, _MOST_GUESSED = 0.05, 0.02
_USUAL_LENGTH = 20
"""A long trace counts as several of this length."""
_MOST_NOISE, _DEVIATIONS = 0.2, 2.0
_FEWEST_STATES = 4
_LATE, _LATER, _LAST = 0.5, 0.75, 0.9
"""As shares of the length of the long strings."""
_FEW_ANSWERS, _TOO_FEW_ANSWERS = 30, 4
_SPARE_STEPS = 3


class OutputDiagnostics(Diagnostics):
    """Here an exception is one answer, and not a whole string."""

    judged: ClassVar[str] = "answers"

    def doubts(self) -> Iterator[str]:
        if self.growing:
            yield GROWING.replace("The language may not be regular", "No finite machine may give such answers")
        elif (fewest := min((need.answers for need in self._needs), default=math.inf)) <= _TOO_FEW_ANSWERS:
            yield f"One of its states is needed for only {fewest} of the answers, so rarer ones may be missing."
        if (share := self._lone_share()) > _MOST_LONE:
            yield f"About {min(share, 1):.0%} of fresh strings will need an arc that the sample does not show."
        if (share := self._machine.guesses(self._different).mean()) > _MOST_GUESSED:
            yield f"{share:.0%} of the strings take an arc that is a guess, as another fits the sample as well."
        if self._wrong.any():
            yield from self.of_labels()
            yield from self._of_erratic_answers()

    @cached_property
    def growing(self) -> bool:
        """A counter or a stack shows as ever more states, the last of which is needed late.

        A random machine of n states needs about log n steps to reach any of them, and as many to tell it from the rest.
        """
        sample, states = self._different, self._machine.sizes().get("states", 0)
        if states < _FEWEST_STATES:
            return False
        span, bases = np.quantile(sample.lengths, 0.95), (len(sample.alphabet), len(self._wanted.alphabet))
        usual = _SPARE_STEPS + sum(math.log(states, max(base, 2)) for base in bases)
        return self.outgrown or any(
            length >= min(_LAST * span, max(usual, span * (_LATE if answers <= _FEW_ANSWERS else _LATER)))
            for answers, length in self._needs
        )

    @cached_property
    def _needs(self) -> list[Need]:
        return self._machine.needs(self._different)

    def _lone_share(self) -> float:
        """By Good and Turing, from the arcs that are taken once."""
        sample = self._different
        if (states := self._machine.control_states(sample)) is None or not len(states):
            return 0.0
        strings = max(len(sample), len(states) / _USUAL_LENGTH if self._wanted.stepwise else 0)
        return np.count_nonzero(np.bincount(arcs_taken(sample, states)) == 1) / strings

    def _of_erratic_answers(self) -> Iterator[str]:
        """Noise may strike one answer more than another, but an answer that is often wrong is not determined."""
        counts, wrong = np.bincount(self._given.values + 1), np.bincount(self._given.values + 1, self._wrong)
        excess = wrong - _MOST_NOISE * counts - _DEVIATIONS * np.sqrt(_MOST_NOISE * (1 - _MOST_NOISE) * counts)
        if excess[worst := int(excess.argmax())] > 0:
            answer = repr(self._given.alphabet[worst - 1][:40]) if worst else "nothing"
            share = wrong[worst] / counts[worst]
            yield f"Where it answers {answer}, {share:.0%} of the sample differs, so the inputs may not decide that."

    def _association(self, rng: np.random.Generator) -> Association:
        test = strongest_stepwise_association if self._wanted.stepwise else strongest_association
        return test(self._machine, self._different, rng)

    def _expected_conflicts(self) -> float:
        sample = self.full.sample
        copies = first_copies(sample)
        answers = np.diff(answer_bounds(sample, self._wanted.stepwise))[np.bincount(copies)[copies] > 1].sum()
        return float(answers * self._wrong.mean() * in_majority(sample).all())

    @property
    def _wanted(self) -> Outputs:
        return cast(Outputs, self._different.outputs)

    @cached_property
    def _given(self) -> Outputs:
        nothing = Outputs((), np.full(len(self._wanted.values), NO_ANSWER), self._wanted.stepwise)
        return self._machine.translate(self._different) or nothing

    @cached_property
    def _wrong(self) -> np.ndarray:
        return wrong_answers(self._given, self._wanted)

    @cached_property
    def _disputed(self) -> int:
        if self.training is None:
            return 0
        second = self.training.leader.machine.translate(self._different)
        return int(np.count_nonzero(wrong_answers(second, self._wanted) != self._wrong))
