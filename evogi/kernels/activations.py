"""The activation functions of hidden units, each with its derivative."""

from collections.abc import Callable
from typing import Literal, NamedTuple

from evogi.kernels.compile import inline
from evogi.kernels.elementary import cos, sigmoid, sin, tanh
from evogi.kernels.lanes import Number, maximum, select

ActivationName = Literal["tanh", "sigmoid", "sine", "relu"]


class Activation(NamedTuple):
    """Inline functions."""

    apply: Callable[[Number], Number]
    """`(net_input)`."""
    slope: Callable[[Number, Number], Number]
    """`(net_input, value)`: the derivative. Only the sine's reads `net_input`; otherwise LLVM drops that sum."""


@inline
def _tanh_slope(net_input: Number, value: Number) -> Number:
    return 1.0 - value * value


@inline
def _sigmoid_slope(net_input: Number, value: Number) -> Number:
    return value * (1.0 - value)


@inline
def _sine_slope(net_input: Number, value: Number) -> Number:
    return cos(net_input)


@inline
def _relu(net_input: Number) -> Number:
    return maximum(net_input, 0.0)


@inline
def _relu_slope(net_input: Number, value: Number) -> Number:
    return select(value > 0.0, 1.0, 0.0)


_ACTIVATIONS = {
    "tanh": Activation(tanh, _tanh_slope),
    "sigmoid": Activation(sigmoid, _sigmoid_slope),
    "sine": Activation(sin, _sine_slope),
    "relu": Activation(_relu, _relu_slope),
}


def activation(name: ActivationName) -> Activation:
    return _ACTIVATIONS[name]
