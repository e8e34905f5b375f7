"""Each step of the CRF against a brute-force version."""

from itertools import product

import numpy as np
import pytest
from numba import njit

from tagsetc.corpus.columns import Column
from tagsetc.corpus.sentences import from_words
from tagsetc.tagging.crf import lattice, learning, training
from tagsetc.tagging.crf.features import Stream, feature_table, features_of
from tagsetc.tagging.crf.guidance import Candidates, guidance_of, situation_table
from tagsetc.tagging.crf.hashing import mixed
from tagsetc.tagging.crf.lanes import LANES, add_row
from tagsetc.tagging.crf.model import Embedding, Observations
from tagsetc.tagging.crf.structure import structure_of
from tagsetc.tagging.crf.tables import NO_KEYS, Table
from tagsetc.tagging.crf.weights import SCALE, zero_rows
from tagsetc.tagging.text import Text

ANALYSES = [
    ("N", [("case", "nom"), ("number", "sg")]),
    ("N", [("case", "acc"), ("number", "sg")]),
    ("A", [("case", "acc")]),
    # Only a candidate can be this one.
    ("A", [("case", "nom")]),
]
TEXT, GOLD = Text.of(from_words([["a", "b", "c", "a"]])), np.array([2, 1, 0, 0])
LISTED = [(2, 3), (1,), (), (2, 3)]


def observations(random):
    keys = mixed("word", TEXT.types.keys)[:, None]
    candidates = Candidates(Column(LISTED, np.arange(4)), 0.5, mixed("situation", np.array([[0], [1], [0], [1]])))
    vectors = Embedding(random.normal(size=(3, 2)).astype(np.float32), TEXT.codes)
    return Observations(
        TEXT, [Stream("w", TEXT.codes, keys, offset) for offset in (0, -1)], vectors, None, [candidates]
    )


def transition_score(transitions, first, second):
    pattern = 0
    for one, other in zip(transitions.values[first], transitions.values[second], strict=True):
        pattern = 3 * pattern + (0 if not one or not other else 2 if one == other else 1)
    numbers = transitions.offsets[first, 0] + transitions.offsets[second, 1]
    numbers[: transitions.n_agreeing] += pattern
    return transitions.weights[numbers].sum(dtype=float)


def path_probabilities(scores, transitions):
    """`scores` has a dict from label to score for each token."""
    totals = {
        path: sum(own[label] for own, label in zip(scores, path, strict=True))
        + sum(transition_score(transitions, *path[at : at + 2]) for at in range(len(path) - 1))
        for path in product(*scores)
    }
    partition = sum(map(np.exp, totals.values()))
    return {path: np.exp(total) / partition for path, total in totals.items()}


def features_at(features, token):
    return [
        n for one in features.bundles[token] for n in features.numbers[features.starts[one] : features.starts[one + 1]]
    ]


def loss(examples, parameters):
    rows, parts, guidance, scores = parameters.rows, parameters.parts, parameters.guidance, []
    for token, listed in enumerate(LISTED):
        units = parameters.projection.astype(float) @ examples.vectors[token]
        for feature in features_at(examples.features, token):
            entries = slice(rows.starts[feature], rows.starts[feature + 1])
            units[rows.units[entries]] += rows.weights[entries]
        trust = 0.5 + float(guidance.trust[guidance.situations[token, 0, 0]])
        scores.append(
            {
                label: units[parts.units[parts.starts[label] : parts.starts[label + 1]]].sum()
                + trust * (label in listed)
                for label in {0, 1, 2, *listed}
            }
        )
    return -np.log(path_probabilities(scores, parameters.transitions)[tuple(GOLD)])


def test_a_step_of_training_follows_the_gradient_of_the_loss():
    random = np.random.default_rng(0)
    seen, structure = observations(random), structure_of(ANALYSES, np.bincount(GOLD, minlength=4), 3, 3)
    table, situations = feature_table(seen.streams), situation_table(seen.candidates)
    features, vectors = features_of(TEXT, seen.streams, table), seen.vectors.values[TEXT.codes]
    examples = learning.Examples(TEXT.bounds, GOLD, 3, features, vectors, np.zeros(4, np.float32))
    parameters = learning.Parameters(
        zero_rows(features, GOLD, len(table), structure.n_units, 2),
        np.zeros((structure.n_units, 2), np.float32),
        structure.parts,
        structure.transitions(),
        guidance_of(4, None, seen.candidates, situations, np.zeros(2, np.float32)),
    )
    arrays, gradients = training.weight_arrays(parameters), []
    for weights in arrays:
        weights += random.normal(0, 0.3, weights.shape)
    before = [weights.copy() for weights in arrays]
    for weights, start in zip(arrays, before, strict=True):
        gradients.append(np.zeros(weights.shape))
        for at in np.ndindex(weights.shape):
            losses = []
            for change in (0.01, -0.01):
                weights[at] = start[at] + change
                losses.append(loss(examples, parameters))
            weights[at], gradients[-1][at] = start[at], (losses[0] - losses[1]) / 0.02
    # With squares so large, AdaGrad is plain descent at a rate of one.
    squares = learning.Squares(*(np.full(len(weights), 1e8, np.float32) for weights in arrays))
    settings = learning.Settings(1e4, 1e4, 1e4, dropout=0.0, local_share=0.0, decay=0.0, negligible=0.0, margin=99.0)
    work = training.workspace(examples, parameters, 0)
    learning.train_epoch(np.array([0]), examples, parameters, squares, settings, work)
    for weights, start, gradient in zip(arrays, before, gradients, strict=True):
        assert np.abs(gradient).max() > 0.1
        assert start - weights == pytest.approx(gradient, abs=1e-3)


def test_tagging_gives_the_marginals_of_summing_all_paths():
    seen, structure = (
        observations(np.random.default_rng(1)),
        structure_of(ANALYSES, np.bincount(GOLD, minlength=4), 4, 4),
    )
    crf = training.train_crf(seen, GOLD, structure, training.Schedule(3, 0.0, rate=0.2))
    scores = crf.scores(TEXT, seen.streams) + seen.vectors.values[TEXT.codes] @ crf.projection
    for token, listed in enumerate(LISTED):
        scores[token, list(listed)] += 0.5 + crf.trust[crf.situations.find(seen.candidates[0].situations[token])]
    expected = np.zeros((4, 4))
    for path, probability in path_probabilities([dict(enumerate(row)) for row in scores], crf._transitions).items():
        expected[range(4), path] += probability
    labels, marginals = crf.decode(seen, 4, margin=99.0)
    assert np.take_along_axis(expected, labels, 1) == pytest.approx(marginals, abs=1 / SCALE)
    assert (np.diff(marginals) <= 0).all()


def test_pruning_keeps_the_best_scores_within_the_margin():
    scores, kept = np.random.default_rng(2).normal(0, 3, 300).astype(np.float32), lattice.empty_lattice(1)
    for margin in (0.5, 2.0, 50.0):
        _prune(kept, scores, margin)
        expected = [at for at in np.argsort(-scores) if scores[at] > scores.max() - margin][: lattice.WIDTH]
        assert kept.labels[0, : kept.sizes[0]].tolist() == expected


@njit
def _prune(kept, scores, margin):
    lattice.prune(kept, 0, scores, len(scores), margin)


@njit
def _add_row(target, source, width):
    add_row(target, 1, source, 2, width)


def test_adding_lanes_is_adding_rows():
    random = np.random.default_rng(3)
    target, source = (random.integers(-999, 999, (3, n * LANES), np.int16) for n in (3, 4))
    expected = target.copy()
    expected[1, : 2 * LANES] += source[2, : 2 * LANES]
    _add_row(target, source, 2 * LANES)
    assert (target == expected).all()


def test_a_table_finds_what_a_dict_finds():
    keys = np.random.default_rng(4).integers(0, 5000, (2, 3000)).astype(np.uint64)
    table = Table.of(keys[0])
    numbers = {key: number for number, key in enumerate(sorted(set(keys[0].tolist()) - {0}))}
    assert table.find(keys[1]).tolist() == [numbers.get(key, -1) for key in keys[1].tolist()]
    assert NO_KEYS.find_named("a", keys, np.ones(2, bool))[0].tolist() == [0, 0]
