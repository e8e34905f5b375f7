"""Workbooks. One sheet is read as a table, and an edit changes only cells of that sheet's XML."""

import io
import re
import warnings
import zipfile
import zlib
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from html import escape
from itertools import product, zip_longest
from posixpath import join, normpath
from typing import Any

from tagsetc.common import limits, progress
from tagsetc.common.errors import ReadError
from tagsetc.common.spreadsheets import from_text
from tagsetc.common.wording import did_you_mean, listing
from tagsetc.corpus.batch import Batch, Malformed
from tagsetc.corpus.columns import Column, Indices
from tagsetc.corpus.edits import Change, Handle
from tagsetc.corpus.fields import Fields, TagFields
from tagsetc.corpus.format import HEAD_BYTES, Format, Head, Part, Wish
from tagsetc.corpus.formats.foreign import ZIP
from tagsetc.corpus.formats.table import Tsv
from tagsetc.corpus.parsing import streams
from tagsetc.corpus.parsing.cells import first_rows, quoted
from tagsetc.corpus.parsing.xml_edits import Edit, edited, element, with_attribute
from tagsetc.corpus.parsing.xml_tree import Node, parse_tree, whole_file
from tagsetc.corpus.tokens import one_line

_DAMAGE = (zipfile.BadZipFile, zlib.error, EOFError, LookupError, ValueError, TypeError, SyntaxError, OSError)
_KINDS = {"n": "a number", "d": "a date", "b": "a truth value", "e": "an error"}
_RETYPE = "format the column as text, and type it again"
_MERGED = re.compile(rb"""mergeCell\s+ref=["']([A-Z]+\d+:[A-Z]+\d+)""")
# So many columns past the last one may get tags, lemmas and remarks.
_NEW_COLUMNS = 40
Cell = tuple[int, int]


@dataclass(frozen=True)
class _Sheet:
    """`table` has a line for each row. `converted` says what the cells are that are not text, by row and column.
    `merged` has, for each cell that is merged with others, the first of them. `member` is the sheet's file."""

    title: str
    others: Sequence[str]
    table: bytes
    converted: Mapping[Cell, str]
    merged: Mapping[Cell, Cell]
    member: str


def _read_sheet(file: str, data: bytes, title: str) -> _Sheet:
    """Without a title, the first that is visible."""
    from openpyxl import load_workbook

    try:
        archive = zipfile.ZipFile(io.BytesIO(data))
        if sum(one.file_size for one in archive.filelist) > limits.WHOLE_FILE_BYTES:
            raise ReadError(
                file, 0, f"this workbook unpacks to more than the limit of {limits.WHOLE_FILE_BYTES:,} bytes"
            )
        with warnings.catch_warnings(action="ignore"):
            sheets = load_workbook(io.BytesIO(data), read_only=True, data_only=True).worksheets
            titles = {one.title.casefold(): one for one in sheets}
            if title and title.casefold() not in titles:
                raise ReadError(
                    file, 0, f"there is no sheet '{title}'; {did_you_mean(title, [one.title for one in sheets])}"
                )
            sheet = titles.get(title.casefold()) or next(one for one in sheets if one.sheet_state == "visible")
            sheet.reset_dimensions()
            rows = [[(cell.value, cell.data_type) for cell in row] for row in sheet.iter_rows()]
        member = _member(file, archive, sheet.title)
        merged = _merged_cells(archive.read(member), len(rows), max(map(len, rows), default=0))
    except (*_DAMAGE, StopIteration):
        raise ReadError(file, 0, "this workbook is damaged; open it in a spreadsheet, and save it anew") from None
    for (number, column), (top, left) in merged.items():
        # A speaker or a sentence's id holds for all the rows that it spans.
        if column == left and left <= len(rows[top - 1]) and any(value is not None for value, _ in rows[number - 1]):
            rows[number - 1] += [(None, "s")] * (column - len(rows[number - 1]))
            rows[number - 1][column - 1] = rows[top - 1][left - 1]
    converted = {
        (number, column): _KINDS[kind]
        for number, row in enumerate(rows, 1)
        for column, (value, kind) in enumerate(row, 1)
        if value is not None and kind in _KINDS
    }
    others = [one.title for one in sheets if one is not sheet]
    return _Sheet(sheet.title, others, _as_table(rows), converted, merged, member)


def _member(file: str, archive: zipfile.ZipFile, title: str) -> str:
    sheets = parse_tree(file, archive.read("xl/workbook.xml")).all("sheet")
    sheet = next(one for one in sheets if one.get("name") == title)
    wanted = next(value for name, value in sheet.attributes.items() if name.endswith(":id"))
    links = parse_tree(file, archive.read("xl/_rels/workbook.xml.rels")).all("Relationship")
    return normpath(join("/xl", next(one.get("Target") for one in links if one.get("Id") == wanted)))[1:]


def _merged_cells(xml: bytes, n_rows: int, n_columns: int) -> dict[Cell, Cell]:
    """openpyxl tells them only if it keeps every cell in memory."""
    from openpyxl.utils import range_boundaries

    merged: dict[Cell, Cell] = {}
    for reference in _MERGED.findall(xml):
        left, top, right, bottom = (edge or 1 for edge in range_boundaries(reference.decode()))
        cells = product(range(top, min(bottom, n_rows) + 1), range(left, min(right, n_columns + _NEW_COLUMNS) + 1))
        merged |= dict.fromkeys(cells, (top, left))
    return merged


def _as_table(rows: Sequence[Sequence[tuple[Any, str]]]) -> bytes:
    texts = [["" if value is None else quoted(one_line(str(value)), "\t") for value, _ in row] for row in rows]
    lines = ["\t".join(row).rstrip("\t") for row in texts]
    n_tabs = max((line.count("\t") for line in lines), default=0)
    return "".join((line + "\t" * (n_tabs - line.count("\t")) if line else "") + "\n" for line in lines).encode()


@dataclass(kw_only=True)
class _WorkbookBatch(Batch):
    data: bytes
    sheet: _Sheet
    table: Batch

    has_columns = takes_columns = True

    def _column(self, name: str, rows: Indices | None) -> Column[str]:
        return self.table.column(name, rows)

    def sentence_ids(self, first_rows: Indices) -> list[str]:
        return self.table.sentence_ids(first_rows)

    def token_ids(self, rows: Indices) -> list[str]:
        return self.table.token_ids(rows)

    def beyond_tokens(self) -> list[str]:
        return ["the other sheets"] if self.sheet.others else []

    def misread(self, word: str) -> list[Malformed]:
        found, column = self.table.misread(word), self.fields.names.index(word) + 1 if word in self.fields.names else 0
        for row, line in enumerate(self.lines.tolist()):
            if kind := self.sheet.converted.get((line, column)):
                reason = f"the spreadsheet holds this word as {kind}, so it may not be what was typed; {_RETYPE}"
                found.append(Malformed(line, reason, self.column(word)[row]))
            elif self.sheet.merged.get((line, column), (line, column))[0] != line:
                reason = (
                    f"this cell of the column {word} is merged with the one above; unmerge it, or see --word-column"
                )
                found.append(Malformed(line, reason, self.column(word)[row]))
        return found

    @property
    def handle(self) -> Handle:
        return _Editor(self)


@dataclass(frozen=True)
class _Editor(Handle):
    batch: _WorkbookBatch

    @property
    def content(self) -> bytes:
        return self.batch.data

    def readable(self, content: bytes) -> bytes:
        return _read_sheet(self.batch.file, content, self.batch.sheet.title).table

    @cached_property
    def _archive(self) -> zipfile.ZipFile:
        return zipfile.ZipFile(io.BytesIO(self.content))

    def _changed_cells(self, changes: Sequence[Change]) -> dict[int, dict[int, str]]:
        file, handle = self.batch.file, self.batch.table.handle
        old, new = (dict(first_rows(file, data, "\t")) for data in (handle.content, handle.edited(changes)))
        cells: dict[int, dict[int, str]] = defaultdict(dict)
        for line in old.keys() | new.keys():
            for column, (before, after) in enumerate(
                zip_longest(old.get(line, ()), new.get(line, ()), fillvalue=""), 1
            ):
                if before != after and (line, column) in self.batch.sheet.merged:
                    raise ReadError(file, line, f"the cell in column {column} is merged with others; unmerge it first")
                if before != after:
                    cells[line][column] = from_text(after)
        return cells

    def edited(self, changes: Sequence[Change]) -> bytes:
        if not (cells := self._changed_cells(changes)):
            return self.content
        member = self.batch.sheet.member
        data, output = self._archive.read(member), io.BytesIO()
        edits = list(_sheet_edits(self.batch.file, data, parse_tree(self.batch.file, data), cells))
        with zipfile.ZipFile(output, "w") as archive:
            for info in self._archive.infolist():
                content = edited(data, edits) if info.filename == member else self._archive.read(info)
                archive.writestr(zipfile.ZipInfo(info.filename, info.date_time), content, zipfile.ZIP_DEFLATED)
        return output.getvalue()


def _sheet_edits(file: str, data: bytes, tree: Node, cells: dict[int, dict[int, str]]) -> Iterator[Edit]:
    from openpyxl.utils import column_index_from_string, get_column_letter

    # Both say how far the cells reach, and a sheet need not say that.
    yield from (Edit(one.start, one.end, "") for one in tree.all("dimension"))
    number = 0
    for row in tree.all("row"):
        number, column, present = int(row.get("r") or number + 1), 0, {}
        for cell in row.all("c") if number in cells else ():
            column = column_index_from_string(re.sub(r"\d", "", cell.get("r"))) if cell.get("r") else column + 1
            present[column] = cell
        if present:
            yield Edit(row.start, row.opened, with_attribute(row.start_tag(data).text, "spans", None))
        for column, text in sorted(cells.get(number, {}).items()):
            place, old, prefix = f"{get_column_letter(column)}{number}", present.get(column), row.prefix
            if old and any(old.all("f")):
                raise ReadError(file, number, f"the cell {place} has a formula, which is not written over")
            string = f'<{prefix}is><{prefix}t xml:space="preserve">{escape(text, quote=False)}</{prefix}t></{prefix}is>'
            attributes = {"r": place, "s": old.get("s") if old else None, "t": "inlineStr" if text else None}
            new = element(f"{prefix}c", attributes, [string] if text else ())
            at = next((cell.start for index, cell in present.items() if index >= column), row.closed)
            yield Edit(at, old.end if old else at, new)


class _Rows(Tsv):
    def separator(self, head: Head) -> str:
        return "\t"


class Workbook(Format):
    name = "xlsx"
    suffixes = (".xlsx", ".xlsm")

    def recognises(self, head: Head) -> bool:
        return head.suffix in self.suffixes and head.data.startswith(ZIP)

    def is_unmistakable(self, head: Head) -> bool:
        return False

    def sheets(self, path: str) -> list[str]:
        sheet = _read_sheet(path, whole_file(path, streams.blocks(path)), "")
        return [sheet.title, *sheet.others]

    def read(self, head: Head, blocks: Iterable[bytes]) -> Iterator[Part]:
        sheet = _read_sheet(head.file, data := whole_file(head.file, blocks), head.sheet)
        if sheet.others and not head.sheet:
            progress.notify(
                f"Of {head.file}, only the sheet {sheet.title} is read, and not {listing(sheet.others, 'or', most=5)}."
                " For another, give --sheet (in a project, the setting sheet), or move it to the front."
            )
        for part in _Rows().read(replace(head, suffix=".tsv", data=sheet.table[:HEAD_BYTES], path=""), [sheet.table]):
            table = part.parsed()
            batch = _WorkbookBatch(
                head.file, table.fields, 1, table.lines, table.starts, table.is_virtual, table.malformed,
                data=data, sheet=sheet, table=table,
            )  # fmt: skip
            yield Part(batch, len(data))

    def place_for(self, fields: Fields, wish: Wish) -> TagFields:
        return Tsv().place_for(fields, wish)
