"""The likely labels of a sentence, and their probabilities.

Each token keeps only its best few labels, and transitions are scored between those. So the cost grows with the number
of labels, and not with its square (Müller, Schmid and Schütze 2013).
"""

from typing import NamedTuple

import numpy as np

from tagsetc.tagging.crf.hashing import Floats, Numbers
from tagsetc.tagging.kernels import inner_kernel

# The most labels that a token keeps.
WIDTH = 10
# So many scores are compared with the floor at once, since hardly any are above it.
_BLOCK = 32
# No score is below minus this.
_LIFT = 4096


class Lattice(NamedTuple):
    """Token `t` has `sizes[t]` labels, of which number `j` is `labels[t, j]`, with the factor `emissions[t, j]`.
    `transitions[t, i, j]` is the factor for label `i` of the token before, followed by label `j`."""

    sizes: Numbers
    labels: Numbers
    emissions: Floats
    transitions: Floats
    alphas: Floats
    marginals: Floats


def empty_lattice(n_tokens: int) -> Lattice:
    emissions, alphas, marginals = np.zeros((3, n_tokens, WIDTH), np.float32)
    sizes, labels = np.zeros(n_tokens, np.int32), np.zeros((n_tokens, WIDTH), np.int32)
    return Lattice(sizes, labels, emissions, np.zeros((n_tokens, WIDTH, WIDTH), np.float32), alphas, marginals)


@inner_kernel
def _highest(scores: Floats, size: int) -> np.float32:
    # The bits of a float that is not negative sort as it does, and whole numbers have a vectorised maximum.
    top = np.int32(0)
    for at in range(np.uint64(size)):
        top = np.int32(max(top, np.float32(scores[at] + np.float32(_LIFT)).view(np.int32)))
    return np.int32(top).view(np.float32) - np.float32(_LIFT)


@inner_kernel
def prune(lattice: Lattice, token: int, scores: Floats, n_scores: int, margin: float) -> None:
    """Gives `token` the positions of the best scores within `margin` of the highest, best first, with those scores."""
    labels, kept = lattice.labels, lattice.emissions
    floor = _highest(scores, n_scores) - np.float32(margin)
    size = 0
    labels[token, 0], kept[token, 0] = 0, 0
    for start in range(0, n_scores, _BLOCK):
        end = min(start + _BLOCK, n_scores)
        n_above = np.int32(0)
        for position in range(np.uint64(start), np.uint64(end)):
            n_above += np.int32(scores[position] > floor)
        if not n_above:
            continue
        for position in range(start, end):
            if scores[position] > floor:
                at = min(size, WIDTH - 1)
                size = at + 1
                while at > 0 and kept[token, at - 1] < scores[position]:
                    labels[token, at], kept[token, at] = labels[token, at - 1], kept[token, at - 1]
                    at -= 1
                labels[token, at], kept[token, at] = position, scores[position]
                if size == WIDTH:
                    floor = kept[token, WIDTH - 1]
    lattice.sizes[token] = max(size, 1)


@inner_kernel
def exponentiate(lattice: Lattice, token: int) -> None:
    """emission(j) = exp(score(j) - score(0))"""
    emissions = lattice.emissions
    for j in range(1, lattice.sizes[token]):
        emissions[token, j] = np.exp(emissions[token, j] - emissions[token, 0])
    emissions[token, 0] = 1


@inner_kernel
def _arriving(lattice: Lattice, token: int, j: int) -> np.float32:
    """Σᵢ α(t-1, i) · transition(t, i, j)"""
    total = np.float32(1e-36)
    for i in range(lattice.sizes[token - 1]):
        total += lattice.alphas[token - 1, i] * lattice.transitions[token, i, j]
    return total


@inner_kernel
def forward(lattice: Lattice, length: int) -> None:
    """α(t, j) ∝ emission(t, j) · Σᵢ α(t-1, i) · transition(t, i, j), scaled to a sum of one for each token."""
    alphas = lattice.alphas
    for token in range(length):
        total = np.float32(0)
        for j in range(lattice.sizes[token]):
            arriving = _arriving(lattice, token, j) if token else np.float32(1)
            alphas[token, j] = arriving * lattice.emissions[token, j] + np.float32(1e-30)
            total += alphas[token, j]
        for j in range(lattice.sizes[token]):
            alphas[token, j] /= total


@inner_kernel
def backward(lattice: Lattice, length: int) -> None:
    """p(t-1, i; t, j) = p(t, j) · α(t-1, i) · transition(t, i, j) / Σₖ α(t-1, k) · transition(t, k, j)

    That replaces the transition, and its sum over `j` is the marginal p(t-1, i). At the last token, p = α.
    """
    sizes, marginals, pairs = lattice.sizes, lattice.marginals, lattice.transitions
    for j in range(sizes[length - 1]):
        marginals[length - 1, j] = lattice.alphas[length - 1, j]
    for token in range(length - 1, 0, -1):
        for i in range(sizes[token - 1]):
            marginals[token - 1, i] = 0
        for j in range(sizes[token]):
            share = marginals[token, j] / _arriving(lattice, token, j)
            for i in range(sizes[token - 1]):
                pairs[token, i, j] *= lattice.alphas[token - 1, i] * share
                marginals[token - 1, i] += pairs[token, i, j]
