import numpy as np
import pytest

from evogi.models import Network
from evogi.models.architecture import Architecture
from evogi.samples.presentation import Classification, Prediction
from evogi_plugins.networks.aslrnn import Aslrnn


def _imitation(dfa, way=None, blur=0.1):
    """A second-order network with a unit for each state, near 1 in that state and near −1 in the others.

    The DFA needs three states or more. Noise on the weights spreads the clusters.
    """
    way = way or Classification()
    predicts, states = isinstance(way, Prediction), dfa.states
    model = Aslrnn(hidden=states, bias=False, learn_start=True)
    architecture = Architecture(model, way, dfa.alphabet)
    weights = {name: np.zeros(shape) for name, shape in architecture.shapes.items()}
    weights["start"] = np.where(np.arange(states) == dfa.start, 5.0, -5.0)
    moves = np.column_stack([dfa.transitions, np.arange(states)])  # A marker or an end symbol changes nothing.
    for symbol in range(architecture.ports.inputs):
        wanted = np.where(np.arange(states)[:, None] == moves[:, symbol], 4.0, -4.0)
        weights["recurrent"][:, symbol] = wanted @ np.linalg.inv(2 * np.eye(states) - 1)
    weights["recurrent"] += np.random.default_rng(0).normal(0, blur, weights["recurrent"].shape)
    high = np.column_stack([~dfa.dead[dfa.transitions], dfa.accepting]) if predicts else dfa.accepting[:, None]
    weights["output"] = np.where(high.T, 4.0, -4.0) @ np.linalg.inv(2 * np.eye(states) - 1)
    return Network(architecture, architecture.flatten(weights), "sigmoid")


@pytest.fixture
def imitation():
    return _imitation
