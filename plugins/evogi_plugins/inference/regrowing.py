"""State merging for sparse samples: cut a random share of a partial DFA's arcs, and let a beam decide them again.

An early merge is made on a few labels. When it is decided again, all the strings that later merges have brought to it
have their say. So a search that went wrong need not start over.
"""

import math
from dataclasses import asdict, dataclass, field
from typing import NamedTuple, Self

import numpy as np

from evogi.automata.dfa import Dfa
from evogi.methods import Attempt, Finding, Method, Outlook, Plan
from evogi_plugins.inference.beam import Beam, BeamSettings, Partial
from evogi_plugins.inference.evidence import evidence_of

_FEWEST_STRINGS, _MOST_CELLS = 300, 20_000_000
"""Symbols in the sample times the cells of a row."""
_SHARES = (2.0, 2.0)
_APPROXIMATED, _SUPPORT = 0.25, 6.0
"""A machine approximates a sample if it saves this share of the bits, and explains it if also so many times its own."""
_LENIENT, _STRICT = 8.0, 20.0
"""The bits that a label costs if it disagrees. At first a few labels veto a weak merge, while a strong one survives the
strings that an earlier mistake has led astray. But that also gives up labels which one more state would fit."""
_FEW_ERRORS = 0.004
"""A DFA that is wrong on no more than this share of the strings is gone over again, strictly."""
_CUTS = (0.05, 0.35)
"""The range of the share of the arcs that a try cuts."""
_WIDEST, _WIDER_EVERY = 16, 2
"""After a gain the beam holds one partial DFA. It is doubled every so many tries, as many tries do more than width."""
_BITS_IN_BEAM = 20_000
"""The most for the width times the saving. Where much is saved the choices are clear, and each is dear to undo."""
_BONUS, _TAKEOFF = 1.0, 100.0
"""Once so many bits are saved, the bonus would only breed needless states."""
_TEMPERATURE = 3.0
"""A result that is so many bits worse is taken half of the time."""
_GAIN, _GAIN_SHARE = 30.0, 0.005
"""Luck gives less than so many bits, and less than this share of the saving is a finishing touch."""
_SETTLED, _BETTER = 12, 1.0003
"""Tries without a whole DFA that is better by this factor, after which it is taken for the answer."""
_WORK_IF_APPROXIMATED, _WORK_IF_BLIND, _WORK_IF_PROMISING = 20_000, 100_000, 300_000
"""What one search may spend without a gain, for each string and each unit of the inference's patience."""
_MOST_STRINGS_BLIND = 6000
"""In a larger sample the first merges pay at once, if any do."""


@dataclass
class Chain:
    """Where one search stands. This is its memo."""

    moves: list[list[int]] = field(default_factory=list)
    saving: float = 0.0
    """At the last gain."""
    idle_work: int = 0
    idle_tries: int = 0
    whole_bits: float | None = None
    """The score of the best DFA that has an arc for every string."""
    whole_tries: int = 0
    """Since that was found."""
    conflict_bits: float = _LENIENT

    @property
    def settled(self) -> bool:
        return self.whole_tries >= _SETTLED

    @property
    def settings(self) -> BeamSettings:
        widest = min(_WIDEST if self.whole_bits is None else _WIDEST // 4, int(_BITS_IN_BEAM / (self.saving + 1)) or 1)
        width = min(1 << self.idle_tries // _WIDER_EVERY, widest)
        return BeamSettings(width, _BONUS if self.saving < _TAKEOFF else 0.0)

    def note(self, partial: Partial, whole: Partial | None, work: int) -> bool:
        """Record a try. Return whether its whole DFA is the best so far."""
        self.idle_work, self.idle_tries = self.idle_work + work, self.idle_tries + 1
        if partial.bits > self.saving + max(_GAIN, _GAIN_SHARE * self.saving):
            self.saving, self.idle_work, self.idle_tries = partial.bits, 0, 0
        if whole and whole.bits > _GAIN and (self.whole_bits is None or whole.bits > self.whole_bits * _BETTER):
            self.whole_bits, self.whole_tries = whole.bits, 0
            return True
        self.whole_tries += self.whole_bits is not None
        return False


class _Prospects(NamedTuple):
    """What the best machine so far leaves to be found."""

    strings: int
    patience: int
    approximated: bool
    explained: bool

    @classmethod
    def of(cls, outlook: Outlook) -> Self:
        inference, sample, best = outlook.inference, outlook.sample, outlook.best[0]
        saving = inference.saving(best.machine, sample)
        approximated = saving >= _APPROXIMATED * (best.bits + saving)
        explained = approximated and saving >= _SUPPORT * best.machine.bits()
        return cls(len(evidence_of(sample).strings), inference.patience, approximated, explained)

    def rule_out(self, chain: Chain) -> bool:
        """Until merges begin to pay, a large DFA looks just like random labels. So those too get a fair try."""
        if self.approximated:
            work = _WORK_IF_APPROXIMATED * self.strings
        elif chain.saving > _GAIN:
            work = _WORK_IF_PROMISING * self.strings
        else:
            work = _WORK_IF_BLIND * min(self.strings, _MOST_STRINGS_BLIND)
        return chain.idle_work > work * self.patience


class Regrowing(Method):
    """Beam search over state merges, which cuts arcs and decides them again. For large DFAs and few strings."""

    name = "beam"
    title = "beam search over state merges"
    questions = ("labels",)

    def plan(self, outlook: Outlook) -> Plan:
        """Greedy merging has the first round, and is enough for most samples."""
        sample, chains = outlook.sample, [Chain(**memo) for memo in outlook.memos]
        if not outlook.round or outlook.resampled or len(sample.symbols) * (len(sample.alphabet) + 2) > _MOST_CELLS:
            return Plan(())
        evidence = evidence_of(sample)
        if evidence.positives_only or len(evidence.strings) < _FEWEST_STRINGS or any(c.settled for c in chains):
            return Plan(())
        leader, prospects = outlook.best[0], _Prospects.of(outlook)
        if prospects.explained and self.name not in leader.methods:
            return Plan(())
        return Plan(()) if chains and all(map(prospects.rule_out, chains)) else Plan(_SHARES, hopeful=True)

    def search(self, attempt: Attempt) -> list[Finding]:
        evidence, work, rng = evidence_of(attempt.sample), attempt.work, np.random.default_rng(attempt.seed)
        chain, prospects = _resumed(attempt), _Prospects.of(attempt)
        dfa, found = next(old.machine for old in attempt.best if isinstance(old.machine, Dfa)), []
        while True:
            beam = Beam(evidence, work, chain.conflict_bits)
            if partial := _regrown(beam, chain, _start(beam, chain, dfa), rng, prospects):
                found.append(Finding(dfa := beam.dfa_of(partial)))
            if chain.conflict_bits == _STRICT or not (chain.settled or prospects.rule_out(chain)):
                break
            if not 0 < attempt.inference.score(dfa, attempt.sample)[1] <= _FEW_ERRORS * len(evidence.strings):
                break
            chain = Chain(chain.moves, chain.saving, conflict_bits=_STRICT)
        attempt.kept.append(asdict(chain))
        return found


def _resumed(attempt: Attempt) -> Chain:
    """The search's own chain, unless the other is well ahead."""
    chains = [Chain(**memo) for memo in attempt.memos] or [Chain()]
    own, ahead = chains[attempt.number % len(chains)], max(chains, key=lambda chain: chain.saving)
    return ahead if ahead.saving > own.saving + _GAIN else own


def _start(beam: Beam, chain: Chain, dfa: Dfa) -> Partial:
    """Where the chain stands, unless the best DFA of all the methods is better."""
    starts = [np.array(chain.moves, np.int32).reshape(-1, 2)]
    starts += [beam.moves_of(dfa)] if dfa.states <= beam.most_states else []
    return max(map(beam.scored, starts), key=lambda start: start.bits + chain.settings.bonus * start.states)


def _regrown(
    beam: Beam, chain: Chain, current: Partial, rng: np.random.Generator, prospects: _Prospects
) -> Partial | None:
    """Advance the chain. Return its best whole DFA if that is new, or else the partial one after a gain."""
    found, saving, work = None, chain.saving, beam.work
    while work.left and not chain.settled and not prospects.rule_out(chain):
        spent, settings, share = work.spent, chain.settings, math.exp(rng.uniform(*np.log(_CUTS)))
        aimed = chain.conflict_bits == _STRICT and chain.whole_tries % 2 == 0
        moves = beam.cut_at_error(current, rng) if aimed else beam.cut(current, share, rng)
        partial, whole = beam.grown(moves, settings, rng)
        lead = partial.bits - current.bits + settings.bonus * (partial.states - current.states)
        if lead > _TEMPERATURE * math.log2(1 - rng.random()):
            current = partial
        found = whole if chain.note(partial, whole, work.spent - spent) else found
    chain.moves = current.moves.tolist()
    return found or (current if chain.saving > saving else None)
