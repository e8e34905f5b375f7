"""The part of a draft that narrows it to the tags that occur: tables, and the stray tags."""

from collections.abc import Iterable, Iterator, Sequence

from tagsetc.common.wording import counted, printable
from tagsetc.inference.paradigms import Row
from tagsetc.model.attributes import Condition, formal
from tagsetc.syntax.quoting import quote, written

# A cell has the values of one attribute, with '' for lacking it.
_Cells = tuple[frozenset[str], ...]


def table(condition: Condition, rows: Sequence[Row], attributes: Sequence[str], several: str) -> Iterator[str]:
    """A rare tag has a line of its own, so that deleting the line makes it illegal. `several` joins values."""

    def line(cells: Iterable[Iterable[str]]) -> str:
        values = ((value.split(several) if several else [value] for value in sorted(cell)) for cell in cells)
        return " ".join("|".join("+".join(map(written, one)) if any(one) else "-" for one in cell) for cell in values)

    def cells(row: Row) -> _Cells:
        return tuple(frozenset([row.values.get(name, "")]) for name in attributes)

    yield f"[table] {formal(condition)}"
    yield " ".join(map(written, attributes))
    yield from sorted(map(line, _merged_rows([cells(row) for row in rows if not row.is_rare], len(attributes))))
    yield from (f"{line(cells(row))}  {_remark(row)}" for row in rows if row.is_rare)


def stray_lines(rows: Sequence[Row]) -> Iterator[str]:
    for row in sorted(rows, key=lambda row: -row.n_tokens):
        yield f"[stray] {quote(row.text)}  {_remark(row)}" if row.word else f"[stray] {quote(row.text)}"


def _remark(row: Row) -> str:
    return f"# {'rare: ' if row.is_rare else ''}{counted(row.n_tokens, 'token')}, as in {printable(row.word)}"


def _merged_rows(rows: list[_Cells], width: int) -> list[_Cells]:
    """Few rows with alternatives that stand for exactly these."""
    columns = list(range(width))
    return min((_merged(rows, order) for order in (columns[::-1], columns)), key=len)


def _merged(rows: list[_Cells], order: Sequence[int]) -> list[_Cells]:
    for column in order:
        cells: dict[_Cells, set[str]] = {}
        for row in rows:
            cells.setdefault(row[:column] + row[column + 1 :], set()).update(row[column])
        rows = [(*rest[:column], frozenset(cell), *rest[column:]) for rest, cell in cells.items()]
    return rows
