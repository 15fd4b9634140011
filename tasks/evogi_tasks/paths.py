"""The type of an option that names a data file."""

import os
from pathlib import PurePath
from typing import Annotated, Any

from pydantic import BeforeValidator


def _absolute(path: Any) -> Any:
    """So that the run can be resumed from any folder."""
    if path == "":
        raise ValueError("it is empty, and needs the path of a file")
    named = isinstance(path, str | PurePath)
    return os.path.abspath(os.path.expanduser(path)) if named else path  # noqa: PTH100, PTH111 - these never raise.


DataFile = Annotated[str | None, BeforeValidator(_absolute)]
