"""In DOT, `{a b} -> {c d}` means four edges. So a small file can mean more of them than Graphviz has memory for."""

import re

from evogi.errors import InputError

MAX_GROUPED_EDGES = 100_000

_TEXT = r'"(?:[^"\\]|\\.)*+"?'
_NAME = rf"(?:{_TEXT}|[\w.]++)"
_COMMENT = r"//[^\n]*|/\*.*?(?:\*/|\Z)"
_NO_NODE = rf'{_COMMENT}|\[(?:{_TEXT}|[^"\]])*+\]?|(?::|{_NAME}\s*+=|\bsubgraph\b)\s*+{_NAME}?'
_TOKEN = re.compile(rf"{_NO_NODE}|(->|--|[{{}},]|{_NAME})", re.DOTALL | re.IGNORECASE)


def check_groups(text: str) -> None:
    """Count the edges beyond one for each arrow. A node that is named twice in a group counts twice."""
    edges = names = sources = size = 0
    goes_on, outer = False, list[tuple[int, int]]()
    for match in _TOKEN.finditer(text):
        if not (token := match[1]):
            continue
        if token in ("->", "--"):
            edges, sources, size = edges - 1, size, 0
        elif token == "{":
            outer.append((sources * goes_on, names))
        elif token == "}" and outer:
            sources, before = outer.pop()
            size = names - before
            edges += sources * size
        elif token != ",":
            sources, size = (sources, size + 1) if goes_on else (0, 1)
            edges, names = edges + sources, names + 1
        goes_on = token in ("->", "--", ",")
    if edges > MAX_GROUPED_EDGES:
        raise InputError(f"its arrows between groups of nodes mean more edges than the limit of {MAX_GROUPED_EDGES:,}.")
