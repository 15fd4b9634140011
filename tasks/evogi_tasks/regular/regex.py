"""The language of a regular expression."""

import functools

from pydantic import Field

from evogi.automata.dfa import Dfa
from evogi.errors import InputError
from evogi_tasks.regular.base import BALANCED, SIZE, Regular, Size


class Regex(Regular):
    """The strings that a regular expression matches whole."""

    name = "regex"
    pattern: str = Field("(a|b)*abb", description="The regular expression.")
    alphabet: str | None = Field(
        None, min_length=1, description="The symbols, side by side, as in abc. Default: those that the pattern names."
    )
    size: Size = Field(2000, description=SIZE)
    balanced: bool = Field(True, description=BALANCED)

    def target(self, seed: int) -> Dfa:
        return _compiled(self.pattern, self.alphabet)


@functools.lru_cache(4)
def _compiled(pattern: str, alphabet: str | None) -> Dfa:
    dfa = Dfa.from_regex(pattern, None if alphabet is None else tuple(dict.fromkeys(alphabet)))
    if dfa.states == 1:
        raise InputError(
            f"task.pattern={pattern[:80]} matches {'every' if dfa.accepting[0] else 'no'} string over its alphabet, "
            "so there is nothing to tell apart. Change it, or give more symbols in task.alphabet."
        )
    return dfa
