"""Why a kernel cannot be compiled. Numba gives a hundred lines, through every driver, around one of the user's."""

import re
from pathlib import Path

_CORE = Path(__file__).resolve().parents[1]
_PASS = re.compile(r"Failed in nopython mode pipeline.*")
_CALL = re.compile(r">>> (.*)")
_REJECTION = re.compile(r"^ *\w+Error: (?!No implementation)(.*)", re.MULTILINE)
_PLACE = re.compile(r'File "(.+)", line (\d+):')
_CALLEE = re.compile(r"callee type: Function\(<function (\S+) at")

_HINTS = {
    r" pow\(": "Write a power as a product, or with exp and log.",
    r" (max|min)\(": "Use maximum and minimum from evogi.kernels.",
    r" bool\(mask\)": "An `if`, `and` or `or` may not test a weight, a state or a score. Use select(a < b, yes, no).",
    r"\bnone\)$": "A function that should return a number returns nothing.",
    r"ufunc|there is no .*(lanes|view)": "Use loops, and the functions of evogi.kernels in place of NumPy's.",
}


def explained(message: str) -> str:
    """The innermost fault and where it lies, or all of Numba's `message` if that is laid out in another way."""
    *outer, innermost = _PASS.split(re.sub(r"\x1b\[\d*m", "", message))
    fault = innermost.partition("During: Pass")[0].strip()
    if not (outer and fault):
        return f"Numba says\n{message}"
    reason = _reason(fault)
    hint = next((hint for pattern, hint in _HINTS.items() if re.search(pattern, reason)), "")
    return f"{reason.rstrip('.')}{_where(innermost)}. {hint}".strip()


def _reason(fault: str) -> str:
    """A function of Python's own is rejected for reasons within Numba, which mean nothing to its caller."""
    first, call, rejection = fault.splitlines()[0], _CALL.search(fault), _REJECTION.search(fault)
    if call and ("<built-in" in first or not rejection):
        return f"there is no {call[1]}"
    return rejection[1] if rejection else first


def _where(trace: str) -> str:
    """The user's own line, or else the innermost function that is named."""
    for file, line in _PLACE.findall(trace):
        if _CORE not in Path(file).resolve().parents:
            return f", at line {line} of {Path(file).name}"
    callee = _CALLEE.search(trace)
    return f", in `{callee[1].rpartition('.')[2]}`" if callee else ""
