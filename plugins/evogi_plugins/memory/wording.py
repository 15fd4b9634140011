"""A machine with memory in words."""

from collections import Counter
from collections.abc import Sequence

from evogi.errors import one_line
from evogi.wording import counted
from evogi_plugins.memory.rules import Action, Design, Rule, Test

_MOST_LINES, _MOST_LISTED = 40, 12
_RELATIONS = {
    ("zero",): "= 0",
    ("positive",): "> 0",
    ("negative",): "< 0",
    ("positive", "zero"): "≥ 0",
    ("negative", "zero"): "≤ 0",
    ("negative", "positive"): "≠ 0",
}


def names(design: Design) -> list[str]:
    """Memories are numbered only where there are several of a type."""
    total, seen, found = Counter(memory.type for memory in design.memories), Counter[str](), []
    for memory in design.memories:
        seen[memory.type] += 1
        found.append(f"{memory.type}{seen[memory.type]}" if total[memory.type] > 1 else memory.type)
    return found


def quoted(symbol: str) -> str:
    text = one_line(symbol)
    return text if text.isalnum() else f"‘{text}’"


def alternatives(options: Sequence[str]) -> str:
    shown = [*options[:_MOST_LISTED], *[f"{len(options) - _MOST_LISTED} more"] * (len(options) > _MOST_LISTED)]
    return " or ".join([", ".join(shown[:-1]), shown[-1]] if shown[1:] else shown)


def description(design: Design) -> str:
    counts = Counter({"state": design.states}) + Counter(memory.type for memory in design.memories)
    parts = [counted(count, noun) for noun, count in counts.items()] + ["1 guess"] * design.guesses
    lines = [f"Machine with {', '.join(parts[:-1])}{' and ' * bool(parts[1:])}{parts[-1]}, which allows only this:"]
    for before, rule in zip([None, *design.rules], design.rules[:_MOST_LINES], strict=False):
        heading = "" if before and before.state == rule.state else f"state {rule.state}"
        steps = [*effects(rule, design), *[f"go to {rule.target}"] * (rule.on != "end" and rule.target != rule.state)]
        outcome = "accept" if rule.on == "end" else ", ".join(steps) or "stay"
        lines.append(f"  {heading:<9}{occasion(rule, design)}: {outcome}")
    if len(design.rules) > _MOST_LINES:
        lines.append(f"  and {len(design.rules) - _MOST_LINES:,} more rules, which machine.json has")
    for name, memory in zip(names(design), design.memories, strict=True):
        if memory.padding is not None:
            lines.append(f"  {name} counts as empty while it holds nothing but {quoted(memory.padding)}")
    return "\n".join(lines)


def occasion(rule: Rule, design: Design) -> str:
    symbols = alternatives([quoted(symbol) for symbol in rule.read])
    event = {"symbol": f"on {symbols}", "end": "at the end", "guess": "by a guess"}[rule.on]
    tests = " and ".join(f"{names(design)[test.memory]} {_condition(test, design)}" for test in rule.tests)
    return f"{event}, if {tests}" if tests else event


def effects(rule: Rule, design: Design) -> list[str]:
    return [step for action in rule.actions for step in _steps(action, names(design)[action.memory])]


def _condition(test: Test, design: Design) -> str:
    if test.shows_read:
        return "shows it"
    if design.memories[test.memory].type == "counter":
        return _RELATIONS.get(tuple(sorted(set(map(str, test.shows)))), "is anything")
    symbols = [top for top in test.shows if top is not None]
    if None not in test.shows and len(symbols) > 1 and set(symbols) >= design.stored(test.memory):
        return "is not empty"
    shows = [f"shows {alternatives([quoted(symbol) for symbol in symbols])}"] * bool(symbols)
    return " or ".join(["is empty"] * (None in test.shows) + shows)


def _steps(action: Action, name: str) -> list[str]:
    steps = {
        f"clear {name}": action.clear,
        f"add {action.add} to {name}": action.add > 0,
        f"take {-action.add} from {name}": action.add < 0,
        f"pop {name}": action.pop,
        f"push it on {name}": action.push_read,
        f"push {quoted(action.push or '')} on {name}": action.push is not None,
    }
    return [step for step, done in steps.items() if done]
