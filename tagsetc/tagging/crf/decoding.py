"""Tags sentences with packed weights."""

from typing import NamedTuple

import numpy as np

from tagsetc.corpus.columns import Indices
from tagsetc.tagging.crf.borrowing import borrowed
from tagsetc.tagging.crf.features import Features
from tagsetc.tagging.crf.guidance import Guidance, Parts, Scores, add_guidance, keep_best
from tagsetc.tagging.crf.hashing import Floats, Numbers
from tagsetc.tagging.crf.lanes import add_row
from tagsetc.tagging.crf.lattice import Lattice, backward, exponentiate, forward
from tagsetc.tagging.crf.transitions import Transitions, transition_factor
from tagsetc.tagging.crf.weights import SCALE, Packed, PackedWeights
from tagsetc.tagging.kernels import inner_kernel, kernel

# A bundle is summed beforehand if that saves more additions than this.
_LEAST_SAVING = 5
# So many rows of a projection stay in the cache.
_DIMENSIONS_AT_ONCE = 256


class Tokens(NamedTuple):
    """A token keeps the label that it is `given`, unless that is -1. Any other is scored on the first `widths` columns,
    with the row `vector_rows` of `vector_scores` added, if those have any rows."""

    bounds: Indices
    features: Features
    given: Indices
    widths: Indices
    vector_scores: Floats
    vector_rows: Indices
    guidance: Guidance


class Decoder(NamedTuple):
    """The first `n_scored` columns of the weights are labels, and `factors` has the transitions between those. Other
    labels have `parts` among the further columns."""

    weights: PackedWeights
    n_scored: int
    parts: Parts
    transitions: Transitions
    factors: Floats
    margin: float


class Sums(NamedTuple):
    """The sum of the weights of each bundle that is used again and again: its row in `rows`, or else -1."""

    slots: Numbers
    rows: Packed


class Workspace(NamedTuple):
    """One token's columns, as a row of packed weights and as scores."""

    lattice: Lattice
    scores: Scores
    packed: Packed
    columns: Floats


class Ranking(NamedTuple):
    """The most probable labels of each token, filled up with -1, and their marginals."""

    labels: Indices
    probabilities: Floats


@inner_kernel
def _add_bundle(target: Packed, to: int, width: int, bundle: int, features: Features, weights: PackedWeights) -> None:
    full, places, entries = weights
    for index in range(np.uint64(features.starts[bundle]), np.uint64(features.starts[bundle + 1])):
        place = places[np.uint32(features.numbers[index])]
        if place >= 0:
            add_row(target, to, full, place, width)
        else:
            at = np.uint32(-place)
            for entry in range(at + np.uint32(1), at + np.uint32(entries[at, 0] + 1)):
                target[np.uint64(to), np.uint16(entries[entry, 0])] += entries[entry, 1]


@kernel
def sum_bundles(features: Features, tokens: Indices, weights: PackedWeights, width: int) -> Sums:
    """For the first `width` columns of some tokens. A rare feature has no weights beyond those."""
    features, weights = borrowed((features, weights))
    uses = np.zeros(len(features.starts) - 1, np.int32)
    for token in tokens:
        for stream in range(features.bundles.shape[1]):
            uses[np.uint32(features.bundles[token, stream])] += 1
    slots, n_slots = np.full(len(uses), -1, np.int32), 0
    for bundle in range(len(uses)):
        size = features.starts[bundle + 1] - features.starts[bundle]
        if uses[bundle] > 1 and (uses[bundle] - 1) * (size - 1) > _LEAST_SAVING:
            slots[bundle] = n_slots
            n_slots += 1
    rows = np.zeros((n_slots, width), np.int16)
    for bundle in range(len(uses)):
        if slots[bundle] >= 0:
            _add_bundle(rows, slots[bundle], width, bundle, features, weights)
    return Sums(slots, rows)


@inner_kernel
def _sum_features(
    target: Packed, to: int, width: int, token: int, features: Features, weights: PackedWeights, sums: Sums
) -> None:
    for column in range(np.uint64(width)):
        target[np.uint64(to), column] = 0
    for stream in range(np.uint64(features.bundles.shape[1])):
        bundle = np.uint32(features.bundles[np.uint64(token), stream])
        if sums.slots[bundle] >= 0 and width <= sums.rows.shape[1]:
            add_row(target, to, sums.rows, sums.slots[bundle], width)
        else:
            _add_bundle(target, to, width, bundle, features, weights)  # type: ignore[arg-type]


@kernel
def column_scores(features: Features, weights: PackedWeights, sums: Sums) -> Packed:
    scores = np.empty((len(features.bundles), weights.full.shape[1]), np.int16)
    for token in range(len(scores)):
        _sum_features(scores, token, scores.shape[1], token, features, weights, sums)
    return scores


@kernel
def project(vectors: Floats, projection: Floats, widths: Indices) -> Floats:
    """The first `widths` columns of each row of vectors @ projection. As a matrix product, it would start threads
    that take the cores from other sentences."""
    scores = np.zeros((len(vectors), projection.shape[1]), np.float32)
    for first in range(0, len(projection), _DIMENSIONS_AT_ONCE):
        for row in range(np.uint64(len(vectors))):
            for dimension in range(np.uint64(first), np.uint64(min(first + _DIMENSIONS_AT_ONCE, len(projection)))):
                value = vectors[row, dimension]
                if value != 0:
                    for column in range(np.uint64(min(widths[row], projection.shape[1]))):
                        scores[row, column] += value * projection[dimension, column]
    return scores


@inner_kernel
def _score_token(work: Workspace, at: int, tokens: Tokens, token: int, decoder: Decoder, sums: Sums) -> None:
    width, columns = tokens.widths[token], work.columns
    _sum_features(work.packed, 0, width, token, tokens.features, decoder.weights, sums)
    for column in range(np.uint64(width)):
        columns[column] = work.packed[0, column] * np.float32(1 / SCALE)
    if len(tokens.vector_scores):
        row = np.uint64(tokens.vector_rows[token])
        for column in range(np.uint64(min(width, tokens.vector_scores.shape[1]))):
            columns[column] += tokens.vector_scores[row, column]
    n_scored = min(width, decoder.n_scored)
    for label in range(np.uint64(n_scored)):
        work.scores.values[label] = columns[label]
    size = add_guidance(work.scores, n_scored, tokens.guidance, token, columns, decoder.parts)
    keep_best(work.lattice, at, work.scores, n_scored, size, decoder.margin)


@inner_kernel
def _link(lattice: Lattice, at: int, decoder: Decoder) -> None:
    for i in range(lattice.sizes[at - 1]):
        for j in range(lattice.sizes[at]):
            first, second = lattice.labels[at - 1, i], lattice.labels[at, j]
            if max(first, second) < len(decoder.factors):
                lattice.transitions[at, i, j] = decoder.factors[first, second]
            else:
                lattice.transitions[at, i, j] = transition_factor(decoder.transitions, first, second)


@inner_kernel
def _rank(lattice: Lattice, at: int, ranking: Ranking, token: int) -> None:
    marginals = lattice.marginals
    for rank in range(min(ranking.labels.shape[1], lattice.sizes[at])):
        winner = 0
        for j in range(1, lattice.sizes[at]):
            if marginals[at, j] > marginals[at, winner]:
                winner = j
        ranking.labels[token, rank] = lattice.labels[at, winner]
        ranking.probabilities[token, rank] = marginals[at, winner]
        marginals[at, winner] = -1


@kernel
def decode(tokens: Tokens, decoder: Decoder, sums: Sums, work: Workspace, ranking: Ranking) -> None:
    tokens, decoder, sums, work, ranking = borrowed((tokens, decoder, sums, work, ranking))
    lattice = work.lattice
    for sentence in range(len(tokens.bounds) - 1):
        first = tokens.bounds[sentence]
        length = tokens.bounds[sentence + 1] - first
        for at in range(length):
            if tokens.given[first + at] >= 0:
                lattice.sizes[at] = 1
                lattice.labels[at, 0] = tokens.given[first + at]
            else:
                _score_token(work, at, tokens, first + at, decoder, sums)
            exponentiate(lattice, at)
            if at:
                _link(lattice, at, decoder)
        forward(lattice, length)
        backward(lattice, length)
        for at in range(length):
            _rank(lattice, at, ranking, first + at)
