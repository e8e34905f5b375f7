"""Arranges the tags of a part of speech in tables, as a grammar would."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from tagsetc.model.attributes import feature_values
from tagsetc.model.reading import Tag
from tagsetc.model.tagset import Tagset

# How many characters of tags fit side by side on a page, the margin of each, and the room of a row's head.
_WIDEST = 120
_MARGIN = 4
_STUB = 9
_LARGEST = 150


@dataclass(frozen=True)
class Paradigm:
    """`shared` has the features of all its tags. A row has a value for each of `stubs`, and then a tag or None
    for each value in `columns` of the attribute `across`."""

    family: str
    shared: list[tuple[str, str]]
    stubs: list[str]
    across: str
    columns: list[str]
    rows: list[tuple[tuple[str, ...], list[Tag | None]]]


def paradigms(tagset: Tagset, head: tuple[str, str], tags: Sequence[Tag]) -> Iterator[Paradigm]:
    notation = tagset.notation()
    features = {
        tag: {
            name: ",".join(values)
            for name, values in feature_values(notation.ordered(tag)).items()
            if name not in (head[0], tagset.space.root.name)
        }
        for tag in tags
    }
    groups: dict[object, list[Tag]] = {}
    for tag, own in features.items():
        subclass = tuple(own.values())[: len(tags) > _LARGEST]
        groups.setdefault(tagset.entry(tag).family or (tuple(own), subclass), []).append(tag)
    # Tables of a single tag say little, so those share one.
    single = [group[0] for key, group in groups.items() if len(group) == 1 and not isinstance(key, str)]
    for key, group in [*groups.items(), (None, single)]:
        if len(group) > 1 or (group and not isinstance(key, tuple)):
            yield _paradigm(tagset, key if isinstance(key, str) else "", {tag: features[tag] for tag in group})


def _paradigm(tagset: Tagset, family: str, features: dict[Tag, dict[str, str]]) -> Paradigm:
    names = dict.fromkeys(name for own in sorted(features.values(), key=len, reverse=True) for name in own)
    ranks = {name: {value: rank for rank, value in enumerate(tagset.attributes[name].values)} for name in names}
    seen = {
        name: sorted(
            {own.get(name, "") for own in features.values()},
            key=lambda value: (ranks[name].get(value, -1), value),
        )
        for name in names
    }
    varying = [name for name in names if len(seen[name]) > 1]

    def stub(own: dict[str, str], across: str) -> tuple[str, ...]:
        return tuple(own.get(name, "") for name in varying if name != across)

    def n_rows(across: str) -> int:
        return len({stub(own, across) for own in features.values()})

    # An attribute goes across the top only if its columns fit, and most of their cells are filled.
    width = max(len(tagset.spell(tag)) for tag in features) + _MARGIN
    dense = [
        name
        for name in varying
        if len(seen[name]) * width <= _WIDEST - _STUB * (len(varying) - 1)
        and n_rows(name) * len(seen[name]) <= 1.6 * len(features)
    ]
    across = min(reversed(dense), key=n_rows, default="")
    columns = seen[across] if across else [""]
    cells: dict[tuple[str, ...], list[Tag | None]] = {}
    for tag, own in features.items():
        cells.setdefault(stub(own, across), [None] * len(columns))[columns.index(own.get(across, ""))] = tag
    shared = [(name, seen[name][0]) for name in names if name not in varying]
    return Paradigm(family, shared, [name for name in varying if name != across], across, columns, list(cells.items()))
