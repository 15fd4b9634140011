from collections import Counter
from itertools import product
from math import comb, log2

import numpy as np
import pytest

from evogi.automata.dfa import Dfa
from evogi.errors import InputError
from evogi.samples.sample import Sample
from evogi_plugins.inference.description import AUTOMATON_PRICE, description_length
from evogi_plugins.inference.evidence import evidence_of, prefix_tree

NO_THREE_ZEROS = Dfa.from_regex("(1|01|001)*0{0,2}")


def automaton_bits(dfa):
    """A tie is no evidence, and each of the two empty lists of exceptions costs a bit."""
    return description_length(dfa, Sample.of(["", ""], [1, 0], dfa.alphabet)) - 2


def exception_bits(total, exceptions):
    return log2((exceptions + 1) * (exceptions + 2) * comb(total, min(exceptions, total // 2)))


def adaptive_bits(choices, options):
    seen, bits = Counter(), 0.0
    for i, choice in enumerate(choices):
        bits -= log2((seen[choice] + 0.5) / (i + options / 2))
        seen[choice] += 1
    return bits


def test_the_code_for_automata_obeys_krafts_inequality():
    tables = (np.reshape(arcs, (3, 2)) for arcs in product(range(3), repeat=6))
    shapes = {Dfa(("a", "b"), table, np.zeros(3, bool)).trimmed() for table in tables}
    languages = {
        Dfa(shape.alphabet, shape.transitions, np.array(labels)).minimised()
        for shape in shapes
        for labels in product([False, True], repeat=shape.states)
    }
    assert len(languages) == 2 + 24 + 1028
    assert sum(2 ** (-automaton_bits(dfa) / AUTOMATON_PRICE) for dfa in languages) <= 1


def test_the_length_belongs_to_the_language_and_not_to_names():
    renamed = Dfa(("0", "1"), NO_THREE_ZEROS.transitions[:, ::-1], NO_THREE_ZEROS.accepting)
    doubled = Dfa(("0", "1"), np.vstack([renamed.transitions + 4, renamed.transitions]), np.tile(renamed.accepting, 2))
    assert automaton_bits(doubled) == pytest.approx(automaton_bits(NO_THREE_ZEROS))


def test_symbols_that_act_alike_cost_under_a_bit_each():
    small, large = (Dfa.from_regex(".*(ab|cd|ef).*", list(map(chr, range(97, 97 + size)))) for size in (7, 64))
    assert 0 < automaton_bits(large) - automaton_bits(small) < 64 - 7


def test_labels_cost_their_exceptions(labelled_by):
    sample = labelled_by(NO_THREE_ZEROS, 300, noise=0.1)
    votes = Counter()
    for string, label in zip(sample, sample.labels.tolist(), strict=True):
        votes["".join(string)] += 2 * label - 1
    cells = Counter(("000" not in string, vote > 0) for string, vote in votes.items() if vote)
    expected = sum(exception_bits(cells[side, True] + cells[side, False], cells[side, not side]) for side in (0, 1))
    assert description_length(NO_THREE_ZEROS, sample) == pytest.approx(automaton_bits(NO_THREE_ZEROS) + expected)


def test_positive_strings_cost_their_choices_and_rejected_ones_their_spelling():
    dfa, sample = Dfa.from_regex("a*b"), Sample.of(["b", "ab", "ab", "aaab", "ba"])
    expected = adaptive_bits("b" + "ab" + "ab" + "aaab", 2) + exception_bits(5, 1) + 3 * log2(3)
    assert description_length(dfa, sample) == pytest.approx(automaton_bits(dfa) + expected)


@pytest.mark.parametrize("labels", [[1, 0, 1], [1, 1, 1]])
def test_repeating_a_file_or_adding_unlabelled_strings_adds_no_evidence(labels):
    strings = ["01", "0001", "1000"]
    padded = Sample.of(strings * 7 + ["11"], labels * 7 + [-1])
    assert description_length(NO_THREE_ZEROS, padded) == description_length(NO_THREE_ZEROS, Sample.of(strings, labels))


def test_a_sample_without_labels_is_refused():
    with pytest.raises(InputError, match="no labelled string"):
        description_length(NO_THREE_ZEROS, Sample.of(["01"], -1))


def test_the_prefix_tree_holds_each_prefix_once_in_order(labelled_by):
    evidence = evidence_of(labelled_by(Dfa.from_regex("[a-c]*a"), 60, longest=6))
    tree, strings, spelt = prefix_tree(evidence), ["".join(string) for string in evidence.strings], [""]
    for parent, symbol in zip(tree.parent[1:], tree.symbol[1:], strict=True):
        spelt.append(spelt[parent] + "abc"[symbol])
    assert spelt == sorted({string[:length] for string in strings for length in range(7)})
    for node, prefix in enumerate(spelt):
        assert spelt[node : tree.past[node]] == [other for other in spelt if other.startswith(prefix)]
        assert tree.through[node] == sum(string.startswith(prefix) for string in strings)
        assert tree.ends[node].tolist() == [prefix in strings and prefix.endswith("a") == label for label in (0, 1)]
