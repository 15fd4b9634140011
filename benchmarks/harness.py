"""What the benchmark scripts share."""

import argparse
import platform
import tempfile
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Any

import evogi
from evogi.kernels.threads import usable_cores
from evogi.store.result import Result

FIRST_SEED = 1000
"""Defaults are tuned on seeds below 100, and measured on seeds from here up."""


def arguments(description: str | None, seeds: int) -> argparse.ArgumentParser:
    """A parser with `--seeds`, which gives a range, and `--threads`."""
    parser = argparse.ArgumentParser(description=description)
    parser.add_argument("--seeds", type=_seeds, default=str(seeds), help="How many, or FIRST..LAST.")
    parser.add_argument("--threads", type=int, default=usable_cores())
    return parser


def _seeds(text: str) -> range:
    first, _, last = text.rpartition("..")
    return range(int(first), int(last) + 1) if first else range(FIRST_SEED, FIRST_SEED + int(last))


def runs(seeds: Iterable[int], recipe: str | None = None, **options: Any) -> Iterator[Result]:
    """A run for each seed. Its folder lasts until the next one is asked for."""
    for seed in seeds:
        with tempfile.TemporaryDirectory() as folder:
            yield evogi.run(recipe, seed=seed, out=Path(folder, "run"), **options)


def machine() -> str:
    from llvmlite import binding

    return f"{binding.get_host_cpu_name()}, {usable_cores()} cores, Python {platform.python_version()}"
