"""What sources say about the tokens of a text."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Literal, NamedTuple

import numpy as np

from tagsetc.corpus.columns import Column, Indices
from tagsetc.tagging.crf.hashing import Floats, Keys
from tagsetc.tagging.crf.model import Embedding

# Separates the members of a value that is a set, such as a word's categories.
MEMBER = "\t"


class Evidence(NamedTuple):
    """One categorical column, in which '' means that the source knows nothing.

    A `tag` is a decision in context, perhaps with a `confidence`. A `class` is all that the word itself can be.
    A `hint` is about a part or a relative of the word, and may come with a `detail` for each word type.
    `candidates` are the tags that a mapping gives for another column. A column that `has_labels` is in the model's
    own tagset and main notation.
    """

    name: str
    role: Literal["tag", "class", "hint", "candidates"]
    column: Column[str]
    confidence: Floats | None = None
    detail: Keys | None = None
    has_labels: bool = False

    def take(self, rows: Indices) -> "Evidence":
        confidence = None if self.confidence is None else self.confidence[rows]
        return self._replace(column=self.column.take(rows), confidence=confidence)


@dataclass(frozen=True)
class Testimony:
    """All that one source says, or several. `lemmas` has columns that may hold lemmas, by name."""

    columns: Sequence[Evidence] = ()
    vectors: Sequence[Embedding] = ()
    lemmas: Mapping[str, Column[str]] = field(default_factory=dict)

    @staticmethod
    def of_all(parts: Iterable["Testimony"]) -> "Testimony":
        parts = list(parts)
        return Testimony(
            [column for part in parts for column in part.columns],
            [vectors for part in parts for vectors in part.vectors],
            {name: column for part in parts for name, column in part.lemmas.items()},
        )

    def take(self, rows: Indices) -> "Testimony":
        return Testimony(
            [column.take(rows) for column in self.columns],
            [Embedding(vectors.values, vectors.rows[rows]) for vectors in self.vectors],
            {name: column.take(rows) for name, column in self.lemmas.items()},
        )

    @property
    def embedding(self) -> Embedding | None:
        """All the vectors side by side."""
        if len(self.vectors) < 2:
            return next(iter(self.vectors), None)
        values = np.hstack([vectors.values[vectors.rows] for vectors in self.vectors])
        return Embedding(values, np.arange(len(values)))
