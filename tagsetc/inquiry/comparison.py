"""Two revisions of a spec in one space, so that their inventories can be compared without listing them."""

from dataclasses import replace

from tagsetc import limits
from tagsetc.model.attributes import Attribute, Value
from tagsetc.model.reading import Tag
from tagsetc.model.sets import Tags
from tagsetc.model.space import Space
from tagsetc.model.tagset import Tagset

Renaming = dict[tuple[str, str], tuple[str, str]]


class Comparison:
    """`renamed` gives each old feature its name in the joint `space`, which is its new one. Some of those are only
    `guessed`. `was` and `now` are the two inventories there, and `lost` and `gained` what only one of them has.

    `reanalysed` has the old tags that are written as before but have other features, each with its new tag. They are
    neither lost nor gained.
    """

    def __init__(self, old: Tagset, new: Tagset) -> None:
        self.old, self.new = old, new
        self.renamed = _renaming(old, new)
        self.guessed = [one for one, to in self.renamed.items() if one[1] != to[1] and not _is_same(old, one, new, to)]
        self.back = {to: feature for feature, to in self.renamed.items()}
        self.space = _joint_space(old, new, self.renamed)
        self.was = _within(self.space, old, self.renamed)
        self.now = _within(self.space, new, {feature: feature for feature in new.space.codes})
        self.reanalysed = self._written_alike(self.was - self.now, self.now - self.was)
        self.lost = self.was - self.now - self.space.exactly(map(self.from_old, self.reanalysed))
        self.gained = self.now - self.was - self.space.exactly(self.reanalysed.values())

    def from_old(self, tag: Tag) -> Tag:
        return self.space.in_order(map(self.renamed.__getitem__, tag))

    def as_old(self, tag: Tag) -> Tag:
        """With the features in the same order, and as they are where the old spec lacks them."""
        return tuple(self.back.get(feature, feature) for feature in tag)

    def _written_alike(self, lost: Tags, gained: Tags) -> dict[Tag, Tag]:
        if not gained or lost.size > limits.COMPARED_TAGS:
            return {}
        tags = (self.old.space.in_order(self.as_old(tag)) for tag in lost)
        pairs = ((tag, self.new.notation().reader.tag(self.old.spell(tag))) for tag in tags)
        return {tag: successor for tag, successor in pairs if successor and successor in gained}


def _names(value: Value) -> set[str]:
    return {value.name, value.long_name, value.gloss} - {""}


def _is_same(old: Tagset, feature: tuple[str, str], new: Tagset, successor: tuple[str, str]) -> bool:
    """Whether a value with a new name has kept its gloss, its long name or its spelling."""
    before, after = (
        tagset.attributes[name].values[value] for tagset, (name, value) in ((old, feature), (new, successor))
    )
    old_codes, new_codes = (
        {layout.entries[own].spelling for layout in tagset.notation().legal_layouts}
        for tagset, own in ((old, feature), (new, successor))
    )
    return bool(_names(before) & _names(after)) or old_codes == new_codes


def _in_place(before: list[str], after: list[str]) -> dict[str, str]:
    """Each name that is gone, with the new name that has taken its place in the list."""
    swaps = zip(before, after, strict=True) if len(before) == len(after) else ()
    return {gone: come for gone, come in swaps if gone not in after and come not in before}


def _value_renaming(old: Attribute, new: Attribute) -> dict[str, str]:
    gone = [value for name, value in old.values.items() if name not in new.values]
    come = [value for name, value in new.values.items() if name not in old.values]
    alike = [(one.name, other.name) for one in gone for other in come if _names(one) & _names(other)]
    names = [name for pair in alike for name in pair]
    sure = {one: other for one, other in alike if names.count(one) == names.count(other) == 1}
    placed = _in_place(list(old.values), list(new.values))
    return {one: other for one, other in placed.items() if other not in sure.values()} | sure


def _renaming(old: Tagset, new: Tagset) -> Renaming:
    attributes, renamed = _in_place(list(old.attributes), list(new.attributes)), Renaming()
    for name, attribute in old.attributes.items():
        successor = new.attributes.get(attributes.get(name, name))
        if successor and successor.name != name and successor.values.keys().isdisjoint(attribute.values):
            successor = None
        values = _value_renaming(attribute, successor) if successor else {}
        renamed |= {
            (name, value): ((successor or attribute).name, values.get(value, value)) for value in attribute.values
        }
    return renamed


def _joint_space(old: Tagset, new: Tagset, renamed: Renaming) -> Space:
    attributes: dict[str, Attribute] = dict(new.attributes)
    for (name, value), (to_name, to_value) in renamed.items():
        own, known = old.attributes[name], attributes.get(to_name, old.attributes[name])
        if to_value not in known.values or own.several > known.several or to_name not in attributes:
            values = {**known.values, to_value: known.values.get(to_value, own.values[value])}
            attributes[to_name] = replace(known, values=values, several=known.several or own.several)
    return Space(attributes.values())


def _within(joint: Space, tagset: Tagset, renamed: Renaming) -> Tags:
    known = set(renamed.values())
    unused = [
        joint.only(name, [value for value in attribute.values if (name, value) in known])
        for name, attribute in joint.attributes.items()
    ]
    widened = {
        to for (name, _), (to, _) in renamed.items() if joint.attributes[to].several > tagset.attributes[name].several
    }
    moved = joint.transfer(tagset.inventory, renamed)
    return joint.all_of([moved, *unused, *map(joint.at_most_one, sorted(widened))])
