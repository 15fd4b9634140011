"""A light kernel gives the same bits whether Python runs it or Numba does."""

import numpy as np
import pytest

from evogi import Sample
from evogi.automata.codes import MOST_IN_PYTHON
from evogi.automata.dfa import Dfa
from evogi.inference import Work
from evogi.kernels import light
from evogi_plugins.inference import smallest
from evogi_plugins.inference.description import description_length
from evogi_plugins.inference.evidence import evidence_of, prefix_tree


def test_python_runs_it_until_its_allowance_is_spent(monkeypatch):
    monkeypatch.setattr(light, "WITH_NUMBA", 25_000)
    monkeypatch.setattr(light, "kernel", lambda _: lambda numbers: "compiled")
    first = light.light_kernel(len, of_searches=True)(lambda numbers: numbers[0])
    assert [first(np.full(10_000, n)) for n in range(4)] == [0, 1, "compiled", "compiled"]


@pytest.mark.slow
def test_code_lengths_and_prefix_trees_are_the_same_in_python_and_compiled(monkeypatch):
    def figures(allowance):
        monkeypatch.setattr(light, "WITH_NUMBA", allowance)
        monkeypatch.setattr(light, "WITHOUT_NUMBA", allowance)
        rng = np.random.default_rng(0)
        for states, symbols in [*rng.integers(1, [30, 9], (200, 2)), (MOST_IN_PYTHON // 2, 2), (1, MOST_IN_PYTHON)]:
            alphabet, table = tuple(map(str, range(symbols))), rng.integers(0, states, (states, symbols))
            table = np.where(rng.random(table.shape) < rng.random(), np.arange(states)[:, None], table)
            dfa = Dfa(alphabet, table, rng.random(states) < 0.5)
            strings = [[*rng.choice(alphabet, length)] for length in rng.integers(0, 9, 40)]
            sample = Sample.of(strings, rng.integers(0, 2, 40), alphabet=alphabet)
            yield dfa.bits(), description_length(dfa, sample), [a.tolist() for a in prefix_tree(evidence_of(sample))]

    assert list(figures(np.inf)) == list(figures(0))


@pytest.mark.slow
@pytest.mark.parametrize("limit", [2_000, 10**8])
def test_the_exact_search_finds_and_spends_the_same_however_much_python_did(limit, monkeypatch):
    rng, answers = np.random.default_rng(0), []
    strings = ["".join(rng.choice([*"01"], length)) for length in rng.integers(0, 9, 60)]
    sample = Sample.of(strings, ["000" not in string for string in strings])
    for allowance in (0, 4_000, 10**9):
        monkeypatch.setattr(smallest, "_WORK_IN_PYTHON", allowance)
        monkeypatch.setattr(smallest, "_tries_in_python", iter([True]))
        answers.append((smallest.smallest_consistent(sample, work := Work(limit)), work.spent))
    assert answers[0] == answers[1] == answers[2]
    assert (answers[0][0] is None) == (limit < 4_000) and (limit < 4_000 or answers[0][1] > 4_000)
