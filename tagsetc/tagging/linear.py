"""The kernels of a linear-chain CRF whose cost grows with the number of tags, not with its square.

A feature has weights for units: whole tags, and the parts that tags share. Each token keeps only its best few
tags (as in Müller, Schmid and Schütze 2013), and transitions are scored between those.
"""

from typing import NamedTuple

import numpy as np

from tagsetc.corpus.columns import Indices
from tagsetc.tagging.features import Numbers
from tagsetc.tagging.hashing import Floats
from tagsetc.tagging.kernels import kernel

WIDTH = 10
_MARGIN = 5.5
_FREQUENT = 8
_LOCAL_SHARE = 0.2
_DECAY = 2.5
_NEGLIGIBLE = 0.005

Bundles = tuple[Numbers, Indices, Numbers]
# For each feature, where its weights start; the unit of each weight; the weights. A row with all units has them in order.
Rows = tuple[Indices, Numbers, Floats]
# For each tag, where its units start; those units.
Parts = tuple[Indices, Numbers]


# Rows of amounts to add to the tags' scores; the row of each token. Row 0 adds nothing.
Biases = tuple[Floats, Indices]


class Settings(NamedTuple):
    rate: float
    vector_rate: float
    dropout: float


@kernel
def _add(scores: Floats, feature: int, rows: Rows, scale: np.float32) -> None:
    starts, units, weights = rows
    start, size = np.uint64(starts[feature]), np.uint64(starts[feature + 1] - starts[feature])
    if size == len(scores):
        for unit in range(size):
            scores[unit] += scale * weights[start + unit]
    else:
        for entry in range(start, start + size):
            scores[np.uint32(units[entry])] += scale * weights[entry]


@kernel
def _tag_scores(scores: Floats, parts: Parts, result: Floats) -> None:
    starts, units = parts
    for tag in range(len(result)):
        total = np.float32(0)
        for entry in range(np.uint64(starts[tag]), np.uint64(starts[tag + 1])):
            total += scores[np.uint32(units[entry])]
        result[tag] = total


@kernel
def _prune(scores: Floats, biases: Biases, token: int, tags: Numbers, kept: Floats) -> int:
    """Puts the best tags near the best in `tags`, best first, and returns how many there are."""
    row = biases[1][token]
    for tag in range(len(scores) if row else 0):
        scores[tag] += biases[0][row, tag]
    # The bits of a float that is not negative sort as it does, and whole numbers have a vectorised maximum.
    top, lift = np.int32(0), np.float32(4096)
    for tag in range(len(scores)):
        top = max(top, np.float32(scores[tag] + lift).view(np.int32))
    floor, size = np.int32(top).view(np.float32) - lift - np.float32(_MARGIN), 0
    for tag in range(len(scores)):
        if scores[tag] > floor:
            at = min(size, WIDTH - 1)
            size = at + 1
            while at > 0 and kept[at - 1] < scores[tag]:
                tags[at], kept[at] = tags[at - 1], kept[at - 1]
                at -= 1
            tags[at], kept[at] = tag, scores[tag]
            floor = kept[-1] if size == WIDTH else floor
    if size == 0:
        tags[0], kept[0] = scores.argmax(), 0
    return max(size, 1)


@kernel
def _marginals(sizes: Numbers, emissions: Floats, steps: Floats, forward: Floats, result: Floats) -> None:
    """Forward-backward. `steps[t, i, j]` is the factor from tag `i` before `t` to its tag `j`; it becomes their joint probability."""
    for token in range(len(sizes)):
        total = np.float32(0)
        for j in range(sizes[token]):
            arriving = np.float32(token == 0)
            for i in range(sizes[token - 1] if token else 0):
                arriving += forward[token - 1, i] * steps[token, i, j]
            forward[token, j] = arriving * emissions[token, j] + np.float32(1e-30)
            total += forward[token, j]
        for j in range(sizes[token]):
            result[token, j] = forward[token, j] = forward[token, j] / total
    for token in range(len(sizes) - 1, 0, -1):
        for i in range(sizes[token - 1]):
            result[token - 1, i] = 0
        for j in range(sizes[token]):
            arriving = np.float32(1e-36)
            for i in range(sizes[token - 1]):
                arriving += forward[token - 1, i] * steps[token, i, j]
            for i in range(sizes[token - 1]):
                steps[token, i, j] *= forward[token - 1, i] * (result[token, j] / arriving)
                result[token - 1, i] += steps[token, i, j]


@kernel
def seen_pairs(bundles: Bundles, labels: Indices, n_features: int, n_units: int) -> tuple[Indices, Numbers]:
    """Gives a frequent feature a weight for every unit, and a rare one only for the tags that it occurs with."""
    tokens, starts, numbers = bundles
    counts, seen = np.zeros(n_features, np.int32), np.empty((n_features, _FREQUENT), np.int32)
    for token in range(len(tokens)):
        for bundle in tokens[token]:
            for entry in range(starts[bundle], starts[bundle + 1]):
                seen[numbers[entry], min(counts[numbers[entry]], _FREQUENT - 1)] = labels[token]
                counts[numbers[entry]] += 1
    rows = np.zeros(n_features + 1, np.int64)
    units, last = (
        np.empty(np.where(counts < _FREQUENT, counts, n_units).sum() + n_units, np.int32),
        np.full(n_units, -1, np.int64),
    )
    for feature in range(n_features):
        end = rows[feature]
        for index in range(counts[feature] if counts[feature] < _FREQUENT else 0):
            units[end] = tag = seen[feature, index]
            end += last[tag] != feature
            last[tag] = feature
        if counts[feature] >= _FREQUENT or end - rows[feature] == n_units:
            end = rows[feature] + n_units
            units[rows[feature] : end] = np.arange(n_units)
        rows[feature + 1] = end
    return rows, units[: rows[-1]].copy()


@kernel
def train_epoch(
    order: Indices, bounds: Indices, labels: Indices, bundles: Bundles, biases: Biases, forgetting: Floats, vectors: Floats,
    rows: Rows, squares: Floats, parts: Parts, views: Numbers, links: Floats, link_squares: Floats,
    projection: Floats, projection_squares: Floats, settings: Settings, seed: int,
) -> None:  # fmt: skip
    """One pass of AdaGrad over the sentences in `order`.

    The transition from tag `a` to tag `b` is the sum of `links[views[v, 0, a] + views[v, 1, b]]`. With the
    probability `forgetting[token]`, a token lacks its first bundle, as an unknown word does.
    """
    tokens, starts, numbers = bundles
    row_starts, row_units, weights = rows
    longest, n_units, n_tags = np.diff(bounds).max(), len(projection), len(parts[0]) - 1
    scores, tag_scores, slope = (
        np.zeros(n_units, np.float32),
        np.zeros(n_tags, np.float32),
        np.zeros(n_units, np.float32),
    )
    tags, sizes = np.zeros((longest, WIDTH), np.int32), np.zeros(longest, np.int32)
    emissions, forward, marginals = np.zeros((3, longest, WIDTH), np.float32)
    steps, touched = np.zeros((longest, WIDTH, WIDTH), np.float32), np.zeros(n_units, np.int32)
    widest = 0
    for stream in range(tokens.shape[1]):
        widest += np.diff(starts)[tokens[:, stream]].max()
    active, ends = np.zeros((longest, widest), np.int32), np.zeros(longest, np.int64)
    inputs, golds = np.zeros((longest, vectors.shape[1]), np.float32), np.zeros(longest, np.int64)
    rate, scale, state = (
        np.float32(settings.rate),
        np.float32(1 / (1 - settings.dropout)),
        np.uint64(seed * 2 + 1),
    )

    def chance(state: np.uint64) -> tuple[np.uint64, float]:
        state = state * np.uint64(6364136223846793005) + np.uint64(1442695040888963407)
        return state, np.int64(state >> np.uint64(40)) / 16777216

    for sentence in order:
        first, length = bounds[sentence], bounds[sentence + 1] - bounds[sentence]
        for at in range(length):
            scores[:], n_active = 0, 0
            state, draw = chance(state)
            for bundle in tokens[first + at, int(draw < forgetting[first + at]) :]:
                for entry in range(starts[bundle], starts[bundle + 1]):
                    state, draw = chance(state)
                    active[at, n_active] = numbers[entry]
                    n_active += draw >= settings.dropout
            ends[at] = n_active
            for index in range(n_active):
                _add(scores, active[at, index], rows, scale)
            for index in range(vectors.shape[1]):
                state, draw = chance(state)
                inputs[at, index] = vectors[first + at, index] * scale * (draw >= settings.dropout)
            for unit in range(n_units if vectors.shape[1] else 0):
                total = np.float32(0)
                for index in range(vectors.shape[1]):
                    total += projection[unit, index] * inputs[at, index]
                scores[unit] += total
            _tag_scores(scores, parts, tag_scores)
            size, gold = _prune(tag_scores, biases, first + at, tags[at], emissions[at]), 0
            while gold < min(size, WIDTH - 1) and tags[at, gold] != labels[first + at]:
                gold += 1
            tags[at, gold], emissions[at, gold] = labels[first + at], tag_scores[labels[first + at]]
            sizes[at], golds[at], top = max(size, gold + 1), gold, emissions[at, 0]
            for j in range(sizes[at]):
                emissions[at, j] = np.exp(emissions[at, j] - top)
                for i in range(sizes[at - 1] if at else 0):
                    total = np.float32(0)
                    for view in range(len(views)):
                        total += links[views[view, 0, tags[at - 1, i]] + views[view, 1, tags[at, j]]]
                    steps[at, i, j] = np.exp(total)
        _marginals(sizes[:length], emissions, steps, forward, marginals)
        for at in range(length):
            n_touched, alone = 0, emissions[at, : sizes[at]].sum()
            for j in range(sizes[at]):
                # Tags are pruned without their context, so the scores must be fairly good without it too.
                error = (
                    (1 - _LOCAL_SHARE) * marginals[at, j]
                    + _LOCAL_SHARE * emissions[at, j] / alone
                    - (j == golds[at])
                )
                for unit in parts[1][
                    parts[0][tags[at, j]] : parts[0][tags[at, j] + 1] if abs(error) > _NEGLIGIBLE else 0
                ]:
                    touched[n_touched] = unit
                    n_touched += slope[unit] == 0
                    slope[unit] += error
                    slope[unit] += np.float32(1e-9) * (slope[unit] == 0)
                for i in range(sizes[at - 1] if at else 0):
                    error = steps[at, i, j] - (j == golds[at] and i == golds[at - 1])
                    for view in range(len(views) if abs(error) > _NEGLIGIBLE else 0):
                        link = views[view, 0, tags[at - 1, i]] + views[view, 1, tags[at, j]]
                        link_squares[link] += error * error
                        links[link] -= rate * error / np.sqrt(link_squares[link])
            n_kept = 0
            for unit in touched[:n_touched]:
                touched[n_kept] = unit
                n_kept += abs(slope[unit]) > _NEGLIGIBLE
                slope[unit] *= abs(slope[unit]) > _NEGLIGIBLE
            for feature in active[at, : ends[at] if n_kept else 0]:
                start, size = row_starts[feature], row_starts[feature + 1] - row_starts[feature]
                for index in range(n_kept if size == n_units else size):
                    entry = start + (touched[index] if size == n_units else index)
                    error = slope[touched[index] if size == n_units else row_units[entry]]
                    if error != 0:
                        squares[entry] += error * error
                        weights[entry] -= (
                            rate
                            * (error + np.float32(_DECAY) * abs(error) * weights[entry])
                            / np.sqrt(squares[entry])
                        )
            for unit in touched[:n_kept]:
                projection_squares[unit] += slope[unit] * slope[unit]
                step = np.float32(settings.vector_rate * slope[unit] / np.sqrt(projection_squares[unit]))
                for index in range(vectors.shape[1]):
                    projection[unit, index] -= step * inputs[at, index]
                slope[unit] = 0


@kernel
def unit_scores(bundles: Bundles, rows: Rows, n_units: int) -> Floats:
    tokens, starts, numbers = bundles
    scores = np.zeros((len(tokens), n_units), np.float32)
    for token in range(len(tokens)):
        for bundle in tokens[token]:
            for feature in numbers[starts[bundle] : starts[bundle + 1]]:
                _add(scores[token], feature, rows, np.float32(1))
    return scores


@kernel
def decode(
    bounds: Indices, bundles: Bundles, rows: Rows, extra: Floats, factors: Floats, biases: Biases, given: Indices, n_best: int,
) -> tuple[Indices, Floats]:  # fmt: skip
    """The `n_best` most probable tags of each token, filled up with -1, and their probabilities.

    Here the units are the tags. `extra` has further scores, or no rows. A token has the tag `given`, unless that is -1.
    """
    n_units = len(factors)
    tokens, starts, numbers = bundles
    # A bundle that is used again and again is summed once.
    uses, slots, n_slots = np.zeros(len(starts) - 1, np.int32), np.full(len(starts) - 1, -1, np.int32), 0
    for bundle in tokens.ravel():
        uses[bundle] += 1
        if uses[bundle] == 4 and starts[bundle + 1] - starts[bundle] > 1:
            slots[bundle] = n_slots
            n_slots += 1
    sums = np.zeros((n_slots, n_units), np.float32)
    for bundle in np.flatnonzero(slots >= 0):
        for entry in range(starts[bundle], starts[bundle + 1]):
            _add(sums[slots[bundle]], numbers[entry], rows, np.float32(1))
    longest = np.diff(bounds).max() if len(tokens) else 0
    scores = np.zeros(n_units, np.float32)
    tags, sizes = np.zeros((longest, WIDTH), np.int32), np.zeros(longest, np.int32)
    emissions, forward, marginals = np.zeros((3, longest, WIDTH), np.float32)
    steps = np.zeros((longest, WIDTH, WIDTH), np.float32)
    best, chances = np.full((len(tokens), n_best), -1, np.int64), np.zeros((len(tokens), n_best), np.float32)
    for sentence in range(len(bounds) - 1):
        first, length = bounds[sentence], bounds[sentence + 1] - bounds[sentence]
        for at in range(length):
            for unit in range(n_units):
                scores[unit] = extra[first + at, unit] if len(extra) else 0
            for stream in range(tokens.shape[1]):
                bundle = tokens[first + at, stream]
                slot = slots[bundle]
                if slot >= 0:
                    for unit in range(n_units):
                        scores[unit] += sums[slot, unit]
                else:
                    for entry in range(starts[bundle], starts[bundle + 1]):
                        _add(scores, numbers[entry], rows, np.float32(1))
            sizes[at] = _prune(scores, biases, first + at, tags[at], emissions[at])
            if given[first + at] >= 0:
                sizes[at], tags[at, 0] = 1, given[first + at]
            top = emissions[at, 0]
            for j in range(sizes[at]):
                emissions[at, j] = np.exp(emissions[at, j] - top) if j else 1
                for i in range(sizes[at - 1] if at else 0):
                    steps[at, i, j] = factors[tags[at - 1, i], tags[at, j]]
        _marginals(sizes[:length], emissions, steps, forward, marginals)
        for at in range(length):
            for rank in range(min(n_best, sizes[at])):
                winner = 0
                for j in range(1, sizes[at]):
                    winner = j if marginals[at, j] > marginals[at, winner] else winner
                best[first + at, rank], chances[first + at, rank] = tags[at, winner], marginals[at, winner]
                marginals[at, winner] = -1
    return best, chances
