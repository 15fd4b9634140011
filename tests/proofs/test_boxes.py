"""Smooth networks against a DFA."""

import copy
import json
import math
from pathlib import Path

import numpy as np
import pytest

import evogi
from evogi.automata.dfa import Dfa
from evogi.engine.certifying import Certifier
from evogi.learners.lesson import Lesson
from evogi.models import Network
from evogi.models.srn import Srn
from evogi.provers import Claim
from evogi.registry import Registry
from evogi.samples.presentation import Classification
from evogi_plugins.proofs.boxes import Boxes

pytestmark = pytest.mark.slow

ENDS_IN_A = Dfa.from_regex("[ab]*a")
QUICK = {"threads": 1, "budget": {"steps": 2e9}}


def srn(input, recurrent, bias, output, output_bias, **fields):
    weights = {"input": input, "recurrent": recurrent, "bias": bias, "output": output, "output_bias": output_bias}
    options = {"hidden": len(bias), **fields.pop("options", {})}
    usual = {"model": "srn", "alphabet": ["a", "b"], "presentation": {"kind": "classification"}, "link": "softmax"}
    return usual | {"options": options, "weights": weights} | fields


def ends_in_a(**fields):
    return srn([[3, -3]], [[0.5]], [0], [[4]], [-2], **fields)


def leaking(rate):
    """A second unit creeps up at every symbol, and in the end outweighs the first."""
    return srn([[1, -1], [0, 0]], [[0, 0], [0, 1]], [0, rate], [[4, -1]], [-2], options={"activation": "relu"})


def read(folder):
    return [json.loads(Path(folder, name).read_text()) for name in ("model.json", "proof.json")]


@pytest.fixture(scope="module")
def proved(tmp_path_factory):
    task = {"name": "tomita", "grammar": 3}
    return evogi.run(task=task, proof=True, seed=2, out=tmp_path_factory.mktemp("proved"), **QUICK)


def test_a_true_claim_is_proved_and_a_false_one_gets_the_shortest_string(saved):
    proof = evogi.verify(saved(ends_in_a()), ENDS_IN_A)
    assert (proof.status, proof.method, len(proof.boxes)) == ("proved", "boxes", 2)
    assert "float64" in proof.claim and "rounded outward" in proof.claim
    proof = evogi.verify(saved(ends_in_a()), Dfa.from_regex("[ab]*a|bbab"))
    assert (proof.status, proof.counterexample) == ("refuted", "bbab")


@pytest.mark.parametrize(("pattern", "length"), [("[ab]*a|b{40}", 40), ("[ab]*a|a{30}c", 31)])
def test_a_difference_beyond_the_short_strings_is_found(saved, pattern, length):
    proof = evogi.verify(saved(ends_in_a()), Dfa.from_regex(pattern))
    assert (proof.status, len(proof.counterexample)) == ("refuted", length)


def test_a_network_that_fails_after_very_many_symbols_is_never_proved(saved):
    proof = evogi.verify(path := saved(leaking(1e-5)), ENDS_IN_A)
    assert proof.status == "refuted" and len(proof.counterexample) == pytest.approx(200_000, abs=5)
    assert evogi.load(path).accepts(proof.counterexample) != ENDS_IN_A.accepts(proof.counterexample)
    proof = evogi.verify(saved(leaking(1e-12)), ENDS_IN_A, effort=0.05)
    assert proof.status == "unknown" and "boxes" in proof.reason and "pumped" in proof.reason


def test_an_output_on_the_threshold_or_a_state_that_overflows_is_not_proved(saved):
    assert evogi.verify(saved(srn([[3, 0]], [[0]], [0], [[4]], [0])), ENDS_IN_A, effort=0.05).status == "unknown"
    exploding = srn([[1, -1], [0, 0]], [[0, 0], [0, 2]], [0, 1], [[4, 0]], [-2], options={"activation": "relu"})
    proof = evogi.verify(saved(exploding), ENDS_IN_A)
    assert proof.status == "refuted" and len(proof.counterexample) > 1000  # 0 × ∞ is NaN, which rejects.


def test_boxes_are_split_where_one_for_each_state_is_too_coarse(saved, check_boxes):
    """The output is the sum of two units that are always opposite, which no single box can show."""
    network = srn([[3, -3], [-3, 3]], [[0, 0], [0, 0]], [0, 0], [[4, 4]], [1])
    proof = evogi.verify(saved(network), Dfa.from_regex("[ab]*"))
    assert proof.status == "proved" and [box["state"] for box in proof.boxes] == [0, 0, 0]
    check_boxes(network, dict(proof))


def test_a_presentation_that_judges_in_its_own_way_is_not_taken_for_its_base(saved):
    class Impatient(Classification):
        kind = "impatient"

        def accepted(self, response, sample):
            return super().accepted(response, sample) & (sample.lengths < 10**7)

    proof = evogi.verify(saved(ends_in_a(presentation={"kind": "impatient"})), ENDS_IN_A, effort=0.01)
    assert proof.status == "unknown" and "No prover covers" in proof.reason


def test_a_model_that_corrects_its_scores_is_not_taken_for_its_cell():
    class Correcting(Srn):
        def verify(self, network, response):
            response.scores[:] -= 100 * (response.tape.longest > 10**7)

    claim = Claim(Network.from_json(ends_in_a(), Correcting), ENDS_IN_A)
    assert Boxes().suits(Claim(Network.from_json(ends_in_a(), Srn), ENDS_IN_A)) and not Boxes().suits(claim)


def test_the_model_of_the_released_example_plugin_trains_to_a_proof(tmp_path):
    """Its state is h + s(x − h), which plain intervals would widen at every step."""
    plugin = Path(__file__).parents[1] / "released" / "programs" / "evogi_example.py"
    result = evogi.run(task="tomita", model="leaky", proof=True, plugins=[plugin], out=tmp_path, **QUICK)
    assert result.proved == "language"


def test_training_ends_in_a_proof_that_another_program_confirms(proved, check_boxes, cli):
    assert (proved.solved, proved.proved, proved.evidence) == (True, "language", "proved for every length")
    check_boxes(*read(proved.folder))
    status, out, _ = cli("verify", proved.folder)
    assert status == 0 and out.startswith("proved: The network accepts the same strings as task=tomita task.grammar=3,")
    assert cli("verify", proved.folder, "task.grammar=2").out.startswith("refuted")
    assert evogi.load(proved.folder).result.evidence == "proved for every length"
    assert cli("verify", proved.folder, "task=tomita").out == out
    check_boxes(*read(proved.folder))
    assert cli("report", proved.folder).status == 0
    assert "state 4" in (proved.folder / "report-figures" / "proof.svg").read_text()


def spoilings(saved, proof):
    boxes = proof["boxes"]
    other = next(number for number, box in enumerate(boxes) if box["state"] != boxes[boxes[0]["next"][0]]["state"])
    yield proof, "boxes", boxes[:-1]
    yield proof, "boxes", boxes[::-1]
    yield proof, "status", "unknown"
    yield boxes[0]["next"], 0, other
    yield boxes[0]["next"], 0, boxes[0]["next"][0] - len(boxes)
    yield boxes[1], "state", boxes[1]["state"] ^ 1
    yield boxes[1], "high", [(low + high) / 2 for low, high in zip(boxes[1]["low"], boxes[1]["high"], strict=True)]
    yield boxes[1], "low", [-1.5] * len(boxes[1]["low"])
    yield boxes[1], "low", boxes[1]["low"][:-1]
    yield boxes[1]["high"], 0, math.nan
    yield boxes[1]["high"], 0, math.inf
    yield proof["reference"], "accepting", proof["reference"]["accepting"][1:]
    yield proof["reference"], "start", 1
    yield saved["weights"], "bias", [bias + 0.1 for bias in saved["weights"]["bias"]]
    yield saved["weights"], "output_bias", [100]


def test_a_spoilt_certificate_is_not_confirmed(proved, check_boxes):
    files = read(proved.folder)
    for number in range(len(list(spoilings(*files)))):
        spoilt = copy.deepcopy(files)
        holder, key, value = list(spoilings(*spoilt))[number]
        holder[key] = value
        with pytest.raises(ValueError):
            check_boxes(*spoilt)


@pytest.mark.parametrize(
    "options",
    [{"model": "slrnn"}, {"model": "lstm"}, {"model": "srn", "task.end_symbol": True}, {"learner": "maes"}],
    ids=str,
)
def test_other_models_and_learners_train_to_a_proof(options, check_boxes, tmp_path):
    result = evogi.run(**{"task.name": "tomita", "task.grammar": 2} | options | QUICK, proof=True, out=tmp_path)
    assert result.proved == "language"
    check_boxes(*read(tmp_path))


def test_a_predictor_trains_to_a_proof(tmp_path):
    result = evogi.run(task="reber", proof=True, out=tmp_path, **QUICK)
    proof = evogi.verify(result)
    assert (result.proved, proof.status) == ("language", "proved") and None in proof.boxes[0]["next"]


def test_a_run_to_a_proof_resumes_exactly_on_other_threads(tmp_path):
    options = {"task": {"name": "tomita", "grammar": 5}, "proof": True, "learner.islands": 2}
    whole = evogi.run(**options, **QUICK, out=tmp_path / "whole")
    early = evogi.run(**options, threads=2, budget={"steps": 3e5}, out=tmp_path / "parts")
    assert not early.solved and early.proved is None and early.unproved
    resumed = evogi.resume(early.folder, budget=QUICK["budget"])
    assert (resumed.steps, read(resumed.folder)) == (whole.steps, read(whole.folder))


def test_the_proof_is_of_the_extracted_automaton_and_says_so_when_that_is_wrong(tmp_path):
    """Strings of up to two symbols never show 000, and the run is not told of it."""
    result = evogi.run(task={"name": "tomita", "max_length": 2}, proof=True, out=tmp_path, **QUICK)
    assert (result.proved, evogi.load(tmp_path).proof.status) == ("automaton", "proved")
    assert "not the task's" in result.evidence
    assert evogi.verify(result).counterexample == "000"


def test_the_learner_is_given_the_strings_on_which_network_and_automaton_differ(tmp_path):
    """With no prover that moves the weights, only those strings can mend the drift."""

    class Fixed(evogi.Extractor):
        def extract(self, network, sample, seed):
            return ENDS_IN_A

    path = tmp_path / "leaking.json"
    path.write_text(json.dumps({"format": 1} | leaking(0.05)))
    network, training = evogi.load(path).network, evogi.Sample.of(["a", "b"], [1, 0])
    certifier = Certifier(Fixed(), training, Registry(), 0)
    state = certifier.start()
    assert certifier.certify(network, state, 0, lambda hardened: False).weights is None
    lesson = Lesson(network.architecture, "margin", network.presentation.tape(training), 1, True)
    grown = certifier.lesson(lesson, state)
    assert grown.stage > 1 and grown.tape.strings > 2
    learned = network.presentation.learned(network.respond(grown.tape))
    assert learned[:2].all() and not learned[2:].any()
    assert np.diff(grown.tape.bounds)[2:].min() >= 40
