"""A run of sentences from one file: what every format gives and every command works on."""

from abc import ABC, abstractmethod
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import ClassVar, NamedTuple

import numpy as np

from tagsetc.common.errors import ReadError
from tagsetc.common.wording import listing
from tagsetc.corpus.columns import Column, Flags, Indices, constant
from tagsetc.corpus.edits import Change, Handle
from tagsetc.corpus.fields import Fields

# A tag, the names of what repeats it (`head`, or an attribute), and their values.
Repeated = tuple[str, tuple[str, ...], tuple[str, ...]]


class Malformed(NamedTuple):
    line: int
    reason: str
    text: str


class Fused(NamedTuple):
    """One written word that is `size` tokens, from `row` on, as Spanish *al* is *a* and *el*."""

    row: int
    size: int
    form: str


@dataclass
class Batch(ABC):
    """Token `i` is on the line `lines[i]`, and `starts` has the row at which each sentence starts.

    `is_virtual` marks the tokens that can carry a tag but are no part of the text, such as CoNLL-U's empty nodes.
    `malformed` has the lines that gave no token because they do not fit the format.
    """

    file: str
    fields: Fields
    first_line: int
    lines: Indices
    starts: Indices
    is_virtual: Flags | None = None
    malformed: list[Malformed] = field(default_factory=list)
    _whole: dict[str, Column[str]] = field(default_factory=dict, init=False)

    # Whether the fields are columns, which have numbers, and whether the format has a column for anything new.
    has_columns: ClassVar[bool] = False
    takes_columns: ClassVar[bool] = False
    # Whether the format has a way of its own to write a tag's features beside it.
    repeats_tags: ClassVar[bool] = False
    # Whether the rows are passages of running text; whether each is one utterance, however many sentences it seems to
    # have; and whether the file can take their tokens.
    holds_passages: ClassVar[bool] = False
    has_utterances: ClassVar[bool] = False
    takes_tokens: ClassVar[bool] = False

    def __len__(self) -> int:
        return len(self.lines)

    def column(self, name: str, rows: Indices | None = None) -> Column[str]:
        """A field, without the format's escapes. The field '' is empty."""
        if not name:
            return constant("", len(self if rows is None else rows))
        if rows is not None:
            return self._column(name, rows)
        if name not in self._whole:
            self._whole[name] = self._column(name, None)
        return self._whole[name]

    @abstractmethod
    def _column(self, name: str, rows: Indices | None) -> Column[str]: ...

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

    def sentence_ids(self, first_rows: Indices) -> list[str]:
        """The id of the sentence that starts at each row, or ''."""
        return [""] * len(first_rows)

    def token_ids(self, rows: Indices) -> list[str]:
        return [""] * len(rows)

    def comments(self) -> list[str] | None:
        """For each sentence the comment lines above it, apart from its id and its text."""
        return None

    def is_glued(self) -> Flags | None:
        """Which tokens have no space after them, if the file tells."""
        return None

    def fused(self) -> list[Fused]:
        return []

    def filled_fields(self) -> Sequence[str]:
        """The fields that may have something to keep in another format."""
        return self.fields.names

    def beyond_tokens(self) -> list[str]:
        """What the batch has that no column gives, and so no other format gets."""
        return []

    def repeated(self, name: str, keys: Sequence[str]) -> Sequence[Repeated]:
        """What repeats the tag in the field `name`, for each token or for none. `keys` are the tagset's attributes."""
        return ()

    def misread(self, word: str) -> list[Malformed]:
        """The lines that gave a token, and are surely not what was meant. `word` is the field with the words."""
        return []

    def all_malformed(self, word: str) -> list[Malformed]:
        return sorted([*self.malformed, *misread]) if (misread := self.misread(word)) else self.malformed

    def require_well_formed(self, word: str) -> None:
        for line, reason, _ in self.all_malformed(word)[:1]:
            raise ReadError(self.file, line, reason)

    @property
    @abstractmethod
    def handle(self) -> Handle: ...

    def passages(self) -> "Batch":
        """For a tokeniser: the same text with a passage in each row."""
        return self

    def handle_for(self, tokens: "Batch") -> Handle:
        """The handle of the tokens that were cut from this batch's passages."""
        return self.handle

    def note_changes(self, rows: Indices, notes: Mapping[str, Column[str]]) -> list[Change]:
        """The changes that add some named remarks to each of `rows`."""
        if not self.takes_columns:
            raise ReadError(self.file, 0, f"its format has no place for {listing(notes)}; choose another with --to")
        return [Change(name, rows, texts, was_free=name not in self.fields.names) for name, texts in notes.items()]

    def require_free(self, change: Change) -> None:
        for row in change.rows[self.column(change.field, change.rows).where(lambda text: text.strip("_"))[:1]]:
            reason = f"the field {change.field} is empty where the file starts, but not here, so it is not written over"
            raise ReadError(self.file, int(self.lines[row]), reason)
