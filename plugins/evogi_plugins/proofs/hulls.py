"""Guesses at an invariant: for each region of the counters, the affine hull of the values that were seen in it."""

import math
from collections.abc import Sequence
from typing import NamedTuple, TypeAlias

Controls: TypeAlias = tuple[int, int]
"""Those of the machine and of the reference."""


class Region(NamedTuple):
    controls: Controls
    clamped: tuple[int, ...]
    """Each counter's value, or ± the horizon for all values from there outwards."""


class Hull:
    """The equations c₀ + c₁x₁ + … = 0 that all its points satisfy (Karr, 1976). Each new direction costs one."""

    def __init__(self, point: Sequence[int]) -> None:
        self.equations = [[-x, *(int(i == j) for j in range(len(point)))] for i, x in enumerate(point)]

    def add(self, point: Sequence[int]) -> bool:
        """Whether the hull grew."""
        values = [sum(c * x for c, x in zip(row, (1, *point), strict=True) if c) for row in self.equations]
        if not any(values):
            return False
        last = max(i for i, value in enumerate(values) if value)
        pivot, scale = self.equations.pop(last), values.pop(last)
        for row, value in zip(self.equations, values, strict=True):
            mixed = [c * scale - p * value for c, p in zip(row, pivot, strict=True)]
            divisor = math.gcd(*mixed) * (1 if scale > 0 else -1)
            row[:] = [c // divisor for c in mixed]
        return True


class Hulls:
    def __init__(self, horizon: int) -> None:
        self.horizon = horizon
        self.regions: dict[Region, Hull] = {}

    def add(self, controls: Controls, counters: Sequence[int]) -> bool:
        """Whether the guess grew."""
        region = Region(controls, tuple(max(-self.horizon, min(self.horizon, x)) for x in counters))
        if region in self.regions:
            return self.regions[region].add(counters)
        self.regions[region] = Hull(counters)
        return True

    def listed(self, controls: Controls | None = None) -> list[dict]:
        """As proof.json has them. An equation that only repeats a bound is left out."""
        return [
            {
                "controls": list(region.controls),
                "low": [None if x == -self.horizon else x for x in region.clamped],
                "high": [None if x == self.horizon else x for x in region.clamped],
                "equations": [list(row) for row in hull.equations if self._is_news(row, region)],
            }
            for region, hull in self.regions.items()
            if controls in (None, region.controls)
        ]

    def _is_news(self, equation: list[int], region: Region) -> bool:
        return any(c and abs(x) == self.horizon for c, x in zip(equation[1:], region.clamped, strict=True))
