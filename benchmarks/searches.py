"""A short run of every kind of search, learner and method, with a budget of counted work. `kills.py` breaks them."""

import json
import random
import zlib
from collections.abc import Callable
from contextlib import suppress
from functools import partial
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

import evogi
from evogi.engine.config import resolve
from evogi.registry import Registry
from merging import drawn

EXAMPLES = Path(__file__).parents[1] / "examples"
TASKS = [
    {"name": "anbncn", "depth": 200},
    {"name": "anbncn", "depth": 200, "framing": "marked"},
    {"name": "random-dfa", "noise": 0.2},
    {"name": "palindrome"},
    {"name": "stack", "length": 12},
]
"""Hard ones, so that runs last. A learner gets the first that it accepts."""
LEAST_SECONDS = 0.3


class Search(NamedTuple):
    start: Callable[..., Any]
    """It takes `out`, `threads` and `checkpoint`."""
    code: dict[str, Any]
    """What `resume` must be given again."""
    infers: bool = False


def training(options: dict[str, Any], folder: Path, seed: int) -> Search:
    """With a budget that lasts long enough to be broken."""
    steps = 10**5
    while True:
        start = partial(evogi.run, **options, seed=seed, budget={"steps": steps})
        trial = start(out=folder / f"trial-{steps}", threads=1)
        if trial.stop != "steps" or trial.seconds > LEAST_SECONDS:
            return Search(start, {})
        steps *= 3


def learning(learner: str, folder: Path, seed: int) -> Search:
    for task in TASKS:
        with suppress(evogi.InputError):
            resolve({"task": task, "learner": learner}, Registry())
            return training({"task": task, "learner": learner}, folder, seed)
    raise LookupError(f"learner={learner} accepts none of these tasks")


def words(rng: random.Random, symbols: str = "ab", longest: int = 10, count: int = 300) -> list[str]:
    return ["".join(rng.choices(symbols, k=rng.randint(1, longest))) for _ in range(count)]


def labelled(strings: list[str], accepts: Callable[[str], bool]) -> list[dict[str, Any]]:
    return [{"string": string, "label": int(accepts(string))} for string in strings]


def sparse(rng: random.Random) -> list[dict[str, Any]]:
    sample, held = drawn(32, 700, np.random.default_rng(rng.randrange(10**6)))
    labels = sample.labels.tolist()
    return [{"string": "".join(each), "label": labels[i]} for i, each in enumerate(sample) if not held[i]]


def with_factors(rng: random.Random) -> list[dict[str, Any]]:
    factors = ["", "dgkkd", "", "leaf", "", "abba"] * 70
    padded = (factor.join(words(rng, "abcdefghijkl", 18, 2)) for factor in factors)
    return labelled(list(padded), lambda word: any(factor in word for factor in factors if factor))


def counts(word: str) -> list[str]:
    return [str(word[: end + 1].count("a") % 3) for end in range(len(word))]


SAMPLES: dict[str, Callable[[random.Random], list[dict[str, Any]]]] = {
    "noisy": lambda rng: labelled(words(rng), lambda word: ("aaa" in word) != (rng.random() < 0.05)),
    "sparse": sparse,
    "factors": with_factors,
    "memory": lambda rng: labelled([f"{word}#{word}" for word in words(rng)], bool),
    "pattern": lambda rng: labelled(
        [
            "".join([*rng.choices("ABCDEFGHKLMNPQRSTUVWXYZ", k=2), "-", *rng.choices("0123456789", k=4)])
            for _ in range(60)
        ],
        bool,
    ),
    "mealy": lambda rng: [{"input": list(word), "output": counts(word)} for word in words(rng)],
    "moore": lambda rng: [{"string": word, "label": "xyz"[word.count("a") % 3]} for word in words(rng)],
}


def inferring(path: Path, seed: int, **reading: Any) -> Search:
    return Search(partial(evogi.infer, path, seed=seed, budget={"steps": 3e9}, **reading), {}, infers=True)


def from_sample(name: str, folder: Path, seed: int) -> Search:
    (path := folder / "sample.jsonl").write_text("\n".join(map(json.dumps, SAMPLES[name](random.Random(seed)))))
    return inferring(path, seed, classes=name == "moore")


def noisy_box(text: str) -> bool:
    return (int(text or "0", 2) % 7 == 0) != (zlib.crc32(text.encode()) % 50 == 0)


def counting_box(text: str) -> bool:
    return text == "0" * (len(text) // 2) + "1" * (len(text) // 2)


def querying(box: Callable[[str], bool], _: Path, seed: int) -> Search:
    start = partial(evogi.infer, box, alphabet="01", seed=seed, budget={"queries": 4000})
    return Search(start, {"function": box}, infers=True)


def rastrigin(x: np.ndarray) -> np.ndarray:
    return (x**2 + 10 - 10 * np.cos(2 * np.pi * x)).sum(axis=1)


def evolving(learner: str, _: Path, seed: int) -> Search:
    start = partial(evogi.evolve, rastrigin, size=8, learner=learner, seed=seed, budget={"evaluations": 40_000})
    return Search(start, {"fitness": rastrigin})


SEARCHES: dict[str, Callable[[Path, int], Search]] = {
    **{f"infer-{name}": partial(from_sample, name) for name in SAMPLES},
    "infer-log": lambda _, seed: inferring(EXAMPLES / "orders.csv", seed),
    "box-noisy": partial(querying, noisy_box),
    "box-memory": partial(querying, counting_box),
    **{f"evolve-{learner}": partial(evolving, learner) for learner in ("cmaes", "maes", "hillclimb", "ga")},
    "proof": partial(training, {"task": {"name": "tomita", "grammar": 7}, "proof": True}),
    "derived": partial(training, {"task": {"name": "random-dfa", "noise": 0.2}, "model": "gru"}),
    **{learner: partial(learning, learner) for learner in Registry().all(evogi.Learner)},
}
