"""What the commands' signatures share."""

from pathlib import Path
from typing import Annotated

import typer

Folder = Annotated[Path, typer.Argument(metavar="RUN", help="A run folder.", show_default=False)]
Words = Annotated[list[str] | None, typer.Argument(metavar="[KEY=VALUE]...", show_default=False)]
Plugins = Annotated[
    list[Path] | None,
    typer.Option("--plugin", metavar="FILE.py", help="Load a plugin from a Python file. May be repeated."),
]


def leading_file(words: list[str]) -> tuple[str | None, list[str]]:
    """The options file or recipe that comes before the key=value words, if one does, and those words."""
    if words and ("=" not in words[0] or (words[0].endswith(".toml") and Path(words[0]).is_file())):
        return words[0], words[1:]
    return None, words
