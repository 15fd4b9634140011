"""Draw docs/images/infer.svg: the first rows of examples/sample.csv, and the machine that `infer` finds."""

import tempfile
from pathlib import Path

import pygraphviz

import evogi

ROOT = Path(__file__).parents[1]
SAMPLE, ROWS = ROOT / "examples" / "sample.csv", 6

with tempfile.TemporaryDirectory() as folder:
    dfa = evogi.infer(SAMPLE, out=Path(folder, "run")).automaton

graph = pygraphviz.AGraph(directed=True, strict=False, rankdir="LR", bgcolor="white", pad=0.15)
graph.node_attr.update(shape="circle", fontname="sans-serif", style="filled", fillcolor="#e8eaf6")
graph.edge_attr.update(fontname="sans-serif")
lines = [*SAMPLE.read_text(encoding="utf-8").splitlines()[:ROWS], "..."]
graph.add_node(
    "file", shape="note", fontname="monospace", fillcolor="#fff8e1", margin=0.2, label="\\l".join(lines) + "\\l"
)
graph.add_node("start", shape="point", fillcolor="black")
graph.add_edge(
    "file", "start", label="  evogi infer  ", fontname="monospace", style="dashed", color="gray40", arrowhead="none"
)
graph.add_edge("start", dfa.start)
for state, targets in enumerate(dfa.transitions.tolist()):
    graph.add_node(state, label=f"q{state}", shape="doublecircle" if dfa.accepting[state] else "circle")
    for symbol, target in zip(dfa.alphabet, targets, strict=True):
        graph.add_edge(state, target, label=symbol)
graph.draw(ROOT / "docs" / "images" / "infer.svg", prog="dot")
