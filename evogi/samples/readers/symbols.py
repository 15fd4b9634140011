"""From the text of strings to their symbols."""

import logging
from collections import defaultdict
from collections.abc import Iterator, Sequence
from itertools import chain, compress, count, islice, pairwise

import numpy as np

from evogi.samples.readers import limits
from evogi.samples.readers.rows import AUTO, CHARACTERS, LISTED, SPACE, Request, Rows
from evogi.samples.readers.source import HEAD, Source, place, quote
from evogi.samples.sample import Sample, bounds_of
from evogi.samples.text import are_characters, composed, hold_space, split_string

log = logging.getLogger(__name__)

CHUNK = 2**20
"""Characters split at a time, which bounds the memory that tokens take as Python objects."""
PUNCTUATION = ",;|"


def to_sample(request: Request, rows: Rows) -> Sample:
    """Split the strings and number their symbols, in sorted order."""
    source = request.source
    texts, separator = _settle(request, rows)
    index: defaultdict[str, int] = defaultdict(count().__next__)
    parts = []
    for chunk in _chunks(texts):
        parts.append(_encode(chunk, separator, index))
        if len(index) > limits.MAX_ALPHABET:
            cause = f"the strings hold more distinct symbols than the limit of {limits.MAX_ALPHABET:,}."
            raise source.error(None, f"{cause} If each character is a symbol, give separator=none.")
    lengths = np.concatenate([lengths for _, lengths in parts])
    if "" in index:
        line = next(line for text, line in zip(texts, rows.lines, strict=True) if "" in _tokens(text, separator))
        raise source.error(line, f"a symbol is empty: {quote(separator)} is doubled, or begins or ends the string.")
    if rows.lengths is not None:
        _check_lengths(source, rows.lines, np.array(rows.lengths), lengths)
    alphabet = sorted(index)
    rank = np.argsort([index[symbol] for symbol in alphabet]).astype(np.int32)
    symbols = np.concatenate([rank[symbols] for symbols, _ in parts])
    return Sample(tuple(alphabet), symbols, bounds_of(lengths), rows.labels, np.asarray(rows.lines, np.int64))


def share_spelt(texts: Sequence[str], alphabet: Sequence[str], separator: str = AUTO) -> float:
    """The share of `texts` that `alphabet` can spell, when split at `separator` or else in the best way."""
    if separator == AUTO:
        return max(share_spelt(texts, alphabet, choice) for choice in (CHARACTERS, SPACE, *PUNCTUATION))
    known = set(alphabet)
    return sum(known.issuperset(_tokens(text, separator)) for text in texts) / max(len(texts), 1)


def _settle(request: Request, rows: Rows) -> tuple[list[str], str]:
    """The strings and what separates their symbols: by the format, the option, the model's alphabet or their look."""
    separator = request.reading.separator if rows.separator == AUTO else rows.separator
    alphabet = request.alphabet
    if separator == AUTO and alphabet and are_characters(alphabet) and hold_space(alphabet):
        separator = CHARACTERS
    texts = [text if text.isascii() else composed(text, alphabet or ()) for text in rows.texts]
    if separator in (CHARACTERS, LISTED):
        return texts, separator
    texts = [text.strip() for text in texts]
    if separator == AUTO:
        return _follow(texts, alphabet) if alphabet else (texts, _guess(request.source, texts, rows.lines))
    if separator == SPACE or separator.isspace():
        return texts, SPACE
    if not any(separator in text for text in texts):
        log.warning("%s: no string holds the separator %s.", place(request.source.path), quote(separator))
    return texts, separator


def _follow(texts: list[str], alphabet: Sequence[str]) -> tuple[list[str], str]:
    """Split the strings so that they come out in a trained model's alphabet."""
    some = texts[:: len(texts) // HEAD + 1]
    choices = (CHARACTERS, SPACE, *PUNCTUATION) if are_characters(alphabet) else (SPACE, *PUNCTUATION)
    best = max(choices, key=lambda choice: share_spelt(some, alphabet, choice))
    if best in PUNCTUATION:
        return texts, best
    if not are_characters(alphabet):
        if hold_space(alphabet):
            return [LISTED.join(split_string(text, alphabet)) for text in texts], LISTED
        return texts, SPACE
    if not any(spaced := _spaced(texts)):
        return texts, CHARACTERS
    return [text if gaps else " ".join(text) for text, gaps in zip(texts, spaced, strict=True)], SPACE


def _guess(source: Source, texts: list[str], lines: Sequence[int]) -> str:
    """Characters if no string holds a space; tokens if the strings without one look like lone tokens."""
    spaced = _spaced(texts)
    if not any(spaced):
        return CHARACTERS
    tokens = set(chain.from_iterable(map(str.split, islice(compress(texts, spaced), 10 * HEAD))))
    strays = [i for i, text in enumerate(texts) if not spaced[i] and len(text) > 1 and text not in tokens]
    if len({texts[i] for i in strays}) > sum(spaced) or (strays and _are_run_together(texts[strays[0]], tokens)):
        first = spaced.index(True)
        raise source.error(
            lines[first],
            f"{quote(texts[first])} holds a space, but {quote(texts[strays[0]])} on line {lines[strays[0]]} holds "
            "none. Give separator=space if spaces separate symbols, or separator=none if each character is one.",
        )
    return SPACE


def _are_run_together(text: str, tokens: set[str]) -> bool:
    """Whether `text` is one-letter `tokens` typed without their spaces. Digits may as well make a number."""
    return are_characters(tokens) and tokens.issuperset(text) and not (text.isdigit() and len(tokens) > 2)


def _spaced(texts: list[str]) -> list[bool]:
    return [len(text.split(None, 1)) > 1 for text in texts]


def _tokens(text: str, separator: str) -> Sequence[str]:
    if separator == CHARACTERS or not text:
        return tuple(text)
    if separator == SPACE:
        return text.split()
    return text.split(LISTED) if separator == LISTED else [token.strip() for token in text.split(separator)]


def _chunks(texts: list[str]) -> Iterator[list[str]]:
    ends = np.cumsum(_lengths(texts) + 1)
    cuts = np.flatnonzero(np.diff(ends // CHUNK)) + 1
    return (texts[start:stop] for start, stop in pairwise([0, *cuts.tolist(), len(texts)]))


def _encode(texts: list[str], separator: str, index: defaultdict[str, int]) -> tuple[np.ndarray, np.ndarray]:
    """The symbols of `texts`, numbered by `index`, and how many each text has."""
    if separator == CHARACTERS:
        return _encode_characters("".join(texts), index), _lengths(texts)
    if separator in (SPACE, LISTED):
        # Most token files have one-character tokens, which need no Python object each.
        gap = " " if separator == SPACE else LISTED
        joined = gap.join(filter(None, texts))
        characters = joined[::2]
        if not joined[1::2].strip(gap) and gap not in characters and characters.split() == [characters]:
            return _encode_characters(characters, index), (_lengths(texts) + 1) // 2
    strings = [_tokens(text, separator) for text in texts]
    return np.fromiter(map(index.__getitem__, chain.from_iterable(strings)), np.int32), _lengths(strings)


def _encode_characters(text: str, index: defaultdict[str, int]) -> np.ndarray:
    codes = np.frombuffer(text.encode("utf-32-le"), "<u4")
    numbers = np.bincount(codes).astype(np.int32)
    present = np.flatnonzero(numbers)
    numbers[present] = [index[chr(code)] for code in present]
    return numbers[codes]


def _lengths(strings: Sequence[Sequence[str]]) -> np.ndarray:
    return np.fromiter(map(len, strings), np.int64, len(strings))


def _check_lengths(source: Source, lines: Sequence[int], declared: np.ndarray, found: np.ndarray) -> None:
    if (wrong := np.flatnonzero(declared != found)).size:
        i = wrong[0]
        cause = f"the length field says {declared[i]}, but the number of symbols after it is {found[i]}."
        cut_short = i == len(found) - 1 and found[i] < declared[i]
        raise source.error(lines[i], cause + (" The file may be truncated." if cut_short else ""))
