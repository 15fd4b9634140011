"""Long strings, made by repeating stretches of short ones as the pumping lemmas do."""

from collections.abc import Iterable, Iterator
from itertools import cycle, pairwise
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from evogi.kernels.random import generator
from evogi.provers import Argument, Claim, Prover
from evogi.samples import Sample
from evogi_plugins.proofs.shrinking import least_repeats, shortened
from evogi_plugins.proofs.trials import Trials

_MOST_STRETCHES = 4
"""A regular language needs one, a context-free one two, and aⁿbⁿcⁿdⁿ four."""
_SEEDS, _LONGEST_SEED, _DRAWS, _LOOPS = 64, 40, 6000, 400
_GROWTH, _RIVALS = 3, 3


class _Pump(NamedTuple):
    pieces: tuple[bytes, ...]
    """Of int32 symbols. Every second one is repeated."""

    def string(self, repeats: int) -> np.ndarray:
        counts = cycle((1, repeats))
        return np.frombuffer(b"".join(piece * next(counts) for piece in self.pieces), np.int32)

    @classmethod
    def of(cls, pieces: Iterable[ArrayLike]) -> "_Pump":
        return cls(tuple(np.asarray(piece, np.int32).tobytes() for piece in pieces))

    @property
    def growth(self) -> int:
        return len(self.string(1)) - len(self.string(0))


class Pumping(Prover):
    """Any two machines: repeats up to four stretches of a string at once, and tries near misses. It can only refute."""

    name = "pumping"
    priority = 10
    proves = False

    def suits(self, claim: Claim) -> bool:
        return not claim.on_a_stream

    def argue(self, claim: Claim, seed: int) -> Argument:
        trials, rng = Trials(claim), generator(seed, self.name)
        given = [_affordable(sample.over(claim.alphabet)[0], trials) for sample in claim.examples]
        members: list[np.ndarray] = []
        for sample in (*trials.everything(trials.allowance // 4, _LONGEST_SEED), *given):
            if found := trials.broken(sample):
                return shortened(claim, found[0])
            accepted = sample.take(sample.lengths <= _LONGEST_SEED)
            accepted = accepted.take(claim.reference.classify(accepted) & (accepted.lengths > 0))
            rows = rng.permutation(len(accepted))[:_SEEDS]
            members += [accepted.symbols[accepted.bounds[row] : accepted.bounds[row + 1]] for row in rows]
        pumps = _staying_members(trials, sorted(members, key=len), rng), list(_loops(len(claim.alphabet), rng))
        schedule, longest = _schedule(trials.longest), 0
        for repeats in schedule:
            quota = trials.allowance // (3 * len(schedule))
            chosen = [pump for family in pumps for pump in _within(family, repeats, quota // 2, trials.longest)]
            strings = [pump.string(repeats) for pump in chosen]
            longest = max([longest, *map(len, strings)])
            if found := trials.broken(trials.sample(strings)):
                pump = next(p for p, string in zip(chosen, strings, strict=True) if np.array_equal(string, found[0]))
                return shortened(claim, _least(trials, [*pumps[0][:_RIVALS], pump], len(found[0])))
            if found := trials.broken(trials.sample([_near_miss(s, len(claim.alphabet), rng) for s in strings])):
                return shortened(claim, found[0])
        tried = f"every string up to length {trials.complete}, and on pumped ones up to length {longest:,}"
        return Argument(reason=f"The two agree on {tried}.", work=trials.spent)


def _least(trials: Trials, pumps: list[_Pump], length: int) -> np.ndarray:
    """The last pump fails at this length. One that grows in smaller steps may fail sooner."""
    for pump in pumps:
        repeats = -(-(length - len(pump.string(0))) // pump.growth)
        if pump is pumps[-1] or (repeats > 0 and trials.broken(trials.sample([pump.string(repeats)]))):
            break
    return least_repeats(trials, pump.string, repeats)


def _affordable(sample: Sample, trials: Trials) -> Sample:
    sample = sample.take(sample.lengths <= trials.longest)
    return sample.take(np.arange(0, len(sample), 1 + 8 * len(sample.symbols) // max(trials.allowance, 1)))


def _schedule(longest: int) -> list[int]:
    repeats = [2]
    while repeats[-1] * _GROWTH < longest:
        repeats.append(repeats[-1] * _GROWTH)
    return repeats


def _within(pumps: list[_Pump], repeats: int, symbols: int, longest: int) -> Iterator[_Pump]:
    """The leading ones, of which the first may overdraw."""
    for pump in pumps:
        if symbols > 0 and (length := repeats * pump.growth + len(pump.string(0))) <= longest:
            symbols -= length
            yield pump


def _staying_members(trials: Trials, members: list[np.ndarray], rng: np.random.Generator) -> list[_Pump]:
    """Ways to cut members, the shorter the likelier, whose next two strings are members too. The slowest come first."""
    drawn = []
    for share in rng.random(min(_DRAWS, trials.allowance // 400) * bool(members)):
        member = members[int(len(members) ** share) - 1]
        cuts = np.sort(rng.integers(len(member) + 1, size=2 * rng.integers(1, _MOST_STRETCHES + 1)))
        drawn.append(_Pump.of(member[first:past] for first, past in pairwise([0, *cuts, None])))
    # Cuts at random seldom take a whole short member, as aⁿbⁿcⁿdⁿ needs.
    drawn += [_each_run(member) for member in members[:_SEEDS]]
    pumps = [pump for pump in dict.fromkeys(drawn) if pump.growth]
    for repeats in (2, 3):
        stays = trials.claim.reference.classify(trials.sample([pump.string(repeats) for pump in pumps]))
        pumps = [pump for pump, kept in zip(pumps, stays, strict=True) if kept]
    return sorted({pump.string(3).tobytes(): pump for pump in pumps}.values(), key=lambda pump: pump.growth)


def _each_run(member: np.ndarray) -> _Pump:
    runs = np.split(member, np.flatnonzero(np.diff(member)) + 1)
    return _Pump.of(piece for run in runs for piece in (run[:0], run))


def _loops(symbols: int, rng: np.random.Generator) -> Iterator[_Pump]:
    """Any stretch between any two others, all of them longer as the list goes on."""
    for number in range(_LOOPS * bool(symbols)):
        most = 1 + (number // 2).bit_length()
        lengths = rng.integers((0, 1, 0), (most, most + 1, most))
        yield _Pump.of(rng.integers(symbols, size=length) for length in lengths)


def _near_miss(string: np.ndarray, symbols: int, rng: np.random.Generator) -> np.ndarray:
    """With a symbol dropped, doubled or replaced."""
    place = rng.integers(len(string))
    return np.concatenate(
        [string[:place], [[], [string[place]] * 2, [rng.integers(symbols)]][rng.integers(3)], string[place + 1 :]]
    )
