"""Repairs the tags that have a single sure answer, and changes no other byte."""

import os
from collections.abc import Callable, Iterator
from contextlib import ExitStack
from dataclasses import dataclass
from functools import lru_cache, partial
from typing import NamedTuple

from tagsetc.common.errors import ReadError, TagsetcError
from tagsetc.common.output import Output
from tagsetc.corpus.batch import Batch
from tagsetc.corpus.columns import Column, Indices
from tagsetc.corpus.differences import changed_lines
from tagsetc.corpus.fields import UNTAGGED
from tagsetc.corpus.reading.folders import Reading
from tagsetc.corpus.reading.layers import Layer
from tagsetc.corpus.reading.roles import Roles
from tagsetc.corpus.writing.outputs import corpus_writer
from tagsetc.corpus.writing.repeats import repeats_in
from tagsetc.corpus.writing.retagging import Written
from tagsetc.model.diagnosis import diagnose
from tagsetc.model.tagset import Tagset


@dataclass(frozen=True)
class Repair:
    """What one file needs: how many tags change, how many problems are left, and a unified diff."""

    file: str
    n_repaired: int
    n_left: int
    diff: str
    error: ReadError | None = None
    encoding: str = ""

    @property
    def patch(self) -> bytes:
        """The diff in the file's own encoding, as `patch` needs it. That program reads no UTF-16."""
        header, mark, hunks = self.diff.partition("\n@@")
        encoding = self.encoding if self.encoding and mark.encode(self.encoding) == mark.encode() else "utf-8"
        return os.fsencode(header) + (mark + hunks).encode(encoding, "xmlcharrefreplace")


class Repaired(NamedTuple):
    """One batch. `content` is only kept if it is to be written."""

    n_tags: int = 0
    hunks: str = ""
    content: bytes = b""


@lru_cache(maxsize=100_000)
def _repair(tagset: Tagset, notation_name: str, text: str) -> str:
    notation = tagset.notation(notation_name)
    return "" if text in UNTAGGED or notation.judge(text) else diagnose(tagset, text, notation).repair or ""


def is_known_to_hold_tags(tagset: Tagset, roles: Roles) -> bool:
    """A word such as `in` is one repair away from a tag, so only a repair of more than letters shows anything."""
    if roles.is_named or roles.holds_tags or roles.fit is None:
        return roles.layer is not None
    counts = roles.fit.counts
    n_near = sum(n for text, n in counts.items() if not text.isalnum() and _repair(tagset, roles.notation, text))
    return (roles.fit.n_legal + n_near) * 2 > sum(counts.values())


def sure_repairs(tagset: Tagset, layer: Layer, tags: Column[str]) -> tuple[Indices, Column[str]]:
    """The rows that can be repaired, and their new tags."""
    repairs = tags.map(partial(_repair, tagset, layer.notation_name))
    rows = repairs.where(bool)
    return rows, repairs.take(rows)


def repaired(batch: Batch, layer: Layer, rows: Indices, tags: Column[str], *, keeps_content: bool) -> Repaired:
    handle = batch.handle
    if not len(rows):
        return Repaired(content=handle.content if keeps_content else b"")
    content = handle.edited(layer.changes(batch, rows, tags, repeats_in(layer.notation), is_repair=True))
    hunks = "".join(_hunks(handle.readable(handle.content), handle.readable(content), batch.first_line))
    return Repaired(len(rows), hunks, content if keeps_content else b"")


def _hunks(old: bytes, new: bytes, first_line: int) -> Iterator[str]:
    before, after = old.split(b"\n"), new.split(b"\n")
    for start, end, new_start, new_end in changed_lines(before, after):
        yield f"@@ -{first_line + start},{end - start} +{first_line + new_start},{new_end - new_start} @@\n"
        for sign, lines, rows in (("-", before, range(start, end)), ("+", after, range(new_start, new_end))):
            for row in rows:
                yield f"{sign}{lines[row].decode(errors='replace')}\n"
                if row == len(lines) - 1:
                    yield "\\ No newline at end of file\n"


class _UnchangedError(Exception):
    """Abandons the draft of a file."""


class Rewriter:
    """Takes the repaired batches of one file. With `write`, the file is replaced if it was read whole and needs it."""

    def __init__(self, file: str, *, write: bool) -> None:
        self.file, self.write = file, write
        self.n_repaired, self.hunks = 0, list[str]()
        self.refusal = self.encoding = ""
        self._stack = ExitStack()
        self._held: list[bytes] = []
        self._writer: Callable[[Written], None] | None = None

    def add(self, batch: Repaired, reading: Reading) -> None:
        self.n_repaired += batch.n_tags
        self.hunks.append(batch.hunks)
        self.encoding = reading.encoding
        if not self.write or self.refusal:
            return
        self._held.append(batch.content)
        # Most files are one batch and need nothing, so they get no draft.
        if self._writer is None and (self.n_repaired or len(self._held) > 1):
            try:
                self._writer = self._stack.enter_context(corpus_writer(Output(self.file, force=True), reading))
            except (TagsetcError, OSError) as error:
                self.refusal = getattr(error, "strerror", "") or str(error).removeprefix(f"{self.file} ")
                return
        while self._writer and self._held:
            self._writer(Written(self._held.pop(0)))

    def finish(self) -> str:
        """Replaces the file, and gives the diff."""
        if not self.n_repaired:
            self.abandon()
            return ""
        self._stack.close()
        # A tab tells `patch` where a name with spaces ends.
        name = f"{self.file}\t" if " " in self.file else self.file
        return f"--- {name}\n+++ {name}\n{''.join(self.hunks)}"

    def abandon(self) -> None:
        self._stack.__exit__(_UnchangedError, _UnchangedError(), None)
