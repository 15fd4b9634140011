"""Where a search may go, and space.json, which says so.

A learner knows nothing of bounds. It works in coordinates of its own, with 0 at the start and 1 a `scale` away, and
each of its points is folded into the box.
"""

import hashlib
from collections.abc import Mapping
from pathlib import Path
from typing import Any, Self

import numpy as np

from evogi.errors import InputError
from evogi.store.commit import Files
from evogi.store.evolved import SPACE
from evogi.store.files import json_bytes, read_json
from evogi.store.result import plain

SPACE_FORMAT = 1
LARGEST = 1e150
"""Of a bound, a start or a scale, and of a learner's coordinate: the product of two is then still finite."""

_SCALES_ACROSS = 4
"""A box is this many scales wide, so that a standard normal from its middle nearly fills it."""
_BENDS_ACROSS = 20
_HOW = 'Give bounds=(low, high) or bounds={"low": ..., "high": ...}, each one number or `size` of them.'


class Space:
    def __init__(self, size: int, bounds: Any = None, start: Any = None, scale: Any = None) -> None:
        self.size, (self.low, self.high) = size, _box(bounds, size)
        self.start = None if start is None else _numbers("start", start, size)
        self._closed = np.isfinite(self.low) & np.isfinite(self.high)
        width = self.high - self.low
        self.scale = np.where(self._closed, width / _SCALES_ACROSS, 1.0)
        if scale is not None:
            self.scale = _numbers("scale", scale, size)
            _refuse(self.scale < 0, "scale must not be negative, but is {}", self.scale)
        if self.start is not None:
            outside = (self.start < self.low) | (self.start > self.high)
            _refuse(outside, "start is {}, outside the bounds {} to {}", self.start, self.low, self.high)

        self._bounded = np.flatnonzero(np.isfinite(self.low) | np.isfinite(self.high))
        bends = np.minimum(width, _SCALES_ACROSS * self.scale) / _BENDS_ACROSS
        self._low, self._high, self._bend = self.low[self._bounded], self.high[self._bounded], bends[self._bounded]
        self._origin = self._unfolded(self._middle() if self.start is None else self.start)

    def initial(self, rng: np.random.Generator) -> np.ndarray:
        """A random point in a learner's coordinates: anywhere in the box, or about a scale from the start."""
        anywhere = self._closed & (self.scale > 0)
        low, high = (np.where(anywhere, side - self._origin, 0) for side in (self.low, self.high))
        uniform = rng.uniform(low, high) / np.where(anywhere, self.scale, 1)
        return np.where(anywhere, uniform, rng.standard_normal(self.size))

    def points(self, coordinates: np.ndarray) -> np.ndarray:
        """The finite points in the box for these rows of a learner's."""
        if not np.vdot(coordinates, coordinates) < LARGEST**2:  # The quickest test that NaN fails.
            coordinates = np.nan_to_num(coordinates).clip(-LARGEST, LARGEST)
        points = self._origin + self.scale * coordinates
        if len(self._bounded):
            points[:, self._bounded] = self._folded(points[:, self._bounded])
        return points

    def _folded(self, values: np.ndarray) -> np.ndarray:
        """Mirror at each bound, along a parabola. A best point on a bound then lies in a smooth valley."""
        floor, ceiling, bend = self._low - self._bend, self._high + self._bend, self._bend
        with np.errstate(all="ignore"):  # An open side makes NaN, which is never chosen.
            lap = 2 * (ceiling - floor)
            far = (values < floor - lap / 2) | (values > ceiling + lap / 2)
            values = np.where(far, floor + (values - floor) % lap, values)
            values = np.where(values < floor, 2 * floor - values, values)
            values = np.where(values > ceiling, 2 * ceiling - values, values)
            bent = np.where(values < self._low + bend, self._low + (values - floor) ** 2 / (4 * bend), values)
            bent = np.where(values > self._high - bend, self._high - (values - ceiling) ** 2 / (4 * bend), bent)
        return np.fmin(np.fmax(bent, self._low), self._high)

    def _unfolded(self, point: np.ndarray) -> np.ndarray:
        values, low, high, bend = point[self._bounded], self._low, self._high, self._bend
        with np.errstate(all="ignore"):
            straight = np.where(values < low + bend, low - bend + 2 * np.sqrt(bend * (values - low)), values)
            straight = np.where(values > high - bend, high + bend - 2 * np.sqrt(bend * (high - values)), straight)
        unfolded = point.copy()
        unfolded[self._bounded] = straight
        return unfolded

    def _middle(self) -> np.ndarray:
        with np.errstate(invalid="ignore"):
            inside = np.clip(0, self.low + self.scale, self.high - self.scale)
            return np.where(self._closed, (self.low + self.high) / 2, inside)

    @classmethod
    def read(cls, folder: Path, size: int) -> Self:
        saved = read_json(folder / SPACE, SPACE_FORMAT)
        try:
            return cls(size, saved.get("bounds"), saved.get("start"), saved.get("scale"))
        except InputError as error:
            raise InputError(f"{folder / SPACE} is damaged: {error}") from None

    def file(self) -> Files:
        return {SPACE: self._content()}

    def digest(self) -> str:
        return hashlib.sha256(self._content()).hexdigest()

    def _content(self) -> bytes:
        bounds = {"low": _brief(self.low), "high": _brief(self.high)}
        start = None if self.start is None else _brief(self.start)
        return json_bytes({"format": SPACE_FORMAT, "bounds": bounds, "start": start, "scale": _brief(self.scale)})


def _brief(values: np.ndarray) -> Any:
    return plain(values[0] if (values == values[0]).all() else values)


def _box(bounds: Any, size: int) -> tuple[np.ndarray, np.ndarray]:
    """The lows and the highs, from a pair of them or, as SciPy has it, from a pair for each coordinate."""
    layouts: list[tuple[Any, ...]]
    if bounds is None or (isinstance(bounds, Mapping) and bounds.keys() <= {"low", "high"}):
        layouts = [((bounds or {}).get("low"), (bounds or {}).get("high"))]
    elif isinstance(bounds, list | tuple) or (isinstance(bounds, np.ndarray) and bounds.ndim):
        layouts = [tuple(bounds)] if len(bounds) == 2 else []
        if len(bounds) == size and all(np.iterable(pair) and len([*pair]) == 2 for pair in bounds):
            layouts.append(tuple(zip(*bounds, strict=True)))
    else:
        layouts = []
    if not layouts:
        raise InputError(f"bounds has no form that fits size={size}. {_HOW}")
    boxes = [
        (_numbers("A lower bound", low, size, -np.inf), _numbers("An upper bound", high, size, np.inf))
        for low, high in layouts
    ]
    roomy = [box for box in boxes if (box[0] < box[1]).all()] or [box for box in boxes if (box[0] <= box[1]).all()]
    if len(roomy) > 1 and not np.array_equal(roomy[0], roomy[1]):
        raise InputError(
            "With size=2, these bounds could be the lows and the highs, or a pair for each coordinate. "
            'Give bounds={"low": ..., "high": ...}.'
        )
    low, high = (roomy or boxes)[0]
    _refuse(low > high, "The lower bound {} is above the upper bound {}", low, high)
    return low, high


def _numbers(what: str, given: Any, size: int, unlimited: float | None = None) -> np.ndarray:
    """`size` floats from one or from as many. A bound that is None or `unlimited` is none."""
    try:
        entries = np.asarray(given)
        if entries.dtype == object and unlimited is not None:
            entries = np.array(np.where(np.equal(entries, np.array(None)), unlimited, entries).tolist())
        values = entries.astype(np.float64, casting="same_kind")
    except (TypeError, ValueError):
        raise InputError(f"{what} should be one number or {size:,} of them, not {given!r:.60}.") from None
    if values.shape not in ((), (size,)):
        raise InputError(f"{what} should be one number or {size:,} of them, but has the shape {values.shape}.")
    values = np.full(size, values)
    _refuse(
        ~(np.abs(values) <= LARGEST) & (values != unlimited), f"{what} must lie within ±{LARGEST}, but is {{}}", values
    )
    return values


def _refuse(faulty: np.ndarray, message: str, *columns: np.ndarray) -> None:
    if faulty.any():
        at = int(faulty.argmax())
        raise InputError(f"{message.format(*(column[at] for column in columns))} (at index {at}).")
