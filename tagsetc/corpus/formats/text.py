"""Plain text, without tags."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from functools import partial

from tagsetc.corpus.edits import Handle, Splicer
from tagsetc.corpus.fields import Fields
from tagsetc.corpus.format import Format, Head, Part
from tagsetc.corpus.parsing.running_text import RunningBatch, token_spans
from tagsetc.corpus.parsing.streams import Piece, halved, pieces

FIELDS = Fields(("word",), "word")
_LONGEST_SENTENCE = 1_000_000


@dataclass(kw_only=True)
class _TextBatch(RunningBatch):
    @property
    def handle(self) -> Handle:
        return Splicer(self.piece.data, self.piece.size, lambda _: ())


def _parse(piece: Piece) -> _TextBatch:
    starts, ends, lines, first_rows = token_spans(piece)
    return _TextBatch(
        piece.file, FIELDS, piece.first_line, lines, first_rows, piece=piece, spans={"word": (starts, ends)}
    )


def _cut(piece: Piece) -> int:
    """A sentence of prose may go on in the next line, so a piece ends with a paragraph or a full stop if it can."""
    for ending in (b"\n\n", b"\n\r\n", b".\n", b".\r\n"):
        if (at := piece.data.rfind(ending, 0, piece.size)) >= 0:
            return at + len(ending)
    if len(piece.data) < _LONGEST_SENTENCE:
        return 0
    return piece.size or next((at + len(gap) for gap in (b". ", b" ") if (at := piece.data.rfind(gap)) >= 0), 0)


class Text(Format):
    name = "text"
    usual_suffixes = (".txt",)
    has_words = False

    def recognises(self, head: Head) -> bool:
        return True

    def is_unmistakable(self, head: Head) -> bool:
        return False

    def read(self, head: Head, blocks: Iterable[bytes]) -> Iterator[Part]:
        return (Part(partial(_parse, piece), piece.size) for piece in pieces(head.file, halved(blocks), _cut))
