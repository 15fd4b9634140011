"""examples.json: the strings that the user gives a search to start from. The box is asked about each."""

import os
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import Any

from evogi.errors import InputError
from evogi.queries.spelling import Spelling, Word
from evogi.queries.task import BlackBox
from evogi.samples.readers import Reading
from evogi.samples.strings import as_sample
from evogi.store.commit import Files
from evogi.store.files import json_bytes, read_json

EXAMPLES, EXAMPLES_FORMAT = "examples.json", 1


def given_examples(examples: Any, alphabet: Sequence[str] | None, reading: Reading) -> list[tuple[str, ...]]:
    """From a file or a collection of strings. Without an `alphabet`, each character of a text is a symbol."""
    from evogi.samples.readers import read_sample

    if isinstance(examples, str | os.PathLike):
        return list(read_sample(os.fspath(examples), reading, alphabet))
    if not isinstance(examples, Iterable):
        raise InputError("examples should be a list of strings, or the path of a file.")
    strings = sorted(examples, key=repr) if isinstance(examples, set | frozenset) else list(examples)
    as_typed = alphabet and any(len(symbol) > 1 for symbol in alphabet)
    return list(
        as_sample([each if as_typed or not isinstance(each, str) else list(each) for each in strings], alphabet or ())
    )


def spelt(examples: Iterable[Sequence[Any]], task: BlackBox) -> list[Word]:
    words = []
    for number, example in enumerate(examples, 1):
        try:
            words.append(task.spelling.word(example))
        except KeyError as error:
            raise InputError(f"Example {number} has the symbol {error}, which is not in the alphabet.") from None
        if not task.min_length <= len(example) <= task.max_length:
            raise InputError(
                f"Example {number} has {len(example):,} symbols, but min_length is {task.min_length:,} and "
                f"max_length is {task.max_length:,}."
            )
    return list(dict.fromkeys(words))


def examples_file(words: Sequence[Word], spelling: Spelling) -> Files:
    content = {"format": EXAMPLES_FORMAT, "strings": list(map(spelling.argument, words))}
    return {EXAMPLES: json_bytes(content)} if words else {}


def read_examples(folder: Path, task: BlackBox) -> list[Word]:
    if not (path := folder / EXAMPLES).exists():
        return []
    saved = read_json(path, EXAMPLES_FORMAT)
    try:
        return spelt(saved["strings"], task)
    except (KeyError, TypeError, InputError):
        raise InputError(f"{path} is damaged: it should list `strings` that the run can ask.") from None
