import base64
import csv
import json
import os
import re
import shutil
import subprocess
from html.parser import HTMLParser
from pathlib import Path
from xml.etree import ElementTree

import numpy as np
import pytest
from matplotlib.backends.backend_agg import FigureCanvasAgg
from matplotlib.colors import to_rgb

import evogi
from evogi.automata.dfa import Dfa
from evogi.registry import Registry
from evogi.reports.curves import Curve, draw_curves
from evogi.reports.drawing import COLOURS, canvas
from evogi.reports.figures import csv_text
from evogi.sweeps.grid import Grid
from evogi.sweeps.saved import Sweep, record_failure

MARKUP, DOLLARS = "<script>x</script>", "$\\frac{$"
QUICK = {"learner": "hillclimb", "loss": "margin", "threads": 1}


class Page(HTMLParser):
    """A report's sections, with the text of each and of its picture."""

    def __init__(self, path):
        super().__init__()
        self.tags, self.links, self.text, self.pictures, self._section = set(), [], {"": ""}, {}, ""
        self.feed(Path(path).read_text(encoding="utf-8"))

    def handle_starttag(self, tag, attributes):
        attributes = dict(attributes)
        self.tags.add(tag)
        self.links += [attributes[key] for key in ("src", "href") if key in attributes]
        if tag == "section":
            self._section = attributes["id"]
            self.text[self._section] = ""
        if tag == "img":
            self.pictures[self._section] = base64.b64decode(attributes["src"].partition(",")[2])

    def handle_data(self, data):
        self.text[self._section] += data + "|"

    def drawn(self, name):
        return "|".join(text.strip() for text in ElementTree.fromstring(self.pictures[name]).itertext())


@pytest.fixture(scope="module")
def classifier(tmp_path_factory):
    """A run on awkward symbols, in an awkward folder, with an automaton whose picture is not to be trusted."""
    home = tmp_path_factory.mktemp("reports")
    strings = [[(MARKUP, DOLLARS)[int(bit)] for bit in f"{n:b}"[1:]] for n in range(2, 64)]
    lines = (json.dumps({"string": string, "label": int(string[-1] == MARKUP)}) for string in strings)
    (home / "data.jsonl").write_text("\n".join(lines))
    task, model = {"name": "file", "path": home / "data.jsonl", "test_share": 0.25}, {"name": "srn", "hidden": 5}
    folder = evogi.run(task=task, model=model, budget={"steps": 1e7}, out=home / "<b>run", **QUICK).folder
    dfa = Dfa.from_arcs({(q, s): int(s == MARKUP) for q in (0, 1) for s in (MARKUP, DOLLARS)}, 0, [1])
    (folder / "automaton.json").write_bytes(dfa.files()["automaton.json"])
    (folder / "automaton.svg").write_text("<svg>planted</svg>")
    evogi.report(folder)
    return folder


def test_a_counting_run_has_every_figure_on_the_page_and_as_a_file(cli):
    result = evogi.run(task={"name": "anbn", "depth": 6}, budget={"steps": 1e8}, out="my run", **QUICK)
    with Path("my run/metrics.jsonl").open("a") as file:
        file.write('{"format": 1, "ste')
    assert cli("report", "my run") == (0, f"{Path('my run/report.html')}\n", "")
    page = Page("my run/report.html")
    assert list(page.pictures) == ["learning", "accuracy", "trajectory", "clusters", "weights"]
    assert {file.stem: file.read_bytes() for file in Path("my run/report-figures").iterdir()} == page.pictures
    assert result.solved and "Solved, with stage 6 of 6 passed" in page.text[""]
    beyond = round(6 * result.metrics["beyond_accuracy"])
    assert "training strings: 5 of 5" in page.drawn("accuracy")
    assert f"longer strings: {beyond} of 6" in page.drawn("accuracy")
    assert all(words in page.drawn("trajectory") for words in ("predicts a", "predicts b", "top view", "under a"))
    assert f"{evogi.load('my run').network.weights['recurrent'][0, 1]:.2f}" in page.drawn("weights")
    assert "evogi run 'my run/config.toml'" in page.text["repeat"]


def test_users_text_stays_text_and_nothing_is_fetched(classifier):
    page = Page(classifier / "report.html")
    assert not page.tags & {"script", "b", "svg"}
    assert page.links and all(link.startswith(("#", "data:")) for link in page.links)
    assert "<b>run" in page.text[""]
    assert MARKUP in page.drawn("automaton") and b"planted" not in page.pictures["automaton"]
    assert f"under {MARKUP}" in page.drawn("trajectory") and f"under {DOLLARS}" in page.drawn("trajectory")
    assert "component 1" in page.drawn("trajectory")
    assert "by the automaton's state" in page.drawn("clusters")
    assert re.search(r"automaton, held-out strings: (\d+) of \1\b", page.drawn("accuracy"))


def test_figures_that_cannot_be_made_are_left_out(cli, classifier):
    shutil.copytree(classifier, "moved")
    config = Path("moved/config.toml")
    config.write_text(config.read_text().replace("data.jsonl", "gone.jsonl"))
    status, _, error = cli("report", "moved", "out=pages/moved.html")
    assert (status, error.count("gone.jsonl")) == (0, 1)
    assert list(Page("pages/moved.html").pictures) == ["automaton", "learning", "weights"]

    for name in ("model.json", "config.toml", "metrics.jsonl", "result.json"):
        Path("moved", name).unlink()
    assert cli("report", "moved").status == 0
    assert [file.name for file in Path("moved/report-figures").iterdir()] == ["automaton.svg"]


def rows_in(path):
    return list(csv.DictReader(Path(path).read_text(encoding="utf-8").splitlines()))


@pytest.mark.slow
def test_every_figure_can_be_had_in_every_format(cli, classifier):
    shutil.copytree(classifier, "all", ignore=shutil.ignore_patterns("config.toml", "metrics.jsonl"))
    assert cli("report", "all", "formats=PDF, .png,csv").status == 0
    for name in ("automaton", "weights"):
        assert Path(f"all/report-figures/{name}.pdf").read_bytes().startswith(b"%PDF")
        assert Path(f"all/report-figures/{name}.png").read_bytes().startswith(b"\x89PNG")
        assert len(rows_in(f"all/report-figures/{name}.csv")) >= 1
    assert b"Type3" not in Path("all/report-figures/weights.pdf").read_bytes()


@pytest.mark.slow
def test_a_figures_data_are_what_it_shows(cli, classifier):
    assert cli("report", classifier, "out=page.html", "formats=csv").status == 0
    Path("page-figures").rename("data")
    assert all(rows_in(f"data/{name}.csv") for name in Page("page.html").pictures)
    network = evogi.load(classifier).network
    assert [float(row["weight"]) for row in rows_in("data/weights.csv")] == network.flat.tolist()
    arcs = {(row["from"], row["label"], row["to"]) for row in rows_in("data/automaton.csv") if row["part"] == "edge"}
    assert arcs >= {(state, *rest) for state in ("s0", "s1") for rest in ((MARKUP, "s1"), (DOLLARS, "s0"))}
    steps = [row for row in rows_in("data/trajectory.csv") if row["step"]]
    assert {(row["input"], row["mark"]) for row in steps} == {(MARKUP, "accepts"), (DOLLARS, "rejects")}
    assert csv_text([["=1+1", -2.5, None, np.nan]]) == "'=1+1,-2.5,,\n"


def test_out_gives_one_figure_as_a_file(cli, classifier):
    shutil.copytree(classifier, "run", ignore=shutil.ignore_patterns("config.toml", "model.json"))
    status, out, error = cli("report", "run", "out=fig.pdf")
    assert (status, out) == (0, "fig.pdf\n") and "figure=automaton. The others are learning" in error
    assert cli("report", "run", "out=fig.PNG", "figure=learning", "formats=csv") == (0, "fig.PNG\n", "")
    files = {path.name: path.read_bytes()[:4] for path in Path().glob("fig*")}
    assert files == {"fig.pdf": b"%PDF", "fig.PNG": b"\x89PNG", "fig.csv": b"step"}


def test_out_still_names_a_folder(tmp_path):
    (tmp_path / "automaton.json").write_bytes(Dfa.from_regex("a*").files()["automaton.json"])
    for out in ("paper", "v1.2", "plots.pdf/"):
        assert evogi.report(tmp_path, out=f"{tmp_path}/{out}") == tmp_path / out / "report.html"
    with pytest.raises(evogi.InputError, match="is a folder"):
        evogi.report(tmp_path, out=tmp_path / "plots.pdf")
    with pytest.raises(evogi.InputError, match=r"no figure 'stack'\. It has: automaton"):
        evogi.report(tmp_path, out=tmp_path / "x.pdf", figure="stack")


@pytest.mark.parametrize("points", [1, 3, 20, 400])
def test_curves_that_coincide_all_show(points):
    figure, x = canvas(2.0), np.arange(points)
    draw_curves(figure.subplots(), [Curve("", x, np.ones(points))] * len(COLOURS))
    figure.set_dpi(200)
    (picture := FigureCanvasAgg(figure)).draw()
    pixels = np.asarray(picture.buffer_rgba())[..., :3]
    assert all((pixels == np.rint(255 * np.array(to_rgb(hue)))).all(axis=2).sum() >= 30 for hue in COLOURS)


@pytest.mark.parametrize(
    ("words", "message"),
    [
        (["nowhere"], "does not exist"),
        ([".", "x=1"], "Unknown option"),
        ([".", "format=pdf"], "Did you mean 'formats'"),
        ([".", "formats=jpg"], "Choose from: svg, pdf, png, csv"),
        ([".", "out=fig.eps"], "must end in .pdf"),
        ([".", "figure=weights"], "needs a file"),
        ([".", "strings=5"], "lengths must be given"),
    ],
)
def test_bad_arguments_are_named(cli, words, message):
    status, _, error = cli("report", *words)
    assert status == 2 and message in error


def test_a_sweep_has_its_table_and_a_curve_for_each_learner(tmp_path):
    given = {"task": "anbn", "learner": ["anneal", "juggle"], "seed": "1..3"}
    sweep = Sweep(tmp_path, Grid.of({}, given, Registry()))
    sweep.save()
    for index, steps in enumerate([1000, 3000, None, 50_000]):
        sweep.run_folder(index).mkdir()
        ending = {"solved": True, "stop": "solved"} if steps else {"solved": False, "stop": "steps"}
        saved = {"format": 1, **ending, "steps": steps or 10**6, "seconds": 2.0, "metrics": {"depth": index}}
        (sweep.run_folder(index) / "result.json").write_text(json.dumps(saved))
    record_failure(sweep.run_folder(4), MARKUP)
    page = Page(evogi.report(tmp_path))
    assert "3 of 5 runs solved; 1 failed; 1 still to do." in page.text[""]
    assert "anneal|2/3|67%|9%-99%|2e3|2|not proved|0|1|" in page.text["table"]
    assert "juggle|1/2|50%|1%-99%|5e4|2|not proved|1|3|" in page.text["table"]
    assert all(words in page.drawn("solved") for words in ("by learner", "anneal", "juggle"))
    rises = [list(row.values())[1:] for row in rows_in(evogi.report(tmp_path, out=tmp_path / "solved.csv"))]
    assert rises == [["anneal", "1000", str(1 / 3)], ["anneal", "3000", str(2 / 3)], ["juggle", "50000", "0.5"]]
    assert MARKUP in page.text["failures"] and "script" not in page.tags


@pytest.mark.slow
@pytest.mark.skipif(not shutil.which("chromium"), reason="chromium is not on PATH")
def test_a_browser_shows_every_picture_of_a_page_that_stands_alone(classifier, tmp_path):
    shutil.copy(classifier / "report.html", tmp_path)
    (tmp_path / "probe.html").write_text(
        """<iframe src="report.html" width="800" onload="
            const page = this.contentDocument;
            document.body.textContent = JSON.stringify({
                shown: [...page.images].filter(each => each.naturalWidth > 100).map(each => each.closest('section').id),
                scripts: page.scripts.length,
                overflows: page.documentElement.scrollWidth > page.documentElement.clientWidth,
            })"></iframe>"""
    )
    flags = ["--headless", "--dump-dom", "--no-first-run", "--allow-file-access-from-files"]
    flags += [f"--disable-{what}" for what in ("gpu", "quic", "background-networking", "component-update", "sync")]
    flags += ["--no-sandbox"] * (hasattr(os, "geteuid") and os.geteuid() == 0)
    command = ["chromium", *flags, f"--user-data-dir={tmp_path / 'profile'}", (tmp_path / "probe.html").as_uri()]
    dumped = subprocess.run(command, capture_output=True, text=True, check=True, timeout=120).stdout
    assert json.loads(re.search(r"<body>(.*)</body>", dumped)[1]) == {
        "shown": ["automaton", "learning", "accuracy", "trajectory", "clusters", "weights"],
        "scripts": 0,
        "overflows": False,
    }
