"""model=graph: its equations, its formula and its picture."""

import numpy as np
import pytest

from evogi.machines.drawing import render
from evogi.models import Network
from evogi.models.architecture import Architecture
from evogi.models.tracing import Slot, Tracer
from evogi.samples.presentation import Classification, Prediction, Transduction
from evogi_plugins.neat.model import Graph
from neat_reference import graph_scores


def network_of(presentation, alphabet="ab", hidden=3, **options):
    architecture = Architecture(Graph(hidden=hidden, **options), presentation, tuple(alphabet))
    return Network(architecture, architecture.initial(np.random.default_rng(0)), "softmax")


def drawn(network):
    return render(network.model.dot(network)).decode()


def latch(hidden=12, alphabet="ab"):
    """The first symbol sets a unit that holds itself, and turns the output off. A second unit leads nowhere."""
    network = network_of(Classification(), alphabet, hidden)
    network.flat[...] = 0
    weights = network.weights
    weights["input"][0, 0], weights["links"][0, 0], weights["start"][0] = 8, 4, -4
    weights["links"][-1, 0], weights["start"][-1], weights["bias"][-1] = -4, 4, 0.5
    weights["links"][1, 0] = 1
    return network


def test_the_equations_are_those_of_the_reference():
    network = network_of(Prediction(), connected=True)
    network.flat[::3] = 0
    expected = graph_scores(network.weights, 3, [2, 0, 1, 1, 0])[1:]
    assert 6 * network.trace("abba").states[:, -3:] == pytest.approx(np.array(expected))


def test_a_new_network_has_no_hidden_unit_and_no_link_between_units():
    assert network_of(Prediction()).describe() == "Graph of 0 hidden units, 3 outputs and 15 links."


@pytest.mark.parametrize("room", [2, 100])
def test_the_formula_holds_just_the_links_that_there_are(room):
    network = latch(room)
    formula = Tracer(network.architecture, network.flat).trace("step", 0)
    assert [name for name, _ in formula.operations].count("tanh") == 3
    assert len(formula.operations) == 7
    assert sum(isinstance(result, Slot) for result in formula.results) == 3
    state = np.linspace(-0.9, 0.8, room + 1)
    new = formula.evaluate(state.tolist())
    assert new[-1] == pytest.approx(np.tanh(0.5 - 4 * np.tanh(8 + 4 * -0.9)))


def test_the_picture_shows_the_units_in_use_and_which_links_are_delayed():
    network = latch()
    edges = [line for line in network.model.dot(network).splitlines() if "->" in line]
    assert [(edge.partition(" [")[0], "dashed" in edge) for edge in edges] == [
        ("n0 -> n4", False),
        ("n4 -> n4", True),
        ("n4 -> n16", False),
    ]
    assert "accept\\nbias 0.5\\nstarts at 1" in network.model.dot(network)
    assert network.describe() == "Graph of 1 hidden unit, 1 output and 6 links."


@pytest.mark.parametrize("presentation", [Prediction(), Transduction(outputs=('"]; x [', "<b>\\"))])
def test_symbols_stay_text_in_the_picture(presentation):
    svg = drawn(network_of(presentation, ['"]; x [', "<b>\\"]))
    assert svg.count('class="node"') == sum(presentation.ports(2))
    assert svg.count("&lt;b&gt;\\</text>") == 2


def test_a_graph_that_is_too_large_to_draw_says_so():
    assert "Too large to draw" in drawn(network_of(Classification(), hidden=40, connected=True))
