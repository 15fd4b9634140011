import ast
import json
import re
import subprocess
import sys
from itertools import product
from pathlib import Path

import numpy as np
import pytest

import evogi
from evogi.automata.dfa import Dfa
from evogi.automata.from_jflap import jflap_diagram
from evogi.automata.grammar import Grammar
from evogi.automata.readers import read_dfa
from evogi.exports import regex
from evogi.samples.origin import Origin
from evogi.samples.text import join_string

ALPHABETS = [
    ("a", "b"),
    tuple("]-^\\[ "),
    ("\n", "\r", "\t", "é", "(", "?", "&", "😀"),
    ("a", "ab", "b", "a.b"),
    ("log in", "log", "it's", '"""', "\\"),
    ("'); raise SystemExit #", "{0}", "</read>"),
]


def random_dfa(alphabet, states, seed):
    rng = np.random.default_rng(seed)
    return Dfa(alphabet, rng.integers(states, size=(states, len(alphabet))), np.arange(states) % 2 == seed % 2)


def strings_over(alphabet, count=300):
    rng = np.random.default_rng(0)
    return [[alphabet[i] for i in rng.integers(len(alphabet), size=rng.integers(9))] for _ in range(count)]


def saved(dfa, origin=None):
    Path("run").mkdir(exist_ok=True)
    Path("run/automaton.json").write_bytes(dfa.files()["automaton.json"])
    if origin:
        Path("run/reading.json").write_text(json.dumps({"format": 1, "origin": origin.to_json()}))
    return "run"


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("alphabet", ALPHABETS)
def test_a_dfa_comes_through_every_format(alphabet, as_module, tmp_path):
    strings = strings_over(alphabet)
    texts = [join_string(string, alphabet) for string in strings]
    for seed in range(4):
        dfa = random_dfa(alphabet, 2 + seed, seed)
        expected, pattern = dfa.classify(strings).tolist(), evogi.export(dfa, "regex")
        assert [bool(re.fullmatch(pattern, text)) for text in texts] == expected
        assert pattern.isprintable() and pattern == pattern.strip()
        evogi.export(dfa, out=tmp_path / "dfa.jff")
        assert read_dfa(tmp_path / "dfa.jff").counterexample(dfa) is None
    accepts = as_module(dfa)["accepts"]
    assert list(map(accepts, strings)) == expected
    assert list(map(accepts, texts)) == dfa.classify(texts).tolist()


@pytest.mark.parametrize(
    ("pattern", "exported"),
    [("(ab)*", "(?:ab)*"), ("a{1200}", "a{1200}"), ("", "(?:)"), ("[ab]*a[ab]{8}", "[ab]*a[ab]{8}")],
)
def test_expressions_stay_short(pattern, exported):
    assert evogi.export(Dfa.from_regex(pattern, "ab"), "regex") == exported


def test_the_empty_language_has_an_expression():
    assert evogi.export(Dfa(("a",), np.zeros((1, 1), int), np.array([False])), "regex") == "(?!)"


@pytest.mark.timeout(20)
@pytest.mark.parametrize(("pattern", "unit"), [("(a?a?b)*", "ab"), ("(a+b?)*", "a"), ("(a|aa|ab*a)*", "aa")])
def test_a_late_failure_takes_no_exponential_time(pattern, unit):
    assert re.fullmatch(evogi.export(Dfa.from_regex(pattern), "regex"), unit * 5000 + "!") is None


def test_a_large_dfa_has_an_expression_or_a_reason(monkeypatch):
    dfa, strings = random_dfa(("a", "b"), 30, 1), list(map("".join, strings_over(("a", "b"))))
    pattern = re.compile(evogi.export(dfa, "regex"))
    assert [bool(pattern.fullmatch(string)) for string in strings] == dfa.classify(strings).tolist()
    with pytest.raises(evogi.InputError, match=r"limit of 1,000,000 characters.*format=python, format=dot, format=jf"):
        evogi.export(random_dfa(("a", "b"), 400, 1), "regex")
    monkeypatch.setattr(regex, "MAX_NESTING", 2)
    with pytest.raises(evogi.InputError, match="nested beyond"):
        evogi.export(dfa, "regex")


def test_a_grammar_may_be_ambiguous_left_recursive_and_nullable(as_module):
    rules = [("S", "SS"), ("S", "aSbN"), ("S", "N"), ("N", ""), ("N", "NN"), ("S", "U"), ("U", "Ua")]
    grammar, strings = Grammar.of("ab", "SNU", rules), [s for n in range(7) for s in product("abS", repeat=n)]
    assert list(map(as_module(grammar)["accepts"], strings)) == grammar.classify(strings).tolist()


def test_the_script_stands_alone_and_splits_text_as_the_run_did(cli):
    dfa = Dfa.from_arcs({(0, "log in"): 1, (1, "pay"): 1, (1, "log out"): 0}, 0, [0])
    run = saved(dfa, Origin("list", ",", empty=("-",)))
    texts = ["log in,log out", " log in, pay ,log out ", "-", "", "log in", "['log in', 'log out']", "log in,", "x"]
    expected = cli("predict", run, "--", *texts).out
    assert expected.split() == list("11110100")
    assert cli("export", run, "format=python", "out=made/here.py").out == "Wrote made/here.py.\n"
    script = [sys.executable, "-I", "-S", "made/here.py"]
    assert subprocess.run([*script, *texts], capture_output=True, text=True).stdout == expected
    piped = ("\ufeff" + "\r\n".join(texts)).encode()
    assert subprocess.run(script, input=piped, capture_output=True).stdout.decode() == expected
    tree = ast.parse(Path("made/here.py").read_text())
    holding = [node for node in tree.body if "log in" in ast.unparse(node)]
    assert [node.targets[0].id for node in holding] == ["MACHINE"]

    status, out, err = cli("export", run, "format=regex")
    assert (status, "separated by ','" in err) == (0, True)
    texts = ["log in,log out", "log in, pay ,log out", "", "log in", "log in,log out,", "log inlog out"]
    assert [bool(re.fullmatch(out[:-1], text)) for text in texts] == [True] * 3 + [False] * 3


@pytest.mark.parametrize(
    ("words", "message"),
    [
        ([], "Name a format: format=python|regex|dot|jflap|onnx."),
        (["format=pyton"], "Did you mean 'python'?"),
        (["format=dot", "out=run/automaton.dot"], "a run's own files"),
        (["format=dot", "out=run/../run/Machine.dot"], "a run's own files"),
        (["format=python", "out=run/model.json"], "a run's own files"),
        (["format=regex", "out=run/grammar.txt"], "a run's own files"),
        (["format=python", "out=link.py"], "a run's own files"),
        (["format=python", "out=data.csv"], "a file that the run reads"),
        (["format=python", "out=run"], "is a folder"),
        (["format=python", "out=data.csv/x.py"], "Cannot write"),
        (["format=python", "uot=x.py"], "Did you mean 'out'?"),
    ],
)
def test_bad_requests_change_nothing(words, message, cli):
    saved(Dfa.from_regex("a+"))
    Path("data.csv").write_text("a,1\n")
    Path("run/config.toml").write_text(f"[task]\npath = {json.dumps(str(Path('data.csv').resolve()))}\n")
    Path("link.py").symlink_to("run/automaton.json")
    before = {path: path.read_bytes() for path in Path().rglob("*") if path.is_file()}
    status, _, err = cli("export", "run", *words)
    assert (status, message in err) == (2, True), err
    assert {path: path.read_bytes() for path in Path().rglob("*") if path.is_file()} == before


def test_a_refusal_points_to_the_runs_dfa(cli):
    saved(Dfa.from_regex("a+b+"))
    Path("run/machine.json").write_bytes(Grammar.of("ab", "S", [("S", "ab"), ("S", "aSb")]).files()["automaton.json"])
    assert re.search("These can: format=python, format=dot. use=automaton", cli("export", "run", "format=regex").err)
    assert cli("export", "run", "out=run/ab.re", "use=automaton").status == 0
    assert Path("run/ab.re").read_text() == "a+b+"


def jflap(*arcs, kind="fa", states='<state id="0"><initial/></state><state id="1"/><state id="7"><final/></state>'):
    lines = (f"<transition><from>{p}</from><to>{q}</to><read>{read}</read></transition>" for p, read, q in arcs)
    return f"<structure>&#13;\n<type>{kind}</type><automaton>{states}{''.join(lines)}</automaton></structure>"


@pytest.mark.parametrize(
    ("text", "pattern"),
    [
        (jflap((0, "a", 0), (0, "b", 0), (0, "a", 1), (1, "a", 7), (1, "b", 7)), "[ab]*a[ab]"),
        (jflap((0, "", 1), (1, "a", 1), (1, "λ", 7), (7, "b", 7), (7, "", 7)), "a*b*"),
        (jflap((0, "ab", 7), (0, "aab", 7), (7, "a, b", 7)), "a?ab[ab]*"),
        ("\ufeff" + jflap((0, "a", 7)).replace("<automaton>", "").replace("</automaton>", ""), "a"),
    ],
)
def test_jflaps_automata_are_targets(text, pattern, cli):
    Path("target.JFF").write_text(text)
    assert cli("eval", saved(Dfa.from_regex(pattern, "ab")), "target=target.JFF").out == "equivalent\n"


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (jflap((0, "a", 2)), "transition 1 has <to> '2', which is the id of no state"),
        (jflap(kind="turing"), "its <type> is 'turing'"),
        (jflap(kind="pda"), "a pushdown automaton"),
        (jflap(states='<state id="0"/>'), "no initial states"),
        (jflap(states='<state id="0"/><state id="0"/>'), "an id of its own"),
        (jflap()[:-3], "not valid XML (unclosed token: line 2"),
        ('<!DOCTYPE s [<!ENTITY a "b">]>' + jflap(), "XML entities"),
        ("<log/>", "its root is <log>"),
        (jflap((0, "a", 0), (0, "b", 0), (0, "a" * 3000, 7)), "passes the limit"),
    ],
    ids=lambda value: value[:20],
)
def test_a_bad_jflap_file_is_named(text, message, cli):
    Path("target.jff").write_text(text)
    status, _, err = cli("eval", saved(Dfa.from_regex("a")), "target=target.jff")
    assert (status, "target.jff" in err, message in err) == (2, True, True), err


def test_jflaps_outputs_are_read():
    text = jflap((0, "a", 1), kind="moore").replace("<initial/>", "<initial/><output>x</output>")
    assert jflap_diagram(text.encode()).outputs == ["x", "", ""]
