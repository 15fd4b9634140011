"""What evogi writes gives the machine's own answers, or is refused."""

import json
import subprocess
import sys
from pathlib import Path

import pytest

import evogi
from evogi.store.machine_files import MACHINE, files_as

MACHINES = Path(__file__).parents[1] / "contracts" / "machines"


@pytest.mark.parametrize("kind", ["memory", "pattern", "pfa"])
def test_a_picture_is_not_taken_for_a_dfa(cli, kind):
    machine = evogi.load(MACHINES / f"{kind}.json").machine
    Path("saved.dot").write_bytes(files_as(MACHINE, machine)["machine.dot"])
    evogi.export(machine, out="exported.dot")
    for name in "saved.dot", "exported.dot":
        assert "only a picture" in cli("predict", name, "").err
        assert "only a picture" in cli("eval", MACHINES / f"{kind}.json", f"target={name}").err


@pytest.mark.parametrize("kind", ["mealy", "moore"])
def test_dot_with_outputs_reads_back(cli, kind):
    evogi.export(MACHINES / f"{kind}.json", out="exported.dot")
    assert cli("eval", MACHINES / f"{kind}.json", "target=exported.dot").out == "equivalent\n"


def test_finite_acceptors_of_any_kinds_are_compared(cli):
    counts = {"starts": [3], "ends": [3], "escapes": [0.1], "arcs": [[0, 0, 0]], "counts": [5]}
    Path("odds.json").write_text(json.dumps({"format": 1, "kind": "pfa", "alphabet": ["a", "b"], **counts}))
    Path("same.att").write_text("0 0 a\n0\n")
    Path("wider.att").write_text("0 0 a\n0 0 b\n0\n")
    assert cli("eval", "odds.json", "target=same.att").out == "equivalent\n"
    assert cli("eval", "same.att", "target=odds.json").out == "equivalent\n"
    assert cli("eval", "odds.json", "target=wider.att").out.splitlines() == [
        'counterexample: "b"',
        "It is accepted by wider.att, and rejected by the run's machine.",
    ]


def test_the_script_prints_outputs_as_predict_does(cli):
    words = ["?", "not ok", "\x1b[2J", "two\nlines"]
    table = {"start": 0, "transitions": [[0] * 4], "outputs": [[0, 1, 2, 3]], "guesses": []}
    machine = {"format": 1, "kind": "mealy", "alphabet": list("abcd"), "output_alphabet": words, **table}
    Path("m.json").write_text(json.dumps(machine))
    evogi.export("m.json", out="m.py")
    script = subprocess.run([sys.executable, "-I", "m.py", "abcd", "az"], capture_output=True, text=True, check=True)
    assert script.stdout == cli("predict", "m.json", "abcd", "az").out == "? 'not ok' \\x1b[2J 'two\\nlines'\n? ??\n"


@pytest.mark.slow
def test_a_run_on_outputs_is_spoken_of_as_one(cli):
    Path("m.csv").write_text("input,output\n" + "a b a,x y x\nb b,y y\n" * 5)
    assert cli("infer", "m.csv", "out=run", "threads=1", "budget.steps=1").status == 0
    assert "has learned from labels or outputs" in cli("score", "run", "data=m.csv").err
    assert "use=automaton" not in cli("export", "run", "format=regex").err
    page = evogi.report("run").read_text()
    assert "An answered string" in page and "<title>The machine behind m.csv" in page
