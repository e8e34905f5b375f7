"""Recognises a source whose tags are those of the model's own tagset."""

from collections import Counter
from collections.abc import Mapping

from tagsetc.common import progress
from tagsetc.model.composites import Annotation
from tagsetc.model.tagset import Tagset

# Another tagset shares only a few tags by chance, and the model learns how far to trust what is taken for its own.
_LEAST_SHARE = 0.6


def n_legal_by_notation(tagset: Tagset, counts: Mapping[str, int]) -> Counter[str]:
    return Counter(
        {one.name: sum(n for text, n in counts.items() if one.judge(text)) for one in tagset.corpus_notations}
    )


def own_notation(tagset: Tagset, name: str, counts: Mapping[str, int]) -> str:
    """The notation in which most of the tags of a source are legal, or ''. It says so if there is one."""
    counts = {text: count for text, count in counts.items() if text}
    n_legal = n_legal_by_notation(tagset, counts)
    best, total = max(n_legal, key=n_legal.__getitem__), sum(counts.values())
    if not total or n_legal[best] < _LEAST_SHARE * total:
        return ""
    others = f"; {total - n_legal[best]:,} of its {total:,} are not legal" if n_legal[best] < total else ""
    progress.notify(f"The {name} has tags of {tagset.name} itself, so the model can give any that it lists{others}.")
    return best


def as_labels(tagset: Tagset, notation: str, text: str) -> list[str]:
    """Each alternative of a tag, such as both cases of `nom.acc`, in the main notation. None if it is not legal."""
    annotation = tagset.notation(notation).judge(text)
    labels = (tagset.notation().spell(Annotation((parts,), annotation.ditto)) for parts in annotation.alternatives)
    return list(filter(None, labels))
