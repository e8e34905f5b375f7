"""The weights of features: as they are trained, and packed for tagging.

In training, a feature has weights for units: whole labels, and the parts that labels share.
"""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from tagsetc.corpus.columns import Indices
from tagsetc.tagging.crf.features import Features
from tagsetc.tagging.crf.hashing import Floats, Numbers
from tagsetc.tagging.crf.lanes import padded
from tagsetc.tagging.kernels import kernel

# A packed weight is a whole number of 1/SCALE, since tagging is bound by how fast the weights can be read.
Packed = NDArray[np.int16]
SCALE = 256
_LARGEST = 20
# Most weights stay near zero. One is dropped below this, and a full row if all of it is below that.
_LEAST_ENTRY, _LEAST_OF_ROW = 0.06, 0.1


class Rows(NamedTuple):
    """Feature `f` has the `weights` from `starts[f]` on, each for one of `units`. If it has all, they are in order."""

    starts: Indices
    units: Numbers
    weights: Floats


class PackedWeights(NamedTuple):
    """`places` has each feature's row in `full`, or else minus its place in `entries`. There, a count is followed by so
    many pairs of a label and a weight."""

    full: Packed
    places: Numbers
    entries: Packed


@kernel
def _first_labels(features: Features, labels: Indices, n_features: int, most: int) -> tuple[Numbers, Numbers]:
    """How many tokens each feature has, and the labels of the first few."""
    counts, seen = np.zeros(n_features, np.int32), np.full((n_features, most), -1, np.int32)
    for token in range(len(labels)):
        for bundle in features.bundles[token]:
            for feature in features.numbers[features.starts[bundle] : features.starts[bundle + 1]]:
                seen[feature, min(counts[feature], most - 1)] = labels[token]
                counts[feature] += 1
    return counts, seen


def zero_rows(features: Features, labels: Indices, n_features: int, n_units: int, n_frequent: int) -> Rows:
    """A feature with fewer than `n_frequent` tokens gets weights only for the labels that it occurs with."""
    counts, seen = _first_labels(features, labels, n_features, n_frequent)
    seen.sort(1)
    is_kept = np.diff(seen, prepend=np.int32(-1)) > 0
    is_full = counts >= n_frequent
    is_kept[is_full] = False
    sizes = np.where(is_full, n_units, is_kept.sum(1))
    in_full = is_full.repeat(sizes)
    units = np.empty(len(in_full), np.int32)
    units[in_full] = np.tile(np.arange(n_units, dtype=np.int32), is_full.sum())
    units[~in_full] = seen[is_kept]
    return Rows(np.append(0, np.cumsum(sizes)), units, np.zeros(len(units), np.float32))


def _rounded(weights: Floats) -> Packed:
    return np.rint(np.clip(weights, -_LARGEST, _LARGEST) * SCALE).astype(np.int16)


def packed(rows: Rows, matrix: Floats) -> tuple[Indices, PackedWeights]:
    """The features that have a weight worth reading, and their weights. `matrix` turns the weights of the units into
    those of the columns that tagging reads."""
    (n_units, n_columns), sizes = matrix.shape, np.diff(rows.starts)
    is_full, features = sizes == n_units, np.arange(len(sizes))
    in_full = is_full.repeat(sizes)
    columns = _rounded(rows.weights[in_full].reshape(-1, n_units) @ matrix)
    is_strong = np.abs(columns).max(1, initial=0) >= _LEAST_OF_ROW * SCALE
    full = np.zeros((is_strong.sum(), padded(n_columns)), np.int16)
    full[:, :n_columns] = columns[is_strong]
    is_entry = ~in_full & (np.abs(rows.weights) >= _LEAST_ENTRY)
    sparse, counts = np.unique(features.repeat(sizes)[is_entry], return_counts=True)
    heads, entries = _entries(counts, rows.units[is_entry], _rounded(rows.weights[is_entry]))
    kept = np.append(features[is_full][is_strong], sparse)
    order = np.argsort(kept)
    return kept[order], PackedWeights(full, np.append(np.arange(len(full)), -heads)[order].astype(np.int32), entries)


def _entries(counts: Indices, labels: Numbers, weights: Packed) -> tuple[Indices, Packed]:
    heads = np.cumsum(counts + 1) - counts
    entries = np.zeros((1 + len(heads) + len(labels), 2), np.int16)
    is_pair = np.arange(len(entries)) > 0
    is_pair[heads] = False
    entries[heads, 0] = counts
    entries[is_pair] = np.stack([labels, weights], 1)
    return heads, entries
