"""Frequent words that always have the same label. They are a large share of any text, and need no scoring."""

from dataclasses import dataclass

import numpy as np

from tagsetc.common.storage import stored, within
from tagsetc.corpus.columns import Indices
from tagsetc.tagging.crf.tables import NO_KEYS, Counts, Table
from tagsetc.tagging.text import Text

# After so many tokens with one label, a CRF hardly ever gives another.
_FEWEST_TOKENS = 20
# A large corpus has slips in its commonest words.
_LEAST_SHARE = 0.995


@stored("certain-words")
@dataclass(frozen=True)
class CertainWords:
    words: Table
    labels: Indices

    def fits(self, n_labels: int) -> bool:
        return len(self.labels) == len(self.words) and within(self.labels, n_labels)

    @staticmethod
    def of(text: Text, labels: Indices) -> "CertainWords":
        counts = Counts.of(text.keys, labels)
        firsts = counts.starts[:-1]
        is_certain = counts.counts[firsts] >= np.maximum(_FEWEST_TOKENS, _LEAST_SHARE * counts.totals)
        return CertainWords(Table(counts.table.keys[is_certain]), counts.classes[firsts][is_certain])

    def labels_of(self, text: Text) -> Indices:
        """-1 for any other word."""
        return self.words.lookup(text.types.keys, self.labels, -1)[text.codes]


NO_CERTAIN_WORDS = CertainWords(NO_KEYS, np.zeros(0, np.int64))
