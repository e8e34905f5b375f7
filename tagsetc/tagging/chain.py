"""A linear-chain CRF over any features: how it is trained, what it stores, and how it tags."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from tagsetc import progress
from tagsetc.corpus.columns import Indices
from tagsetc.tagging import linear
from tagsetc.tagging.features import Features, Stream, feature_table
from tagsetc.tagging.hashing import Floats, Table
from tagsetc.tagging.storage import stored, within
from tagsetc.tagging.structure import Structure
from tagsetc.tagging.text import Text


_NO_VECTORS = np.zeros((0, 0), np.float32)
_FIRST_SQUARE = 0.5
# The rate is this divided by the number of features that a token has, so that a step moves a score equally far.
_STEP = 3.3
_VECTOR_STEP = 4.0


def _no_biases(text: Text) -> linear.Biases:
    return _NO_VECTORS, np.zeros(len(text), np.int64)


@stored("chain")
@dataclass(frozen=True)
class Chain:
    """Feature `f` of `table` has the `weights` from `starts[f]`, for those `labels`. `projection` weighs vectors,
    and `factors` has the odds of each label after each other."""

    table: Table
    starts: Indices
    labels: Indices
    weights: Floats
    projection: Floats
    factors: Floats

    @property
    def n_labels(self) -> int:
        return len(self.factors)

    def is_sound(self) -> bool:
        is_cut = (
            len(self.starts) == len(self.table) + 1
            and self.starts[0] == 0
            and (np.diff(self.starts) >= 0).all()
        )
        fits = (
            self.starts[-1] == len(self.weights)
            and len(self.labels) == self._is_sparse.sum()
            and within(self.labels, self.n_labels)
        )
        return bool(
            is_cut
            and fits
            and self.factors.shape == (self.n_labels, self.projection.shape[1]) == self.factors.T.shape
            and self.n_labels
        )

    @property
    def _is_sparse(self) -> np.ndarray:
        sizes = np.diff(self.starts)
        return (sizes != self.n_labels).repeat(sizes)

    @staticmethod
    def train(
        text: Text, labels: Indices, structure: Structure, streams: Sequence[Stream], *, n_epochs: int, dropout: float,
        rate: float = 0, seed: int = 0, vectors: Floats | None = None, biases: linear.Biases | None = None,
        forgetting: Floats | None = None, bounds: Indices | None = None,
    ) -> "Chain":  # fmt: skip
        """The weights are the mean of those after each epoch of the second half. With other `bounds` than
        the text's, transitions are learned only within those."""
        table, n_units, (views, n_links) = feature_table(streams), len(structure.matrix), structure.views
        features, bounds = Features.of(text, streams, table), text.bounds if bounds is None else bounds
        starts, units = linear.seen_pairs(features.arrays, labels, len(table), n_units)
        vectors = _NO_VECTORS if vectors is None else vectors
        forgetting = np.zeros(len(text), np.float32) if forgetting is None else forgetting
        values = [np.zeros(shape, np.float32) for shape in (len(units), n_links, (n_units, vectors.shape[1]))]
        squares = [np.full(size, _FIRST_SQUARE, np.float32) for size in (len(units), n_links, n_units)]
        means, n_averaged = [np.zeros_like(one) for one in values], (n_epochs + 1) // 2
        rate = rate or _STEP * len(text) / np.diff(features.starts)[features.bundles].sum()
        settings, random = (
            linear.Settings(float(rate), _VECTOR_STEP / max(1, vectors.shape[1]), dropout),
            np.random.default_rng(seed),
        )
        for epoch in range(n_epochs):
            progress.report("Training", epoch, n_epochs)
            linear.train_epoch(
                random.permutation(len(bounds) - 1), bounds, labels, features.arrays, biases or _no_biases(text), forgetting, vectors,
                (starts, units, values[0]), squares[0], (structure.starts, structure.units), views, values[1], squares[1],
                values[2], squares[2], settings, int(random.integers(1 << 60)),
            )  # fmt: skip
            for mean, value in zip(means, values, strict=True) if epoch >= n_epochs - n_averaged else ():
                mean += value / np.float32(n_averaged)
        factors = np.exp(sum(means[1][before[:, None] + after] for before, after in views), dtype=np.float32)
        return Chain(
            table,
            *_by_label(starts, units, means[0], structure.matrix),
            means[2].T @ structure.matrix,
            factors,
        )

    @cached_property
    def rows(self) -> linear.Rows:
        labels = np.zeros(len(self.weights), np.int32)
        labels[self._is_sparse] = self.labels
        return self.starts, labels, self.weights

    def decode(
        self, text: Text, streams: Sequence[Stream], *,
        n_best: int = 1, vectors: Floats | None = None, biases: linear.Biases | None = None, given: Indices | None = None,
    ) -> tuple[Indices, Floats]:  # fmt: skip
        """The `n_best` labels of each token, filled up with -1, and their probabilities."""
        extra = _NO_VECTORS if vectors is None else vectors @ self.projection
        given = np.full(len(text), -1) if given is None else given
        features = Features.of(text, streams, self.table).arrays
        return linear.decode(
            text.bounds, features, self.rows, extra, self.factors, biases or _no_biases(text), given, n_best
        )


def _by_label(
    starts: Indices, units: np.ndarray, weights: Floats, matrix: Floats
) -> tuple[Indices, Indices, Floats]:
    """Adds the weights of the parts into those of the labels, so that tagging need not know about parts."""
    (n_units, n_labels), sizes = matrix.shape, np.diff(starts)
    is_full = sizes == n_units
    was_full = is_full.repeat(sizes)
    new_sizes = np.where(is_full, n_labels, sizes)
    result, now_full = np.empty(new_sizes.sum(), np.float32), is_full.repeat(new_sizes)
    result[now_full] = (weights[was_full].reshape(-1, n_units) @ matrix).ravel()
    result[~now_full] = weights[~was_full]
    labels = np.tile(np.arange(n_labels), len(result) // n_labels + 1)[: len(result)]
    labels[~now_full] = units[~was_full]
    # A rare feature that occurs with every label has a full row too, and that must be in order.
    for row in np.flatnonzero(~is_full & (sizes == n_labels)).tolist():
        own = slice(new_sizes[:row].sum(), new_sizes[: row + 1].sum())
        result[own] = result[own][labels[own].argsort()]
    return np.append(0, np.cumsum(new_sizes)), labels[(new_sizes != n_labels).repeat(new_sizes)], result
