"""Reads a file that is a source. No option says how, so the sample shows which column has the words."""

from collections.abc import Collection, Iterator
from contextlib import contextmanager, suppress
from dataclasses import replace

from tagsetc.corpus.reading.choosing import choose_roles
from tagsetc.corpus.reading.files import CorpusFile
from tagsetc.corpus.reading.folders import find_files
from tagsetc.corpus.reading.options import ReadOptions
from tagsetc.corpus.reading.roles import Roles
from tagsetc.corpus.reading.samples import first_tokens, has_features
from tagsetc.corpus.sentences import Sentences, read_sentences
from tagsetc.errors import ReadError
from tagsetc.model.tagset import Tagset
from tagsetc.paths import STANDARD_STREAM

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
    if files:
        with suppress(ReadError):
            if not stated and _roles(files[0], own, options)[1].holds_tags:
                tagset = own
        with suppress(ReadError):
            options = _columns(files[0], tagset, words) if len(files) == 1 else options
    return read_sentences(path, tagset, options, needs_tags=needs_tags)


def _roles(name: str, tagset: Tagset | None, options: ReadOptions) -> tuple[CorpusFile, Roles]:
    file = CorpusFile(name, options, tagset)
    return file, choose_roles(file, tagset, options, needs_tags=False)


def _columns(name: str, tagset: Tagset | None, words: Collection[str]) -> ReadOptions:
    """Many lexicons have the lemma first, and UD's features in a column after the part of speech."""
    file, roles = _roles(name, tagset, options := ReadOptions())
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
    for following in fields.names[fields.names.index(tag) + 1 :][:1] if tag in fields.names else ():
        if has_features(sample.texts(following)):
            options = replace(options, column=f"{tag}+{following}")
    return options
