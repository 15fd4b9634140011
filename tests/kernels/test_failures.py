"""A slip in a user's equations is named in one line."""

import numpy as np
import pytest

from evogi.errors import EvogiError
from evogi.kernels.compile import inline, kernel
from evogi.kernels.failures import explained
from evogi.kernels.views import tile, view


def power(scores):
    return scores[0] ** 2


def branch(scores):
    return scores[0] if scores[0] > 0 else scores[1]


def pythons(scores):
    return max(0.0, scores[0])


def numpys(scores):
    return np.exp(scores[0])


def misspelt(scores):
    return score[0]  # noqa: F821


def attribute(scores):
    return scores.first


def arguments(scores, target):
    return scores[target]


def nothing(scores):
    pass


@pytest.mark.parametrize(
    ("slip", "words", "placed"),
    [
        (power, "as a product", True),
        (branch, "Use select", True),
        (pythons, "Use maximum", True),
        (numpys, "in place of NumPy's", True),
        (attribute, "Unknown attribute 'first'", True),
        (misspelt, "'score' is not defined", False),
        (arguments, "missing a required argument: 'target'", False),
        (nothing, "returns nothing", False),
    ],
)
def test_the_innermost_fault_is_named(slip, words, placed):
    equations = inline(slip)

    @kernel
    def driver(scores):
        view(scores)[0] = 2.0 * equations(view(scores))

    with pytest.raises(EvogiError) as caught:
        driver(tile(2))
    message = str(caught.value)
    assert words in message and "\n" not in message
    assert (f"line {slip.__code__.co_firstlineno + 1} of test_failures.py" in message) == placed


def test_a_message_of_another_layout_is_passed_on_whole():
    assert explained("Use of unsupported opcode\nat line 3").endswith("Use of unsupported opcode\nat line 3")
