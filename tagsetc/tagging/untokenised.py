"""Cuts ordinary text into sentences and words, with NLTK's Punkt and its language-neutral word tokeniser."""

import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace

import numpy as np

from tagsetc.corpus.batch import Batch
from tagsetc.corpus.columns import Column
from tagsetc.corpus.reader import ReadOptions
from tagsetc.corpus.roles import Roles, choose_roles
from tagsetc.corpus.scanning import Job, scan, values_of
from tagsetc.corpus.sentences import Sentences, concatenated, from_batch, from_words
from tagsetc.corpus.streams import find_files
from tagsetc.output import PathLike
from tagsetc.tagging.hashing import Spellings, Table

_ATTACHED = re.compile(r"\w\w[.,;:!?)]+$")
_INITIALS = re.compile(r"(?:[^\W\d_]\.)+")


def needs_tokenising(batch: Batch) -> bool:
    """Whether plain text has its punctuation attached to words more often than standing alone."""
    if batch.fields.format != "text":
        return False
    words = batch.column("word", np.arange(min(len(batch), 5000))).counts()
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


def tokenised(batch: Batch, known: Table) -> Sentences:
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
    sentences, lines = [], []
    for line, paragraph in _paragraphs(batch.content.decode("utf-8-sig").split("\n")):
        for sentence in splitter.tokenize(paragraph):
            sentences.append([word for chunk in sentence.split() for word in _words(chunk, short, pattern)])
            lines += [batch.first_line + line] * len(sentences[-1])
    text = from_words(sentences)
    return replace(text, files=Column([batch.file], text.files.codes), lines=np.array(lines, np.int64))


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


def sentences_of(batch: Batch, roles: Roles, known: Table, columns: Sequence[str], *, is_raw: bool) -> Sentences:
    return tokenised(batch, known) if is_raw else from_batch(batch, roles, columns)


def read_text(
    paths: Iterable[PathLike], known: Table, columns: Sequence[str] = (), options: ReadOptions | None = None
) -> Sentences:
    """The words of some files in any format, tokenised where they need it."""
    chosen = options or ReadOptions()

    def plan(batch: Batch) -> tuple[Roles, bool]:
        return choose_roles(batch, None, chosen), needs_tokenising(batch)

    def work(batch: Batch, planned: tuple[Roles, bool]) -> Sentences:
        return sentences_of(batch, planned[0], known, columns, is_raw=planned[1])

    return concatenated(list(values_of(scan(find_files(paths)[0], Job(chosen, plan, work), "Reading"))))
