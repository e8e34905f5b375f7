"""Tags as their heads and features, which is what a CRF lets them share."""

import re

from tagsetc.model.composites import Annotation
from tagsetc.model.tagset import Tagset
from tagsetc.tagging.crf.structure import Analysis

# What a composite label has besides features. No attribute can have a line break in its name.
_LAST, _LENGTH, _PART, _DITTO = "\nlast", "\nlength", "\npart", "\nditto"
_PIECE = re.compile(r"[^\s(),|;:]+")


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
