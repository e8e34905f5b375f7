"""A batch whose fields were all worked out when it was read."""

from collections.abc import Mapping
from dataclasses import dataclass

from tagsetc.corpus.batch import Batch
from tagsetc.corpus.columns import Column, Indices, constant
from tagsetc.corpus.edits import Handle, Splicer


@dataclass(kw_only=True)
class ListedBatch(Batch):
    """`data` is its part of the file."""

    data: bytes
    columns: Mapping[str, Column[str]]

    def _column(self, name: str, rows: Indices | None) -> Column[str]:
        column = self.columns.get(name) or constant("", len(self))
        return column if rows is None else column.take(rows)

    @property
    def handle(self) -> Handle:
        return Splicer(self.data, len(self.data), lambda _: ())
