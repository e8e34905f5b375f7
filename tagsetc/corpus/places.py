"""Where a token is, for a person to find it."""

from typing import NamedTuple

import numpy as np

from tagsetc.corpus.batch import Batch
from tagsetc.corpus.columns import Indices, ranges


class Place(NamedTuple):
    """`before` and `after` are the words around the token. `sentence` and `token` are ids, if the file has any.
    `text` is the line itself, where that gave no token."""

    file: str
    line: int
    word: str = ""
    sentence: str = ""
    before: str = ""
    after: str = ""
    token: str = ""
    text: str = ""

    def __str__(self) -> str:
        return f"{self.file}:{self.line}" if self.line else self.file

    @property
    def context(self) -> str:
        return f"{self.before} [{self.word}] {self.after}".strip() if self.word else self.text

    @property
    def ids(self) -> str:
        return ", ".join(filter(None, [self.sentence, self.token and f"token {self.token}"]))


def places_of(batch: Batch, word_field: str, rows: Indices, reach: int = 4) -> list[Place]:
    """The places of `rows`, each with up to `reach` words of its sentence on either side."""
    if not len(rows):
        return []
    firsts, ends = batch.sentence_of(rows)
    lows, highs = np.maximum(firsts, rows - reach), np.minimum(ends, rows + reach + 1)
    offsets = np.cumsum(highs - lows) - (highs - lows)
    words = batch.column(word_field, ranges(lows, highs - lows)).tolist()
    spans = zip(offsets.tolist(), (offsets + rows - lows).tolist(), (offsets + highs - lows).tolist(), strict=True)
    ids = zip(batch.sentence_ids(firsts), batch.token_ids(rows), strict=True)
    return [
        Place(batch.file, line, words[at], sentence, " ".join(words[start:at]), " ".join(words[at + 1 : end]), token)
        for line, (start, at, end), (sentence, token) in zip(batch.lines[rows].tolist(), spans, ids, strict=True)
    ]


def first_rows(groups: Indices, most: int) -> Indices:
    """The positions of the first `most` members of each group, in their order."""
    order = np.argsort(groups, kind="stable")
    ordered = groups[order]
    return np.sort(order[np.arange(len(order)) - np.searchsorted(ordered, ordered) < most])
