"""From a run to a file in one of the formats."""

import os
from collections.abc import Iterable
from pathlib import Path
from typing import Any

from evogi import opening
from evogi.engine.saved import Run
from evogi.errors import InputError, suggestion
from evogi.exports.format import Export, Format, Unfit
from evogi.exports.jflap import JFLAP
from evogi.exports.onnx import ONNX
from evogi.exports.python import PYTHON
from evogi.exports.regex import REGEX
from evogi.machines import Machine
from evogi.machines.base import dot_file
from evogi.registry import Registry
from evogi.samples.origin import Origin
from evogi.store.files import write_bytes
from evogi.store.folder import CONFIG, SWEEP
from evogi.store.machine_files import AUTOMATON, MACHINE, machine_files
from evogi.store.model_file import MODEL
from evogi.store.result import Result

_DOT = Format(lambda machine, _: Export(dot_file(machine)), lambda _: True, (".dot", ".gv"))
FORMATS = {"python": PYTHON, "regex": REGEX, "dot": _DOT, "jflap": JFLAP, "onnx": ONNX}

Source = str | os.PathLike[str] | Result | Run | Machine


def export(
    run: Source,
    /,
    format: str | None = None,
    out: str | os.PathLike[str] | None = None,
    *,
    use: str = "auto",
    plugins: Iterable[object] = (),
) -> Any:
    """A run's machine as the text of `python`, `regex`, `dot` or `jflap`, or the bytes of `onnx`.

    It is also written to `out`, if that is given. `run` is a folder, the file of a machine, a result, a loaded run or a
    machine. The ending of `out` can stand for `format`.
    """
    result = exported(run, format, out, use, plugins)
    return result.content if result.binary else result.content.decode()


def exported(
    source: Source, format: str | None, out: str | os.PathLike[str] | None, use: str, plugins: Iterable[object]
) -> Export:
    path = None if out is None else Path(os.path.expanduser(out))  # noqa: PTH111 - Path's raises for an unknown user.
    name, plugins = _format_name(format, path), list(plugins)
    if isinstance(source, Result):
        source = source.folder
    if not isinstance(source, str | os.PathLike | Run | Machine):
        raise InputError(f"export takes a run's folder, a result or a machine, and not {repr(source)[:60]}.")
    read = [Path(source)] if isinstance(source, str | os.PathLike) else []
    opened = opening.load(read[0], plugins=plugins) if read else source
    if isinstance(opened, Run) and (opened.folder / CONFIG).is_file():
        read += _files_named(opened.options)
    if path:
        _check_target(path, FORMATS[name], read, Registry(plugins))
    result = _of_run(opened, use, name) if isinstance(opened, Run) else _written(opened, None, name)  # type: ignore[arg-type]
    if path:
        _save(path, result.content)
    return result


def _format_name(format: str | None, path: Path | None) -> str:
    if format is None:
        for name, each in FORMATS.items():
            if path and path.suffix.lower() in each.endings:
                return name
        raise InputError(f"Name a format: format={'|'.join(FORMATS)}.")
    if (name := str(format).lower()) not in FORMATS:
        raise InputError(f"Unknown format {format!r}. {suggestion(name, FORMATS)}")
    return name


def _of_run(run: Run, use: str, name: str) -> Export:
    machine, for_networks = run.judge(use), FORMATS[name].for_networks
    other_network = for_networks and run.is_folder and run.has_network and run.network is not machine
    if other_network and use == "auto" and not _infers(run):  # Its answer was extracted from that network.
        result = _written(run.network, run.origin, name)
        return result._replace(note=f"This is the run's network, and not its {machine.kind}. {result.note}")
    try:
        return _written(machine, run.origin, name)
    except Unfit as error:
        if other_network and FORMATS[name].holds(run.network):
            raise InputError(f"{error} use=network exports the run's network, which may answer otherwise.") from None
        if for_networks:
            raise
        if machine.translates:  # No automaton can be extracted, and the run's own has no outputs.
            raise
        if run.automaton is None:
            hint = f"`evogi extract {run.folder}` may read an automaton out of it."
        elif run.automaton is not machine and FORMATS[name].holds(run.automaton):
            hint = f"use=automaton exports the run's {run.automaton.kind} instead, which may accept other strings."
        else:
            raise
        raise InputError(f"{error} {hint}") from None


def _infers(run: Run) -> bool:
    return (run.folder / CONFIG).is_file() and "inference" in run.options


def _written(machine: Machine, origin: Origin | None, name: str) -> Export:
    try:
        return FORMATS[name].write(machine, origin)
    except Unfit as error:
        able = [f"format={other}" for other, each in FORMATS.items() if other != name and each.holds(machine)]
        cause = f"format={name} cannot hold this machine of the kind {machine.kind!r}: {error}."
        raise Unfit(f"{cause} These can: {', '.join(able)}.") from None


def _files_named(options: object) -> list[Path]:
    """Whatever in a run's options may be the path of its data."""
    if isinstance(options, dict):
        return [path for value in options.values() for path in _files_named(value)]
    return [Path(options)] if isinstance(options, str) and os.sep in options else []


def _check_target(path: Path, format: Format, read: list[Path], registry: Registry) -> None:
    """In the folder of any run, only the format's own endings are free: no later file of a run will have those."""
    real = Path(os.path.realpath(path))
    if os.path.isdir(real):  # noqa: PTH112 - Path's raises for a name that is too long.
        raise InputError(f"{path} is a folder. Name a file, such as out={path / 'exported'}{format.endings[0]}.")
    if real in (Path(os.path.realpath(each)) for each in read):
        raise InputError(f"{path} is a file that the run reads. Choose another out=.")
    if any(os.path.isfile(real.parent / name) for name in (CONFIG, SWEEP, MODEL, AUTOMATON, MACHINE)):  # noqa: PTH113
        own = {*machine_files(registry.all(Machine).values(), None), "error.txt"}
        if real.name.lower() in own or real.suffix.lower() not in format.endings:
            raise InputError(
                f"{path} is, or could be taken for, one of a run's own files. "
                f"Choose another out=, such as {path.parent / 'exported'}{format.endings[0]}."
            )


def _save(path: Path, content: bytes) -> None:
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        if path.exists() and not path.is_file():  # A pipe or a device must not be replaced.
            path.write_bytes(content)
        else:
            write_bytes(Path(os.path.realpath(path)), content)
    except OSError as error:
        raise InputError(f"Cannot write {path}: {error.strerror}.") from None
