"""How the rest of a corpus tags the same word in the same context: variation n-grams (Dickinson and Meurers 2003)."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from tagsetc.corpus.columns import Column, Indices, distinct_numbers
from tagsetc.tagging.crf.hashing import Keys, mixed
from tagsetc.tagging.crf.tables import Table
from tagsetc.tagging.text import Text

_EDGE = np.uint64(1)


class Context(NamedTuple):
    """The word with so many words `before` and `after` it, or with its lemma."""

    before: int = 0
    after: int = 0
    has_lemma: bool = False

    def keys(self, text: Text, lemmas: Column[str]) -> Keys:
        words = text.types.lower.keys[text.codes]
        # A capital within a sentence makes another word.
        keys = mixed(words, text.types.is_capitalised[text.codes] & ~text.is_first)
        for offset in (*range(-self.before, 0), *range(1, self.after + 1)):
            keys = mixed(keys, text.shifted(words, offset, _EDGE))
        return mixed(keys, lemmas.codes) if self.has_lemma else keys


WORD, WITH_LEMMA = Context(), Context(has_lemma=True)


class Variation(NamedTuple):
    """For each token: how many others in its context have its value, and the commonest other value, with its count."""

    n_same: Indices
    rivals: Indices
    n_rival: Indices

    @staticmethod
    def of(keys: Keys, values: Indices) -> "Variation":
        groups = distinct_numbers(keys.view(np.int64))[1]
        examples, pairs = distinct_numbers(groups * (values.max() + 1) + values)
        counts, owners = np.bincount(pairs), groups[examples]
        varying = np.flatnonzero(np.bincount(owners)[owners] > 1)
        ranked = varying[np.lexsort((values[examples[varying]], -counts[varying], owners[varying]))]
        is_first = np.diff(owners[ranked], prepend=-1) > 0
        # The rival of the commonest value is the next one, and that of any other is the commonest.
        best_others = ranked[np.flatnonzero(is_first)[np.cumsum(is_first) - 1] + is_first]
        rivals, n_rival = np.full(len(counts), -1), np.zeros(len(counts), np.int64)
        rivals[ranked], n_rival[ranked] = values[examples[best_others]], counts[best_others]
        return Variation(counts[pairs] - 1, rivals[pairs], n_rival[pairs])


def lemma_variation(text: Text, tags: Indices, lemmas: Column[str]) -> Variation:
    """Among the tokens with one word and tag. A missing lemma is no other lemma."""
    keys = mixed(WORD.keys(text, lemmas), tags, lemmas.array(bool, bool))
    return Variation.of(keys, lemmas.codes)


def places_with(keys: Keys, tags: Indices, rows: Indices, wanted: Indices) -> Iterator[tuple[int, int]]:
    """For each of `rows`: how many tokens with its key have the tag that is `wanted`, and the first of them."""
    asked = mixed(keys[rows], wanted)
    table = Table.of(asked)
    numbers = table.find(mixed(keys, tags))
    hits = np.flatnonzero(numbers >= 0)[::-1]
    counts, firsts = np.bincount(numbers[hits], minlength=len(table)), np.zeros(len(table), np.int64)
    firsts[numbers[hits]] = hits
    return zip(counts[table.find(asked)].tolist(), firsts[table.find(asked)].tolist(), strict=True)
