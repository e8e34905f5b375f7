"""Running text that has been cut into tokens: the utterances of a table or a tier, or the paragraphs of an edition."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from tagsetc.corpus.batch import Batch, Fused
from tagsetc.corpus.columns import Column, Flags, Indices, intern
from tagsetc.corpus.edits import Change, Handle


class Cuts(NamedTuple):
    """Where each token starts and ends in a text, whether it ends its sentence, and whether it is written as one word
    with the next."""

    starts: Indices
    ends: Indices
    is_last: Flags
    is_fused: Flags


@dataclass(kw_only=True)
class CutBatch(Batch):
    """Token `i` is from `cuts` in the passage at `rows[i]` of the `source`, whose other fields it has too."""

    source: Batch
    word_field: str
    words: Column[str]
    rows: Indices
    cuts: Cuts

    def _column(self, name: str, rows: Indices | None) -> Column[str]:
        column = self.words if name == self.word_field else self.source.column(name).take(self.rows)
        return column if rows is None else column.take(rows)

    def is_glued(self) -> Flags:
        return np.asarray((self.cuts.ends == np.roll(self.cuts.starts, -1)) & (self.rows == np.roll(self.rows, -1)))

    def fused(self) -> list[Fused]:
        edges = np.flatnonzero(np.diff(self.cuts.is_fused, prepend=False, append=False)).reshape(-1, 2).tolist()
        return [
            Fused(row, last + 1 - row, "".join(self.words.take(slice(row, last + 1)).tolist())) for row, last in edges
        ]

    def sentence_ids(self, first_rows: Indices) -> list[str]:
        """That of the passage, with a number from its second sentence on."""
        rows = self.rows[first_rows]
        numbers = np.searchsorted(self.starts, first_rows) - np.searchsorted(self.rows[self.starts], rows)
        pairs = zip(self.source.sentence_ids(rows), numbers.tolist(), strict=True)
        return [f"{id_}.{number + 1}" if id_ and number else id_ for id_, number in pairs]

    def filled_fields(self) -> Sequence[str]:
        return self.source.filled_fields()

    def beyond_tokens(self) -> list[str]:
        return self.source.beyond_tokens()

    def note_changes(self, rows: Indices, notes: Mapping[str, Column[str]]) -> list[Change]:
        return self.source.note_changes(rows, notes)

    @property
    def handle(self) -> Handle:
        return self.source.handle_for(self)

    def texts_by_field(self, changes: Sequence[Change]) -> dict[str, dict[int, str]]:
        return {one.field: dict(zip(one.rows.tolist(), one.texts.tolist(), strict=True)) for one in changes}


def cut_batch(batch: Batch, word_field: str, cut: Callable[[str], Cuts]) -> CutBatch:
    """`cut` gets a passage on each line."""
    batch.require_well_formed("")
    source = batch.passages()
    passages = source.column(word_field).tolist()
    text = "\n".join(passage.replace("\n", " ") for passage in passages)
    starts, ends, is_last, is_fused = cut(text)
    offsets = np.cumsum([0, *(len(passage) + 1 for passage in passages)])
    rows = np.searchsorted(offsets, starts, "right") - 1
    if source.has_utterances:
        is_last = np.diff(rows, append=-1) != 0
    breaks = np.cumsum([len(line) + 1 for line in "\n".join(passages).split("\n")])
    lines = (
        source.lines[rows] + np.searchsorted(breaks, starts, "right") - np.searchsorted(breaks, offsets[rows], "right")
    )
    return CutBatch(
        source.file, source.fields, source.first_line, lines, np.flatnonzero(np.roll(is_last, 1)),
        source=source, word_field=word_field, rows=rows,
        cuts=Cuts(starts - offsets[rows], ends - offsets[rows], is_last, is_fused),
        words=intern(text[start:end] for start, end in zip(starts.tolist(), ends.tolist(), strict=True)),
    )  # fmt: skip
