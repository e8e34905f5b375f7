"""Reads a file that is a source. No option says how, so the sample shows which column has the words."""

from collections.abc import Collection, Iterator
from contextlib import contextmanager, suppress
from dataclasses import replace

from tagsetc.common import progress
from tagsetc.common.errors import ReadError
from tagsetc.common.paths import STANDARD_STREAM
from tagsetc.corpus.reading.choosing import choose_roles
from tagsetc.corpus.reading.files import CorpusFile
from tagsetc.corpus.reading.folders import find_files
from tagsetc.corpus.reading.options import ReadOptions
from tagsetc.corpus.reading.samples import features_after, first_tokens
from tagsetc.corpus.sentences import Sentences, read_sentences
from tagsetc.model.tagset import Tagset
from tagsetc.tagging.sources.treetagger import is_treetagger_lexicon, read_treetagger_lexicon

# Another column must have so many times more of the sample's words to be taken for the words.
_CLEARLY_MORE = 1.2
_FEWEST_WORDS = 10


@contextmanager
def without_options() -> Iterator[None]:
    try:
        yield
    except ReadError as error:
        if " --" not in error.reason:
            raise
        advice = "That option is for the sample alone: save a source in UTF-8, and name its columns in a first line"
        raise ReadError(error.file, error.line, f"{error.reason}. {advice}") from None


def read_source(
    path: str, own: Tagset, stated: Tagset | None, words: Collection[str], *, needs_tags: bool
) -> Sentences:
    """`own` is the model's tagset, and `words` are the sample's. A stray tag must not decide which column is read, so
    `own` helps only if some column has its tags."""
    tagset, options = stated, ReadOptions()
    files = [] if path == STANDARD_STREAM else list(find_files(path).sizes)
    first = None
    with suppress(ReadError):
        first = CorpusFile(files[0], options, stated or own) if files else None
    if first and not files[1:] and not needs_tags and is_treetagger_lexicon(first.head):
        progress.notify(f"Read {first.name} as a lexicon of TreeTagger's.")
        return read_treetagger_lexicon(first.name)
    if first:
        with suppress(ReadError):
            if not stated and choose_roles(first, own, options, needs_tags=False).holds_tags:
                tagset = own
        with suppress(ReadError):
            options = _columns(first, tagset, words) if len(files) == 1 else options
    return read_sentences(path, tagset, options, needs_tags=needs_tags)


def _columns(file: CorpusFile, tagset: Tagset | None, words: Collection[str]) -> ReadOptions:
    """Many lexicons have the lemma first, and UD's features in a column after the part of speech."""
    options = ReadOptions()
    roles = choose_roles(file, tagset, options, needs_tags=False)
    fields, sample = file.first_batch().fields, first_tokens(file)
    if fields.named_by == "format" or not roles.layer:
        return options
    tag = roles.tag
    if fields.named_by == "position":
        n_known = {column: len(set(sample.texts(column)).intersection(words)) for column in fields.names}
        best = max(n_known, key=n_known.__getitem__)
        if n_known[best] >= max(_FEWEST_WORDS, _CLEARLY_MORE * n_known[roles.word]):
            others = [column for column in (tag, *fields.names) if column not in (best, roles.word)]
            tag = others[0] if others else roles.word
            options = ReadOptions(column=tag, word_column=best, lemma_column=roles.word if others else "")
    if not roles.holds_tags and (features := features_after(sample, tag, fields.names)):
        options = replace(options, column=f"{tag}+{features}")
    return options
