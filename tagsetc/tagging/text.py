"""A text as the taggers see it: word types, their spellings, and sentence boundaries."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any, Protocol, Self

import numpy as np
from numpy.typing import NDArray

from tagsetc.corpus.columns import Column, Flags, Indices
from tagsetc.corpus.sentences import Sentences
from tagsetc.tagging.crf.hashing import Keys, mixed
from tagsetc.tagging.crf.spellings import Spellings

# Words further away than this have no say in a tag.
_OVERLAP = 50
# A lattice takes 600 bytes for each token of its sentence.
_LONGEST_SENTENCE = 30_000


@dataclass(frozen=True)
class Text:
    """Token `i` is the word `types.words[codes[i]]`. `extras` has the input's further columns, by name."""

    types: Spellings
    codes: Indices
    bounds: Indices
    extras: Mapping[str, Column[str]] = field(default_factory=dict)

    @staticmethod
    def of(sentences: Sentences) -> "Text":
        return Text(Spellings(sentences.words.values), sentences.words.codes, sentences.bounds, sentences.extras)

    def __len__(self) -> int:
        return len(self.codes)

    @property
    def words(self) -> Column[str]:
        return Column(self.types.words, self.codes)

    @cached_property
    def keys(self) -> Keys:
        return self.types.keys[self.codes]

    @cached_property
    def sentence_numbers(self) -> Indices:
        return np.arange(len(self.bounds) - 1).repeat(np.diff(self.bounds))

    @cached_property
    def is_first(self) -> Flags:
        return np.diff(self.sentence_numbers, prepend=-1) > 0

    @cached_property
    def sentence_keys(self) -> Keys:
        positions = np.arange(len(self)) - self.bounds[self.sentence_numbers]
        return np.add.reduceat(mixed(self.keys, positions), self.bounds[:-1])

    @cached_property
    def frequencies(self) -> Indices:
        """How often each type occurs."""
        return np.bincount(self.codes, minlength=len(self.types))

    def shifted(self, values: NDArray[Any], offset: int, outside: Any) -> NDArray[Any]:
        """For each token the value of the one `offset` further on, or `outside` past the end of the sentence."""
        if not offset:
            return values
        result = np.roll(values, -offset)
        for step in range(abs(offset)):
            result[
                np.minimum(self.bounds[:-1] + step, self.bounds[1:] - 1)
                if offset < 0
                else np.maximum(self.bounds[1:] - 1 - step, self.bounds[:-1])
            ] = outside
        return result

    def take(self, rows: Indices) -> "Text":
        bounds = np.append(np.flatnonzero(np.diff(self.sentence_numbers[rows], prepend=-1)), len(rows))
        return Text(
            self.types,
            self.codes[rows],
            bounds,
            {name: column.take(rows) for name, column in self.extras.items()},
        )

    def compacted(self) -> "Text":
        """With only the types that occur."""
        words = self.words.compacted()
        return Text(Spellings(words.values), words.codes, self.bounds, self.extras)

    def windows(self, size: int) -> Iterator[tuple[Indices, slice]]:
        """The rows of each run of about `size` tokens, and which of those it is for. A run ends with a sentence unless
        that is very long. Then it has some of the tokens around it too."""
        if np.diff(self.bounds).max() > _LONGEST_SENTENCE:
            size = min(size, _LONGEST_SENTENCE)
        cuts = np.arange(0, len(self), size)
        ends = self.bounds[np.searchsorted(self.bounds, cuts)]
        cuts = np.unique([*np.where(ends - cuts < size // 2, ends, cuts), len(self)])
        is_within = ~np.isin(cuts, self.bounds)
        firsts, lasts = np.maximum(cuts - _OVERLAP * is_within, 0), np.minimum(cuts + _OVERLAP * is_within, len(self))
        for first, start, end, last in zip(firsts, cuts, cuts[1:], lasts[1:], strict=False):
            yield np.arange(first, last), slice(start - first, end - first)

    def chunks(self, size: int) -> list[Indices]:
        """The rows, in runs of whole sentences with about `size` tokens."""
        cuts = np.unique(self.bounds[np.searchsorted(self.bounds, np.arange(0, len(self), size))])
        return [rows for rows in np.split(np.arange(len(self)), cuts[1:]) if len(rows)]

    def folds(self, n_folds: int) -> Iterator[tuple[Indices, Indices]]:
        """The rows to train on and the rows held out, for each of some runs of sentences.

        Runs, because neighbouring sentences share rare words, which new text will not.
        """
        n_sentences = len(self.bounds) - 1
        fold_of = self.bounds[:-1][self.sentence_numbers] if n_sentences >= 2 * n_folds else np.arange(len(self))
        fold_of = fold_of * n_folds // max(1, len(self))
        for fold in range(n_folds):
            held, rest = np.flatnonzero(fold_of == fold), np.flatnonzero(fold_of != fold)
            if len(held):
                yield rest if len(rest) else held, held


class Tagger(Protocol):
    """Learns labels, which are the numbers below `n_labels`, and gives each token one that it has seen."""

    @classmethod
    def train(cls, text: Text, labels: Indices, n_labels: int) -> Self: ...

    def predict(self, text: Text) -> Indices: ...


def out_of_fold(kind: type[Tagger], text: Text, labels: Indices, n_labels: int, n_folds: int) -> Indices:
    """A prediction for each token by a tagger that has not seen its sentence."""
    predicted = np.empty(len(text), np.int64)
    for rest, held in text.folds(n_folds):
        predicted[held] = kind.train(text.take(rest), labels[rest], n_labels).predict(text.take(held))
    return predicted
