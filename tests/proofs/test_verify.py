"""What `evogi verify` claims, prints and writes."""

import json
import shutil
from pathlib import Path

import pytest

import evogi
from evogi.automata.dfa import Dfa
from evogi.machines.base import tagged
from evogi.provers import Argument
from evogi.store.folder import locked

TESTS = Path(__file__).parents[1]
STORED, MACHINES = TESTS / "released" / "stored", TESTS / "contracts" / "machines"


def stored(name):
    return shutil.copytree(STORED / name, name)


def written(folder):
    return json.loads(Path(folder, "proof.json").read_text())


def test_two_dfas_are_equivalent_or_get_a_shortest_counterexample(cli):
    run = stored("infer-no-networks")
    Path("same.dot").write_text(evogi.load(run).automaton.dot())
    status, out, _ = cli("verify", run, "target=same.dot")
    assert status == 0 and out.startswith("proved: The run's automaton accepts the same strings as same.dot")
    assert {"format": 1, "status": "proved", "method": "equivalence"}.items() <= written(run).items()
    assert evogi.load(run).proof.status == "proved"

    nothing = Dfa.from_arcs({}, 0, [], ["x"])
    Path("nothing.json").write_text(json.dumps(tagged(nothing)))
    status, out, _ = cli("verify", run, "target=nothing.json")
    assert status == 0 and out.startswith("refuted") and "No shorter string" in out
    assert tuple(written(run)["counterexample"]) == evogi.load(run).automaton.counterexample(nothing)


def test_a_strangers_file_in_a_run_folder_is_not_taken_for_the_runs(cli):
    truth = Path(stored("srn-dfa"), "truth.json")
    truth.write_text(json.dumps(tagged(evogi.load("srn-dfa").task.target(0))))
    assert cli("verify", truth).out.startswith("unknown")
    assert cli("verify", truth, f"target={truth}").out.startswith(f"proved: The machine in {truth}")
    assert not Path("srn-dfa", "proof.json").exists()


def test_a_folder_that_is_in_use_is_verified_and_left_alone(cli):
    with locked(Path(stored("srn-juggle"))):
        status, out, err = cli("verify", "srn-juggle")
    assert status == 0 and out.startswith("refuted") and "proof.json is not written" in err and "proof.json" not in out


@pytest.mark.parametrize("name", ["infer-no-networks", "infer-noisy"])
def test_with_nothing_to_compare_it_does_not_call_a_machine_equal_to_itself(name, cli):
    status, out, _ = cli("verify", stored(name))
    assert status == 0 and out.startswith("unknown") and "Give target=FILE" in out


def test_an_unknown_sets_an_earlier_proof_aside(cli):
    run = stored("infer-no-networks")
    evogi.verify(run, evogi.load(run).automaton)
    proved = written(run)
    assert "proof.previous.json" in cli("verify", run).err
    assert cli("verify", run).out.startswith("unknown") and written(run)["status"] == "unknown"
    assert json.loads(Path(run, "proof.previous.json").read_text()) == proved


@pytest.mark.parametrize("kind", ["mealy", "moore"])
def test_machines_with_outputs(kind, saved):
    content = json.loads((MACHINES / f"{kind}.json").read_text())
    assert evogi.verify(saved(content), saved(content)).status == "proved"
    other = saved(content | {"output_alphabet": content["output_alphabet"][::-1]})
    proof = evogi.verify(path := saved(content), other)
    assert proof.status == "refuted" and "At its end, the machine in" in proof.reason
    assert evogi.load(path).translate(proof.counterexample) != evogi.load(other).translate(proof.counterexample)
    with pytest.raises(evogi.InputError, match=r"accepts and rejects\. They cannot be compared"):
        evogi.verify(path, Dfa.from_regex("a"))
    assert not (path.parent / "proof.json").exists()


def test_a_dfa_that_counts_only_so_far_is_refuted_by_pumping(saved):
    bounded = Dfa.from_regex("|".join(f"a{{{n}}}b{{{n}}}" for n in range(1, 40)))
    proof = evogi.verify(saved(tagged(bounded)), task={"name": "anbn", "framing": "classified", "max_length": 6})
    assert (proof.method, proof.counterexample) == ("pumping", "a" * 40 + "b" * 40)


@pytest.mark.slow
@pytest.mark.parametrize("name", ["srn-marked", "nnpda-pda", "demons-grammar", "srn-prediction", "srn-dfa", "lstm"])
def test_a_counterexample_is_one_that_the_network_gets_wrong(name, cli):
    run = stored(name)
    assert cli("verify", run, "effort=0.1").status == 0
    opened, proof = evogi.load(run), written(run)
    if proof["status"] == "refuted":
        string = proof["counterexample"]
        assert opened.network.accepts(string) != opened.task.language(opened.seed).accepts(string)
    else:
        assert proof["method"] == "boxes" or (proof["status"] == "unknown" and proof["reason"])


def test_a_stream_is_refuted_just_past_its_depth(cli):
    run = stored("srn-juggle")
    assert cli("verify", run).out.startswith("refuted: The network predicts")
    depth = evogi.load(run).metrics()["depth"]
    assert written(run)["counterexample"] == "".join(s * n for n in range(2, depth + 2) for s in "abc")
    assert evogi.load(run).result.evidence == f"refuted by a string of length {len(written(run)['counterexample'])}"


def test_a_proof_does_not_outlive_its_network(cli):
    cli("verify", run := stored("srn-juggle"))
    kept = written(run)
    assert cli("resume", run, "task.depth=40", "budget.steps=3e7").status == 0
    assert not Path(run, "proof.json").exists()
    Path(run, "proof.json").write_text(json.dumps(kept))
    assert evogi.load(run).proof is None
    Path(run, "proof.json").write_text(json.dumps(kept | {"status": "certain"}))
    with pytest.raises(evogi.InputError, match=r"proof.json is damaged: `status`"):
        evogi.load(run).proof  # noqa: B018


def test_a_plugin_adds_a_prover_whose_counterexamples_are_run_before_they_are_believed(saved):
    class Hasty(evogi.Prover):
        name, priority = "hasty", 100

        def suits(self, claim):
            return True

        def argue(self, claim, seed):
            return Argument(counterexamples=[("a",), ("b", "b")], shortest=True)

    class Plugin:
        @evogi.hookimpl
        def evogi_provers(self):
            return [Hasty]

    path = saved(tagged(Dfa.from_regex("a|b")))
    assert evogi.verify(path, Dfa.from_regex("a|b"), plugins=[Plugin()]).status == "proved"
    proof = evogi.verify(path, Dfa.from_regex("a|bb"), plugins=[Plugin()])
    assert (proof.method, proof.counterexample, "shorter" in proof.reason) == ("hasty", "bb", False)


@pytest.mark.parametrize(
    ("words", "message"),
    [
        ("verify nowhere", "is not a run folder"),
        ("verify srn-juggle target=missing.dot", "missing.dot"),
        ("verify srn-juggle taget=a.dot", "Did you mean 'target'?"),
        ("verify srn-juggle target=a.dot task=anbn", "either target= or task="),
        ("verify srn-juggle task=stack", "defines no language"),
        ("verify srn-juggle effort=0", "effort=0"),
        ("run task=anbncn proof=true", "proof=true cannot be used with model=srn on task=anbncn"),
        ("run task=parentheses proof=true", "bounded state"),
        ("run task=tomita inference=shortest proof=true", "evogi verify RUN target=FILE"),
    ],
)
def test_bad_input_is_explained(words, message, cli):
    stored("srn-juggle")
    status, _, err = cli(*words.split())
    assert (status, message in err) == (2, True), err


@pytest.mark.slow
def test_summaries_and_sweep_tables_say_how_far_a_run_was_tested(cli):
    assert cli("run", "task.depth=6").out.partition("\n")[0].endswith(", tested to length 18")
    assert "tested to length 18" in cli("sweep", "task.depth=6", "seed=0..1", "workers=1", "out=sweep").out
    assert "tested to length 18" in Path("sweep", "results.csv").read_text()
    cli("verify", "sweep/run-001")
    assert "1 refuted, 1 tested to length 18" in cli("resume", "sweep").out
