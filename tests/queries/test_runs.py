"""`infer` on a function, from start to finish."""

import json
import re
import shutil
import signal
import subprocess
import sys
from pathlib import Path
from random import Random

import pytest

import evogi
from evogi.automata.dfa import Dfa
from evogi_tasks.regular.random_dfa import random_dfa

NO_000 = Dfa.from_regex("(0{0,2}1)*0{0,2}")
MODULE = """
import os, signal
from pathlib import Path

Path("imported").touch()
calls = 0

def accepts(string):
    global calls
    if (calls := calls + 1) == int(os.environ.get("KILL_AT", 0)):
        os.kill(os.getpid(), signal.SIGKILL)
    with open("asked", "a") as file:
        print(string, file=file)
    return "000" not in string
"""


def no_000(string):
    return "000" not in string


def infer(function, folder, queries=20_000, **options):
    options = {"alphabet": "01", "seed": 1, "threads": 1, "budget": {"queries": queries}} | options
    return evogi.infer(function, out=folder, **options)


def stored(folder):
    return [json.loads(line) for line in (folder / "queries.jsonl").read_text().splitlines()]


@pytest.fixture
def module(cli, monkeypatch):
    Path("the_box.py").write_text(MODULE)
    monkeypatch.setattr(sys, "path", list(sys.path))
    yield
    sys.modules.pop("the_box", None)


@pytest.mark.parametrize(
    ("words", "cause"),
    [
        ("the_box:accepts", "Say which symbols"),
        ("the_box:accept alphabet=01", "has no accept"),
        ("the_box:calls alphabet=01", "cannot be called"),
        ("no_such_box:accepts alphabet=01", "Cannot import no_such_box"),
        ("the_box.py alphabet=01", "Name the function"),
        ("net.pt alphabet=01", "does not open it"),
        ("the_box:accepts alphabet=01 batchs=4", "Did you mean 'batch'"),
        ("the_box:accepts alphabet=01 queries=4", "Did you mean 'budget.queries'"),
        ("the_box:accepts alphabet=01 pad_id=4", "for an ONNX file"),
        ("the_box:accepts alphabet=01 budget.queries=0", "budget.queries=0"),
        ("the_box:accepts alphabet=01 examples=examples.txt", "Example 2 has the symbol '2'"),
        ("the_box:accepts alphabet=012 examples=examples.txt max_length=2", "Example 1 has 4 symbols"),
        ("examples.txt budget.queries=100", "is for a black box"),
    ],
)
def test_a_bad_command_names_its_cause_and_leaves_nothing(words, cause, cli, module):
    Path("examples.txt").write_text("0110\n012\n")
    outcome = cli("infer", *words.split(), "out=run")
    assert outcome.status == 2 and cause in outcome.err
    assert not Path("run").exists() and not Path("asked").exists()


def test_a_dry_run_asks_nothing(cli, module):
    out = cli("infer", "the_box.py:accepts", "alphabet=01", "--dry-run").out
    assert re.search(r"^budget.queries=200000 +evogi infer$", out, re.MULTILINE) and not Path("asked").exists()


@pytest.mark.parametrize("answer", [False, True])
def test_a_constant_function_is_not_called_understood(answer, tmp_path, recorded):
    found = infer(box := recorded(lambda _: answer), tmp_path, 3000)
    assert (found.automaton.states, found.accepts("01"), found.metrics["verdict"]) == (1, answer, "too small")
    assert "give some as examples=" in str(found) and box.asked.total() == len(box.asked) <= 3000


def test_an_odd_value_stops_the_run_and_the_answers_before_it_stay(tmp_path):
    with pytest.raises(evogi.InputError, match=r"returned 0\.5 for '\d{20,}'"):
        infer(lambda string: len(string) < 20 or 0.5, tmp_path)
    assert len(stored(tmp_path)) > 0
    with pytest.raises(evogi.InputError, match="needs its black box"):
        evogi.resume(tmp_path)


@pytest.mark.slow
def test_a_run_is_the_same_in_batches_on_any_threads_and_through_failures(tmp_path, recorded):
    whole = infer(no_000, tmp_path / "whole")
    assert whole.solved and whole.machine == NO_000 and whole.metrics["verdict"] == "supported"
    assert whole.metrics["fresh_agreement"] == whole.metrics["longer_agreement"] == 1
    assert whole.metrics["fresh_strings"] > 500 and whole.metrics["longer_from_length"] > 32

    sizes = []
    batched = infer(lambda all: sizes.append(len(all)) or map(no_000, all), tmp_path / "batched", batch=50, threads=3)
    assert max(sizes) == 50 and sum(sizes) == whole.metrics["queries"]

    box, broken = recorded(no_000, failing=30), tmp_path / "broken"
    with pytest.raises(evogi.EvogiError, match=r"raised ConnectionError.*The 29 answers so far are kept") as failure:
        infer(box, broken)
    assert isinstance(failure.value.__cause__, ConnectionError)
    for box.failing in (250, 400, 1500):
        with pytest.raises(evogi.EvogiError, match="the line is down"):
            evogi.resume(broken, function=box)
    with pytest.raises(KeyboardInterrupt):
        evogi.resume(broken, function=lambda string: signal.raise_signal(signal.SIGINT) or box(string))
    assert evogi.load(broken).result.metrics["verdict"] == "unfinished"
    resumed = evogi.resume(broken, function=box)
    assert box.asked.total() == len(box.asked) == whole.metrics["queries"]
    for other in (batched, resumed):
        assert (other.metrics, other.steps) == (whole.metrics, whole.steps)
        for name in ("queries.jsonl", "metrics.jsonl"):
            assert (other.folder / name).read_text() == (whole.folder / name).read_text()


def test_a_checkpoint_that_is_many_steps_behind_the_answers_leads_to_the_same_end(tmp_path, recorded):
    whole, behind = infer(no_000, tmp_path / "whole"), tmp_path / "behind"
    with pytest.raises(evogi.EvogiError, match="the line is down"):
        infer(recorded(no_000, failing=30), behind)
    shutil.copy(whole.folder / "queries.jsonl", behind)
    resumed = evogi.resume(behind, function=(box := recorded(no_000)))
    assert (resumed.metrics, resumed.steps, len(box.asked)) == (whole.metrics, whole.steps, 0)
    assert (behind / "metrics.jsonl").read_text() == (whole.folder / "metrics.jsonl").read_text()


@pytest.mark.slow
def test_a_killed_run_goes_on_and_its_folder_never_imports_the_function(cli, module, monkeypatch):
    monkeypatch.setenv("KILL_AT", "120")
    command = [sys.executable, "-m", "evogi", "infer", "the_box:accepts", "alphabet=01", "out=killed"]
    assert subprocess.run(command, capture_output=True).returncode == -signal.SIGKILL
    monkeypatch.delenv("KILL_AT")
    shutil.move("killed", "run")
    Path("imported").unlink()
    assert len(stored(Path("run"))) == 119
    assert "function=MODULE:FUNCTION" in cli("resume", "run").err
    assert "never imported" in cli("run", "run/config.toml").err
    assert not Path("imported").exists()

    assert "Verdict: supported" in cli("resume", "run", "function=the_box:accepts").out
    asked = Path("asked").read_text().splitlines()
    assert asked == [entry["string"] for entry in stored(Path("run"))] and len(set(asked)) == len(asked)

    Path("imported").unlink()
    del sys.modules["the_box"]
    Path("target.dot").write_text(NO_000.dot())
    for words, printed in {
        "predict run 0010 0001": "1\n0\n",
        "eval run": "automaton_training_accuracy: 1.0",
        "eval run data=run/queries.jsonl": "accuracy: 1.0",
        "export run format=regex": "0",
        "verify run target=target.dot": "roved",
        "verify run": "",
        "report run": "report.html",
        "resume run": "Verdict: supported",
    }.items():
        outcome = cli(*words.split())
        assert outcome.status == 0 and printed in outcome.out, (words, outcome)
    assert "Agreement on fresh strings" in Path("run/report.html").read_text()
    assert not Path("imported").exists()


@pytest.mark.slow
def test_wrong_answers_are_borne_and_named(tmp_path, chance):
    target = random_dfa(14, 2, 5)
    found = infer(lambda string: target.accepts(string) != (chance(string) < 0.02), tmp_path)
    assert found.machine == target and found.metrics["verdict"] == "supported"
    wrong = {line: entry for line, entry in enumerate(stored(tmp_path), 1) if chance(entry["string"]) < 0.02}
    assert found.mislabelled == list(wrong)
    shortest = min(wrong.values(), key=lambda entry: len(entry["string"]))
    assert found.metrics["differences"][0] == {"string": shortest["string"], "accepted": bool(shortest["label"])}
    assert 0.96 < found.metrics["fresh_agreement"] < 0.995


@pytest.mark.slow
def test_a_machine_with_memory_is_found_where_random_strings_are_all_rejected(tmp_path):
    found = infer(re.compile(r"([ab]*)#\1").fullmatch, tmp_path, alphabet="ab#", returns="truthy")
    assert (found.machine.kind, found.metrics["verdict"]) == ("memory", "supported")
    assert found.metrics["longer_accepted"] > 20 and found.metrics["longer_agreement"] == 1
    word = "".join(Random(0).choices("ab", k=1000))
    assert found.accepts(f"{word}#{word}") and not found.accepts(f"{word}#{word[::-1]}")


@pytest.mark.slow
def test_examples_lead_to_what_no_search_would_find(tmp_path):
    steps = ["open", "lock", "read", "seek", "write", "sync", "close"]
    language = re.compile("open lock read seek (write )+sync lock read close ")
    example = "open lock read seek write sync lock read close"

    def lawful(tokens):
        return bool(language.fullmatch("".join(f"{token} " for token in tokens)))

    assert infer(lawful, tmp_path / "blind", 3000, alphabet=steps).metrics["verdict"] == "too small"
    found = infer(lawful, tmp_path / "led", alphabet=steps, examples=[example.split()])
    assert found.automaton.states == 11 and found.accepts(example.replace("write", "write " * 500))
    assert found.metrics["verdict"] == "supported"


@pytest.mark.slow
def test_a_small_budget_is_kept_and_can_be_raised(tmp_path, recorded):
    target = random_dfa(20, 2, 2)
    box = recorded(target.accepts)
    for budget in (1, 40, 200):
        changes = {"function": box, "budget": {"queries": budget}}
        found = evogi.resume(tmp_path, **changes) if box.asked else infer(box, tmp_path, budget, max_length=30)
        assert found.stop == "queries" and found.metrics["queries"] == box.asked.total() <= budget
        assert found.metrics["verdict"] != "supported"
    assert evogi.resume(tmp_path, function=box, budget={"seconds": 600}).metrics == found.metrics
    assert evogi.resume(tmp_path, function=box, budget={"queries": 20_000}).machine == target
    assert box.asked.total() == len(box.asked) and max(map(len, box.asked)) == 30


@pytest.mark.slow
@pytest.mark.parametrize("name", ["coin", "primes"])
def test_a_box_beyond_reach_is_never_supported(name, tmp_path):
    def is_prime(string):
        return (number := int(string or "0", 2)) == 2 or (number > 2 and pow(2, number - 1, number) == 1)

    coin = Random(0)
    function = is_prime if name == "primes" else lambda _: coin.random() < 0.5
    found = infer(function, tmp_path, 700, inference={"memory": False})
    assert found.metrics["verdict"] == {"coin": "chance", "primes": "approximate"}[name] and not found.mislabelled


@pytest.mark.slow
def test_a_rule_that_only_longer_strings_show_is_learned_from_them(tmp_path):
    found = infer(lambda string: len(string) < 36, tmp_path, inference={"memory": False})
    assert found.machine == Dfa.from_regex("[01]{0,35}")


@pytest.mark.slow
def test_a_box_that_errs_where_few_strings_go_gives_its_plain_rule_and_those_strings(tmp_path, chance):
    def nearly_even(string):
        return chance(string) < 0.5 if "0" * 12 in string else string.count("1") % 2 == 0

    found = infer(nearly_even, tmp_path, 2000, inference={"memory": False})
    assert found.machine == Dfa.from_regex("(0*10*1)*0*") and found.metrics["verdict"] == "approximate"
    shortest = found.metrics["differences"][0]["string"]
    assert found.accepts(shortest) != nearly_even(shortest) and len(shortest) <= 14 and not found.mislabelled


@pytest.mark.slow
def test_tests_find_what_a_machine_leaves_out_of_a_sparse_language(tmp_path):
    """No string that the first machine accepts is a single edit away from those that it leaves out."""
    whole = Dfa.from_regex("(ab)*c(ab)*|(ab)*dab(ab)*cdab(ab)*")
    assert infer(whole.accepts, tmp_path, alphabet="abcd", inference={"memory": False}).machine == whole
