"""What labels have in common, so that what is learned about one counts for others."""

from collections import Counter
from collections.abc import Hashable, Sequence
from dataclasses import dataclass

import numpy as np

from tagsetc.corpus.columns import Indices, intern
from tagsetc.tagging.crf.guidance import Parts
from tagsetc.tagging.crf.hashing import Floats, Numbers
from tagsetc.tagging.crf.transitions import AGREEMENTS, Transitions

# A label as its head and its features.
Analysis = tuple[str, Sequence[tuple[str, str]]]

# The commonest attributes have transitions of their own.
_LINKED_ATTRIBUTES = 4
# With more parts of speech, agreement is not learned for each two.
_MOST_HEADS = 100
_RARE = "rare"


@dataclass(frozen=True)
class Structure:
    """The first of the `parts` of a label that occurs is the unit with its own number.

    `views` has, for each view of the `Transitions`, the class of each label as the first of two, and as the second.
    `n_usual` and `n_scored` are as a `Crf` has them.
    """

    parts: Parts
    views: Sequence[tuple[Indices, Indices]]
    values: Numbers
    n_agreeing: int
    n_usual: int
    n_scored: int

    @property
    def n_units(self) -> int:
        return int(self.parts.units.max()) + 1

    def transitions(self) -> Transitions:
        """With weights of zero."""
        offsets, n_weights = [], 0
        for view, (firsts, seconds) in enumerate(self.views):
            n_patterns = AGREEMENTS ** self.values.shape[1] if view < self.n_agreeing else 1
            stride = (seconds.max() + 1) * n_patterns
            offsets.append([n_weights + firsts * stride, seconds * n_patterns])
            n_weights += (firsts.max() + 1) * stride
        by_label = np.ascontiguousarray(np.array(offsets, np.int32).T)
        return Transitions(by_label, self.values, self.n_agreeing, np.zeros(n_weights, np.float32))

    def columns(self) -> tuple[Floats, Parts]:
        """The matrix that turns the scores of units into those of a `Crf`'s columns, and each label's columns."""
        (starts, units), n_scored = self.parts, self.n_scored
        end = starts[n_scored]
        further, columns = np.unique(units[end:], return_inverse=True)
        matrix = np.zeros((self.n_units, n_scored + len(further)), np.float32)
        matrix[units[:end], np.arange(n_scored).repeat(np.diff(starts[: n_scored + 1]))] = 1
        matrix[further, n_scored + np.arange(len(further))] = 1
        own_starts = np.append(np.arange(n_scored), starts[n_scored:] - end + n_scored)
        return matrix, Parts(own_starts, np.append(np.arange(n_scored), n_scored + columns).astype(np.int32))


def flat_structure(n_labels: int) -> Structure:
    """Labels with nothing in common, and no transitions."""
    parts, same = Parts(np.arange(n_labels + 1), np.arange(n_labels, dtype=np.int32)), np.zeros(n_labels, np.int64)
    return Structure(parts, [(same, same)], np.zeros((n_labels, 0), np.int32), 0, n_labels, n_labels)


def structure_of(analyses: Sequence[Analysis], frequencies: Indices, n_usual: int, n_scored: int) -> Structure:
    """The labels that occur come first."""
    attributes = _commonest_attributes(analyses, frequencies)
    n_occurring = int(np.flatnonzero(frequencies)[-1]) + 1
    own = np.minimum(np.arange(len(analyses)), n_occurring)
    heads = intern(head for head, _ in analyses).codes
    features = [dict(own) for _, own in analyses]
    values = [intern([None, *(one.get(name) for one in features)]).codes[1:] for name in attributes]
    agreeing = [(0 * heads, 0 * heads), (heads, heads)] if attributes else []
    agreeing = agreeing[: 1 if heads.max() > _MOST_HEADS else 2]
    views = [*agreeing, (own, own), (heads, heads)]
    for codes in values:
        with_head = np.unique(heads * (codes.max() + 1) + codes, return_inverse=True)[1]
        views += [(with_head, with_head), (codes, codes), (with_head, codes)]
    table = np.array(values, np.int32).reshape(len(attributes), len(analyses)).T.copy()
    return Structure(_parts(analyses, frequencies, n_occurring), views, table, len(agreeing), n_usual, n_scored)


def _commonest_attributes(analyses: Sequence[Analysis], frequencies: Indices) -> list[str]:
    counts = Counter[str]()
    for (_, features), frequency in zip(analyses, frequencies.tolist(), strict=True):
        counts.update({name: frequency for name, _ in features})
    return [name for name, _ in counts.most_common(_LINKED_ATTRIBUTES)]


def _parts(analyses: Sequence[Analysis], frequencies: Indices, n_occurring: int) -> Parts:
    """A label that does not occur is scored by its pieces, and by a unit that it shares with those that occur once: so
    the model learns how readily a rare label is right."""
    pieces = [[head, *dict.fromkeys(features)] for head, features in analyses]
    sharing = Counter(piece for own in pieces for piece in own)
    rows: list[list[Hashable]] = []
    for label, (own, frequency) in enumerate(zip(pieces, frequencies.tolist(), strict=True)):
        rows.append([label] if label < n_occurring else [])
        if frequency < 2:
            rows[-1].append((_RARE,))
        rows[-1] += [piece for piece in own if sharing[piece] > 1]
    units = intern([*range(n_occurring), *(unit for row in rows for unit in row)]).codes[n_occurring:]
    return Parts(np.cumsum([0, *map(len, rows)]), units.astype(np.int32))
