"""Plain text, without tags, and transcripts with a speaker's name before each utterance."""

import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import partial
from itertools import pairwise
from unicodedata import normalize

import numpy as np

from tagsetc.corpus.batch import Batch
from tagsetc.corpus.columns import intern
from tagsetc.corpus.edits import Handle, Splicer
from tagsetc.corpus.fields import Fields
from tagsetc.corpus.format import Format, Head, Part, mostly
from tagsetc.corpus.parsing.listed import ListedBatch
from tagsetc.corpus.parsing.running_text import RunningBatch, token_spans
from tagsetc.corpus.parsing.streams import Piece, check_utf8, halved, pieces

STOPS = tuple(".!?。！？।॥։؟۔።")
FIELDS = Fields(("word",), "word")
_LONGEST_SENTENCE = 1_000_000
# Text is wrapped at some width between these.
_NARROWEST, _WIDEST = 50, 130
_TIME = r"[\[(]?(?P<time>\d\d?:\d\d[\d:.,]*)[\])]?\s+"
# The second word of a name has no small letter at its start, as that of `He said:` has.
_NAME = r"(?P<name>[^\W\d_][\w.'’-]{0,19}(?: (?![a-z])[\w.'’-]{1,20})?)"
_SPEAKER = re.compile(rf"\s*(?:{_TIME})?{_NAME} ?(?::(?:\s+|$)|：)")


def _lines(piece: Piece) -> list[str]:
    check_utf8(piece)
    return normalize("NFC", piece.data[piece.start : piece.size].decode()).replace("\r", "").split("\n")


def _passage_starts(lines: Sequence[str]) -> list[int]:
    """In wrapped text, a line goes on in the next if it is long and does not end a sentence."""
    lengths = [len(line) for line, following in pairwise(lines) if line.strip() and following.strip()]
    width = np.percentile(lengths, 90) if lengths else 0
    if not _NARROWEST <= width <= _WIDEST or not mostly(length > 0.7 * width for length in lengths):
        return list(range(len(lines)))
    ends = (len(line) < 0.6 * width or line.rstrip().endswith(STOPS) for line in lines[:-1])
    return [0, *(number for number, is_end in enumerate(ends, 1) if is_end)]


@dataclass(kw_only=True)
class _TextBatch(RunningBatch):
    @property
    def handle(self) -> Handle:
        return Splicer(self.piece.data, self.piece.size, lambda _: ())

    def passages(self) -> Batch:
        lines = _lines(self.piece)
        starts = _passage_starts(lines)
        texts = intern("\n".join(lines[start:end]) for start, end in pairwise([*starts, len(lines)]))
        return ListedBatch(
            self.file, FIELDS, self.first_line, self.first_line + np.array(starts), np.arange(len(starts)),
            data=self.handle.content, columns={"word": texts},
        )  # fmt: skip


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


@dataclass(kw_only=True)
class _TranscriptBatch(ListedBatch):
    holds_passages = has_utterances = True


class Transcript(Text):
    name = "transcript"
    without_tokens = "this is a transcript without tags"

    def recognises(self, head: Head) -> bool:
        """Speakers come back, which the keys of a list of settings do not, and they say more than a word."""
        matches = list(map(_SPEAKER.match, head.content))
        names = [match["name"] for match in matches if match]
        is_talk = any(len(match.string[match.end() :].split()) > 1 or "：" in match[0] for match in matches if match)
        has_turns = len(names) > 1 and len(set(names)) <= max(3, len(names) * 2 / 3)
        return is_talk and has_turns and mostly(matches) and head.suffix not in (".tsv", ".csv")

    def read(self, head: Head, blocks: Iterable[bytes]) -> Iterator[Part]:
        """A line without a name is the last speaker's."""
        speaker, fields = "", Fields(("word", "speaker", "time"), "word")
        for piece in pieces(head.file, halved(blocks), lambda piece: piece.size):
            numbers, speakers, times, texts = [], [], [], []
            for number, line in enumerate(_lines(piece), piece.first_line):
                if match := _SPEAKER.match(line):
                    speaker, line = match["name"], line[match.end() :]
                if line.strip():
                    numbers.append(number)
                    speakers.append(speaker)
                    times.append((match and match["time"]) or "")
                    texts.append(line)
            batch = _TranscriptBatch(
                head.file, fields, piece.first_line, np.array(numbers, np.int64), np.arange(len(numbers)),
                data=piece.data[: piece.size],
                columns={"word": intern(texts), "speaker": intern(speakers), "time": intern(times)},
            )  # fmt: skip
            yield Part(batch, piece.size)
