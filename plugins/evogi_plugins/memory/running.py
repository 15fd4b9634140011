"""A machine with memory at work."""

from typing import NamedTuple, Self

import numpy as np

from evogi.errors import InputError
from evogi.kernels.compile import inline, leaf
from evogi.kernels.light import light_kernel
from evogi.samples.sample import Sample
from evogi_plugins.memory.rules import SIGNS, Design

SURE_LENGTH = 20_000
"""A machine that guesses may take as many steps on a string as one guess at every place of so long a string takes."""

_COUNTER, _STACK, _QUEUE = range(3)
_ANY, _READ = -2, -1
_DEEPEST = 255
_CLEAR, _ADD, _POP, _PUSH = range(4)
_HEAD, _TAIL, _SOLID, _TOP = range(4)
"""A counter is its tail. A stack's head is its top cell, and a cell is never used again, so that a guess is undone
by putting the registers back. A queue holds only padding from `_SOLID` on; a stack has its depth there."""
ACCEPTED, GUESS_PLACE, GUESS_RULE = range(3)
"""Of a string's outcome. The guess is the first that accepts or, failing that, lasts longest; or -1."""
STATE, RULE, COLUMN, CONTEXT, OPTIONS, FINE_CONTEXT = range(6)
"""Of a step. Its context stands for its state and open options. The fine one adds how full each memory is."""


class Program(NamedTuple):
    """A design as tables. Their columns are the symbols, the end, and the guess."""

    kinds: np.ndarray
    paddings: np.ndarray
    starts: np.ndarray
    """Where the rules of each state and column start in `listed`."""
    listed: np.ndarray
    tests: np.ndarray
    """By rule and memory: _ANY, _READ, or a row of `shows`."""
    shows: np.ndarray
    actions: np.ndarray
    targets: np.ndarray
    end: int
    guesses: int
    """How many rules are for a guess."""

    @classmethod
    def of(cls, design: Design) -> Self:
        end, shape = len(design.alphabet), (len(design.rules), len(design.memories))
        codes = {None: 0} | {symbol: code for code, symbol in enumerate(design.alphabet, 1)}
        kinds = np.array([("counter", "stack", "queue").index(memory.type) for memory in design.memories], np.int64)
        shows = np.zeros((sum(len(rule.tests) for rule in design.rules), end + len(SIGNS)), np.bool_)
        tests, actions, row = np.full(shape, _ANY), np.zeros((*shape, 4), np.int64), 0
        cells: list[tuple[int, int]] = []
        for number, rule in enumerate(design.rules):
            columns = [codes[symbol] - 1 for symbol in rule.read] or [end + (rule.on == "guess")]
            cells += ((rule.state * (end + 2) + column, number) for column in columns)
            for test in rule.tests:
                code = SIGNS.index if kinds[test.memory] == _COUNTER else codes.__getitem__
                shows[row, [code(top) for top in test.shows]] = True
                tests[number, test.memory], row = _READ if test.shows_read else row, row + 1
            for action in rule.actions:
                pushed = _READ if action.push_read else codes[action.push]
                actions[number, action.memory] = action.clear, action.add, action.pop, pushed
        places, listed = np.array(sorted(cells), np.int64).reshape(-1, 2).T.copy()
        starts = np.searchsorted(places, np.arange(design.states * (end + 2) + 1))
        paddings = np.array([codes[memory.padding] for memory in design.memories], np.int64)
        targets = np.array([rule.target for rule in design.rules], np.int64)
        guesses = sum(rule.on == "guess" for rule in design.rules)
        return cls(kinds, paddings, starts, listed, tests, shows, actions, targets, end, guesses)

    def outcomes(self, sample: Sample) -> np.ndarray:
        """A row for each string of a sample over its alphabet."""
        found = np.empty((len(sample), 3), np.int64)
        if (done := _run(self, (sample.symbols, sample.bounds), _Space.of(self, sample), found)) < len(sample):
            raise InputError(
                f"The machine must guess, and a string of {sample.lengths[done]:,} symbols leaves it too many "
                f"guesses to try. It can do any string of up to {SURE_LENGTH:,} symbols."
            )
        return found

    def steps(self, sample: Sample, outcomes: np.ndarray) -> np.ndarray:
        """For each string, a row for each symbol, for the guess if it makes any, and for the end. -1 once it fails."""
        found = np.full((len(sample.symbols) + len(sample) * (1 + bool(self.guesses)), 6), -1)
        _trace(self, (sample.symbols, sample.bounds), _Space.of(self, sample), outcomes, found)
        return found


class _Space(NamedTuple):
    registers: np.ndarray
    saved: np.ndarray
    cells: np.ndarray
    """By memory and cell: a symbol, and for a stack the cell below."""

    @classmethod
    def of(cls, program: Program, sample: Sample) -> Self:
        registers = np.zeros((len(program.kinds), 4), np.int64)
        room = int(sample.lengths.max(initial=0)) + 3
        return cls(registers, registers.copy(), np.zeros((len(registers), room, 2), np.int32))


@inline
def _holds(program: Program, registers: np.ndarray, rule: int, column: int) -> bool:
    for memory in range(len(registers)):
        test, top = program.tests[rule, memory], registers[memory, _TOP]
        if test != _ANY and not (top == column + 1 if test == _READ else program.shows[test, top]):
            return False
    return True


@inline
def _rule_for(program: Program, registers: np.ndarray, state: int, column: int) -> int:
    cell = state * (program.end + 2) + column
    for place in range(program.starts[cell], program.starts[cell + 1]):
        if _holds(program, registers, program.listed[place], column):
            return program.listed[place]
    return -1


@leaf
def _follow(program: Program, space: _Space, rule: int, column: int) -> int:
    """Do what a rule says, and return its target."""
    registers, cells, actions = space.registers, space.cells, program.actions
    for memory in range(len(registers)):
        head, tail, solid = registers[memory, _HEAD], registers[memory, _TAIL], registers[memory, _SOLID]
        clears, pops, pushed = actions[rule, memory, _CLEAR], actions[rule, memory, _POP], actions[rule, memory, _PUSH]
        pushed = column + 1 if pushed == _READ else pushed
        if program.kinds[memory] == _COUNTER:
            tail = tail * (1 - clears) + actions[rule, memory, _ADD]
            top = (tail > 0) + 2 * (tail < 0)
        elif program.kinds[memory] == _STACK:
            head = 0 if clears else cells[memory, head, 1] if pops else head
            solid = max(solid - pops, 0) * (1 - clears)
            if pushed and (head or pushed != program.paddings[memory]):
                cells[memory, tail + 1, 0], cells[memory, tail + 1, 1] = pushed, head
                head, tail, solid = tail + 1, tail + 1, solid + 1
            top = cells[memory, head, 0]
        else:
            head = tail if clears else min(head + pops, tail)
            if pushed:
                cells[memory, tail, 0], tail = pushed, tail + 1
                solid = solid if pushed == program.paddings[memory] else tail
            top = cells[memory, head, 0] if head < solid else 0
        registers[memory, _HEAD], registers[memory, _TAIL] = head, tail
        registers[memory, _SOLID], registers[memory, _TOP] = solid, top
    return program.targets[rule]


@inline
def _assign(target: np.ndarray, source: np.ndarray, factor: int) -> None:
    for memory in range(len(target)):
        for register in range(4):
            target[memory, register] = source[memory, register] * factor


@leaf
def _finish(program: Program, space: _Space, state: int, symbols: np.ndarray, first: int, past: int) -> int:
    """The position at which it fails, which is past + 1 if it accepts."""
    for position in range(first, past):
        rule = _rule_for(program, space.registers, state, symbols[position])
        if rule < 0:
            return position
        state = _follow(program, space, rule, np.int64(symbols[position]))  # type: ignore[arg-type]
    return past + (_rule_for(program, space.registers, state, program.end) >= 0)


def _accesses(program: Program, strings: tuple[np.ndarray, np.ndarray], *_: object) -> float:
    """A guess at any place may read all the rest, but most fail soon."""
    lengths = np.diff(strings[1]) + 1.0
    return (10 + 25 * len(program.kinds)) * (lengths * (1 + program.guesses * (1 + lengths / 16))).sum()


@light_kernel(_accesses)
def _run(program: Program, strings: tuple[np.ndarray, np.ndarray], space: _Space, outcomes: np.ndarray) -> int:
    """Returns the number of strings that were done within the limit."""
    (symbols, bounds), column, start = strings, program.end + 1, program.end * 0
    for string in range(len(outcomes)):
        first, past, state = bounds[string], bounds[string + 1], start
        _assign(space.registers, space.registers, 0)
        reached, longest, place, guess = first, -1, -1, -1
        allowance = program.guesses * (SURE_LENGTH + 2) ** 2 // 2 + 8 * program.guesses * (past - first)
        if not program.guesses:
            reached = _finish(program, space, state, symbols, first, past)
        for position in range(first, past + 1 if program.guesses else first):
            cell = state * (program.end + 2) + column
            for rule in program.listed[program.starts[cell] : program.starts[cell + 1]]:
                if reached <= past and _holds(program, space.registers, rule, column):
                    _assign(space.saved, space.registers, 1)
                    got = _finish(program, space, _follow(program, space, rule, column), symbols, position, past)
                    _assign(space.registers, space.saved, 1)
                    allowance -= got - position
                    if got > past or got - position > longest:
                        reached, longest, place, guess = got, got - position, position - first, rule
            if reached > past:
                break
            if allowance < 0:
                return string
            rule = _rule_for(program, space.registers, state, symbols[position]) if position < past else -1
            if rule < 0:
                break
            state = _follow(program, space, rule, np.int64(symbols[position]))  # type: ignore[arg-type]
        outcomes[string, ACCEPTED] = reached > past
        outcomes[string, GUESS_PLACE], outcomes[string, GUESS_RULE] = place, guess
    return len(outcomes)


@light_kernel(lambda program, strings, *_: (100 + 25 * program.end) * (len(strings[0]) + len(strings[1])))
def _trace(
    program: Program, strings: tuple[np.ndarray, np.ndarray], space: _Space, outcomes: np.ndarray, steps: np.ndarray
) -> None:
    (symbols, bounds), extra, end = strings, 1 + (program.guesses > 0), program.end
    for string in range(len(outcomes)):
        _assign(space.registers, space.registers, 0)
        state, position, to_guess = 0, bounds[string], program.guesses > 0
        for step in range(bounds[string] + extra * string, bounds[string + 1] + extra * (string + 1)):
            context, options = np.uint64(2 * state + to_guess), 0
            for option in range(end + 1 - to_guess):
                if _rule_for(program, space.registers, state, option) >= 0:
                    context, options = _mixed(context, option), options + 1
            cell = state * (end + 2) + end + 1
            for option in program.listed[program.starts[cell] : program.starts[cell + 1]]:
                if to_guess and _holds(program, space.registers, option, end + 1):
                    context, options = _mixed(context, end + 1 + option), options + 1
            if to_guess and position - bounds[string] == outcomes[string, GUESS_PLACE]:
                column, rule, to_guess = end + 1, outcomes[string, GUESS_RULE], False
            else:
                column = symbols[position] if position < bounds[string + 1] else end
                rule = -1 if column == end and to_guess else _rule_for(program, space.registers, state, column)
                position += 1
            steps[step, STATE], steps[step, RULE], steps[step, COLUMN] = state, rule, column
            steps[step, CONTEXT], steps[step, OPTIONS] = context >> np.uint64(33), options
            steps[step, FINE_CONTEXT] = _fullness(program, space.registers, context) >> np.uint64(1)
            if rule < 0 or column == end:
                break
            state = _follow(program, space, rule, column)


@inline
def _fullness(program: Program, registers: np.ndarray, digest: np.uint64) -> np.uint64:
    for memory in range(len(registers)):
        depth = registers[memory, _TAIL] - registers[memory, _HEAD]
        depth = registers[memory, _SOLID] if program.kinds[memory] == _STACK else depth
        digest = _mixed(digest, min(max(depth, -_DEEPEST), _DEEPEST) + _DEEPEST)
    return digest


@inline
def _mixed(digest: np.uint64, number: int) -> np.uint64:
    return ((digest ^ digest >> np.uint64(29)) + np.uint64(1_000_003 * (number + 1))) * np.uint64(0x9E3779B97F4A7C15)
