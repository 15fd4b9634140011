"""The formats by name, and which of them a file is in."""

from collections.abc import Callable

from evogi.samples.readers import counted, jsonl, lists, spaced, table
from evogi.samples.readers.rows import Request, Rows
from evogi.samples.readers.symbols import share_spelt

PARSERS: dict[str, Callable[[Request], Rows]] = {
    "abbadingo": counted.read_abbadingo,
    "stamina": spaced.read_stamina,
    "pautomac": counted.read_pautomac,
    "mlregtest": table.read_mlregtest,
    "flare": lists.read_flare,
    "csv": table.read_csv,
    "tsv": table.read_tsv,
    "spaced": spaced.read_spaced,
    "jsonl": jsonl.read_jsonl,
    "list": lists.read_list,
}


def recognise(request: Request) -> str:
    """The format that the file is meant to be in. A damaged file must reach its own parser, not pass for a list."""
    source = request.source
    if lists.is_flare(source.path):
        return "flare"
    if jsonl.is_jsonl(source):
        return "jsonl"
    if source.suffix not in (".csv", ".tsv") and _is_list(request):
        return "list"
    if name := counted.recognise_counted(source):
        return name
    if spaced.is_stamina(source) and _opens_with_sign(request):
        return "stamina"
    if name := table.recognise_table(request):
        return name
    return "spaced" if spaced.is_spaced(source) or request.reading.label_column is not None else "list"


def _is_list(request: Request) -> bool:
    """Whether a trained model's alphabet shows that each whole line is a string."""
    reading, lines = request.reading, [line for _, line in request.source.head]
    if request.alphabet is None or reading.string_column is not None or reading.label_column is not None:
        return False
    # A line such as "0,1" is spelt in 0 and 1 once split at the comma, but is likelier a string and its label.
    whole = max(share_spelt(lines, request.alphabet, separator) for separator in ("none", "space"))
    return whole == 1 and not any("\t" in line for line in lines) and not counted.count_is_right(request.source)


def _opens_with_sign(request: Request) -> bool:
    """Whether the signs are all that sets lines apart, rather than the first column of a table with a header."""
    return table.recognise_table(request) is None or all(spaced.SIGNS & {line[0]} for _, line in request.source.head)
