"""One run of a sweep on a Dask worker. The run's folder comes with the job, and goes back with the answer."""

import copy
import importlib.metadata
import json
import logging
import tempfile
import threading
from dataclasses import dataclass, replace
from logging.handlers import QueueHandler
from pathlib import Path
from queue import SimpleQueue
from typing import Any

from distributed import get_worker
from threadpoolctl import ThreadpoolController

from evogi.cluster import check_version
from evogi.errors import EvogiError
from evogi.hookspecs import hookimpl
from evogi.store.folder import CONFIG, read_config, write_config
from evogi.store.journal import LOG
from evogi.store.model_file import MODEL
from evogi.sweeps.grid import file_options
from evogi.sweeps.jobs import Job
from evogi.sweeps.transfer import FileBundle, pack_run, unpack_run


@dataclass(frozen=True)
class Request:
    job: Job
    files: dict[str, bytes]
    """What the run's folder holds so far."""
    plugins: list[str]


@dataclass(frozen=True)
class Response:
    failure: str | None
    files: dict[str, bytes]
    records: list[dict[str, Any]]


def run_job(version: str, request: Request, bundles: dict[str, FileBundle]) -> Response:
    """Do a job. `bundles` holds its plugins and data files, by their paths on the machine that sent it."""
    worker = get_worker()
    check_version(f"worker {worker.address}", importlib.metadata.version("evogi"), version)
    ThreadpoolController().limit(limits=1)
    store = Path(worker.local_directory).resolve()
    here = {path: str(bundle.unpack(store)) for path, bundle in bundles.items()}
    home = {local: path for path, local in here.items()}
    queue: SimpleQueue[logging.LogRecord] = SimpleQueue()
    handler, thread = QueueHandler(queue), threading.get_ident()
    handler.addFilter(lambda record: record.thread == thread)

    with tempfile.TemporaryDirectory(dir=store) as scratch:
        job = replace(request.job, folder=Path(scratch, "run"), options=_moved(request.job.options, here))
        unpack_run(job.folder, request.files)
        _move_config(job.folder, here)
        logging.getLogger().addHandler(handler)
        try:
            failure = job.run([*map(here.__getitem__, request.plugins), _CancellationCheck()])
        finally:
            logging.getLogger().removeHandler(handler)
        _move_config(job.folder, home)
        files = pack_run(job.folder)

    def at_home(text: str) -> str:
        for local, path in (home | {str(job.folder): str(request.job.folder)}).items():
            text = text.replace(local, path)
        return text

    if MODEL in files:  # It lists the model's options.
        for local, path in home.items():
            files[MODEL] = files[MODEL].replace(json.dumps(local).encode(), json.dumps(path).encode())
    if LOG in files:
        files[LOG] = at_home(files[LOG].decode(errors="replace")).encode(errors="backslashreplace")
    records = [
        {key: getattr(record, key) for key in ("name", "levelno", "levelname", "created", "msecs")}
        | {"msg": at_home(record.getMessage()), "processName": worker.address}
        for record in (queue.get() for _ in range(queue.qsize()))
    ]
    return Response(failure and at_home(failure), files, records)


class _CancellationCheck:
    """Dask cannot stop a task that has begun. So a run looks whether its sweep still wants it."""

    def __init__(self) -> None:
        worker = get_worker()
        self._task = worker.state.tasks[worker.get_current_task()]

    @hookimpl
    def evogi_progress(self) -> None:
        if self._task.state == "cancelled":
            raise EvogiError("The sweep was stopped.")


def _moved(options: dict[str, Any], paths: dict[str, str]) -> dict[str, Any]:
    moved = copy.deepcopy(options)
    for holder, key in file_options(moved):
        holder[key] = paths.get(holder[key], holder[key])
    return moved


def _move_config(folder: Path, paths: dict[str, str]) -> None:
    if (folder / CONFIG).exists() and (moved := _moved(saved := read_config(folder), paths)) != saved:
        write_config(folder, moved)
