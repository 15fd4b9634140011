"""The search for factors."""

from collections.abc import Iterator
from itertools import pairwise, product
from typing import Any, NamedTuple

import numpy as np

from evogi.automata.dfa import Dfa
from evogi.automata.surprise import surprise
from evogi.inference import Work
from evogi.kernels.random import generator
from evogi.machines import Machine
from evogi.methods import Attempt, Finding, Method, Outlook, Plan
from evogi.samples.copies import agreed
from evogi.samples.sample import Sample
from evogi_plugins.factors.columns import CLOSES, GAPS, LEAST, LENGTH, ON_TIER, OPENS, OVERLAPS, SYMBOLS, Columns
from evogi_plugins.factors.machine import Design, Factor, Factors
from evogi_plugins.factors.narrowing import narrow
from evogi_plugins.factors.search import Genome, Workspace, search
from evogi_plugins.factors.trees import Cubes

_FEWEST_STRINGS, _MOST_STRINGS, _LONGEST_STRING, _MOST_SYMBOLS = 100, 2048, 128, 256
_SIMPLE_BITS = 80.0
"""A machine that fits every label in so few has nothing to gain from being taken apart."""
_RARE_BITS, _FEWEST_FOR_RARITY = 1.5, 5
"""Unless its strings were chosen for a rare verdict, over an alphabet in which a tighter DFA would cost too much.
Strings that are drawn blindly give one bit each at most."""
_NEARLY_BITS, _NARROWING_SHARE = 20.0, 0.3
_SHARE, _PROBE = 2.0, 0.25
"""The second is for a first try on labels that another machine already gives."""
_TRIAL_ROUNDS, _PATIENCE = 2, 2
_NEAR, _CLEAR_GAIN = 0.5, 2.0
"""A share of the bits that the shortest machine saves; and bits."""
_WORK_BETWEEN_LOOKS = 200_000_000
_COINCIDENT, _MOST_WITNESSES = 3, 50
"""So few strings may share more than a factor by chance. More than the second tell no more."""


class _Memo(NamedTuple):
    tries: int = 0
    stale: int = 0
    """Tries since the last gain."""
    saving: float = 0.0
    best: Any = None


class FactorSearch(Method):
    """Finds the factors and subsequences that tell the labels, however few strings show each, and combines them."""

    name = "factors"
    title = "a search for factors"
    questions = ("labels",)

    def plan(self, outlook: Outlook) -> Plan:
        """It joins once the others have had a round, and stays while its rules gain and explain much of the labels."""
        shortest, sample = outlook.best[0], outlook.sample
        memo = _Memo(*outlook.memos[0]) if outlook.memos else _Memo()
        fitting = 1 < len(sample.alphabet) <= _MOST_SYMBOLS and _usable(sample).sum() >= _FEWEST_STRINGS
        if not (fitting and outlook.round):
            return Plan(())
        if not shortest.errors and shortest.bits <= _SIMPLE_BITS and not memo.tries:
            dfa = None if len(sample.alphabet) < _FEWEST_FOR_RARITY else shortest.machine.regular()
            rare = isinstance(dfa, Dfa) and surprise(dfa, sample) > _RARE_BITS * len(sample)
            return Plan((_SHARE * rare,), hopeful=rare)
        if not memo.tries:
            return Plan((_PROBE if outlook.conclusive else _SHARE,), hopeful=outlook.conclusive)
        if memo.saving < _NEAR * max(outlook.inference.saving(shortest.machine, sample), _SIMPLE_BITS):
            return Plan((_SHARE,) * (memo.tries < _TRIAL_ROUNDS))
        hopeful = memo.stale < (_PATIENCE if shortest.errors or shortest.bits > _SIMPLE_BITS else 0)
        return Plan((_SHARE,) * (hopeful or self.name in shortest.methods), hopeful)

    def search(self, attempt: Attempt) -> Iterator[Finding]:
        """Its DFA alone is offered where that is nearly as short, since every program takes a DFA."""
        memo = _Memo(*attempt.memos[0]) if attempt.memos else _Memo()
        machine = find_factors(attempt.sample, attempt.work, attempt.seed, memo.best and Factors.from_json(memo.best))
        saving = attempt.inference.saving(machine, attempt.sample)
        stale = 0 if saving > memo.saving + _CLEAR_GAIN else memo.stale + 1
        attempt.kept.append(_Memo(memo.tries + 1, stale, saving, machine.to_json()))
        if dfa := machine.regular():
            yield Finding(dfa)
        if not dfa or dfa.bits() > machine.bits() + _NEARLY_BITS:
            yield Finding(machine)

    def extend(self, machine: Machine, attempt: Attempt) -> Machine:
        if not isinstance(machine, Factors):
            return super().extend(machine, attempt)
        return find_factors(attempt.sample, attempt.work, attempt.seed, machine)


def find_factors(sample: Sample, work: Work, seed: int, start: Factors | None = None) -> Factors:
    strings = agreed(sample)
    strings = strings.take(generator(seed, "strings").permutation(np.flatnonzero(_usable(strings)))[:_MOST_STRINGS])
    columns, uses = Columns.of(strings), np.zeros((len(sample.alphabet), 2), np.int64)
    space = Workspace(columns, Cubes.for_strings(len(strings)), uses, np.array([seed, 0]), np.zeros(1, np.int64))
    best, current, candidate, base, trial = (Genome.empty(columns) for _ in range(5))
    if start and start.alphabet == sample.alphabet:
        _load(start.design, best)
        _load(start.design, current)
    spent, whole = space.spent, work.left
    searching = int((1 - _NARROWING_SHARE) * whole)
    while True:
        search(space, best, current, (candidate, base, trial), min(searching, int(spent[0]) + _WORK_BETWEEN_LOOKS))
        if spent[0] >= searching or work.halt():
            break
    found, decided = (loose := _machine(best, space.cubes, sample.alphabet)).decisive(strings)
    needed = np.zeros((len(found), 64 * best.found.shape[1]), np.bool_)
    needed[:, : len(strings)] = found & decided & loose.right(strings)
    if not work.halt():
        witnesses = np.clip(needed.sum(axis=1) - _COINCIDENT, 0, _MOST_WITNESSES)
        narrow(space, best, (current, trial), witnesses, np.packbits(needed, 1, "little").view("<u8"), whole)
    work.spent += int(spent[0])
    return _machine(best, space.cubes, sample.alphabet)


def _usable(sample: Sample) -> np.ndarray:
    return sample.lengths <= _LONGEST_STRING


def _machine(genome: Genome, cubes: Cubes, alphabet: tuple[str, ...]) -> Factors:
    factors = []
    for row in genome.factors[: genome.size[0]].tolist():
        symbols = [alphabet[symbol] for symbol in row[SYMBOLS : SYMBOLS + row[LENGTH]]]
        cuts = [0, *(j for j in range(len(symbols)) if row[GAPS] >> j & 1), len(symbols)]
        flags: dict[str, Any] = {name: bool(row[field]) for name, field in _FLAGS.items()}
        factors.append(Factor(parts=[symbols[i:j] for i, j in pairwise(cuts)], least=row[LEAST], **flags))
    tier = [alphabet[symbol] for symbol in np.flatnonzero(genome.tier)] * any(factor.on_tier for factor in factors)
    cases = _simplified(list(cubes.accepting(len(factors))), len(factors))
    return Factors(Design(alphabet=list(alphabet), tier=tier, factors=factors, cases=cases))


def _simplified(cases: list[list[bool | None]], factors: int) -> list[list[bool | None]]:
    """The same function, without the tests that the paths of a tree only repeat."""

    def covered(some: list[list[bool | None]]) -> set[tuple[bool, ...]]:
        return {row for case in some for row in product(*([False, True] if has is None else [has] for has in case))}

    accepted = covered(cases)
    for case, i in product(cases, range(factors)):
        if covered([[*case[:i], None, *case[i + 1 :]]]) <= accepted:
            case[i] = None
    for case in list(cases):
        if covered(others := [other for other in cases if other is not case]) == accepted:
            cases = others
    return cases


def _load(design: Design, genome: Genome) -> None:
    genome.size[0], genome.tier[:] = len(design.factors), [symbol in design.tier for symbol in design.alphabet]
    for row, factor in zip(genome.factors, design.factors, strict=False):
        row[LENGTH], row[LEAST] = len(factor.symbols), factor.least
        row[GAPS] = (1 << np.cumsum(list(map(len, factor.parts)))[:-1]).sum()
        row[SYMBOLS : SYMBOLS + row[LENGTH]] = list(map(design.alphabet.index, factor.symbols))
        for name, field in _FLAGS.items():
            row[field] = getattr(factor, name)


_FLAGS = {"opens": OPENS, "closes": CLOSES, "on_tier": ON_TIER, "overlaps": OVERLAPS}
