"""Seeded damage to a file: to its bytes, to its lines and words, or to the tree of its JSON."""

import json
import re
from collections.abc import Iterator
from random import Random
from typing import Any

_NUMBERS = [
    0,
    1,
    -1,
    2,
    -2,
    3,
    7,
    64,
    255,
    256,
    1000,
    65_536,
    10**6,
    2**31 - 1,
    2**31,
    2**53,
    2**63 - 1,
    2**63,
    10**400,
]
_FLOATS = [0.0, -0.0, 0.5, 1.0, -1.0, 5e-324, 1e-300, 1e300, 1.7e308, float("inf"), float("nan")]
_TEXTS = [
    "", " ", "a", "ab", "a b", "a,b", "a/b", "a|b", "ε", "λ", "Z", "\\", '"', "'", "'''", "\n", "\r", "\t",
    "\0", "\x1b", "\u2028", "\x85", "\ufeff", "\uffff", "\ud800", "e\u0301", "İ", "²", "٣", "😀", "<", ">", "&", "]",
    "^", "-", "{", "%s", "%1", "<>", "charset=", "&#0;", "&#55296;", "]]>", "?", "none", "null", "true",
    "nan", "1e999", "-0", "9" * 5000, "x" * 20_000,
]  # fmt: skip
_TIMES = [
    "0000-00-00", "0001-01-01T00:00:00+23:59", "9999-12-31T23:59:60-12:00", "2026-02-30", "24:00", "13/13/13", "12 PM",
    "1e18", "46053,604", "20260131T133000Z", "+99:99", "CET", "Feb",
]  # fmt: skip
_WORDS = [text.encode(errors="surrogatepass") for text in (*_TEXTS, *_TIMES, *map(str, _NUMBERS + _FLOATS))]
_VALUES = [None, True, False, [], {}, [[]], [None], *_NUMBERS, *_FLOATS, *_TEXTS[:-2], *_TIMES[:3]]
_TOKEN = re.compile(rb"[\w\x80-\xff]+|.", re.DOTALL)


def mutated(content: bytes, rng: Random) -> bytes:
    """One change, or a few."""
    while True:
        is_json = content.startswith((b"{", b"["))
        change = (
            _of_tree if is_json and rng.random() < 0.8 else rng.choice([_of_bytes, _of_words, _of_words, _of_lines])
        )
        content = change(content or b" ", rng)
        if rng.random() < 0.65:
            return content


def _of_bytes(content: bytes, rng: Random) -> bytes:
    at = rng.randrange(len(content))
    head, piece, tail = content[:at], content[at : at + (size := rng.choice([1, 1, 2, 8, 30]))], content[at + size :]
    flipped = bytes([piece[0] ^ 1 << rng.randrange(8)]) + piece[1:]
    middle = rng.choice([b"", flipped, rng.randbytes(size), piece * rng.choice([2, 3, 40, 1200]), None])
    return head if middle is None else head + middle + tail


def _of_words(content: bytes, rng: Random) -> bytes:
    tokens = _TOKEN.findall(content)
    at, word = rng.randrange(len(tokens)), rng.choice(rng.choice([tokens, _WORDS]))
    if rng.random() < 0.25 and len(word) < 100:
        return b"".join(word if token == tokens[at] else token for token in tokens)
    tokens[at : at + rng.choice([0, 1, 1, 1, 3])] = [word]
    return b"".join(tokens)


def _of_lines(content: bytes, rng: Random) -> bytes:
    lines = content.splitlines(keepends=True)
    at, other = rng.randrange(len(lines)), rng.choice(lines)
    lines[at : at + rng.choice([0, 1, 1, 4, len(lines)])] = [other] * rng.choice([0, 0, 1, 2])
    return b"".join(lines)


def _of_tree(content: bytes, rng: Random) -> bytes:
    try:
        by_line = content.startswith(b'{"') and b"}\n{" in content
        root = list(map(json.loads, content.splitlines() if by_line else [content]))
        places = list(_places(root))
        parent, key = rng.choice(places)
        _change(parent, key, places, rng)
        return "".join(json.dumps(each) + "\n" for each in root).encode()
    except (ValueError, RecursionError):
        return _of_words(content, rng)


def _places(node: Any) -> Iterator[tuple[Any, Any]]:
    for key in node if isinstance(node, dict) else range(len(node)):
        yield node, key
        if isinstance(node[key], dict | list):
            yield from _places(node[key])


def _change(parent: Any, key: Any, places: list[tuple[Any, Any]], rng: Random) -> None:
    """Mostly within a value's type, since a wrong type is caught at once and a wrong value may not be."""
    value, (other, other_key), choice = parent[key], rng.choice(places), rng.random()
    if choice < 0.12:
        del parent[key]
    elif choice < 0.22:
        parent[key] = rng.choice(_VALUES)
    elif choice < 0.32:
        copy = json.loads(json.dumps(other[other_key]))
        parent[other_key if isinstance(parent, dict) and isinstance(other, dict) else key] = copy
    elif isinstance(value, bool) or value is None:
        parent[key] = rng.choice([True, False, None, 0])
    elif isinstance(value, int | float):
        odd = rng.choice(_FLOATS if isinstance(value, float) else _NUMBERS)
        parent[key] = rng.choice([value + 1, value - 1, 0, odd, odd])
    elif isinstance(value, str):
        text = rng.choice(rng.choice([_TEXTS, [each[at] for each, at in places if isinstance(each[at], str)]]))
        for each, at in places if rng.random() < 0.5 else [(parent, key)]:
            each[at] = text if each[at] == value else each[at]
    elif isinstance(value, list):
        parent[key] = rng.choice([[], value[::-1], value[1:], value * 2, value * 30, value + value[-1:], [value]])
    else:
        parent[key] = dict(rng.sample(list(value.items()), rng.randint(0, len(value))))
