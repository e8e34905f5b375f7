"""Reads text, and tokenises it where it needs that."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence

import numpy as np

from tagsetc.common.paths import Paths
from tagsetc.corpus.batch import Batch
from tagsetc.corpus.formats.text import STOPS
from tagsetc.corpus.passages import Cuts, cut_batch
from tagsetc.corpus.reading.files import CorpusFile
from tagsetc.corpus.reading.folders import find_files
from tagsetc.corpus.reading.options import ReadOptions
from tagsetc.corpus.reading.roles import Roles
from tagsetc.corpus.reading.samples import first_tokens
from tagsetc.corpus.reading.scanning import Job, scan, values_of
from tagsetc.corpus.sentences import Sentences, concatenated, from_batch
from tagsetc.corpus.tokens import SURFACE
from tagsetc.model.tagset import Tagset
from tagsetc.tagging.tokenising.tokeniser import Tokeniser

_JUDGED_WORDS = 5000
# Clauses end in these, and in the stops.
_ATTACHED = re.compile(rf"[^\W\d_]\S(?:[,;:)،{''.join(STOPS)}])+$|[。，！？、]\w|\d\d[.,;:!?)]+$")


def needs_tokenising(file: CorpusFile, roles: Roles) -> bool:
    """Plain text does if its punctuation is attached to words more often than it stands alone."""
    if roles.has_passages or file.format.has_words:
        return roles.has_passages
    words = Counter(first_tokens(file, _JUDGED_WORDS).texts("word"))
    return sum(n for word, n in words.items() if _ATTACHED.search(word)) > sum(
        n for word, n in words.items() if not any(map(str.isalnum, word))
    )


def _at_spaces(text: str) -> Cuts:
    starts, ends = np.array([word.span() for word in re.finditer(r"\S+", text)], np.int64).reshape(-1, 2).T
    lines = np.searchsorted([match.start() for match in re.finditer("\n", text)], starts)
    return Cuts(starts, ends, np.diff(lines, append=-1) != 0, np.zeros(len(lines), bool))


def tokenised(batch: Batch, word_field: str, tokeniser: Tokeniser | None) -> Batch:
    """Without a tokeniser, passages are cut at their spaces."""
    return cut_batch(batch, word_field, tokeniser.cut if tokeniser else _at_spaces)


def read_text(
    paths: Paths, tagset: Tagset | None, tokeniser: Tokeniser, columns: Sequence[str] = (),
    options: ReadOptions | None = None, *, with_surface: bool = False,
) -> Sentences:  # fmt: skip
    """The words of some files in any format, tokenised where they need it. `with_surface` adds to the `extras` how
    they were written."""
    return concatenated(list(text_parts(paths, tagset, tokeniser, columns, options, with_surface=with_surface)))


def text_parts(
    paths: Paths, tagset: Tagset | None, tokeniser: Tokeniser, columns: Sequence[str] = (),
    options: ReadOptions | None = None, *, with_surface: bool = False,
) -> Iterator[Sentences]:  # fmt: skip
    def plan(file: CorpusFile, roles: Roles) -> tuple[Roles, bool]:
        return Roles(roles.word), needs_tokenising(file, roles)

    def work(batch: Batch, planned: tuple[Roles, bool]) -> Sentences:
        roles, is_raw = planned
        batch = tokenised(batch, roles.word, tokeniser) if is_raw else batch
        return from_batch(batch, roles, columns, SURFACE if with_surface else ())

    files = find_files(paths)
    yield from values_of(scan(files, Job(options or ReadOptions(), tagset, plan, work, needs_tags=False), "Reading"))
    files.announce()
