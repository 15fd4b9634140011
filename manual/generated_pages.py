"""A hook for MkDocs: the reference that is written from the code, in place of each `<!-- generated: NAME -->`."""

import html
import inspect
import re
from collections.abc import Iterator

import typer

import evogi
from evogi.cli import app
from evogi.cli.listing import option_rows
from evogi.config import GROUPS, Settings
from evogi.registry import KINDS, WORDS, Registry, plural


def commands() -> Iterator[str]:
    for name, command in typer.main.get_command(app).commands.items():
        context = command.context_class(command, info_name=f"evogi {name}", terminal_width=100)
        yield f"## `evogi {name}`\n\n```text\n{command.get_help(context)}\n```"


def options() -> Iterator[str]:
    shared = [
        *option_rows(Settings, ""),
        *(row for name, group in GROUPS.items() for row in option_rows(group, f"{name}.")),
    ]
    yield f"## Every run\n\n{_table(shared)}"
    registry = Registry()
    for kind in WORDS:
        yield f"## {plural(kind).capitalize()}"
        for name, member in registry.all(kind).items():
            yield f"### `{name}`\n\n{html.escape(inspect.cleandoc(member.__doc__ or ''), quote=False)}"
            if kind in KINDS and member.model_fields:
                yield _table(list(option_rows(member, f"{member.kind}.")))


def api() -> Iterator[str]:
    for name in evogi.__all__:
        if inspect.isfunction(member := getattr(evogi, name)) or inspect.isclass(member):
            settings = f"heading: evogi.{name}\n      toc_label: {name}\n      separate_signature: true"
            yield f"::: {member.__module__}.{member.__name__}\n    options:\n      {settings}"


def _table(rows: list[tuple[str, str]]) -> str:
    cells = (
        (key, html.escape(meaning, quote=False).replace("|", "&#124;").replace("[", "&#91;")) for key, meaning in rows
    )
    return "| Option and default | Meaning and range |\n|---|---|\n" + "\n".join(f"| `{a}` | {b} |" for a, b in cells)


def on_page_markdown(markdown: str, **_: object) -> str:
    writers = {writer.__name__: writer for writer in (commands, options, api)}
    return re.sub(r"<!-- generated: (\w+) -->", lambda found: "\n\n".join(writers[found[1]]()), markdown)
