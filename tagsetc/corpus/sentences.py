"""A corpus in memory, for the work that needs all of it at once."""

import unicodedata
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property, partial

import numpy as np

from tagsetc.common.errors import ReadError
from tagsetc.common.paths import Paths
from tagsetc.corpus.batch import Batch
from tagsetc.corpus.columns import Column, Flags, Indices, constant, intern, joined, ranges
from tagsetc.corpus.fields import UNTAGGED
from tagsetc.corpus.places import Place
from tagsetc.corpus.reading.folders import find_files
from tagsetc.corpus.reading.options import ReadOptions
from tagsetc.corpus.reading.roles import Roles, field_named
from tagsetc.corpus.reading.scanning import Job, roles_only, scan, values_of
from tagsetc.corpus.tokens import SENTENCE_ID, surface_of
from tagsetc.model.tagset import Tagset

composed = partial(unicodedata.normalize, "NFC")


@dataclass(frozen=True)
class Sentences:
    """The tokens of the text, without empty nodes. Sentence `i` has the rows from `bounds[i]` to `bounds[i + 1]`.

    A missing tag or lemma is ''. `extras` has further fields by name, and `roles` says how the first file was read.
    """

    words: Column[str]
    tags: Column[str]
    lemmas: Column[str]
    bounds: Indices
    files: Column[str]
    lines: Indices
    extras: dict[str, Column[str]] = field(default_factory=dict)
    roles: Roles = field(default_factory=Roles)

    def __len__(self) -> int:
        return len(self.words)

    @property
    def n_sentences(self) -> int:
        return len(self.bounds) - 1

    @cached_property
    def is_first(self) -> Flags:
        flags = np.zeros(len(self), bool)
        flags[self.bounds[:-1]] = True
        return flags

    @cached_property
    def sentence_numbers(self) -> Indices:
        return np.cumsum(self.is_first) - 1

    @property
    def is_tagged(self) -> Flags:
        return self.tags.array(bool, bool)

    def extra(self, name: str) -> Column[str]:
        return self.extras.get(name) or constant("", len(self))

    def place(self, row: int, reach: int = 4) -> Place:
        start, end = self.bounds[self.bounds.searchsorted(row, "right") - 1 :][:2]
        before = self.words.take(slice(max(start, row - reach), row)).tolist()
        after = self.words.take(slice(row + 1, min(end, row + reach + 1))).tolist()
        id_ = self.extras[SENTENCE_ID][row] if SENTENCE_ID in self.extras else ""
        return Place(self.files[row], int(self.lines[row]), self.words[row], id_, " ".join(before), " ".join(after))

    def take(self, rows: Indices) -> "Sentences":
        """The tokens at `rows`. Those of one sentence must be next to each other."""
        bounds = np.append(np.flatnonzero(np.diff(self.sentence_numbers[rows], prepend=-1)), len(rows))
        words, tags, lemmas, files = (column.take(rows) for column in (self.words, self.tags, self.lemmas, self.files))
        extras = {name: column.take(rows) for name, column in self.extras.items()}
        return Sentences(words, tags, lemmas, bounds, files, self.lines[rows], extras, self.roles)

    def compacted(self) -> "Sentences":
        """Its columns have only the values that occur."""
        extras = {name: column.compacted() for name, column in self.extras.items()}
        return replace(
            self,
            words=self.words.compacted(),
            tags=self.tags.compacted(),
            lemmas=self.lemmas.compacted(),
            extras=extras,
        )

    def rows_of(self, sentences: Indices) -> Indices:
        return ranges(self.bounds[sentences], np.diff(self.bounds)[sentences])


def from_words(sentences: Iterable[Sequence[str]]) -> Sentences:
    rows = [sentence for sentence in sentences if sentence]
    words = intern(word for sentence in rows for word in sentence).map(composed)
    bounds = np.cumsum([0, *map(len, rows)])
    blank = constant("", len(words))
    return Sentences(words, blank, blank, bounds, blank, np.arange(len(words)))


def from_batch(
    batch: Batch, roles: Roles, extras: Sequence[str] = (), surface: Sequence[str] = (), *, skip_malformed: bool = False
) -> Sentences:
    """`extras` are further fields, and `surface` some of the columns that say how the text was written."""
    if not skip_malformed:
        batch.require_well_formed(roles.word)
    if roles.has_passages:
        raise ReadError(batch.file, 0, f"the field {roles.word} has running text, and not a word in each place")
    if not roles.word:
        raise ReadError(batch.file, 0, "this file has tags and no words; if it has words, name the --word-column")

    def tidy(column: Column[str]) -> Column[str]:
        return column.map(lambda text: "" if text in UNTAGGED else composed(text))

    words = batch.column(roles.word)
    if not all(map(partial(unicodedata.is_normalized, "NFC"), words.values)):
        words = words.map(composed)
    written = surface_of(batch, surface)
    further = {name: written.get(name) or constant("", len(batch)) for name in surface}
    whole = Sentences(
        words,
        tidy(roles.tags(batch)),
        tidy(batch.column(roles.lemma)),
        np.append(batch.starts, len(batch)),
        constant(batch.file, len(batch)),
        batch.lines,
        further | {name: tidy(batch.column(field_named(batch, name))) for name in extras},
        roles,
    )
    return whole if batch.is_virtual is None else whole.take(batch.text_rows())


def concatenated(parts: Sequence[Sentences]) -> Sentences:
    parts = [part for part in parts if len(part)] or [from_words([])]
    offsets = np.cumsum([0, *map(len, parts)])
    return replace(
        parts[0],
        **{name: joined([getattr(part, name) for part in parts]) for name in ("words", "tags", "lemmas", "files")},  # type: ignore[arg-type]
        bounds=np.concatenate(
            [*(part.bounds[:-1] + offset for part, offset in zip(parts, offsets, strict=False)), offsets[-1:]]
        ),
        lines=np.concatenate([part.lines for part in parts]),
        extras={name: joined([part.extra(name) for part in parts]) for name in parts[0].extras},
    )


def read_sentences(
    paths: Paths,
    tagset: Tagset | None = None,
    options: ReadOptions | None = None,
    extras: Sequence[str] = (),
    surface: Sequence[str] = (),
    *,
    skip_malformed: bool = False,
    needs_tags: bool = True,
) -> Sentences:
    """Reads files and folders whole. With a tagset, the legal tags are all given in the first file's notation."""
    files, work = find_files(paths), partial(from_batch, extras=extras, surface=surface, skip_malformed=skip_malformed)
    job = Job(options or ReadOptions(), tagset, roles_only, work, needs_tags)
    parts = [part for part in values_of(scan(files, job, "Reading")) if len(part)]
    files.announce()
    for index, part in enumerate(parts):
        if tagset and part.roles.notation not in ("", parts[0].roles.notation):
            respell = partial(respelt, tagset, part.roles.notation, parts[0].roles.notation or None)
            parts[index] = replace(part, tags=part.tags.map(respell))
    return concatenated(parts)


def respelt(tagset: Tagset, old: str | None, new: str | None, text: str) -> str:
    """`text` in another notation, or as it is if it is not legal or cannot be written in that."""
    source, target = tagset.notation(old), tagset.notation(new)
    return text if source is target else target.spell(source.judge(text)) or text
