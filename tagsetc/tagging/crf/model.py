"""A trained CRF: what it stores, and how it tags."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np

from tagsetc.common.storage import Fields, stored, upgrade, within
from tagsetc.corpus.columns import Indices
from tagsetc.tagging.crf import decoding
from tagsetc.tagging.crf.decoding import Ranking
from tagsetc.tagging.crf.features import Stream, features_of
from tagsetc.tagging.crf.guidance import Biases, Candidates, Guidance, Parts, empty_scores, guidance_of
from tagsetc.tagging.crf.hashing import Floats, Numbers
from tagsetc.tagging.crf.lanes import padded
from tagsetc.tagging.crf.lattice import empty_lattice
from tagsetc.tagging.crf.tables import NO_KEYS, Table
from tagsetc.tagging.crf.transitions import AGREEMENTS, Transitions, factor_table
from tagsetc.tagging.crf.weights import SCALE, Packed, PackedWeights
from tagsetc.tagging.text import Text

# A label whose own score is more than this below the best is not considered.
MARGIN = 4.5


class Embedding(NamedTuple):
    """Token `t` has the vector `values[rows[t]]`."""

    values: Floats
    rows: Indices


class Observations(NamedTuple):
    """All that a CRF sees of a text."""

    text: Text
    streams: Sequence[Stream]
    vectors: Embedding | None = None
    biases: Biases | None = None
    candidates: Sequence[Candidates] = ()


@upgrade("chain", 1)
def _with_one_view(fields: Fields) -> Fields:
    """Version 1 scored every label, and had a table of the factors between them."""
    labels = np.arange(len(fields["factors"]), dtype=np.int32)
    return {
        **fields,
        "n_scored": len(labels),
        "part_starts": np.arange(len(labels) + 1),
        "part_columns": labels,
        "offsets": np.stack([labels * len(labels), labels], 1)[:, :, None],
        "values": np.zeros((len(labels), 0), np.int32),
        "n_agreeing": 0,
        "transition_weights": np.log(fields["factors"]).ravel(),
        "situations": NO_KEYS,
        "trust": np.zeros(0, np.float32),
    }


@stored("chain", 2)
@dataclass(frozen=True)
class Crf:
    """The features in `table` have `PackedWeights`, and `projection` has the same columns for vectors.

    Any token can have one of the first `n_usual` labels, and one with a bias or a candidate beyond those any of the
    first `n_scored`. Each of these is a column. A further label must be a candidate, and has `Parts` among the columns.
    Then come the fields of the `Transitions`, and the `trust` in candidates for each of the `situations`.
    """

    table: Table
    full: Packed
    places: Numbers
    entries: Packed
    projection: Floats
    n_usual: int
    n_scored: int
    part_starts: Indices
    part_columns: Numbers
    offsets: Numbers
    values: Numbers
    n_agreeing: int
    transition_weights: Floats
    situations: Table
    trust: Floats

    @property
    def n_labels(self) -> int:
        return len(self.offsets)

    @property
    def _weights(self) -> PackedWeights:
        return PackedWeights(self.full, self.places, self.entries)

    @property
    def _transitions(self) -> Transitions:
        return Transitions(self.offsets, self.values, self.n_agreeing, self.transition_weights)

    @cached_property
    def _factors(self) -> Floats:
        return factor_table(self._transitions, self.n_scored)

    def is_sound(self) -> bool:
        n_columns = self.projection.shape[1]
        return (
            0 < self.n_usual <= self.n_scored <= min(n_columns, self.n_labels)
            and self.full.shape[1:] == (padded(n_columns),)
            and len(self.trust) == len(self.situations)
            and len(self.part_starts) == self.n_labels + 1
            and within(self.part_starts, len(self.part_columns) + 1)
            and within(self.part_columns, n_columns)
            and self._has_sound_entries()
            and self._has_sound_transitions()
        )

    def _has_sound_entries(self) -> bool:
        if self.entries.shape[1:] != (2,) or len(self.places) != len(self.table):
            return False
        if not within(self.places, len(self.full), 1 - len(self.entries)):
            return False
        heads = -self.places[self.places < 0]
        is_pair = np.ones(len(self.entries), bool)
        is_pair[heads] = False
        ends = heads + self.entries[heads, 0]
        return within(self.entries[is_pair, 0], padded(self.n_usual)) and np.array_equal(
            ends, np.append(heads[1:], len(self.entries))[: len(heads)] - 1
        )

    def _has_sound_transitions(self) -> bool:
        if self.offsets.ndim != 3 or self.offsets.shape[1] != 2 or self.values.shape[:-1] != (self.n_labels,):
            return False
        highest = self.offsets.max(0).sum(0, dtype=np.int64)
        highest[: self.n_agreeing] += AGREEMENTS ** self.values.shape[1] - 1
        return within(self.offsets, len(self.transition_weights)) and within(highest, len(self.transition_weights))

    def scores(self, text: Text, streams: Sequence[Stream]) -> Floats:
        """Each label's score at each token, without the transitions."""
        features = features_of(text, streams, self.table)
        sums = decoding.sum_bundles(features, np.arange(len(text)), self._weights, self.full.shape[1])
        scores = decoding.column_scores(features, self._weights, sums)
        return np.divide(scores[:, : self.n_scored], SCALE, dtype=np.float32)

    def decode(
        self, seen: Observations, n_best: int = 1, given: Indices | None = None, margin: float = MARGIN
    ) -> Ranking:
        """A token whose label is `given`, and not -1, keeps it and is not scored."""
        text = seen.text
        given = np.full(len(text), -1) if given is None else given
        guidance = guidance_of(len(text), seen.biases, seen.candidates, self.situations, self.trust)
        vectors = seen.vectors or Embedding(np.zeros((0, len(self.projection)), np.float32), given[:0])
        widths, vector_widths = self._widths(guidance), np.zeros(len(vectors.values), np.int64)
        np.maximum.at(vector_widths, vectors.rows, (widths * (given < 0))[: len(vectors.rows)])
        tokens = decoding.Tokens(
            text.bounds,
            features_of(text, seen.streams, self.table, given < 0),
            given,
            widths,
            decoding.project(vectors.values, self.projection, vector_widths),
            vectors.rows,
            guidance,
        )
        parts = Parts(self.part_starts, self.part_columns)
        decoder = decoding.Decoder(self._weights, self.n_scored, parts, self._transitions, self._factors, margin)
        # Where many tokens need all columns, the sums have those too.
        width = self.full.shape[1] if self.n_scored < self.n_labels else padded(self.n_usual)
        sums = decoding.sum_bundles(tokens.features, np.flatnonzero(given < 0), self._weights, width)
        ranking = Ranking(np.full((len(text), n_best), -1), np.zeros((len(text), n_best), np.float32))
        decoding.decode(tokens, decoder, sums, self._workspace(text), ranking)
        return ranking

    def _widths(self, guidance: Guidance) -> Indices:
        """A token needs all columns only if it has a bias for an unusual label, or has one as a candidate."""
        is_wide = guidance.biases.amounts[:, self.n_usual :].max(1, initial=0)[guidance.biases.rows] > 0
        n_unusual = np.append(0, np.cumsum(guidance.labels >= self.n_usual))[guidance.starts]
        is_wide |= (np.diff(n_unusual) > 0)[guidance.lists].any(1)
        return np.where(is_wide, self.full.shape[1], padded(self.n_usual))

    def _workspace(self, text: Text) -> decoding.Workspace:
        width = self.full.shape[1]
        lattice, scores = empty_lattice(int(np.diff(text.bounds).max())), empty_scores(self.n_labels)
        return decoding.Workspace(lattice, scores, np.zeros((1, width), np.int16), np.zeros(width, np.float32))
