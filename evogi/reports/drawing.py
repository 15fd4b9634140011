"""What all figures share: one style, and text that stays text."""

import math
import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

import matplotlib.style
from matplotlib.axis import Axis
from matplotlib.figure import Figure
from matplotlib.rcsetup import cycler
from matplotlib.ticker import NullLocator

from evogi.errors import one_line
from evogi.models import Network

COLOURS = ("#0072b2", "#d55e00", "#009e73", "#cc79a7", "#e69f00", "#56b4e9", "#6a3d9a", "#8c6d31", "#999933", "#882255")
"""The first six are Okabe and Ito's, which colour-blind readers can tell apart."""
INK, FAINT = "#1f2328", "#8c959f"
WIDTH = 9.6
"""Inches."""

_LONGEST_LABEL = 24
_SUPERSCRIPTS = str.maketrans("-0123456789", "⁻⁰¹²³⁴⁵⁶⁷⁸⁹")
_STYLE: dict[str, Any] = {
    "axes.edgecolor": FAINT,
    "axes.prop_cycle": cycler(color=COLOURS),
    "axes.spines.right": False,
    "axes.spines.top": False,
    "axes.titlesize": 10,
    "figure.constrained_layout.h_pad": 0.06,
    "figure.constrained_layout.w_pad": 0.1,
    "font.sans-serif": ["DejaVu Sans", "Verdana"],
    "font.size": 9,
    "grid.color": "#e6e9ed",
    "legend.frameon": False,
    "pdf.fonttype": 42,  # TrueType: publishers refuse the default, Type 3.
    "svg.fonttype": "none",  # The browser then finds a font for any alphabet.
    "svg.hashsalt": "evogi",
    "text.parse_math": False,  # A dollar sign is a symbol like any other.
}


@contextmanager
def house_style() -> Iterator[None]:
    with matplotlib.style.context(["default", _STYLE]), warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Glyph .* missing|Matplotlib currently does not support")
        yield


def canvas(height: float, width: float = WIDTH) -> Figure:
    return Figure((width, height), layout="constrained")


def colour(index: int) -> str:
    return COLOURS[index % len(COLOURS)]


def short(text: str, keep_end: bool = False) -> str:
    """A user's text, fit to stand in a figure. The values of an option, such as paths, tend to differ at the end."""
    text = one_line(text) if text.strip() else repr(text)
    kept = _LONGEST_LABEL * 2 // 3 if keep_end else 0
    return text if len(text) <= _LONGEST_LABEL else f"{text[: _LONGEST_LABEL - 1 - kept]}…{text[len(text) - kept :]}"


def symbol_name(network: Network, index: int) -> str:
    return short(network.input_name(index))


def logarithmic(axis: Axis) -> None:
    """Give an axis that has its data a log scale, labelled without the mathematical typesetting that is turned off."""
    low, high = axis.get_data_interval()
    low = low if low > 0 else axis.get_minpos()
    decades = 10.0 ** math.floor(math.log10(low) - 0.01), 10.0 ** math.ceil(math.log10(high) + 0.01)
    name = "x" if axis is axis.axes.xaxis else "y"
    axis.axes.set(**{f"{name}scale": "log", f"{name}lim": decades})
    axis.set_major_formatter(lambda value, _: "10" + str(round(math.log10(value))).translate(_SUPERSCRIPTS))
    axis.set_minor_locator(NullLocator())
