"""Small valid files, for fuzz.py to damage."""

import json
from functools import cache
from pathlib import Path
from typing import Any

import numpy as np

from evogi.automata.dfa import Dfa
from evogi.automata.grammar import Grammar
from evogi.automata.pda import Pda
from evogi.exports.exporting import FORMATS
from evogi.machines import Machine
from evogi.machines.base import tagged
from evogi.machines.loading import rebuilt
from evogi.registry import Registry

_SAVED = Path(__file__).parents[1] / "tests" / "contracts" / "machines"
_ALPHABET = ('"', "<b>")
_EVENTS = [("B", "pay"), ("A", "ship it"), ("A", "open"), ("B", "open"), ("A", "pay")]
_TIMES = [
    "2026-01-0{0}T09:00:00.5+01:00", "1{0}/01/2026 2:30 PM", "0{0}.01.26 14.30", "Sat, {0} Jan 2026 14:30:00 CET",
    "176722560{0}000", "4605{0}.604", "2026011{0}T133000Z", "0{0}:30", "January {0} at 2:30 pm",
]  # fmt: skip
_MORE = [{}, {"label": "yes"}, {"output": "OK"}, {"lifecycle:transition": "complete"}]


def _logs(case: str, event: str, time: str) -> list[list[dict[str, str]]]:
    return [
        [
            {case: name, event: activity, time: spelling.format(5 - row)} | _MORE[number % len(_MORE)]
            for row, (name, activity) in enumerate(_EVENTS)
        ]
        for number, spelling in enumerate(_TIMES)
    ]


def _table(rows: list[dict[str, str]], delimiter: str) -> bytes:
    cells = [[f'"{cell}"' if delimiter in cell else cell for cell in row] for row in [rows[0], *map(dict.values, rows)]]
    return "".join(delimiter.join(row) + "\n" for row in cells).encode()


def _lines(*entries: Any) -> bytes:
    return "".join(json.dumps(entry) + "\n" for entry in entries).encode()


def _xes(rows: list[dict[str, str]]) -> bytes:
    lines = ['<?xml version="1.0" encoding="UTF-8"?>', '<log xmlns="http://www.xes-standard.org/">']
    lines += ['<global scope="event"><string key="concept:name" value="?"/></global>']
    for case, label in ("A", "true"), ("B", "false"):
        lines += [f'<trace><string key="concept:name" value="{case}"/><boolean key="pdc:isPos" value="{label}"/>']
        for row in (row for row in rows if row["case"] == case):
            fields = (f'<string key="{key}" value="{value}"/>' for key, value in row.items() if key != "case")
            lines += [f"<event>{''.join(fields)}</event>"]
        lines += ["</trace>"]
    return "\n".join([*lines, "</log>"]).encode()


_ROWS = _logs("case_id", "activity", "timestamp")
_NUMBERED = [{"session": 1 + row // 3, "input": name, "step": row, "output": None} for row, name in enumerate("abaab")]
LOGS = {
    "csv": [_table(rows, ",;\t"[number % 3]) for number, rows in enumerate(_ROWS)]
    + [b"order_id,task,date,time\n1,open,31/01/2026,09:00\n1,pay,31/01/2026,10:00\n2,open,01/02/2026,09:00\n"]
    + [b"input,output\nAUTH READ,OK DATA\nREAD,ERR\n"],
    "json": [_lines(rows) for rows in [*_ROWS[::2], _NUMBERED, {"events": _ROWS[1]}]]
    + [_lines([list(_ROWS[3][0]), *(list(row.values()) for row in _ROWS[3])])]
    + [_lines({key: [row[key] for row in _ROWS[0]] for key in _ROWS[0][0]})]
    + [_lines(each) for each in ({"ab": 1, "b": 0}, {"positive": ["ab"], "negative": [["b"]]}, [["ab", 1], ["", 0]])],
    "jsonl": [_lines(*rows) for rows in [*_ROWS, _NUMBERED]]
    + [_lines({"input": ["AUTH", "READ"], "output": ["OK", None]}, {"input": ["READ"], "output": ["ERR"]})],
    "xes": [_xes(rows) for rows in _logs("case", "concept:name", "time:timestamp")[:4]],
}

_PROOF = {"format": 1, "claim": "They are equal.", "subject": "0", "of_result": True}
_TRUSTS = {"format": 1, "trusts_winner": True, "trusts_odds": True, "held_out": True, "worst": [3.0, 1.5, 9.0]}
OTHERS = {
    "scoring": [
        _lines(_TRUSTS | {"bits_by": by, "flags_by": "counts", "counts": [[0, 0, 5], [0, 2, 3], [1, 0, 1], [1, 1, 40]]})
        for by in ("odds", "counts")
    ],
    "proof": [
        _lines(_PROOF | {"status": "proved", "method": "boxes", "boxes": [{"state": 0, "low": [0.0], "high": [0.5]}]}),
        _lines(_PROOF | {"status": "refuted", "method": "pumping", "counterexample": ["a", "b"] * 4, "reason": "No."}),
        _lines(_PROOF | {"status": "unknown", "method": "none", "counterexample": "ab", "reference": {"kind": "dfa"}}),
    ],
    "queries": [_lines(*({"format": 1, "string": each, "label": len(each) % 2} for each in ("", "ab", ["b"], "bba")))],
}

_DRAWN_BY_HAND = [
    b'strict digraph "g" { /* NFA */ charset="latin1" node [shape=doublecircle]; b c\nnode [shape=circle]\n'
    b"start [shape=point]\nstart -> a; "
    b' a -> b -> c [label="a,b"]\nsubgraph s { a -> {b c} [label=<&epsilon;>] }\nc:n -> a [label="a"+"b"] }',
    b'digraph { __start0 -> p\np -> q [label="a/x\\nb / y"]\nq -> p [label="a,b/x"] }',
    b'digraph { __start0 -> p\np [label="{ p | x }", shape=record]\nq [label="q / y"]\np -> q [label=a] }',
]

_OTHERWISE: dict[str, dict[str, Any]] = {
    "pattern": {
        "alphabet": ["a"],
        "items": [
            {"class": "ab", "least": 1, "most": 3},
            {"choices": [[{"class": "-"}], [{"class": "01"}]], "most": 2},
        ],
    },
    "factors": {
        "alphabet": ["a", "b", "c"],
        "tier": ["a", "b"],
        "factors": [{"parts": [["a"], ["b", "b"]], "opens": True, "closes": False, "on_tier": True, "least": 1}],
        "cases": [[False]],
    },
    "memory": {
        "alphabet": ["a", "b"],
        "memories": [{"type": "stack", "padding": None}, {"type": "counter"}],
        "rules": [
            {"state": 0, "read": ["a"], "actions": [{"memory": 0, "push": "b"}, {"memory": 1, "clear": True}]},
            {"state": 0, "read": ["b"], "tests": [{"memory": 0, "shows": ["b", None]}], "target": 0},
            {"state": 0, "on": "end"},
        ],
    },
    "pfa": {"alphabet": ["a"], "starts": [1.0], "ends": [2.0], "escapes": [0.5], "arcs": [[0, 0, 0]], "counts": [3.0]},
}
"""With the fields that the saved examples lack, and without those that only repeat others."""


@cache
def machines(kind: str) -> list[bytes]:
    if (path := _SAVED / f"{kind}.json").exists():
        return [
            path.read_bytes(),
            _lines({"format": 1, "kind": kind} | _OTHERWISE.get(kind, json.loads(path.read_bytes()))),
        ]
    if kind == "network":
        weights = {"input": [[1.0, -1.0]], "recurrent": [[0.5]], "bias": [0.0], "output": [[1.0]], "output_bias": [0.0]}
        saved = {"format": 1, "kind": kind, "model": "srn", "options": {"hidden": 1}, "alphabet": _ALPHABET}
        return [_lines(saved | {"presentation": {"kind": "classification"}, "weights": weights})]
    built: dict[str, Machine] = {
        "dfa": Dfa(_ALPHABET, np.array([[1, 0], [2, 1], [0, 1]]), np.array([True, False, False])),
        "pda": Pda(_ALPHABET, np.zeros((1, 2, 3), int), np.array([[[1] * 3, [-1] * 3]]), np.array([True])),
        "grammar": Grammar.of(
            _ALPHABET, "ST", [("S", ("T", "S")), ("S", ()), ("T", (_ALPHABET[0], "S", _ALPHABET[1]))]
        ),
    }
    return [_lines(tagged(built[kind]))]


def written_as(format: str) -> list[bytes]:
    exported = [rebuilt(json.loads(machines(kind)[0]), Registry()) for kind in ("dfa", "mealy", "moore", "pda")]
    files = [FORMATS[format].write(machine, None).content for machine in exported]
    if format == "dot":
        return files + _DRAWN_BY_HAND
    return [*files, files[0].replace(b' symbols="tokens"', b"").replace(b'<read>"</read>', b"<read/>")]
