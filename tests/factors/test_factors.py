"""Machines of factors, against regular expressions; and the search for them."""

import itertools
import re

import numpy as np
import pytest

import evogi
from evogi.automata.dfa import Dfa
from evogi.automata.surprise import surprise
from evogi.engine.leaderboard import Leaderboard
from evogi.inference import Work
from evogi.kernels.compile import kernel
from evogi_plugins.factors import method, search
from evogi_plugins.factors.columns import Columns
from evogi_plugins.factors.machine import Design, Factor, Factors
from evogi_plugins.factors.trees import Cubes
from evogi_plugins.inference.shortest import Shortest

LETTERS = "abcdefghijkl"


def has(factor, tier, text):
    text = "".join(c for c in text if c in tier or not factor.on_tier)
    pattern = ".*?".join(map("".join, factor.parts))
    if factor.overlaps and factor.least > 1:
        return sum(bool(re.search(f"{pattern}$", text[:end])) for end in range(len(text) + 1)) >= factor.least
    pattern = "^" * factor.opens + ".*".join([pattern] * factor.least) + "$" * factor.closes
    return bool(re.search(pattern, text))


def drawn_factors(rng, count):
    for _ in range(count):
        parts = [list(rng.choice(["a", "b"], rng.integers(1, 4))) for _ in range(rng.integers(1, 3))]
        least, (opens, closes, on_tier, overlaps) = int(rng.integers(1, 4)), (rng.random(4) < 0.4).tolist()
        anchors = {"opens": opens, "closes": closes} if least == 1 else {"least": least, "overlaps": overlaps}
        yield Factor(parts=parts, on_tier=on_tier, **anchors)


def texts(rng, count, letters, longest=14):
    return ["".join(rng.choice(list(letters), rng.integers(longest + 1))) for _ in range(count)]


def machine_of(factors, cases, alphabet="abcd", tier="abc"):
    return Factors(Design(alphabet=list(alphabet), tier=list(tier), factors=factors, cases=cases))


def test_a_machine_and_its_dfa_accept_what_its_factors_say():
    rng = np.random.default_rng(0)
    strings, some = texts(rng, 300, "aaabbbcd"), 0
    for first, second in itertools.pairwise(drawn_factors(rng, 60)):
        machine = machine_of([first, second], [[True, None], [False, False]])
        expected = [has(first, "abc", text) or not has(second, "abc", text) for text in strings]
        assert machine.classify(strings).tolist() == machine.regular().classify(strings).tolist() == expected
        some += len(set(expected)) == 2
    assert some > 40


def test_surprise_is_that_of_the_share_of_strings_with_each_verdict():
    dfa, every = Dfa.from_regex("[ab]*aa[ab]*"), list(map("".join, itertools.product("ab", repeat=5)))
    share = dfa.classify(every).mean()
    assert surprise(dfa, evogi.Sample.of(["baabb", "ababa"])) == pytest.approx(-np.log2(share * (1 - share)))


@pytest.mark.parametrize(
    ("fields", "message"),
    [
        ({"cases": [[True, True]]}, "for each factor"),
        ({"tier": ["z"]}, "those of the tier"),
        ({"factors": [{"parts": [["z"]]}]}, "outside its tier or the alphabet"),
        ({"factors": [{"parts": [["a"]], "opens": True, "least": 2}]}, "anchored"),
        ({"factors": [{"parts": [["a"] * 25]}]}, "over 24 symbols"),
    ],
)
def test_a_file_that_makes_no_sense_is_refused(fields, message):
    saved = {"alphabet": ["a"], "tier": [], "factors": [{"parts": [["a"]]}], "cases": [[True]]}
    with pytest.raises(evogi.InputError, match=message):
        Factors.from_json(saved | fields)


@kernel
def rated(space, genome):
    search.rate(space, genome, genome.tier, -1, np.inf)


@pytest.mark.slow
def test_the_kernel_finds_each_factor_where_a_regular_expression_does_and_prices_it_as_the_machine_does():
    rng = np.random.default_rng(1)
    strings = texts(rng, 200, "aaabbbcd")
    columns = Columns.of(evogi.Sample.of(strings, rng.integers(2, size=200)))
    space = search.Workspace(
        columns, Cubes.for_strings(200), np.zeros((4, 2), np.int64), np.zeros(2, np.int64), np.zeros(1, np.int64)
    )
    for factor in drawn_factors(rng, 300):
        method._load(machine_of([factor], []).design, genome := search.Genome.empty(columns))
        rated(space, genome)
        found = np.unpackbits(genome.found[0].view(np.uint8), bitorder="little")[:200]
        assert found.tolist() == [has(factor, "abc", text) for text in strings], factor
        tidied = method._machine(genome, space.cubes, tuple("abcd")).design
        design_bits = machine_of(tidied.factors, []).bits() - 1
        assert genome.bits[0] - space.cubes.bits[2] == pytest.approx(design_bits)


def planted(rng, plant, count=400):
    """Random strings, of which every second has something put into it."""
    strings = ["".join(rng.choice(list(LETTERS), 20)) for _ in range(count)]
    return [text[: (cut := rng.integers(20))] + plant() * (i % 2) + text[cut:] for i, text in enumerate(strings)]


@pytest.mark.slow
def test_a_rule_that_few_strings_show_is_found_beside_a_common_one():
    rng = np.random.default_rng(2)
    strings = planted(rng, lambda: rng.choice(["dgk", "leaf"], p=[0.9, 0.1]))
    sample = evogi.Sample.of(strings, [not re.search("dgk|leaf", text) for text in strings])
    found = method.find_factors(sample, Work(5 * 10**8), 0)
    assert sorted("".join(factor.symbols) for factor in found.design.factors) == ["dgk", "leaf"]
    assert found.design.cases == [[False, False]]


def test_the_judge_takes_a_longer_rule_that_makes_the_sample_far_less_of_a_coincidence():
    """The labels alone are as well explained by six a's anywhere."""
    strings = [
        text for text in planted(np.random.default_rng(3), lambda: "a" * 7) if "a" * 7 in text or text.count("a") < 6
    ]
    sample = evogi.Sample.of(strings, ["a" * 7 in text for text in strings])
    factors = Factor(parts=[["a"]], least=6), Factor(parts=[["a"] * 7]), Factor(parts=[["a"] * 8])
    loose, tight, wrong = (machine_of([factor], [[True]], LETTERS, "") for factor in factors)
    board = Leaderboard.opened(Shortest(), sample)
    board = board.joined(board.scored(evogi.Finding(machine), "test") for machine in (loose, wrong))
    assert board.leader.machine is loose
    board = board.joined([board.scored(evogi.Finding(tight), "test")])
    assert board.hypotheses[0].machine is loose and board.leader.machine is tight


@pytest.mark.slow
def test_infer_finds_factors_whose_dfa_is_too_long_to_win(tmp_path):
    rng = np.random.default_rng(3)
    strings = planted(rng, lambda: rng.choice(["dgkkd", "leaf", "abba"]))
    options = {"inference": {"networks": False, "memory": False}, "budget": {"steps": 3e9}, "threads": 1}
    truth = Dfa.from_regex(f"[{LETTERS}]*(dgkkd|leaf|abba)[{LETTERS}]*")
    found = evogi.infer(strings, truth.classify(strings), out=tmp_path, **options)
    assert (found.metrics["kind"], found.metrics["verdict"]) == ("factors", "supported")
    assert evogi.verify(found, truth).status == "proved"


@pytest.mark.slow
def test_random_labels_give_no_factor():
    rng = np.random.default_rng(4)
    sample = evogi.Sample.of(planted(rng, str), rng.integers(2, size=400))
    assert method.find_factors(sample, Work(3 * 10**8), 0).design.factors == []
