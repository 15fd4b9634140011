"""Every command, on a run folder of every kind of machine: it works, or says why not and what does."""

import re
from itertools import product
from pathlib import Path

import numpy as np
import pytest

import evogi
from evogi.exports.exporting import FORMATS
from evogi.registry import Registry

EXAMPLES = Path(__file__).parents[2] / "examples"
BINARY = ["".join(string) for length in range(1, 9) for string in product("01", repeat=length)]
QUICKLY = ["inference.networks=false", "threads=1", "out=run"]
REMEDY = re.compile(r"`evogi \w+|evogi\.\w+\(|\b(use|data|target|task|format|extractor)=")


def written(lines, steps=1):
    Path("data.csv").write_text("".join(f"{line}\n" for line in lines))
    return ["infer", "data.csv", f"budget.steps={steps}", "budget.seconds=600", *QUICKLY]


def example(name):
    return written((EXAMPLES / name).read_text().splitlines()[:400])


def with_factors():
    rng, words = np.random.default_rng(0), ["", "dgkkd", "", "leaf", "", "abba"] * 70
    padding = ("".join(rng.choice([*"abcdefghijkl"], size)) for size in rng.integers(2, 18, 2 * len(words)))
    strings = [next(padding) + word + next(padding) for word in words]
    labelled = (f"{string},{bool(word):d}" for string, word in zip(strings, words, strict=True))
    return [*written(["string,label", *labelled], 3 * 10**9), "inference.memory=false"]


def codes():
    rng = np.random.default_rng(0)
    return written("".join([*rng.choice([*"ABCDEFGH"], 2), "-", *rng.choice([*"0123456789"], 4)]) for _ in range(200))


def trained(*words):
    return ["run", *words, "threads=1", "out=run"]


def black_box():
    written(["string,label", "(),1", "(,0"])
    return ["infer", f"{EXAMPLES / 'brackets.py'}:balanced", "alphabet=()", "budget.queries=2000", "out=run"]


def bowl(points):
    return (points**2).sum(axis=1)


RUNS = {
    "dfa": lambda: example("sample.csv"),
    "memory": lambda: written("<" * depth + ">" * depth for depth in [*range(1, 9)] * 12),
    "factors": with_factors,
    "pattern": codes,
    "pfa": lambda: example("orders.csv"),
    "mealy": lambda: example("device.csv"),
    "moore": lambda: [*written(["string,label", *(f"{s},r{int(s, 2) % 3}" for s in BINARY)]), "classes=true"],
    "network": lambda: trained("task=reber", "budget.steps=1e5"),
    "pda": lambda: trained("task=parentheses", "extractor=pda", "budget.steps=1e6"),
    "grammar": lambda: trained("task=pseudo-nlp", "extractor=rules", "budget.steps=3e5"),
    "black-box": black_box,
    "evolve": None,
}


def commands(string, target):
    data = ["data=data.csv"] if Path("data.csv").exists() else ["data=drawn.txt"]
    for use in [], ["use=network"], ["use=automaton"]:
        yield ["predict", "run", string, *use]
        yield ["eval", "run", *data, *use]
        yield ["verify", "run", "effort=0.01", *use]
        yield from (["export", "run", f"format={name}", f"out=exported.{name}", *use] for name in FORMATS)
    yield from (["predict", "run", string, "why=true"], ["predict", "run", *data], ["score", "run", *data])
    yield from (["eval", "run"], ["eval", "run", "lengths=2..6"], ["score", "run", *data, "use=network"])
    for each in target, EXAMPLES / "remainders.dot":
        yield from (["eval", "run", f"target={each}"], ["verify", "run", f"target={each}", "effort=0.01"])
    yield from (["report", "run"], ["resume", "run"], ["extract", "run"], ["predict", "run", string])


def test_every_kind_has_a_run():
    assert RUNS.keys() >= Registry().all(evogi.Machine).keys()


@pytest.mark.slow
@pytest.mark.timeout(900)
@pytest.mark.parametrize("kind", RUNS)
def test_a_command_works_or_names_one_that_does(kind, cli):
    string, target = "0", "target.json"
    if kind == "evolve":
        evogi.evolve(bowl, size=2, budget={"evaluations": 100}, out="run")
    else:
        assert cli(*RUNS[kind]()).status == 0
        run = evogi.load("run")
        machine = run.odds if kind == "pfa" else run.machine
        assert kind in (machine.kind, "black-box")
        string = machine.alphabet[0]
        Path(target).write_bytes(machine.files()["automaton.json"])
    Path("drawn.txt").write_text(f"{string}\n{string * 2}\n")
    unhelpful = []
    for words in commands(string, target):
        status, _, err = cli(*words)
        if not (status == 0 or (status == 2 and REMEDY.search(err.partition("error: ")[2]))):
            unhelpful.append((words, status, err))
    assert not unhelpful
