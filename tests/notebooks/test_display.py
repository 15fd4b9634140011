"""What a notebook is given to show."""

import base64
import re
from xml.etree import ElementTree

import pytest

import evogi
from evogi.automata.dfa import Dfa

NASTY = '<script>alert("$x$")</script>'


def picture_in(html):
    return ElementTree.fromstring(base64.b64decode(re.search(r'src="data:image/svg\+xml;base64,(.*?)"', html)[1]))


def test_a_machine_shows_its_picture_with_symbols_as_text():
    picture = ElementTree.fromstring(Dfa((NASTY,), [[0]], [True])._repr_svg_())
    assert NASTY in picture.itertext()
    assert not [element for element in picture.iter() if "script" in element.tag]


@pytest.mark.slow
def test_results_show_their_pictures_and_users_text_stays_text():
    strings = [[NASTY] * n for n in range(12)]
    quick = {"inference": {"name": "shortest", "networks": False, "memory": False}, "threads": 1}
    inferred = evogi.infer(strings, [n % 2 for n in range(12)], out="<i>", **quick)
    evolved = evogi.evolve(lambda x: x[:, 0] ** 2, 1, budget={"evaluations": 100}, out="<u>")
    for shown, text in ((inferred, NASTY), (evogi.load("<i>"), NASTY), (evolved, "evaluations")):
        html = shown._repr_html_()
        assert set(re.findall(r"<(\w+)", html)) == {"div", "pre", "img"}
        assert (
            text in base64.b64decode(re.search('base64,(.*?)"', html)[1]).decode()
            or text in picture_in(html).itertext()
        )


@pytest.mark.slow
def test_a_result_or_a_sweep_stands_for_its_folder():
    options = {"task": {"name": "anbn", "depth": 50}, "learner": "hillclimb"}
    result = evogi.run(**options, budget={"steps": 1e4})
    assert evogi.load(result).folder == result.folder
    assert evogi.resume(result, budget={"steps": result.steps + 1}).steps > result.steps
    assert [row["length"] for row in evogi.accuracy_by_length(result, [4]).rows()] == [4]
    assert evogi.report(result, out="learning.csv").is_file()
    sweep = evogi.sweep(**options, budget={"steps": 1e4}, seed=[1, 2], workers=1)
    assert evogi.resume_sweep(sweep, workers=1).records() == sweep.records()
