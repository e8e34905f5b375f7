"""Cuts a piece of text into lines and fields, as offsets into its bytes."""

import codecs
import re
from dataclasses import dataclass
from functools import cache

import numpy as np

from tagsetc.corpus.columns import PADDING, Indices
from tagsetc.corpus.streams import Piece, check_utf8
from tagsetc.errors import ReadError

_IS_BLANK = np.isin(np.arange(256), list(b" \r"))


@dataclass(frozen=True)
class Grid:
    """Field `k` of record `i` lies between `edges[first[i] + k]` and the next edge.

    `ends` is where each record stops, without its trailing spaces. `n_filled` counts its fields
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
        """Where a field is. One that a record lacks is empty, at the record's end."""
        at, ends = self.first.take(records) + index, self.ends.take(records)
        return (
            np.minimum(self.edges.take(at, mode="clip") + 1, ends),
            np.minimum(self.edges.take(at + 1, mode="clip"), ends),
        )


def make_grid(piece: Piece, separator: str, *, quoted: bool = False) -> Grid:
    """A space as `separator` stands for any run of spaces and tabs."""
    check_utf8(piece)
    data, size = piece.data, len(piece.data) - len(PADDING)
    text = np.frombuffer(data, np.uint8)
    start = len(codecs.BOM_UTF8) if data.startswith(codecs.BOM_UTF8) else 0
    found = np.flatnonzero(text[:size] <= 10)
    marks = text.take(found)
    if len(marks) and marks.min() < 9:
        at = int(found[marks < 9][0])
        reason = f"the line has the control character U+{text[at]:04X}; if this is text, name its --encoding"
        raise ReadError(piece.file, piece.first_line + data.count(b"\n", 0, at), reason)
    is_quoted = quoted and b'"' in data
    if is_quoted or separator != "\t":
        found = _quoted_edges(data, start, size, separator) if is_quoted else _plain_edges(text[:size], separator)
        marks = text.take(found)
    unended = [size] if size and text[size - 1] != 10 else []
    edges = np.concatenate([[start - 1], found, np.array(unended, np.int64)])
    last = np.flatnonzero(marks == 10) + 1
    last = np.append(last, len(edges) - 1) if unended else last
    first = np.append(0, last)[:-1]
    starts, ends = edges.take(first) + 1, edges.take(last)
    lines = np.searchsorted(np.flatnonzero(text == 10), starts) if is_quoted else None
    n_fields = last - first
    return Grid(edges, first, n_fields, _trim(text, starts, ends, n_fields, separator), starts, ends, lines)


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
def _field_pattern(separator: str) -> re.Pattern[bytes]:
    # A quote that is followed by the separator and not closed on its line is a word, not quoting.
    quoted = r'"(?:[^"\n]|"")*+"|"(?![S\r\n])(?:[^"]|"")*+"'
    return re.compile(rf"(?: *(?:{quoted})(?= *\r?(?:[S\n]|\Z)))?+[^S\n]*+[S\n]".replace("S", separator).encode())


def _quoted_edges(data: bytes, start: int, size: int, separator: str) -> Indices:
    ends = []
    for match in iter(_field_pattern(separator).scanner(data, start, size).match, None):  # type: ignore[attr-defined]
        ends.append(match.end() - 1)
    return np.array(ends, np.int64)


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


def unquoted(text: str) -> str:
    return text[1:-1].replace('""', '"').strip(" ") if len(text) > 1 and text[0] == text[-1] == '"' else text


def quoted_cell(text: str, separator: str) -> str:
    return '"' + text.replace('"', '""') + '"' if separator in text or '"' in text else text
