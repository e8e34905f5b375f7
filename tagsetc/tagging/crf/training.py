"""Trains a CRF."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from tagsetc.common import progress
from tagsetc.corpus.columns import Indices
from tagsetc.tagging.crf.features import feature_table, features_of
from tagsetc.tagging.crf.guidance import empty_scores, guidance_of, situation_table
from tagsetc.tagging.crf.hashing import Floats
from tagsetc.tagging.crf.lattice import empty_lattice
from tagsetc.tagging.crf.learning import Examples, Parameters, Settings, Squares, Workspace, train_epoch
from tagsetc.tagging.crf.model import Crf, Observations
from tagsetc.tagging.crf.structure import Structure
from tagsetc.tagging.crf.tables import Table
from tagsetc.tagging.crf.weights import packed, zero_rows

_FIRST_SQUARE = 0.5
# The rate is this divided by the number of features that a token has, so that a step moves a score equally far.
_STEP = 3.3
_VECTOR_STEP = 4.0
_TRUST_RATE = 0.2
# A feature with so many tokens gets a weight for every unit. A large corpus has too many features for the lower number.
_FREQUENT_IN_SMALL, _FREQUENT_IN_LARGE, _LARGE = 3, 8, 30_000


@dataclass(frozen=True)
class Schedule:
    """`word_dropout` has a probability for each token. A `rate` of 0 is chosen to fit the features. With other `bounds`
    than the text's, transitions are learned only within those. All steps are multiplied by the `pace`."""

    n_epochs: int
    dropout: float
    seed: int = 0
    word_dropout: Floats | None = None
    rate: float = 0
    bounds: Indices | None = None
    pace: float = 1


def train_crf(seen: Observations, labels: Indices, structure: Structure, schedule: Schedule) -> Crf:
    """The weights are the mean of those after each epoch of the second half."""
    table, situations = feature_table(seen.streams), situation_table(seen.candidates)
    examples = Examples(
        seen.text.bounds if schedule.bounds is None else schedule.bounds,
        labels,
        structure.n_scored,
        features_of(seen.text, seen.streams, table),
        np.zeros((0, 0), np.float32) if seen.vectors is None else seen.vectors.values[seen.vectors.rows],
        np.zeros(len(labels), np.float32) if schedule.word_dropout is None else schedule.word_dropout,
    )
    n_frequent = _FREQUENT_IN_SMALL if len(labels) < _LARGE else _FREQUENT_IN_LARGE
    parameters = Parameters(
        zero_rows(examples.features, labels, len(table), structure.n_units, n_frequent),
        np.zeros((structure.n_units, examples.vectors.shape[1]), np.float32),
        structure.parts,
        structure.transitions(),
        guidance_of(len(labels), seen.biases, seen.candidates, situations, np.zeros(len(situations), np.float32)),
    )
    weights, projection, transitions, trust = _averaged(examples, parameters, schedule)
    matrix, parts = structure.columns()
    kept, packed_weights = packed(parameters.rows._replace(weights=weights), matrix)
    return Crf(
        Table(table.keys[kept]),
        *packed_weights,
        projection.T @ matrix,
        structure.n_usual,
        structure.n_scored,
        *parts,
        parameters.transitions.offsets,
        structure.values,
        structure.n_agreeing,
        transitions,
        situations,
        trust,
    )


def weight_arrays(parameters: Parameters) -> list[Floats]:
    return [parameters.rows.weights, parameters.projection, parameters.transitions.weights, parameters.guidance.trust]


def _averaged(examples: Examples, parameters: Parameters, schedule: Schedule) -> Sequence[Floats]:
    weights, features = weight_arrays(parameters), examples.features
    squares = Squares(*(np.full(len(own), _FIRST_SQUARE, np.float32) for own in weights))
    rate = schedule.rate or _STEP * len(examples.labels) / np.diff(features.starts)[features.bundles].sum()
    vector_rate = _VECTOR_STEP / max(1, examples.vectors.shape[1])
    settings = Settings(float(rate * schedule.pace), vector_rate * schedule.pace, _TRUST_RATE, schedule.dropout)
    random = np.random.default_rng(schedule.seed)
    work = workspace(examples, parameters, int(random.integers(1 << 60)))
    means, n_averaged = [np.zeros_like(own) for own in weights], (schedule.n_epochs + 1) // 2
    for epoch in range(schedule.n_epochs):
        progress.report("Training", epoch, schedule.n_epochs)
        train_epoch(random.permutation(len(examples.bounds) - 1), examples, parameters, squares, settings, work)
        if epoch >= schedule.n_epochs - n_averaged:
            for mean, own in zip(means, weights, strict=True):
                mean += own
    for mean in means:
        mean /= n_averaged
    return means


def workspace(examples: Examples, parameters: Parameters, seed: int) -> Workspace:
    longest, n_units = int(np.diff(examples.bounds).max()), len(parameters.projection)
    most_features = np.diff(examples.features.starts)[examples.features.bundles].sum(1).max()
    return Workspace(
        empty_lattice(longest),
        empty_scores(len(parameters.parts.starts) - 1),
        active=np.zeros((longest, most_features + 1), np.int32),
        n_active=np.zeros(longest, np.int32),
        inputs=np.zeros((longest, examples.vectors.shape[1]), np.float32),
        golds=np.zeros(longest, np.int32),
        units=np.zeros(n_units, np.float32),
        gradient=np.zeros(n_units, np.float32),
        touched=np.zeros(n_units + 1, np.int32),
        random=np.array([seed], np.uint64),
    )
