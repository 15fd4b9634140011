"""What every registered kind of machine must do. The folder `machines` has an example of each later kind."""

import json
import re
import subprocess
import sys
import xml.etree.ElementTree as ET
from itertools import product
from pathlib import Path

import numpy as np
import pygraphviz
import pytest

import evogi
from evogi.automata.dfa import Dfa
from evogi.automata.from_jflap import jflap_diagram
from evogi.automata.grammar import Grammar
from evogi.automata.pda import Pda
from evogi.exports.exporting import FORMATS
from evogi.kernels import light
from evogi.machines.diagram import BOTTOM
from evogi.machines.loading import read_machine
from evogi.models import Network
from evogi.models.srn import Srn
from evogi.registry import Registry
from evogi.samples.text import join_string
from evogi.scoring.counted import Counted
from evogi.store.scoring_file import Scoring

EXAMPLE = Path(__file__).parents[2] / "examples" / "evogi-example" / "evogi_example.py"
REGISTRY = Registry([EXAMPLE])
ODD = ('"', "<b>")
STRINGS = [list(string) for length in range(6) for string in product(ODD, repeat=length)]


def network():
    """It accepts the strings that end in the first symbol."""
    weights = {"input": [[1, -1]], "recurrent": [[0]], "bias": [0], "output": [[1]], "output_bias": [0]}
    saved = {"model": "srn", "options": {"hidden": 1}, "alphabet": ODD, "weights": weights}
    return Network.from_json(saved | {"presentation": {"kind": "classification"}}, Srn)


EXAMPLES = {
    "network": network,
    "dfa": lambda: Dfa(ODD, np.array([[1, 0], [0, 1]]), np.array([True, False])),
    "pda": lambda: Pda(ODD, np.zeros((1, 2, 3), int), np.array([[[1] * 3, [-1] * 3]]), np.array([True])),
    "grammar": lambda: Grammar.of(ODD, "S", [("S", ODD), ("S", (ODD[0], "S", ODD[1]))]),
    "balance": lambda: REGISTRY.get(evogi.Machine, "balance")(ODD, (1, -1)),
} | {
    path.stem: lambda path=path: read_machine(path, REGISTRY)
    for path in (Path(__file__).parent / "machines").glob("*.json")
}


@pytest.mark.parametrize("kind", REGISTRY.all(evogi.Machine))
def test_a_machine_describes_draws_and_loads_itself(kind, cli):
    machine, sample = EXAMPLES[kind](), evogi.Sample.of(STRINGS)
    verdicts = machine.classify(sample).tolist()
    assert set(verdicts) == {True, False}
    assert verdicts == [machine.accepts(string) for string in STRINGS]
    assert not machine.accepts([*STRINGS[verdicts.index(True)], "other"])
    assert machine.describe() and 0 < machine.bits() < np.inf

    files = machine.files()
    assert {element.tag.partition("}")[2] for element in ET.fromstring(files["automaton.svg"]).iter()} >= {"text"}
    assert b"<b>" not in files["automaton.svg"]
    Path("saved.json").write_bytes(files["automaton.json"])
    loaded = evogi.load("saved.json", plugins=[EXAMPLE]).machine
    assert (type(loaded), loaded.key()) == (type(machine), machine.key())
    out = cli("predict", "saved.json", "--plugin", EXAMPLE, *map(" ".join, STRINGS)).out
    if machine.translates:
        assert ["?" not in line for line in out.splitlines()] == verdicts
    else:
        assert out.split() == [str(int(verdict)) for verdict in verdicts]

    saved = json.loads(files["automaton.json"])
    for field in machine.to_json().keys() - {"format"}:
        Path("saved.json").write_text(json.dumps(saved | {field: [[None]]}))
        status, _, err = cli("predict", "saved.json", "--plugin", EXAMPLE, "")
        assert (status, "saved.json" in err) == (2, True), field


@pytest.mark.parametrize("kind", Registry().all(evogi.Machine))
def test_built_in_machines_classify_a_list_of_strings(kind):
    machine = EXAMPLES[kind]()
    expected = machine.classify(evogi.Sample.of(STRINGS)).tolist()
    assert machine.classify(STRINGS).tolist() == machine.classify(map(" ".join, STRINGS)).tolist() == expected
    assert machine.classify([]).tolist() == []
    with pytest.raises(evogi.InputError, match="use accepts"):
        machine.classify("ab")


@pytest.mark.parametrize("kind", REGISTRY.all(evogi.Machine))
def test_a_machine_is_the_same_in_every_format_that_holds_it(kind):
    machine, rng, exported = EXAMPLES[kind](), np.random.default_rng(0), {}
    symbols = [*machine.alphabet, "other"]
    chances = [0.98 / len(machine.alphabet)] * len(machine.alphabet) + [0.02]
    drawn = rng.choice(len(symbols), (10_000, 12), p=chances).tolist()
    strings = [[symbols[i] for i in row[: number % 13]] for number, row in enumerate(drawn)]
    sample = evogi.Sample.of(strings)
    verdicts, outputs = machine.classify(sample).tolist(), machine.translate(sample)
    for name, format in FORMATS.items():
        if format.holds(machine):
            exported[name] = evogi.export(machine, name)
        else:
            with pytest.raises(evogi.InputError, match=f"of the kind '{kind}': .* These can: format=python"):
                evogi.export(machine, name)
    module = {"__name__": "exported"}
    exec(exported["python"], module)
    assert list(map(module["accepts"], strings)) == verdicts
    assert ("translate" in module) == (outputs is not None)
    if outputs:
        answers = list(map(module["translate"], strings))
        flat = [output for answer in answers for output in answer] if outputs.stepwise else answers
        assert flat == [[*outputs.alphabet, None][value] for value in outputs.values]
    assert pygraphviz.AGraph(string=exported["dot"]).nodes()
    if "regex" in exported:
        pattern, texts = re.compile(exported["regex"]), (join_string(string, machine.alphabet) for string in strings)
        assert [bool(pattern.fullmatch(text)) for text in texts] == verdicts
    if "jflap" in exported:
        diagram = jflap_diagram(exported["jflap"].encode())
        assert list(diagram.transitions) == list(machine.diagram().transitions)
        assert list(diagram.outputs) == list(machine.diagram().outputs)
        if diagram.type in ("fa", "pda"):
            assert [accepted_by(diagram, string) for string in strings[:500]] == verdicts[:500]


SYMBOLIC = sorted(Registry().all(evogi.Machine).keys() - {"network"})
COMMANDS = """
import json, sys
from evogi.cli import app
for words in json.loads(sys.argv[1]):
    app(words, standalone_mode=False)
print("loaded:", *sorted({"numba", "llvmlite", "scipy"} & set(sys.modules)))
"""


def write_folder(folder, machine):
    """What `infer` would leave, had it found this machine from accepted strings."""
    counted = None if machine.translates else Counted.of(machine, evogi.Sample.of(STRINGS))
    source, counts = "odds" if machine.weighs else "counts", counted.rows.tolist() if counted else []
    trusts = {"trusts_winner": True, "trusts_odds": True, "held_out": True}
    files = Scoring(bits_by=source, flags_by=source, counts=counts, worst=[3.0], **trusts).file()
    files["config.toml"] = b'[inference]\nname = "shortest"\n'
    files |= dict.fromkeys(["machine.json", "odds.json"][: 1 + machine.weighs], machine.files()["automaton.json"])
    for name, content in files.items():
        (folder / name).write_bytes(content)


@pytest.mark.parametrize("kind", SYMBOLIC)
def test_predict_score_and_export_import_no_numba(kind, tmp_path):
    machine = EXAMPLES[kind]()
    write_folder(tmp_path, machine)
    (tmp_path / "strings.jsonl").write_text("".join(json.dumps({"string": each}) + "\n" for each in STRINGS * 20))
    commands = [["predict", ".", "data=strings.jsonl"], ["predict", ".", " ".join(ODD)]]
    commands += [["score", ".", "data=strings.jsonl"]] * (not machine.translates)
    commands += [["export", ".", f"format={name}"] for name, format in FORMATS.items() if format.holds(machine)]
    program = [sys.executable, "-c", COMMANDS, json.dumps(commands)]
    done = subprocess.run(program, cwd=tmp_path, capture_output=True, text=True)
    lines = done.stdout.splitlines()
    assert lines[-1:] == ["loaded:"], done.stderr
    if not machine.translates:
        assert lines[: len(STRINGS) * 20] == [str(int(verdict)) for verdict in machine.classify(STRINGS * 20)]


@pytest.mark.slow
@pytest.mark.parametrize("kind", SYMBOLIC)
def test_a_machine_gives_the_same_bits_in_python_and_compiled(kind, monkeypatch):
    rng = np.random.default_rng(0)
    drawn = [[*rng.choice([*ODD, "other"], length, p=[0.49, 0.49, 0.02])] for length in rng.integers(0, 20, 200)]
    sample, answers = evogi.Sample.of([*STRINGS, *drawn, *(each + each[::-1] for each in drawn)]), []
    for allowance in (np.inf, 0):
        monkeypatch.setattr(light, "WITH_NUMBA", allowance)
        monkeypatch.setattr(light, "WITHOUT_NUMBA", allowance)
        machine = EXAMPLES[kind]()
        found = [machine.classify(sample), machine.contexts(sample), machine.weighs and machine.surprises(sample)]
        answers.append([np.asarray(each).tolist() for each in found] + [machine.canonical(machine.alphabet).key()])
    assert answers[0] == answers[1]


def accepted_by(diagram, string):
    """As JFLAP runs it, trying every way."""
    ways = [(diagram.start, 0, BOTTOM)]
    for state, place, stack in ways:
        for arc in diagram.transitions:
            if arc.source == state and arc.read in ("", *string[place : place + 1]) and stack.startswith(arc.pop):
                way = arc.target, place + bool(arc.read), arc.push + stack[len(arc.pop) :]
                ways += [way] * (way not in ways)
    return any(state in diagram.accepting and place == len(string) for state, place, _ in ways)
