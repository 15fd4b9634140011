"""queries.jsonl: every answer of a black box, written down as it comes."""

import json
import os
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from io import FileIO
from pathlib import Path

import numpy as np

from evogi.errors import EvogiError, InputError
from evogi.queries.spelling import Spelling, Word
from evogi.samples.sample import Sample
from evogi.store.files import check_format

QUERIES, QUERIES_FORMAT = "queries.jsonl", 1


class Answers:
    """Row i is line i + 1. A last line that a kill has cut short is no answer."""

    def __init__(self, folder: Path, spelling: Spelling) -> None:
        self.path, self.spelling = folder / QUERIES, spelling
        self.words: list[Word] = []
        self.accepted: list[bool] = []
        self.rows: dict[Word, int] = {}
        self._whole_bytes = 0
        self._file: FileIO | None = None
        for number, line in enumerate(self._whole_lines(), 1):
            self._keep(*self._parsed(line, number))
            self._whole_bytes += len(line)

    def __len__(self) -> int:
        return len(self.words)

    def __getitem__(self, word: Word) -> bool:
        return self.accepted[self.rows[word]]

    def sample(self, count: int | None = None) -> Sample:
        """The first `count` answers, or all."""
        words = self.words[:count]
        return replace(self.spelling.sample(words, self.accepted[:count]), lines=np.arange(1, len(words) + 1))

    @contextmanager
    def writing(self) -> Iterator[None]:
        """The context for `add`, in a folder that the caller has locked."""
        with self._explaining():
            self._file = self.path.open("ab", buffering=0)
        try:
            self._file.truncate(self._whole_bytes)
            yield
        finally:
            self._file.close()
            self._file = None

    def add(self, word: Word, accepted: bool) -> None:
        """Once this returns, the answer outlives the process."""
        assert self._file
        string = json.dumps(self.spelling.argument(word))
        line = f'{{"format": {QUERIES_FORMAT}, "string": {string}, "label": {accepted:d}}}\n'.encode()
        try:
            written = 0
            while written < len(line):
                written += self._file.write(line[written:])
        except OSError as error:
            raise self._failure(error) from None
        self._keep(word, accepted)
        self._whole_bytes += len(line)

    def sync(self) -> None:
        """Make the answers outlive a power cut too, as they must before a checkpoint counts on them."""
        if self._file:
            with self._explaining():
                os.fsync(self._file.fileno())

    def _keep(self, word: Word, accepted: bool) -> None:
        self.rows[word] = len(self.words)
        self.words.append(word)
        self.accepted.append(accepted)

    def _whole_lines(self) -> Iterator[bytes]:
        if self.path.is_symlink():
            raise InputError(f"{self.path} is a link, and evogi adds answers only to a file of the run's own.")
        if self.path.is_file():
            with self.path.open("rb") as file:
                yield from (line for line in file if line.endswith(b"\n"))

    def _parsed(self, line: bytes, number: int) -> tuple[Word, bool]:
        place = f"{self.path}, line {number},"
        try:
            entry = json.loads(line)
            version, label, word = (
                entry["format"],
                (False, True).index(entry["label"]),
                self.spelling.word(entry["string"]),
            )
        except (ValueError, LookupError, TypeError, RecursionError):
            raise InputError(
                f"{place} is damaged: it should have a format, a string over the run's alphabet and a label of 0 or 1."
            ) from None
        check_format(place, version, QUERIES_FORMAT)
        if word in self.rows:
            raise InputError(f"{place} is damaged: it repeats the string of line {self.rows[word] + 1}.")
        return word, bool(label)

    @contextmanager
    def _explaining(self) -> Iterator[None]:
        try:
            yield
        except OSError as error:
            raise self._failure(error) from None

    def _failure(self, error: OSError) -> EvogiError:
        return EvogiError(f"Cannot write {self.path}: {error.strerror}. The answers before this one are intact.")
