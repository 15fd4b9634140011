"""Commands from start to exit, in units U of the wall time of `python -c "import numba"`.

The commands take turns with the unit, and each keeps its median. A warm one has been run once before.
"""

import argparse
import importlib.util
import os
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path
from typing import NamedTuple

import numpy as np

import evogi
from harness import FIRST_SEED, machine

EVOGI = (sys.executable, "-m", "evogi")
STRINGS, LONGEST = 300, 15


class Command(NamedTuple):
    title: str
    words: tuple[str, ...]
    cold: bool = False
    """Whether the kernel cache is empty."""


def write_tomita4(path: Path) -> None:
    """Different strings, which are accepted unless they have three zeros in a row."""
    rng, strings = np.random.default_rng(FIRST_SEED), set[str]()
    while len(strings) < STRINGS:
        strings.add("".join(rng.choice(["0", "1"], rng.integers(1, LONGEST + 1))))
    path.write_text("string,label\n" + "".join(f"{each},{int('000' not in each)}\n" for each in sorted(strings)))


def seconds(command: Command) -> float:
    """In an empty folder."""
    with tempfile.TemporaryDirectory() as folder:
        environment = os.environ | ({"NUMBA_CACHE_DIR": folder} if command.cold else {})
        began = time.perf_counter()
        subprocess.run(command.words, cwd=folder, env=environment, check=True, capture_output=True)
        return time.perf_counter() - began


def commands(folder: Path, data: Path | None) -> list[Command]:
    write_tomita4(sample := folder / "tomita4.csv")
    infer = (*EVOGI, "infer", str(sample))
    subprocess.run([*infer, f"out={folder / 'run'}"], check=True, capture_output=True)
    large = [str(data.resolve() / "abbadingo" / "one" / "a.train")] if data else []
    return [
        Command('`python -c "import numba"`', (sys.executable, "-c", "import numba")),
        Command("`predict` on a DFA", (*EVOGI, "predict", str(folder / "run"), "0010", "1000")),
        Command(f"`infer` on {STRINGS} clean Tomita 4 strings, with an empty cache", infer, cold=True),
        Command("The same, warm", infer),
        *(Command("`infer` on Abbadingo's `a.train`, warm", (*EVOGI, "infer", path)) for path in large),
        Command("`run task=anbncn`, warm", (*EVOGI, "run", "task=anbncn")),
    ]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--data", type=Path, help="A folder that has abbadingo/one/a.train.")
    parser.add_argument("--turns", type=int, default=5)
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        rows = commands(Path(folder), options.data)
        for command in (row for row in rows if not row.cold):
            seconds(command)
        turns = [list(map(seconds, rows)) for _ in range(options.turns)]
    medians = list(map(statistics.median, zip(*turns, strict=True)))
    has_bytecode = Path(importlib.util.cache_from_source(evogi.__file__)).exists()
    print(f"{machine()}; evogi {'with' if has_bytecode else 'without'} bytecode\n\n| | Seconds | U |\n|---|---|---|")
    for command, median in zip(rows, medians, strict=True):
        print(f"| {command.title} | {median:.2f} | {median / medians[0]:.1f} |")


if __name__ == "__main__":
    main()
