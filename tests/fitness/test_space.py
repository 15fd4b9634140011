"""Bounds, and the folding of a learner's points into them."""

import numpy as np
import pytest

from evogi import InputError
from evogi.fitness.space import Space

INF = np.inf


@pytest.mark.parametrize(
    ("size", "bounds", "low", "high"),
    [
        (3, (-1, 2), [-1] * 3, [2] * 3),
        (3, ([0, 1, 2], 5), [0, 1, 2], [5] * 3),
        (3, [(0, 1), (None, 2), (3, None)], [0, -INF, 3], [1, 2, INF]),
        (3, np.array([[0, 1], [0, 2], [0, 3]]), [0] * 3, [1, 2, 3]),
        (3, (0, INF), [0] * 3, [INF] * 3),
        (3, {"high": 1}, [-INF] * 3, [1] * 3),
        (1, [(2, 3)], [2], [3]),
        (2, [(-1, 1), (-2, 2)], [-1, -2], [1, 2]),
        (2, [(-5, 5), (-5, 5)], [-5, -5], [5, 5]),
        (2, ([-1, -1], [1, 2]), [-1, -1], [1, 2]),
    ],
)
def test_bounds_are_read_as_people_write_them(size, bounds, low, high, tmp_path):
    space = Space(size, bounds)
    (tmp_path / "space.json").write_bytes(space.file()["space.json"])
    for each in (space, Space.read(tmp_path, size)):
        assert (each.low.tolist(), each.high.tolist(), each.digest()) == (low, high, space.digest())


@pytest.mark.parametrize(
    ("given", "message"),
    [
        ({"bounds": ([0, 1], [2, 3])}, "could be the lows and the highs"),
        ({"bounds": (1, 0)}, "lower bound 1.0 is above the upper bound 0.0"),
        ({"bounds": 5}, "no form that fits"),
        ({"bounds": (0, 1, 2)}, "no form that fits"),
        ({"bounds": (np.nan, 1)}, "lower bound must lie within"),
        ({"bounds": (INF, INF)}, "lower bound must lie within"),
        ({"bounds": ([0, 0, 0], 1)}, r"has the shape \(3,\)"),
        ({"bounds": ("a", "b")}, "should be one number"),
        ({"bounds": (0, 1), "start": [0.5, 2]}, r"start is 2.0, outside the bounds 0.0 to 1.0 \(at index 1\)"),
        ({"start": [0, INF]}, "start must lie within"),
        ({"start": [[0], [1, 2]]}, "start should be one number"),
        ({"scale": -1}, "scale must not be negative"),
    ],
)
def test_a_bad_space_is_refused_with_the_cause(given, message):
    with pytest.raises(InputError, match=message):
        Space(2, **given)


def test_every_point_is_finite_and_inside_and_zero_is_the_start():
    bounds = [(0, 1), (-1e6, 1e-3), (2, None), (None, -7), (None, None), (4, 4)]
    start = np.array([0, 1e-3, 2.01, -50, 3, 4])
    space, rng = Space(6, bounds, start), np.random.default_rng(0)
    wild = rng.normal(size=(4000, 6)) * 10.0 ** rng.uniform(-3, 30, (4000, 1))
    points = space.points(np.vstack([wild, np.full(6, np.nan), np.full(6, INF), np.full(6, -INF)]))
    assert np.isfinite(points).all()
    assert ((space.low <= points) & (points <= space.high)).all()
    assert space.points(np.zeros((1, 6)))[0] == pytest.approx(start, abs=1e-9)


def test_folding_has_no_jump_and_never_stretches():
    space, line = Space(1, (0, 4)), np.linspace(-30, 30, 60_001)[:, None]
    points = space.points(line)[:, 0]
    assert np.abs(np.diff(points)).max() <= 1.0001e-3
    assert (points.min(), points.max()) == pytest.approx((0, 4))
