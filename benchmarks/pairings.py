"""Run every task × model × learner briefly. Each must work, or refuse with a reason before it writes anything.

With an empty kernel cache, most of the time goes to compiling each model for each driver.
"""

import argparse
import sys
import tempfile
import traceback
from collections import Counter
from itertools import product
from pathlib import Path

import evogi
from evogi.registry import Registry

FILES = {
    "file": "string,label\n" + "".join(f"{n:b},{int(n % 3 == 0)}\n" for n in range(1, 64)),
    "cfg": "S -> a S b | c\n",
}
"""For the tasks that need a path."""


def outcome(folder: Path, task: str, model: str, learner: str) -> str:
    options = {"task.name": task, "model": model, "learner": learner, "budget.steps": 1000, "threads": 1}
    if task in FILES:
        (folder / "data").write_text(FILES[task], encoding="utf-8")
        options["task.path"] = folder / "data"
    try:
        evogi.run(**options, out=folder / "run")
        evogi.load(folder / "run").network.describe()
        return "worked"
    except Exception as error:
        if isinstance(error, evogi.InputError) and not (folder / "run").exists():
            return "refused"
        print(f"task={task} model={model} learner={learner}\n{traceback.format_exc(-3)}", flush=True)
        return "failed"


def main() -> None:
    parser, registry = argparse.ArgumentParser(description=__doc__), Registry()
    for kind in (evogi.Task, evogi.Model, evogi.Learner):
        parser.add_argument(f"--{kind.kind}s", nargs="+", default=list(registry.all(kind)))
    options, total = parser.parse_args(), Counter[str]()
    for model in options.models:
        counts = Counter[str]()
        for task, learner in product(options.tasks, options.learners):
            with tempfile.TemporaryDirectory() as folder:
                counts[outcome(Path(folder), task, model, learner)] += 1
        print(f"{model}: {dict(counts)}", flush=True)
        total += counts
    print(f"In all: {dict(total)}")
    sys.exit(total["failed"] > 0)


if __name__ == "__main__":
    main()
