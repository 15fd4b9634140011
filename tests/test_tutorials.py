"""Each tutorial is followed from an empty folder, and must print what it shows. In what it shows, ... is any text."""

import re
import runpy
import shlex
import subprocess
import sys
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[1]
TUTORIALS = sorted((ROOT / "docs" / "tutorials").glob("*.md"))


def steps(page, language):
    """Each block in this language, and the output that is shown after it."""
    pattern = rf"^```{language}\n((?:(?!```).)*)```\n(?:\n```text\n((?:(?!```).)*)```)?"
    return re.findall(pattern, page.read_text(encoding="utf-8"), re.MULTILINE | re.DOTALL)


def check(shown, printed):
    lines = iter(printed.splitlines())
    for wanted in (line for line in shown.splitlines() if line != "..."):
        pattern = ".*".join(map(re.escape, wanted.split("...")))
        assert any(re.fullmatch(pattern, line) for line in lines), f"No {wanted!r} in its place in:\n{printed}"


def in_a_notebook(sources):
    import nbformat
    from nbclient import NotebookClient

    notebook = nbformat.v4.new_notebook(cells=[nbformat.v4.new_code_cell(source) for source in sources])
    NotebookClient(notebook, timeout=280).execute()
    return ["".join(out.text for out in cell.outputs if out.get("name") == "stdout") for cell in notebook.cells]


@pytest.mark.slow
@pytest.mark.parametrize("page", TUTORIALS, ids=lambda page: page.stem)
def test_a_tutorial_prints_what_it_shows(page, cli, monkeypatch, tmp_path):
    monkeypatch.setenv("IPYTHONDIR", str(tmp_path / "ipython"))
    monkeypatch.setenv("JUPYTER_RUNTIME_DIR", str(tmp_path / "runtime"))
    commands, cells = steps(page, "sh"), steps(page, "python")
    assert sum(bool(shown) for _, shown in commands + cells) >= 3
    for command, shown in commands:
        program, *words = shlex.split(command)
        if program == "python":
            check(shown, subprocess.run([sys.executable, *words], capture_output=True, text=True, check=True).stdout)
        else:
            outcome = cli(*words)
            assert outcome.status == 0, outcome.err
            check(shown, outcome.out)
    for (_, shown), printed in zip(cells, in_a_notebook(source for source, _ in cells) if cells else [], strict=True):
        check(shown, printed)


def test_the_example_files_are_those_that_their_script_writes():
    for name, text in runpy.run_path(str(ROOT / "examples" / "generate.py"))["files"]().items():
        assert (ROOT / "examples" / name).read_text(encoding="utf-8") == text


def test_examples_are_copied_and_a_changed_one_is_kept(cli):
    assert cli("examples").status == 0
    assert Path("examples/sample.csv").read_bytes() == (ROOT / "examples" / "sample.csv").read_bytes()
    Path("examples/sample.csv").write_text("mine")
    Path("examples/today.csv").unlink()
    outcome = cli("examples")
    assert Path("examples/sample.csv").read_text() == "mine" and "sample.csv" in outcome.err
    assert Path("examples/today.csv").exists() and Path("examples/evogi-example/pyproject.toml").exists()
    assert cli("examples", "examples/sample.csv").status == 2
