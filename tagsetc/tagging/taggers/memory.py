"""Memory-based classifiers as TiMBL has them: IB1 (Aha, Kibler and Albert 1991) and IGTree.

MBT's loop over tokens is here too, because it calls their kernels.
"""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from tagsetc.common.errors import TagsetcError
from tagsetc.common.information import gain_ratio, information_gain
from tagsetc.common.storage import stored, within
from tagsetc.corpus.columns import Indices
from tagsetc.tagging.crf.hashing import STIR, Floats, Keys, mixed
from tagsetc.tagging.crf.tables import Counts, Table
from tagsetc.tagging.kernels import kernel
from tagsetc.tagging.methods import Weighting

Cases = NDArray[np.int32]

# Distances are whole numbers, so that equal ones are exactly equal.
_FULL_WEIGHT = 1 << 20
_FAR = np.int32(2**31 - 1)


def feature_weights(features: Indices, labels: Indices, weighting: Weighting) -> Indices:
    """`features` has a row for each feature."""
    if weighting == "none":
        return np.ones(len(features), np.int64)
    measure = information_gain if weighting == "information-gain" else gain_ratio
    weights = np.array([measure(row, labels) for row in features])
    return np.rint(weights / (weights.max() or 1) * _FULL_WEIGHT).astype(np.int64)


@stored("ib1")
@dataclass(frozen=True)
class Ib1:
    """The label of most neighbours at the `k` nearest distances, by the overlap metric.

    `cases` has a column for each distinct training case, and `votes` the labels that it had.
    `ranks` puts the labels in the order that breaks a lasting tie: by frequency, and then by first occurrence.
    """

    values: Table
    cases: Indices
    votes: Counts
    weights: Indices
    ranks: Indices
    k: int

    def is_sound(self) -> bool:
        shaped = self.cases.shape == (len(self.weights), len(self.votes.table)) and self.cases.size > 0
        return (
            shaped
            and within(self.votes.classes, len(self.ranks))
            and within(self.weights, _FULL_WEIGHT + 1)
            and len(self.weights) < 2000
            and self.k > 0
        )

    @staticmethod
    def train(features: Keys, labels: Indices, n_labels: int, k: int = 1, weighting: Weighting = "none") -> "Ib1":
        """`features` has a row for each feature, and a column for each case."""
        values = Table.of(features)
        numbers, whole = values.find(features), mixed("case", *features)
        votes = Counts.of(whole, labels)
        cases = np.empty((len(features), len(votes.table)), np.int64)
        cases[:, votes.table.find(whole)] = numbers
        first_seen = np.full(n_labels, len(labels))
        np.minimum.at(first_seen, labels, np.arange(len(labels)))
        ranks = np.lexsort((first_seen, -np.bincount(labels, minlength=n_labels))).argsort()
        return Ib1(values, cases, votes, feature_weights(numbers, labels, weighting), ranks, k)

    @cached_property
    def arrays(self) -> tuple[Cases, Cases, Indices, Indices, Floats, Indices, int]:
        votes = self.votes
        return (
            self.cases.astype(np.int32),
            self.weights.astype(np.int32),
            votes.starts,
            votes.classes,
            votes.counts,
            self.ranks,
            self.k,
        )

    def classify(self, features: Keys) -> Indices:
        if len(features) != len(self.weights):
            raise TagsetcError("the model is damaged: its sources do not fit its combiner")
        _, examples, codes = np.unique(mixed("case", *features), return_index=True, return_inverse=True)
        queries = np.ascontiguousarray(self.values.find(features[:, examples]).T, np.int32)
        return _classify_all(queries, self.arrays)[codes]


@kernel
def _nearest_label(
    query: Cases, memory: tuple[Cases, Cases, Indices, Indices, Floats, Indices, int], distances: Cases
) -> int:
    cases, weights, starts, labels, counts, ranks, k = memory
    distances[:] = 0
    for feature in range(len(query)):
        row, value, weight = cases[feature], query[feature], weights[feature]
        for case in range(len(distances)):
            distances[case] += weight if row[case] != value else np.int32(0)
    votes, reached, answer = np.zeros(len(ranks), np.float32), np.int32(-1), 0
    # TiMBL breaks a tie by looking one distance further; if that is a tie too, it goes back to the first.
    for step in range(1, k + 2):
        nearest = _FAR
        for case in range(len(distances)):
            nearest = min(nearest, distances[case] if distances[case] > reached else _FAR)
        reached = nearest
        for case in range(len(distances)):
            if distances[case] == nearest:
                for entry in range(starts[case], starts[case + 1]):
                    votes[labels[entry]] += counts[entry]
        if step >= k:
            winners = np.flatnonzero(votes == votes.max())
            if len(winners) == 1:
                return int(winners[0])
            answer = winners[ranks[winners].argmin()] if step == k else answer
    return answer


@kernel
def _classify_all(queries: Cases, memory: tuple[Cases, Cases, Indices, Indices, Floats, Indices, int]) -> Indices:
    distances, labels = np.empty(memory[0].shape[1], np.int32), np.empty(len(queries), np.int64)
    for index in range(len(queries)):
        labels[index] = _nearest_label(queries[index], memory, distances)
    return labels


@stored("igtree")
@dataclass(frozen=True)
class IgTree:
    """Tests the features in `order`, that of their gain ratio, and gives the commonest label of the last node
    that it reaches. `nodes` has the key of each path that leads to a node."""

    order: Indices
    nodes: Table
    labels: Indices

    def is_sound(self) -> bool:
        return len(self.labels) == len(self.nodes) > 0 and within(self.order, len(self.order))

    @staticmethod
    def train(features: Keys, labels: Indices) -> "IgTree":
        order = np.argsort(-feature_weights(Table.of(features).find(features), labels, "gain-ratio"), kind="stable")
        paths, rows, levels = np.ones(len(labels), np.uint64), np.arange(len(labels)), []
        for feature in [*order, None]:
            level = Counts.of(paths, labels[rows])
            levels.append((level.table.keys, level.commonest(level.table.keys)))
            # Below a node whose cases agree there is nothing left to tell apart.
            is_mixed = np.diff(level.starts)[level.table.find(paths)] > 1
            rows = rows[is_mixed]
            if feature is not None:
                paths = (paths[is_mixed] ^ features[feature, rows]) * STIR + np.uint64(1)
        keys, commonest = map(np.concatenate, zip(*levels, strict=True))
        keys, first = np.unique(keys, return_index=True)
        return IgTree(order, Table(keys), commonest[first])


@kernel
def tag_in_order(
    bounds: Indices, is_known: NDArray[np.bool_], known: Keys, unknown: Cases, label_keys: Keys, label_values: Cases,
    order: Indices, nodes: Keys, node_labels: Indices, memory: tuple[Cases, Cases, Indices, Indices, Floats, Indices,
    int],
) -> Indices:  # fmt: skip
    """`known` and `unknown` have a row of features for each token. Their first features are the labels of the
    tokens before, which are filled in from the left, through `label_keys` and `label_values`."""
    predicted, distances = np.zeros(len(is_known), np.int64), np.empty(memory[0].shape[1], np.int32)
    for sentence in range(len(bounds) - 1):
        for token in range(bounds[sentence], bounds[sentence + 1]):
            for back in range(len(label_keys)):
                earlier = predicted[token - back - 1] if token - back > bounds[sentence] else -1
                known[token, back], unknown[token, back] = (
                    label_keys[back, earlier],
                    label_values[back, earlier],
                )
            if not is_known[token]:
                predicted[token] = _nearest_label(unknown[token], memory, distances)
                continue
            path = np.uint64(1)
            for depth in range(len(order) + 1):
                node = min(int(np.searchsorted(nodes, path)), len(nodes) - 1)
                if nodes[node] != path:
                    break
                predicted[token] = node_labels[node]
                path = (path ^ known[token, order[depth % len(order)]]) * STIR + np.uint64(1)
    return predicted
