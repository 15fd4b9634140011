"""Files that travel between machines which share no disk."""

import hashlib
import tempfile
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

from evogi.errors import EvogiError
from evogi.store.commit import PLAIN_NAME
from evogi.store.files import DRAFT_SUFFIX, write_bytes
from evogi.store.folder import CONFIG
from evogi.store.result import RESULT
from evogi.sweeps.inputs import InputFile


@dataclass(frozen=True)
class FileBundle:
    """A file that an option names, with those beside it that belong to it; or such files of a folder."""

    files: dict[str, bytes]
    entry: str
    """The name of that file, or nothing for a folder."""
    digest: str

    @classmethod
    def of(cls, source: InputFile) -> "FileBundle":
        entry = "" if source.path.is_dir() else source.path.name
        members = (path for path in source.members() if path == source.path or path.is_file())
        files = {path.name: path.read_bytes() for path in members}
        contents = [(name, hashlib.sha256(content).digest()) for name, content in files.items()]
        return cls(files, entry, hashlib.sha256(repr([entry, contents]).encode()).hexdigest()[:32])

    def unpack(self, store: Path) -> Path:
        """Write these files under `store` unless they are there, and return the path to use for the original."""
        if not (folder := store / self.digest).is_dir():
            with tempfile.TemporaryDirectory(dir=store) as scratch:
                (draft := Path(scratch, "draft")).mkdir()
                for name, content in self.files.items():
                    (draft / name).write_bytes(content)
                with suppress(OSError):  # Another thread was quicker.
                    draft.rename(folder)
        return folder / self.entry


def pack_run(folder: Path) -> dict[str, bytes]:
    """The files of a run folder, if there is one yet."""
    paths = (path for path in folder.glob("*") if path.is_file() and not path.is_symlink())
    return {
        path.name: path.read_bytes()
        for path in paths
        if PLAIN_NAME.fullmatch(path.name) and path.suffix != DRAFT_SUFFIX
    }


def unpack_run(folder: Path, files: dict[str, bytes]) -> None:
    """Write a run's files into `folder` and nowhere else, in such an order that a kill leaves it fit to resume."""
    for name in files:
        if not PLAIN_NAME.fullmatch(name):
            raise EvogiError(f"A worker sent {name!r} for {folder}, which is not the name of a run's file.")
    folder.mkdir(exist_ok=True)
    (folder / RESULT).unlink(missing_ok=True)
    for name in sorted(files, key=lambda name: (name != CONFIG, name == RESULT)):
        write_bytes(folder / name, files[name])
