"""A stopped run of each search, as it was saved in each format. They are never written again, only added to."""

import shutil
import subprocess
import sys
from pathlib import Path

import pytest

import evogi

STORED = Path(__file__).parent / "searches"
CHECKER = Path(__file__).parents[2] / "examples" / "check_boxes.py"
ANSWERS = {
    "dfa": ("dfa", "abab", "abba"),
    "memory": ("memory", "<" * 20 + ">" * 20, "<" * 20 + ">" * 19),
    "pattern": ("pattern", "HA-0007", "HA-007"),
    "box": ("dfa", "abab", "abba"),
    "proof": ("dfa", "1" * 50, "1101"),
}
"""The machine's kind, a string that it accepts, and one that it rejects."""


def bowl(points):
    return (points**2).sum(axis=1)


MORE = {
    "box": {"function": lambda string: "bb" not in string, "budget": {"queries": 400}},
    "evolve": {"fitness": bowl, "budget": {"evaluations": 1000}},
    "neat": {"budget": {"steps": 10**5}},
}


@pytest.fixture(params=sorted(STORED.iterdir()), ids=lambda path: path.name)
def stored(request, tmp_path, monkeypatch):
    def opened(search):
        monkeypatch.chdir(folder := shutil.copytree(request.param / search, tmp_path / search))
        return folder

    return opened


@pytest.mark.parametrize("search", ANSWERS)
def test_a_stored_machine_judges_strings(stored, search):
    kind, member, other = ANSWERS[search]
    run = evogi.load(stored(search))
    assert (run.machine.kind, run.accepts(member), run.accepts(other)) == (kind, True, False)


def test_a_stored_machine_gives_classes(stored, cli):
    assert "r2" in cli("predict", stored("moore"), "abbbbbbbba").out


def test_a_stored_log_scores_its_cases(stored, cli):
    status, out, _ = cli("score", stored("log"), "data=data.csv")
    assert (status, out.splitlines()[1:3]) == (0, ["C001,1.040034,0,", "C002,2.607838,0,"])


def test_a_stored_proof_is_read(stored):
    folder = stored("proof")
    assert evogi.load(folder).result.proved == "language"
    checked = subprocess.run([sys.executable, CHECKER, folder], capture_output=True, text=True)
    assert checked.returncode == 0, checked


@pytest.mark.slow
@pytest.mark.parametrize("search", ["dfa", "memory", "pattern", "moore", "log", *MORE])
def test_a_stored_search_goes_on(stored, search):
    folder = stored(search)
    before, rows = evogi.load(folder).result, (folder / "metrics.jsonl").read_text()
    after = evogi.resume(folder, **MORE.get(search, {"budget": {"steps": before.steps + 1}}))
    assert after.steps > before.steps
    assert after.metrics.get("kind") == before.metrics.get("kind")
    assert (folder / "metrics.jsonl").read_text().startswith(rows)
    assert not (folder / "checkpoint.damaged.npz").exists()
