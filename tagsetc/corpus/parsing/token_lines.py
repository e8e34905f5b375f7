"""The formats with a token on each line."""

import re
from abc import abstractmethod
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from functools import partial
from itertools import repeat
from typing import ClassVar

import numpy as np

from tagsetc.common import limits
from tagsetc.common.errors import ReadError
from tagsetc.common.wording import counted
from tagsetc.corpus.batch import Batch, Malformed
from tagsetc.corpus.columns import Column, Flags, Indices, constant, paired
from tagsetc.corpus.edits import Change, Handle, Patch, Splicer
from tagsetc.corpus.fields import Fields
from tagsetc.corpus.format import Format, Head, Part
from tagsetc.corpus.parsing.cells import Cells, cut_cells, quoted_spans
from tagsetc.corpus.parsing.streams import Piece, halved, piece_on_disk, pieces
from tagsetc.corpus.spans import intern_spans, texts_at
from tagsetc.corpus.tokens import one_line

_STOPS = frozenset([".", "?", "!", "。", "？", "！", "।", "։", "؟"])
_CLOSERS = frozenset([")", "]", "”", "’", "''"])


@dataclass(frozen=True)
class Layout:
    """How one file is laid out. Lines up to `header_line` hold no tokens, nor does a repeat of that `header`.

    `width` is the number of cells that every line must have if `is_exact`, and may have otherwise; 0 for any.
    In a file that marks no sentences, they end at a full stop in the field `stops`. In one that `has_markup`,
    any line of that may end one. `declaration_line` has a comment that names the columns.
    """

    batch: type["LineBatch"]
    fields: Fields
    separator: str = "\t"
    is_quoted: bool = False
    header_line: int = 0
    width: int = 0
    is_exact: bool = False
    stops: str = ""
    has_markup: bool = False
    declaration_line: int = 0
    header: str = ""

    def parse(self, piece: Piece) -> "LineBatch":
        lines = Lines(self, piece, cut_cells(piece, self.separator, is_quoted=self.is_quoted))
        self.batch.sort(lines)
        lines.reject_conflicts()
        records = np.flatnonzero(lines.is_token)
        after_breaks = np.searchsorted(records, np.flatnonzero(lines.is_break))
        bounds = np.concatenate([[0], after_breaks, [len(records)]])
        batch = self.batch(
            piece.file,
            self.fields,
            piece.first_line,
            lines.numbers.take(records),
            bounds[:-1][bounds[:-1] < bounds[1:]],
            None if lines.is_virtual is None else lines.is_virtual.take(records),
            sorted(lines.malformed),
            source=lines,
            records=records,
        )
        batch.finish()
        return batch

    def cut(self, piece: Piece) -> int:
        """Where the last whole sentence ends. One that goes on and on is cut after a line."""
        quotes = quoted_spans(piece, self.separator, is_whole=False) if self.is_quoted else np.zeros(0, np.int64)
        row_of_separators = self.separator.encode() * max(1, self.width - 1)
        for line in (*self.batch.last_lines, b"", row_of_separators):
            for ending in (b"\n%s\n" % line, b"\n%s\r\n" % line):
                if cut := _last_outside(piece, ending, quotes):
                    return cut
        size = _last_outside(piece, b"\n", quotes)
        if self.stops or self.has_markup or self.fields.sentence or self.fields.number:
            batch = self.parse(piece._replace(size=size))
            if len(batch.starts) > 1:
                return piece.data.index(b"\n", batch.cells.ends[batch.records[batch.starts[-1] - 1]]) + 1
        is_too_long = piece.size > limits.SENTENCE_BYTES or piece.data.count(b"\n", 0, size) > limits.SENTENCE_TOKENS
        return size if is_too_long else 0


def _last_outside(piece: Piece, ending: bytes, quotes: Indices) -> int:
    """The end of the last `ending` that is not in a quoted cell, or 0."""
    end = piece.size
    while (at := piece.data.rfind(ending, 0, end)) >= 0:
        n_before = int(np.searchsorted(quotes, at, side="right"))
        if n_before % 2 == 0:
            return at + len(ending)
        end = int(quotes[n_before - 1])
    return 0


class Lines:
    """The lines of a piece, which a format sorts into tokens, ends of sentences and the rest."""

    def __init__(self, layout: Layout, piece: Piece, cells: Cells) -> None:
        self.layout, self.piece, self.cells = layout, piece, cells
        self.bytes = np.frombuffer(piece.data, np.uint8)
        self.numbers = (
            np.arange(piece.first_line, piece.first_line + len(cells.first))
            if cells.lines is None
            else cells.lines + piece.first_line
        )
        self.initials = self.bytes.take(cells.starts)
        self.is_break = cells.n_filled == 0
        self.is_token = ~self.is_break
        self.is_virtual: Flags | None = None
        self.malformed: list[Malformed] = []
        if layout.header_line >= piece.first_line:
            self.is_token &= self.numbers > layout.header_line

    def texts(self, records: Indices) -> list[str]:
        return texts_at(self.piece.data, self.cells.starts[records], self.cells.ends[records])

    def cell(self, records: Indices, index: int) -> Column[str]:
        return intern_spans(self.piece.data, *self.cells.spans(records, index))

    def as_malformed(self, records: Indices, reasons: Iterable[str]) -> list[Malformed]:
        return list(map(Malformed, self.numbers[records].tolist(), reasons, self.texts(records)))

    def reject(self, records: Indices, reasons: Iterable[str]) -> None:
        self.is_token[records] = False
        self.malformed += self.as_malformed(records, reasons)

    def drop_comments(self) -> None:
        """Where `#` can be a word, a comment has a space after it, and no further cells."""
        marked = np.flatnonzero(self.initials == ord("#"))
        is_comment = (self.bytes[self.cells.starts[marked] + 1] == ord(" ")) & (self.cells.n_filled[marked] == 1)
        self.is_token[marked[is_comment]] = False

    def drop_markup(self, boundary: re.Pattern[str]) -> tuple[Indices, Column[str]]:
        """The lines that are only a tag in angle brackets, and how each starts. Some are a sentence's `boundary`."""
        cells = self.cells
        marked = np.flatnonzero(self.initials == ord("<"))
        starts, ends = cells.starts[marked], cells.ends[marked]
        # Between spaces, a tag's attributes count as cells.
        is_alone = (cells.n_filled[marked] == 1) | (self.layout.separator == " ")
        is_markup = is_alone & (self.bytes[ends - 1] == ord(">")) & (ends - starts > 2)
        marked, starts, ends = marked[is_markup], starts[is_markup], ends[is_markup]
        openings = intern_spans(self.piece.data, starts, ends)
        self.is_token[marked] = False
        self.is_break[marked[openings.where(boundary.match)]] = True
        return marked, openings

    def reject_conflicts(self) -> None:
        """Those that git could not merge."""
        marked = np.flatnonzero(self.is_token & (self.initials == ord(">")))
        ends = marked[[text.startswith(">>>>>>> ") for text in self.texts(marked)]] if len(marked) else marked
        if len(ends):
            self.reject(ends, repeat("a merge has left both sides of a conflict above this line; keep one"))

    def reject_misshapen(self, hint: str) -> None:
        width, n_filled = self.layout.width, self.cells.n_filled
        if width:
            wrong = np.flatnonzero(self.is_token & (n_filled != width if self.layout.is_exact else n_filled > width))
            sizes = n_filled[wrong].tolist()
            self.reject(wrong, (f"the line has {counted(size, 'field')} instead of {width}{hint}" for size in sizes))


@dataclass(kw_only=True)
class LineBatch(Batch):
    """Token `i` is the record `records[i]` of `source`. `spans` has the fields that are not whole cells."""

    source: Lines
    records: Indices
    spans: dict[str, tuple[Indices, Indices]] = field(default_factory=dict)

    has_columns = True
    # Besides an empty line, these surely end a sentence.
    last_lines: ClassVar[tuple[bytes, ...]] = ()

    @classmethod
    def sort(cls, lines: Lines) -> None:
        lines.drop_comments()

    def finish(self) -> None:
        """Adds the ends of sentences that only the tokens show."""
        if self.layout.stops and len(self):
            words = self.column(self.layout.stops)
            is_end = words.array(_STOPS.__contains__, bool)
            is_end[1:] |= is_end[:-1] & words.array(_CLOSERS.__contains__, bool)[1:]
            self.starts = np.union1d(self.starts, np.flatnonzero(is_end[:-1] & ~is_end[1:]) + 1)

    def unescaped(self, cells: Column[str]) -> Column[str]:
        return cells.map(str.strip) if self.layout.separator == " " else cells

    def escaped(self, change: Change) -> Column[str]:
        texts = change.texts.map(lambda text: one_line(text) or "_")
        if self.layout.separator == " ":
            for row in texts.where(lambda text: " " in text)[:1].tolist():
                reason = f"'{texts[row]}' cannot stand between spaces; choose another format with --to"
                raise ReadError(self.file, int(self.lines[change.rows[row]]), reason)
        return texts

    def title(self, name: str) -> str:
        """What the header line gets at its end for a new column."""
        return self.layout.separator + name

    @property
    def layout(self) -> Layout:
        return self.source.layout

    @property
    def cells(self) -> Cells:
        return self.source.cells

    def index_of(self, name: str) -> int | None:
        if name in self.fields.names:
            return self.fields.names.index(name)
        return int(name) - 1 if name.isdecimal() else None

    def field_spans(self, name: str, rows: Indices | None, index: int) -> tuple[Indices, Indices]:
        if name in self.spans:
            starts, ends = self.spans[name]
            return (starts, ends) if rows is None else (starts[rows], ends[rows])
        return self.cells.spans(self.records if rows is None else self.records[rows], index)

    def _column(self, name: str, rows: Indices | None) -> Column[str]:
        if (index := self.index_of(name)) is None:
            return constant("", len(self if rows is None else rows))
        return self.unescaped(intern_spans(self.source.piece.data, *self.field_spans(name, rows, index)))

    def filled_fields(self) -> Sequence[str]:
        width = int(self.cells.n_filled[self.records].max(initial=0))
        return [*self.fields.names, *map(str, range(len(self.fields.names) + 1, width + 1))]

    def above(self, first_rows: Indices) -> list[bytes]:
        """The lines between each of some tokens and the token before it."""
        starts = np.where(first_rows > 0, self.cells.ends[self.records[first_rows - 1]], self.source.piece.start)
        ends, data = self.cells.starts[self.records[first_rows]], self.source.piece.data
        return [data[start:end] for start, end in zip(starts.tolist(), ends.tolist(), strict=True)]

    def found_above(self, first_rows: Indices, pattern: re.Pattern[bytes]) -> list[str]:
        """The group of the last match of `pattern` above each of some tokens, or ''."""
        return [found[-1].decode() if (found := pattern.findall(lines)) else "" for lines in self.above(first_rows)]

    @property
    def handle(self) -> Handle:
        return Splicer(self.source.piece.data, self.source.piece.size, self._patches)

    def _patches(self, changes: Sequence[Change]) -> list[Patch]:
        indices = {change.field: index for change in changes if (index := self.index_of(change.field)) is not None}
        new = [change.field for change in changes if change.field not in indices]
        indices |= {
            name: index for index, name in enumerate(new, max([len(self.fields.names) - 1, *indices.values()]) + 1)
        }
        n_fields, patches = self.cells.n_fields[self.records], []
        for change in sorted(changes, key=lambda change: indices[change.field]):
            index = indices[change.field]
            if change.was_free:
                self.require_free(change._replace(field=str(index + 1)))
            texts = self.escaped(change)
            # A line that stops short of the field first gets the separators that it lacks.
            lacking = np.maximum(index + 1 - n_fields[change.rows], 0)
            if lacking.any():
                n_fields[change.rows] += lacking
                separators = [self.layout.separator * number for number in range(lacking.max() + 1)]
                texts = paired(Column(separators, lacking), texts).map("".join)
            patches.append(Patch(*self.field_spans(change.field, change.rows, index), texts.map(str.encode)))
        return [*patches, self.title_patch(new)]

    def title_patch(self, names: Sequence[str]) -> Patch:
        ends = self.cells.ends[self.source.numbers == self.layout.header_line]
        return Patch(ends, ends, constant("".join(map(self.title, names)).encode(), len(ends)))


class LineFormat(Format):
    @abstractmethod
    def layout(self, head: Head) -> Layout: ...

    def read(self, head: Head, blocks: Iterable[bytes]) -> Iterator[Part]:
        layout, offset = self.layout(head), 0
        for piece in pieces(head.file, halved(blocks) if layout.width < 2 else blocks, layout.cut):
            again = partial(_parse_on_disk, layout, head.file, head.path, offset, piece.size, piece.first_line)
            yield Part(partial(layout.parse, piece), piece.size, again if head.path else None)
            offset += piece.size


def _parse_on_disk(layout: Layout, file: str, path: str, offset: int, size: int, first_line: int) -> Batch:
    return layout.parse(piece_on_disk(file, path, offset, size, first_line))
