"""What a statement does to the inventory, and which statements stand behind a tag."""

from collections.abc import Iterator

from tagsetc.compiler.inventory import narrowed
from tagsetc.model import rules
from tagsetc.model.diagram import step_budget
from tagsetc.model.reading import Tag, accepts
from tagsetc.model.sets import Tags
from tagsetc.model.tagset import Tagset


@step_budget()
def removed_by(tagset: Tagset, rule: rules.Constraint, *, ignoring_tables: bool = False) -> Tags:
    """The tags that would be legal without `rule`."""
    others = [
        other
        for other in tagset.of_kind(rules.Constraint)
        if other is not rule and not (ignoring_tables and isinstance(other, rules.Table))
    ]
    return narrowed(tagset.declared - rule.allows, others) - tagset.inventory


def licensing(tagset: Tagset, tag: Tag) -> list[rules.Rule]:
    """The statements that bear on a legal tag: its exception, or else the rules that apply to it."""
    assignment, present = tagset.space.assignment(tag), dict(tag)
    applying = [
        rule for rule in tagset.rules if rule.applies.accepts(assignment) and not isinstance(rule, rules.Succession)
    ]
    if any(isinstance(rule, rules.Exceptions) for rule in applying):
        return [rule for rule in applying if isinstance(rule, rules.Exceptions | rules.ClosedClass)]
    return [
        rule
        for rule in applying
        if not isinstance(rule, rules.Restriction | rules.Implication) or not present.keys().isdisjoint(rule.about)
    ]


def neighbours(tagset: Tagset, tag: Tag) -> Iterator[Tag]:
    """The legal tags that differ from `tag` in one feature."""
    space, assignment = tagset.space, tagset.space.assignment(tag)
    nodes, node = space.diagram.nodes, tagset.inventory.node
    for variable, own in enumerate(assignment):
        level, children = nodes[node]
        for value in range(len(space.edges[variable])):
            child = children[value] if level == variable else node
            if value != own and child and accepts(nodes, child, assignment):
                yield space.tag([*assignment[:variable], value, *assignment[variable + 1 :]])
        node = children[own] if level == variable else node
