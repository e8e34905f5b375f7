"""Computes the set of legal tags from the rules, without walking the product of the values."""

from collections.abc import Iterable, Sequence

from tagsetc.model.rules import Constraint, Declaration
from tagsetc.model.sets import Tags
from tagsetc.model.space import Space


def declared_set(space: Space, declarations: Sequence[Declaration]) -> Tags:
    """The feature lists that have exactly the attributes which the declarations give them."""
    giving = {name: [rule for rule in declarations if name in rule.attributes] for name in space.attributes}
    licensed = _licensed(space, giving)
    declared = space.everything
    for name, rules in giving.items():
        required = space.any_of(rule.applies for rule in rules if name not in rule.optional)
        required = space.everything if name == space.root.name else required
        has = space.has(name)
        declared &= required.implies(has) & has.implies(licensed[name])
    return declared


def circular(space: Space, declarations: Sequence[Declaration]) -> list[str]:
    """The attributes whose declarations depend, in the end, on a circle of declarations."""
    needs = {
        name: {feature.attribute for rule in declarations if name in rule.attributes for feature in rule.condition}
        for name in space.attributes
        if name != space.root.name
    }
    while settled := [name for name, needed in needs.items() if needed.isdisjoint(needs)]:
        for name in settled:
            del needs[name]
    return list(needs)


def _licensed(space: Space, giving: dict[str, list[Declaration]]) -> dict[str, Tags]:
    """For each attribute, the feature lists that may have it."""
    licensed = {name: space.any_of(rule.applies for rule in rules) for name, rules in giving.items()}
    licensed[space.root.name] = space.everything
    # Attributes that declare each other must not vouch for each other, so theirs grow from nothing.
    grounded = dict.fromkeys(circular(space, [rule for rules in giving.values() for rule in rules]), space.nothing)
    before = None
    while grounded != before:
        before = dict(grounded)
        for name in grounded:
            grounded[name] = space.any_of(
                space.all_of([rule.applies, *(grounded.get(f.attribute, space.everything) for f in rule.condition)])
                for rule in giving[name]
            )
    return licensed | grounded


def narrowed(tags: Tags, constraints: Iterable[Constraint]) -> Tags:
    return tags.space.all_of([tags, *(constraint.allows for constraint in constraints)])


def minimal_conflict(tags: Tags, constraints: Sequence[Constraint]) -> list[Constraint]:
    """Constraints that together rule out all of `tags`, none of which can be spared. All together must."""
    needed: list[Constraint] = []
    candidates = list(constraints)
    while tags:
        rest = tags
        for index, constraint in enumerate(candidates):
            if not (rest := rest & constraint.allows):
                del candidates[index:]
                break
        needed.insert(0, constraint)
        tags &= constraint.allows
    return needed
