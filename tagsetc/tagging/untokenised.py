"""Cuts ordinary text into sentences and words, with NLTK's Punkt and its language-neutral word tokeniser."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

import numpy as np

from tagsetc.corpus.batch import Batch
from tagsetc.corpus.columns import Column, Flags, Indices, constant, intern
from tagsetc.corpus.edits import Handle
from tagsetc.corpus.reading.files import CorpusFile
from tagsetc.corpus.reading.folders import find_files
from tagsetc.corpus.reading.options import ReadOptions
from tagsetc.corpus.reading.roles import Roles
from tagsetc.corpus.reading.samples import first_tokens
from tagsetc.corpus.reading.scanning import Job, scan, values_of
from tagsetc.corpus.sentences import Sentences, concatenated, from_batch
from tagsetc.corpus.tokens import SURFACE, surface_of
from tagsetc.model.tagset import Tagset
from tagsetc.paths import Paths
from tagsetc.tagging.crf.spellings import Spellings
from tagsetc.tagging.crf.tables import Table

_ATTACHED = re.compile(r"\w\w[.,;:!?)]+$")
_JUDGED_WORDS = 5000
_INITIALS = re.compile(r"(?:[^\W\d_]\.)+")


@dataclass(kw_only=True)
class _Tokenised(Batch):
    """The words that were cut from a batch of plain text."""

    text: Batch
    words: Column[str]
    glued: Flags

    def _column(self, name: str, rows: Indices | None) -> Column[str]:
        return self.words if rows is None else self.words.take(rows)

    def is_glued(self) -> Flags:
        return self.glued

    @property
    def handle(self) -> Handle:
        return self.text.handle


def needs_tokenising(file: CorpusFile) -> bool:
    """Whether plain text has its punctuation attached to words more often than standing alone."""
    if file.format.has_words:
        return False
    words = Counter(first_tokens(file, _JUDGED_WORDS).texts("word"))
    return sum(n for word, n in words.items() if _ATTACHED.search(word)) > sum(
        n for word, n in words.items() if not any(map(str.isalnum, word))
    )


def _paragraphs(lines: Sequence[str]) -> Iterator[tuple[int, str]]:
    """Each with its first line. A line goes on in the next only if it is long and does not end a sentence."""
    start, width = 0, max(map(len, lines), default=0)
    for number, line in enumerate([*lines, ""]):
        if len(line) < max(40, min(width, 80) * 0.6) or line.rstrip().endswith((".", "!", "?")):
            yield start, " ".join(lines[start : number + 1])
            start = number + 1


def tokenised(batch: Batch, known: Table) -> Batch:
    """A word keeps its full stop if it is initials, or if the sample has it with one."""
    from nltk.tokenize import TweetTokenizer
    from nltk.tokenize.punkt import PunktParameters, PunktSentenceTokenizer

    dotted = [word.lstrip("(\"'“‘«") for word in batch.column("word").values if word.rstrip(",;:)").endswith(".")]
    dotted = [word.rstrip(",;:)") for word in dotted]
    short = {
        word
        for word, row in zip(dotted, known.find(Spellings(dotted).keys).tolist(), strict=True)
        if word[0].isalpha() and (row >= 0 or _INITIALS.fullmatch(word))
    }
    parameters = PunktParameters()
    parameters.abbrev_types = {word[:-1].lower() for word in short}
    splitter, pattern = PunktSentenceTokenizer(parameters), TweetTokenizer(match_phone_numbers=False).WORD_RE
    words, lines, starts, glued = list[str](), list[int](), list[int](), list[bool]()
    for line, paragraph in _paragraphs(batch.handle.content.decode("utf-8-sig").split("\n")):
        for start, end in splitter.span_tokenize(paragraph):
            n_before = len(words)
            for chunk in paragraph[start:end].split():
                if own := _words(chunk, short, pattern):
                    words += own
                    glued += [True] * (len(own) - 1) + [False]
            if len(words) > n_before:
                glued[-1] = bool(paragraph[end : end + 1].strip())
                starts.append(n_before)
                lines += [batch.first_line + line] * (len(words) - n_before)
    return _Tokenised(
        batch.file, batch.fields, batch.first_line, np.array(lines, np.int64), np.array(starts, np.int64),
        text=batch, words=intern(words), glued=np.array(glued, bool),
    )  # fmt: skip


def _words(chunk: str, short: set[str], pattern: re.Pattern[str]) -> list[str]:
    if chunk.isalnum() or re.fullmatch(r"['’]\w{1,2}|\w+(?:['’-]\w+)+", chunk):
        return [chunk]
    core = chunk.lstrip("(\"'“‘«").rstrip(",;:)")
    before, _, after = chunk.partition(core) if core else ("", "", "")
    if core in short:
        return [*before, core, *after]
    # The tokeniser knows smileys, and would find one in `(1998)`.
    whole = re.fullmatch(r"(\W*?)(\w+(?:['’.,-]\w+)*)([.,;:!?)\"”»]*)", chunk)
    return [*whole[1], whole[2], *re.findall(r"\.+|.", whole[3])] if whole else pattern.findall(chunk)


def read_text(
    paths: Paths, tagset: Tagset, known: Table, columns: Sequence[str] = (),
    options: ReadOptions | None = None, *, with_surface: bool = False,
) -> Sentences:  # fmt: skip
    """The words of some files in any format, tokenised where they need it. `with_surface` adds to the `extras` how
    they were written."""
    return concatenated(list(text_parts(paths, tagset, known, columns, options, with_surface=with_surface)))


def text_parts(
    paths: Paths, tagset: Tagset, known: Table, columns: Sequence[str] = (), options: ReadOptions | None = None, *,
    with_surface: bool = False,
) -> Iterator[Sentences]:  # fmt: skip
    def plan(file: CorpusFile, roles: Roles) -> tuple[Roles, bool]:
        return Roles(roles.word), needs_tokenising(file)

    def work(batch: Batch, planned: tuple[Roles, bool]) -> Sentences:
        roles, is_raw = planned
        batch = tokenised(batch, known) if is_raw else batch
        text = from_batch(batch, roles, columns)
        if not with_surface:
            return text
        surface, blank = surface_of(batch), constant("", len(batch))
        return replace(
            text, extras=text.extras | {name: surface.get(name, blank).take(batch.text_rows()) for name in SURFACE}
        )

    files = find_files(paths)
    yield from values_of(scan(files, Job(options or ReadOptions(), tagset, plan, work, needs_tags=False), "Reading"))
    files.announce()
