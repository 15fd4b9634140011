"""What a model's equations are written with. The same source compiles to 64 float32 lanes and to float64."""

from evogi.kernels.cell import Cell, Net
from evogi.kernels.compile import inline
from evogi.kernels.elementary import cos, exp, log, sigmoid, sin, sqrt, tanh
from evogi.kernels.inputs import channels, signal, weigh
from evogi.kernels.lanes import LANES, Number, maximum, minimum, select
from evogi.kernels.views import View

__all__ = [
    "LANES",
    "Cell",
    "Net",
    "Number",
    "View",
    "channels",
    "cos",
    "exp",
    "inline",
    "log",
    "maximum",
    "minimum",
    "select",
    "sigmoid",
    "signal",
    "sin",
    "sqrt",
    "tanh",
    "weigh",
]
