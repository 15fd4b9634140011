import hashlib
from collections import Counter

import pytest


class Recorded:
    """A black box that counts its questions, and fails at the call that `failing` names."""

    def __init__(self, function, failing=None):
        self.function, self.failing, self.asked = function, failing, Counter()

    def __call__(self, string):
        if self.asked.total() + 1 == self.failing:
            self.failing = None
            raise ConnectionError("the line is down")
        self.asked[string if isinstance(string, str) else tuple(string)] += 1
        return self.function(string)


@pytest.fixture
def recorded():
    return Recorded


@pytest.fixture
def chance():
    """A number from 0 to 1 that is fixed for each string."""
    return lambda text: int.from_bytes(hashlib.blake2b(text.encode(), digest_size=4).digest()) / 2**32
