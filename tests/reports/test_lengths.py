import csv
import io
import json
import re
from pathlib import Path
from xml.etree import ElementTree

import numpy as np
import pytest
from scipy import stats

import evogi
from evogi.automata.dfa import Dfa
from evogi.automata.samplers import sampler_of
from evogi.registry import Registry
from evogi.reports import accuracy_by_length
from evogi.reports.lengths.near_misses import Examiner
from evogi.reports.lengths.options import LengthOptions
from evogi.samples import Sample
from evogi.samples.presentation import Stream
from evogi.samples.response import Response
from evogi.sweeps.grid import Grid
from evogi.sweeps.saved import Sweep, record_failure

TASKS = Registry().all(evogi.Task)
WITHOUT_A_LANGUAGE = {"file", "stack", "black-box"}
EVEN = "b*(ab*ab*)*"
TASK = {"name": "regex", "pattern": EVEN, "max_length": 5}


def right_up_to(longest):
    """A DFA that accepts an even number of a's, in strings of no more than so many symbols."""
    arcs = {(2 * n + odd, s): 2 * n + 2 + (odd ^ (s == "a")) for n in range(longest) for odd in (0, 1) for s in "ab"}
    return Dfa.from_arcs(arcs, 0, range(0, 2 * longest + 1, 2))


def planted(folder, machine, task=TASK, seed=0):
    """The folder of a run that ended with this automaton."""
    folder = Path(folder)
    folder.mkdir()
    options = "".join(f"{key} = {json.dumps(value)}\n" for key, value in task.items())
    (folder / "config.toml").write_text(f"format = 1\nseed = {seed}\n[task]\n{options}")
    (folder / "automaton.json").write_bytes(machine.files()["automaton.json"])
    ending = {"format": 1, "solved": True, "stop": "solved", "steps": 100, "seconds": 1.0, "metrics": {}}
    (folder / "result.json").write_text(json.dumps(ending))
    return folder


def table(text):
    return list(csv.DictReader(io.StringIO(text)))


def words_of(svg):
    return "|".join(ElementTree.fromstring(svg).itertext())


def one_edit_apart(miss, member):
    """By a symbol that is dropped, added, replaced or moved, or by two that are swapped."""
    less = [{text[:i] + text[i + 1 :] for i in range(len(text))} for text in (miss, member)]
    swapped = len(miss) == len(member) and sum(map(str.__ne__, miss, member)) == 2
    return miss in less[1] or member in less[0] or bool(less[0] & less[1]) or swapped


@pytest.mark.parametrize("name", sorted(TASKS.keys() - WITHOUT_A_LANGUAGE))
def test_every_task_with_a_language_gives_both_kinds_of_string_at_just_the_length_asked(name):
    task = TASKS[name].parse({})
    language, both = task.language(1), 0
    examiner = Examiner(language, task.sampler(1), 4, 1)
    for length in range(13):
        members, misses = examiner.strings(length)
        assert {*members.lengths, *misses.lengths} <= {length} and len(members) in (0, 4) and len(misses) <= 4
        assert language.classify(members).all() and not language.classify(misses).any()
        both += bool(len(members) and len(misses))
    assert both


def test_near_misses_are_near_and_many_can_only_be_told_by_counting():
    task = TASKS["anbncn"].parse({})
    examiner = Examiner(task.language(0), task.sampler(0), 100, 0)
    for length in (59, 60, 61):
        misses = list(map("".join, examiner.strings(length).near_misses))
        assert len(misses) == 100 and all(one_edit_apart(miss, "a" * 20 + "b" * 20 + "c" * 20) for miss in misses)
        assert sum(bool(re.fullmatch("a+b+c+", miss)) for miss in misses) >= 40


def test_where_no_edit_leaves_a_regular_language_other_rejected_strings_stand_in():
    language = Dfa.from_regex("[ab]*ab[ab]*")
    misses = Examiner(language, sampler_of(language), 10, 0).strings(200).near_misses
    assert len(misses) == 10 and all(re.fullmatch("b*a*", "".join(string)) for string in misses)


def test_a_stream_is_judged_rightly_by_a_perfect_predictor():
    class Perfect:
        def respond(self, tape):
            scores, counts = np.zeros((tape.steps, 3)), [0, 0, 0]
            for step, symbol in enumerate(tape.symbols):
                if (symbol == 0 and counts[2]) or step in tape.bounds[:-1][tape.resets]:
                    counts = [0, 0, 0]
                counts[symbol] += 1
                scores[step, (symbol + (symbol > 0 and counts[symbol] == counts[0])) % 3] = 1
            return Response(tape, scores, scores[:, :0], "linear")

    strings = ["aabbcc", "abc", "aabbcca", "", "aabbc", "aabbccc", "aacbcc", "aaa", "abcabc", "bbcc", "aaabbbccc"]
    earlier = Sample.of(["aabbcc"] * len(strings))
    accepted = Stream().judge_after(Perfect(), earlier, Sample.of(strings))
    assert [string for string, yes in zip(strings, accepted, strict=True) if yes] == ["aabbcc", "abc", "aaabbbccc"]


def test_a_run_has_a_row_for_each_length(cli):
    planted("run", right_up_to(8))
    status, out, err = cli("eval", "run", "lengths=0..10", "strings=6", "out=paper/curve.SVG")
    assert (status, err) == (0, "")
    lines = out.splitlines()
    assert lines[0] == "length,accuracy,baseline,member_accuracy,near_miss_accuracy,members,near_misses,trained"
    assert (lines[1], lines[6]) == ("0,1.0,1.0,1.0,,6,0,1", "5,1.0,0.5,1.0,1.0,6,6,1")
    assert lines[9:] == ["8,1.0,0.5,1.0,1.0,6,6,0", "9,0.5,0.5,0.0,1.0,6,6,0", "10,0.5,0.5,0.0,1.0,6,6,0"]
    drawn = words_of(Path("paper/curve.SVG").read_bytes())
    assert all(words in drawn for words in ("members", "near misses", "baseline", "training range"))
    assert accuracy_by_length("run", range(11), strings=6).csv() == out


def test_it_warns_when_the_curve_is_an_extracted_machines_and_not_the_networks(cli):
    folder = planted("run", right_up_to(8))
    problem = evogi.problem(task=TASK, model="srn")
    problem.network(np.zeros(problem.size)).save(folder)
    assert "use=network" in cli("eval", "run", "lengths=3").err
    assert [cli("eval", "run", "lengths=3", f"use={use}")[::2] for use in ("network", "automaton")] == [(0, "")] * 2


def test_a_row_does_not_depend_on_the_other_lengths(tmp_path):
    run = planted(tmp_path / "run", Dfa.from_regex("[ab]*a"))
    rows = accuracy_by_length(run, "1..40").rows()
    assert len({row["accuracy"] for row in rows}) > 3
    assert accuracy_by_length(run, [40, 17]).rows() == [rows[16], rows[39]]


def test_a_length_without_members_has_near_misses_alone_and_is_not_drawn(cli):
    planted("run", Dfa.from_regex("a+b+c+d+"), {"name": "anbncndn"})
    rows = table(cli("eval", "run", "lengths=40..42").out)
    assert [(row["members"], row["near_misses"], row["baseline"]) for row in rows] == [
        ("20", "20", "0.5"),
        ("0", "20", "1.0"),
        ("0", "0", ""),
    ]
    assert cli("report", "run", "lengths=40..44", "out=lengths.csv").status == 0
    assert [row["length"] for row in table(Path("lengths.csv").read_text())] == ["40", "44"]
    status, out, err = cli("eval", "run", "lengths=41,42", "out=none.pdf")
    assert status == 2 and "no member" in err and len(table(out)) == 2


def test_without_a_language_it_takes_a_target(cli):
    Path("data.csv").write_text("string,label\naa,1\nab,0\nb,1\n")
    Path("even.json").write_bytes(Dfa.from_regex(EVEN).files()["automaton.json"])
    planted("run", right_up_to(3), {"name": "file", "path": str(Path("data.csv").resolve())})
    status, _, err = cli("eval", "run", "lengths=1..4")
    assert status == 2 and "task=file has no language" in err and "target=FILE" in err
    for subject, trained in (("run", "1100"), ("run/automaton.json", "1100"), ("even.json", "")):
        rows = table(cli("eval", subject, "lengths=1..4", "target=even.json").out)
        assert "".join(row["trained"] for row in rows) == trained
        assert [row["accuracy"] for row in rows] == ["1.0"] * 3 + ["0.5" if trained else "1.0"]


@pytest.mark.parametrize(
    ("words", "message"),
    [
        ("lengths=", "whole numbers"),
        ("lengths=1-5", "as in 1..1000"),
        ("lengths=9..3", "must rise"),
        ("lengths=1..9:0", "must rise"),
        ("lengths=2000000", "from 0 to 1,000,000"),
        ("lengths=1..999999999999", "up to 100,000 lengths"),
        ("lengths=1..100000", "the limit is"),
        ("lengths=100000 strings=1000", "strings= may be up to 200"),
        ("lengths=5 string=3", "Did you mean 'strings'"),
        ("lengths=5 data=x.csv", "cannot go with data="),
        ("lengths=5 out=figure", "must end in .pdf"),
        ("out=figure.pdf", "give lengths="),
        ("length=1..5", "give lengths="),
    ],
)
def test_bad_options_are_named(cli, words, message):
    planted("run", right_up_to(2))
    status, out, err = cli("eval", "run", *words.split())
    assert (status, out) == (2, "") and message in err


def test_lengths_are_read_in_every_form():
    for given in ("30, 10..20:10", "1e1..3E1:1e1", [20, 10, 30, 10], np.arange(10, 31, 10), range(10, 31, 10)):
        assert LengthOptions.parse({"lengths": given}).lengths == (10, 20, 30)
    with pytest.raises(evogi.InputError, match="whole numbers"):
        LengthOptions.parse({"lengths": [1.5]})


@pytest.fixture
def sweep(tmp_path):
    """Of its first setting's seeds, two hold to length 30 and three to 8. The second has one run that ended."""
    given = {"task": "regex", "task.pattern": EVEN, "task.max_length": [5, 7], "seed": "1..5"}
    (tmp_path / "sweep").mkdir()
    sweep = Sweep(tmp_path / "sweep", Grid.of({}, given, Registry()))
    sweep.save()
    for index, longest in enumerate([30, 8, 8, 30, 8, 30]):
        task = TASK | {"max_length": 5 if index < 5 else 7}
        planted(sweep.run_folder(index), right_up_to(longest), task, 1 + index % 5)
    record_failure(sweep.run_folder(6), "broken")
    return sweep.folder


def test_a_sweep_has_a_curve_for_each_setting_with_an_interval_over_its_seeds(cli, sweep):
    status, out, _ = cli("eval", sweep, "lengths=6,20", "out=sweep.svg")
    near, far, _, alone = rows = table(out)
    assert status == 0 and [(row["task.max_length"], row["runs"], row["trained"]) for row in rows] == [
        ("5", "5", "0"),
        ("5", "5", "0"),
        ("7", "1", "1"),
        ("7", "1", "0"),
    ]
    assert (near["low"], near["high"], alone["accuracy"], alone["low"]) == ("1.0", "1.0", "1.0", "")
    seeds = [1, 0.5, 0.5, 1, 0.5]
    low, _ = stats.t.interval(0.95, 4, 0.7, stats.sem(seeds))
    assert [float(far[key]) for key in ("accuracy", "low", "high")] == pytest.approx([0.7, low, 1], abs=1e-6)
    drawn = words_of(Path("sweep.svg").read_bytes())
    assert all(words in drawn for words in ("task.max_length=5", "task.max_length=7", "training range (bars"))
    assert "give lengths=" in cli("eval", sweep).err


def test_a_sweeps_report_has_the_curves_unasked_and_names_the_runs_that_it_leaves_out(cli, sweep):
    (sweep / "run-002" / "automaton.json").write_text("{")
    status, _, err = cli("report", sweep, "out=lengths.csv")
    rows = table(Path("lengths.csv").read_text())
    assert status == 0 and "leaves out 1 run" in err and "run-002" in err
    assert (rows[0]["runs"], rows[-1]["length"]) == ("4", "28")


def test_many_lengths_are_pooled_on_either_side_of_the_trainings_end(tmp_path):
    found = accuracy_by_length(planted(tmp_path / "run", right_up_to(5)), "1..300", strings=1)
    points = table(found.chart().csv.decode())
    assert len(points) <= 101 and sum(int(point["members"]) for point in points) == 300
    assert {(point["trained"], point["accuracy"]) for point in points} == {("1", "1.0"), ("0", "0.5")}
