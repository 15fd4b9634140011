"""Prior knowledge as an NNPDA's initial weights (Alquézar, 1997, sections 4.4.1.1 and 4.4.1.4)."""

from pathlib import Path

import numpy as np

from evogi.automata import load_acceptor
from evogi.automata.pda import Pda
from evogi.automata.pda_runner import REJECT
from evogi.errors import InputError
from evogi.models import Ports
from evogi.samples.text import split_string
from evogi_plugins.pushdown.controllers import Order


def insert(path: Path, weights: dict[str, np.ndarray], ports: Ports, order: Order, strength: float) -> None:
    """Overwrite `weights` with the PDA saved at `path`. Unit 0 is on in accepting states, and unit q + 1 in state q.

    A missing rule turns every unit off, for good.
    """
    pda = _fitting(path, ports, len(weights["start"]))
    for block in weights.values():
        block[...] = 0.0
    codes = np.zeros((pda.states + 1, len(weights["start"])))  # REJECT picks the last row.
    codes[:-1, 0], codes[:-1, 1 : pda.states + 1] = pda.accepting, np.eye(pda.states)
    weights["start"][:], weights["state_bias"][:] = strength * (codes[pda.start] - 0.5), -strength / 2

    size, ends = len(pda.alphabet), ports.inputs - 1
    places = np.array([*map(ports.alphabet.index, pda.alphabet), ends])
    for state, read, top in np.argwhere(pda.transitions != REJECT):
        column = places[read], places[top] if top < size else ports.inputs
        weights["state"][:, state + 1, *column] = strength * codes[pda.transitions[state, read, top]]
        row = state + 1 if order == "third" else (2 << state) + int(pda.accepting[state])
        weights["action"][row, *column] = pda.actions[state, read, top] * (1.0 if order == "linear" else strength)
    if ports.inputs > len(ports.alphabet) and not pda.end_symbol:
        weights["state"][0, 1 : pda.states + 1, ends] = strength * pda.accepting[:, None]


def _fitting(path: Path, ports: Ports, units: int) -> Pda:
    pda = load_acceptor(path)
    if not isinstance(pda, Pda):
        raise InputError(f"model.pda: {path} holds a {pda.kind}, not a PDA.")
    if strays := [symbol for symbol in pda.alphabet if symbol not in ports.alphabet]:
        raise InputError(f"model.pda: {path} has the symbol {strays[0]!r}, which the task does not.")
    if pda.end_symbol and ports.inputs == len(ports.alphabet):
        raise InputError(f"model.pda: {path} reads an end symbol. Add task.end_symbol=true.")
    if pda.states >= units:
        raise InputError(f"model.pda: {path} has {pda.states:,} states, which need model.hidden={pda.states + 1}.")
    return pda


def push_on_empty(text: str, weights: dict[str, np.ndarray], ports: Ports, strength: float) -> None:
    """The empty-stack hint. Its weights lie so far into saturation that they get no gradient."""
    for symbol in split_string(text, ports.alphabet):
        if symbol not in ports.alphabet:
            raise InputError(f"model.push_on_empty: {symbol!r} is not in the alphabet {list(ports.alphabet)}.")
        weights["action"][:, ports.alphabet.index(symbol), -1] = strength
