"""The connection to a Dask scheduler, for sweeps and for `evolve`."""

import importlib.metadata
import re
import secrets
from collections.abc import Callable
from contextlib import suppress
from typing import Any

from evogi.errors import InputError

try:
    import dask
    from distributed import Client
    from distributed import KilledWorker as KilledWorker
except ImportError as missing:
    raise InputError(
        f"cluster= needs Dask, from the `cluster` extra: pip install 'evogi[cluster]' ({missing})."
    ) from None

_ADDRESS = re.compile(r"(tcp|tls)://(\[[0-9a-fA-F:]+\]|[\w.-]+):(?P<port>\d{1,5})/?")
_SECONDS_TO_CONNECT = 5
_SECONDS_TO_HANG_UP = 0.5


def connect(address: str) -> Client:
    """A client of a scheduler whose machines all have this version of evogi."""
    if not (match := _ADDRESS.fullmatch(address)) or int(match["port"]) > 65535:
        raise InputError(f"cluster={address}: it should be a Dask scheduler's address, tcp://HOST:PORT.")
    try:
        client = Client(address.rstrip("/"), timeout=_SECONDS_TO_CONNECT, set_as_default=False)
    except (OSError, TypeError) as error:  # Dask reports missing TLS settings by a TypeError.
        raise InputError(f"Cannot reach a Dask scheduler at {address}: {error.__cause__ or error}") from None
    try:
        _check_versions(client, address)
    except BaseException:
        hang_up(client)
        raise
    return client


def hang_up(client: Client) -> None:
    """This cancels the tasks under way."""
    with suppress(TimeoutError):
        client.close(timeout=_SECONDS_TO_HANG_UP)


def submit(client: Client, function: Callable[..., Any], name: str, *arguments: Any) -> Any:
    """A task that is never taken for another with the same arguments, however large those are."""
    with dask.config.set({"distributed.admin.large-graph-warning-threshold": "1TB"}):
        return client.submit(function, *arguments, key=f"evogi-{name}-{secrets.token_hex(16)}")


def check_version(where: str, theirs: object, ours: str) -> None:
    if theirs != ours:
        found = f"has evogi {theirs}" if isinstance(theirs, str) else "has no evogi"
        raise InputError(f"The {where} {found}, but this is evogi {ours}. Install the same version there.")


def _check_versions(client: Client, address: str) -> None:
    ours = importlib.metadata.version("evogi")
    try:
        version = client.run_on_scheduler(importlib.metadata.version, "evogi")
    except importlib.metadata.PackageNotFoundError:
        version = None
    check_version(f"scheduler {address}", version, ours)
    for worker, version in client.run(importlib.metadata.version, "evogi", on_error="return").items():
        if not isinstance(version, OSError):  # A worker that has just died is no concern.
            check_version(f"worker {worker}", version, ours)
