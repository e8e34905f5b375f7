"""A run of sentences from one file: what every reader yields and every command works on."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from operator import itemgetter
from typing import ClassVar, NamedTuple

import numpy as np

from tagsetc.corpus.columns import Column, Flags, Indices, paired
from tagsetc.errors import ReadError
from tagsetc.wording import listing

UNTAGGED = ("", "_")


@dataclass(frozen=True)
class Fields:
    """The fields of a file. `tags` ranks those that may hold the tag, lowest first.

    A name such as `UPOS+FEATS` is two fields read as one, with a space between them.
    `is_named` is False where only the content can tell which field has the word or the lemma.
    """

    format: str
    names: tuple[str, ...]
    tags: Mapping[str, int]
    word: str = "word"
    lemma: str = ""
    is_named: bool = True

    @property
    def is_spreadsheet(self) -> bool:
        return self.format in ("tsv", "csv")

    @property
    def is_table(self) -> bool:
        """Whether the user, and not the format, decides what the columns are."""
        return self.is_spreadsheet or self.format in ("vertical", "mbt")


class Repeats(NamedTuple):
    """How to keep the fields that repeat a tag in step with it: the (lower-case) names of the attributes
    that may have such a field, and a function from a new tag to its head and its features."""

    keys: Sequence[str]
    of: Callable[[str], tuple[str, Mapping[str, str]]]


class Change(NamedTuple):
    """New texts for one field, one for each of `rows`. `title` heads a column that the file does not have yet."""

    field: str
    rows: Indices
    texts: Column[str]
    repeats: Repeats | None = None
    title: str = ""


@dataclass
class Batch(ABC):
    """`content` is the batch's part of the file, so the batches of a file add up to all of it.

    `starts` has the row at which each sentence starts. `is_virtual` marks the tokens that can carry a tag but
    are no part of the text: CoNLL-U's empty nodes and CGN's comments. `malformed` has (line, reason) pairs.
    """

    file: str
    fields: Fields
    data: bytes
    first_line: int
    lines: Indices
    starts: Indices
    is_virtual: Flags | None = None
    malformed: list[tuple[int, str]] = field(default_factory=list)
    _whole: dict[str, Column[str]] = field(default_factory=dict, init=False)
    has_numbered_fields: ClassVar[bool] = True

    def __len__(self) -> int:
        return len(self.lines)

    @property
    def content(self) -> bytes:
        return self.data

    def column(self, name: str, rows: Indices | None = None) -> Column[str]:
        if rows is not None:
            return self._joined_column(name, rows)
        if name not in self._whole:
            self._whole[name] = self._joined_column(name, None)
        return self._whole[name]

    def _joined_column(self, name: str, rows: Indices | None) -> Column[str]:
        if name in self.fields.names or "+" not in name:
            return self._column(name, rows)
        first, _, second = name.rpartition("+")
        both = paired(self.column(first, rows), self._column(second, rows))
        return both.map(lambda pair: pair[0] if pair[1] in UNTAGGED else " ".join(pair))

    def require_well_formed(self) -> None:
        if self.malformed:
            raise ReadError(self.file, *self.malformed[0])

    def text_rows(self) -> Indices:
        return np.arange(len(self)) if self.is_virtual is None else np.flatnonzero(~self.is_virtual)

    def text_bounds(self) -> Indices:
        """Where each sentence starts among `text_rows`, and then their number."""
        bounds = np.append(self.starts, len(self))
        return bounds if self.is_virtual is None else np.unique(np.searchsorted(self.text_rows(), bounds))

    def sentence_of(self, rows: Indices) -> tuple[Indices, Indices]:
        """For each row, the first row of its sentence and the row after the last."""
        index = np.searchsorted(self.starts, rows, side="right")
        return self.starts[index - 1], np.append(self.starts, len(self))[index]

    def rewritten(self, changes: Sequence[Change]) -> bytes:
        """`content` with the changes made, and every other byte as it was."""
        single = [part for change in changes if len(change.rows) for part in self._parts(change)]
        return self._rewritten(single) if single else self.content

    def _parts(self, change: Change) -> list[Change]:
        if change.field in self.fields.names or "+" not in change.field:
            return [change]
        *firsts, last = change.field.split("+")
        parts = change.texts.map(lambda text: (*text.split(" ", len(firsts)), *["_"] * len(firsts)))
        return [Change(name, change.rows, parts.map(itemgetter(index))) for index, name in enumerate([*firsts, last])]

    def note_changes(self, rows: Indices, notes: Mapping[str, Column[str]], first_column: int = 0) -> list[Change]:
        """The changes that add some named remarks to each of `rows`, in columns from `first_column` on."""
        raise ReadError(
            self.file, 0, f"{self.fields.format} has no place for {listing(notes)}; choose a format with --to"
        )

    def repeated(self, name: str, keys: Sequence[str]) -> Column[tuple[str | None, ...]] | None:
        """For each token: the field `name`, the head as it is repeated, and a value or None for each key."""
        return None

    @abstractmethod
    def sentence_id(self, first_row: int) -> str: ...

    @abstractmethod
    def _column(self, name: str, rows: Indices | None) -> Column[str]: ...

    @abstractmethod
    def _rewritten(self, changes: Sequence[Change]) -> bytes: ...
