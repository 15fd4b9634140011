"""A disk cache of machine code in which a file's name is the digest of all that went into it.

Numba's own cache watches one source file, and so misses edits to callees; its shared index also races between
processes. Here nothing is ever invalidated: changed code simply has another name.
"""

import contextlib
import hashlib
import os
import pickle
import tempfile
import warnings
from pathlib import Path
from typing import Any

import llvmlite.binding as llvm
import platformdirs
from numba.core import caching, compiler, config, environment, serialize
from numba.core.runtime import rtsys

_CHECKSUM_BYTES = hashlib.sha256().digest_size


def cache_folder() -> Path:
    chosen = os.environ.get("NUMBA_CACHE_DIR")
    return Path(chosen, "evogi") if chosen else platformdirs.user_cache_path("evogi")


def _needed_symbols(module: Any) -> list[str]:
    """What machine code takes from the process into which it is loaded."""
    names = (value.name for value in (*module.functions, *module.global_variables) if value.is_declaration)
    return [name for name in names if not name.startswith("llvm.")]


def _without_numbas_modules(own: Any) -> Any:
    """Loading an environment imports its function's module, for globals that compiled code never reads."""
    if not own.globals["__name__"].startswith("numba."):
        return own
    bare = environment.Environment({"__name__": "builtins"})
    bare.consts[:], bare.env_name = own.consts, own.env_name
    return bare


class DigestCache(caching.NullCache):
    """The cache of one function, whose `name` holds its fingerprint. A file that cannot be used is a miss."""

    def __init__(self, name: str) -> None:
        self._name = name

    def _path(self, signature: Any, codegen: Any) -> Path:
        settings = (signature, codegen.magic_tuple(), config.BOUNDSCHECK, config.OPT, config.DEBUGINFO_DEFAULT)
        return cache_folder() / f"{self._name}-{hashlib.sha256(repr(settings).encode()).hexdigest()[:16]}.bin"

    def load_overload(self, signature: Any, context: Any) -> Any:
        try:
            content = self._path(signature, context.codegen()).read_bytes()
        except OSError:
            return None
        checksum, payload = content[:_CHECKSUM_BYTES], content[_CHECKSUM_BYTES:]
        if hashlib.sha256(payload).digest() != checksum:
            return None
        needed, parts = pickle.loads(payload)
        rtsys.initialize(context)
        if not all(map(llvm.address_of_symbol, needed)):
            context.refresh()  # This imports all that Numba can compile, and SciPy, which few kernels need.
        return compiler.CompileResult._rebuild(context, *parts)

    def save_overload(self, signature: Any, compiled: Any) -> None:
        if compiled.library.has_dynamic_globals:
            cause = "it holds an address, such as that of a large global array or a Python class"
            warnings.warn(f"The kernel {self._name} will compile at every start: {cause}.", stacklevel=1)
            return
        path = self._path(signature, compiled.codegen)
        *parts, environments = compiled._reduce()
        parts.append(tuple(map(_without_numbas_modules, environments)))
        payload = serialize.dumps((_needed_symbols(compiled.library._final_module), parts))
        with contextlib.suppress(OSError):  # A read-only or full disk costs a compilation next time, no more.
            path.parent.mkdir(parents=True, exist_ok=True)
            with tempfile.TemporaryDirectory(dir=path.parent) as scratch:
                draft = Path(scratch, path.name)
                draft.write_bytes(hashlib.sha256(payload).digest() + payload)
                draft.replace(path)
