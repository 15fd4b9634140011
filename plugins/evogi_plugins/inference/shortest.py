"""The judge of `evogi infer`, and its choice among the DFAs that the methods find."""

import math
from collections.abc import Sequence

import numpy as np

from evogi.automata.dfa import Dfa, constant_dfa
from evogi.automata.surprise import surprise
from evogi.inference import Candidate, Work
from evogi.machines import Machine
from evogi.options import Choice, Table
from evogi.samples.answers import NO_ANSWER
from evogi.samples.sample import POSITIVE, Sample
from evogi_plugins.inference.description import total_bits
from evogi_plugins.inference.evidence import evidence_of
from evogi_plugins.inference.released import NamedSearches
from evogi_plugins.inference.repair import repair
from evogi_plugins.inference.steady import Steady
from evogi_plugins.transducers.kinds import constant

_PATIENCE = 3
_FEW_ANSWERS = 50
"""The verdict on fewer is that they are too few, so a machine that fits them misleads nobody."""
_WEAK_SAVING, _BENEFIT_OF_DOUBT = 20.0, 10.0
_NEAR_BITS, _NEAR_STATES, _TIGHTER_BITS, _TIGHTER_BY_STRING = 25.0, 1.1, 100.0, 0.5
_MOST_UNITS, _FEWEST_UNITS, _RECURRENT_WEIGHTS = 10, 4, 8192


class Shortest(NamedSearches):
    """The machine that gives the shortest description of the sample, as `evogi infer` looks for it.

    `evogi list methods` names the ways in which it is sought. See docs/infer.md.
    """

    name = "shortest"

    def guess(self, sample: Sample) -> Dfa:
        labels = evidence_of(sample).strings.labels
        accepts = 2 * np.count_nonzero(labels == POSITIVE) > len(labels)
        return constant_dfa(sample.alphabet, bool(accepts))

    def guesses(self, sample: Sample) -> list[Machine]:
        return [self.guess(sample), *([constant(evidence_of(sample).strings)] if sample.outputs else [])]

    def score(self, dfa: Machine, sample: Sample) -> tuple[float, int]:
        evidence = evidence_of(sample)
        return total_bits(dfa, evidence), int(np.count_nonzero(~dfa.right(evidence.strings)))

    def saving(self, dfa: Machine, sample: Sample) -> float:
        """At full price the description is a code, and no code shortens random labels by k bits but once in 2ᵏ."""
        evidence = evidence_of(sample).first_hand()
        return min(total_bits(guess, evidence, price=1) for guess in self.guesses(sample)) - total_bits(
            dfa, evidence, price=1
        )

    def repair(self, dfa: Dfa, sample: Sample, work: Work, seed: int, *, thorough: bool) -> Dfa:
        return repair(dfa, sample, work, seed, _PATIENCE if thorough else 0)

    def choose(self, candidates: Sequence[Candidate], sample: Sample) -> Candidate:
        """Most samples have no wrong label, so a DFA that fits them all gets the benefit of the doubt."""
        shortest = candidates[0]
        fitting = [candidate for candidate in candidates if not candidate.errors]
        close = [candidate for candidate in fitting if candidate.bits <= shortest.bits + _BENEFIT_OF_DOUBT]
        if not fitting:
            return shortest
        if fitting[0] is shortest and not any(candidate.smallest for candidate in close[1:]):
            return _tightest(fitting, sample)
        if self.saving(shortest.dfa, sample) >= _WEAK_SAVING:
            return close[0] if close else shortest
        # A sample too small to pay for any automaton cannot show that a label is wrong. But one that merely fits may
        # have learned random labels by heart, unless it is proved smallest.
        evidence = evidence_of(sample).first_hand()
        outputs = evidence.strings.outputs
        if evidence.positives_only or (outputs and np.count_nonzero(outputs.values != NO_ANSWER) < _FEW_ANSWERS):
            return fitting[0]
        return next((candidate for candidate in close if candidate.smallest), shortest)

    def narrowest(self, chosen: Candidate, rivals: Sequence[Candidate], sample: Sample) -> Candidate:
        """One that is as often right, and under which the strings themselves are far less of a coincidence."""
        if not rivals or chosen.dfa.regular() is None:
            return chosen
        strings = evidence_of(sample).strings

        def bits(candidate: Candidate) -> float:
            dfa = candidate.dfa.regular()
            able = dfa is not None and candidate.errors <= chosen.errors
            return candidate.bits - surprise(dfa, strings) if able else math.inf

        best = min(rivals, key=bits)
        return best if bits(best) + max(_TIGHTER_BITS, _TIGHTER_BY_STRING * len(strings) / 2) < bits(chosen) else chosen

    @classmethod
    def defaults(cls, choice: Choice) -> Table:
        common: dict[str, Table] = {"budget": {"seconds": 60}}
        if not choice.presentation.translates:
            common["extractor"] = {"name": "kmeans", "max_clusters": 64, "points": 10_000}
        if choice.model and not issubclass(choice.model_traits, Steady):
            return common
        hidden = min(max(math.isqrt(_RECURRENT_WEIGHTS // choice.symbols), _FEWEST_UNITS), _MOST_UNITS)
        learner = {"name": "bptt", "rate": 0.005, "batch_size": 8, "patience": 0}
        return common | {"model": {"name": Steady.name, "hidden": hidden}, "learner": learner}


def _tightest(fitting: Sequence[Candidate], sample: Sample) -> Candidate:
    """Of DFAs that fit and are nearly as short as the first, one that spells the accepted strings far more briefly.

    Two states that no label tells apart are merged for a few bits, even if quite different symbols follow them.
    """
    first, evidence = fitting[0], evidence_of(sample)
    near = [c for c in fitting if c.bits <= first.bits + _NEAR_BITS and c.dfa.states <= _NEAR_STATES * first.dfa.states]
    if evidence.positives_only or all(candidate.dfa.states <= first.dfa.states for candidate in near):
        return first
    accepted = evidence.take(evidence.strings.labels == POSITIVE)
    bits = [candidate.dfa.string_bits(accepted.strings, accepted.weights) for candidate in near]
    needed = min(bits) + max(_TIGHTER_BITS, _TIGHTER_BY_STRING * len(accepted.weights))
    return next(candidate for candidate, spent in zip(near, bits, strict=True) if spent < needed)
