"""Two revisions of a spec in one space, so that their inventories can be compared without listing them."""

from collections import Counter
from collections.abc import Mapping
from dataclasses import replace

from tagsetc.common import limits
from tagsetc.model.attributes import Attribute, Named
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
        self.guessed = [one for one, to in self.renamed.items() if one != to and not _is_same(old, one, new, to)]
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

    def rewritten(self) -> Tags:
        """The tags that both have, with a feature whose code or written name has changed."""

        def shown(tagset: Tagset, feature: tuple[str, str]) -> set[tuple[str, str]]:
            notation = tagset.notation()
            return {
                (feature[0] if notation.form.equals else "", one.entries[feature].spelling)
                for one in notation.legal_layouts
            }

        pairs = ((one, to) for one, to in self.renamed.items() if to in self.new.space.codes)
        changed = (to for one, to in pairs if shown(self.old, one) != shown(self.new, to))
        return self.was & self.now & self.space.any_of(map(self.space.having, changed))

    def _written_alike(self, lost: Tags, gained: Tags) -> dict[Tag, Tag]:
        if not gained or lost.size > limits.COMPARED_TAGS:
            return {}
        tags = (self.old.space.in_order(self.as_old(tag)) for tag in lost)
        pairs = ((tag, self.new.notation().reader.tag(self.old.spell(tag))) for tag in tags)
        return {tag: successor for tag, successor in pairs if successor and successor in gained}


def _meanings(item: Named) -> set[str]:
    return {item.long_name, item.gloss} - {""}


def _are_alike(one: Named, other: Named) -> bool:
    return bool((_meanings(one) | {one.name}) & _meanings(other) or other.name in _meanings(one))


def _is_same(old: Tagset, feature: tuple[str, str], new: Tagset, successor: tuple[str, str]) -> bool:
    """Whether a feature with a new name has kept its gloss, its long name or its spelling. A name that is still there
    with another meaning may also be a gloss that was corrected."""
    if successor not in new.space.codes:
        return True
    before, after = old.attributes[feature[0]], new.attributes[successor[0]]
    if before.name != after.name and new.notation().form.equals and not _are_alike(before, after):
        return False
    old_codes, new_codes = (
        {layout.entries[own].spelling for layout in tagset.notation().legal_layouts}
        for tagset, own in ((old, feature), (new, successor))
    )
    if feature[1] == successor[1] or old_codes == new_codes:
        return True
    return feature[1] not in after.values and _are_alike(before.values[feature[1]], after.values[successor[1]])


def _successors(old: Mapping[str, Named], new: Mapping[str, Named]) -> dict[str, str]:
    """For each name that has changed: the one that has its gloss, or else the new name in its place in the list."""

    def is_kept(name: str) -> bool:
        return name in old and name in new and (not _meanings(old[name]) or _are_alike(old[name], new[name]))

    gone, come = ([item for name, item in own.items() if not is_kept(name)] for own in (old, new))
    alike = [(one.name, other.name) for one in gone for other in come if _are_alike(one, other)]
    lefts, rights = Counter(one for one, _ in alike), Counter(other for _, other in alike)
    sure = {one: other for one, other in alike if lefts[one] == rights[other] == 1}
    swaps = zip(old, new, strict=True) if len(old) == len(new) else ()
    placed = {one: other for one, other in swaps if one not in new and other not in old and other not in sure.values()}
    # A name that another has taken over must not count as kept.
    return {name: f"{name} (old)" for name in sure.values() if name in old} | placed | sure


def _renaming(old: Tagset, new: Tagset) -> Renaming:
    attributes = {
        one: other
        for one, other in _successors(old.attributes, new.attributes).items()
        if one not in new.attributes and other not in old.attributes
    }
    renamed = Renaming()
    for name, attribute in old.attributes.items():
        successor = new.attributes.get(attributes.get(name, name))
        if successor and successor.name != name and successor.values.keys().isdisjoint(attribute.values):
            successor = successor if _are_alike(attribute, successor) else None
        values = _successors(attribute.values, successor.values) if successor else {}
        renamed |= {
            (name, value): ((successor or attribute).name, values.get(value, value)) for value in attribute.values
        }
    return renamed


def _joint_space(old: Tagset, new: Tagset, renamed: Renaming) -> Space:
    attributes: dict[str, Attribute] = dict(new.attributes)
    for (name, value), (to_name, to_value) in renamed.items():
        own, known = old.attributes[name], attributes.get(to_name, old.attributes[name])
        if to_value not in known.values or own.several > known.several or to_name not in attributes:
            values = {**known.values, to_value: known.values.get(to_value, replace(own.values[value], name=to_value))}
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
