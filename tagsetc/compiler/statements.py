"""Gives each statement that bears on tags its meaning, as a set of feature lists."""

from collections.abc import Sequence
from typing import Any

from tagsetc.compiler import partitions, tables
from tagsetc.compiler.layers import names_in, of_kind
from tagsetc.compiler.names import Resolver
from tagsetc.model import rules
from tagsetc.model.reading import Tag
from tagsetc.model.space import Space
from tagsetc.syntax import nodes

_STRAY = "a stray tag has no features, and is written as it is"


def compile_rule(statement: nodes.Statement, resolver: Resolver, doc_at: partitions.DocFinder) -> rules.Rule | None:
    """The rule that a statement is, or None if it is of another kind."""
    label, body, span = statement
    if label.kind == "stray":
        strays = stray_tags([statement], resolver.space)
        return rules.Exceptions("stray", "", span, doc_at(span), (), resolver.space.exactly(strays), _STRAY, ())
    if label.kind not in ("P", "D", "I", "table", "exception", "words", "lemmas", "after", "before", "feature"):
        return None
    written: nodes.Condition | None = body.condition  # type: ignore[union-attr]
    if written is None and label.kind != "feature":
        return None
    condition = resolver.condition(written or ())
    shared = {"kind": label.kind, "label": label.name, "span": span, "doc": doc_at(span)}
    common: dict[str, Any] = {**shared, "condition": condition, "applies": resolver.space.meets(condition)}
    match body:
        case nodes.Declaration():
            return _declaration(body, resolver, common)
        case nodes.Partition() if label.kind == "feature":
            name = body.attribute.name.text
            return rules.Declaration(**common, attributes=(name,), optional=frozenset([name]))
        case nodes.Succession():
            neighbours = tuple(map(resolver.condition, body.neighbours))
            admits = resolver.space.any_of(map(resolver.space.meets, neighbours))
            return rules.Succession(**common, neighbours=neighbours, admits=admits)
        case nodes.Partition():
            return _restriction(body, resolver, common)
        case nodes.Implication():
            return _implication(body, resolver, common)
        case nodes.Table() if label.kind == "table":
            return tables.compile_table(statement, resolver, doc_at, common)
        case nodes.Table():
            return tables.compile_exceptions(statement, resolver, doc_at, common)
        case nodes.Listing():
            members = tuple(name.text for name in body.names)
            return rules.ClosedClass(**common, field="word" if label.kind == "words" else "lemma", members=members)
    return None


def stray_tags(statements: Sequence[nodes.Statement], space: Space) -> list[Tag]:
    names = (name.text for statement in of_kind(statements, "stray") for name in names_in(statement))
    return [((space.root.name, name),) for name in names if name in space.root.values]


def _declaration(body: nodes.Declaration, resolver: Resolver, common: dict[str, Any]) -> rules.Declaration:
    for feature in body.condition:
        for choice in feature.choices:
            if isinstance(choice, nodes.Mark) and not feature.negated:
                hint = "declare the attribute as optional, with '?', and rule it out with an implication"
                resolver.report("misplaced", "a declaration cannot depend on what a tag lacks", choice.span, hint)
    found = [(attribute.name, free) for name, free in body.attributes if (attribute := resolver.attribute(name))]
    optional = frozenset(name for name, free in found if free) - {name for name, free in found if not free}
    return rules.Declaration(**common, attributes=tuple(dict(found)), optional=optional)


def _restriction(body: nodes.Partition, resolver: Resolver, common: dict[str, Any]) -> rules.Restriction | None:
    attribute = resolver.attribute(body.attribute.name)
    if attribute is None:
        return None
    if body.adds:
        hint = "a partition with a condition lists all the values that it allows, after '='"
        resolver.report("misplaced", "values cannot be added under a condition", body.attribute.name.span, hint)
    names = [term.name for _, term, _ in partitions.walk(body.values)]
    values = tuple(filter(None, resolver.choices(attribute, names)))
    allows = common["applies"].implies(resolver.space.only(attribute.name, values))
    return rules.Restriction(**common, allows=allows, about=(attribute.name,), values=values)


def _implication(body: nodes.Implication, resolver: Resolver, common: dict[str, Any]) -> rules.Implication:
    space = resolver.space
    consequence = resolver.condition(body.consequence)
    # A feature is checked only in tags that have its attribute, unless it speaks of lacking it.
    checks = [
        space.holds(feature) if feature.absent else space.has(feature.attribute).implies(space.holds(feature))
        for feature in consequence
    ]
    about = tuple(dict.fromkeys(feature.attribute for feature in consequence))
    allows = common["applies"].implies(space.all_of(checks))
    return rules.Implication(**common, allows=allows, about=about, consequence=consequence)
