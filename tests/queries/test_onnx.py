"""ONNX files as black boxes. Each is shaped as torch.onnx.export would, and accepts strings with more b's than a's."""

import re
import sys
from itertools import product

import numpy as np
import pytest
from onnx import TensorProto, helper, numpy_helper, save

import evogi
from evogi.engine.query_setup import opening

STRINGS = ["".join(letters) for length in range(1, 5) for letters in product("ab", repeat=length)]
INT64, FLOAT = TensorProto.INT64, TensorProto.FLOAT


def network(path, shape, output="logit", weights=(-1, 1), time=1, extra=(), stepwise=False):
    """`weights` has a place for each id. An input with one more axis than `time` and the batch need is one-hot."""
    one_hot = isinstance(shape[-1], int) and shape[-1] == len(weights)
    constants = {"weights": np.float32(weights)[:, None], "time": np.int64([time]), "axis": np.int64(time)}
    constants |= {"half": np.float32(0.5), "zero": np.float32(0), "sides": np.float32([[-1, 1]])}
    node = helper.make_node
    nodes = [
        node("MatMul", ["x", "weights"], ["votes"]) if one_hot else node("Gather", ["weights", "x"], ["votes"]),
        node("CumSum", ["votes", "axis"], ["sum"])
        if stepwise
        else node("ReduceSum", ["votes", "time"], ["sum"], keepdims=0),
        node("Sub", ["sum", "half"], ["logit"]),
        node("Sigmoid", ["logit"], ["probability"]),
        node("MatMul", ["logit", "sides"], ["classes"]),
        node("Greater", ["logit", "zero"], ["truth"]),
    ]
    inputs = [("x", FLOAT if one_hot else INT64, shape), *extra]
    graph = helper.make_graph(
        nodes,
        "net",
        [helper.make_tensor_value_info(*each) for each in inputs],
        [helper.make_tensor_value_info(output, TensorProto.BOOL if output == "truth" else FLOAT, None)],
        [numpy_helper.from_array(np.asarray(value), name) for name, value in constants.items()],
    )
    save(helper.make_model(graph, opset_imports=[helper.make_opsetid("", 17)], ir_version=8), path / "net.onnx")
    return path / "net.onnx"


def answers(path, strings, **options):
    box = opening(path, options).box
    return [accepted for _, accepted in box.answers([box.task.spelling.word(each) for each in strings])], box


@pytest.mark.parametrize(
    ("layout", "options", "note"),
    [
        ({"shape": ["batch", "length"]}, {}, "a logit"),
        ({"shape": [1, "n"], "output": "probability"}, {}, "a probability"),
        ({"shape": ["batch", "length", 2], "output": "classes"}, {}, "two classes"),
        ({"shape": [3, "length"], "output": "truth"}, {}, "true, or 1"),
        ({"shape": ["length"], "time": 0, "output": "classes"}, {}, "axes time."),
        ({"shape": ["length", 2], "time": 0}, {}, "axes time, symbol"),
        ({"shape": ["seq", "n", 2], "time": 0, "stepwise": True}, {}, "axes time, batch, symbol"),
        ({"shape": ["s0", "s1"], "time": 0}, {"time_first": True}, "axes time, batch"),
        ({"shape": ["s0", "s1"], "stepwise": True, "output": "classes"}, {}, "axes batch, time"),
        ({"shape": ["b", "t"], "weights": (9, 1, -1)}, {"ids": "2,1"}, "a=2, b=1"),
        ({"shape": ["b", "t"], "weights": (-1, 1, -5, 5)}, {"start_id": 2, "end_id": 3}, "numbers"),
        ({"shape": ["b", 6], "weights": (-1, 1, 0)}, {"pad_id": 2}, "numbers"),
        ({"shape": ["b", 6], "weights": (-1, 1, 9), "stepwise": True}, {"pad_id": 2}, "numbers"),
        ({"shape": ["b", "t"], "extra": [("lengths", INT64, ["b"]), ("h0", FLOAT, [1, "b", 4])]}, {}, "numbers"),
        ({"shape": ["b", "t"], "extra": [("attention_mask", INT64, ["b", "t"])]}, {}, "numbers"),
    ],
)
def test_the_usual_layouts_are_understood_and_explained(layout, options, note, tmp_path):
    given, box = answers(network(tmp_path, **layout), STRINGS, alphabet="ab", **options)
    assert given == [string.count("b") > string.count("a") for string in STRINGS]
    assert note in " ".join(box.notes)


def test_assumptions_can_be_overridden(tmp_path):
    path = network(tmp_path, ["b", "t"], "classes")
    assert answers(path, ["a", "b"], alphabet="ab", accept_class=0)[0] == [True, False]
    path = network(tmp_path, ["b", "t"], "probability")
    assert answers(path, ["a", "b"], alphabet="ab", returns="logit")[0] == [True, True]


@pytest.mark.parametrize(
    ("layout", "options", "cause"),
    [
        ({"shape": ["b", "t"]}, {}, "in the order of the network's input"),
        ({"shape": [1, 5]}, {"alphabet": "ab"}, "only strings of length 5.*dynamic_axes"),
        ({"shape": ["b", "t"]}, {"alphabet": "abc"}, "fails on .* Check alphabet="),
        ({"shape": ["b", "t", 2]}, {"alphabet": "abc"}, "too few for this alphabet"),
        ({"shape": ["s0", "s1"], "time": 0}, {"alphabet": "ab"}, "time_first="),
        ({"shape": ["b", "t"]}, {"alphabet": "ab", "output_name": "y"}, "It has: logit"),
        ({"shape": ["b", "t"], "extra": [("image", FLOAT, [3])]}, {"alphabet": "ab"}, "has the inputs x, image"),
    ],
)
def test_a_network_that_cannot_be_asked_is_refused_before_a_folder_is_made(layout, options, cause, tmp_path):
    with pytest.raises(evogi.InputError, match=cause):
        evogi.infer(network(tmp_path, **layout), out=tmp_path / "run", **options)
    assert not (tmp_path / "run").exists()


def test_a_bad_file_and_a_missing_extra_are_explained(cli, monkeypatch, tmp_path):
    assert "does not exist" in cli("infer", "net.onnx", "alphabet=ab").err
    (tmp_path / "net.onnx").write_text("no network")
    assert "cannot be run as an ONNX network" in cli("infer", "net.onnx", "alphabet=ab").err
    monkeypatch.setitem(sys.modules, "onnxruntime", None)
    outcome = cli("infer", "net.onnx", "alphabet=ab")
    assert outcome.status == 2 and "pip install 'evogi[onnx]'" in outcome.err


@pytest.mark.slow
def test_a_network_that_evogi_exported_gives_its_language_back(cli):
    assert cli("run", "task=tomita", "task.grammar=4", "model=aslrnn", "seed=1", "threads=1", "out=net").status == 0
    assert cli("export", "net", "format=onnx", "out=net.onnx").status == 0
    out = cli("infer", "net.onnx", "budget.queries=300", "out=run").out
    assert re.search(r"Stopped by budget.queries.*resume run budget.queries=1200 function=\S*net.onnx", out, re.DOTALL)
    assert "DFA with 4 states" in cli("resume", "run", "function=net.onnx", "budget.queries=5000").out
    assert evogi.load("run").machine == evogi.load("net").task.target(1).minimised()
