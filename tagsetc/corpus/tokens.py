"""Tokens on their way from one format to another, and how columns become lines."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from functools import partial

import numpy as np

from tagsetc.corpus.batch import Batch
from tagsetc.corpus.columns import Column, Indices, constant, distinct_numbers, intern, overlaid
from tagsetc.corpus.spans import concatenate

# The columns that say how the text was written. A sentence's id and comments stand on each of its tokens,
# and a fused word on its first, as `2 al`.
SENTENCE_ID = "sent_id"
SPACE_AFTER = "SpaceAfter"
FUSED = "fused"
COMMENTS = "comments"
SURFACE = (SENTENCE_ID, SPACE_AFTER, FUSED, COMMENTS)


@dataclass(frozen=True)
class Tokens:
    """Sentence `i` has the rows from `bounds[i]` to `bounds[i + 1]`. With `is_spanning`, a tag is UPOS and FEATS
    with a space between them. `others` are further columns, under CoNLL-U's names where it has any."""

    bounds: Indices
    words: Column[str]
    tags: Column[str]
    is_spanning: bool = False
    lemmas: Column[str] | None = None
    others: Mapping[str, Column[str]] = field(default_factory=dict)

    def __len__(self) -> int:
        return len(self.words)

    def other(self, name: str) -> Column[str]:
        return self.others.get(name) or constant("", len(self))

    def by_sentence(self, name: str) -> list[str]:
        return self.other(name).take(self.bounds[:-1]).tolist()

    def named(self, without: Sequence[str]) -> dict[str, Column[str]]:
        """The columns of a table, by their titles."""
        columns = {"word": self.words.map(lambda word: word or "_"), "tag": self.tags}
        if self.lemmas is not None:
            columns["lemma"] = self.lemmas
        return columns | {name: column for name, column in self.others.items() if name not in without}


def surface_of(batch: Batch, names: Sequence[str] = SURFACE) -> dict[str, Column[str]]:
    """Those of the `SURFACE` columns with these `names` that the batch has something for."""
    columns = {}
    lengths = np.diff(batch.starts, append=len(batch))
    for name, read in ((SENTENCE_ID, partial(batch.sentence_ids, batch.starts)), (COMMENTS, batch.comments)):
        if name in names and (texts := read()) and any(texts):
            own = intern(texts)
            columns[name] = Column(own.values, own.codes.repeat(lengths))
    if SPACE_AFTER in names and (is_glued := batch.is_glued()) is not None and is_glued.any():
        columns[SPACE_AFTER] = Column(["", "No"], is_glued.astype(np.int64))
    if FUSED in names and (fused := batch.fused()):
        rows = np.array([word.row for word in fused])
        columns[FUSED] = overlaid(constant("", len(batch)), rows, intern(f"{word.size} {word.form}" for word in fused))
    return columns


def one_line(text: str) -> str:
    """`text` without the tabs and line breaks that no cell can hold."""
    return text if text.isprintable() else text.translate(_BREAKS)


_BREAKS = dict.fromkeys(range(32), " ")


def cells_of(columns: Sequence[Column[str]], escape: Callable[[str], str], separator: str, end: str) -> Column[bytes]:
    """Each token's cells, joined and followed by `end`. Each distinct combination is made once."""
    codes = columns[0].codes
    for column in [one for one in columns[1:] if len(one.values) > 1] or columns[:1]:
        rows, codes = distinct_numbers(codes * len(column.values) + column.codes)
    escaped = [[text if text.isalnum() else escape(text) for text in column.values] for column in columns]
    cells = [Column(texts, column.codes[rows]).tolist() for texts, column in zip(escaped, columns, strict=True)]
    lines = f"{end}\0".join([*map(separator.join, zip(*cells, strict=True)), ""])
    return Column(lines.encode().split(b"\0")[:-1], codes)


def sentence_lines(cells: Sequence[Column[bytes]], bounds: Indices, openings: Column[bytes], closing: bytes) -> bytes:
    """The cells of each token, with each sentence between its opening and `closing`."""
    columns = [constant(closing, len(openings)), openings, *cells]
    firsts = np.cumsum([0, *(len(column.values) for column in columns)])
    closings, starts, *tokens = (column.codes + first for column, first in zip(columns, firsts, strict=False))
    places = np.append(bounds[1:], bounds[:-1]) * len(cells)
    codes = np.insert(np.stack(tokens, 1).ravel(), places, np.append(closings, starts))
    return concatenate(Column([value for column in columns for value in column.values], codes))
