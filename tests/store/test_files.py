import json
import shutil
from pathlib import Path

import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

import evogi
from reference import srn_depth

FORMATS = sorted((Path(__file__).parent / "formats").iterdir())


@pytest.fixture
def run(tmp_path):
    return shutil.copytree(FORMATS[-1], tmp_path / "run")


def edit(path, **changes):
    path.write_text(json.dumps(json.loads(path.read_text()) | changes))


@pytest.mark.parametrize("stored", FORMATS, ids=lambda path: path.name)
def test_a_run_of_each_format_opens_and_resumes(stored, tmp_path):
    folder = shutil.copytree(stored, tmp_path / "run")
    before, rows = evogi.load(folder).result, (folder / "metrics.jsonl").read_text()
    assert evogi.load(folder).metrics() == before.metrics
    assert [evogi.load(folder).accepts(string) for string in ("aabb", "aab")] == [True, False]
    after = evogi.resume(folder, task={"depth": 9})
    assert (after.solved, after.stage) == (True, 9)
    assert after.steps > before.steps
    assert (folder / "metrics.jsonl").read_text().startswith(rows)


@pytest.mark.parametrize("name", ["model.json", "result.json"])
def test_a_newer_format_is_refused(cli, run, name):
    edit(run / name, format=99)
    status, _, err = cli("eval" if name == "model.json" else "resume", run)
    assert status == 2
    assert f"{name} has format 99" in err


def test_a_model_needs_only_the_documented_keys(tmp_path):
    evogi.run(task={"name": "anbn", "depth": 6}, out=tmp_path)
    saved = json.loads((tmp_path / "model.json").read_text())
    kept = {key: saved[key] for key in ("format", "model", "options", "alphabet", "weights")}
    (tmp_path / "model.json").write_text(json.dumps(kept))
    assert evogi.load(tmp_path).metrics()["depth"] == srn_depth(saved["weights"], 2000)


@pytest.mark.parametrize(
    ("changes", "message"),
    [
        ({"options": {"hidden": 30}}, "should have the shape"),
        ({"alphabet": ["a", "b", "c"]}, "should have the shape"),
        ({"alphabet": ["a", "a"]}, "twice"),
        ({"weights": {"input": [[1, 2], [3]]}}, "regular array"),
        ({"weights": {"input": [float("nan")]}}, "finite"),
        ({"model": "snr"}, "Unknown model"),
    ],
)
def test_a_model_that_does_not_add_up_never_reaches_a_kernel(cli, run, changes, message):
    edit(run / "model.json", **changes)
    status, _, err = cli("predict", run, "ab")
    assert status == 2
    assert "model.json" in err
    assert message in err


JSON = st.recursive(
    st.none() | st.booleans() | st.integers() | st.floats() | st.text(max_size=3),
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(st.sampled_from(["kind", "hidden", "input"]), inner),
    max_leaves=4,
)
KEYS = ["format", "model", "options", "alphabet", "weights", "presentation", "link", "stop", "steps", "metrics"]


@settings(max_examples=150, derandomize=True, deadline=None, database=None, suppress_health_check=list(HealthCheck))
@given(st.sampled_from(["model.json", "result.json"]), st.sampled_from(KEYS), JSON)
def test_any_damage_gives_a_result_or_a_message(cli, run, name, key, value):
    edit(run / name, **{key: value})
    try:
        assert {cli("predict", run, "ab").status, cli("resume", run).status} <= {0, 2}
    finally:
        shutil.copy(FORMATS[-1] / name, run)
