"""The CSV parser: cuts a piece of text into records and cells, as offsets into its bytes.

Each cell is judged by itself, so that it means the same wherever it stands. A cell is quoted if it starts with a quote
and ends with one, with every quote between them doubled. Otherwise its quotes are text, as they are in most corpora.
Between tabs, a quoted cell has no tab in it.
"""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cache
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from tagsetc.common import limits
from tagsetc.common.errors import ReadError
from tagsetc.corpus.columns import Indices
from tagsetc.corpus.parsing.streams import Piece, check_utf8, whole_piece

_QUOTED = re.compile(r'"(?:[^"]|"")*"')
# R's write.table puts a backslash before a quote, and doubles nothing. No such cell is quoted in the usual way too.
_QUOTED_BY_R = re.compile(r'"(?:\\"|[^"])*"')
_IS_BLANK = np.isin(np.arange(256), list(b" \r"))


@dataclass(frozen=True)
class Cells:
    """Cell `k` of record `i` lies between `edges[first[i] + k]` and the next edge.

    `ends` is where each record stops, without its trailing spaces. `n_filled` counts its cells
    up to the last that is not empty, and `lines` gives its line, counting from 0.
    """

    edges: Indices
    first: Indices
    n_fields: Indices
    n_filled: Indices
    starts: Indices
    ends: Indices
    lines: Indices | None

    def spans(self, records: Indices, index: int) -> tuple[Indices, Indices]:
        """Where a cell is. One that a record lacks is empty, at the record's end."""
        at, ends = self.first.take(records) + index, self.ends.take(records)
        return (
            np.minimum(self.edges.take(at, mode="clip") + 1, ends),
            np.minimum(self.edges.take(at + 1, mode="clip"), ends),
        )


def cut_cells(piece: Piece, separator: str, *, is_quoted: bool = False) -> Cells:
    """A space as `separator` stands for any run of spaces and tabs."""
    check_utf8(piece)
    data, size = piece.data, piece.size
    text = np.frombuffer(data, np.uint8)
    found = np.flatnonzero(text[:size] <= 10)
    marks = text.take(found)
    if len(marks) and marks.min() < 9:
        at = int(found[marks < 9][0])
        reason = f"the line has the control character U+{text[at]:04X}; if this is text, name its --encoding"
        raise ReadError(piece.file, piece.first_line + data.count(b"\n", 0, at), reason)
    line_ends = None
    if separator != "\t":
        found = _plain_edges(text[:size], separator)
        marks = text.take(found)
    if is_quoted and len(quotes := quoted_spans(piece, separator)):
        line_ends = found[marks == 10]
        is_outside = np.searchsorted(quotes, found, side="right") % 2 == 0
        found, marks = found[is_outside], marks[is_outside]
    unended = [size] if size and text[size - 1] != 10 else []
    edges = np.concatenate([[piece.start - 1], found, np.array(unended, np.int64)])
    last = np.flatnonzero(marks == 10) + 1
    last = np.append(last, len(edges) - 1) if unended else last
    first = np.append(0, last)[:-1]
    starts, ends = edges.take(first) + 1, edges.take(last)
    lines = None if line_ends is None else np.searchsorted(line_ends, starts)
    n_fields = last - first
    return Cells(edges, first, n_fields, _trim(text, starts, ends, n_fields, separator), starts, ends, lines)


def _plain_edges(text: np.ndarray, separator: str) -> Indices:
    if separator != " ":
        return np.flatnonzero((text == ord(separator)) | (text == 10))
    # The last blank of a run separates, unless the run starts or ends its line.
    is_word = text > 32
    positions = np.arange(len(text))
    after_word = np.maximum.accumulate(np.where(is_word, positions, -1)) > np.maximum.accumulate(
        np.where(text == 10, positions, -1)
    )
    return np.flatnonzero((text == 10) | (~is_word & after_word & np.append(is_word[1:], False)))


@cache
def _quoted_pattern(separator: str, *, is_whole: bool) -> re.Pattern[bytes]:
    between_tabs = r'(?![\r\n])(?:[^"\t]++|"")*+'
    # A quote that is followed by the separator and not closed on its line is a word, not quoting.
    between_commas = r'(?:[^"\n]++|"")*+|(?![S\r\n])(?:[^"]++|"")*+|\s++'
    inside = between_tabs if separator == "\t" else between_commas
    closing = r'"(?= *\r?(?:[S\n]|\Z))' if is_whole else r'"(?= *\r?[S\n])|\Z'
    # The last byte of a byte order mark may come before the quote too.
    return re.compile(rf'"(?<![^S\n \xbf]")(?:{inside})(?:{closing})'.replace("S", separator).encode())


def quoted_spans(piece: Piece, separator: str, *, is_whole: bool = True) -> Indices:
    """The start and the end of each quoted cell, in turn. Unless the piece `is_whole`, the last may be unclosed."""
    data, pattern, at = piece.data, _quoted_pattern(separator, is_whole=is_whole), 0
    bounds: list[int] = []
    while match := pattern.search(data, at, piece.size):
        start, at = match.span()
        if at - start > limits.QUOTED_CELL_BYTES or (
            data[start - 1] in b" \xbf" and _follows_text(piece, start, separator)
        ):
            at = start + 1
        else:
            bounds += start, at
    return np.array(bounds, np.int64)


def _follows_text(piece: Piece, at: int, separator: str) -> bool:
    while at > piece.start and piece.data[at - 1] == ord(" "):
        at -= 1
    return at > piece.start and piece.data[at - 1] not in (ord(separator), ord("\n"))


def _trim(text: np.ndarray, starts: Indices, ends: Indices, n_fields: Indices, separator: str) -> Indices:
    """Moves `ends` back over trailing spaces, and counts the fields that remain without trailing separators."""
    last = text.take(ends - 1)
    ragged = np.flatnonzero(((last <= 32) | (last == ord(separator))) & (ends > starts))
    n_filled = n_fields * (ends > starts)
    at, is_bare = ends[ragged], np.ones(len(ragged), bool)
    while len(ragged):
        last = text[at - 1]
        is_separator = (last == ord(separator)) if separator != " " else np.zeros(len(at), bool)
        goes_on = (_IS_BLANK[last] | is_separator | (last == 9)) & (at > starts[ragged])
        n_filled[ragged[at == starts[ragged]]] = 0
        n_filled[ragged[goes_on & is_separator]] -= 1
        is_bare &= ~is_separator
        ends[ragged[goes_on & is_bare]] -= 1
        ragged, at, is_bare = ragged[goes_on], at[goes_on] - 1, is_bare[goes_on]
    return n_filled


def cell_text(cell: str, separator: str) -> str:
    """What a cell says, without its quoting and the spaces around it."""
    cell = cell.strip(" ")
    # Between tabs, two quotes alone are a word: no program writes an empty cell so.
    if cell.startswith('"') and _QUOTED.fullmatch(cell) and (separator != "\t" or cell != '""'):
        return cell[1:-1].replace('""', '"').strip(" ")
    if '\\"' in cell and _QUOTED_BY_R.fullmatch(cell):
        return cell[1:-1].replace('\\"', '"').strip(" ")
    return cell


def quoted(text: str, separator: str) -> str:
    """The cell that says `text`, to this parser, to a spreadsheet and to Python's `csv`."""
    needs_quotes = separator in text or text.startswith(('"', "# ")) or ('"' in text and separator != "\t")
    return '"' + text.replace('"', '""') + '"' if needs_quotes else text


class Row(NamedTuple):
    line: int
    cells: list[str]


def first_rows(file: str, data: bytes, separator: str) -> Iterator[Row]:
    """The rows with anything in them. Bytes that are no text are left for the reader to report."""
    piece = whole_piece(file, re.sub("[\0-\x08]", "", data.decode(errors="replace")).encode())
    cells = cut_cells(piece, separator, is_quoted=separator != " ")
    for record in np.flatnonzero(cells.n_filled).tolist():
        edges = cells.edges[cells.first[record] :][: cells.n_fields[record] + 1].tolist()
        texts = (piece.data[start + 1 : end].decode().strip("\r\t") for start, end in pairwise(edges))
        row = [text.strip() if separator == " " else cell_text(text, separator) for text in texts]
        if any(row):
            yield Row(1 + (record if cells.lines is None else int(cells.lines[record])), row)
