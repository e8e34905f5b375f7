"""New texts for a field, and the handle through which a batch's part of a file takes them."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from tagsetc.corpus.columns import Column, Indices, joined
from tagsetc.corpus.spans import splice


class Repeats(NamedTuple):
    """How to keep the fields that repeat a tag in step with it. `keys` are the (lower-case) attributes that may have
    such a field, and `of` gives a tag's head and features. With `are_wanted`, a token that lacks them gets them."""

    keys: Sequence[str]
    of: Callable[[str], tuple[str, Mapping[str, str]]]
    are_wanted: bool = False


class Change(NamedTuple):
    """New texts for one field, one for each of `rows`; '' empties it. The file need not have the field yet.

    `old` says which member to replace in a field that is a list. A field that `was_free` where the file starts must
    not have anything further on. A change that `is_repair` leaves the meaning of a tag as it is.
    """

    field: str
    rows: Indices
    texts: Column[str]
    repeats: Repeats | None = None
    old: Column[str] | None = None
    was_free: bool = False
    is_repair: bool = False


class Handle(ABC):
    """A batch's part of a file. The parts of all its batches add up to the file."""

    @property
    @abstractmethod
    def content(self) -> bytes: ...

    def readable(self, content: bytes) -> bytes:
        """`content`, or an edited one, as lines that people can compare."""
        return content

    @abstractmethod
    def edited(self, changes: Sequence[Change]) -> bytes:
        """`content` with the changes made. Each batch of a file must be given changes to the same fields, even if
        they have no rows, since a new field may need a title or a declaration."""


class Patch(NamedTuple):
    """The bytes that replace some spans."""

    starts: Indices
    ends: Indices
    texts: Column[bytes]


@dataclass(frozen=True)
class Splicer(Handle):
    """For formats whose fields are spans of the file: every other byte stays as it was."""

    data: bytes
    size: int
    patches: Callable[[Sequence[Change]], Sequence[Patch]]

    @property
    def content(self) -> bytes:
        return self.data[: self.size]

    def edited(self, changes: Sequence[Change]) -> bytes:
        patches = [patch for patch in self.patches(changes) if len(patch.starts)]
        if not patches:
            return self.content
        starts, ends, texts = zip(*patches, strict=True)
        return splice(memoryview(self.data)[: self.size], np.concatenate(starts), np.concatenate(ends), joined(texts))
