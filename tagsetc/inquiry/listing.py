"""Lists and counts the tags that meet a condition."""

from collections.abc import Iterator

from tagsetc.compiler.driver import Spec, load
from tagsetc.model.reading import Tag


def select_tags(spec: Spec, where: str | None = None) -> Iterator[Tag]:
    """The tags that meet a condition such as `POS = N, GETAL != ev`, each as its features."""
    tagset = load(spec)
    return tagset.tags(tagset.where(where) if where else None)


def count_tags(spec: Spec, where: str | None = None) -> int:
    """How many tags meet a condition. Nothing is listed, so there is no limit."""
    tagset = load(spec)
    return tagset.where(where).size if where else tagset.size


def list_tags(
    spec: Spec,
    where: str | None = None,
    notation: str | None = None,
    *,
    features: bool = False,
) -> Iterator[str]:
    """The spellings of the tags that meet a condition, with `features` each followed by a tab and `A=v|B=w`."""
    tagset = load(spec)
    write, tags = tagset.notation(notation).write, select_tags(tagset, where)
    return (f"{write(tag)}\t{tagset.features(tag)}" for tag in tags) if features else map(write, tags)
