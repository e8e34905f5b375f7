"""What is said about a token's labels directly: fixed biases, and candidates that are trusted as far as they earn."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from tagsetc.corpus.columns import Column, Indices
from tagsetc.tagging.crf.hashing import Floats, Keys, Numbers
from tagsetc.tagging.crf.lattice import Lattice, prune
from tagsetc.tagging.crf.tables import Table
from tagsetc.tagging.kernels import inner_kernel


class Biases(NamedTuple):
    """Token `t` has the row `rows[t]` of `amounts` added to its labels' scores. Row 0 adds nothing."""

    amounts: Floats
    rows: Indices


class Candidates(NamedTuple):
    """The labels that one source lists for each token. Each gets `prior`, and a learned trust for each of the token's
    `situations`."""

    labels: Column[tuple[int, ...]]
    prior: float
    situations: Keys


class Parts(NamedTuple):
    """The score of label `l` is the sum of those of the `units` from `starts[l]` on."""

    starts: Indices
    units: Numbers


class Guidance(NamedTuple):
    """Source `s` gives token `t` the list `lists[t, s]`, which has the `labels` from its place in `starts` on.
    `situations[t, s]` has numbers of weights in `trust`, or -1."""

    biases: Biases
    lists: Numbers
    starts: Indices
    labels: Numbers
    priors: Floats
    situations: Numbers
    trust: Floats


class Scores(NamedTuple):
    """Room for one token's scores. The first are those of the labels with the same numbers. Candidates beyond those
    follow, and for these `labels` has the label at each position and `positions` the position of each label."""

    values: Floats
    labels: Numbers
    positions: Numbers


def empty_scores(n_labels: int) -> Scores:
    return Scores(np.zeros(n_labels, np.float32), np.zeros(n_labels, np.int32), np.zeros(n_labels, np.int32))


def situation_table(sources: Sequence[Candidates]) -> Table:
    return Table.of(np.concatenate([np.zeros(0, np.uint64), *(one.situations.ravel() for one in sources)]))


def guidance_of(
    n_tokens: int, biases: Biases | None, sources: Sequence[Candidates], table: Table, trust: Floats
) -> Guidance:
    n_situations = max((one.situations.shape[1] for one in sources), default=0)
    lists = np.zeros((n_tokens, len(sources)), np.int32)
    situations = np.full((n_tokens, len(sources), n_situations), -1, np.int32)
    members: list[tuple[int, ...]] = []
    for number, source in enumerate(sources):
        lists[:, number] = source.labels.codes + len(members)
        situations[:, number, : source.situations.shape[1]] = table.find(source.situations)
        members += source.labels.values
    return Guidance(
        biases or Biases(np.zeros((1, 0), np.float32), np.zeros(n_tokens, np.int64)),
        lists,
        np.cumsum([0, *map(len, members)]),
        np.array([label for own in members for label in own], np.int32),
        np.array([source.prior for source in sources], np.float32),
        situations,
        trust,
    )


@inner_kernel
def label_score(units: Floats, parts: Parts, label: int) -> np.float32:
    total = np.float32(0)
    for entry in range(np.uint64(parts.starts[label]), np.uint64(parts.starts[label + 1])):
        total += units[np.uint32(parts.units[entry])]
    return total


@inner_kernel
def trust_in(guidance: Guidance, token: int, source: int) -> np.float32:
    total = guidance.priors[source]
    for at in range(guidance.situations.shape[2]):
        if guidance.situations[token, source, at] >= 0:
            total += guidance.trust[guidance.situations[token, source, at]]
    return total


@inner_kernel
def add_guidance(scores: Scores, n_scored: int, guidance: Guidance, token: int, units: Floats, parts: Parts) -> int:
    """Adds the biases and the trust to the first `n_scored` labels' scores. A candidate beyond those is first scored
    by its units. Returns how many scores there are then."""
    values, amounts, row = scores.values, guidance.biases.amounts, guidance.biases.rows[token]
    if row:
        for label in range(np.uint64(n_scored)):
            values[label] += amounts[row, label]
    size = n_scored
    for source in range(guidance.lists.shape[1]):
        trust, own = trust_in(guidance, token, source), guidance.lists[token, source]
        for entry in range(guidance.starts[own], guidance.starts[own + 1]):
            position = candidate = guidance.labels[entry]
            if candidate >= n_scored:
                position = scores.positions[candidate]
                if not (n_scored <= position < size and scores.labels[position] == candidate):
                    position = scores.positions[candidate] = size
                    scores.labels[size] = candidate
                    values[size] = label_score(units, parts, candidate) + (amounts[row, candidate] if row else 0)
                    size += 1
            values[position] += trust
    return size


@inner_kernel
def keep_best(lattice: Lattice, at: int, scores: Scores, n_scored: int, size: int, margin: float) -> None:
    """Puts the best labels in the lattice, with their scores."""
    prune(lattice, at, scores.values, size, margin)
    for j in range(lattice.sizes[at]):
        if lattice.labels[at, j] >= n_scored:
            lattice.labels[at, j] = scores.labels[lattice.labels[at, j]]
