"""Proves that every source tag is covered and has a legal target, and finds conflicts and dead rules."""

from collections.abc import Iterator
from itertools import combinations, islice

from tagsetc.common.diagnostics import Diagnostic, Span
from tagsetc.common.wording import counted, listing
from tagsetc.mapping.relation import OTHER, SOURCE, TARGET, WORDS, Relation
from tagsetc.mapping.rules import Correspondence
from tagsetc.model.attributes import formal
from tagsetc.model.breaches import breaches
from tagsetc.model.sets import Tags

_MOST_REPORTED = 20


def prove(relation: Relation, header: Span) -> Iterator[Diagnostic]:
    heads = relation.target.head_attributes
    covered = relation.space.any_of(
        where for name in sorted(heads) for rule, where in relation.deciding[name].items() if _names(rule, name)
    )
    if uncovered := relation.tokens - covered:
        hint = f"add a rule that gives {listing(sorted(heads), 'or')}"
        yield Diagnostic(
            "uncovered", f"no rule gives a part of speech to {_examples(relation, uncovered)}", header, hint
        )
    yield from _conflicts(relation)
    mapped = relation.pairs.project(relation.variables(SOURCE, WORDS))
    yield from _illegal_targets(relation, (relation.tokens & covered) - mapped)


def _names(rule: Correspondence, attribute: str) -> bool:
    return any(feature.attribute == attribute and feature.values for feature in rule.gives)


def _examples(relation: Relation, tokens: Tags) -> str:
    space = relation.space
    first = tokens.first()
    words = [f" with the {name[1:]} '{value}'" for name, value in first if name[0] == WORDS and value != OTHER]
    tags = space.all_of(
        [
            tokens.project(relation.variables(SOURCE)),
            *(~space.has(name) for name in space.attributes if name[0] != SOURCE),
        ]
    )
    some = [relation.source.spell(relation.side_of(SOURCE, tag)) for tag in islice(tags, 1 if words else 3)]
    size = tags.size
    return (f"{counted(size, 'tag')}, such as " if size > len(some) else "") + listing(some) + "".join(words)


def _conflicts(relation: Relation) -> Iterator[Diagnostic]:
    reported = set()
    for name, deciding in relation.deciding.items():
        given = {
            rule: rule.tags or [feature for feature in rule.gives if feature.attribute == name] for rule in deciding
        }
        for first, second in combinations(deciding, 2):
            if given[first] == given[second] or (first, second) in reported or not relation.overlap(first, second):
                continue
            if (both := deciding[first] & deciding[second]).intersects(relation.single):
                both &= relation.single
                reported.add((first, second))
                message = f"{first.name} and {second.name} disagree on {name} for {_examples(relation, both)}"
                hint = (
                    "a rule wins only if it applies to some of the other's tokens and no others; "
                    "add a rule for the overlap"
                )
                yield Diagnostic("conflict", message, second.span, hint)


def _illegal_targets(relation: Relation, tokens: Tags) -> Iterator[Diagnostic]:
    space, target = relation.space, relation.target
    for _ in range(_MOST_REPORTED):
        if not tokens:
            return
        token = (tokens & relation.single or tokens).first()
        fired = [
            (name, rule, where)
            for name, deciding in relation.deciding.items()
            for rule, where in deciding.items()
            if token in where
        ]
        alike = space.all_of([tokens, *(where for _, _, where in fired)])
        features = [
            feature for name, rule, _ in fired for feature in rule.gives if feature.attribute == name and feature.values
        ]
        default = target.space.in_order((feature.attribute, feature.values[0]) for feature in features)
        reasons = [
            breach.message
            for breach in breaches(target.space, target.rules, default)
            if breach.code != "missing-attribute"
        ]
        rules = list(dict.fromkeys(rule for _, rule, _ in fired))
        message = f"{_examples(relation, alike)} would become {formal(features)}, and no tag of {target.name} has that"
        hint = "; ".join([*reasons, f"the features come from {listing(dict.fromkeys(rule.name for rule in rules))}"])
        yield Diagnostic(
            "illegal-target",
            message,
            max(rules, key=lambda rule: (not rule.is_kept, rule.span.start)).span,
            hint,
        )
        tokens -= alike


def dead_rules(relation: Relation, header: Span) -> Iterator[Diagnostic]:
    """Rules of the mapping's own file that never decide anything, or give what no target can have."""
    for rule in (rule for rule in relation.rules if not rule.is_kept and rule.span.source == header.source):
        live = {
            f: where for f in rule.gives if (where := relation.deciding[f.attribute][rule]).intersects(relation.tokens)
        }
        if not relation.conditions[rule].intersects(relation.tokens):
            yield Diagnostic(
                "dead-rule",
                f"{rule.name} can never apply",
                rule.span,
                f"no tag of {relation.source.name} meets its condition",
                "warning",
            )
        elif rule.gives and not live:
            yield Diagnostic(
                "dead-rule",
                f"{rule.name} never decides",
                rule.span,
                "more specific rules cover all its tags",
                "warning",
            )
        for feature, where in live.items() if not rule.tags else ():
            given = relation.space.one_of(TARGET + feature.attribute, relation.values(rule, feature))
            if feature.values and not relation.pairs.intersects(where & given):
                message = f"{rule.name} gives {feature}, which none of its targets in {relation.target.name} can have"
                yield Diagnostic(
                    "illegal-target",
                    message,
                    rule.span,
                    "correct the rule, or the part of speech that these tags get",
                )
