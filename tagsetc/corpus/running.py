"""Running text, a sentence on each line: with tags, as in `the/DT`, or without."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from tagsetc.corpus.batch import Batch, Change, Fields
from tagsetc.corpus.columns import PADDING, Column, intern_spans, paired
from tagsetc.corpus.streams import Piece, check_utf8
from tagsetc.corpus.tabular import SpanBatch
from tagsetc.errors import ReadError

TAGGED = Fields("word/tag", ("word", "tag"), {"tag": 0})
PLAIN = Fields("text", ("word",), {})


@dataclass(frozen=True)
class RunningText:
    """The tag follows the last `joint` in a token. MBT's `<utt>` ends a sentence too."""

    fields: Fields
    joint: str = "/"
    endings = (b"\n",)

    def parse(self, piece: Piece) -> Batch:
        check_utf8(piece)
        text = np.frombuffer(piece.data, np.uint8)
        is_word = text > 32
        is_word[:3] &= not piece.data.startswith(b"\xef\xbb\xbf")
        edges = np.flatnonzero(np.diff(is_word, prepend=False))
        starts, ends = edges[::2], edges[1::2]
        lines = np.searchsorted(np.flatnonzero(text == 10), starts) + piece.first_line
        sentences = lines
        if b"<utt>" in piece.data:
            is_mark = intern_spans(piece.data, starts, ends).array("<utt>".__eq__, bool)
            sentences = (lines + np.cumsum(is_mark))[~is_mark]
            starts, ends, lines = starts[~is_mark], ends[~is_mark], lines[~is_mark]
        spans = {"word": (starts, ends)}
        if self.fields.tags:
            joints = np.append(-1, np.flatnonzero(text[: -len(PADDING)] == ord(self.joint)))
            last = joints[np.searchsorted(joints, ends) - 1]
            has_tag = last > starts
            spans = {
                "word": (starts, np.where(has_tag, last, ends)),
                "tag": (np.where(has_tag, last + 1, ends), ends),
            }
        first_rows = np.flatnonzero(np.diff(sentences, prepend=0))
        return _RunningBatch(
            piece.file,
            self.fields,
            piece.data,
            piece.first_line,
            lines,
            first_rows,
            spans=spans,
            joint=self.joint,
        )


@dataclass
class _RunningBatch(SpanBatch):
    joint: str = "/"

    def _written(self, changes: Sequence[Change]) -> list[Column[bytes]]:
        is_bare = self.spans["word"][1] == self.spans["tag"][0]
        return [
            paired(Column(["", self.joint], is_bare[change.rows].astype(np.int64)), change.texts).map(self._joined)
            for change in changes
        ]

    def _joined(self, pair: tuple[str, str]) -> bytes:
        if self.joint in pair[1] or " " in pair[1]:
            raise ReadError(
                self.file,
                0,
                f"the tag '{pair[1]}' cannot be written in word/tag text; choose a format with --to",
            )
        return "".join(pair).encode()
