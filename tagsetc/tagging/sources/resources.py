"""Reads a lexicon or a corpus that is a source."""

from contextlib import suppress
from dataclasses import dataclass, replace
from functools import cached_property, partial

import numpy as np

from tagsetc.compiler.driver import load
from tagsetc.corpus.columns import Column, intern
from tagsetc.corpus.reading.choosing import choose_roles
from tagsetc.corpus.reading.files import CorpusFile
from tagsetc.corpus.reading.folders import find_files
from tagsetc.corpus.reading.options import ReadOptions
from tagsetc.corpus.sentences import Sentences, read_sentences
from tagsetc.errors import InputError, ReadError
from tagsetc.model.tagset import Tagset
from tagsetc.paths import STANDARD_STREAM
from tagsetc.tagging.sources.cache import fingerprint
from tagsetc.tagging.sources.own_tags import as_labels, own_notation
from tagsetc.tagging.text import Text

_MOST_TAGS = 5000


@dataclass(frozen=True)
class Resource:
    """Its tagged entries or tokens. If it `has_labels`, its legal tags are in the model's main notation."""

    name: str
    entries: Sentences
    has_labels: bool

    @cached_property
    def text(self) -> Text:
        return Text.of(self.entries)

    @cached_property
    def has_lemmas(self) -> bool:
        return any(self.entries.lemmas.counts())

    @cached_property
    def digest(self) -> str:
        columns = (self.entries.words, self.entries.tags, self.entries.lemmas)
        parts = (part for column in columns for part in ("\n".join(column.values), column.codes.tobytes()))
        return fingerprint([self.name, str(self.has_labels), self.entries.bounds.tobytes(), *parts])


def read_lexicon(name: str, path: str, spec: str, tagset: Tagset) -> Resource:
    """One of the model's own tags gets an entry for each alternative."""
    # A stray category must not decide which column is read, so another spec does not help to find it.
    entries = read_sentences([path], tagset if _shows_tags(path, tagset) else None, needs_tags=False)
    if entries.roles.layer is None:
        entries = replace(entries, tags=Column(["listed"], 0 * entries.words.codes))
    entries = _tagged(entries, path)
    if not (notation := _notation(name, spec, tagset, entries)):
        return Resource(name, entries, has_labels=False)
    labels = [as_labels(tagset, notation, text) or [text] for text in entries.tags.values]
    sizes, all_labels = np.array(list(map(len, labels))), intern(label for own in labels for label in own)
    own_sizes = sizes[entries.tags.codes]
    rows = np.arange(len(entries)).repeat(own_sizes)
    places = np.arange(len(rows)) + (np.cumsum(sizes)[entries.tags.codes] - np.cumsum(own_sizes))[rows]
    return Resource(name, replace(entries.take(rows), tags=all_labels.take(places)), has_labels=True)


def read_corpus(name: str, path: str, spec: str, tagset: Tagset) -> Resource:
    expected = load(spec) if spec else tagset if _shows_tags(path, tagset) else None
    tokens = _tagged(read_sentences([path], expected), path)
    if len(tokens.tags.values) > _MOST_TAGS:
        limit = f"more than the limit of {_MOST_TAGS:,} different tags"
        raise InputError(f"the column {tokens.roles.tag} of {path} has {limit}")
    if notation := _notation(name, spec, tagset, tokens):
        tokens = replace(tokens, tags=tokens.tags.map(partial(_first_label, tagset, notation)))
    return Resource(name, tokens, bool(notation))


def _first_label(tagset: Tagset, notation: str, text: str) -> str:
    return next(iter(as_labels(tagset, notation, text)), text)


def _notation(name: str, spec: str, tagset: Tagset, entries: Sentences) -> str:
    is_other = spec and load(spec).sources != tagset.sources
    return "" if is_other else own_notation(tagset, name, entries.tags.counts())


def _shows_tags(path: str, tagset: Tagset) -> bool:
    """Whether some field has the tags of the tagset, where the first file starts."""
    for name in list(find_files([path]).sizes)[:1] if path != STANDARD_STREAM else ():
        with suppress(ReadError):
            options = ReadOptions()
            return choose_roles(CorpusFile(name, options, tagset), tagset, options, needs_tags=False).holds_tags
    return False


def _tagged(text: Sentences, path: str) -> Sentences:
    rows = np.flatnonzero(text.is_tagged)
    if not len(rows):
        raise InputError(f"{path} has no tagged words, so it cannot be a source")
    text = text if len(rows) == len(text) else text.take(rows)
    return replace(text, tags=text.tags.compacted())
