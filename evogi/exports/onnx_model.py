"""A network as an ONNX model: a `Scan` over the symbols of a batch of strings, and then the presentation's verdict."""

import json
from collections.abc import Iterator
from importlib.metadata import version
from typing import Any, NamedTuple

import numpy as np
from onnx import ModelProto, helper
from onnx.helper import make_tensor_value_info as port

from evogi.exports.onnx_graph import BOOL, DOUBLE, INT64, NODES, Cases, Graph
from evogi.kernels.inputs import NO_SYMBOL
from evogi.models import Network
from evogi.models.tracing import Formula, Part, Tracer, Untraceable
from evogi.samples.answers import NO_ANSWER
from evogi.samples.presentation import Presentation

MAX_OPERATIONS = 10_000_000
"""For all inputs together."""
_OPSET, _IR_VERSION = 18, 8
_END = 2**62
_JUDGING = ("tape", "judge", "accepted", "learned", "translated")
_CONVENTIONS = """A recurrent network that evogi learned. The values of the metadata are JSON.
symbols: a row for each string, of indices into the metadata's alphabet. Pad short strings at the end with -1.
accepted: the verdict on each string. An index past the alphabet rejects.
answers: indices into the metadata's answers, or -1 for none.
outputs, states: the network's outputs and units after 0, 1, 2, ... symbols. Padding repeats the last."""


class _Reading(NamedTuple):
    """Names of tensors whose first axis is the batch."""

    symbols: str
    """[batch, length], with -1 from the end of the string on, or from its first unknown symbol."""
    spelt: str
    """[batch]: whether all its symbols are known."""
    scores: str
    """[batch, length + 1, outputs]."""
    outputs: str
    states: str


def is_plain(presentation: Presentation) -> bool:
    """Whether its traits say all about how it shows and judges a string, as they do unless a plugin redefines that."""
    return all(getattr(presentation, name).__module__ == Presentation.__module__ for name in _JUDGING)


def onnx_model(network: Network) -> ModelProto:
    graph, presentation, ports = Graph(), network.presentation, network.architecture.ports
    reading, plain = _read(graph, network), is_plain(presentation)
    metadata = {"alphabet": network.alphabet, "padding": NO_SYMBOL, "link": network.link}
    metadata |= {"model": {"name": network.model.name, **network.model.table()}, "presentation": presentation.to_json()}
    outputs = [
        (reading.outputs, port("outputs", DOUBLE, ["batch", "prefixes", ports.outputs])),
        (reading.states, port("states", DOUBLE, ["batch", "prefixes", network.model.unit_count(ports)])),
    ]
    if plain and presentation.translates:
        metadata["answers"] = presentation.output_names()[:-1]
        shape = ["batch", "length"] if presentation.stepwise else ["batch"]  # type: ignore[attr-defined]
        outputs.insert(0, (_answers(graph, reading, presentation), port("answers", INT64, shape)))
    elif plain and not presentation.is_stream:
        verdicts = graph.And(reading.spelt, _verdicts(graph, reading, network))
        outputs.insert(0, (verdicts, port("accepted", BOOL, ["batch"])))
    model = helper.make_model(
        graph.finished("network", [port("symbols", INT64, ["batch", "length"])], outputs),
        opset_imports=[helper.make_opsetid("", _OPSET)],
        ir_version=_IR_VERSION,
        producer_name="evogi",
        producer_version=version("evogi"),
        doc_string=_CONVENTIONS,
    )
    helper.set_model_props(model, {key: json.dumps(value) for key, value in metadata.items()})
    return model


def _read(graph: Graph, network: Network) -> _Reading:
    presentation, plain, marker = network.presentation, is_plain(network.presentation), len(network.alphabet)
    given = graph.Where(_so_far(graph, graph.Less("symbols", 0)), NO_SYMBOL, "symbols")
    unknown = graph.GreaterOrEqual(given, marker if plain else network.architecture.ports.inputs)
    symbols = graph.Where(_so_far(graph, unknown), NO_SYMBOL, given)
    inputs = _padded(graph, symbols, marker if plain and presentation.opens_with_marker else NO_SYMBOL, before=True)
    # Trained without resets, a network knows no fresh start. It reads the string twice, and the second counts.
    twice = plain and not (presentation.starts_afresh or presentation.is_stream)
    scanned = _scan(graph, network, graph.Concat(inputs, inputs, axis=1) if twice else inputs)
    first = graph.Neg(graph.Shape(inputs, start=1))
    scores, states = (graph.Slice(graph.Transpose(each, perm=[2, 0, 1]), first, [_END], [1]) for each in scanned)
    return _Reading(symbols, _none(graph, unknown), scores, _linked(graph, scores, network), states)


def _scan(graph: Graph, network: Network, inputs: str) -> list[str]:
    """The scores and the units after each column of inputs, each as [steps, numbers, batch]. -1 takes no step."""
    architecture, tracer = network.architecture, Tracer(network.architecture)
    ports, size = architecture.ports, network.model.state_size(architecture.ports)
    steps = Cases(_formulas(tracer, "step", range(ports.inputs)), size, network.flat)
    read_outs = Cases(_formulas(tracer, "output", range(NO_SYMBOL, ports.inputs)), size, network.flat)

    body = Graph(graph)
    before, last, x = (body.fresh() for _ in range(3))
    stepping = body.GreaterOrEqual(x, 0)
    state = body.Where(stepping, steps.applied(body, before, body.Where(stepping, x, 0)), before)
    ending, read = state, body.Where(stepping, x, last)
    latest = read
    if network.presentation.closes_with_marker and is_plain(network.presentation):
        read = body.Expand(len(network.alphabet), body.Shape(x))
        ending = steps.applied(body, state, read)
    scores = read_outs.applied(body, ending, body.Sub(read, NO_SYMBOL))
    units = body.Slice(state, [0], [network.model.unit_count(ports)], [0])
    given = [port(before, DOUBLE, [size, "batch"]), port(last, INT64, ["batch"]), port(x, INT64, ["batch"])]
    results = [(state, DOUBLE), (latest, INT64), (scores, DOUBLE), (units, DOUBLE)]
    step = body.finished("step", given, [(name, port(body.fresh(), kind, None)) for name, kind in results])

    batch = graph.Shape(inputs, end=1)
    start = np.array(tracer.trace("start").evaluate(network.flat.tolist()), np.float64)
    initial = graph.Expand(start[:, None], graph.Concat([1], batch, axis=0)), graph.Expand(NO_SYMBOL, batch)
    return graph.node("Scan", [*initial, graph.Transpose(inputs)], 4, body=step, num_scan_inputs=1)[2:]


def _formulas(tracer: Tracer, part: Part, inputs: range) -> Iterator[Formula]:
    for x in inputs:
        formula = tracer.trace(part, x)
        if len(formula.operations) * len(inputs) > MAX_OPERATIONS:
            raise Untraceable(f"The formulas of its {len(inputs):,} inputs have over {MAX_OPERATIONS:,} operations.")
        yield formula


def _linked(graph: Graph, scores: str, network: Network) -> str:
    if network.link == "softmax" and network.architecture.ports.outputs > 1:
        return graph.Softmax(scores, axis=2)
    return scores if network.link == "linear" else NODES["tanh" if network.link == "tanh" else "sigmoid"](graph, scores)


def _verdicts(graph: Graph, reading: _Reading, network: Network) -> str:
    presentation, marker = network.presentation, len(network.alphabet)
    if presentation.classifies:
        return graph.Greater(graph.Gather(graph.Gather(reading.outputs, -1, axis=1), 0, axis=1), 0.5)
    following = _padded(graph, reading.symbols, NO_SYMBOL, before=False)
    targets = graph.Where(graph.Less(following, 0), marker, following)
    within = graph.GreaterOrEqual(_padded(graph, reading.symbols, 0, before=True), 0)
    if presentation.predicts:
        expected = graph.GatherElements(reading.outputs, graph.Unsqueeze(targets, [2]), axis=2)
        foreseen = graph.Greater(graph.Squeeze(expected, [2]), presentation.decision_threshold)
        return _none(graph, graph.And(within, graph.Not(foreseen)))

    # As `Marked.accepted`. The last symbol read, and the number of its run, are -1 at the opening marker.
    free, last = presentation.free_runs, _padded(graph, reading.symbols, NO_SYMBOL, before=True)  # type: ignore[attr-defined]
    earlier = graph.Slice(_padded(graph, last, NO_SYMBOL, before=True), [0], [-1], [1])
    runs = graph.Sub(graph.CumSum(graph.Cast(graph.Not(graph.Equal(last, earlier)), to=INT64), 1), 1)
    stray = graph.And(graph.LessOrEqual(runs, free), graph.Not(graph.Equal(last, runs)))
    scored = graph.And(within, graph.GreaterOrEqual(runs, free))
    missed = graph.And(scored, graph.Not(graph.Equal(_winners(graph, reading.scores), targets)))
    return graph.And(_none(graph, graph.Or(missed, graph.And(within, stray))), graph.Not(_none(graph, scored)))


def _answers(graph: Graph, reading: _Reading, presentation: Any) -> str:
    winners = _winners(graph, reading.scores)
    named = graph.Where(graph.Less(winners, len(presentation.outputs)), winners, NO_ANSWER)
    if not presentation.stepwise:
        return graph.Where(reading.spelt, graph.Gather(named, -1, axis=1), NO_ANSWER)
    asked = graph.And(graph.Unsqueeze(reading.spelt, [1]), graph.GreaterOrEqual(reading.symbols, 0))
    return graph.Where(asked, graph.Slice(named, [1], [_END], [1]), NO_ANSWER)


def _winners(graph: Graph, scores: str) -> str:
    """The index of the strictly highest score. A tie or a NaN has none."""
    unbeaten = graph.Cast(graph.Not(graph.Less(scores, graph.ReduceMax(scores, [2]))), to=INT64)
    alone = graph.Equal(graph.ReduceSum(unbeaten, [2], keepdims=0), 1)
    return graph.Where(alone, graph.ArgMax(scores, axis=2, keepdims=0), NO_ANSWER)


def _padded(graph: Graph, rows: str, value: int, *, before: bool) -> str:
    column = graph.Expand(value, graph.Concat(graph.Shape(rows, end=1), [1], axis=0))
    return graph.Concat(*((column, rows) if before else (rows, column)), axis=1)


def _so_far(graph: Graph, flags: str) -> str:
    """In each row, whether a flag is set here or earlier."""
    return graph.Greater(graph.CumSum(graph.Cast(flags, to=INT64), 1), 0)


def _none(graph: Graph, flags: str) -> str:
    counts = _padded(graph, graph.Cast(flags, to=INT64), 0, before=True)
    return graph.Equal(graph.ReduceSum(counts, [1], keepdims=0), 0)
