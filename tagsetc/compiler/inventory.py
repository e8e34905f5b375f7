"""Computes the set of legal tags from the rules, without walking the product of the values."""

from collections.abc import Iterable, Sequence

from tagsetc.model.diagram import EVERYTHING, NOTHING, Diagram, Node
from tagsetc.model.rules import Constraint, Declaration
from tagsetc.model.space import Space


def declared_set(space: Space, declarations: Sequence[Declaration]) -> Node:
    """The feature lists that have exactly the attributes which the declarations give them."""
    diagram = space.diagram
    giving = {name: [rule for rule in declarations if name in rule.attributes] for name in space.attributes}
    licensed = _licensed(space, giving)
    node = EVERYTHING
    for name, rules in giving.items():
        required = diagram.any_of(rule.applies for rule in rules if name not in rule.optional)
        required = EVERYTHING if name == space.root.name else required
        has = space.has(name)
        node = diagram.both(node, diagram.both(diagram.implies(required, has), diagram.implies(has, licensed[name])))
    return node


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


def _licensed(space: Space, giving: dict[str, list[Declaration]]) -> dict[str, Node]:
    """For each attribute, the feature lists that may have it."""
    diagram = space.diagram
    licensed = {name: diagram.any_of(rule.applies for rule in rules) for name, rules in giving.items()}
    licensed[space.root.name] = EVERYTHING
    # Attributes that declare each other must not vouch for each other, so theirs grow from nothing.
    grounded = dict.fromkeys(circular(space, [rule for rules in giving.values() for rule in rules]), NOTHING)
    before = None
    while grounded != before:
        before = dict(grounded)
        for name in grounded:
            grounded[name] = diagram.any_of(
                diagram.all_of([rule.applies, *(grounded.get(f.attribute, EVERYTHING) for f in rule.condition)])
                for rule in giving[name]
            )
    return licensed | grounded


def narrowed(diagram: Diagram, node: Node, constraints: Iterable[Constraint]) -> Node:
    return diagram.all_of([node, *(constraint.allows for constraint in constraints)])


def minimal_conflict(diagram: Diagram, node: Node, constraints: Sequence[Constraint]) -> list[Constraint]:
    """Constraints that together rule out all of `node`, none of which can be spared. All together must."""
    needed: list[Constraint] = []
    candidates = list(constraints)
    while node:
        rest = node
        for index, constraint in enumerate(candidates):
            if not (rest := diagram.both(rest, constraint.allows)):
                del candidates[index:]
                break
        needed.insert(0, constraint)
        node = diagram.both(node, constraint.allows)
    return needed
