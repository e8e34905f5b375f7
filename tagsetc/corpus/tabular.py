"""The formats with a token on each line: CoNLL, Frog, vertical, MBT, `.plk`, TSV and CSV."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from functools import partial
from itertools import count

import numpy as np

from tagsetc.corpus.batch import UNTAGGED, Batch, Change, Fields
from tagsetc.corpus.columns import (
    PADDING,
    Column,
    Flags,
    Indices,
    intern_spans,
    joined,
    paired,
    splice,
)
from tagsetc.corpus.grid import Grid, make_grid, quoted_cell, unquoted
from tagsetc.corpus.streams import Piece
from tagsetc.spreadsheets import as_text, from_text
from tagsetc.wording import counted

_WORD, _RANGE, _EMPTY_NODE, _BAD = range(4)
_ID = re.compile(r"\d+(?:(-)\d+|(\.)\d+)?", re.ASCII)
_SENTENCE_ID = re.compile(rb"""^# *sent_id *= *(\S+)|^<(?:s|au) [^>\n]*?\bid=["']([^"'\n]*)""", re.MULTILINE)
_BOUNDARY = re.compile(r"<(/?s|utt|au|mu|/?p|/?text|/?doc)[\s>]")
# Frog joins the parts of a multiword unit with underscores, which a tag has only after its bracket.
_UNIT_JOINT = re.compile(rb"(?<=\))_")


@dataclass(frozen=True)
class Dialect:
    """How one file is laid out. Lines up to `header_line` hold no tokens.

    `width` is the number of fields that every line must have if `is_exact`, and may have otherwise; 0 for any.
    """

    fields: Fields
    separator: str = "\t"
    is_quoted: bool = False
    has_ids: bool = False
    header_line: int = 0
    width: int = 0
    is_exact: bool = False

    @property
    def endings(self) -> list[bytes]:
        marked = [b"</s>\n", b"</s>\r\n", b"<utt>\n", b"<utt>\r\n"] if self.fields.format in ("vertical", "mbt") else []
        blank = [
            b"\n" + self.separator.encode() * n + end for n in (0, max(1, self.width - 1)) for end in (b"\n", b"\r\n")
        ]
        return [*marked, *blank]

    def parse(self, piece: Piece) -> Batch:
        grid = make_grid(piece, self.separator, quoted=self.is_quoted)
        lines = (np.arange(len(grid.first)) if grid.lines is None else grid.lines) + piece.first_line
        is_token, is_break, in_comment = self._sort_lines(piece, grid, lines)
        malformed = self._misshapen(grid, is_token, lines)
        records = np.flatnonzero(is_token)
        is_virtual = None if in_comment is None else in_comment[records]
        if self.has_ids:
            records, is_virtual = _without_ranges(piece, grid, records, lines, malformed)
        sentences = np.cumsum(is_break).take(records)
        starts = np.flatnonzero(np.diff(sentences, prepend=-1))
        batch = _TableBatch(
            piece.file,
            self.fields,
            piece.data,
            piece.first_line,
            lines.take(records),
            starts,
            is_virtual,
            sorted(malformed),
            dialect=self,
            grid=grid,
            records=records,
        )
        return _split_units(batch) if self.fields.format == "frog" and b")_" in piece.data else batch

    def _sort_lines(self, piece: Piece, grid: Grid, lines: Indices) -> tuple[Flags, Flags, Flags | None]:
        """Which lines have a token, which end a sentence, and which are in a transcriber's comment."""
        text = np.frombuffer(piece.data, np.uint8)
        initial, is_break = text.take(grid.starts), grid.n_filled == 0
        is_comment = initial == ord("#")
        if not self.has_ids:
            is_comment &= (text.take(grid.starts + 1) == ord(" ")) & (grid.n_filled == 1)
        is_token = ~(is_break | is_comment)
        if self.header_line >= piece.first_line:
            is_token &= lines > self.header_line
        if self.fields.format not in ("vertical", "mbt", "plk"):
            return is_token, is_break, None
        is_closed = (text.take(grid.ends - 1) == ord(">")) & (grid.n_filled == 1) & (grid.ends - grid.starts > 2)
        marked = np.flatnonzero((initial == ord("<")) & is_closed)
        openings = intern_spans(piece.data, grid.starts[marked], np.minimum(grid.ends, grid.starts + 7)[marked])
        is_token[marked] = False
        is_break[marked[openings.where(_BOUNDARY.match)]] = True
        if self.fields.format != "plk":
            return is_token, is_break, None
        in_comment = np.append(False, openings.array(lambda opening: opening.startswith("<mu"), bool))
        return is_token, is_break, in_comment[np.searchsorted(marked, np.arange(len(lines)))]

    def _misshapen(self, grid: Grid, is_token: Flags, lines: Indices) -> list[tuple[int, str]]:
        """Reports the lines with the wrong number of fields, and takes them out of `is_token`."""
        if not self.width:
            return []
        wrong = np.flatnonzero(
            is_token & (grid.n_filled != self.width if self.is_exact else grid.n_filled > self.width)
        )
        is_token[wrong] = False
        hint = " (fields are separated by tabs, and none is empty)" if self.is_exact else ""
        hint = f" (a field with a '{self.separator}' in it needs quotes)" if self.separator in ",;" else hint
        return [
            (line, f"the line has {counted(n_fields, 'field')} instead of {self.width}{hint}")
            for line, n_fields in zip(lines[wrong].tolist(), grid.n_filled[wrong].tolist(), strict=True)
        ]


def _id_kind(text: str) -> int:
    match = _ID.fullmatch(text)
    return match.lastindex or _WORD if match else _BAD


def _without_ranges(
    piece: Piece, grid: Grid, records: Indices, lines: Indices, malformed: list[tuple[int, str]]
) -> tuple[Indices, Flags | None]:
    text, starts = np.frombuffer(piece.data, np.uint8), grid.starts.take(records)
    lengths = grid.edges.take(grid.first.take(records) + 1) - starts
    # One or two digits are by far the commonest, and need no closer look.
    is_plain = (
        (lengths <= 2) & (text.take(starts) - np.uint8(48) < 10) & (text.take(starts + lengths - 1) - np.uint8(48) < 10)
    )
    odd = np.flatnonzero(~is_plain)
    kinds = np.zeros(len(records), np.int8)
    kinds[odd] = intern_spans(piece.data, starts[odd], starts[odd] + lengths[odd]).array(_id_kind)
    reason = "the line does not start with a word's number, such as 3, 3-4 or 3.1, with no space around it"
    malformed += [(line, reason) for line in lines[records[odd[kinds[odd] == _BAD]]].tolist()]
    if (is_dropped := kinds & 1 == 1).any():
        records, kinds = records[~is_dropped], kinds[~is_dropped]
    return records, kinds == _EMPTY_NODE if kinds.any() else None


@dataclass
class SpanBatch(Batch):
    """A batch whose fields are spans of its bytes. It is given `data` with its padding."""

    spans: dict[str, tuple[Indices, Indices]] = field(default_factory=dict)

    def _spans(self, name: str, rows: Indices | None) -> tuple[Indices, Indices]:
        starts, ends = self.spans[name]
        return (starts, ends) if rows is None else (starts[rows], ends[rows])

    @property
    def content(self) -> bytes:
        return self.data[: -len(PADDING)]

    def _column(self, name: str, rows: Indices | None) -> Column[str]:
        return intern_spans(self.data, *self._spans(name, rows))

    def sentence_id(self, first_row: int) -> str:
        return ""

    def _written(self, changes: Sequence[Change]) -> list[Column[bytes]]:
        return [change.texts.map(str.encode) for change in changes]

    def _rewritten(self, changes: Sequence[Change]) -> bytes:
        starts, ends = zip(*(self._spans(change.field, change.rows) for change in changes), strict=True)
        return splice(self.content, np.concatenate(starts), np.concatenate(ends), joined(self._written(changes)))


@dataclass(kw_only=True)
class _TableBatch(SpanBatch):
    dialect: Dialect
    grid: Grid
    records: Indices

    def _index(self, name: str) -> int:
        return self.fields.names.index(name) if name in self.fields.names else int(name) - 1

    def _spans(self, name: str, rows: Indices | None) -> tuple[Indices, Indices]:
        if name in self.spans:
            return super()._spans(name, rows)
        return self.grid.spans(self.records if rows is None else self.records[rows], self._index(name))

    def _column(self, name: str, rows: Indices | None) -> Column[str]:
        column = super()._column(name, rows)
        if self.dialect.separator == " ":
            return column.map(str.strip)
        if self.fields.is_spreadsheet:
            column = column.map(lambda cell: cell.strip(" "))
        column = column.map(unquoted) if self.dialect.is_quoted else column
        return column.map(from_text) if self.dialect.header_line else column

    def sentence_id(self, first_row: int) -> str:
        start = self.grid.ends[self.records[first_row - 1]] if first_row else 0
        found = _SENTENCE_ID.findall(
            self.data[start : self.grid.starts[self.records[first_row]]].removeprefix(b"\xef\xbb\xbf")
        )
        return b"".join(found[-1]).decode() if found else ""

    def _rewritten(self, changes: Sequence[Change]) -> bytes:
        content = super()._rewritten(sorted(changes, key=lambda change: self._index(change.field)))
        titles = {self._index(change.field): change.title for change in changes if change.title}
        if not titles or self.dialect.header_line < self.first_line:
            return content
        lines, at = content.split(b"\n", self.dialect.header_line), self.dialect.header_line - 1
        added = "".join(
            self.dialect.separator + titles[index] for index in sorted(titles) if index >= self.dialect.width
        )
        lines[at] = lines[at].rstrip(b"\r ") + added.encode() + b"\r" * lines[at].endswith(b"\r")
        return b"\n".join(lines)

    def note_changes(self, rows: Indices, notes: Mapping[str, Column[str]], first_column: int = 0) -> list[Change]:
        if self.fields.format == "frog":
            return super().note_changes(rows, notes)
        if not self.dialect.is_exact:
            columns, changes = count(max(first_column, len(self.fields.names)) + 1), []
            for title, texts in notes.items():
                name = title if title in self.fields.names else str(next(columns))
                changes.append(Change(name, rows, texts, title=title))
            return changes
        if "MISC" not in self.fields.names:
            return super().note_changes(rows, notes)
        misc = self.column("MISC", rows)
        for title, texts in notes.items():
            misc = with_note(misc, title, texts)
        return [Change("MISC", rows, misc)]

    def _written(self, changes: Sequence[Change]) -> list[Column[bytes]]:
        separator, n_fields, written = self.dialect.separator, self.grid.n_fields[self.records], []
        for change in changes:
            texts = change.texts.map(as_text) if self.dialect.header_line else change.texts
            texts = texts.map(lambda text: quoted_cell(text, separator)) if self.dialect.is_quoted else texts
            # A line that stops short of the field first gets the separators that it lacks.
            lacking = np.maximum(self._index(change.field) + 1 - n_fields[change.rows], 0)
            if lacking.any():
                n_fields[change.rows] += lacking
                texts = paired(Column(range(lacking.max() + 1), lacking), texts).map(
                    lambda pair: separator * pair[0] + pair[1]
                )
            written.append(texts.map(str.encode))
        return written


def with_note(misc: Column[str], title: str, texts: Column[str]) -> Column[str]:
    """CoNLL-U's MISC column with `title=text` in it, where the text is not empty."""
    return paired(misc, texts).map(partial(_with_note, title))


def _with_note(title: str, pair: tuple[str, str]) -> str:
    kept = [part for part in pair[0].split("|") if part not in UNTAGGED and not part.startswith(f"{title}=")]
    value = pair[1].replace("\\", "\\\\").replace("|", "\\p").replace(" ", "\\s")
    return "|".join([*kept, f"{title}={value}"] if value else kept) or "_"


def _split_units(batch: _TableBatch) -> _TableBatch:
    """Gives each word of a multiword unit a row of its own."""
    starts, ends = batch._spans("tag", None)
    sizes = intern_spans(batch.data, starts, ends).array(lambda tag: len(_UNIT_JOINT.findall(tag.encode())) + 1)
    first_rows, spans = np.cumsum(sizes) - sizes, {}
    for name in ("word", "lemma", "tag"):
        starts, ends = batch._spans(name, None)
        spans[name] = starts.repeat(sizes), ends.repeat(sizes)
        for row in np.flatnonzero(sizes > 1).tolist():
            pattern = _UNIT_JOINT if name == "tag" else re.compile(b"_")
            joints = np.array([match.start() for match in pattern.finditer(batch.data, starts[row], ends[row])])
            if len(joints) == sizes[row] - 1:
                spans[name][0][first_rows[row] + 1 : first_rows[row] + sizes[row]] = joints + 1
                spans[name][1][first_rows[row] : first_rows[row] + sizes[row] - 1] = joints
    batch.spans, batch.starts = spans, first_rows[batch.starts]
    batch.lines, batch.records = batch.lines.repeat(sizes), batch.records.repeat(sizes)
    return batch
