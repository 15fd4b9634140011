"""The settings with which the matrix-adapting strategies meet a function that nothing is known of."""

import math

from evogi.options import Table


def standard_defaults(size: int, **own: object) -> Table:
    """Hansen's population and test of stagnation (2016, equation 48 and B.3), and doubling at restarts (IPOP)."""
    population = 4 + int(3 * math.log(size))
    usual = {"population": population, "patience": 120 + 30 * size // population, "sigma": 1.0}
    return {"growth": 2.0, "learner": {"gain": 0.0, "islands": 1, **usual, **own}}
