"""A tag's head and features, for the formats that have them beside the tag."""

from functools import lru_cache, partial

from tagsetc.corpus.columns import Column
from tagsetc.corpus.edits import Repeats
from tagsetc.model.notation import Notation


@lru_cache
def repeat_keys(notation: Notation) -> tuple[str, ...]:
    return tuple(name.lower() for name in notation.space.attributes)


@lru_cache(maxsize=100_000)
def _head_and_features(notation: Notation, text: str) -> tuple[str, dict[str, str]]:
    if not (annotation := notation.judge(text)):
        return text, {}
    return notation.heads(annotation), {name.lower(): value for name, value in notation.values(annotation).items()}


def repeats_in(notation: Notation, *earlier: Notation, are_wanted: bool = False) -> Repeats:
    """How the fields that repeat a tag follow from it. Those of the `earlier` tagsets are dropped."""
    keys = dict.fromkeys(key for one in (notation, *earlier) for key in repeat_keys(one))
    return Repeats(tuple(keys), partial(_head_and_features, notation), are_wanted)


def feature_columns(notation: Notation, tags: Column[str]) -> dict[str, Column[str]]:
    """A column for the head, and one for each attribute that can follow it."""
    parts = [_head_and_features(notation, text) for text in tags.values]
    columns = {"tag_head": Column([head for head, _ in parts], tags.codes)}
    for key in repeat_keys(notation)[1:]:
        columns[f"tag_{key}"] = Column([features.get(key, "") for _, features in parts], tags.codes)
    return columns
