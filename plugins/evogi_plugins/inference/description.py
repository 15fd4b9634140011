"""Description length (Rissanen, 1978): the bits to write down a machine, and then a sample with its help."""

import math

import numpy as np

from evogi.automata.codes import MOST_IN_PYTHON, exception_bits
from evogi.automata.dfa import Dfa
from evogi.automata.traffic import arc_counts
from evogi.kernels.light import light_kernel
from evogi.machines import Machine
from evogi.samples.sample import POSITIVE, Sample
from evogi_plugins.inference.evidence import Evidence, evidence_of
from evogi_plugins.inference.output_bits import output_bits
from evogi_plugins.transducers.kinds import constant

AUTOMATON_PRICE = 0.85
"""The weight of the automaton's bits. Its code cannot foresee the regularities of real languages, and at full
weight the rarer parts of a language are mistaken for noise. At 0.75, memorising random labels begins to pay."""


def description_length(dfa: Machine, sample: Sample) -> float:
    """Bits for a machine, which if it is a DFA is minimised, and for the sample. Lower is better.

    If the sample has negative strings, its part is the list of strings that the DFA gets wrong. If not, it is the
    strings themselves, spelt as choices among the arcs that can lead to acceptance.
    """
    return total_bits(dfa.canonical(sample.alphabet), evidence_of(sample))


def total_bits(machine: Machine, evidence: Evidence, price: float = AUTOMATON_PRICE) -> float:
    """The judge of all kinds of machine: `description_length` for one in its canonical form."""
    if wanted := evidence.strings.outputs:
        if given := machine.translate(evidence.strings):
            return price * machine.bits() + output_bits(given, wanted)
        return price * machine.bits() + total_bits(constant(evidence.strings), evidence, price)  # It is of no help.
    sample_bits = _string_bits if evidence.positives_only else _label_bits
    return price * machine.bits() + sample_bits(machine, evidence)


def _label_bits(machine: Machine, evidence: Evidence) -> float:
    """The exceptions among accepted and among rejected strings are listed apart, as noise may be one-sided."""
    accepted, positive = machine.classify(evidence.strings), evidence.strings.labels == POSITIVE
    sides = ((accepted, ~positive), (~accepted, positive))
    overruled = 0 if evidence.votes is None else int((evidence.votes[accepted != positive] - 1).sum())
    listed = sum(_exception_bits(int(side.sum()), int((side & wrong).sum())) for side, wrong in sides)
    return listed + evidence.vote_bits * overruled


def _string_bits(machine: Machine, evidence: Evidence) -> float:
    """A rejected string is an exception, and is spelt with every symbol and the end as likely as each other."""
    strings, weights = evidence.strings, evidence.weights
    accepted = machine.classify(strings)
    rejected = weights * ~accepted
    spelling = float(rejected @ (strings.lengths + 1)) * math.log2(len(strings.alphabet) + 1)
    choices = machine.string_bits(strings if accepted.all() else strings.take(accepted), weights[accepted])
    return _exception_bits(int(weights.sum()), int(rejected.sum())) + spelling + choices


def traffic(dfa: Dfa, evidence: Evidence) -> np.ndarray:
    """How often the accepted strings take each arc and, in one more column, end in each state."""
    return arc_counts(dfa.transitions, dfa.start, evidence.strings, evidence.weights * dfa.classify(evidence.strings))


@light_kernel(lambda total, _: 0 if total <= MOST_IN_PYTHON else math.inf, of_searches=True)
def _exception_bits(total: int, exceptions: int) -> float:
    return float(exception_bits(total, exceptions))
