"""Chooses among a word's candidates, with weights that are learned from the sample."""

import numpy as np
from numpy.typing import NDArray

from tagsetc.corpus.columns import Flags, Indices
from tagsetc.tagging.crf.hashing import Floats, Keys
from tagsetc.tagging.crf.tables import Counts

_N_STEPS = 12


def _starts(groups: Indices) -> Indices:
    return np.flatnonzero(np.diff(groups, prepend=-1))


def winners(groups: Indices, scores: Floats) -> Indices:
    """The first best candidate of each group. `groups` rises."""
    starts = _starts(groups)
    best = (
        np.flatnonzero(scores == np.maximum.reduceat(scores, starts).repeat(np.diff(starts, append=len(groups))))
        if len(groups)
        else starts
    )
    return best[_starts(groups[best])]


def fitted_weights(groups: Indices, features: Floats, is_right: Flags, prior: Floats) -> Floats:
    """Softmax regression by Newton's method. The weights stay near `prior` unless the examples say otherwise."""
    usable = (np.bincount(groups, is_right) > 0)[groups]
    groups, table, is_right, weights = (
        groups[usable],
        features[usable].astype(float),
        is_right[usable],
        prior.astype(float),
    )
    starts = _starts(groups)
    sizes = np.diff(starts, append=len(groups))

    def shares(scores: np.ndarray) -> np.ndarray:
        odds = np.exp(scores - np.maximum.reduceat(scores, starts).repeat(sizes))
        return np.asarray(odds / np.add.reduceat(odds, starts).repeat(sizes))

    for _ in range(_N_STEPS if len(groups) else 0):
        scores = table @ weights
        chances, wanted = shares(scores), shares(np.where(is_right, scores, -1e9))
        means = np.add.reduceat(table * chances[:, None], starts)
        curvature = table.T @ (table * chances[:, None]) - means.T @ means + np.eye(len(weights))
        step = np.linalg.solve(curvature, table.T @ (wanted - chances) - (weights - prior))
        weights += step / max(1, np.abs(step).max())
    return weights.astype(np.float32)


def rate(counts: Counts, keys: Keys, default: NDArray[np.floating] | float) -> Floats:
    """The share of class 1 under each key, drawn towards `default` where the key is rare."""
    classes, amounts = counts.top(keys, 2)
    return np.asarray(((amounts * (classes == 1)).sum(-1) + default) / (amounts.sum(-1) + 1), np.float32)
