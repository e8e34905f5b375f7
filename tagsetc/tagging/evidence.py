"""What a source says about the tokens of a text."""

from collections.abc import Iterable
from typing import Literal, NamedTuple

from tagsetc.corpus.columns import Column, Indices
from tagsetc.tagging.hashing import Floats, Keys

# Separates the members of a value that is a set, such as a word's categories.
MEMBER = "\t"


class Evidence(NamedTuple):
    """One categorical column, in which '' means that the source knows nothing.

    A `tag` is a decision in context, perhaps with a `confidence`. A `class` is all that the word itself can be.
    A `hint` is about a part or a relative of the word, and may come with a `detail` for each word type.
    `candidates` are the tags of the target tagset that a mapping gives for another column.
    """

    name: str
    role: Literal["tag", "class", "hint", "candidates"]
    column: Column[str]
    confidence: Floats | None = None
    detail: Keys | None = None


class Vectors(NamedTuple):
    """Numeric columns: a row for each token."""

    name: str
    values: Floats


def categorical(evidence: Iterable[Evidence | Vectors]) -> list[Evidence]:
    return [one for one in evidence if isinstance(one, Evidence)]


def taken(evidence: Iterable[Evidence | Vectors], rows: Indices) -> list[Evidence | Vectors]:
    """The evidence about some of the tokens."""
    return [
        one._replace(values=one.values[rows])
        if isinstance(one, Vectors)
        else one._replace(
            column=one.column.take(rows), confidence=None if one.confidence is None else one.confidence[rows]
        )
        for one in evidence
    ]
