"""A short, seeded run of benchmarks/fuzz.py."""

import importlib
import json
from pathlib import Path

import pytest

from evogi import Machine
from evogi.machines.loading import rebuilt
from evogi.registry import Registry

FILES = ["csv", "json", "jsonl", "xes", "jflap", "dot", "scoring", "proof", "queries"]
COMPILED = ["network"]
INPUTS = 80


@pytest.fixture
def fuzz(monkeypatch):
    monkeypatch.syspath_prepend(Path(__file__).parents[2] / "benchmarks")
    return importlib.import_module("fuzz")


@pytest.mark.parametrize(
    "name",
    [pytest.param(name, marks=[pytest.mark.slow] * (name in COMPILED)) for name in [*FILES, *Registry().all(Machine)]],
)
def test_a_damaged_file_is_refused_or_safe_to_use(fuzz, name, tmp_path):
    read, faults = fuzz.fuzz(name, INPUTS, 0, tmp_path)
    assert not faults
    assert 0 < read < INPUTS


@pytest.mark.parametrize("kind", sorted(Registry().all(Machine).keys() - {"network", "pattern"}))
def test_a_machine_with_a_very_long_symbol_is_drawn(fuzz, kind):
    saved = json.loads(fuzz.machines(kind)[0])
    longer = json.dumps(saved).replace(json.dumps(saved["alphabet"][0]), json.dumps("é" * 20_000))
    assert len(rebuilt(json.loads(longer), Registry()).svg()) < 20_000


@pytest.mark.parametrize(
    ("fault", "name"), [(lambda: [][0], "IndexError"), (lambda: [0 for _ in iter(int, 1) if 0], "Hang")]
)
def test_a_fault_is_noticed(fuzz, fault, name, monkeypatch, tmp_path):
    monkeypatch.setattr(fuzz, "CPU_SECONDS", 0.05)
    monkeypatch.setitem(fuzz.PARSERS, "faulty", fuzz.Parser("file", lambda: [b"text"], lambda *_: fault()))
    assert [each.split()[0] for each in fuzz.fuzz("faulty", 1, 0, tmp_path).faults] == [name]
