"""`evogi infer` and `evogi.infer`, from strings to a checked automaton."""

import json
import re
import signal
from pathlib import Path

import numpy as np
import pytest

import evogi
from evogi.automata.dfa import Dfa
from evogi.engine import jobs
from evogi.engine.assembly import open_search
from evogi.engine.holding import hold_out
from evogi.samples import Sample

FOUR_RUNS = Dfa.from_regex("0*1*0*1*")
REBER = Dfa.from_regex("B(TS*X(XT*VP)*(S|XT*VV)|PT*V(V|P(XT*VP)*(S|XT*VV)))E")
ONE_ROUND = {"budget": {"steps": 1}, "threads": 1}


@pytest.fixture(autouse=True)
def short_rounds(monkeypatch, tmp_path):
    monkeypatch.setattr(jobs, "_FIRST_WORK", 80_000_000)
    monkeypatch.chdir(tmp_path)


def texts(sample):
    return ["".join(string) for string in sample]


def distinct(sample):
    return sample.take(sorted({string: row for row, string in enumerate(sample)}.values()))


def write(sample, labels=None):
    rows = zip(texts(sample), sample.labels if labels is None else labels, strict=True)
    Path("sample.csv").write_text("string,label\n" + "".join(f"{text},{int(label)}\n" for text, label in rows))
    return "sample.csv"


def test_a_noisy_file_gives_the_automaton_and_the_flipped_lines_in_an_ordinary_run(cli, labelled_by):
    sample = distinct(labelled_by(FOUR_RUNS, 700, longest=12))
    flipped = np.arange(7, len(sample), 40)
    labels = sample.labels ^ np.isin(np.arange(len(sample)), flipped)
    outcome = cli("infer", write(sample, labels), "out=run", "format=csv", "budget.steps=1", "threads=1")
    assert outcome.status == 0 and "best so far" in outcome.err
    assert evogi.load("run").automaton == FOUR_RUNS
    assert f"Lines believed mislabelled: {', '.join(map(str, flipped + 2))} " in outcome.out
    assert re.search(r"Held-out accuracy: 9\d\.\d% of \d+ strings \(majority-class baseline \d", outcome.out)
    assert "Verdict: supported" in outcome.out and "Regular expression: " in outcome.out
    doubted = [json.loads(line) for line in Path("run/mislabelled.jsonl").read_text().splitlines()]
    assert [entry["string"] for entry in doubted] == texts(sample.take(flipped))
    assert all(Path("run/automaton").with_suffix(suffix).stat().st_size for suffix in (".dot", ".svg"))

    assert cli("predict", "run", "0101", "1010").out.split() == ["1", "0"]
    assert f"strings: {len(sample)}" in cli("eval", "run", "data=sample.csv", "use=network").out
    assert cli("resume", "run").out == outcome.out
    assert cli("report", "run").status == 0 and "Verdict: supported" in Path("run/report.html").read_text()

    assert "replaces the automaton" in cli("extract", "run", "extractor.clusters=2").err
    assert "verdict" not in evogi.load("run").result.metrics
    assert cli("resume", "run", "budget.steps=1").status == 0 and evogi.load("run").automaton == FOUR_RUNS


def test_a_clean_sample_ends_the_search_at_once(labelled_by):
    sample = labelled_by(FOUR_RUNS, 400)
    inferred = evogi.infer(texts(sample), sample.labels == 1, threads=1)
    assert (inferred.stop, inferred.restarts, inferred.mislabelled) == ("solved", 0, [])
    assert inferred.automaton == FOUR_RUNS and inferred.accepts("0101") and not inferred.accepts("1010")
    assert inferred.metrics["smallest_languages"] == 1 and inferred.metrics["found_by"] == "exact"
    assert inferred.metrics["train_accuracy"] is None
    assert inferred.metrics["held_out_accuracy"] == 1 and inferred.metrics["held_out_same_automaton"]


@pytest.mark.parametrize("options", [{"inference": {"shortcut": False}}, {"model": {"hidden": 6}}])
def test_a_network_that_is_asked_for_is_trained_on_a_clean_sample_too(labelled_by, options):
    sample = labelled_by(FOUR_RUNS, 400)
    inferred = evogi.infer(texts(sample), sample.labels == 1, threads=1, **options)
    assert inferred.restarts == 1 and (inferred.folder / "model.json").exists() and inferred.automaton == FOUR_RUNS


@pytest.mark.parametrize("flipped", [0, 120, 240])
def test_a_smallest_dfa_that_has_a_mistake_built_in_is_not_the_answer(labelled_by, flipped):
    sample = distinct(labelled_by(FOUR_RUNS, 600))
    row = int(np.flatnonzero(sample.lengths > 5)[flipped])
    labels = sample.labels ^ (np.arange(len(sample)) == row)
    inferred = evogi.infer(texts(sample), labels, inference={"patience": 2, "memory": False}, **ONE_ROUND)
    assert inferred.automaton == FOUR_RUNS and inferred.metrics["exceptions"] == 1


def test_random_labels_are_no_better_than_chance(labelled_by):
    sample = distinct(labelled_by(FOUR_RUNS, 400, noise=0.5))
    inferred = evogi.infer(texts(sample), sample.labels, inference={"patience": 1}, threads=1)
    assert "no better than chance" in str(inferred) and not inferred.solved
    assert inferred.metrics["exceptions"] > 100 and inferred.mislabelled == []
    assert inferred.metrics["held_out_accuracy"] < 0.7
    cut = evogi.infer(texts(sample), sample.labels, **ONE_ROUND)
    assert (cut.stop, cut.metrics["verdict"], cut.mislabelled) == ("steps", "unfinished", [])


def test_held_out_labels_reach_no_part_of_the_trial(labelled_by):
    sample = distinct(labelled_by(FOUR_RUNS, 400))
    held = hold_out(sample, 0.2, evogi.generator(0, "held-out strings"))
    options = ONE_ROUND | {"inference": {"shortcut": False}}
    true, false = (evogi.infer(texts(sample), labels, **options) for labels in (sample.labels, sample.labels ^ held))
    assert true.metrics["held_out_accuracy"] + false.metrics["held_out_accuracy"] == pytest.approx(1)
    assert (true.folder / "model.json").read_text() == (false.folder / "model.json").read_text()


def test_a_tiny_sample_gets_a_smallest_consistent_dfa_and_a_warning():
    inferred = evogi.infer(["", "ab", "abab", "a", "b", "ba", "aab"], [1, 1, 1, 0, 0, 0, 0], threads=1)
    assert inferred.solved and inferred.automaton.states == 3 and inferred.metrics["smallest_languages"] > 1
    assert "too small to decide" in str(inferred) and "held_out_accuracy" not in inferred.metrics


def test_positives_alone_are_learned_by_prediction(walks_in):
    inferred = evogi.infer(list(walks_in(REBER, 300)), **ONE_ROUND)
    assert inferred.automaton == REBER and inferred.metrics["verdict"] == "supported"
    assert evogi.load(inferred.folder).network.presentation.kind == "prediction"
    assert "wrong acceptances cannot be measured" in str(inferred)


class Interrupter:
    @evogi.hookimpl
    def evogi_progress(self):
        signal.raise_signal(signal.SIGINT)


def test_the_search_is_the_same_on_any_threads_and_through_resumes(labelled_by, monkeypatch):
    monkeypatch.setattr(jobs, "_FIRST_WORK", 10_000_000)
    sample = labelled_by(FOUR_RUNS, 300, noise=0.2)
    data, budget = (texts(sample), sample.labels), {"steps": 2e8}
    unbroken = evogi.infer(*data, budget=budget, threads=1)
    assert unbroken.restarts > 1

    with pytest.raises(KeyboardInterrupt):
        evogi.infer(*data, budget=budget, threads=3, checkpoint={"seconds": 0}, out="broken", plugins=[Interrupter()])
    assert evogi.load("broken").automaton is not None
    for _ in range(3):
        with pytest.raises(KeyboardInterrupt):
            evogi.resume("broken", plugins=[Interrupter()])
    resumed = evogi.resume("broken", threads=2)
    repeated = evogi.run(unbroken.folder / "config.toml", threads=2)
    for other in (resumed, repeated):
        assert (other.steps, other.stop, other.metrics) == (unbroken.steps, unbroken.stop, unbroken.metrics)
        for file in ("model.json", "metrics.jsonl", "automaton.json"):
            assert (other.folder / file).read_text() == (unbroken.folder / file).read_text()


def test_a_job_that_is_cut_short_leaves_no_trace(labelled_by):
    sample = labelled_by(FOUR_RUNS, 100, noise=0.1)
    cut = evogi.infer(texts(sample), sample.labels, budget={"seconds": 1e-9}, threads=1)
    assert (cut.stop, cut.steps, cut.metrics["method"]) == ("seconds", 0, "guess")

    assert cut.metrics["verdict"] == "unfinished"

    registry = evogi.registry.Registry()
    config = evogi.api.configure(evogi.load(cut.folder).options, registry)
    halted, plain = (open_search(config, registry) for _ in range(2))
    for looks in (1, 2, 3):
        countdown = iter(range(looks))
        with halted.running():
            halted.advance(pause=bool, halt=lambda: next(countdown, None) is None)  # noqa: B023 - it is used at once.
    assert not halted.history
    for search in (halted, plain):
        with search.running():
            while not search.history:
                search.advance(pause=bool, halt=bool)
    assert halted.snapshot().facts == plain.snapshot().facts


def test_more_patience_takes_up_a_search_that_had_stalled(labelled_by):
    sample = labelled_by(FOUR_RUNS, 100, noise=0.5)
    options = {"inference": {"patience": 0, "networks": False, "holdout": 0}, "budget": {"steps": 1e15}, "threads": 1}
    first = evogi.infer(texts(sample), sample.labels, **options)
    second = evogi.resume(first.folder, inference={"patience": 4})
    assert first.stop == second.stop == "stalled" and second.steps > first.steps


def test_any_regular_task_can_be_inferred():
    result = evogi.run(task={"name": "tomita", "grammar": 5, "max_length": 6}, inference="shortest", **ONE_ROUND)
    assert result.metrics["automaton_exact"]


@pytest.mark.parametrize(
    ("arguments", "options", "cause"),
    [
        ((["a", "b"], [1]), {}, "2 strings and 1 labels"),
        (([], []), {}, "no strings"),
        ((["a", None], [1, 0]), {}, "not None"),
        ((["a", "b"], [1, 7]), {}, "line 2"),
        ((["a", "b"], [0, 0]), {}, "Some accepted ones are needed"),
        (("ab", [1]), {}, "list of strings"),
        ((["a", "b"], [1, 0]), {"holdout": 0.1}, "Did you mean 'inference.holdout'"),
        ((["a", "b"], [1, 0]), {"task": "tomita"}, "its own strings"),
        (([[f"t{i}"] for i in range(4097)],), {}, "limit for inference is 4,096"),
    ],
)
def test_bad_input_is_named_and_leaves_nothing_behind(arguments, options, cause):
    with pytest.raises(evogi.InputError, match=cause):
        evogi.infer(*arguments, out="run", **options)
    assert not Path("run").exists()


def test_the_command_refuses_a_missing_file_and_a_counting_task(cli):
    assert cli("infer", "missing.csv").status == 2
    assert "does not ask for one" in cli("run", "task=anbn", "inference=shortest").err


def test_the_estimator_works_in_cross_validation(labelled_by):
    from sklearn.base import clone, is_classifier
    from sklearn.model_selection import cross_val_score

    sample = labelled_by(Dfa.from_regex("(a|b)*ab"), 150, longest=8)
    strings, classes = texts(sample), np.where(sample.labels, "valid", "invalid")
    estimator = evogi.DfaClassifier(options={"inference.networks": False, **ONE_ROUND})
    assert is_classifier(estimator) and clone(estimator).get_params() == estimator.get_params()
    assert cross_val_score(estimator, strings, classes, cv=2, error_score="raise").tolist() == [1, 1]
    estimator.fit(np.array(strings)[:, None], classes)
    assert estimator.predict(["bab", ["a", "b"], "aba", "xab"]).tolist() == ["valid", "valid", "invalid", "invalid"]
    assert not Path("runs").exists()
    with pytest.raises(evogi.InputError, match="two classes"):
        estimator.fit(["a", "b", "c"], [0, 1, 2])


def test_the_manual_s_example_runs():
    page = (Path(__file__).parents[2] / "docs" / "infer.md").read_text(encoding="utf-8")
    names = {}
    exec(re.search(r"^```python\n(.*?)^```", page, re.MULTILINE | re.DOTALL)[1], names)
    assert names["inferred"].automaton.classify(Sample.of(names["strings"])).tolist() == names["labels"]
