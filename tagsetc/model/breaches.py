"""Says which statements a feature list breaks."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from tagsetc.model.attributes import formal
from tagsetc.model.reading import Tag
from tagsetc.model.rules import Constraint, Declaration, Rule, Table
from tagsetc.model.space import Space
from tagsetc.wording import listing


class Breach(NamedTuple):
    """One thing that is wrong with a tag. `about` has the attributes that would have to change."""

    code: str
    message: str
    rule: Rule | None = None
    about: tuple[str, ...] = ()


def breaches(space: Space, rules: Sequence[Rule], tag: Tag) -> list[Breach]:
    assignment = space.assignment(tag)
    applying = [rule for rule in rules if rule.applies.accepts(assignment)]
    found = list(_attribute_breaches(space, rules, applying, dict(tag)))
    broken = [r for r in applying if isinstance(r, Constraint) and not r.allows.accepts(assignment)]
    # A tag that breaks a rule is in no table either, and saying so adds nothing.
    general = [rule for rule in broken if not isinstance(rule, Table)]
    return found + [broken_rule(rule) for rule in (general if found or general else broken)]


def broken_rule(rule: Constraint) -> Breach:
    if isinstance(rule, Table):
        return Breach("broken-rule", f"it is not listed in {rule.name}, which has all the tags with {rule}", rule)
    return Breach("broken-rule", f"it breaks {rule.name}: {rule}", rule, rule.about)


def _attribute_breaches(
    space: Space, rules: Sequence[Rule], applying: Sequence[Rule], tag: dict[str, str]
) -> Iterator[Breach]:
    givers: dict[str, Declaration | None] = {space.root.name: None}
    required = dict(givers)
    pending = [rule for rule in applying if isinstance(rule, Declaration)]
    while ready := [rule for rule in pending if all(feature.attribute in givers for feature in rule.condition)]:
        for rule in ready:
            pending.remove(rule)
            givers |= dict.fromkeys(rule.attributes, rule)
            required |= {name: rule for name in rule.attributes if name not in rule.optional and name not in required}
    for giver in dict.fromkeys(required.values()):
        if missing := tuple(name for name in required if required[name] is giver and name not in tag):
            why = f"{giver.name} asks for: {giver}" if giver else "every tag has"
            yield Breach("missing-attribute", f"it lacks {listing(missing)}, which {why}", giver, missing)
    for name, value in tag.items():
        if name not in givers:
            others = [rule for rule in rules if isinstance(rule, Declaration) and name in rule.attributes]
            near = max(
                others,
                key=lambda rule: sum(tag.get(f.attribute) in f.values for f in rule.condition),
                default=None,
            )
            why = f"{near.name} gives it only to {formal(near.condition)}" if near else "no declaration gives it"
            yield Breach("extra-attribute", f"'{value}' is extra: this tag has no {name} ({why})", near, (name,))
