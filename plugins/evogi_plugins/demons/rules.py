"""Productions, read from what the demons do (Das and Mozer, 1993)."""

from collections.abc import Iterator
from itertools import chain, count, islice
from typing import cast

import numpy as np

from evogi.automata.grammar import Grammar, Rule
from evogi.extractors import Extractor
from evogi.models import Network
from evogi.models.architecture import Architecture
from evogi.samples import POSITIVE, Sample
from evogi_plugins.demons.model import Demons

_RULES_PER_DEMON = 2
"""A pattern that lies between two symbols matches both."""


class Rules(Extractor):
    """The rules by which model=demons reduces the positive training strings, without those that do no good."""

    name = "rules"
    reads = "demons"
    priority = 3

    def extract(self, network: Network, sample: Sample, seed: int) -> Grammar:
        model = cast(Demons, network.model)
        sample = sample.take(list({string: row for row, string in enumerate(sample)}.values()))
        use = _use(model, network, sample.take(sample.labels == POSITIVE))
        busiest = np.argsort(-use, axis=None, kind="stable")[: _RULES_PER_DEMON * model.nonterminals * model.demons]
        start, names = len(network.alphabet), tuple(islice(_names(network.alphabet), model.nonterminals + 1))
        places = np.transpose(np.unravel_index(busiest, use.shape)).tolist()
        candidates = [Rule(start + left, (under, top)) for left, under, top in places]
        long = sample.take(sample.lengths > 1)

        def errors(rules: list[Rule]) -> float:
            wrong = Grammar(network.alphabet, names, tuple(rules)).classify(long) != (long.labels == POSITIVE)
            return sum(wrong[long.labels == label].mean() for label in np.unique(long.labels))

        rules = min((candidates[:size] for size in range(len(candidates) + 1)), key=errors)
        for rule in rules[::-1]:
            rules = min([other for other in rules if other != rule], rules, key=errors)
        return _with_short_strings(Grammar(network.alphabet, names, tuple(sorted(rules))), network)

    def refusal(self, architecture: Architecture) -> str | None:
        return None if isinstance(architecture.model, Demons) else "it reads the rules of model=demons"


def _use(model: Demons, network: Network, members: Sample) -> np.ndarray:
    """`[nonterminal, undertop, top]`: how much of each reduction is made in parsing these strings."""
    width = len(network.alphabet) + model.nonterminals
    use = np.zeros((model.nonterminals, width, width))
    for symbols in np.split(members.symbols, members.bounds[1:-1]):
        seen, _, actions = model.trace(network, symbols)
        reduced = actions[:, 1:].reshape(-1, model.nonterminals, model.demons).sum(axis=2)
        use += (reduced.T[:, None] * seen[:, :width].T) @ seen[:, width:]
    return use


def _with_short_strings(grammar: Grammar, network: Network) -> Grammar:
    """Add the strings too short to reduce that the network accepts. The last nonterminal must be unused."""
    short = Sample.of([(), *zip(network.alphabet)], alphabet=network.alphabet)
    accepted = list(short.take(network.classify(short)))
    if accepted:
        start, *others, spare = grammar.nonterminals
        moved = Grammar(grammar.alphabet, (spare, *others, start), grammar.rules).productions
        rules = [*((start, right) for right in [(spare,), *accepted]), *moved]
        grammar = Grammar.of(grammar.alphabet, grammar.nonterminals, rules)
    grammar = grammar.trimmed()
    return Grammar(grammar.alphabet, tuple(islice(_names(grammar.alphabet), len(grammar.nonterminals))), grammar.rules)


def _names(alphabet: tuple[str, ...]) -> Iterator[str]:
    return (name for name in chain("SXYZ", (f"N{i}" for i in count(4))) if name not in alphabet)
