"""A bank of recurrent units, of which the first few may be the outputs (Alquézar, 1997, section 4.1.1).

The state holds the units' values and then the net inputs of the output units, which are the raw scores.
"""

import functools
from collections.abc import Callable
from typing import Any, NamedTuple

from evogi.kernels import Cell, Net, Number, View, inline
from evogi.kernels.activations import Activation
from evogi_plugins.networks.layers import Layer

# Not 0, which a second-order layer of odd functions would never leave.
_FIXED_START = 1.0


class Bank(NamedTuple):
    """Inline functions."""

    fire: Callable[..., None]
    """`(net, state, k, net_input)`: write unit k's entries of the state."""
    fire_back: Callable[..., Number]
    """`(net, d_state, k, net_input, value)`: the gradient of unit k's net input."""
    start: Callable[..., None]
    """The block `start` holds the first net input of as many units as it has entries. The rest are fixed."""
    start_back: Callable[..., None]


@functools.cache
def bank(count: Callable[[Net], int], outputs: Activation, others: Activation) -> Bank:
    """`count(net)` units, with one activation for the output units and one for the others."""
    (squash, squash_slope), (apply, slope) = outputs, others

    @inline
    def fire(net: Net, state: View, k: int, net_input: Number) -> None:
        if count(net) + k < len(state):
            state[count(net) + k] = net_input
            state[k] = squash(net_input)
        else:
            state[k] = apply(net_input)

    @inline
    def fire_back(net: Net, d_state: View, k: int, net_input: Number, value: Number) -> Number:
        if count(net) + k < len(d_state):
            return d_state[count(net) + k] + d_state[k] * squash_slope(net_input, value)
        return d_state[k] * slope(net_input, value)

    @inline
    def start(net: Net, state: View) -> None:
        for k in range(count(net)):
            fire(net, state, k, net.start[k] if k < len(net.start) else _FIXED_START)

    @inline
    def start_back(net: Net, d_state: View, d_net: Net) -> None:
        for k in range(len(net.start)):
            value = squash(net.start[k]) if count(net) + k < len(d_state) else apply(net.start[k])
            d_net.start[k] += fire_back(net, d_state, k, net.start[k], value)

    return Bank(fire, fire_back, start, start_back)


@inline
def read_units(net: Net, state: View, x: Any, scores: View) -> None:
    for k in range(len(scores)):
        scores[k] = state[len(state) - len(scores) + k]


@inline
def read_units_back(net: Net, state: View, x: Any, d_scores: View, d_net: Net, d_state: View) -> None:
    for k in range(len(d_scores)):
        d_state[len(state) - len(d_scores) + k] += d_scores[k]


@inline
def _rows(net: Net) -> int:
    return len(net.recurrent)


@functools.cache
def single_layer(layer: Layer, outputs: Activation, others: Activation) -> Cell:
    """4.1 and 4.2. If `recurrent` has fewer columns than rows, the leading units are not fed back."""
    (net_input, net_input_back), (fire, fire_back, start, start_back) = layer, bank(_rows, outputs, others)

    def step(net: Net, state: View, x: Any, new: View) -> None:
        fed_back = state[_rows(net) - net.recurrent.shape[-1] :]
        for k in range(_rows(net)):
            fire(net, new, k, net_input(net, fed_back, x, k))

    def step_back(net: Net, state: View, x: Any, new: View, d_new: View, d_net: Net, d_state: View) -> None:
        first = _rows(net) - net.recurrent.shape[-1]
        for k in range(_rows(net)):
            delta = fire_back(net, d_new, k, net_input(net, state[first:], x, k), new[k])
            net_input_back(net, state[first:], x, k, delta, d_net, d_state[first:])

    return Cell(step, read_units, start, step_back, read_units_back, start_back)
