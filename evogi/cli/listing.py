"""`evogi list`."""

import inspect
import shutil
import textwrap
from collections.abc import Iterator
from typing import TYPE_CHECKING, Annotated, Any

import typer

from evogi.cli.arguments import Plugins
from evogi.errors import InputError, printable, suggestion

if TYPE_CHECKING:
    from evogi.options import Options, Plugin

Name = Annotated[str | None, typer.Argument(help="A plugin, or a heading such as tasks, methods, recipes or options.")]


def show(name: Name = None, plugins: Plugins = None) -> None:
    """Show the tasks, models, learners and other plugins, or the options and defaults of one."""
    from evogi.config import GROUPS, Settings
    from evogi.registry import KINDS, WORDS, Registry, plural
    from evogi.store.recipes import recipes

    registry = Registry(plugins or [])
    everything = [(kind, *named) for kind in WORDS for named in registry.all(kind).items()]
    sections = {
        plural(kind): [(name, _help(member).partition("\n")[0]) for name, member in registry.all(kind).items()]
        for kind in WORDS
    }
    sections["recipes"] = [
        (stem, path.read_text(encoding="utf-8").partition("\n")[0].lstrip("# ")) for stem, path in recipes().items()
    ]
    groups = {f"{group}.": options for group, options in GROUPS.items()} | {"": Settings}
    sections["options"] = [row for prefix, options in groups.items() for row in option_rows(options, prefix)]

    wanted = (name or "").lower().rpartition("=")[2]
    if named := [(kind, member) for kind, name, member in everything if name == wanted]:
        blocks = [
            _plugin_block(member) if kind in KINDS else f"{WORDS[kind]} {wanted}\n{_help(member)}"
            for kind, member in named
        ]
    elif titles := [
        title
        for title in sections
        if not wanted or wanted in (title, title.removesuffix("s"), title.removesuffix("es"))
    ]:
        blocks = [f"{title}\n{_table(sections[title])}" for title in titles]
        blocks += [] if wanted else ["For the options of one: evogi list NAME"]
    else:
        known = {*sections, *(name for _, name, _ in everything)}
        raise InputError(f"Nothing is named {name!r}. {suggestion(wanted, known)}")
    print(printable("\n\n".join(blocks)))


def _help(member: type) -> str:
    return inspect.cleandoc(member.__doc__ or "")


def _plugin_block(plugin: "type[Plugin]") -> str:
    rows = list(option_rows(plugin, f"{plugin.kind}."))
    note = "\n\nA task may choose other defaults; a run's config.toml has those used." if plugin.kind != "task" else ""
    return f"{plugin.kind}={plugin.name}\n{_help(plugin)}\n\n{_table(rows)}{note}"


def option_rows(options: "type[Options]", prefix: str) -> Iterator[tuple[str, str]]:
    from evogi.options import alternatives

    for key, field in options.model_fields.items():
        default: Any = "(required)" if field.is_required() else field.get_default(call_default_factory=True)
        shown = "" if default is None else str(default).lower() if isinstance(default, bool) else default
        choices = [str(kind) for kind in alternatives(field.annotation) if isinstance(kind, str | int)]
        limits = [
            f"{word} {getattr(rule, bound):.7g}"
            for rule in field.metadata
            for bound, word in (("ge", ">="), ("gt", ">"), ("le", "<="), ("lt", "<"))
            if hasattr(rule, bound)
        ]
        allowed = " | ".join(choices) or ", ".join(limits)
        yield f"{prefix}{key}={shown}", f"{field.description or ''} {f'[{allowed}]' if allowed else ''}"


def _table(rows: list[tuple[str, str]]) -> str:
    indent = max((len(left) for left, _ in rows), default=0) + 4
    width = max(shutil.get_terminal_size((120, 0)).columns, indent + 40)
    lines = (
        textwrap.fill(
            right.strip() or "-", width, initial_indent=f"  {left}".ljust(indent), subsequent_indent=" " * indent
        )
        for left, right in rows
    )
    return "\n".join(lines) or "  (none)"
