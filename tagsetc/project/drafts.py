"""Writes decisions into a draft of a file, and reads that back to see that it has them and no other change."""

import os
import re
import shutil
from collections.abc import Iterable, Iterator, Sequence
from itertools import groupby
from pathlib import Path

from tagsetc.common.errors import ReadError, TagsetcError
from tagsetc.corpus.addresses import letters
from tagsetc.corpus.documents import Corrections, Document, Opener
from tagsetc.corpus.errors import AccessError
from tagsetc.corpus.recutting.cutter import Recut
from tagsetc.corpus.recutting.files import Cuts, cut_file
from tagsetc.project.decisions import BETWEEN, CUTS, JOIN, SPLIT, TAG, WORDS, Decision, Step
from tagsetc.project.journal import new_id

_DRAFT = re.compile(r"\.+tagsetc-[0-9a-f]{12}-.+")


class UnfitError(ReadError):
    """The file's format or encoding cannot hold a decision."""


def draft_path(path: str, id_: str) -> Path:
    """It stands beside the file, so that it can take its place at once, and ends like it."""
    target = Path(path).resolve()
    return target.with_name(f".tagsetc-{id_}-{target.name}")


def delete_drafts(paths: Iterable[str]) -> None:
    for folder in {Path(path).parent for path in paths}:
        for name in filter(_DRAFT.fullmatch, os.listdir(folder)):  # noqa: PTH208
            (folder / name).unlink()


class _Expected:
    """The words, tags and lemmas that a draft should have, and where its sentences should start."""

    def __init__(self, document: Document) -> None:
        text = document.text
        self.words, self.tags, self.lemmas = (column.tolist() for column in (text.words, text.tags, text.lemmas))
        self.is_first = text.is_first.tolist()

    def recut(self, recut: Recut) -> None:
        others, n_new = slice(recut.row + 1, recut.row + recut.size), len(recut.words) - 1
        self.words[recut.row : others.stop] = recut.words
        self.tags[others], self.lemmas[others], self.is_first[others] = [""] * n_new, [""] * n_new, [False] * n_new

    def is_met(self, document: Document) -> bool:
        found = _Expected(document)
        has_words = self.words == found.words or list(map(letters, self.words)) == list(map(letters, found.words))
        return has_words and (self.tags, self.lemmas, self.is_first) == (found.tags, found.lemmas, found.is_first)


class Draft:
    """`document` is what it holds. `conflicts` has the steps that no longer fitted, since the file had changed.
    The options of the `opener` are those for this file."""

    def __init__(self, opener: Opener, name: str, file: str, document: Document) -> None:
        self.opener, self.name, self.file = opener, name, file
        self.id, self.document, self.conflicts = new_id(), document, list[Step]()
        self.path = draft_path(file, self.id)

    @property
    def _source(self) -> str:
        return str(self.path) if self.path.exists() else self.file

    def discard(self) -> None:
        self.path.unlink(missing_ok=True)

    def hold(self, content: bytes) -> None:
        self.path.write_bytes(content)
        self.document = self.opener.read(str(self.path))

    def take(self, decisions: Sequence[Decision]) -> None:
        """Steps of one kind that follow each other take one pass."""
        own = [
            (one, step)
            for one in decisions
            for step in one.steps
            if step.address.file == self.name and step.changes_file
        ]
        try:
            for (kind, _), group in groupby(
                own, lambda pair: (pair[1].kind, pair[0]) if pair[1].kind in CUTS else ("", None)
            ):
                steps = [step for _, step in group]
                if kind in (SPLIT, JOIN):
                    self._cut_sentence(*steps)
                else:
                    (self._recut if kind == WORDS else self._correct)(steps)
        except AccessError:
            raise
        except ReadError as error:
            raise UnfitError(self.file, error.line, error.reason.partition("; name a")[0]) from None
        except TagsetcError as error:
            raise UnfitError(self.file, 0, str(error).removeprefix(f"{self.path}: ")) from None

    def correct(self, corrections: Corrections) -> None:
        expected = _Expected(self.document)
        for own, texts in ((expected.tags, corrections.tags), (expected.lemmas, corrections.lemmas)):
            for row, text in texts.items():
                own[row] = text
        if corrections.tags or corrections.lemmas:
            self.opener.correct(self._source, self.document, corrections, self.path)
            self._read_back(expected)

    def _correct(self, steps: Sequence[Step]) -> None:
        text, tags, lemmas = self.document.text, dict[int, str](), dict[int, str]()
        for step in steps:
            column, new = (text.tags, tags) if step.kind == TAG else (text.lemmas, lemmas)
            row = self.document.addresses.token(step.address)
            if row is None or new.get(row, column[row]) not in (step.old, step.new):
                self.conflicts.append(step)
            elif step.new == column[row]:
                new.pop(row, None)
            else:
                new[row] = step.new
        self.correct(Corrections(tags, lemmas))

    def _recuts(self, steps: Sequence[Step]) -> Iterator[Recut]:
        for step in steps:
            row, old = self.document.addresses.row(step.address), list(map(letters, step.old.split(BETWEEN)))
            if (
                row is None
                or self.document.text.words.take(slice(row, row + len(old))).compacted().map(letters).tolist() != old
            ):
                self.conflicts.append(step)
            else:
                yield Recut(row, len(old), step.new.split(BETWEEN))

    def _recut(self, steps: Sequence[Step]) -> None:
        recuts, expected = sorted(self._recuts(steps)), _Expected(self.document)
        for recut in reversed(recuts):
            expected.recut(recut)
        if recuts:
            cut_file(self.opener, self._source, self.document, Cuts(recuts), self.path)
            self._read_back(expected)

    def _cut_sentence(self, step: Step) -> None:
        addresses, expected = self.document.addresses, _Expected(self.document)
        sentence = addresses.sentence(step.address.sentence)
        offsets = [] if sentence is None else addresses.offsets(sentence)
        if sentence is None or step.address.offset not in offsets[1:]:
            self.conflicts.append(step)
            return
        row = int(addresses.bounds[sentence]) + offsets.index(step.address.offset)
        if row == len(expected.words) or expected.is_first[row] == (step.kind == SPLIT):
            self.conflicts.append(step)
            return
        expected.is_first[row] = step.kind == SPLIT
        cuts = Cuts(split=row) if step.kind == SPLIT else Cuts(joined=row - 1)
        cut_file(self.opener, self._source, self.document, cuts, self.path)
        self._read_back(expected)

    def _read_back(self, expected: _Expected) -> None:
        self.document = self.opener.read(str(self.path))
        if not expected.is_met(self.document):
            raise ReadError(self.file, 0, "this file would not read back as was meant, so it is left as it is")

    def sync(self) -> None:
        """Puts it on the disk, with the file's permissions."""
        if self.path.exists():
            with self.path.open("r+b") as stream:
                os.fsync(stream.fileno())
            shutil.copymode(self.file, self.path)
