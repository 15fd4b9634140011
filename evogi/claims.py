"""What there is to prove."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from evogi.machines import Machine
from evogi.models.network import Network
from evogi.samples.answers import answer_bounds, renumbered
from evogi.samples.sample import POSITIVE, Sample, count_by_string


@dataclass(frozen=True)
class Claim:
    """That `machine` gives the answers of `reference` on every string of any length."""

    machine: Machine
    reference: Machine
    examples: tuple[Sample, ...] = ()
    """Strings from which to look for a counterexample. Their labels count for nothing."""
    effort: float = 1.0
    """A factor on each prover's limits, which are all counted work."""

    @cached_property
    def alphabet(self) -> tuple[str, ...]:
        """The machine's symbols, and then any others that the reference knows."""
        return tuple(dict.fromkeys(self.machine.alphabet + self.reference.alphabet))

    @property
    def on_a_stream(self) -> bool:
        """Whether the machine judges no single strings. It is then claimed to predict members laid end to end."""
        return isinstance(self.machine, Network) and self.machine.presentation.is_stream

    def broken_by(self, sample: Sample) -> np.ndarray:
        """For each string over `alphabet`, whether it is a counterexample. Both machines are run on it."""
        if self.on_a_stream:
            return np.array([self._breaks_stream(sample.take([row])) for row in range(len(sample))], np.bool_)
        ours, theirs = self.machine.translate(sample), self.reference.translate(sample)
        if ours is None or theirs is None:
            return self.machine.classify(sample) != self.reference.classify(sample)
        names = tuple(dict.fromkeys(ours.alphabet + theirs.alphabet))
        differ = renumbered(ours, names) != renumbered(theirs, names)
        return count_by_string(differ, answer_bounds(sample, ours.stepwise)) > 0

    def _breaks_stream(self, stream: Sample) -> bool:
        """A member begins wherever the first symbol follows another."""
        firsts = np.flatnonzero((stream.symbols == 0) & (np.diff(stream.symbols, prepend=1) != 0))
        if not len(firsts) or firsts[0]:
            return False
        bounds = np.append(firsts, len(stream.symbols))
        members = Sample(stream.alphabet, stream.symbols, bounds, np.full(len(firsts), POSITIVE))
        known, spelt = members.over(self.machine.alphabet)
        return bool(self.reference.classify(members).all() and not (spelt.all() and self.machine.right(known).all()))
