"""The manual's examples run and print what they should, and its links lead somewhere.

Examples are blocks marked `sh` or `python`. One that needs a file, a cluster or minutes is marked `console` or `py`.
"""

import re
import shlex
import tomllib
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[1]
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]
QUICK_PAGES = ("automata.md", "plugins.md")

# A long search may end otherwise on another CPU, or when the clock runs out, so there any ending will do.
ENDED = r"^(Solved|Not solved.*): "
DEPTH = r"^ *depth: \d+$"
ACCURATE = r"test_accuracy: (1\.0|0\.9\d*)$"
PRINTED = {
    'dfa = Dfa.from_regex("(ab)*")': [
        r"\ADFA with 3 states \(1 accepting\) over 2 symbols\nRegular expression: \(ab\)\*$"
    ],
    "model=counter out=runs/exact": [r"^Solved: task=anbncn model=counter", r"h1 <- max\(0, ", r"depth: 2000$"],
    "predict runs/exact": [r"\A1\n0\n\Z"],
    "task=anbncn out=runs/paper": [ENDED + "task=anbncn model=srn learner=juggle", r"^stage \d+ of 15 passed", DEPTH],
    "out=runs/deeper": [ENDED + "task=anbncn model=srn learner=maes", r"^stage \d\d of 40 passed", DEPTH],
    "out=runs/four": [r"^Solved: task=tomita", r"automaton_exact: True$", r"^DFA with 4 states"],
    "extract runs/four": [r"^Extracted: extractor=hierarchical", r"automaton_exact: True$", r"^DFA with 4 states"],
    "eval runs/four": [r"\Aequivalent\n\Z"],
    "out=runs/blocks": [r"^Solved: task=reber .*learner=schmidhuber", ACCURATE],
    'labels = ["bb" not in string': [r"^DFA with 3 states \(2 accepting\)", r"all 127 labels", r"^Verdict: supported"],
    "out=runs/second-order": [r"^Solved: task=tomita model=slrnn", ACCURATE],
    "list slrnn": [r"\Amodel=slrnn$", r"^  model\.order=2 "],
    "out=runs/sun": [ENDED + "task=parentheses model=nnpda learner=sun", r"^PDA with \d+ states?"],
    "out=runs/giles": [r"\Amodel\.hidden +solved", r"^3 +[0-2]/2 ", r"^4 +[0-2]/2 ", r"^[0-4] of 4 runs solved"],
    "run task=suffix": [r"^Solved: task=suffix model=leaky learner=cem", ACCURATE],
    "list leaky": [r"\Amodel=leaky$", r"^  model\.hidden=3 "],
    "class Announcer": [r"\A(stage \d+ after \d+ steps\n){2,}\Z"],
    "out=runs/palindrome": [r"^Solved: task=palindrome model=nnpda", r"^PDA with", "automaton_" + ACCURATE],
    "predict runs/palindrome": [r"\A1\n0\n\Z"],
    "out=runs/rules": [ENDED + "task=pseudo-nlp model=demons", r"^Grammar with \d+ rules", r"^S → "],
    "out=runs/tomita": [r"^Solved: task=tomita", r"automaton_exact: True$", r"^DFA with 5 states"],
    "out=runs/reber": [r"^Solved: task=reber", ACCURATE],
    "out=runs/pattern": [r"^Solved: task=regex", ACCURATE],
    "out=runs/first": [r"^Solved: task=anbncn", r"^stage 10 of 10 passed", r"depth: [1-9]\d$"],
    "resume runs/first": [ENDED + "task=anbncn", r"^stage 1[0-2] of 12 passed"],
    "eval runs/first": [r"\Adepth: [1-9]\d\nshuffled_accuracy: [\d.]+\nbeyond_accuracy: [\d.]+$"],
    'evogi.resume("runs/a"': [r"\A\Z"],  # It makes its own assertions.
    "problem = evogi.problem(": [r"\A\{'depth': \d+, 'shuffled_accuracy': [\d.]+, 'beyond_accuracy': [\d.]+"],
    "out=runs/raam": [r"^Solved: task=stack model=raam", r"test_recall: (1\.0|0\.9\d*)$"],
    "sweep = evogi.sweep(": [rf"^\{{'learner': '{name}'\}} [1-9]\d? 20 \(0\." for name in ("anneal", "juggle")],
}
"""For a phrase that only one example holds, the patterns that its output must match."""
for path in sorted((ROOT / "tests" / "printed").glob("*.toml")):  # More of them, a file for a page.
    PRINTED |= tomllib.loads(path.read_text(encoding="utf-8"))


def blocks(page, language):
    return re.findall(rf"^```{language}\n(.*?)^```", page.read_text(encoding="utf-8"), re.MULTILINE | re.DOTALL)


def commands(page):
    return [line for line in "".join(blocks(page, "sh")).splitlines() if shlex.split(line, comments=True)]


def examples(page):
    return commands(page) + blocks(page, "python")


def patterns(example):
    return [pattern for phrase, expected in PRINTED.items() if phrase in example for pattern in expected]


def check(example, printed):
    assert patterns(example), f"Add what this prints to PRINTED:\n{example}"
    for pattern in patterns(example):
        assert re.search(pattern, printed, re.MULTILINE), f"{example}\nprinted nothing like {pattern}:\n{printed}"


@pytest.mark.parametrize("page", [*PAGES, ROOT / "CONTRIBUTING.md"], ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    links = re.findall(r"\]\((?!https?:|#)([^)#\s]+)", page.read_text(encoding="utf-8"))
    assert [link for link in links if not (page.parent / link).exists()] == []


def test_each_example_has_an_expectation_and_each_expectation_an_example():
    every = {example for page in PAGES for example in examples(page)}
    assert [example for example in every if not patterns(example)] == [], "Add what these print to PRINTED."
    assert [phrase for phrase in PRINTED if sum(phrase in example for example in every) != 1] == []


@pytest.mark.parametrize(
    "page",
    [
        pytest.param(page, marks=[] if page.name in QUICK_PAGES else pytest.mark.slow)
        for page in filter(examples, PAGES)
    ],
    ids=lambda page: page.name,
)
def test_examples_print_what_they_should(page, cli, capsys):
    Path("examples").symlink_to(ROOT / "examples")
    for line in commands(page):
        outcome = cli(*shlex.split(line, comments=True)[1:])
        assert outcome.status == 0, outcome.err
        check(line, outcome.out)
    for block in blocks(page, "python"):
        exec(block, {"__name__": "example"})
        check(block, capsys.readouterr().out)
