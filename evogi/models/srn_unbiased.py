"""An `srn` of tanh units whose tiles are scored without bias near zero.

`evogi.kernels.tanh` on lanes has a slope at zero that is about 10⁻⁷ short of 1, and a search makes up for that in its
weights. In float64, a nearly linear unit then gains that share at each step. On an unbroken stream of aⁿbⁿcⁿ this adds
up to a wrong count near n = 100, where the search, which sees no loss, stalls. `srn_units.QUICK_TANH` has
the right slope too, but rounds several times where this rounds once.
"""

from collections.abc import Callable
from dataclasses import replace

from evogi.kernels import Net, Number, View, drivers, inline, select, tanh
from evogi.kernels.cell import Circuit, Evaluate
from evogi.kernels.losses import Loss

_NEAR_ZERO = 2.0**-6
"""Below this, three terms of the series leave out less than 10⁻¹² of the value."""


@inline
def unbiased_tanh(x: Number) -> Number:
    square = x * x
    return select(abs(x) < _NEAR_ZERO, x - x * square * (1 / 3 - 2 / 15 * square), tanh(x))


def evaluator(net_input: Callable[..., Number], wiring: Circuit, loss: Loss) -> Evaluate:
    def step(net: Net, state: View, x: int, new: View) -> None:
        for i in range(len(new)):
            new[i] = unbiased_tanh(net_input(net, state, x, i))

    return drivers.evaluator(wiring._replace(cell=replace(wiring.cell, step=step, evaluator=None)), loss)
