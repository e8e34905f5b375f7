"""Cuts tags into their parts, heads and values, as one notation would read them."""

from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from typing import NamedTuple

from tagsetc.inference.precedence import Precedence
from tagsetc.model.composites import MOST_PARTS, is_ditto, outside_brackets
from tagsetc.model.reading import Form

# No tagset has more values in a tag, so a longer text is something else.
_MOST_VALUES = 40
# The shortest tag that takes a ditto number.
_DITTO_STEM = 2
# A value that is out of order in so many tokens is no slip: it belongs to another attribute there.
_FEWEST_HOMONYMS = 3
_NEARLY_ALL = 0.9


class Split(NamedTuple):
    """`places` tells the values of a tag apart: by their attributes or positions if the notation writes those,
    and else by the values themselves."""

    head: str
    values: tuple[str, ...] = ()
    places: tuple[str, ...] = ()


def parts_of(text: str, form: Form) -> list[list[str]]:
    """The parts of each alternative. A mark at the edge, or beside another, is a character of the tag."""

    def cut(text: str, mark: str) -> list[str]:
        pieces = outside_brackets(text, mark, form) if mark and mark in text else [text]
        return pieces if all(pieces) and len(pieces) <= MOST_PARTS else [text]

    stem = text[:-2] if form.ditto and len(text) > _DITTO_STEM + 1 and is_ditto(text[-2:]) else text
    return [cut(alternative, form.sequence) for alternative in cut(stem, form.either)]


def split_all(counts: Mapping[str, int], form: Form) -> dict[str, Split]:
    """The tags that the notation can write. Where two disagree on the order of their values, the commoner stays."""
    splits = {tag: split for tag in counts if (split := _split(tag, form))}
    if form.filler:
        return splits
    if not form.equals and (width := _n_columns(splits.values())):
        columns = tuple(map(str, range(1, width + 1)))
        return {
            tag: one._replace(places=columns[: len(one.values)])
            for tag, one in splits.items()
            if len(one.values) in (0, width)
        }
    orders: dict[str, Precedence] = {}
    misfits: dict[str, Split] = {}
    for tag in sorted(splits, key=lambda tag: -counts[tag]):
        head, values, places = splits[tag]
        if len(values) > 1 and not orders.setdefault(head, Precedence()).add(places):
            misfits[tag] = splits.pop(tag)
    support = Counter[tuple[str, str]]()
    for tag, (head, _, places) in misfits.items():
        support.update({(head, place): counts[tag] for place in places})
    for tag, split in () if form.equals else misfits.items():
        for place in sorted(split.places, key=lambda place: -support[split.head, place]):
            apart = tuple(f"{one}\n" if one == place else one for one in split.places)
            if support[split.head, place] >= _FEWEST_HOMONYMS and orders[split.head].add(apart):
                splits[tag] = split._replace(places=apart)
                break
    return splits


def is_dash(value: str) -> bool:
    """A mark for a missing value, which says nothing of its attribute."""
    return not any(map(str.isalnum, value))


def _n_columns(splits: Iterable[Split]) -> int:
    """How many values nearly all tags have, if most keep that number by writing dashes; else 0."""
    rows = [split.values for split in splits if split.values]
    width, n_as_wide = Counter(map(len, rows)).most_common(1)[0] if rows else (0, 0)
    has_dashes = sum(any(map(is_dash, row)) for row in rows) * 2 > len(rows)
    return width if has_dashes and n_as_wide >= _NEARLY_ALL * len(rows) else 0


def _split(tag: str, form: Form) -> Split | None:
    if form.filler:
        return _by_position(tag, form)
    if not form.opener or (form.bare and form.opener not in tag[1:]):
        return Split(tag)
    head, opener, body = tag.partition(form.opener)
    if body == form.closer != opener or (not body and opener == form.closer):
        return Split(head) if head and opener and not form.bare else None
    values = body.removesuffix(form.closer).split(form.separator)
    if not (head and opener and body.endswith(form.closer)) or len(values) > _MOST_VALUES:
        return None
    places = _unnamed_places(values)
    if form.equals:
        places, _, values = map(list, zip(*(value.partition(form.equals) for value in values), strict=True))
    is_regular = all(text and text == text.strip() for text in (*places, *values)) and len(set(places)) == len(places)
    is_regular &= not (form.equals and any(form.equals in value for value in values))
    return Split(head, tuple(values), tuple(places)) if is_regular else None


def _unnamed_places(values: Sequence[str]) -> list[str]:
    """A dash for a missing value is known by where it stands, and any other value by how often it came before."""
    return [f"{value}\n{at if is_dash(value) else values[:at].count(value)}" for at, value in enumerate(values)]


def _by_position(tag: str, form: Form) -> Split | None:
    fits = len(tag) == form.width if form.width else not tag.endswith(form.filler)
    if not fits or tag[0] == form.filler or len(tag) > _MOST_VALUES or (tag[1:] and is_dash(tag)):
        return None
    codes = {str(position): code for position, code in enumerate(tag) if position and code != form.filler}
    return Split(tag[0], tuple(codes.values()), tuple(codes))
