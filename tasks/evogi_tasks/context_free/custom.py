"""The user's own context-free grammar."""

from functools import cached_property

from pydantic import Field

from evogi.automata.grammar import Grammar
from evogi.automata.grammar_file import read_grammar
from evogi.automata.grammar_words import Splitting
from evogi_tasks.context_free.base import ContextFree
from evogi_tasks.paths import DataFile


class Cfg(ContextFree):
    """The language of any context-free grammar, from a text file.

    The first rule's left side is the start symbol, and whatever has no rule is a terminal:

        # Sums
        S -> S + T | T
        T -> a | ( S )
    """

    name = "cfg"
    path: DataFile = Field(None, description="The grammar file. Default: the sums above.")
    split: Splitting = Field("auto", description="Whether abc without quotes is three characters or one word.")

    @cached_property
    def grammar(self) -> Grammar:
        if self.path is None:
            return Grammar.of("()+a", "ST", [("S", "S+T"), ("S", "T"), ("T", "a"), ("T", "(S)")])
        return read_grammar(self.path, self.split)
