import numpy as np
import pytest

from evogi import InputError, Sample
from evogi.samples.presentation import Classification, Marked, Prediction, Stream
from evogi.samples.response import Response
from evogi_tasks.counting import Anbncn


def responding(tape, winners, outputs):
    return Response(tape, np.eye(outputs)[winners], np.zeros((tape.steps, 0)), "linear")


def test_the_stream_of_stage_three():
    tape = Anbncn().tape(3, seed=0)
    assert "".join("abc"[s] for s in tape.symbols) == "aabbccaaabbbccc"
    assert "".join("abc-"[t] for t in tape.targets) == "a-bccaaa-bbccca"
    assert not tape.resets.any()
    assert Anbncn().tape(4, seed=0).steps == 27


def test_marked_strings_start_from_one_and_score_what_follows_the_first_b():
    tape = Anbncn(framing="marked").tape(2, seed=0)
    assert "".join("abc#"[s] for s in tape.symbols) == "#abc#aabbcc"
    assert "".join("abc#-"[t] for t in tape.targets) == "--c#---bcc#"
    assert tape.resets.all()


def test_shuffles_follow_the_plain_stream_each_from_a_reset():
    tape = Anbncn(shuffles=2).tape(9, seed=0)
    depths = (np.diff(tape.bounds) // 3).reshape(3, -1)
    assert depths[0].tolist() == list(range(2, 10)) != depths[1].tolist() != depths[2].tolist()
    assert (np.sort(depths) == depths[0]).all()
    assert np.flatnonzero(tape.resets).tolist() == [0, 8, 16]


def test_marked_strings_must_open_with_a_then_b_whatever_the_network_predicts():
    sample = Sample.of(["abc", "", "aa", "bc", "acc", "aabbcc"])
    tape = Marked().tape(sample)
    verdicts = Marked().accepted(responding(tape, tape.targets, 4), sample)
    assert verdicts.tolist() == [True, False, False, False, False, True]


def test_a_tie_is_wrong():
    tape = Stream().tape(Sample.of(["aabb", "aabb"]))
    response = responding(tape, tape.targets, 2)
    response.scores[-1] = 1
    assert response.predicted().tolist() == [True, False]


def test_a_stream_judges_no_single_strings():
    with pytest.raises(InputError, match=r"task\.framing=marked"):
        Stream().accepted(None, Sample.of(["ab"]))


def test_classification_reads_out_the_empty_string():
    sample = Sample.of(["", "ba", ""], [1, 0, 0])
    plain, ended = Classification().tape(sample), Classification(end_symbol=True).tape(sample)
    assert (plain.symbols.tolist(), plain.targets.tolist()) == ([-1, 1, 0, -1], [0, -1, 1, 1])
    assert (ended.symbols.tolist(), ended.targets.tolist()) == ([2, 1, 0, 2, 2], [0, -1, -1, 1, 1])


def test_prediction_runs_from_marker_to_marker():
    tape = Prediction().tape(Sample.of(["ab", ""]))
    assert (tape.symbols.tolist(), tape.targets.tolist()) == ([2, 0, 1, 2], [0, 1, 2, 2])
