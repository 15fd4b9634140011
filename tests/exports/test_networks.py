"""Exported networks, and the tracer behind them, against the kernels."""

import math
from pathlib import Path

import numpy as np
import pytest

import evogi
from evogi.engine.config import resolve
from evogi.kernels import Cell, weigh
from evogi.models import Network, to_python
from evogi.models.architecture import Architecture
from evogi.models.srn import Srn
from evogi.models.tracing import OPERATIONS, Tracer, Untraceable
from evogi.registry import Registry
from evogi.samples.presentation import Classification, Marked, Prediction, Stream

REGISTRY = Registry([Path(__file__).parents[2] / "examples" / "evogi-example" / "evogi_example.py"])
TASKS = [{"name": "anbn", "framing": "marked"}, {"name": "tomita"}, {"name": "stack", "length": 3}]


def drawn(architecture, link="linear", seed=0, scale=1.0):
    rng = np.random.default_rng(seed)
    return Network(architecture, architecture.initial(rng) + rng.normal(0, scale, architecture.size), link)


def strings_over(alphabet, count=200, longest=7):
    rng = np.random.default_rng(1)
    return [rng.choice(alphabet, rng.integers(longest + 1)).tolist() for _ in range(count)]


def architecture_of(model):
    for task in TASKS:
        try:
            return resolve({"task": task, "model": model}, REGISTRY).architecture
        except evogi.InputError as error:
            refusal = error
    raise refusal


@pytest.mark.parametrize(
    "model", [pytest.param(name, marks=[pytest.mark.slow] * (name != "srn")) for name in REGISTRY.all(evogi.Model)]
)
def test_every_model_gives_its_kernels_scores_traced_or_copied(model, as_module, monkeypatch):
    network = drawn(architecture_of(model))
    tape = network.presentation.tape(evogi.Sample.of([network.alphabet[:2] * 3], alphabet=network.alphabet))
    expected = network.respond(tape._replace(targets=np.zeros_like(tape.targets))).scores
    for limit in (20_000, 0):
        monkeypatch.setattr(to_python, "_MOST_OPERATIONS", limit)
        scores = list(as_module(network)["read"](tape.symbols.tolist()))
        assert np.array(scores) == pytest.approx(expected, rel=1e-9, abs=1e-12)


@pytest.mark.parametrize(
    ("presentation", "link"),
    [
        (Classification(), "sigmoid"),
        (Classification(end_symbol=True), "linear"),
        (Prediction(threshold=0.2), "softmax"),
        (Prediction(reset=False), "tanh"),
        (Marked(), "linear"),
        (REGISTRY.get(evogi.Task, "stack")().presentation(), "linear"),
        pytest.param(REGISTRY.get(evogi.Task, "tape-parentheses")().presentation(), "linear", marks=pytest.mark.slow),
    ],
    ids=lambda value: getattr(value, "kind", value),
)
def test_every_presentation_judges_alike(presentation, link, as_module):
    architecture, strings = Architecture(Srn(), presentation, ("a", "b")), strings_over(["a", "b"], longest=4)
    networks = (drawn(architecture, link, seed, scale=2.0) for seed in range(2000))
    telling = (network for network in networks if 0 < network.classify(strings).mean() < 1)
    for network in (next(telling), next(telling), next(telling)):
        accepts = as_module(network)["accepts"]
        assert list(map(accepts, strings)) == network.classify(strings).tolist()
        assert not accepts(["c"])


def test_a_streams_network_gives_scores_but_no_verdicts(as_module):
    module = as_module(drawn(Architecture(Srn(), Stream(), ("a", "b"))))
    assert np.shape(list(module["read"]([0, 0, 1]))) == (3, 2)
    with pytest.raises(ValueError, match="unbroken stream"):
        module["accepts"]("ab")


@pytest.mark.slow
def test_a_counter_stays_exact_past_float64(as_module):
    architecture = Architecture(REGISTRY.get(evogi.Model, "counter")(hidden=1), Marked(), ("a", "b"))
    weights = {"input": [[1, 0, 0]], "recurrent": [[3]], "output": [[1], [0], [0]], "direct": np.zeros((3, 3))}
    *_, last = as_module(Network(architecture, architecture.flatten(weights), "linear"))["read"]([0] * 100)
    assert last[0] == (3**100 - 1) // 2


def test_a_formula_serves_another_arithmetic():
    """Complex numbers give a derivative, here by the weights."""
    architecture = Architecture(Srn(hidden=2), Classification(), ("a", "b"))
    network, state = drawn(architecture), [0.3, -0.6]
    formula = Tracer(architecture).trace("step", 1)
    new = formula.evaluate([*state, *network.flat])
    assert new == pytest.approx(network.step(state, "b"))
    nudged = network.flat + 1e-20j * (np.arange(architecture.size) == 4)  # recurrent[0, 0]
    slope = formula.evaluate([*state, *nudged], OPERATIONS | {"tanh": np.tanh})[0].imag / 1e-20
    assert slope == pytest.approx((1 - new[0] ** 2) * state[0])
    with pytest.raises(Untraceable, match="more than 3 operations"):
        Tracer(architecture).trace("step", 1, limit=3)


GAINS = np.array([2.0, 0.5])


def _step(net, state, x, new):
    total = weigh(net.input[0], x) + state[0] * GAINS[x]
    total /= net.bias[0] - net.bias[0] + x
    new[0] = np.tanh(total) if total > 0 else math.exp(-1000 * total)


def _output(net, state, x, scores):
    scores[0] = state[0]


class Branching(Srn):
    def cell(self):
        return Cell(_step, _output)


@pytest.mark.slow
def test_a_plugin_may_branch_overflow_and_divide_by_zero(as_module):
    network = drawn(Architecture(Branching(hidden=1), Classification(), ("a", "b")), seed=3)
    strings = strings_over(["a", "b"])
    with pytest.raises(Untraceable, match="branch"):
        Tracer(network.architecture).trace("step", 0)
    assert list(map(as_module(network)["accepts"], strings)) == network.classify(strings).tolist()


def test_an_inherited_judge_is_not_trusted():
    class Other(Classification):
        pass

    with pytest.raises(evogi.InputError, match=r"has no method `python`\. These can: format=dot, format=onnx\."):
        evogi.export(drawn(Architecture(Srn(), Other(), ("a", "b"))), "python")
