"""OpenFst's text format: lines `source target symbol [output] [weight]` and `accepting_state [weight]`."""

import logging
import math
import re
from collections.abc import Collection
from typing import NamedTuple

from evogi.automata.arcs import Arcs, is_epsilon
from evogi.automata.dfa import Dfa
from evogi.errors import InputError

logger = logging.getLogger(__name__)

_STATE = re.compile("[0-9]+")
_INFINITY = re.compile(r"\+?(?:inf(?:inity)?|∞|1\.#inf0*)", re.IGNORECASE)


class _Arc(NamedTuple):
    line: int
    source: str
    target: str
    symbol: str
    output: str


def from_openfst(text: str, alphabet: Collection[str] | None = None) -> Dfa:
    """The first line names the start. A weight of Infinity is the semiring's zero: no arc, or no acceptance."""
    start, found, accepting = None, [], {}
    for number, line in enumerate(text.split("\n"), 1):
        fields = [field.strip(" ") or field for field in line.strip().split("\t")]
        if not (fields := fields if len(fields) > 2 else line.split()):
            continue
        is_arc = len(fields) > 2
        states, weights = fields[: 1 + is_arc], fields[4 if is_arc else 1 :]
        if len(fields) > 5 or not all(map(_STATE.fullmatch, states)) or None in map(_weight, weights):
            raise InputError(f"line {number} should be `source target symbol`, or the number of an accepting state.")
        if len(fields) == 4 and fields[3] != fields[2] and _weight(fields[3]) == math.inf:
            weights = [fields[3]]  # An acceptor's arcs have no output before their weight.
        states = [state.lstrip("0") or "0" for state in states]
        start, usable = start or states[0], math.inf not in map(_weight, weights)
        if not is_arc:
            accepting[states[0]] = usable
        elif usable:
            found.append(_Arc(number, states[0], states[1], fields[2], fields[min(3, len(fields) - 1)]))
    if start is None:
        raise InputError("it is empty.")
    _warn_of_outputs(found)
    arcs, zero_is_epsilon = Arcs(), _zero_is_epsilon(found, alphabet)
    for arc in found:
        silent = not arc.symbol or is_epsilon(arc.symbol, alphabet) or (zero_is_epsilon and arc.symbol == "0")
        arcs.add(arc.source, None if silent else arc.symbol, arc.target, f"line {arc.line}")
    return arcs.dfa(start, [state for state, accepts in accepting.items() if accepts])


def _weight(field: str) -> float | None:
    """The number that `field` spells, if it is one that a weight can be."""
    try:
        weight = math.inf if _INFINITY.fullmatch(field) else float(field)
    except ValueError:
        return None
    return weight if weight > -math.inf else None


def _zero_is_epsilon(arcs: list[_Arc], alphabet: Collection[str] | None) -> bool:
    """Without a table of symbols OpenFst writes ε as 0, but 0 is also a symbol of many languages."""
    zeros = [arc for arc in arcs if arc.symbol == "0"]
    if not zeros or "0" in (alphabet or ()) or any(is_epsilon(arc.symbol, alphabet) for arc in arcs):
        return False
    if len({(arc.source, arc.target) for arc in zeros}) > len({arc.source for arc in zeros}):
        return True  # No DFA has two arcs on one symbol.
    if alphabet is not None:
        logger.warning("Took the label 0 on line %d of the target for ε, since the alphabet has no 0.", zeros[0].line)
        return True
    # An ε-arc never loops, and an arc on a symbol often does.
    if all(arc.symbol.isdigit() for arc in arcs) and not any(arc.source == arc.target for arc in zeros):
        logger.warning("Took the label 0 on line %d for a symbol. If it is ε, write <eps>.", zeros[0].line)
    return False


def _warn_of_outputs(arcs: list[_Arc]) -> None:
    differing = [arc for arc in arcs if arc.output != arc.symbol]
    if any(_weight(arc.output) is None for arc in differing):
        logger.warning("The target is a transducer (see its line %d). Only its inputs are read.", differing[0].line)
