"""Running text in which each word has its tag after a joint, as in `the/DT` or `the_AT0`."""

import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import partial
from operator import attrgetter

import numpy as np

from tagsetc.common.errors import ReadError
from tagsetc.corpus.columns import Column, paired
from tagsetc.corpus.edits import Change, Handle, Patch, Splicer
from tagsetc.corpus.fields import Fields
from tagsetc.corpus.format import Format, Head, Part, mostly
from tagsetc.corpus.parsing.running_text import RunningBatch, token_spans
from tagsetc.corpus.parsing.streams import Piece, pieces
from tagsetc.corpus.spans import intern_spans

_MARK = re.compile(r"[\[\]]|={5,}")
_FIELDS = Fields(("word", "tag"), "word", tags=(("tag",),))


@dataclass(kw_only=True)
class _WordTagBatch(RunningBatch):
    joint: str

    @property
    def handle(self) -> Handle:
        return Splicer(self.piece.data, self.piece.size, self._patches)

    def _patches(self, changes: Sequence[Change]) -> list[Patch]:
        starts, ends = self.spans["tag"]
        lacks_joint = (self.spans["word"][1] == starts).astype(np.int64)
        patches = []
        for field, rows, texts, *_ in changes:
            for at in texts.where(lambda text: self.joint in text or " " in text or field != "tag")[:1].tolist():  # noqa: B023
                reason = f"'{texts[at]}' cannot be written after a '{self.joint}'; choose another format with --to"
                raise ReadError(self.file, int(self.lines[rows[at]]), reason)
            joined = paired(Column(["", self.joint], lacks_joint[rows]), texts)
            patches.append(Patch(starts[rows], ends[rows], joined.map(lambda pair: "".join(pair).encode())))
        return patches


def _parse(joint: str, piece: Piece) -> _WordTagBatch:
    starts, ends, lines, first_rows = token_spans(piece)
    # The Penn Treebank has bare brackets around its chunks, and rules between its paragraphs.
    text = np.frombuffer(piece.data, np.uint8)
    odd = np.flatnonzero(np.isin(text[starts], list(b"[]=")))
    if len(marks := odd[intern_spans(piece.data, starts[odd], ends[odd]).where(_MARK.fullmatch)]):
        sentences = np.delete(np.searchsorted(first_rows, np.arange(len(starts)), side="right"), marks)
        starts, ends, lines = (np.delete(one, marks) for one in (starts, ends, lines))
        first_rows = np.flatnonzero(np.diff(sentences, prepend=0))
    joints = np.append(-1, np.flatnonzero(text[: piece.size] == ord(joint)))
    last = joints[np.searchsorted(joints, ends) - 1]
    has_tag = last > starts
    spans = {"word": (starts, np.where(has_tag, last, ends)), "tag": (np.where(has_tag, last + 1, ends), ends)}
    return _WordTagBatch(
        piece.file, _FIELDS, piece.first_line, lines, first_rows, piece=piece, spans=spans, joint=joint
    )


def _joint(head: Head) -> str:
    words = [word for line in head.content for word in line.split() if word != "<utt>" and not _MARK.fullmatch(word)]
    return next((joint for joint in "/_" if mostly(joint in word[1:] for word in words)), "")


class WordTag(Format):
    name = "word/tag"
    usual_suffixes = (".txt", ".pos")

    def recognises(self, head: Head) -> bool:
        return (
            head.suffix != ".csv" and not mostly("\t" in line.strip() for line in head.content) and bool(_joint(head))
        )

    def is_unmistakable(self, head: Head) -> bool:
        """Paths and settings have slashes and underscores too, but not in every word of a long line."""
        joint, lines = _joint(head), map(str.split, head.content)
        return mostly(len(words) > 2 and all(joint in word for word in words) for words in lines)

    def read(self, head: Head, blocks: Iterable[bytes]) -> Iterator[Part]:
        parse = partial(_parse, _joint(head) or "/")
        return (Part(partial(parse, piece), piece.size) for piece in pieces(head.file, blocks, attrgetter("size")))
