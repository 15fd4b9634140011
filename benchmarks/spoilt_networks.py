"""Whether `verify` ever proves a wrong network. Proved networks are spoilt in small ways, and verified again.

One with a fuse is wrong by construction. Any other may still be right, so its proof goes to the checkers in examples/,
which share no code with the provers.
"""

import copy
import json
import math
import runpy
import tempfile
from collections import Counter
from pathlib import Path

import numpy as np

import evogi
from harness import arguments, machine, runs

EXAMPLES = Path(__file__).parents[1] / "examples"
CHECKERS = {name: runpy.run_path(str(EXAMPLES / f"check_{name}.py"))["check"] for name in ("boxes", "invariants")}
SMOOTH = [{"task": {"name": "tomita", "grammar": grammar}, "proof": True} for grammar in range(1, 8)]
COUNTING = [{"task": task, "model": "counter"} for task in ("anbn", "anbncn", "anbncndn")]


def noise(w: dict, rng: np.random.Generator) -> None:
    scale = 10 ** rng.uniform(-1.5, 0)
    for block in w.values():
        block += rng.normal(0, scale, block.shape)


def one_weight(w: dict, rng: np.random.Generator) -> None:
    block = w[rng.choice([name for name in w if w[name].size])]
    block.flat[rng.integers(block.size)] += rng.choice([-1, 1]) * (1 if block.dtype.kind == "i" else rng.uniform(0, 4))


def smooth_fuse(w: dict, rng: np.random.Generator) -> None:
    """A unit h ← tanh(gain h + bias), just past the bias at which its upper fixed point vanishes.

    It lingers there for 10³ to 10⁷ symbols, and then falls to near -1, where it makes every string accepted.
    """
    gain, symbols = 3.0, 10 ** rng.uniform(3, 7)
    fold = math.sqrt(1 - 1 / gain)
    past = (math.pi / symbols) ** 2 / fold
    w["recurrent"] = np.pad(w["recurrent"], [(0, 2), (0, 0), (0, 2)])
    w["recurrent"][-2, :, -2], w["recurrent"][-1, :, -2] = gain, -40
    w["bias"] = np.append(w["bias"], [math.atanh(fold) - gain * fold - past, 0])
    w["start"] = np.array([*[1.0] * (len(w["bias"]) - 2), 3, -20])
    strength = np.abs(w["output"]).sum() + abs(w["output_bias"][0]) + 1
    w["output"], w["output_bias"] = np.append(w["output"], [[0, strength]], axis=1), w["output_bias"] + strength


def counting_fuse(w: dict, rng: np.random.Generator) -> None:
    """One unit counts the a's, and a second holds those past 10 to 10⁷, which lower the score of the end."""
    limit = int(10 ** rng.uniform(1, 7))
    w["input"], w["recurrent"] = np.pad(w["input"], [(0, 2), (0, 0)]), np.pad(w["recurrent"], (0, 2))
    w["input"][-2, 0], w["input"][-1], w["recurrent"][-2:, -2] = 1, -limit, 1
    w["output"] = np.pad(w["output"], [(0, 0), (0, 2)])
    w["output"][-1, -1] = -1000


KINDS = {
    "Tomita, noise on all weights": (SMOOTH, noise, 3),
    "Tomita, one weight": (SMOOTH, one_weight, 3),
    "Tomita, a fuse": (SMOOTH, smooth_fuse, 1),
    "Counters, one weight": (COUNTING, one_weight, 2),
    "Counters, a fuse": (COUNTING, counting_fuse, 1),
}


def outcome(saved: dict, task: object, path: Path) -> tuple[str, int]:
    path.write_text(json.dumps(saved))
    proof = evogi.verify(path, task=task)
    if proof.status != "proved":
        return proof.status, len(proof.counterexample or "")
    try:
        CHECKERS[proof.method](saved, dict(proof))
    except ValueError:
        return "unconfirmed", 0
    return "proved", 0


def main() -> None:
    parser = arguments(__doc__, seeds=1)
    parser.add_argument("--networks", type=int, default=1000)
    options = parser.parse_args()
    rng, sound = np.random.default_rng(options.seeds[0]), {}
    for setting in SMOOTH + COUNTING:
        trained = runs(options.seeds, threads=options.threads, **setting)
        sound[str(setting)] = [evogi.load(result.folder).network.to_json() for result in trained]
    print(f"{machine()}\n\n| Spoilt by | Proved and confirmed | Proved only | Refuted | Unknown | Longest string |")
    print("|---" * 6 + "|")
    for kind, (settings, spoil, tenths) in KINDS.items():
        counts, longest = Counter(), 0
        for number in range(options.networks * tenths // 10):
            setting = settings[number % len(settings)]
            saved = copy.deepcopy(rng.choice(sound[str(setting)]))
            spoil(weights := {name: np.array(block) for name, block in saved["weights"].items()}, rng)
            saved["weights"] = {name: block.tolist() for name, block in weights.items()}
            saved["options"]["hidden"] = len(weights["recurrent"])
            saved["options"] |= {"learn_start": True} if len(weights.get("start", ())) else {}
            with tempfile.TemporaryDirectory() as folder:
                status, length = outcome(saved, setting["task"], Path(folder, "model.json"))
            counts[status], longest = counts[status] + 1, max(longest, length)
        cells = [*(counts[name] for name in ("proved", "unconfirmed", "refuted", "unknown")), f"{longest:,}"]
        print(f"| {kind} | {' | '.join(map(str, cells))} |", flush=True)


if __name__ == "__main__":
    main()
