"""Tables for spreadsheets, in which a cell that looks like a formula must stay text."""

import re
from collections.abc import Iterable, Sequence

# A lone sign, a run of marks and a plain number are harmless; whatever else starts like a formula gets an apostrophe.
_FORMULA = re.compile(r"'*(?:=.|[+\-@](?![\d.,]*$|\W*$))", re.DOTALL)


def as_text(cell: str) -> str:
    return f"'{cell}" if _FORMULA.match(cell) else cell


def from_text(cell: str) -> str:
    """Undoes `as_text`."""
    return cell[1:] if cell.startswith("'") and _FORMULA.match(cell) else cell


def tsv(header: Sequence[str], rows: Iterable[Sequence[object]]) -> str:
    return "".join(tsv_line(row) for row in (header, *rows))


def tsv_line(row: Sequence[object]) -> str:
    return "\t".join([as_text(re.sub(r"[\t\n\r]", " ", str(cell))) for cell in row]) + "\n"
