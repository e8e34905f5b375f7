"""The kernels of a linear-chain CRF whose cost grows with the number of tags, not with its square.

A feature has weights for units: whole tags, and the parts that tags share. Each token keeps only its best few
tags (as in Müller, Schmid and Schütze 2013), and transitions are scored between those.
"""

from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np
from llvmlite import ir
from numba import types
from numba.extending import intrinsic
from numpy.typing import NDArray

from tagsetc.corpus.columns import Indices
from tagsetc.tagging.features import Numbers
from tagsetc.tagging.hashing import Floats
from tagsetc.tagging.kernels import inner_kernel, kernel

WIDTH = 10
_TRAINING_MARGIN = 5.5
_FREQUENT = 8
_BLOCK = 32
_LOCAL_SHARE = 0.2
_DECAY = 2.5
_NEGLIGIBLE = 0.005

Bundles = tuple[Numbers, Indices, Numbers]
# For each feature, where its weights start; the unit of each weight; the weights. A row with all units has them in
# order.
Rows = tuple[Indices, Numbers, Floats]
# A trained weight is a whole number of 1/SCALE, since tagging is bound by how fast the weights can be read.
Packed = NDArray[np.int16]
SCALE = 256
# Rows are padded to a multiple of this.
LANES = 32
# Rows with a weight for every tag; for each feature its row, or minus its place in the entries. There, a count
# is followed by so many (tag, weight) pairs.
Weights = tuple[Packed, Numbers, Packed]
# For each tag, where its units start; those units.
Parts = tuple[Indices, Numbers]


# Rows of amounts to add to the tags' scores; the row of each token. Row 0 adds nothing.
Biases = tuple[Floats, Indices]


class Settings(NamedTuple):
    rate: float
    vector_rate: float
    dropout: float


@inner_kernel
def _add(scores: Floats, feature: int, rows: Rows, scale: np.float32) -> None:
    starts, units, weights = rows
    start, size = np.uint64(starts[feature]), np.uint64(starts[feature + 1] - starts[feature])
    if size == len(scores):
        for unit in range(size):
            scores[unit] += scale * weights[start + unit]
    else:
        for entry in range(start, start + size):
            scores[np.uint32(units[entry])] += scale * weights[entry]


@inner_kernel
def _tag_scores(scores: Floats, parts: Parts, result: Floats) -> None:
    starts, units = parts
    for tag in range(len(result)):
        total = np.float32(0)
        for entry in range(np.uint64(starts[tag]), np.uint64(starts[tag + 1])):
            total += scores[np.uint32(units[entry])]
        result[tag] = total


@inner_kernel
def _prune(scores: Floats, margin: float, biases: Biases, token: int, tags: Numbers, kept: Floats) -> int:
    """Puts the best tags within `margin` of the best in `tags`, best first, and returns how many there are."""
    row = biases[1][token]
    for tag in range(np.uint64(len(scores) if row else 0)):
        scores[tag] += biases[0][row, tag]
    # The bits of a float that is not negative sort as it does, and whole numbers have a vectorised maximum.
    top, lift = np.int32(0), np.float32(4096)
    for tag in range(np.uint64(len(scores))):
        top = np.int32(max(top, np.float32(scores[tag] + lift).view(np.int32)))
    floor, size = np.int32(top).view(np.float32) - lift - np.float32(margin), 0
    for block in range(0, len(scores), _BLOCK):
        end, n_above = min(block + _BLOCK, len(scores)), np.int32(0)
        for tag in range(np.uint64(block), np.uint64(end)):
            n_above += np.int32(scores[tag] > floor)
        for tag in range(block, end if n_above else 0):
            if scores[tag] > floor:
                at = min(size, WIDTH - 1)
                size = at + 1
                while at > 0 and kept[at - 1] < scores[tag]:
                    tags[at], kept[at] = tags[at - 1], kept[at - 1]
                    at -= 1
                tags[at], kept[at] = tag, scores[tag]
                floor = kept[WIDTH - 1] if size == WIDTH else floor
    if size == 0:
        tags[0], kept[0] = 0, 0
    return max(size, 1)


@inner_kernel
def _marginals(sizes: Numbers, emissions: Floats, steps: Floats, forward: Floats, result: Floats) -> None:
    """Forward-backward. `steps[t, i, j]` is the factor from tag `i` before `t` to its tag `j`; it becomes their joint
    probability."""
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
    order: Indices, bounds: Indices, labels: Indices, bundles: Bundles, biases: Biases, forgetting: Floats,
    vectors: Floats,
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
            size, gold = _prune(tag_scores, _TRAINING_MARGIN, biases, first + at, tags[at], emissions[at]), 0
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
                    (1 - _LOCAL_SHARE) * marginals[at, j] + _LOCAL_SHARE * emissions[at, j] / alone - (j == golds[at])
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
                            rate * (error + np.float32(_DECAY) * abs(error) * weights[entry]) / np.sqrt(squares[entry])
                        )
            for unit in touched[:n_kept]:
                projection_squares[unit] += slope[unit] * slope[unit]
                step = np.float32(settings.vector_rate * slope[unit] / np.sqrt(projection_squares[unit]))
                for index in range(vectors.shape[1]):
                    projection[unit, index] -= step * inputs[at, index]
                slope[unit] = 0


@intrinsic
def _add_lanes(_: object, target: Any, start: Any, source: Any, offset: Any) -> tuple[Any, Callable[..., None]]:
    """Adds `LANES` packed weights, from a flat offset in `source`, as one vector operation.

    As a plain loop, rows this short are mostly added one weight at a time, which takes three times as long.
    """

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> None:
        vector = ir.VectorType(ir.IntType(16), LANES).as_pointer()
        to, added = (
            builder.bitcast(
                builder.gep(
                    context.make_array(signature.args[at])(context, builder, arguments[at]).data, [arguments[at + 1]]
                ),
                vector,
            )
            for at in (0, 2)
        )
        builder.store(builder.add(builder.load(to, align=2), builder.load(added, align=2)), to, align=2)

    return types.void(target, types.int64, source, types.int64), generate


@inner_kernel
def _add_row(scores: Packed, width: int, rows: Packed, row: int) -> None:
    for start in range(0, width, LANES):
        _add_lanes(scores, start, rows, row * rows.shape[1] + start)  # type: ignore[call-arg]


@inner_kernel
def _add_bundle(scores: Packed, width: int, bundle: np.uint32, bundles: Bundles, weights: Weights) -> None:
    (_, starts, numbers), (full, places, entries) = bundles, weights
    for index in range(np.uint64(starts[bundle]), np.uint64(starts[bundle + 1])):
        place = places[np.uint32(numbers[index])]
        if place >= 0:
            _add_row(scores, width, full, place)
        else:
            at = np.uint32(-place)
            for entry in range(at + np.uint32(1), at + np.uint32(entries[at, 0] + 1)):
                scores[np.uint16(entries[entry, 0])] += entries[entry, 1]


@inner_kernel
def _token_scores(
    scores: Packed, width: int, token: int, bundles: Bundles, weights: Weights, slots: Numbers, sums: Packed
) -> None:
    for label in range(np.uint64(len(scores))):
        scores[label] = 0
    for stream in range(np.uint64(bundles[0].shape[1])):
        bundle = np.uint32(bundles[0][np.uint64(token), stream])
        slot = slots[bundle]
        if slot >= 0 and width == sums.shape[1]:
            _add_row(scores, width, sums, slot)
        else:
            _add_bundle(scores, width, bundle, bundles, weights)


@kernel
def _summed(bundles: Bundles, weights: Weights, width: int) -> tuple[Numbers, Packed]:
    """A bundle that is used again and again is summed once: the row of each such bundle, and the sums."""
    tokens, starts, _ = bundles
    uses, slots, n_slots = np.zeros(len(starts) - 1, np.int32), np.full(len(starts) - 1, -1, np.int32), 0
    for used in tokens.ravel():
        uses[np.uint32(used)] += 1
    for bundle in range(len(uses)):
        if uses[bundle] > 1 and (uses[bundle] - 1) * (starts[bundle + 1] - starts[bundle] - 1) > 5:
            slots[bundle] = n_slots
            n_slots += 1
    sums, scores = np.zeros((n_slots, width), np.int16), np.empty(weights[0].shape[1], np.int16)
    for summed in np.flatnonzero(slots >= 0):
        scores[:] = 0
        _add_bundle(scores, width, np.uint32(summed), bundles, weights)
        _add_row(sums[slots[summed]], width, scores.reshape(1, -1), 0)
    return slots, sums


@kernel
def label_scores(bundles: Bundles, weights: Weights) -> Packed:
    scores = np.empty((len(bundles[0]), weights[0].shape[1]), np.int16)
    slots, sums = _summed(bundles, weights, scores.shape[1])
    for token in range(len(scores)):
        _token_scores(scores[token], scores.shape[1], token, bundles, weights, slots, sums)
    return scores


@inner_kernel
def _rank(sizes: Numbers, tags: Numbers, marginals: Floats, best: Indices, chances: Floats) -> None:
    for at in range(len(sizes)):
        for rank in range(min(best.shape[1], sizes[at])):
            winner = 0
            for j in range(1, sizes[at]):
                winner = j if marginals[at, j] > marginals[at, winner] else winner
            best[at, rank], chances[at, rank], marginals[at, winner] = tags[at, winner], marginals[at, winner], -1


@inner_kernel
def _lattice(
    first: int, margin: float, bundles: Bundles, weights: Weights, slots: Numbers, sums: Packed, extra: Floats,
    factors: Floats,
    biases: Biases, widths: Indices, given: Indices, packed: Packed, scores: Floats,
    sizes: Numbers, tags: Numbers, emissions: Floats, steps: Floats,
) -> None:  # fmt: skip
    """The likely tags of each token of a sentence, with the factors for them and between them."""
    for at in range(len(sizes)):
        token = first + at
        width = widths[biases[1][token]]
        _token_scores(packed, width, token, bundles, weights, slots, sums)
        own = scores[: min(width, len(factors))]
        for label in range(np.uint64(len(own))):
            own[label] = packed[label] * np.float32(1 / SCALE)
        for label in range(np.uint64(len(own) if len(extra) else 0)):
            own[label] += extra[token, label]
        sizes[at] = _prune(own, margin, biases, token, tags[at], emissions[at])
        if given[token] >= 0:
            sizes[at], tags[at, 0] = 1, given[token]
        top = emissions[at, 0]
        for j in range(sizes[at]):
            emissions[at, j] = np.exp(emissions[at, j] - top) if j else 1
            for i in range(sizes[at - 1] if at else 0):
                steps[at, i, j] = factors[tags[at - 1, i], tags[at, j]]


@kernel
def decode(
    bounds: Indices, bundles: Bundles, weights: Weights, extra: Floats, factors: Floats, biases: Biases,
    widths: Indices, given: Indices, margin: float, n_best: int,
) -> tuple[Indices, Floats]:  # fmt: skip
    """The `n_best` most probable tags of each token, filled up with -1, and their probabilities.

    `extra` has further scores, or no rows. A token with row `r` of the biases has one of the first `widths[r]` tags.
    It has the tag `given`, unless that is -1.
    """
    slots, sums = _summed(bundles, weights, widths[0])
    longest, packed, scores = (
        np.diff(bounds).max(),
        np.zeros(weights[0].shape[1], np.int16),
        np.zeros(len(factors), np.float32),
    )
    tags, sizes = np.zeros((longest, WIDTH), np.int32), np.zeros(longest, np.int32)
    emissions, forward, marginals = np.zeros((3, longest, WIDTH), np.float32)
    steps = np.zeros((longest, WIDTH, WIDTH), np.float32)
    best, chances = np.full((len(given), n_best), -1, np.int64), np.zeros((len(given), n_best), np.float32)
    for sentence in range(len(bounds) - 1):
        first, end = bounds[sentence], bounds[sentence + 1]
        own = sizes[: end - first]
        _lattice(
            first,
            margin,
            bundles,
            weights,
            slots,
            sums,
            extra,
            factors,
            biases,
            widths,
            given,
            packed,
            scores,
            own,
            tags,
            emissions,
            steps,
        )
        _marginals(own, emissions, steps, forward, marginals)
        _rank(own, tags, marginals, best[first:end], chances[first:end])
    return best, chances
