"""The function that the user names on the command line. No name in a run folder is ever passed to this."""

import importlib
import re
import sys
from collections.abc import Callable
from functools import reduce
from pathlib import Path
from typing import Any

from evogi.errors import InputError
from evogi.queries.onnx_box import ENDING

_NAMED = re.compile(r"(?P<module>.+\.py|\w+(?:\.\w+)*):(?P<function>\w+(?:\.\w+)*)")
_PICKLES = (".pt", ".pth", ".ckpt", ".pkl", ".pickle", ".joblib")


def box_named(name: str) -> Callable[[Any], Any] | Path | None:
    """The function of `module:function` or `file.py:function`, or the path of an ONNX file. None for anything else."""
    path = Path(name)
    if path.suffix.lower() == ENDING:
        return path
    if path.suffix.lower() in _PICKLES:
        raise InputError(
            f"{name} is a pickle, which could run any code, so evogi does not open it. For a network, save it with "
            "torch.onnx.export, or load it in a function of your own and name that as module:function."
        )
    if path.suffix == ".py":
        raise InputError(f"Name the function to ask as well, as in {name}:accepts.")
    if not (named := _NAMED.fullmatch(name)) or path.exists():
        return None
    module = _imported(named["module"])
    try:
        function = reduce(getattr, named["function"].split("."), module)
    except AttributeError:
        raise InputError(f"The module {named['module']} has no {named['function']}.") from None
    if not callable(function):
        raise InputError(f"{name} is a {type(function).__name__}, which cannot be called.")
    return function


def _imported(name: str) -> Any:
    """As `python -m` would find a module, or as `python` would a file's neighbours."""
    file = Path(name) if name.endswith(".py") else None
    if file and not file.is_file():
        raise InputError(f"The file {name} does not exist.")
    sys.path.insert(0, str(file.resolve().parent if file else Path.cwd()))
    importlib.invalidate_caches()
    try:
        module = importlib.import_module(file.stem if file else name)
    except (Exception, SystemExit) as error:
        raise InputError(f"Cannot import {name}: {type(error).__name__}: {error}") from None
    if file and Path(getattr(module, "__file__", None) or "").resolve() != file.resolve():
        raise InputError(f"Cannot import {name}, as another module is called {file.stem}. Rename the file.")
    return module
