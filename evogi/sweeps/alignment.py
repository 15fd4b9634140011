"""A table as lines of text."""

from evogi.errors import one_line


def aligned(table: list[list[str]], text_columns: int) -> list[str]:
    """Lines whose first columns are flush left, and the others flush right."""
    rows = [[one_line(cell) for cell in row] for row in table]
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    return [
        "  ".join((cell.ljust if i < text_columns else cell.rjust)(widths[i]) for i, cell in enumerate(row)).rstrip()
        for row in rows
    ]
