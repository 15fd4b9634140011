"""A context-free grammar as people type it: which lines make up each rule, and whether the rules make sense."""

import logging
import math
import re
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

from evogi.automata.grammar import MAX_SIZE, Grammar
from evogi.automata.grammar_words import NAME, Splitting, Vocabulary, Word, Words
from evogi.errors import printable
from evogi.samples.readers.source import Source, load, place, quote
from evogi.samples.text import composed

MAX_CHARACTERS = 200_000
MAX_TERMINALS = 256

_ARROW, _WEAK_ARROW = r"--?>|==?>|::=|[→⟶⇒]", r":=|[:=]"
_NUMBERING = r"(?:\(?\d{1,4}[.)]\s*|[-*•]\s+)?"
_COMMENT = ("#", "//", "%", "```")
_TERMINATORS = (";", ".", ",")

logger = logging.getLogger(__name__)


@dataclass
class _Statement:
    left: str
    line: int
    lines: list[tuple[int, str]]
    """The right side, which may go on over several numbered lines."""


def read_grammar(path: str | Path, splitting: Splitting = "auto") -> Grammar:
    """The grammar in a text file, as docs/grammars.md specifies it. It has at least one string that is not empty."""
    source = load(Path(path))
    if sum(map(len, source.lines)) > MAX_CHARACTERS:
        raise source.error(None, f"the file has more characters than a grammar's limit of {MAX_CHARACTERS:,}.")
    statements = _statements(source)
    vocabulary = Vocabulary(source, [statement.left for statement in statements])
    sides = [_words(statement, vocabulary) for statement in statements]
    if all(side and side[-1].bare and side[-1].text.endswith(_TERMINATORS) for side in sides):
        sides = [[*side[:-1], side[-1]._replace(text=side[-1].text[:-1])] for side in sides]
    rules: list[tuple[str, Words]] = []
    size = 0
    for statement, alternatives in zip(statements, vocabulary.alternatives(sides, splitting), strict=True):
        rules += [(statement.left, right) for right in alternatives]
        if (size := size + sum(1 + len(right) for right in alternatives)) > MAX_SIZE:
            raise source.error(statement.line, f"here the rules pass the limit of {MAX_SIZE:,} symbols.")
    return _useful(_grammar(source, rules), source, statements)


def _statements(source: Source) -> list[_Statement]:
    lines = [(number, composed(line.strip())) for number, line in source.filled()]
    lines = [(number, line) for number, line in lines if not line.startswith(_COMMENT)]
    if not any("|" in line for _, line in lines):  # Text copied from a PDF has other bars.
        lines = [(number, re.sub("[∣｜]", "|", line)) for number, line in lines]
    # Where there are arrows, a colon may be that of a title, which must not become the start symbol.
    pointed = any(re.match(rf"{_NUMBERING}(?:{NAME})?\s*(?:{_ARROW})", line) for _, line in lines)
    arrow = _ARROW if pointed else _WEAK_ARROW
    opening = re.compile(rf"{_NUMBERING}({NAME})\s*(?:{arrow})")
    statements: list[_Statement] = []
    for number, line in _joined(lines, re.compile(arrow)):
        before = statements[-1].lines[-1][1] if statements else None
        if match := opening.match(line):
            statements.append(_Statement(match[1], number, [(number, line[match.end() :].strip())]))
        elif before is not None and (not before or before[-1] == "|" or line[0] == "|" or line in _TERMINATORS):
            statements[-1].lines.append((number, line))
        elif re.search(_ARROW, line):
            raise source.error(number, "a context-free rule has one nonterminal before its arrow, as in S -> a S b.")
        else:
            raise source.error(
                number, f"{quote(line)} is not a rule, such as S -> a S b | a b. A comment starts with #."
            )
    if not statements:
        raise source.error(None, "the file has no rules. Write one a line, such as S -> a S b | a b.")
    return statements


def _joined(lines: list[tuple[int, str]], arrow: re.Pattern[str]) -> Iterator[tuple[int, str]]:
    """The lines, with a name that stands alone above its arrow moved down to it."""
    name = ""
    for (number, line), (_, below) in zip(lines, [*lines[1:], (0, "")], strict=False):
        if re.fullmatch(NAME, line) and arrow.match(below):
            name = line
        else:
            yield number, name + line
            name = ""


def _words(statement: _Statement, vocabulary: Vocabulary) -> Words:
    side: Words = []
    for number, line in statement.lines:
        words = vocabulary.words(number, line)
        if number > statement.line and words and words[0].is_bar and (not side or side[-1].is_bar):
            raise vocabulary.source.error(number, "nothing stands before this |. Write ε there, or remove the |.")
        side += words
    return side


def _grammar(source: Source, rules: list[tuple[str, Words]]) -> Grammar:
    names = {left: left for left, _ in rules}

    def is_terminal(word: Word) -> bool:
        return not (word.bare and word.text in names)

    alphabet = sorted({word.text for _, right in rules for word in right if is_terminal(word)})
    if len(alphabet) > MAX_TERMINALS:
        raise source.error(None, f"the grammar has {len(alphabet):,} terminals; the limit is {MAX_TERMINALS:,}.")
    for name in sorted(names.keys() & alphabet):  # As in A -> "A".
        while names[name] in alphabet or names[name] in names:
            names[name] = f"<{names[name]}>"
    named = ((names[left], [w.text if is_terminal(w) else names[w.text] for w in right]) for left, right in rules)
    return Grammar.of(alphabet, names.values(), named)


def _useful(grammar: Grammar, source: Source, statements: list[_Statement]) -> Grammar:
    """The grammar without the nonterminals that do nothing, of which the user is told."""
    first, trimmed = statements[0], grammar.trimmed()
    if grammar.shortest[grammar.start] == math.inf:
        cause = f"the language is empty, as no derivation from {quote(first.left)} ends. A base case may be missing."
        raise source.error(first.line, cause)
    if not any(symbol < trimmed.start for rule in trimmed.rules for symbol in rule.right):
        raise source.error(
            first.line, f"{quote(first.left)} derives only the empty string, so there is nothing to learn."
        )
    kept = set(trimmed.nonterminals)
    if idle := [name for name in grammar.nonterminals if name not in kept]:
        logger.warning(
            "%s: no string that the start symbol, %s, derives makes use of %s.",
            place(source.path),
            printable(first.left),
            printable(", ".join(idle[:10]) + " and others" * (len(idle) > 10)),
        )
    return trimmed
