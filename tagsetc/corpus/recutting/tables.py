"""Tables and vertical files: a token is a line, and an empty line ends a sentence."""

import re
from collections.abc import Iterator, Sequence

import numpy as np

from tagsetc.corpus.columns import intern
from tagsetc.corpus.edits import Change
from tagsetc.corpus.fields import UNTAGGED
from tagsetc.corpus.parsing.token_lines import LineBatch
from tagsetc.corpus.parsing.xml_edits import Edit
from tagsetc.corpus.recutting.cutter import Cutter, Recut


class LineCutter(Cutter[LineBatch]):
    @property
    def newline(self) -> str:
        return "\r\n" if b"\r\n" in self.data[:10_000] else "\n"

    def span(self, row: int) -> tuple[int, int]:
        """A token's line, without its line break."""
        record = self.batch.records[row]
        end = self.data.find(b"\n", self.batch.cells.ends[record])
        end = len(self.data) if end < 0 else end - (self.data[end - 1 : end] == b"\r")
        return int(self.batch.cells.starts[record]), end

    def require_adjacent(self, recut: Recut) -> None:
        if self.batch.records[recut.rows[-1]] - self.batch.records[recut.row] >= recut.size:
            raise self.refusal(recut.row, "other lines stand between these tokens")


class TableCutter(LineCutter):
    """A new token gets the cells that its whole sentence has, such as a speaker."""

    def recut(self, recuts: Sequence[Recut]) -> Iterator[Edit]:
        for recut in recuts:
            self._require_unnumbered(recut.row)
            self.require_adjacent(recut)
            shared = self._shared_fields(recut.row)
            for row in recut.rows[1:]:
                names = (name for name in self.batch.filled_fields() if name not in (self.roles.word, *shared))
                self.require_nothing_lost(
                    row, (f"column {name}" for name in names if self.batch.column(name)[row] not in UNTAGGED)
                )
            lines = [self._line(recut.row, word, shared if at else None) for at, word in enumerate(recut.words)]
            yield Edit(self.span(recut.row)[0], self.span(recut.rows[-1])[1], self.newline.join(lines))

    def _require_unnumbered(self, row: int) -> None:
        if self.batch.fields.number:
            raise self.refusal(row, f"other columns may refer to the numbers in the column {self.batch.fields.number}")

    def _shared_fields(self, row: int) -> list[str]:
        batch, own = (
            self.batch,
            (self.roles.word, self.roles.lemma, *(self.roles.layer.fields if self.roles.layer else ())),
        )
        rows = np.arange(*np.concatenate(batch.sentence_of(np.array([row]))))
        return [
            name for name in batch.filled_fields() if name not in own and len(batch.column(name, rows).counts()) == 1
        ]

    def _line(self, row: int, word: str, kept: Sequence[str] | None) -> str:
        """The line of `row` with another word, and with only the `kept` other fields if any are named."""
        batch, rows, (start, end) = self.batch, np.array([row]), self.span(row)
        line = self.data[start:end]
        for index, name in reversed(list(enumerate(batch.filled_fields()))):
            first, last = (int(edge[0]) - start for edge in batch.field_spans(name, rows, index))
            if name == self.roles.word or (kept is not None and name not in kept and first < last):
                text = batch.escaped(Change(name, rows, intern([word if name == self.roles.word else ""])))[0]
                line = line[:first] + text.encode() + line[last:]
        return line.decode()

    def _require_plain_sentences(self, row: int) -> None:
        self._require_unnumbered(row)
        if self.batch.layout.stops or self.batch.fields.sentence:
            raise self.refusal(row, "this table does not end its sentences with empty lines")

    def split_before(self, row: int) -> list[Edit]:
        self._require_plain_sentences(row)
        self.require_adjacent(Recut(row - 1, 2, ()))
        start, newline = self.span(row)[0], self.newline
        return [Edit(start, start, f"</s>{newline}<s>{newline}" if self.batch.layout.has_markup else newline)]

    def join_after(self, row: int) -> list[Edit]:
        self._require_plain_sentences(row)
        start = self.data.index(b"\n", self.span(row)[1]) + 1
        end = self.span(row + 1)[0] if row + 1 < len(self.batch) else len(self.data)
        if not re.fullmatch(rb"[\s,;]*(?:</s>\s*<s>\s*)?", self.data[start:end]):
            raise self.refusal(row, "what stands between these sentences would be lost")
        return [Edit(start, end, "")]
