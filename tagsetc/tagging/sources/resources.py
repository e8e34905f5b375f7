"""Reads a lexicon or a corpus that is a source."""

from collections.abc import Collection
from dataclasses import dataclass, replace
from functools import cached_property, partial

import numpy as np

from tagsetc.common.errors import InputError
from tagsetc.compiler.driver import load
from tagsetc.corpus.columns import Column, intern, ranges
from tagsetc.corpus.sentences import Sentences
from tagsetc.model.tagset import Tagset
from tagsetc.tagging.sources.cache import fingerprint
from tagsetc.tagging.sources.own_tags import as_labels, own_notation
from tagsetc.tagging.sources.reading import read_source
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


def read_lexicon(name: str, path: str, spec: str, tagset: Tagset, words: Collection[str]) -> Resource:
    """One of the model's own tags gets an entry for each alternative."""
    entries = read_source(path, tagset, None, words, needs_tags=False)
    if entries.roles.layer is None:
        entries = replace(entries, tags=Column(["listed"], 0 * entries.words.codes))
    entries = _tagged(entries, path)
    if not (notation := _notation(name, spec, tagset, entries)):
        return Resource(name, entries, has_labels=False)
    labels = [as_labels(tagset, notation, text) or [text] for text in entries.tags.values]
    sizes, all_labels = np.array(list(map(len, labels))), intern(label for own in labels for label in own)
    own_sizes = sizes[entries.tags.codes]
    rows = np.arange(len(entries)).repeat(own_sizes)
    places = ranges((np.cumsum(sizes) - sizes)[entries.tags.codes], own_sizes)
    return Resource(name, replace(entries.take(rows), tags=all_labels.take(places)), has_labels=True)


def read_corpus(name: str, path: str, spec: str, tagset: Tagset, words: Collection[str]) -> Resource:
    tokens = _tagged(read_source(path, tagset, load(spec) if spec else None, words, needs_tags=True), path)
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


def _tagged(text: Sentences, path: str) -> Sentences:
    rows = np.flatnonzero(text.is_tagged)
    if not len(rows):
        raise InputError(f"{path} has no tagged words, so it cannot be a source")
    text = text if len(rows) == len(text) else text.take(rows)
    return replace(text, tags=text.tags.compacted())
