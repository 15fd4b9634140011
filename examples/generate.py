"""Write the small data files of the README and the tutorials beside this one. Nothing in them is real."""

import random
from collections.abc import Iterator
from datetime import datetime, timedelta
from pathlib import Path

Rows = Iterator[tuple[object, ...]]

DEVICE = {
    ("idle", "CONNECT"): ("OK", "guest"),
    ("guest", "AUTH"): ("OK", "user"),
    ("guest", "READ"): ("DENIED", "guest"),
    ("guest", "QUIT"): ("BYE", "idle"),
    ("user", "READ"): ("DATA", "user"),
    ("user", "QUIT"): ("BYE", "idle"),
}
"""The reply to each request, and the next state. Any other request gets ERR and changes nothing."""


def multiples_of_three() -> Rows:
    yield "string", "label"
    for number in random.Random(1).sample(range(1, 4096), 300):
        yield f"{number:b}", int(number % 3 == 0)


def lawful_order(rng: random.Random) -> list[str]:
    events = ["order", *["amend"] * rng.choice([0, 0, 0, 1, 1, 2])]
    if rng.random() < 0.15:
        return [*events, "cancel"]
    return [*events, "pay", "pack", "ship", *(["return", "refund"] if rng.random() < 0.2 else [])]


def orders(first: int, count: int, odd: dict[int, list[str]]) -> Rows:
    rng = random.Random(first)
    yield "case_id", "activity", "timestamp"
    for case in range(first, first + count):
        time = datetime(2025, 1, 6, 8) + timedelta(hours=case)
        for activity in odd.get(case) or lawful_order(rng):
            time += timedelta(minutes=rng.randint(5, 300))
            yield f"C{case:03}", activity, time.isoformat(" ", "minutes")


def sessions() -> Rows:
    rng = random.Random(1)
    yield "session", "input", "output"
    for session in range(1, 151):
        state = "idle"
        for request in rng.choices(["CONNECT", "AUTH", "READ", "QUIT"], k=rng.randint(4, 10)):
            reply, state = DEVICE.get((state, request), ("ERR", state))
            yield session, request, reply


def files() -> dict[str, str]:
    unpaid, refunded_early = ["order", "pack", "ship"], ["order", "pay", "pack", "refund", "ship"]
    tables = {
        "sample.csv": multiples_of_three(),
        "orders.csv": orders(1, 300, {42: unpaid, 137: refunded_early, 256: ["order", "pay", "pack"]}),
        "today.csv": orders(301, 5, {303: ["order", "pay", "ship"]}),
        "device.csv": sessions(),
    }
    return {name: "".join(",".join(map(str, row)) + "\n" for row in rows) for name, rows in tables.items()}


if __name__ == "__main__":
    for name, text in files().items():
        Path(__file__).with_name(name).write_text(text, encoding="utf-8", newline="\n")
