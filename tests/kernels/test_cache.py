import os
import subprocess
import sys

import numpy as np
import pytest

from evogi.kernels.compile import inline, kernel, routine

PROGRAM = """
import callee
from numba.core import event
from evogi.kernels.compile import kernel

@kernel
def caller(x):
    return callee.scaled(x)

with event.install_recorder("numba:compile") as recorder:
    print(caller(1.0), bool(recorder.buffer))
"""
CALLEE = "from evogi.kernels import inline\nFACTOR = {}\n@inline\ndef scaled(x):\n    return {} * FACTOR\n"


@pytest.fixture
def call(tmp_path):
    def run(factor, expression, cache="cache"):
        (tmp_path / "callee.py").write_text(CALLEE.format(factor, expression))
        environment = os.environ | {"NUMBA_CACHE_DIR": str(tmp_path / cache)}
        done = subprocess.run(
            [sys.executable, "-B", "-c", PROGRAM], cwd=tmp_path, env=environment, capture_output=True, text=True
        )
        assert not done.stderr
        value, compiled = done.stdout.split()
        return float(value), compiled == "True"

    return run


@pytest.mark.slow
def test_the_cache_follows_callees_and_constants_and_survives_damage(call, tmp_path):
    assert call(2, "x") == (2, True)
    assert call(2, "x") == (2, False)
    assert call(3, "x") == (3, True)
    assert call(3, "-x") == (-3, True)
    for path in (tmp_path / "cache").rglob("*.bin"):
        path.write_bytes(path.read_bytes()[:-9])
    assert call(2, "x") == (2, True)


ALLOCATING = """
import sys, numpy
from evogi.kernels.compile import kernel

@kernel
def squares(n):
    return numpy.ones(n) * n * n

try:
    print(*squares(2), *{"numba.np.arrayobj", "scipy.linalg"} & set(sys.modules))
    squares(-1)
except ValueError as error:
    print(error)
"""


@pytest.mark.slow
def test_a_cached_kernel_allocates_and_raises_without_the_modules_that_compiled_it(tmp_path):
    environment, command = os.environ | {"NUMBA_CACHE_DIR": str(tmp_path)}, [sys.executable, "-c", ALLOCATING]
    cold, warm = (subprocess.run(command, env=environment, capture_output=True, text=True).stdout for _ in range(2))
    assert "numba.np.arrayobj" in cold
    assert warm.splitlines() == ["4.0 4.0", "negative dimensions not allowed"]


def test_an_unwritable_cache_is_done_without(call):
    assert call(2, "x", cache="callee.py/below-a-file") == (2, True)


def test_a_kernel_that_cannot_be_cached_says_so():
    table = np.arange(10**6)
    with pytest.warns(UserWarning, match="will compile at every start"):
        assert kernel(lambda index: table[index])(7) == 7


def test_closures_of_one_function_do_not_collide():
    def adding(amount):
        add = inline(lambda x: x + amount)
        return kernel(lambda x: add(x))

    assert [adding(amount)(1) for amount in (1, 2, 1)] == [2, 3, 2]


USERS_OWN = """
import sys
{first}
from evogi.kernels import inline, maximum, sigmoid, tanh, weigh
from evogi.kernels.views import shared, tile, view

@inline
def squashed(x):
    return maximum(tanh(x), sigmoid(x))

print("numba" in sys.modules)
import numba, numpy

@numba.njit
def own(lanes, row):
    view(lanes)[0] = squashed(view(lanes)[0] + weigh(shared(row), 1))

own(lanes := tile(1), numpy.array([5.0, 0.0]))
print(lanes.min(), lanes.max())
"""


@pytest.mark.parametrize("first", ["", pytest.param("import numba", marks=pytest.mark.slow)])
def test_a_users_own_numba_function_takes_our_names_whichever_was_imported_first(first):
    done = subprocess.run([sys.executable, "-c", USERS_OWN.format(first=first)], capture_output=True, text=True)
    assert done.stdout.split() == [str(bool(first)), "0.5", "0.5"], done.stderr


@routine
def half(n):
    if n < 0:
        raise ValueError("negative", n)
    return n // 2


def test_a_function_that_is_only_linked_may_raise():
    call = kernel(lambda n: half(n))
    assert call(5) == 2
    with pytest.raises(ValueError, match="negative', -2"):
        call(-2)
