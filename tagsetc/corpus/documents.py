"""One corpus file as people correct it: its tokens, their addresses, and the places of their tags and lemmas."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property, lru_cache, partial

import numpy as np

from tagsetc.common import progress
from tagsetc.common.errors import ReadError
from tagsetc.common.output import Output
from tagsetc.common.paths import PathLike
from tagsetc.common.processes import forked_workers, n_cores
from tagsetc.corpus.addresses import Addresses, sentence_keys
from tagsetc.corpus.batch import Batch
from tagsetc.corpus.columns import Column, Indices, intern
from tagsetc.corpus.edits import Change
from tagsetc.corpus.errors import ColumnError, NoCorpusError, UntokenisedError
from tagsetc.corpus.reading.choosing import choose_roles
from tagsetc.corpus.reading.files import CorpusFile
from tagsetc.corpus.reading.folders import Reading
from tagsetc.corpus.reading.layers import Layer
from tagsetc.corpus.reading.options import ReadOptions
from tagsetc.corpus.reading.roles import Roles
from tagsetc.corpus.sentences import Sentences, concatenated, from_batch, respelt
from tagsetc.corpus.tokens import FUSED, SPACE_AFTER
from tagsetc.corpus.writing.outputs import corpus_writer
from tagsetc.corpus.writing.placing import without_other_tags
from tagsetc.corpus.writing.retagging import Retagging, Written, plan_retagging
from tagsetc.model.tagset import Tagset

# The columns that make a table a sheet.
ORIGIN, CHECKED = "origin", "checked"
_SURFACE = (SPACE_AFTER, FUSED)
_FILES_AT_ONCE = 50


@dataclass(frozen=True)
class Document:
    """The legal tags of `text` are in the main notation, and its sentences have the `keys`."""

    text: Sentences
    keys: Indices
    reading: Reading
    takes_lemmas: bool

    @cached_property
    def addresses(self) -> Addresses:
        return Addresses("", self.text.words, self.text.bounds, self.keys)


@dataclass(frozen=True)
class Corrections:
    """New tags, in the main notation, and new lemmas, by the rows of a document."""

    tags: Mapping[int, str] = field(default_factory=dict)
    lemmas: Mapping[int, str] = field(default_factory=dict)


@dataclass(frozen=True)
class Opener:
    """How a file is read, under any name. `columns` are further fields. The tags of an `earlier` version of the spec
    are the tagset's too."""

    tagset: Tagset
    options: ReadOptions
    columns: Sequence[str] = ()
    earlier: Tagset | None = None

    @property
    def extras(self) -> list[str]:
        """What a document has besides words, tags and lemmas."""
        return [*_SURFACE, *self.columns]

    def open(self, name: str, *, is_whole: bool = False) -> tuple[CorpusFile, Retagging]:
        file = CorpusFile(name, self.options, self.tagset, is_whole=is_whole)
        roles = choose_roles(file, self.tagset, file.options, needs_tags=False)
        if roles.has_passages or not file.format.has_words or not roles.word:
            reason = "this text is not cut into words yet, so it cannot take tags; 'tagsetc tag' makes a file that can"
            raise UntokenisedError(name, 0, reason)
        if ORIGIN in file.first_batch().fields.names and CHECKED in file.first_batch().fields.names:
            raise NoCorpusError(name, 0, "this is a sheet from 'tagsetc select'")
        if roles.layer is None and file.format.has_place_for_each_tagset:
            # Where several places might hold the tags, this asks which.
            choose_roles(file, self.tagset, file.options)
        roles = self._under_earlier(file, roles) or without_other_tags(
            file, roles, keeps_tags=True, sources=tuple(self.columns), changes_format=False
        )
        notation = roles.notation or file.options.notation or self.tagset.notation().name
        return file, plan_retagging(file, roles, self.tagset, notation, None)

    def _under_earlier(self, file: CorpusFile, roles: Roles) -> Roles | None:
        """UD's tags have other places than the rest, so neither kind is a revision of the other."""
        if roles.holds_tags or self.earlier is None:
            return None
        if self.earlier.notation().spans_fields != self.tagset.notation().spans_fields:
            return None
        old = choose_roles(file, self.earlier, replace(file.options, notation=""), needs_tags=False)
        if not old.holds_tags or old.layer is None:
            return None
        notation = old.notation if old.notation in self.tagset.notations else self.tagset.notation().name
        return Roles(old.word, old.lemma, Layer(old.layer.fields, self.tagset, notation), is_named=True)

    def read(self, name: str) -> Document:
        file, retagging = self.open(name)
        roles, first = retagging.roles, file.first_batch()
        text = concatenated([from_batch(batch, roles, self.columns, _SURFACE) for batch in file.batches()])
        text = replace(text, tags=text.tags.map(partial(_as_read, self.tagset, roles.notation or None)))
        layer = retagging.layer
        reading = Reading(file.format.name, str(layer), layer.notation_name, roles.word, roles.lemma, (), file.encoding)
        return Document(text, sentence_keys(text.words, text.bounds), reading, bool(roles.lemma or first.takes_columns))

    def read_each(self, names: Sequence[str]) -> Iterator[Document | ReadError]:
        """Many are read in several processes."""
        with forked_workers(min(n_cores(), len(names) // _FILES_AT_ONCE)) as executor:
            each = partial(executor.map, chunksize=_FILES_AT_ONCE) if executor else map
            for done, (document, notices) in enumerate(each(self._read_with_notices, names), 1):
                for notice in notices:
                    progress.notify(notice)
                progress.report("Reading", done, len(names))
                yield document

    def _read_with_notices(self, name: str) -> tuple[Document | ReadError, list[str]]:
        notices: list[str] = []
        try:
            with progress.listening(notices.append):
                return self.read(name), notices
        except ReadError as error:
            return error, notices

    def correct(self, name: str, document: Document, corrections: Corrections, target: PathLike) -> None:
        """Writes the file `name`, which is the `document`, to `target` with the corrections."""
        file, retagging = self.open(name)
        spell = partial(respelt, self.tagset, None, retagging.layer.notation_name)
        tags, lemmas = _Pending(corrections.tags), _Pending(corrections.lemmas)
        with corpus_writer(Output(target, force=True), document.reading) as write:
            for batch in file.batches():
                changes: list[Change] = []
                rows, texts = tags.of(batch)
                # A table's new column for lemmas comes after that for tags.
                if corrections.tags or batch.takes_columns:
                    own = retagging.tag_changes(batch, rows, texts.map(spell).map(str.rstrip))
                    changes += _credited(own, document.text.tags)
                if corrections.lemmas:
                    own = _lemma_changes(batch, retagging.roles, *lemmas.of(batch))
                    changes += _credited(own, document.text.lemmas)
                write(Written(batch.handle.edited(changes)))


@lru_cache(1 << 16)
def _as_read(tagset: Tagset, notation: str | None, text: str) -> str:
    """In the main notation. One in another than its file's is a mistake, and stays one by a space at its end."""
    return (
        f"{text} "
        if tagset.judge(text) and not tagset.notation(notation).judge(text)
        else respelt(tagset, notation, None, text)
    )


class _Pending:
    """Hands out the texts for one batch after the other."""

    def __init__(self, texts: Mapping[int, str]) -> None:
        self.rows = np.array(sorted(texts), np.int64)
        self.texts, self.n_done = intern(texts[row] for row in self.rows.tolist()), 0

    def of(self, batch: Batch) -> tuple[Indices, Column[str]]:
        rows = batch.text_rows()
        own = slice(*self.rows.searchsorted([self.n_done, self.n_done + len(rows)]))
        self.n_done += len(rows)
        return rows[self.rows[own] - self.n_done + len(rows)], self.texts.take(own).compacted()


def _lemma_changes(batch: Batch, roles: Roles, rows: Indices, lemmas: Column[str]) -> list[Change]:
    if roles.lemma:
        return [Change(roles.lemma, rows, lemmas)]
    if not batch.takes_columns:
        raise ColumnError(batch.file, 0, "this file has no place for lemmas")
    return batch.note_changes(rows, {"lemma": lemmas})


def _credited(changes: Sequence[Change], present: Column[str]) -> Iterator[Change]:
    """A person's correction is not tagsetc's work. Only a layer that is new to the file needs declaring."""
    is_there = any(present.counts())
    return (change._replace(is_repair=is_there) for change in changes)
