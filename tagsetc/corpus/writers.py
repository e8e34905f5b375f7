"""Writes tokens in another format than the one they were read from."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from html import escape

import numpy as np

from tagsetc.corpus.columns import Column, Indices, concatenate, distinct_numbers, paired
from tagsetc.corpus.grid import quoted_cell
from tagsetc.corpus.tabular import with_note
from tagsetc.spreadsheets import as_text

WRITTEN_FORMATS = ("conllu", "tsv", "csv", "vertical")
FORMAT_OF_SUFFIX = {
    ".conllu": "conllu",
    ".tsv": "tsv",
    ".csv": "csv",
    ".vrt": "vertical",
    ".vert": "vertical",
}


@dataclass(frozen=True)
class Tokens:
    """Sentence `i` has the rows from `bounds[i]` to `bounds[i + 1]`. `tags` goes in CoNLL-U's XPOS, and
    `spanning_tags` in its UPOS and FEATS. `notes` are further columns, by name."""

    bounds: Indices
    words: Column[str]
    lemmas: Column[str] | None = None
    tags: Column[str] | None = None
    spanning_tags: Column[str] | None = None
    notes: Mapping[str, Column[str]] = field(default_factory=dict)


def written(tokens: Tokens, format_: str, *, is_start: bool) -> bytes:
    """`is_start` says that the file begins here, and so needs its header if the format has one."""
    if format_ == "conllu":
        return _conllu(tokens)
    columns = {
        "word": tokens.words,
        "tag": tokens.spanning_tags or tokens.tags,
        "lemma": tokens.lemmas,
        **tokens.notes,
    }
    named = {name: column for name, column in columns.items() if column is not None}
    separator, clean = _STYLES[format_]
    lines = _joined([_cleaned(column, clean) for column in named.values()], separator)
    if format_ == "vertical":
        return _lines([lines], tokens.bounds, b"<s>\n", b"</s>\n")
    # Without the mark at its start, Excel does not read a CSV file as UTF-8.
    header = ("\ufeff" * (format_ == "csv") + separator.join(named) + "\n") * is_start
    return header.encode() + _lines([lines], tokens.bounds, b"", b"\n")


def _one_line(text: str) -> str:
    return text if text.isprintable() else " ".join(text.replace("\0", " ").split())


def _cell(text: str) -> str:
    return _one_line(text) or "_"


_STYLES: dict[str, tuple[str, Callable[[str], str]]] = {
    "vertical": ("\t", lambda text: escape(_cell(text), quote=False)),
    "tsv": ("\t", lambda text: as_text(_one_line(text))),
    "csv": (",", lambda text: quoted_cell(as_text(_one_line(text)), ",")),
}


def _joined(columns: Sequence[Column[str]], separator: str) -> Column[bytes]:
    """The end of each token's line. Each distinct combination of cells is made once."""
    codes = columns[0].codes
    for column in columns:
        rows, codes = distinct_numbers(codes * len(column.values) + column.codes)
    cells = [column.take(rows).tolist() for column in columns]
    return Column("\n\0".join([*map(separator.join, zip(*cells, strict=True)), ""]).encode().split(b"\0")[:-1], codes)


def _cleaned(column: Column[str], clean: Callable[[str], str]) -> Column[str]:
    return Column([text if text.isalnum() else clean(text) for text in column.values], column.codes)


def _conllu(tokens: Tokens) -> bytes:
    size = len(tokens.words)
    blank = Column([""], np.zeros(size, np.int64))
    positions = np.arange(size) - tokens.bounds[:-1].repeat(np.diff(tokens.bounds))
    numbers = Column([b"%d\t" % (number + 1) for number in range(positions.max(initial=0) + 1)], positions)

    def rest(fields: tuple[tuple[str, str], str]) -> str:
        (xpos, spanning), misc = fields
        upos, _, features = spanning.partition(" ")
        return "\t".join([_cell(text) for text in (upos, xpos, features, "", "", "", misc)])

    misc = blank
    for title, texts in tokens.notes.items():
        misc = with_note(misc, title, texts)
    ends = paired(paired(tokens.tags or blank, tokens.spanning_tags or blank), misc).map(rest)
    cells = [_cleaned(tokens.words, _cell), _cleaned(tokens.lemmas or blank, _cell), ends]
    return _lines([numbers, _joined(cells, "\t")], tokens.bounds, b"", b"\n")


def _lines(cells: Sequence[Column[bytes]], bounds: Indices, opening: bytes, closing: bytes) -> bytes:
    firsts = np.cumsum([2, *(len(column.values) for column in cells)])
    codes = np.stack([column.codes + first for column, first in zip(cells, firsts, strict=False)], 1).ravel()
    codes = np.insert(codes, np.append(bounds[1:], bounds[:-1]) * len(cells), np.repeat([1, 0], len(bounds) - 1))
    return concatenate(Column([opening, closing, *(value for column in cells for value in column.values)], codes))
