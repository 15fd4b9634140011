"""The parts of a machine with memory, as machine.json holds them."""

from typing import Literal, Self

from pydantic import BaseModel, ConfigDict, Field, model_validator

MOST_MEMORIES, MOST_RULES, MOST_CELLS = 16, 10_000, 10_000_000
"""The last limits the states, and the tests, times the symbols."""
SIGNS = ("zero", "positive", "negative")
"""What a counter shows."""


class _Part(BaseModel):
    model_config = ConfigDict(extra="forbid", frozen=True, defer_build=True)


class Memory(_Part):
    type: Literal["counter", "stack", "queue"]
    padding: str | None = None
    """A stack or a queue counts as empty while it holds nothing but this symbol."""


class Test(_Part):
    """A stack shows its top, a queue its front, and either of them None if it is empty."""

    memory: int = Field(ge=0)
    shows: list[str | None] = []
    shows_read: bool = False
    """In place of `shows`: it must show the symbol that is being read."""


class Action(_Part):
    """Its parts are done in this order. To pop an empty memory does nothing."""

    memory: int = Field(ge=0)
    clear: bool = False
    add: int = Field(0, ge=-(10**6), le=10**6)
    pop: bool = False
    push: str | None = None
    push_read: bool = False


class Rule(_Part):
    """Of a state's rules for a symbol, the first whose tests hold is followed. A rule for the end accepts."""

    state: int = Field(ge=0, le=MOST_RULES)
    on: Literal["symbol", "end", "guess"] = "symbol"
    read: list[str] = []
    tests: list[Test] = []
    actions: list[Action] = []
    target: int = Field(0, ge=0, le=MOST_RULES)


class Design(_Part):
    """It starts in state 0 with empty memories. If it has rules to guess by, it follows just one, once, in a string."""

    model_config = ConfigDict(extra="ignore")

    alphabet: list[str]
    memories: list[Memory] = Field(max_length=MOST_MEMORIES)
    rules: list[Rule] = Field(max_length=MOST_RULES)

    @property
    def states(self) -> int:
        return max((max(rule.state, rule.target) for rule in self.rules), default=0) + 1

    @property
    def guesses(self) -> bool:
        return any(rule.on == "guess" for rule in self.rules)

    def stored(self, memory: int) -> set[str]:
        """The symbols that a memory may come to hold."""
        actions = ((rule, action) for rule in self.rules for action in rule.actions if action.memory == memory)
        return {top for rule, action in actions for top in (rule.read if action.push_read else [action.push]) if top}

    @model_validator(mode="after")
    def _check(self) -> Self:
        symbols = set(self.alphabet)
        if len(symbols) < len(self.alphabet) or "" in symbols:
            raise ValueError("the symbols of the alphabet must be distinct, and none of them empty")
        if (self.states + sum(len(rule.tests) for rule in self.rules)) * (len(symbols) + 2) > MOST_CELLS:
            raise ValueError(f"its states and tests, times its symbols, pass the limit of {MOST_CELLS:,}")
        for number, memory in enumerate(self.memories):
            if memory.padding is not None and (memory.type == "counter" or memory.padding not in symbols):
                raise ValueError(f"memory {number} can be padded only if it stores symbols, and only with a symbol")
        for number, rule in enumerate(self.rules):
            if fault := self._fault(rule, symbols):
                raise ValueError(f"rule {number} {fault}")
        return self

    def _fault(self, rule: Rule, symbols: set[str]) -> str | None:
        reads = rule.on == "symbol"
        if bool(rule.read) != reads or not symbols.issuperset(rule.read):
            return "must read symbols of the alphabet, unless it is for the end or a guess"
        if len(set(rule.read)) < len(rule.read):
            return "reads a symbol twice"
        for numbers in ([test.memory for test in rule.tests], [action.memory for action in rule.actions]):
            if len(set(numbers)) < len(numbers) or max(numbers, default=-1) >= len(self.memories):
                return "names a memory twice, or one that is not there"
        for test in rule.tests:
            counts = self.memories[test.memory].type == "counter"
            known = all(top in SIGNS if counts else top is None or top in symbols for top in test.shows)
            if not known or bool(test.shows) == test.shows_read or (test.shows_read and (counts or not reads)):
                return f"tests memory {test.memory} for something that it cannot show"
        for action in rule.actions:
            counts, pushes = self.memories[action.memory].type == "counter", action.push is not None
            suits = not (action.pop or pushes or action.push_read) if counts else not action.add
            if not suits or (pushes and action.push not in symbols) or (action.push_read and (pushes or not reads)):
                return f"does something to memory {action.memory} that it cannot do"
        return None
