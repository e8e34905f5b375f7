"""What the tags of a tagset have in common, so that what is learned about one counts for others."""

import re
from collections import Counter
from collections.abc import Hashable, Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from tagsetc.corpus.columns import Indices, intern
from tagsetc.model.composites import Annotation
from tagsetc.model.tagset import Tagset
from tagsetc.tagging.hashing import Floats

# A label as its head and its features.
Analysis = tuple[str, Sequence[tuple[str, str]]]

_AGREEING_ATTRIBUTES = 4
# What a composite label has besides features. No attribute can have a line break in its name.
_LAST, _LENGTH, _PART, _DITTO = "\nlast", "\nlength", "\npart", "\nditto"
_PIECE = re.compile(r"[^\s(),|;:]+")


@dataclass(frozen=True)
class Structure:
    """Label `t` is scored by the `units` from `starts[t]`; if it occurs, the first of those is `t` itself.

    Each row of `classes` sorts the labels into classes, and each two classes have a weight for following one another.
    """

    starts: Indices
    units: NDArray[np.int32]
    classes: Indices

    @cached_property
    def matrix(self) -> Floats:
        """Turns the scores of units into those of labels."""
        matrix = np.zeros((self.units.max() + 1, len(self.starts) - 1), np.float32)
        matrix[self.units, np.arange(matrix.shape[1]).repeat(np.diff(self.starts))] = 1
        return matrix

    @cached_property
    def views(self) -> tuple[NDArray[np.int32], int]:
        """For each row of `classes`, the two terms of a transition's index; and the number of transitions."""
        sizes = self.classes.max(1, keepdims=True) + 1
        firsts = np.cumsum(sizes**2, 0) - sizes**2
        return np.stack([firsts + self.classes * sizes, self.classes], 1).astype(np.int32), int((sizes**2).sum())


def flat_structure(n_labels: int) -> Structure:
    """Labels with nothing in common, and no transitions."""
    return Structure(np.arange(n_labels + 1), np.arange(n_labels, dtype=np.int32), np.zeros((1, n_labels), np.int64))


def parts_of(label: str) -> list[str]:
    """The pieces of a tag of some other tagset, whose spec is unknown."""
    return _PIECE.findall(label) or [label]


def guessed_analysis(label: str) -> Analysis:
    head, *rest = parts_of(label)
    return head, [(part, part) for part in rest]


def analysis(tagset: Tagset, annotation: Annotation) -> Analysis:
    """A composite label has the head of its first part, and the features of all its parts."""
    heads = {tag: tagset.notation().head(tag) for tag in annotation.tags}
    parts, root = annotation.alternatives[0], tagset.space.root.name
    features = [feature for tag, head in heads.items() for feature in tag if feature[0] not in (head[0], root)]
    if tagset.has_sequences:
        features += [(_LAST, heads[parts[-1]][1]), (_LENGTH, str(len(parts)))]
        features += [(_PART, head[1]) for head in heads.values()]
    if annotation.ditto:
        features.append((_DITTO, annotation.ditto))
    return heads[parts[0]][1], features


def structure_of(analyses: Sequence[Analysis], frequencies: Sequence[int]) -> Structure:
    """The labels that occur come first. One that does not is scored by its parts, and by a unit that it shares
    with those that occur once: so the model learns how readily a rare tag is right."""
    sharing = Counter(part for head, features in analyses for part in (head, *features))
    n_own = max(label for label, frequency in enumerate(frequencies) if frequency) + 1
    rows: list[list[Hashable]] = [
        [
            *[label] * (label < n_own),
            *[None] * (frequency < 2),
            *(part for part in dict.fromkeys((head, *features)) if sharing[part] > 1),
        ]
        for label, ((head, features), frequency) in enumerate(zip(analyses, frequencies, strict=True))
    ]
    units = intern([*range(n_own), *(unit for row in rows for unit in row)]).codes[n_own:]
    common: Counter[str] = Counter()
    for (_, features), frequency in zip(analyses, frequencies, strict=True):
        common.update({name: frequency for name, _ in features})
    views: list[list[Hashable]] = [[row[0] for row in rows], [head for head, _ in analyses]]
    views += [
        [(head, dict(features).get(name)) for head, features in analyses]
        for name, _ in common.most_common(_AGREEING_ATTRIBUTES)
    ]
    return Structure(
        np.cumsum([0, *map(len, rows)]),
        units.astype(np.int32),
        np.stack([intern(view).codes for view in views]),
    )
