"""A notebook in a real Jupyter kernel."""

import time
from pathlib import Path
from threading import Thread

import pytest

import cells

LONG = "learner={'name': 'guess', 'scale': 1e-9}, budget={'seconds': 600}"
CELLS = {
    "classes": cells.TASK + cells.LEARNER + cells.MODEL,
    "run": "result = evogi.run(task=Ends, model=TinyCell, learner=Cem, threads=1, out='first')\nresult",
    "network": "result.network",
    "interrupted run": f"evogi.run(task=Ends, model=TinyCell, {LONG}, threads=1, out='long')",
    "resumed": "print(evogi.resume('long', budget={'steps': 1}).stop)",
    "interrupted fitness": "import time\nevogi.evolve(lambda x: time.sleep(600), 2, out='asleep')",
    "loop": "for seed in range(3):\n    evogi.evolve(lambda x: x[:, 0] ** 2, 1, learner=Cem, target=0.01, seed=seed)",
    "sweep": (
        "tasks = [Ends(last='a'), Ends(last='b')]\n"
        "swept = evogi.sweep(task=tasks, model=TinyCell, learner=Cem, seed=[1, 2], workers=1)\nswept"
    ),
    "table": (
        "import pandas\ntable = pandas.DataFrame(swept.records())\n"
        "print(table.groupby('task').solved.sum().to_dict(), table.seed.sum(), table.steps.dtype)"
    ),
}


@pytest.mark.slow
def test_classes_progress_pictures_and_interrupts(tmp_path, monkeypatch):
    import nbformat
    from nbclient import NotebookClient

    monkeypatch.setenv("IPYTHONDIR", str(tmp_path / "ipython"))
    monkeypatch.setenv("JUPYTER_RUNTIME_DIR", str(tmp_path / "runtime"))
    notebook = nbformat.v4.new_notebook(cells=[nbformat.v4.new_code_cell(source) for source in CELLS.values()])
    client = NotebookClient(notebook, timeout=280, allow_errors=True)

    def press_stop():
        for folder in ("long", "asleep"):
            while not Path(tmp_path, folder, "metrics.jsonl").exists():
                time.sleep(0.05)
            time.sleep(0.5)
            client.km.provisioner.process.send_signal(2)

    Thread(target=press_stop, daemon=True).start()
    client.execute()
    shown = {name: cell.outputs for name, cell in zip(CELLS, notebook.cells, strict=True)}

    def of_type(name, kind):
        return [output for output in shown[name] if output.output_type == kind]

    assert {name: of_type(name, "error")[0].traceback for name in CELLS if of_type(name, "error")} == {
        f"interrupted {name}": [f"The run in {folder} was interrupted and saved. evogi.resume goes on from there."]
        for name, folder in (("run", "long"), ("fitness", "asleep"))
    }
    for name in ("run", "interrupted run", "loop", "sweep"):
        (gauge,) = of_type(name, "display_data")
        assert "<progress" in gauge.data["text/html"]
    assert "4 of 4 runs" in gauge.data["text/plain"]
    assert "4 of 4 runs solved" in of_type("sweep", "execute_result")[0].data["text/html"]
    summary = of_type("run", "execute_result")[0].data
    assert summary["text/plain"].startswith("Solved")
    assert "<img" in summary["text/html"]
    assert "tiny" in of_type("network", "execute_result")[0].data["image/svg+xml"]
    assert of_type("resumed", "stream")[0].text in ("steps\n", "solved\n")
    assert of_type("table", "stream")[0].text == "{'ends last=a': 2, 'ends last=b': 2} 6 int64\n"
