"""Writes tokens in another format than the one they were read from."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from html import escape

import numpy as np

from tagsetc.corpus.columns import Column, Indices, paired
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
    if format_ == "vertical":
        cells = _cells(list(named.values()), "\t", lambda text: escape(_one_line(text), quote=False) or "_")
        return _lines(cells, tokens.bounds, b"<s>\n", b"</s>\n")
    separator = "," if format_ == "csv" else "\t"
    # A spreadsheet takes a quote at the start of a cell as quoting, in either format.
    cells = _cells(
        list(named.values()),
        separator,
        lambda text: (
            quoted_cell(as_text(_one_line(text)), separator) if format_ == "csv" else as_text(_one_line(text))
        ),
    )
    header = ("\ufeff" * (format_ == "csv") + separator.join(named) + "\n") * is_start
    return header.encode() + _lines(cells, tokens.bounds, b"", b"\n")


def _one_line(text: str) -> str:
    return text if text.isprintable() else " ".join(text.split())


def _cells(columns: Sequence[Column[str]], separator: str, clean: Callable[[str], str]) -> list[Column[str]]:
    ends = [separator] * (len(columns) - 1) + ["\n"]
    return [
        Column([clean(text) + end for text in column.values], column.codes)
        for column, end in zip(columns, ends, strict=True)
    ]


def _conllu(tokens: Tokens) -> bytes:
    size = len(tokens.words)
    blank = Column([""], np.zeros(size, np.int64))
    positions = np.arange(size) - tokens.bounds[:-1].repeat(np.diff(tokens.bounds))
    numbers = Column([str(number + 1) for number in range(positions.max(initial=0) + 1)], positions)

    def middle(pair: tuple[str, str]) -> str:
        upos, _, features = pair[1].partition(" ")
        return "\t".join([upos or "_", pair[0] or "_", features or "_", "_", "_", "_"])

    misc = blank
    for title, texts in tokens.notes.items():
        misc = with_note(misc, title, texts)
    start = _cells(
        [numbers, tokens.words, tokens.lemmas or blank, blank], "\t", lambda text: _one_line(text) or "_"
    )[:-1]
    end = _cells(
        [paired(tokens.tags or blank, tokens.spanning_tags or blank).map(middle), misc],
        "\t",
        lambda text: text or "_",
    )
    return _lines([*start, *end], tokens.bounds, b"", b"\n")


def _lines(cells: Sequence[Column[str]], bounds: Indices, opening: bytes, closing: bytes) -> bytes:
    table = np.empty((len(cells[0]), len(cells)), object)
    for index, column in enumerate(cells):
        table[:, index] = np.array([text.encode() for text in column.values], object).take(column.codes)
    table[bounds[:-1], 0] = np.array([opening], object) + table[bounds[:-1], 0]
    table[bounds[1:] - 1, -1] += np.array([closing], object)
    return b"".join(table.ravel().tolist())
