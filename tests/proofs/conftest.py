import json
import runpy
from pathlib import Path

import pytest

EXAMPLES = Path(__file__).parents[2] / "examples"


@pytest.fixture(scope="session")
def check_boxes():
    return runpy.run_path(EXAMPLES / "check_boxes.py")["check"]


@pytest.fixture(scope="session")
def check_invariants():
    return runpy.run_path(EXAMPLES / "check_invariants.py")["check"]


@pytest.fixture
def saved(tmp_path):
    """Write a machine's JSON to a file of its own, and give the path."""

    def write(content):
        path = tmp_path / f"machine-{len(list(tmp_path.iterdir()))}.json"
        path.write_text(json.dumps({"format": 1} | content))
        return path

    return write
