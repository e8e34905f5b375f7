"""Running text, with spaces between its tokens and a sentence on each line."""

from dataclasses import dataclass

import numpy as np

from tagsetc.corpus.batch import Batch
from tagsetc.corpus.columns import Column, Indices, constant
from tagsetc.corpus.parsing.streams import Piece, check_utf8
from tagsetc.corpus.spans import intern_spans


def token_spans(piece: Piece) -> tuple[Indices, Indices, Indices, Indices]:
    """Where each token starts and ends, its line, and the first row of each sentence. MBT's `<utt>` ends one too."""
    check_utf8(piece)
    text = np.frombuffer(piece.data, np.uint8, piece.size)
    is_word = text > 32
    is_word[: piece.start] = False
    edges = np.flatnonzero(np.diff(is_word, prepend=False, append=False))
    starts, ends = edges[::2], edges[1::2]
    lines = sentences = np.searchsorted(np.flatnonzero(text == 10), starts) + piece.first_line
    if b"<utt>" in piece.data:
        is_mark = intern_spans(piece.data, starts, ends).array("<utt>".__eq__, bool)
        sentences = (lines + np.cumsum(is_mark))[~is_mark]
        starts, ends, lines = starts[~is_mark], ends[~is_mark], lines[~is_mark]
    return starts, ends, lines, np.flatnonzero(np.diff(sentences, prepend=0))


@dataclass(kw_only=True)
class RunningBatch(Batch):
    piece: Piece
    spans: dict[str, tuple[Indices, Indices]]

    has_columns = True

    def _column(self, name: str, rows: Indices | None) -> Column[str]:
        if name not in self.spans:
            return constant("", len(self if rows is None else rows))
        starts, ends = self.spans[name]
        return intern_spans(self.piece.data, *((starts, ends) if rows is None else (starts[rows], ends[rows])))
