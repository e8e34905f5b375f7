"""What a revision of a spec changes, and which statements are responsible."""

import os
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field, replace
from itertools import islice

from tagsetc import limits
from tagsetc.compiler.driver import load
from tagsetc.model import rules
from tagsetc.model.attributes import Attribute
from tagsetc.model.breaches import breaches
from tagsetc.model.diagram import step_budget
from tagsetc.model.reading import Tag
from tagsetc.model.sets import Tags
from tagsetc.model.space import Space
from tagsetc.model.tagset import Tagset
from tagsetc.wording import counted, listing, table_lines

Renaming = dict[tuple[str, str], tuple[str, str]]

_SHOWN = 200


@dataclass(frozen=True)
class Change:
    """One tag that changed: its spelling before and after (empty where it is not legal), and the cause."""

    old: str
    new: str
    cause: str
    n_tokens: int = 0


@dataclass(frozen=True)
class Revision:
    """The counts are exact. Past `limits.COMPARED_TAGS`, the lists hold the first changes and those in the corpus.

    `renamed` gives each old feature its new name, which is mostly the same.
    """

    old: Tagset
    new: Tagset
    renamed: Renaming = field(repr=False)
    n_added: int
    n_removed: int
    added: list[Change]
    removed: list[Change]
    respelt: list[Change]
    n_tokens: int | None
    n_illegal: int

    def text(self) -> str:
        lines = [f"{self.old.name} has {counted(self.old.size, 'tag')}, and {self.new.name} has {self.new.size:,}."]
        sections = (
            ("added", "+", self.n_added, self.added),
            ("removed", "-", self.n_removed, self.removed),
            ("respelt", "~", len(self.respelt), self.respelt),
        )
        for verb, sign, size, changes in sections:
            lines += self._section(verb, sign, size, changes) if size else []
        if not (self.n_added or self.n_removed or self.respelt):
            lines.append("No tag is added, removed or respelt.")
        return "\n".join(lines)

    def _section(self, verb: str, sign: str, size: int, changes: list[Change]) -> Iterator[str]:
        hits = f", in {counted(sum(change.n_tokens for change in changes), 'token')} of {self.n_tokens or 0:,}"
        yield f"\n{counted(size, 'tag')} {verb}{hits * (self.n_tokens is not None)}:"
        by_cause: dict[str, list[Change]] = {}
        for change in sorted(changes, key=lambda change: -change.n_tokens)[:_SHOWN]:
            by_cause.setdefault(change.cause, []).append(change)
        for cause, group in by_cause.items():
            yield f"  {cause}"
            yield from table_lines(
                (f"    {sign} {' → '.join(filter(None, [change.old, change.new]))}", self._hits(change))
                for change in group
            )
        if size > _SHOWN:
            yield f"  and {size - _SHOWN:,} more"

    def _hits(self, change: Change) -> str:
        return "" if self.n_tokens is None else counted(change.n_tokens, "token")


@step_budget()
def compare(
    old: str | os.PathLike[str] | Tagset,
    new: str | os.PathLike[str] | Tagset,
    counts: Mapping[str, int] | None = None,
) -> Revision:
    """The tags added, removed and respelt. `counts` has how often a corpus uses each spelling."""
    before, after = load(old), load(new)
    renamed = _renaming(before, after)
    same = {feature: feature for feature in after.space.codes}
    joint = _joint_space(before, after, renamed)
    was, now = _within(joint, before, renamed), _within(joint, after, same)
    back = {to: feature for feature, to in renamed.items()}
    hits: dict[Tag, int] = {}
    for text, count in (counts or {}).items():
        tag = joint.in_order(map(renamed.__getitem__, before.find(text) or ())) or joint.in_order(
            after.find(text) or ()
        )
        hits[tag] = hits.get(tag, 0) + count

    def members(tags: Tags) -> Iterator[tuple[Tag, Tag, int]]:
        found = [
            *(tag for tag in hits if tag in tags),
            *islice(tags, limits.COMPARED_TAGS),
        ]
        return (
            (tuple(back.get(feature, feature) for feature in tag), tag, hits.get(tag, 0))
            for tag in dict.fromkeys(found)
        )

    gained, lost = now - was, was - now
    added = [Change("", after.spell(to), _cause(after, to, before, tag, "had"), n) for tag, to, n in members(gained)]
    removed = [Change(before.spell(tag), "", _cause(before, tag, after, to, "has"), n) for tag, to, n in members(lost)]
    respelt = [change for tag, to, n in members(was & now) for change in _respelt(before, tag, after, to, n)]
    n_illegal = sum(count for text, count in (counts or {}).items() if text not in before and text not in after)
    n_tokens = None if counts is None else sum(counts.values())
    return Revision(before, after, renamed, gained.size, lost.size, added, removed, respelt, n_tokens, n_illegal)


def _renaming(old: Tagset, new: Tagset) -> Renaming:
    """A name that is gone counts as renamed if a name that is new has taken its place in the list."""

    def pairs(before: list[str], after: list[str]) -> dict[str, str]:
        swaps = zip(before, after, strict=True) if len(before) == len(after) else ()
        return {gone: come for gone, come in swaps if gone not in after and come not in before}

    attributes, renamed = pairs(list(old.attributes), list(new.attributes)), Renaming()
    for name, attribute in old.attributes.items():
        successor = new.attributes.get(attributes.get(name, name))
        if successor and successor.name != name and successor.values.keys().isdisjoint(attribute.values):
            successor = None
        values = pairs(list(attribute.values), list(successor.values)) if successor else {}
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


def _cause(legal_in: Tagset, tag: Tag, illegal_in: Tagset, counterpart: Tag, verb: str) -> str:
    age = "old" if verb == "had" else "new"
    unknown = [
        f"{name} = {value}" if name in illegal_in.attributes else name
        for name, value in counterpart
        if (name, value) not in illegal_in.space.codes
    ]
    if unknown:
        labels = dict.fromkeys(
            legal_in.statement_of(feature)
            for feature, to in zip(tag, counterpart, strict=True)
            if to not in illegal_in.space.codes
        )
        return f"the {age} spec {verb} no {listing(dict.fromkeys(unknown), 'or')} (see {listing(labels)})"
    for rule in legal_in.of_kind(rules.Exceptions):
        if tag in rule.applies:
            return f"the {age} spec does not list it under {rule.name}"
    found = breaches(illegal_in.space, illegal_in.rules, illegal_in.space.in_order(counterpart))
    return f"in the {age} spec " + ("; ".join(breach.message for breach in found) or "an attribute has only one value")


def _respelt(old: Tagset, tag: Tag, new: Tagset, counterpart: Tag, n_tokens: int) -> Iterator[Change]:
    shared = [name for name, notation in old.notations.items() if notation.stated and name in new.notations]
    for name in [None, *shared]:
        if (before := old.spell(tag, name)) != (after := new.spell(counterpart, name)):
            renames = [f"{a[1]} is now {b[1]}" for a, b in zip(tag, counterpart, strict=True) if a[1] != b[1]]
            reordered = [dict(zip(tag, counterpart, strict=True))[f] for f in old.notation(name).ordered(tag)]
            is_reordered = tuple(reordered) != new.notation(name).ordered(counterpart)
            statement = "the order of the attributes" if is_reordered else "a [notation], a [spelling] or an id"
            yield Change(before, after, listing(renames) or f"{statement} has changed", n_tokens)
            return
