"""Chooses between the lemmatiser's own lemma and those that sources propose."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace

import numpy as np

from tagsetc.common.storage import stored
from tagsetc.corpus.columns import Column, Flags, Indices, joined
from tagsetc.tagging.crf.hashing import Floats, Keys, mixed
from tagsetc.tagging.crf.tables import Counts, Table
from tagsetc.tagging.lemmas.ranking import fitted_weights, rate
from tagsetc.tagging.text import Text

# For each voter: that it is the one, and that the word is known, that it proposes the word itself, and its record.
_PRIOR = (0.0, 0.0, -0.5, 0.5)
# And for each voter that agrees.
_PRIOR_AGREEMENT = 1.0


@stored("lemma-chooser")
@dataclass(frozen=True)
class LemmaChooser:
    """The voters are the lemmatiser, and then the `sources`. `known` has the sample's words with a lemma, and `heads` a
    key for each label's part of speech. `records` counts how often each voter was right for each of those."""

    sources: Sequence[str]
    known: Table
    heads: Keys
    records: Counts
    weights: Floats

    @property
    def n_labels(self) -> int:
        return len(self.heads)

    def is_sound(self) -> bool:
        return self.weights.shape == _prior(len(self.sources) + 1).shape

    @staticmethod
    def train(
        text: Text, labels: Indices, heads: Keys, truth: Column[str], is_known: Flags, votes: Mapping[str, Column[str]]
    ) -> "LemmaChooser":
        """The first of `votes` is the lemmatiser's, and that and `is_known` are as they are for new text."""
        every = joined([*votes.values(), truth, text.words])
        *proposed, right, words = every.codes.reshape(-1, len(text))
        is_right = np.equal(np.array(proposed).T, right[:, None])
        is_given = every.array(bool, bool).reshape(-1, len(text))[: len(votes)].T
        records = Counts.of(_record_keys(heads[labels], is_known, len(votes)) * is_given, is_right.astype(np.int64))
        chooser = LemmaChooser(list(votes)[1:], Table.of(text.keys), heads, records, _prior(len(votes)))
        features = chooser._features(np.array(proposed).T, words, labels, is_known)
        tokens = np.nonzero(is_given)[0]
        return replace(chooser, weights=fitted_weights(tokens, features[is_given], is_right[is_given], chooser.weights))

    def choose(
        self, text: Text, labels: Indices, own: Column[str], proposals: Mapping[str, Column[str]]
    ) -> Column[str]:
        every = joined([own, *map(proposals.__getitem__, self.sources), text.words])
        codes = every.codes.reshape(-1, len(text)).T
        proposed, is_given = codes[:, :-1], every.array(bool, bool).reshape(-1, len(text)).T[:, :-1]
        rows = np.flatnonzero(((proposed != proposed[:, :1]) & is_given).any(1))
        features = self._features(proposed[rows], codes[rows, -1], labels[rows], self.known.find(text.keys[rows]) >= 0)
        chosen = proposed[:, 0].copy()
        chosen[rows] = proposed[rows, np.where(is_given[rows], features @ self.weights, -np.inf).argmax(1)]
        return Column(every.values, chosen)

    def _features(self, proposed: Indices, words: Indices, labels: Indices, is_known: Flags) -> Floats:
        """A row for each token and voter. Each voter has weights of its own."""
        n_tokens, n_voters = proposed.shape
        record = rate(self.records, _record_keys(self.heads[labels], is_known, n_voters), 0.5)
        own = [np.ones(1), is_known[:, None], proposed == words[:, None], np.log(record / (1 - record))]
        features = np.zeros((n_tokens, n_voters, n_voters, len(own) + 1), np.float32)
        voters = np.arange(n_voters)
        features[:, voters, voters, :-1] = np.stack(np.broadcast_arrays(*own), -1)
        features[..., -1] = proposed[:, :, None] == proposed[:, None, :]
        return features.reshape(n_tokens, n_voters, len(self.weights))


def _prior(n_voters: int) -> Floats:
    return np.tile(np.array([*_PRIOR, _PRIOR_AGREEMENT], np.float32), n_voters)


def _record_keys(heads: Keys, is_known: Flags, n_voters: int) -> Keys:
    return np.stack([mixed(f"voter {voter}", heads, is_known) for voter in range(n_voters)], 1)
