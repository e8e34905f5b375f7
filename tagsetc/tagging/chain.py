"""A linear-chain CRF over any features: how it is trained, what it stores, and how it tags."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from tagsetc import progress
from tagsetc.corpus.columns import Indices
from tagsetc.tagging import linear
from tagsetc.tagging.features import Features, Numbers, Stream, feature_table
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
    return np.zeros((1, 0), np.float32), np.zeros(len(text), np.int64)


@stored("chain")
@dataclass(frozen=True)
class Chain:
    """`full`, `places` and `entries` are the `linear.Weights` of the features in `table`. `projection` weighs vectors,
    and `factors` has the odds of each label after each other. Labels from `n_usual` on need a bias to be chosen."""

    table: Table
    full: linear.Packed
    places: Numbers
    entries: linear.Packed
    projection: Floats
    factors: Floats
    n_usual: int

    @property
    def n_labels(self) -> int:
        return len(self.factors)

    @property
    def weights(self) -> linear.Weights:
        return self.full, self.places, self.entries

    def is_sound(self) -> bool:
        n_labels, heads = self.n_labels, -self.places[self.places < 0]
        shapes = (
            self.factors.shape,
            self.projection.shape[1:],
            self.full.shape[1:],
            self.entries.shape[1:],
            len(self.places),
        )
        if (
            shapes != ((n_labels, n_labels), (n_labels,), (_padded(n_labels),), (2,), len(self.table))
            or not 0 < self.n_usual <= n_labels
        ):
            return False
        fits = within(self.places, len(self.full), 1 - len(self.entries)) and within(
            self.entries[:, 0], _padded(n_labels)
        )
        return fits and within(heads + self.entries[heads, 0], len(self.entries))

    @staticmethod
    def train(
        text: Text, labels: Indices, structure: Structure, streams: Sequence[Stream], *, n_epochs: int, dropout: float,
        rate: float = 0, seed: int = 0, vectors: Floats | None = None, biases: linear.Biases | None = None,
        forgetting: Floats | None = None, bounds: Indices | None = None, n_usual: int = 0,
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
                random.permutation(len(bounds) - 1), bounds, labels, features.arrays, biases or _no_biases(text),
                forgetting, vectors,
                (starts, units, values[0]), squares[0], (structure.starts, structure.units), views, values[1],
                squares[1],
                values[2], squares[2], settings, int(random.integers(1 << 60)),
            )  # fmt: skip
            for mean, value in zip(means, values, strict=True) if epoch >= n_epochs - n_averaged else ():
                mean += value / np.float32(n_averaged)
        factors = np.exp(sum(means[1][before[:, None] + after] for before, after in views), dtype=np.float32)
        weights, n_usual = _packed(starts, units, means[0], structure.matrix), n_usual or len(factors)
        return Chain(table, *weights, means[2].T @ structure.matrix, factors, n_usual)

    def scores(self, text: Text, streams: Sequence[Stream]) -> Floats:
        """Each label's score at each token, without the transitions."""
        scores = linear.label_scores(Features.of(text, streams, self.table).arrays, self.weights)
        return np.divide(scores[:, : self.n_labels], linear.SCALE, dtype=np.float32)

    def decode(
        self, text: Text, streams: Sequence[Stream], *,
        n_best: int = 1, margin: float = 4.5, vectors: Floats | None = None, biases: linear.Biases | None = None,
        given: Indices | None = None,
    ) -> tuple[Indices, Floats]:  # fmt: skip
        """The `n_best` labels of each token, filled up with -1, and their probabilities.

        A label whose own score is more than `margin` below the best is not considered.
        """
        extra = _NO_VECTORS if vectors is None else vectors @ self.projection
        given, biases = np.full(len(text), -1) if given is None else given, biases or _no_biases(text)
        widths = np.where((biases[0][:, self.n_usual :] > 0).any(1), _padded(self.n_labels), _padded(self.n_usual))
        features = Features.of(text, streams, self.table).arrays
        return linear.decode(
            text.bounds, features, self.weights, extra, self.factors, biases, widths, given, margin, n_best
        )


def _padded(n_labels: int) -> int:
    """Rows are added a whole vector at a time."""
    return -(-n_labels // linear.LANES) * linear.LANES


def _packed(starts: Indices, units: Numbers, weights: Floats, matrix: Floats) -> linear.Weights:
    """Adds the weights of the parts into those of the labels, so that tagging need not know about parts."""

    def rounded(values: Floats) -> linear.Packed:
        return np.rint(np.clip(values, -20, 20) * linear.SCALE).astype(np.int16)

    (n_units, n_labels), sizes = matrix.shape, np.diff(starts)
    is_full = sizes == n_units
    in_full, places = is_full.repeat(sizes), np.cumsum(is_full) - 1
    full = np.zeros((is_full.sum(), _padded(n_labels)), np.int16)
    full[:, :n_labels] = rounded(weights[in_full].reshape(-1, n_units) @ matrix)
    heads = np.cumsum(sizes[~is_full] + 1) - sizes[~is_full]
    entries = np.zeros((1 + len(heads) + (~in_full).sum(), 2), np.int16)
    is_pair = np.arange(len(entries)) > 0
    entries[heads, 0], is_pair[heads], places[~is_full] = sizes[~is_full], False, -heads
    entries[is_pair] = np.stack([units[~in_full], rounded(weights[~in_full])], 1)
    return full, places.astype(np.int32), entries
