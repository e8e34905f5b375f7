"""One pass of training: AdaGrad (Duchi, Hazan and Singer 2011) on each sentence in turn, with dropout.

The loss is -log p(the right labels | the words). Labels are pruned without their context, so their scores must be
fairly good without it too: for the emissions, a share of the loss is that of each token by itself.
"""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from tagsetc.corpus.columns import Indices
from tagsetc.tagging.crf.borrowing import borrowed
from tagsetc.tagging.crf.features import Features
from tagsetc.tagging.crf.guidance import Guidance, Parts, Scores, add_guidance, keep_best, label_score
from tagsetc.tagging.crf.hashing import Floats, Numbers
from tagsetc.tagging.crf.lattice import WIDTH, Lattice, backward, exponentiate, forward
from tagsetc.tagging.crf.transitions import Transitions, agreement, transition_factor, weight_number
from tagsetc.tagging.crf.weights import Rows
from tagsetc.tagging.kernels import inner_kernel, kernel


class Settings(NamedTuple):
    """`dropout` is the share of a token's features that are left out. `decay` draws a weight towards zero whenever it
    changes, and a gradient below `negligible` changes nothing. A label is pruned `margin` below the best."""

    rate: float
    vector_rate: float
    trust_rate: float
    dropout: float
    local_share: float = 0.2
    decay: float = 2.5
    negligible: float = 0.005
    margin: float = 5.5


class Examples(NamedTuple):
    """The first `n_scored` labels are possible for any token, and the right one is among those. With the probability
    `word_dropout`, a token lacks its first bundle of features, as an unknown word does."""

    bounds: Indices
    labels: Indices
    n_scored: int
    features: Features
    vectors: Floats
    word_dropout: Floats


class Parameters(NamedTuple):
    """`projection` has a row of weights for each unit. The trust is that of the guidance."""

    rows: Rows
    projection: Floats
    parts: Parts
    transitions: Transitions
    guidance: Guidance


class Squares(NamedTuple):
    """The sum of the squares of each weight's gradients so far. A unit has one for all of its projection."""

    rows: Floats
    projection: Floats
    transitions: Floats
    trust: Floats


class Workspace(NamedTuple):
    """Each token of the sentence has `n_active` of the features in `active`, the vector `inputs`, and its right label
    at `golds` in the lattice. One token's `units` have scores, and those that are `touched` a `gradient`."""

    lattice: Lattice
    scores: Scores
    active: Numbers
    n_active: Numbers
    inputs: Floats
    golds: Numbers
    units: Floats
    gradient: Floats
    touched: Numbers
    random: NDArray[np.uint64]


@inner_kernel
def _uniform(state: NDArray[np.uint64]) -> float:
    """Knuth's linear congruential generator."""
    state[0] = state[0] * np.uint64(6364136223846793005) + np.uint64(1442695040888963407)
    return np.int64(state[0] >> np.uint64(40)) / (1 << 24)


@inner_kernel
def _draw_features(work: Workspace, at: int, examples: Examples, token: int, dropout: float) -> None:
    bundles, starts, numbers = examples.features
    first_stream = int(_uniform(work.random) < examples.word_dropout[token])
    size = 0
    for stream in range(first_stream, bundles.shape[1]):
        for entry in range(starts[bundles[token, stream]], starts[bundles[token, stream] + 1]):
            work.active[at, size] = numbers[entry]
            size += _uniform(work.random) >= dropout
    work.n_active[at] = size
    for index in range(work.inputs.shape[1]):
        work.inputs[at, index] = examples.vectors[token, index] / (1 - dropout) * (_uniform(work.random) >= dropout)


@inner_kernel
def _score_units(work: Workspace, at: int, parameters: Parameters, dropout: float) -> None:
    """score(u) = Σ over the active features of weight(f, u) / (1 - dropout) + projection(u) · inputs"""
    (starts, units, weights), scores = parameters.rows, work.units
    scale = np.float32(1 / (1 - dropout))
    for unit in range(np.uint64(len(scores))):
        total = np.float32(0)
        for index in range(np.uint64(work.inputs.shape[1])):
            total += parameters.projection[unit, index] * work.inputs[at, index]
        scores[unit] = total
    for active in range(work.n_active[at]):
        feature = work.active[at, active]
        start, end = np.uint64(starts[feature]), np.uint64(starts[feature + 1])
        if end - start == len(scores):
            for unit in range(end - start):
                scores[unit] += scale * weights[start + unit]
        else:
            for entry in range(start, end):
                scores[np.uint32(units[entry])] += scale * weights[entry]


@inner_kernel
def _include_gold(work: Workspace, at: int, gold: int) -> None:
    """If it was pruned, the right label is added, or takes the last place."""
    lattice, j = work.lattice, 0
    while j < min(lattice.sizes[at], WIDTH - 1) and lattice.labels[at, j] != gold:
        j += 1
    lattice.labels[at, j] = gold
    lattice.emissions[at, j] = work.scores.values[gold]
    lattice.sizes[at] = max(lattice.sizes[at], j + 1)
    work.golds[at] = j


@inner_kernel
def _extend_lattice(
    work: Workspace, at: int, examples: Examples, token: int, parameters: Parameters, settings: Settings
) -> None:
    lattice, n_scored = work.lattice, examples.n_scored
    _draw_features(work, at, examples, token, settings.dropout)
    _score_units(work, at, parameters, settings.dropout)
    for label in range(n_scored):
        work.scores.values[label] = label_score(work.units, parameters.parts, label)
    size = add_guidance(work.scores, n_scored, parameters.guidance, token, work.units, parameters.parts)
    keep_best(lattice, at, work.scores, n_scored, size, settings.margin)
    _include_gold(work, at, examples.labels[token])
    exponentiate(lattice, at)
    if at:
        for i in range(lattice.sizes[at - 1]):
            for j in range(lattice.sizes[at]):
                first, second = lattice.labels[at - 1, i], lattice.labels[at, j]
                lattice.transitions[at, i, j] = transition_factor(parameters.transitions, first, second)


@inner_kernel
def _label_gradients(work: Workspace, at: int, local_share: float) -> None:
    """∂loss/∂score(j) = (1 - share) · p(j | sentence) + share · p(j | token) - [j is right]

    It replaces the marginal.
    """
    lattice, total = work.lattice, np.float32(0)
    for j in range(lattice.sizes[at]):
        total += lattice.emissions[at, j]
    for j in range(lattice.sizes[at]):
        expected = (1 - local_share) * lattice.marginals[at, j] + local_share * lattice.emissions[at, j] / total
        lattice.marginals[at, j] = expected - (j == work.golds[at])


@inner_kernel
def _unit_gradients(work: Workspace, at: int, parts: Parts, negligible: float) -> int:
    """∂loss/∂score(u) = Σ over the labels with the unit of ∂loss/∂score(j). Returns how many units are touched."""
    lattice, gradient, touched = work.lattice, work.gradient, work.touched
    n_listed = 0
    for j in range(lattice.sizes[at]):
        if abs(lattice.marginals[at, j]) > negligible:
            for entry in range(parts.starts[lattice.labels[at, j]], parts.starts[lattice.labels[at, j] + 1]):
                unit = parts.units[entry]
                touched[n_listed] = unit
                n_listed += gradient[unit] == 0
                gradient[unit] += lattice.marginals[at, j]
                # Zero stands for a unit that is not listed yet.
                gradient[unit] += np.float32(1e-9) * (gradient[unit] == 0)
    n_touched = 0
    for index in range(n_listed):
        if abs(gradient[touched[index]]) > negligible:
            touched[n_touched] = touched[index]
            n_touched += 1
        else:
            gradient[touched[index]] = 0
    return n_touched


@inner_kernel
def _step(weights: Floats, squares: Floats, at: np.uint64, gradient: np.float32, rate: float, decay: float) -> None:
    """w ← w - rate · (g + decay · |g| · w) / √Σg²"""
    squares[at] += gradient * gradient
    weights[at] -= (
        np.float32(rate) * (gradient + np.float32(decay) * abs(gradient) * weights[at]) / np.sqrt(squares[at])
    )


@inner_kernel
def _update_rows(work: Workspace, at: int, n_touched: int, rows: Rows, squares: Floats, settings: Settings) -> None:
    for active in range(work.n_active[at]):
        start, end = rows.starts[work.active[at, active]], rows.starts[work.active[at, active] + 1]
        if end - start == len(work.units):
            for index in range(n_touched):
                unit = work.touched[index]
                _step(
                    rows.weights, squares, np.uint64(start + unit), work.gradient[unit], settings.rate, settings.decay
                )
        else:
            for entry in range(np.uint64(start), np.uint64(end)):
                gradient = work.gradient[rows.units[entry]]
                if gradient != 0:
                    _step(rows.weights, squares, np.uint64(entry), gradient, settings.rate, settings.decay)


@inner_kernel
def _update_projection(work: Workspace, at: int, unit: int, projection: Floats, squares: Floats, rate: float) -> None:
    """∂loss/∂projection(u) = ∂loss/∂score(u) · inputs"""
    squares[unit] += work.gradient[unit] ** 2
    step = np.float32(rate * work.gradient[unit] / np.sqrt(squares[unit]))
    for index in range(np.uint64(work.inputs.shape[1])):
        projection[unit, index] -= step * work.inputs[at, index]


@inner_kernel
def _update_transitions(
    work: Workspace, at: int, transitions: Transitions, squares: Floats, settings: Settings
) -> None:
    """∂loss/∂weight = Σ over the pairs with the weight of p(i, j) - [both are right]"""
    lattice = work.lattice
    for i in range(lattice.sizes[at - 1]):
        for j in range(lattice.sizes[at]):
            gradient = lattice.transitions[at, i, j] - np.float32(i == work.golds[at - 1] and j == work.golds[at])
            if abs(gradient) > settings.negligible:
                first, second = lattice.labels[at - 1, i], lattice.labels[at, j]
                pattern = agreement(transitions, first, second)
                for view in range(transitions.offsets.shape[2]):
                    number = weight_number(transitions, view, first, second, pattern)
                    _step(transitions.weights, squares, number, gradient, settings.rate, 0)


@inner_kernel
def _update_trust(lattice: Lattice, at: int, guidance: Guidance, token: int, squares: Floats, rate: float) -> None:
    """∂loss/∂trust = Σ over the source's candidates of ∂loss/∂score(j)"""
    for source in range(guidance.lists.shape[1]):
        own, gradient = guidance.lists[token, source], np.float32(0)
        for entry in range(guidance.starts[own], guidance.starts[own + 1]):
            for j in range(lattice.sizes[at]):
                if lattice.labels[at, j] == guidance.labels[entry]:
                    gradient += lattice.marginals[at, j]
        for index in range(guidance.situations.shape[2]):
            if guidance.situations[token, source, index] >= 0:
                _step(guidance.trust, squares, np.uint64(guidance.situations[token, source, index]), gradient, rate, 0)


@inner_kernel
def _update(work: Workspace, at: int, token: int, parameters: Parameters, squares: Squares, settings: Settings) -> None:
    if at:
        _update_transitions(work, at, parameters.transitions, squares.transitions, settings)
    _label_gradients(work, at, settings.local_share)
    _update_trust(work.lattice, at, parameters.guidance, token, squares.trust, settings.trust_rate)
    n_touched = _unit_gradients(work, at, parameters.parts, settings.negligible)
    if n_touched:
        _update_rows(work, at, n_touched, parameters.rows, squares.rows, settings)
    for index in range(n_touched):
        unit = work.touched[index]
        _update_projection(work, at, unit, parameters.projection, squares.projection, settings.vector_rate)
        work.gradient[unit] = 0


@kernel
def train_epoch(
    order: Indices, examples: Examples, parameters: Parameters, squares: Squares, settings: Settings, work: Workspace
) -> None:
    examples, parameters, squares, work = borrowed((examples, parameters, squares, work))
    for sentence in order:
        first = examples.bounds[sentence]
        length = examples.bounds[sentence + 1] - first
        for at in range(length):
            _extend_lattice(work, at, examples, first + at, parameters, settings)
        forward(work.lattice, length)
        backward(work.lattice, length)
        for at in range(length):
            _update(work, at, first + at, parameters, squares, settings)
