"""A vector for a word from its neighbours in a text, which are counted in bounded memory."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import chain

import numpy as np

from tagsetc.corpus.columns import Indices
from tagsetc.tagging.crf.hashing import Floats, Keys, mixed, named
from tagsetc.tagging.crf.spellings import Spellings
from tagsetc.tagging.crf.tables import Table
from tagsetc.tagging.text import Text
from tagsetc.tagging.untagged.vectors import Sparse, directions, normalised, projected

# A neighbour counts as a word and as an ending, if those are among the commonest in the first tokens.
_N_COMMONEST = (700, 400)
_FIRST_TOKENS = 1_000_000
# Past these, new words are passed over and the rarest pairs forgotten.
_MOST_WORDS, _MOST_PAIRS = 2_000_000, 8_000_000
_N_DIMENSIONS = 100
# The vector of a word that occurs this often has half its length.
_HALF_TRUSTED = 2


@dataclass(frozen=True)
class Cooccurrences:
    """The `words` are in lower case, the commonest first. `counts` has a row for each, and `n_neighbours` columns for
    each side. `capitals` is from -1 to 1, for a word that within a sentence never or always has a capital."""

    words: Sequence[str]
    frequencies: Indices
    capitals: Floats
    counts: Sparse
    n_neighbours: int

    def vectors(self, most: int) -> Floats:
        """For the first words. No number in them is beyond one."""
        n_words = min(most, len(self.words))
        cells = self.counts.rows < n_words
        rows, columns, counts = self.counts.rows[cells], self.counts.columns[cells], self.counts.values[cells]
        weights = np.sqrt(counts) / np.bincount(columns, counts)[columns] ** 0.25
        matrix = Sparse(rows, columns, normalised(rows * 2 + columns // self.n_neighbours, weights))
        vectors = projected(matrix, n_words, directions(matrix, 2 * self.n_neighbours, _N_DIMENSIONS))
        vectors *= (self.frequencies / (self.frequencies + _HALF_TRUSTED))[:n_words, None]
        return np.hstack([vectors, self.capitals[:n_words, None] / 3])


class _Tally:
    """Counts pairs of a word's number and a column, each as one number."""

    def __init__(self, neighbours: Table) -> None:
        self.neighbours = neighbours
        # The edge of a sentence is a neighbour too.
        self.n_neighbours = len(neighbours) + 1
        self.numbers: dict[str, int] = {}
        self.frequencies, self.n_inner, self.n_capitals = np.zeros((3, _MOST_WORDS + 1), np.int64)
        self.pairs, self.counts = [np.zeros(0, np.int64)], [np.zeros(0, np.int64)]

    def add(self, text: Text) -> None:
        for word in text.types.lower.words[: _MOST_WORDS - len(self.numbers)]:
            self.numbers.setdefault(word, len(self.numbers))
        words = np.array([self.numbers.get(word, _MOST_WORDS) for word in text.types.lower.words])[text.codes]
        np.add.at(self.frequencies, words, 1)
        np.add.at(self.n_inner, words[~text.is_first], 1)
        np.add.at(self.n_capitals, words[text.types.is_capitalised[text.codes] & ~text.is_first], 1)
        pairs, counts = np.unique(np.concatenate(list(self._pairs(text, words))), return_counts=True)
        self.pairs.append(pairs)
        self.counts.append(counts)
        if sum(map(len, self.pairs[1:])) > _MOST_PAIRS // 3:
            self._merge()

    def _pairs(self, text: Text, words: Indices) -> Iterator[Indices]:
        for keys in _neighbour_keys(text.types):
            for side, offset in enumerate((-1, 1)):
                columns = text.shifted(self.neighbours.find(keys)[text.codes], offset, len(self.neighbours))
                yield ((words * 2 + side) * self.n_neighbours + columns)[columns >= 0]

    def _merge(self) -> None:
        pairs = np.concatenate(self.pairs)
        order = np.argsort(pairs, kind="stable")
        starts = np.flatnonzero(np.diff(pairs[order], prepend=-1))
        sums = np.add.reduceat(np.concatenate(self.counts)[order], starts)
        is_kept = sums > (np.partition(sums, -_MOST_PAIRS)[-_MOST_PAIRS] if len(sums) > _MOST_PAIRS else 0)
        self.pairs, self.counts = [pairs[order[starts[is_kept]]]], [sums[is_kept]]

    def commonest(self, most: int) -> Cooccurrences:
        self._merge()
        words = list(self.numbers)
        order = np.argsort(-self.frequencies[: len(words)], kind="stable")[:most]
        ranks = np.full(len(self.frequencies), most)
        ranks[order] = np.arange(len(order))
        numbers, columns = np.divmod(self.pairs[0], 2 * self.n_neighbours)
        capitals = (2 * self.n_capitals[order] - self.n_inner[order]) / (self.n_inner[order] + 1)
        return Cooccurrences(
            [words[number] for number in order.tolist()],
            self.frequencies[order],
            capitals.astype(np.float32),
            Sparse(ranks[numbers], columns, self.counts[0].astype(np.float32)),
            self.n_neighbours,
        )


def _neighbour_keys(types: Spellings) -> tuple[Keys, Keys]:
    lower = types.lower
    return named("word", lower.keys), mixed("ending", lower.suffix(np.minimum(lower.lengths, 2)))


def _neighbours(texts: Sequence[Text]) -> Table:
    frequencies = np.concatenate([text.frequencies for text in texts])
    kinds = map(np.concatenate, zip(*(_neighbour_keys(text.types) for text in texts), strict=True))
    tables = [Table.commonest(keys, most, frequencies) for keys, most in zip(kinds, _N_COMMONEST, strict=True)]
    return Table.of(np.concatenate([table.keys for table in tables]))


def count_contexts(texts: Iterable[Text], most_words: int) -> Cooccurrences:
    """There must be some text."""
    texts, first = iter(texts), list[Text]()
    while sum(map(len, first)) < _FIRST_TOKENS and (text := next(texts, None)) is not None:
        first.append(text)
    tally = _Tally(_neighbours(first))
    for text in chain(first, texts):
        tally.add(text)
    return tally.commonest(most_words)
