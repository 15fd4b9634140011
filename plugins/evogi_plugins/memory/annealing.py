"""Simulated annealing of a genome, with a race: most mutants are dropped after a few of the strings."""

import math
from typing import NamedTuple

import numpy as np

from evogi.inference import Work
from evogi.kernels.compile import inline, kernel, leaf
from evogi_plugins.memory import moves
from evogi_plugins.memory.cost import Logs, Pools, genome_bits, logs, string_bits
from evogi_plugins.memory.genome import (
    ACTIONS,
    MOST_MEMORIES,
    MOST_STATES,
    OTHERWISE,
    STATE_SHIFT,
    TESTED,
    THEN,
    TOPS,
    Genome,
    byte_of,
    copy,
)
from evogi_plugins.memory.moves import LIVE_ARCS, NEWEST, STATES, Room, Site, below, drop_memory, mutate
from evogi_plugins.memory.stepping import MOST_CONTEXTS, Tally, WeightedStrings, count, forget, steps_allowed

WORK_PER_STEP = 12
_STEPS_PER_MUTANT, _STEPS_PER_CONTEXT = 60, 2
"""Other work, in steps through strings."""
_FIRST_HEAT, _HEAT_GROWTH = 100, 2.5
"""The symbols after which a mutant is first compared, and the factor to each later comparison."""
_FURTHER_MOVE, _AFTER_IDLE_MOVE = 30, 85
"""Chances of one more move, in percent."""


class Schedule(NamedTuple):
    steps: int
    """How long it lasts, in steps through strings."""
    hot: float
    cold: float
    """Temperatures, in bits."""
    margin: float
    """A mutant leaves the race when it is so many bits behind on the strings so far."""
    price: float = 1.0
    """The weight of the genome's bits."""
    penalty: float = 0.0
    """The bits for each rejected string that is accepted."""
    pooled: bool = False
    """Whether only what a genome forbids can pay, and not what it makes likelier."""
    trimming: bool = False
    """Whether to seek a smaller genome that forbids as much, rather than one that predicts better."""
    room: Room = Room()


class Annealed(NamedTuple):
    genome: Genome
    bits: float
    candidates: int


class _Race(NamedTuple):
    accepted: WeightedStrings
    rejected: WeightedStrings
    heats: np.ndarray
    """The strings at which each starts, and one more."""
    shares: np.ndarray
    """Of the weight of all symbols, by the end of each heat."""
    costs: np.ndarray
    """For the parent and the mutant, after each heat: the bits of the genome, and the entropy of the strings."""
    totals: np.ndarray
    tally: Tally
    pools: Pools
    tables: Logs


_PARENT, _MUTANT = range(2)
_STEPS, _CONTEXTS, _PENALTY, _CODE, _FLOOR = range(5)


def anneal(
    genome: Genome, strings: tuple[WeightedStrings, WeightedStrings], schedule: Schedule, work: Work, seed: int
) -> Annealed:
    """The best genome on the way, without its unused parts. `strings` are the accepted and the rejected ones."""
    (accepted, rejected), width = strings, genome.arcs.shape[1]
    weights = np.cumsum(np.append(0, np.diff(accepted.bounds) * accepted.weights))
    marks = _FIRST_HEAT * _HEAT_GROWTH ** np.arange(16)
    heats = np.unique(
        [0, *np.searchsorted(accepted.bounds, marks[marks < accepted.bounds[-1] / 1.5]), len(weights) - 1]
    )
    longest = max(int(np.diff(each.bounds).max(initial=0)) for each in strings)
    race = _Race(
        accepted,
        rejected,
        heats,
        weights[heats[1:]] / weights[-1],
        np.zeros((2, len(heats), 2)),
        np.zeros(5),
        Tally.fresh(width, longest),
        Pools.fresh(width),
        logs(max(int(weights[-1]).bit_length(), 12)),
    )
    best, site = Genome.blank(width), Site.fresh(width, accepted.end, Room(*map(int, schedule.room)), seed)
    steps, hot, cold, margin, price, penalty, pooled, trimming, _ = schedule  # Numba compiles anew for other types.
    schedule = Schedule(int(steps), float(hot), float(cold), float(margin), float(price), float(penalty))
    schedule = schedule._replace(pooled=bool(pooled), trimming=bool(trimming))
    repertoire = moves.SHRINKING if schedule.trimming else moves.GROWING
    bits, candidates = _anneal((genome.clone(), best), site, race, schedule, repertoire)
    work.spent += WORK_PER_STEP * int(race.totals[_STEPS])
    return Annealed(best if math.isfinite(bits) else genome, bits, candidates)


@leaf
def _cost(genome: Genome, states: int, race: _Race, schedule: Schedule, slack: float, limit: float) -> float:
    """Infinite once it is past the limit, or seems to be more than `slack` worse than the parent."""
    tally, totals, contexts, code, size = race.tally, race.totals, 0, 0.0, 0.0
    forget(tally, int(totals[_CONTEXTS]), states)
    for heat in range(len(race.shares)):
        first, past, share = race.heats[heat], race.heats[heat + 1], race.shares[heat]
        totals[_CONTEXTS] = contexts = count(genome, race.accepted, (first, past), tally, contexts)
        totals[_STEPS] += race.accepted.bounds[past] - race.accepted.bounds[first] + _STEPS_PER_CONTEXT * contexts
        if contexts > MOST_CONTEXTS:
            return math.inf
        code, entropy, size = string_bits(tally, contexts, race.tables, race.pools, schedule.pooled)
        size += schedule.price * genome_bits(genome, tally.taken, states, race.accepted.end, race.tables)
        race.costs[_MUTANT, heat, 0], race.costs[_MUTANT, heat, 1] = size, entropy
        loss = entropy - race.costs[_PARENT, heat, 1]
        loss = 0.0 if abs(loss) < 1e-6 else loss - schedule.margin * (1 - share)
        loss = max(loss, 0.0) if schedule.trimming else loss
        if share < 1 and size - race.costs[_PARENT, heat, 0] + loss / share > slack:
            return math.inf
    bits, totals[_CODE], totals[_PENALTY] = size + max(code, totals[_FLOOR]), code, 0.0
    for string in range(len(race.rejected.weights)):
        if bits + totals[_PENALTY] >= limit:
            return math.inf
        steps = steps_allowed(genome, race.rejected, string, tally)
        totals[_STEPS] += steps + 2
        if steps == race.rejected.bounds[string + 1] - race.rejected.bounds[string]:
            totals[_PENALTY] += schedule.penalty * race.rejected.weights[string]
    return bits + totals[_PENALTY]


@inline
def _differs(genome: Genome, site: Site, live_arcs: int, states: int) -> bool:
    """Whether the mutant differs from its parent anywhere that the strings go."""
    mutant = site.genome
    for memory in range(MOST_MEMORIES):
        if genome.kinds[memory] != mutant.kinds[memory] or genome.paddings[memory] != mutant.paddings[memory]:
            return True
    for state in range(states):
        if genome.looks[state] != mutant.looks[state]:
            return True
    for row in range(live_arcs):
        state, symbol = site.live[row, 0], site.live[row, 1]
        for field in range(4):
            matters = field == OTHERWISE or mutant.arcs[state, symbol, TOPS] | genome.arcs[state, symbol, TOPS]
            if matters and genome.arcs[state, symbol, field] != mutant.arcs[state, symbol, field]:
                return True
    return False


@inline
def _adopt(site: Site, taken: np.ndarray, parent: Genome) -> None:
    """Make the mutant the parent, without the states, tests and memories that the strings did not use."""
    mutant, numbers, states, width = site.genome, site.bundle, 0, taken.shape[1]
    for state in range(site.sizes[STATES]):
        reached = False
        for symbol in range(width):
            reached |= taken[state, symbol] != 0
        numbers[state] = states if reached else -1
        states += reached
    copy(mutant, parent, 0)
    live, watched, written = 0, 0, 0
    for state in range(site.sizes[STATES]):
        new = numbers[state]
        if new < 0:
            continue
        parent.looks[new] = mutant.looks[state]
        watched |= mutant.looks[state]
        for symbol in range(width):
            sides, arcs = taken[state, symbol], mutant.arcs
            tests = sides == 3 and arcs[state, symbol, THEN] != arcs[state, symbol, OTHERWISE]
            for side in range(2):
                effect = arcs[state, symbol, side if tests else THEN if sides == 1 << THEN else OTHERWISE]
                target = numbers[effect >> STATE_SHIFT]
                parent.arcs[new, symbol, side] = effect & ACTIONS | (new if target < 0 else target) << STATE_SHIFT
                written |= effect if sides and symbol != site.end else 0
            tests &= symbol != site.end
            parent.arcs[new, symbol, TESTED] = arcs[state, symbol, TESTED] * tests
            parent.arcs[new, symbol, TOPS] = arcs[state, symbol, TOPS] * tests
            watched |= 0xFF * tests << 8 * arcs[state, symbol, TESTED]
            if sides and symbol != site.end:
                site.live[live, 0], site.live[live, 1] = new, symbol
                live += 1
    for memory in range(MOST_MEMORIES):
        if parent.kinds[memory] and not (byte_of(watched, memory) and byte_of(written, memory)):
            drop_memory(parent, states, memory)
    site.sizes[STATES], site.sizes[LIVE_ARCS] = states, max(live, 1)


@kernel
def _anneal(
    genomes: tuple[Genome, Genome], site: Site, race: _Race, schedule: Schedule, repertoire: np.ndarray
) -> tuple[float, int]:
    (parent, best), totals = genomes, race.totals
    states, live_arcs, bits, penalty, lowest, candidates = MOST_STATES, 0, math.inf, 0.0, math.inf, 0
    best_states, stale = 0, True
    while stale or totals[_STEPS] < schedule.steps:
        copy(parent, site.genome, states)
        site.sizes[STATES], site.sizes[LIVE_ARCS], site.sizes[NEWEST] = states, live_arcs, -1
        slack = math.inf
        if not stale:
            while below(site.dice, 100) < (_AFTER_IDLE_MOVE if mutate(site, repertoire) else _FURTHER_MOVE):
                pass
            totals[_STEPS] += _STEPS_PER_MUTANT
            if not _differs(parent, site, live_arcs, states):
                continue
            temperature = schedule.hot * (schedule.cold / schedule.hot) ** (totals[_STEPS] / schedule.steps)
            slack = -temperature * math.log((below(site.dice, 1 << 30) + 0.5) / (1 << 30))
        candidates += 1
        mutant_bits = _cost(site.genome, site.sizes[STATES], race, schedule, slack + penalty, bits + slack)
        if not mutant_bits < bits + slack:
            if stale:
                break
            continue
        if schedule.trimming and not totals[_FLOOR]:
            totals[_FLOOR] = totals[_CODE]
        before = site.sizes[STATES]
        _adopt(site, race.tally.taken, parent)
        states, live_arcs, bits, penalty = site.sizes[STATES], site.sizes[LIVE_ARCS], mutant_bits, totals[_PENALTY]
        for heat in range(len(race.shares)):
            for figure in range(2):
                race.costs[_PARENT, heat, figure] = race.costs[_MUTANT, heat, figure]
        if bits < lowest:
            lowest, best_states = bits, states
            copy(parent, best, states)
        # What was dropped was still paid for, so the parent is priced again.
        stale = states < before or _lost_parts(site.genome, parent, states)
    best.arcs[best_states:] = 0
    return lowest, candidates


@inline
def _lost_parts(mutant: Genome, parent: Genome, states: int) -> bool:
    for memory in range(MOST_MEMORIES):
        if mutant.kinds[memory] != parent.kinds[memory]:
            return True
    for state in range(states):
        for symbol in range(parent.arcs.shape[1]):
            if mutant.arcs[state, symbol, TOPS] != parent.arcs[state, symbol, TOPS]:
                return True
    return False
