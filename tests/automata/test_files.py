from xml.etree import ElementTree

import numpy as np
import pytest
from aalpy.utils import load_automaton_from_file

from evogi.automata.dfa import Dfa
from evogi.automata.readers import read_dfa
from evogi.errors import InputError

AWKWARD = ('"', "\\", "<b>", ",", " ", "\n", "\0", "\x1b", "&amp;", "&", "\\N", '"]; x -> y [label="', "ǎ", "\ufffe")
ABC = Dfa.from_regex("ab(cab)*")

LEARNLIB_STYLE = """digraph g {
\tp [shape="circle" label="0"];
\tq [shape="circle" label="1"];
\tr [shape="doublecircle" label="2"];
\tq -> r [label="b"];
\tp -> q [label="a"];
\tr -> p [label="c"];
__start0 [label="" shape="none"];
__start0 -> p;
}
"""
ATT = "7\t1\ta\ta\n1\t2\tb\tb\n2\t7\tc\tc\n2\n"


def random_dfa(states, alphabet, seed=0):
    rng = np.random.default_rng(seed)
    table = rng.integers(states, size=(states, len(alphabet)))
    return Dfa(tuple(alphabet), table, rng.random(states) < 0.5, states - 1)


def saved(dfa, folder):
    for name, content in dfa.files().items():
        (folder / name).write_bytes(content)
    return folder


def texts(dfa):
    return [node.text for node in ElementTree.fromstring(dfa.files()["automaton.svg"]).findall(".//{*}text")]


@pytest.mark.parametrize("alphabet", ["01", "abc", ("open", "a b", ",", "<", "]", "&", "é")])
def test_aalpy_loads_the_dot_file_to_an_equivalent_automaton(tmp_path, alphabet):
    dfa = random_dfa(6, alphabet)
    loaded = load_automaton_from_file(saved(dfa, tmp_path) / "automaton.dot", "dfa")
    arcs = {(state, str(symbol)): target for state in loaded.states for symbol, target in state.transitions.items()}
    accepting = [state for state in loaded.states if state.is_accepting]
    assert Dfa.from_arcs(arcs, loaded.initial_state, accepting, alphabet) == dfa.minimised()


@pytest.mark.parametrize("name", ["automaton.dot", "automaton.json"])
def test_awkward_symbols_survive_a_round_trip(tmp_path, name):
    dfa = random_dfa(3, (*AWKWARD, "\ud800"))
    assert read_dfa(saved(dfa, tmp_path) / name).over(dfa.alphabet).minimised() == dfa.minimised()


def test_awkward_symbols_are_drawn_as_text():
    chain = Dfa.from_arcs({(i, symbol): i + 1 for i, symbol in enumerate(AWKWARD)}, 0, [len(AWKWARD)])
    expected = {'"', "\\", "<b>", "‘,’", "‘ ’", "\\n", "\\x00", "\\x1b", "&amp;", "&", "\\N", AWKWARD[-3], "ǎ"}
    assert expected <= set(texts(chain))


def test_the_picture_joins_parallel_arcs_and_hides_the_sink():
    caption = "A symbol without an arc rejects the string."
    assert sorted(texts(Dfa.from_regex("[ab]c"))) == sorted(["0", "1", "3", "a, b", "c", caption])
    assert any(text.endswith("and 10 more") for text in texts(Dfa.from_regex("[a-z]*")))


def test_large_automata_get_another_layout_and_then_a_notice():
    assert "99" in texts(random_dfa(100, "ab"))
    assert texts(random_dfa(2000, "ab"))[0].startswith("Too large to draw: 2,000 states")


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("a.dot", LEARNLIB_STYLE),
        ("a.DOT", "\ufeff" + LEARNLIB_STYLE.replace("\n", "\r\n").replace('"a"', "a")),
        ("a.gv", "digraph { node [shape=doublecircle] 2; node [shape=circle]; __start0 -> 0; "
         "0 -> 1 [label=a] 1 -> 2 [label=b] 2 -> 0 [label=c] }"),
        ("a.att", ATT),
        ("a.att", "\ufeff\n" + ATT.replace("\t", "  ").replace("\n", " \r\n\r\n")),
        ("a.att", "7 1 a\n1 2 b b 0.5\n2 7 c c\n2 0.0\n1 Infinity"),
    ],
)  # fmt: skip
def test_other_programs_files(tmp_path, name, text):
    (tmp_path / name).write_bytes(text.encode())
    assert read_dfa(tmp_path / name) == ABC


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("a.txt", ATT, "must end in"),
        ("a.att", None, "No such file"),
        ("a.att", "\n", "empty"),
        ("a.att", "from to in out\n" + ATT, "line 1 should be"),
        ("a.att", ATT + "7 2 a a", "line 5 gives state 7 a second arc on 'a'"),
        ("a.att", "0 1 <eps> <eps>", "reads no symbol"),
        ("a.att", ATT.encode("utf-16"), "UTF-8"),
        ("a.dot", "", "not valid DOT"),
        ("a.dot", LEARNLIB_STYLE[:-30], "not valid DOT"),
        ("a.dot", LEARNLIB_STYLE.replace("__start0 -> p", "p"), "start state"),
        ("a.dot", LEARNLIB_STYLE.replace(' [label="b"]', ""), "q -> r has no label"),
        ("a.dot", LEARNLIB_STYLE.replace('r -> p [label="c"]', "p -> r [label=a]"), "second arc"),
    ],
)
def test_bad_files_are_refused_with_the_cause(tmp_path, name, content, message):
    if content is not None:
        (tmp_path / name).write_bytes(content if isinstance(content, bytes) else content.encode())
    with pytest.raises(InputError, match=message) as refusal:
        read_dfa(tmp_path / name)
    assert name in str(refusal.value)
