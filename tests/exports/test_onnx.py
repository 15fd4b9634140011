"""ONNX files, run by onnxruntime, against the kernels."""

import json
import math
import sys
from itertools import product
from pathlib import Path

import numpy as np
import onnx
import onnxruntime
import pytest

import evogi
from evogi.automata.dfa import Dfa
from evogi.exports import onnx_model
from evogi.exports.onnx_graph import DOUBLE, NODES, Graph
from evogi.kernels import Cell
from evogi.models import Network
from evogi.models.architecture import Architecture
from evogi.models.srn import Srn
from evogi.models.tracing import OPERATIONS
from evogi.registry import Registry
from evogi.samples.presentation import Classes, Classification, Marked, Prediction, Stream, Transduction

REGISTRY = Registry([Path(__file__).parents[2] / "examples" / "evogi-example" / "evogi_example.py"])
STRINGS = [list(string) for length in range(6) for string in product("ab", repeat=length)] + [["a", "c", "a"], ["c"]]


def drawn(model, presentation, link="linear", seed=0, alphabet=("a", "b")):
    architecture, rng = Architecture(model, presentation, alphabet), np.random.default_rng(seed)
    return Network(architecture, architecture.initial(rng) + rng.normal(0, 2, architecture.size), link)


def ask(content, strings):
    onnx.checker.check_model(content, full_check=True)
    session = onnxruntime.InferenceSession(content)
    symbols = np.full((len(strings), max(map(len, strings), default=0)), -1)
    for row, string in zip(symbols, strings, strict=True):
        row[: len(string)] = ["abc".index(symbol) for symbol in string]
    return dict(
        zip([port.name for port in session.get_outputs()], session.run(None, {"symbols": symbols}), strict=True)
    )


MODELS = [(name, {}) for name in ("srn", "slrnn", "aslrnn", "fsrn", "twolayer", "discrete", "lstm", "leaky", "counter")]
MODELS += [("slrnn", {"single_signal": True}), ("aslrnn", {"layers": 3, "activation": "sine", "learn_start": True})]


@pytest.mark.parametrize(("name", "options"), MODELS)
def test_a_model_gives_the_scores_of_its_equations(name, options):
    """Those of exported Python are the kernels', as test_networks.py shows, and they need no compiler."""
    network = drawn(REGISTRY.get(evogi.Model, name)(**options), Stream(), alphabet=("a", "b", "c"))
    module = {"MACHINE": network.to_json()}
    exec(network.python(), module)
    found = ask(evogi.export(network, "onnx"), ["abcca", "cb"])
    assert list(found) == ["outputs", "states"]
    assert found["outputs"][0, 1:] == pytest.approx(np.array(list(module["read"]([0, 1, 2, 2, 0]))), abs=1e-9)
    assert found["outputs"][1, -1] == pytest.approx(list(module["read"]([2, 1]))[-1], abs=1e-9)
    if name != "counter":  # It is never read out before a marker.
        assert found["outputs"][1, 0] == pytest.approx(module["output"](module["start"](), -1), abs=1e-9)


@pytest.mark.parametrize(
    ("presentation", "link"),
    [
        (Classification(), "sigmoid"),
        (Classification(end_symbol=True), "linear"),
        (Prediction(threshold=0.2), "softmax"),
        (Prediction(reset=False), "tanh"),
        (Marked(), "linear"),
    ],
    ids=lambda value: getattr(value, "kind", value),
)
def test_verdicts_are_those_of_predict(presentation, link):
    networks = (drawn(Srn(), presentation, link, seed) for seed in range(2000))
    telling = (network for network in networks if network.classify(STRINGS).any())
    for network in (next(telling) for _ in range(5)):
        content = evogi.export(network, "onnx")
        found = ask(content, STRINGS)
        assert found["accepted"].tolist() == network.classify(STRINGS).tolist()
        assert ask(content, [""])["accepted"].tolist() == network.classify([""]).tolist()
        if presentation.starts_afresh:
            trace, row = network.trace("abb"), STRINGS.index(list("abb"))
            assert found["outputs"][row, -1] == pytest.approx(trace.outputs[-1])
            assert found["states"][row, -1] == pytest.approx(trace.states[-1 - presentation.closes_with_marker])


@pytest.mark.parametrize(
    "presentation",
    [Transduction(outputs=("x", "y", "z")), Transduction(outputs=("x",)), Classes(outputs=("x", "y"), end_symbol=True)],
)
def test_answers_are_those_of_predict(presentation):
    for seed in range(3):
        network = drawn(Srn(), presentation, "softmax", seed)
        content = evogi.export(network, "onnx")
        answers = ask(content, STRINGS)["answers"]
        if presentation.stepwise:
            assert all((row[len(string) :] == -1).all() for row, string in zip(answers, STRINGS, strict=True))
            answers = np.concatenate([row[: len(string)] for row, string in zip(answers, STRINGS, strict=True)])
        assert answers.tolist() == network.translate(STRINGS).values.tolist()
        assert ask(content, [""])["answers"].ravel().tolist() == network.translate([""]).values.tolist()


def test_a_tie_is_no_answer():
    architecture = Architecture(Srn(), Classes(outputs=("x", "y")), ("a", "b"))
    content = evogi.export(Network(architecture, np.zeros(architecture.size), "linear"), "onnx")
    assert ask(content, ["ab"])["answers"].tolist() == [-1]


def test_the_metadata_keeps_any_symbols():
    network = drawn(Srn(), Classes(outputs=('"', "ü")), alphabet=("log in", "\ud800\0"))
    found = onnxruntime.InferenceSession(evogi.export(network, "onnx")).get_modelmeta().custom_metadata_map
    assert [json.loads(found[key]) for key in ("alphabet", "answers")] == [["log in", "\ud800\0"], ['"', "ü"]]


def test_an_inherited_verdict_is_not_trusted():
    class Contrary(Classification):
        def accepted(self, response, sample):
            return ~super().accepted(response, sample)

    assert list(ask(evogi.export(drawn(Srn(), Contrary()), "onnx"), ["ab"])) == ["outputs", "states"]


@pytest.mark.parametrize("name", OPERATIONS)
def test_every_operation_has_its_node(name):
    unary = ("exp", "log", "sqrt", "sin", "cos", "tanh", "sigmoid", "neg", "abs", "not_")
    values = [False, True] if name in ("and_", "or_", "not_") else [-800.0, -3.0, 0.0, 3.0, math.nan]
    values = values[1:4:2] if name == "pow" else values
    cases = list(product(values, repeat=1 if name in unary else 3 if name == "select" else 2))
    graph = Graph()
    result = NODES[name](graph, *np.array(cases, np.float64).T)
    whole = graph.finished(name, [], [(result, onnx.helper.make_tensor_value_info("y", DOUBLE, None))])
    model = onnx.helper.make_model(whole, opset_imports=[onnx.helper.make_opsetid("", 18)], ir_version=8)
    [found] = onnxruntime.InferenceSession(model.SerializeToString()).run(None, {})
    assert found == pytest.approx([float(OPERATIONS[name](*case)) for case in cases], nan_ok=True)


def _branch(net, state, x, new):
    new[0] = 1.0 if state[0] > 0 else net.bias[0]


class Branching(Srn):
    def cell(self):
        return Cell(_branch, Srn().cell().output)


def test_other_machines_are_refused(monkeypatch):
    with pytest.raises(evogi.InputError, match=r"kind 'dfa': it is no network\. These can: format=python"):
        evogi.export(Dfa.from_regex("a+"), "onnx")
    with pytest.raises(evogi.InputError, match="state of model=nnpda grows with the string"):
        evogi.export(drawn(REGISTRY.get(evogi.Model, "nnpda")(), Classification()), "onnx")
    with pytest.raises(evogi.InputError, match="branch on a value"):
        evogi.export(drawn(Branching(hidden=1), Classification()), "onnx")
    monkeypatch.setattr(onnx_model, "MAX_OPERATIONS", 10)
    with pytest.raises(evogi.InputError, match="2 inputs have over 10 operations"):
        evogi.export(drawn(Srn(), Classification()), "onnx")


def test_without_the_extra_it_says_how_to_install_it(monkeypatch):
    monkeypatch.delitem(sys.modules, onnx_model.__name__)
    monkeypatch.setitem(sys.modules, "onnx", None)
    with pytest.raises(evogi.InputError, match=r"pip install 'evogi\[onnx\]'"):
        evogi.export(drawn(Srn(), Classification()), "onnx")


def test_the_command_takes_the_network_behind_an_extracted_automaton(cli):
    network = drawn(Srn(), Classification(), "sigmoid")
    network.save("run")
    Path("run/automaton.json").write_bytes(Dfa.from_regex("a+b").files()["automaton.json"])
    assert "the run's network, and not its dfa" in cli("export", "run", "out=net.onnx").out
    assert ask(Path("net.onnx").read_bytes(), STRINGS)["accepted"].tolist() == network.classify(STRINGS).tolist()
    assert "needs out=FILE" in cli("export", "run", "format=onnx").err
    Path("run/config.toml").write_text("[inference]\n")
    assert "use=network exports" in cli("export", "run", "out=net.onnx").err
