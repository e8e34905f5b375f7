"""TnT (Brants 2000): a trigram HMM with deleted interpolation, capitalisation, a suffix model and a beam."""

from dataclasses import dataclass
from functools import cached_property
from typing import Self

import numpy as np
from numpy.typing import NDArray

from tagsetc.common.storage import stored, within
from tagsetc.corpus.columns import Indices
from tagsetc.tagging.crf.hashing import Floats, Keys, mixed
from tagsetc.tagging.crf.spellings import Spellings
from tagsetc.tagging.crf.tables import Counts
from tagsetc.tagging.kernels import kernel
from tagsetc.tagging.text import Text

_LONGEST_SUFFIX = 10
_RARE = 10
_BEAM = 1000.0
# With an untrained or huge tagset the beam alone could keep thousands of paths.
_MOST_PATHS = 64
_MOST_GUESSES = 24


@stored("tnt")
@dataclass(frozen=True)
class Hmm:
    """A state is a label with whether its word is capitalised; `states` numbers those seen, from 1, after the
    sentence boundary. `trigrams` has the states of each distinct trigram, and `frequencies` its count."""

    states: Indices
    trigrams: Indices
    frequencies: Floats
    words: Counts
    suffixes: Counts

    def is_sound(self) -> bool:
        n_labels = len(self.states)
        shaped = self.states.shape == (n_labels, 2) and self.trigrams.shape == (3, len(self.frequencies))
        fits = within(self.states, 2 * n_labels + 1) and within(self.trigrams, self.states.max() + 1)
        return (
            shaped
            and fits
            and within(self.words.classes, n_labels)
            and within(self.suffixes.classes, n_labels)
            and len(self.suffixes.table) > 0
        )

    @classmethod
    def train(cls, text: Text, labels: Indices, n_labels: int) -> Self:
        capitals = text.types.is_capitalised[text.codes].astype(np.int64)
        seen, numbers = np.unique(labels * 2 + capitals, return_inverse=True)
        states: Indices = np.zeros(2 * n_labels, np.int64)
        states[seen] = np.arange(1, len(seen) + 1)
        # A label that was never seen with a capital, or never without, borrows its other state.
        states = np.where(states > 0, states, states.reshape(-1, 2)[:, ::-1].ravel()).reshape(-1, 2)
        own, last = numbers + 1, text.bounds[1:] - 1
        before = text.shifted(own, -1, 0)
        columns = [
            np.append(text.shifted(own, -2, 0), before[last]),
            np.append(before, own[last]),
            np.append(own, 0 * last),
        ]
        shape = (len(seen) + 1,) * 3
        trigrams, frequencies = np.unique(np.ravel_multi_index(columns, shape), return_counts=True)
        frequency = text.frequencies[text.codes]
        rare = np.flatnonzero(frequency <= max(_RARE, frequency.min()))
        suffixes = Counts.of(_suffix_keys(text.types)[text.codes[rare]], labels[rare, None])
        return cls(
            states,
            np.array(np.unravel_index(trigrams, shape)),
            frequencies.astype(np.float32),
            Counts.of(mixed("word", text.keys), labels),
            suffixes,
        )

    @cached_property
    def _transitions(self) -> tuple[Floats, NDArray[np.int32], Indices, Indices, Floats]:
        """The part of each probability that the first state does not affect; then the rest, row by row."""
        (first, second, third), size = self.trigrams, int(self.states.max()) + 1
        order = np.lexsort((third, second, first))
        first, second, third, counts = (
            first[order],
            second[order],
            third[order],
            self.frequencies[order].astype(float),
        )
        unigrams = np.bincount(third, counts, size)
        bigrams = np.bincount(second * size + third, counts, size * size).reshape(size, size)
        contexts, rows = np.unique(first * size + second, return_inverse=True)
        totals = np.bincount(rows, counts)
        pairs = [
            (unigrams[third], unigrams.sum()),
            (bigrams[second, third], bigrams.sum(1)[second]),
            (counts, totals[rows]),
        ]
        left_out = np.array([(count - 1) / np.maximum(total - 1, 1) for count, total in pairs])
        weights = np.bincount(left_out.argmax(0), counts, 3) + 0.01
        weights /= weights.sum()
        lower = weights[0] * unigrams / unigrams.sum() + weights[1] * bigrams / np.maximum(bigrams.sum(1), 1)[:, None]
        numbers = np.full(size * size, -1, np.int32)
        numbers[contexts] = np.arange(len(contexts))
        starts = np.searchsorted(rows, np.arange(len(contexts) + 1))
        return (
            lower.astype(np.float32),
            numbers.reshape(size, size),
            starts,
            third,
            (weights[2] * counts / totals[rows]).astype(np.float32),
        )

    def predict(self, text: Text) -> Indices:
        types, words, suffixes = text.types, self.words, self.suffixes
        known = words.table.find(mixed("word", types.keys))
        # An unknown word at the start of a sentence may owe its capital to that.
        lowered = np.where(known < 0, words.table.find(mixed("word", types.lower.keys)), -1)
        uses_lower = text.is_first & (lowered[text.codes] >= 0)
        needed, codes = np.unique(text.codes + len(types) * uses_lower, return_inverse=True)
        owners = needed % len(types)
        rows = np.append(known, lowered)[needed]
        endings = suffixes.table.find(_suffix_keys(types)[owners] * (rows < 0)[:, None])
        totals = np.bincount(words.classes, words.counts, len(self.states)).astype(np.float32)
        starts, labels, likelihoods = _emissions(
            rows,
            endings,
            words.starts,
            words.classes,
            words.counts,
            suffixes.starts,
            suffixes.classes,
            suffixes.counts,
            totals,
        )
        capitals = (types.is_capitalised[owners] & (needed < len(types))).astype(np.int64)
        return _viterbi(codes, text.bounds, capitals, self.states, starts, labels, likelihoods, *self._transitions)


def _suffix_keys(types: Spellings) -> Keys:
    """All rare words, those with the same capitalisation, and then those with ever longer suffixes too."""
    capitals = types.is_capitalised
    endings = [
        mixed("suffix", capitals, suffix) * (suffix != 0) for suffix in map(types.suffix, range(1, _LONGEST_SUFFIX + 1))
    ]
    return np.stack([mixed("any", 0 * capitals), mixed("case", capitals), *endings], 1)


@kernel
def _emissions(
    rows: Indices, endings: Indices, word_starts: Indices, word_labels: Indices, word_counts: Floats,
    starts: Indices, labels: Indices, counts: Floats, totals: Floats,
) -> tuple[Indices, Indices, Floats]:  # fmt: skip
    """For each word its possible labels, and up to a factor the probability of the word given each."""
    n_labels, size = len(totals), 0
    priors = totals / totals.sum()
    theta = np.float32(max(priors[priors > 0].std(), 1e-3))
    for row in rows:
        size += word_starts[row + 1] - word_starts[row] if row >= 0 else _MOST_GUESSES
    bounds, found, likelihoods = (
        np.zeros(len(rows) + 1, np.int64),
        np.empty(size, np.int64),
        np.empty(size, np.float32),
    )
    guess, at = np.zeros(n_labels, np.float32), 0
    for word, row in enumerate(rows):
        if row >= 0:
            for entry in range(word_starts[row], word_starts[row + 1]):
                found[at], likelihoods[at] = (
                    word_labels[entry],
                    word_counts[entry] / totals[word_labels[entry]],
                )
                at += 1
        else:
            # Successive abstraction, from the longest suffix down, until the shorter ones no longer count.
            guess[:] = 0
            weight = np.float32(1)
            for ending in endings[word, ::-1]:
                if ending >= 0 and weight * _BEAM > 1e-3:
                    share = weight / (1 + theta) / counts[starts[ending] : starts[ending + 1]].sum()
                    for entry in range(starts[ending], starts[ending + 1]):
                        guess[labels[entry]] += share * counts[entry]
                    weight *= theta / (1 + theta)
            floor = guess.max() / _BEAM
            while (guess >= floor).sum() > _MOST_GUESSES and floor > 0 and floor * 2 < guess.max():
                floor *= 2
            for label in range(n_labels):
                if guess[label] >= floor and totals[label] > 0 and at - bounds[word] < _MOST_GUESSES:
                    found[at], likelihoods[at] = label, max(guess[label], 1e-20) / priors[label]
                    at += 1
        bounds[word + 1] = at
    return bounds, found, likelihoods


@kernel
def _viterbi(
    codes: Indices, bounds: Indices, capitals: Indices, states: Indices,
    starts: Indices, labels: Indices, likelihoods: Floats,
    lower: Floats, contexts: NDArray[np.int32], rows: Indices, thirds: Indices, upper: Floats,
) -> Indices:  # fmt: skip
    predicted = np.zeros(len(codes), np.int64)
    size = (np.diff(bounds).max() if len(codes) else 0) * _MOST_PATHS + 1
    # A path ends in (previous state, state); `back` leads to the path that it extends.
    previous, state, label, back = np.zeros((4, size), np.int32)
    score, widest = np.ones(size, np.float64), np.diff(starts).max() if len(codes) else 0
    best, origin = np.zeros(_MOST_PATHS * widest), np.zeros(_MOST_PATHS * widest, np.int32)

    def transition(path: int, following: int) -> float:
        probability, row = lower[state[path], following], contexts[previous[path], state[path]]
        if row >= 0:
            low, high = rows[row], rows[row + 1] - 1
            while low < high:
                middle = (low + high) >> 1
                low, high = (middle + 1, high) if thirds[middle] < following else (low, middle)
            probability += upper[low] * (thirds[low] == following)
        return float(probability)

    for sentence in range(len(bounds) - 1):
        first, last = 0, 1
        for token in range(bounds[sentence], bounds[sentence + 1]):
            word, n_new, top = codes[token], 0, 0.0
            for entry in range(starts[word], starts[word + 1]):
                following = states[labels[entry], capitals[word]]
                # Paths that end in the same state are next to each other, and only the best of them goes on.
                for path in range(first, last):
                    value = score[path] * transition(path, following) * likelihoods[entry]
                    n_new += path == first or label[path] != label[path - 1]
                    if path == first or label[path] != label[path - 1] or value > best[n_new - 1]:
                        best[n_new - 1], origin[n_new - 1] = value, path
                    top = max(top, value)
            floor = top / _BEAM if n_new <= _MOST_PATHS else max(top / _BEAM, np.sort(best[:n_new])[-_MOST_PATHS])
            n_each, first = n_new // max(1, starts[word + 1] - starts[word]), last
            for new in range(n_new):
                if best[new] >= floor and last - first < _MOST_PATHS:
                    label[last] = labels[starts[word] + new // n_each]
                    previous[last], state[last] = state[origin[new]], states[label[last], capitals[word]]
                    back[last], score[last] = origin[new], best[new] / top
                    last += 1
        path = first
        for other in range(first, last):
            path = other if score[other] * transition(other, 0) > score[path] * transition(path, 0) else path
        for token in range(bounds[sentence + 1] - 1, bounds[sentence] - 1, -1):
            predicted[token], path = label[path], back[path]
    return predicted
