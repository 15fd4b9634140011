from xml.etree import ElementTree

import numpy as np
import pygraphviz
import pytest
from aalpy.utils import load_automaton_from_file

from evogi.automata import dot_groups
from evogi.automata.dfa import Dfa
from evogi.automata.readers import read_dfa, read_diagram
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


EVEN = Dfa.from_regex("(y|xy*x)*")
EVEN_EDGES = "e -> o [label=x]; o -> e [label=x]; e -> e [label=y]; o -> o [label=y]"


@pytest.fixture
def read(tmp_path):
    def read(text, name="a.dot", alphabet=None):
        (tmp_path / name).write_text(text, encoding="utf-8")
        return read_dfa(str(tmp_path / name), alphabet)

    return read


@pytest.mark.parametrize(
    "marks",
    [
        "__start0 -> e; e [peripheries=2]",
        '__start0 -> e; e [shape=circle, peripheries="2"]; o [peripheries=1]',
        "node [peripheries=2]; e; node [peripheries=1]; __start0 -> e",
        "node [shape=doublecircle]; o [shape=circle]; __start0 -> e",
        "{ node [shape=DoubleCircle]; e }; __start0 -> e",
        "e [shape=doublecircle]; begin [shape=point]; begin -> e",
        "e [shape=doublecircle]; node [shape=point]; q; node [shape=circle]; q -> e",
        "e [shape=doublecircle]; hidden [style=invis]; hidden -> e [label=start]",
        'e [shape=doublecircle]; "" [shape=none]; "" -> e',
        'e [shape=doublecircle]; initial [shape=plaintext, label=""]; initial -> e',
        "e [shape=doublecircle]; start -> e; e -> o [style=invis]",
        "e [shape=doublecircle, style=bold]",
    ],
)
def test_ways_to_mark_the_start_and_acceptance(read, marks):
    assert read(f"digraph {{ {marks}; {EVEN_EDGES} }}") == EVEN


def test_default_labels_of_edges(read):
    edges = "edge [label=x]; e -> o -> e; edge [label=y]; e -> e; o -> o"
    assert read(f"digraph {{ e [peripheries=2]; __start0 -> e; {edges} }}") == EVEN


def starts_with_x(label):
    return f'digraph {{ __start0 -> p; q [peripheries=2]; p -> q [label="x"]; q -> q [label="{label}"] }}'


@pytest.mark.parametrize(
    "label", ["x,y", "x, y", " x , y ", "x\\ny", "x\\ly\\l", "x\ny", "x,\\ny", "x | y", "{x,y}", "x-y", "[x-y]"]
)
def test_several_symbols_on_one_edge(read, label):
    assert read(starts_with_x(label)) == read(starts_with_x(label), alphabet="xy") == Dfa.from_regex("x[xy]*")


def test_labels_that_are_one_symbol(read):
    for label in ",", "|", "send(a,b)", "log in", "a/b":
        assert set(read(starts_with_x(label)).alphabet) == {"x", label}
    assert read(starts_with_x("x,y"), alphabet=["x", "x,y"]).alphabet == ("x", "x,y")
    assert read(starts_with_x("x y"), alphabet="xy").alphabet == ("x", "y")


@pytest.mark.parametrize("alphabet", [("x,y", "x", "y"), ("a/0", "b/1"), ("ε", "a-c", " a"), ("a:a",), ("start",)])
@pytest.mark.parametrize("accepting", [[False, False], [False, True], [True, True]])
def test_own_dot_files_are_read_to_the_letter(tmp_path, alphabet, accepting):
    dfa = Dfa(alphabet, random_dfa(2, alphabet).transitions, np.array(accepting))
    assert read_dfa(saved(dfa, tmp_path) / "automaton.dot").over(alphabet).minimised() == dfa.minimised()


def test_an_edited_dot_file_of_ours_may_share_an_edge(read):
    text = Dfa.from_regex("x[xy]*").files()["automaton.dot"].decode()
    edited = text.replace('s1 -> s1 [label="x"];\ns1 -> s1 [label="y"]', 's1 -> s1 [label="x,y"]')
    assert edited != text and read(edited) == Dfa.from_regex("x[xy]*")


@pytest.mark.parametrize(
    ("body", "message"),
    [
        ('e -> o [label="x/0"]; o -> e [label="x / 1"]', "Mealy machine"),
        ('node [peripheries=2]; e [peripheries=2]; e -> o [label="x/0"]; o -> e [label="x/1"]', "Mealy machine"),
        (f'e [label="e|1", shape=record]; o [label="o|0", shape=record]; {EVEN_EDGES}', "Moore machine"),
        (f'e [label="e / on"]; o [label="o / off"]; {EVEN_EDGES}', "Moore machine"),
        (f"e [color=green]; {EVEN_EDGES}", "no state accepts"),
        (f"e [peripheries=2]; __start1 -> o; {EVEN_EDGES}", "both e and o"),
        ('e [peripheries=2]; e -> e [label="x,y"]; e -> o [label=y]', "second arc on 'y'"),
    ],
)
def test_drawings_of_something_else_are_refused(read, body, message):
    with pytest.raises(InputError, match=message):
        read(f"digraph {{ __start0 -> e; {body} }}")


@pytest.mark.parametrize("epsilon", ["<eps>", "<EPS>", "<epsilon>", "ε", "@0@", "0"])
def test_epsilon_arcs_are_followed(read, epsilon):
    text = f"0 1 {epsilon} {epsilon}\n1 1 a a\n1 2 {epsilon} {epsilon}\n2 2 b b\n2 3 {epsilon}\n3 2 {epsilon}\n3\n"
    assert read(text, "a.att", "ab") == Dfa.from_regex("a*b*")
    assert epsilon == "0" or read(text, "a.att") == Dfa.from_regex("a*b*")


def test_epsilon_edges_in_dot(read):
    body = '__start0 -> p; q [peripheries=2]; p -> p [label=a]; p -> q [label="ε"]; q -> q [label=b]'
    assert read(f"digraph {{ {body} }}") == Dfa.from_regex("a*b*")


def test_zero_and_epsilon_may_be_symbols(read):
    for alphabet in None, "01":
        assert read("0 1 0 0\n1 1 0 0\n1 0 1 1\n1\n", "a.att", alphabet) == Dfa.from_regex("0+(10+)*")
    assert read("0 1 <eps> <eps>\n1 2 0 0\n2\n", "a.att", "1").alphabet == ("0",)
    assert read("0 1 ε ε\n1\n", "a.att", "ε").alphabet == ("ε",)


def test_the_removal_of_epsilon_arcs_has_a_limit(read, monkeypatch):
    monkeypatch.setattr("evogi.automata.arcs.MAX_WORK", 1000)
    tail = "".join(f"{n} {n + 1} a\n{n} {n + 1} b\n" for n in range(2, 30))
    with pytest.raises(InputError, match="limit of 1,000 steps"):
        read(f"0 0 a\n0 0 b\n0 1 <eps>\n1 2 a\n{tail}30\n", "a.att")


@pytest.mark.parametrize("infinity", ["Infinity", "infinity", "inf", "INF", "+Inf", "∞", "1e999", "1.#INF"])
def test_an_infinite_weight_removes_an_arc_or_acceptance(read, infinity):
    assert read(f"{ATT}7 2 a a {infinity}\n2 2 c {infinity}\n1 {infinity}\n", "a.att") == ABC


def test_text_in_place_of_a_path_is_refused():
    with pytest.raises(InputError, match="takes the path"):
        read_dfa(LEARNLIB_STYLE)


@pytest.mark.parametrize("attribute", ['charset="unknown"', "charset=latin1", '"charset" = "utf-16"'])
def test_dot_is_utf_8_whatever_charset_it_names(read, attribute):
    dfa = read(f'digraph {{ {attribute}; start -> é; é [shape=doublecircle]; é -> é [label="ü"] }}')
    assert dfa.alphabet == ("ü",)


def test_a_symbol_may_look_like_the_attribute_charset(tmp_path):
    dfa = Dfa(("charset=", "charset=x"), np.array([[0, 1], [1, 0]]), np.array([True, False]))
    (path := tmp_path / "a.dot").write_bytes(dfa.files()["automaton.dot"])
    assert read_dfa(path) == dfa


@pytest.mark.parametrize("name", ['"%1"', "<>"])
def test_a_node_whose_name_graphviz_drops_is_refused(read, name):
    with pytest.raises(InputError, match="name is empty or begins with %"):
        read(f"digraph {{ start -> {name}; {name} [shape=doublecircle] }}")


@pytest.mark.parametrize(
    "body",
    [
        "{a b c} -> {d e}",
        'a, b, c -> d:n, "e f" [label="x, y -> z]", color=red]; g -> h',
        "subgraph s { rank=same; a {b c} } -> subgraph t {d e} -> f /* {u v} -> {w x} */",
    ],
)
def test_edges_between_groups_are_counted_as_graphviz_makes_them(body, monkeypatch):
    text = f"digraph {{ {body} }}"
    arrows = body.partition("/*")[0].replace("y ->", "").count("->")
    extra = pygraphviz.AGraph(string=text).number_of_edges() - arrows
    monkeypatch.setattr(dot_groups, "MAX_GROUPED_EDGES", extra)
    dot_groups.check_groups(text)
    monkeypatch.setattr(dot_groups, "MAX_GROUPED_EDGES", extra - 1)
    with pytest.raises(InputError, match="more edges than the limit"):
        dot_groups.check_groups(text)


def test_a_small_file_that_means_very_many_edges_is_refused(read):
    nodes = " ".join(f"n{i}" for i in range(400))
    with pytest.raises(InputError, match="limit of 100,000"):
        read(f"digraph {{ start -> n0; {{{nodes}}} -> {{{nodes}}} [label=a] }}")


@pytest.mark.parametrize(
    "edges", ['__start0 -> p; p -> __start0 [label="a/x"]', '__start1 -> __start0; p -> p [label="a/x"]']
)
def test_an_edge_into_the_start_marker_of_a_mealy_machine_is_refused(tmp_path, edges):
    (path := tmp_path / "a.dot").write_text(f"digraph {{ {edges} }}")
    with pytest.raises(InputError, match="__start0, which only marks the start"):
        read_diagram(path)


@pytest.mark.parametrize("attribute", ["12charset=31", "<charset>=x", 'subgraph { "char"+"set"=x }'])
def test_a_charset_that_cannot_be_set_aside_is_refused(read, attribute):
    with pytest.raises(InputError, match="`charset` cannot be followed"):
        read(f"digraph {{ {attribute}; start -> a; a [shape=doublecircle] }}")
