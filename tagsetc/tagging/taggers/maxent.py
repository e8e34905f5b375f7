"""A maximum entropy tagger with the features, tag dictionary and beam search of MXPOST (Ratnaparkhi 1996).

The weights are found by AdaGrad instead of iterative scaling, so that no count cut-off is needed.
"""

from dataclasses import dataclass
from functools import cached_property
from typing import Self

import numpy as np

from tagsetc.common.storage import stored, within
from tagsetc.corpus.columns import Indices
from tagsetc.tagging.crf.features import Stream, columns_of, flag
from tagsetc.tagging.crf.hashing import Floats, Keys, mixed
from tagsetc.tagging.crf.model import Crf, Observations
from tagsetc.tagging.crf.spellings import Spellings
from tagsetc.tagging.crf.structure import flat_structure
from tagsetc.tagging.crf.tables import Counts
from tagsetc.tagging.crf.training import Schedule, train_crf
from tagsetc.tagging.kernels import kernel
from tagsetc.tagging.text import Text

_RARE = 5
_BEAM = 5
_N_EPOCHS = 6
_CHUNK = 20_000


@stored("maxent")
@dataclass(frozen=True)
class MaxEnt:
    """`words` is the tag dictionary. `histories` has the pairs of labels that were seen before a token."""

    words: Counts
    histories: Indices
    model: Crf

    def is_sound(self) -> bool:
        n_labels = self.model.n_labels
        return within(self.words.classes, n_labels) and within(self.histories, (n_labels + 1) ** 2)

    @classmethod
    def train(cls, text: Text, labels: Indices, n_labels: int) -> Self:
        words = Counts.of(mixed("word", text.keys), labels)
        pairs = text.shifted(labels, -2, n_labels) * (n_labels + 1) + text.shifted(labels, -1, n_labels)
        histories, codes = np.unique(pairs, return_inverse=True)
        streams = [*_streams(text, words), Stream("history", codes, _history_keys(histories, n_labels))]
        # Each token is a chain of its own: the labels before it are features, not part of a sequence.
        schedule = Schedule(_N_EPOCHS, dropout=0.1, rate=0.2, bounds=np.arange(len(text) + 1))
        return cls(words, histories, train_crf(Observations(text, streams), labels, flat_structure(n_labels), schedule))

    @cached_property
    def _history_factors(self) -> tuple[Indices, Floats]:
        """For each two labels a row, and in it what they contribute to the odds of each label after them."""
        size = self.model.n_labels + 1
        keys = _history_keys(np.append(np.arange(size), self.histories), size - 1)
        keys[:size, 1] = 0
        rows = np.tile(np.arange(size), size)
        rows[self.histories] = size + np.arange(len(self.histories))
        alone = Text(Spellings([]), np.arange(len(keys)), np.array([0, len(keys)]))
        return rows.reshape(size, size), np.exp(self.model.scores(alone, [Stream("history", alone.codes, keys)]))

    def predict(self, text: Text) -> Indices:
        predicted, words = np.empty(len(text), np.int64), self.words
        is_seen = np.bincount(words.classes, minlength=self.model.n_labels) > 0
        for rows in text.chunks(_CHUNK):
            part = text.take(rows)
            scores = self.model.scores(part, _streams(part, words))
            odds = np.exp(scores - scores.max(1, keepdims=True)) * is_seen
            predicted[rows] = _beam_search(
                part.bounds,
                odds,
                words.table.find(mixed("word", part.keys)),
                words.starts,
                words.classes,
                *self._history_factors,
            )
        return predicted


def _history_keys(pairs: Indices, n_labels: int) -> Keys:
    return columns_of(previous=flag(pairs % (n_labels + 1)), both=flag(pairs))


def _streams(text: Text, words: Counts) -> list[Stream]:
    types = text.types
    is_rare = words.total(mixed("word", types.keys)) < _RARE
    affixes = {
        f"{kind}{n}": affix(n)
        for n in range(1, 5)
        for kind, affix in (("prefix", types.prefix), ("suffix", types.suffix))
    }
    kinds = {
        name: types.has(kind).astype(np.uint64) for name, kind in (("digit", "9"), ("capital", "X"), ("hyphen", "-"))
    }
    own = np.hstack(
        [
            columns_of(**affixes, **kinds) * is_rare[:, None],
            columns_of(word=types.keys * ~is_rare, bias=flag(0 * is_rare)),
        ]
    )
    return [
        Stream("own", text.codes, own),
        *(Stream("word", text.codes, types.keys[:, None], offset) for offset in (-2, -1, 1, 2)),
    ]


@kernel
def _beam_search(
    bounds: Indices,
    odds: Floats,
    words: Indices,
    starts: Indices,
    labels: Indices,
    rows: Indices,
    factors: Floats,
) -> Indices:
    predicted, edge, every = np.zeros(len(odds), np.int64), odds.shape[1], np.arange(odds.shape[1])
    longest = np.diff(bounds).max() + 1
    label, before, back = np.full((3, longest, _BEAM), edge, np.int64)
    chance = np.zeros((longest, _BEAM))
    for sentence in range(len(bounds) - 1):
        first, length = bounds[sentence], bounds[sentence + 1] - bounds[sentence]
        chance[0, 0] = 1
        for at in range(length):
            word, own = words[first + at], odds[first + at]
            chance[at + 1] = -1
            for path in range(_BEAM):
                if chance[at, path] <= 0 and path:
                    break
                row, total = factors[rows[before[at, path], label[at, path]]], np.float32(1e-30)
                for other in range(edge):
                    total += own[other] * row[other]
                for other in labels[starts[word] : starts[word + 1]] if word >= 0 else every:
                    value, place = (
                        chance[at, path] / max(chance[at, 0], 1e-200) * own[other] * row[other] / total,
                        _BEAM,
                    )
                    while place and chance[at + 1, place - 1] < value:
                        place -= 1
                        if place + 1 < _BEAM:
                            for table in (label, before, back):
                                table[at + 1, place + 1] = table[at + 1, place]
                            chance[at + 1, place + 1] = chance[at + 1, place]
                    if place < _BEAM:
                        label[at + 1, place], before[at + 1, place], back[at + 1, place] = (
                            other,
                            label[at, path],
                            path,
                        )
                        chance[at + 1, place] = value
        path = 0
        for at in range(length, 0, -1):
            predicted[first + at - 1], path = label[at, path] % edge, back[at, path] % _BEAM
    return predicted
