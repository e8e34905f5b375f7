"""Turns evidence in the model's own tagset into candidates, and says in which situations to learn to trust them."""

from collections.abc import Iterator, Sequence

import numpy as np

from tagsetc.corpus.columns import Column, Flags
from tagsetc.tagging.crf.guidance import Candidates
from tagsetc.tagging.crf.hashing import Keys, mixed
from tagsetc.tagging.evidence import Evidence
from tagsetc.tagging.labels import Labels
from tagsetc.tagging.text import Text

# What a candidate's score gains before the sample has had its say. Models rely on these, so they never change.
_PRIORS = {"candidates": 1.5, "class": 5.0, "tag": 3.0}
_CONFIDENCES = (0.6, 0.85, 0.97)


def candidates_of(text: Text, evidence: Sequence[Evidence], labels: Labels, is_known: Flags) -> list[Candidates]:
    """`is_known` says which words the sample has."""
    found = []
    for one in (one for one in evidence if one.has_labels):
        column = one.column.compacted()
        lists = Column([labels.numbers_of(value) for value in column.values], column.codes)
        found.append(Candidates(lists, _PRIORS[one.role], np.stack(list(_situations(text, one, is_known)), 1)))
    return found


def _situations(text: Text, evidence: Evidence, is_known: Flags) -> Iterator[Keys]:
    name = evidence.name
    yield mixed(name, 0 * is_known)
    yield mixed(f"{name} known", is_known)
    if evidence.detail is not None:
        yield mixed(f"{name} detail", evidence.detail[text.codes], text.is_first * (evidence.role == "class"))
    if evidence.confidence is not None:
        yield mixed(f"{name} confidence", np.digitize(evidence.confidence, _CONFIDENCES))
