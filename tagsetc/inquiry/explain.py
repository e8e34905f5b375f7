"""Explains a tag, the start of a tag, a statement or an attribute."""

import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import islice

from tagsetc.common.wording import counted, listing, table_lines
from tagsetc.compiler.driver import Spec, load
from tagsetc.compiler.names import resolve_query
from tagsetc.inquiry.effects import licensing, removed_by
from tagsetc.inquiry.sentences import sentence
from tagsetc.model import rules
from tagsetc.model.attributes import Attribute, Named
from tagsetc.model.breaches import Diagnosis
from tagsetc.model.composites import Annotation
from tagsetc.model.diagnosis import diagnose
from tagsetc.model.reading import Tag
from tagsetc.model.sets import Tags
from tagsetc.model.tagset import Tagset

_SHOWN_TAGS = 40
_UNFINISHED = re.compile(r"\s*(\.\.\.|…)\W?$")


@dataclass(frozen=True)
class Explanation:
    """`text` is for people. For a tag that is not legal, `diagnosis` has the same facts for programs."""

    text: str
    diagnosis: Diagnosis | None = None


def explain(spec: Spec, subject: str) -> Explanation:
    """Explain a tag in any notation, an id, a label, an attribute, a `<condition>` or an unfinished tag."""
    tagset = load(spec)
    subject = subject.strip()
    if annotation := tagset.judge(subject):
        blocks = [_composite_lines(tagset, subject, annotation), *(_tag_lines(tagset, tag) for tag in annotation.tags)]
        return Explanation("\n\n".join(filter(None, map("\n".join, blocks))))
    if lines := _statement_lines(tagset, subject.removeprefix("[").removesuffix("]")):
        return Explanation("\n".join(lines))
    if re.fullmatch(r"[<⟨].*[=≠].*[>⟩]", subject):
        return Explanation("\n".join(_following(tagset, resolve_query(tagset.space, subject), ())))
    return _explain_illegal(tagset, subject)


def _explain_illegal(tagset: Tagset, subject: str) -> Explanation:
    diagnosis = diagnose(tagset, _UNFINISHED.sub("", subject))
    codes = {breach.code for breach in diagnosis.breaches}
    if diagnosis.repair and codes == {"spacing"}:
        return explain(tagset, diagnosis.repair)
    space = tagset.space
    begun = space.all_of(map(space.having, diagnosis.features))
    can_go_on = diagnosis.features and begun & tagset.inventory
    following = []
    if can_go_on and codes <= {"missing-attribute", "notation", "broken-rule"} and not diagnosis.repair:
        following = list(_following(tagset, begun, diagnosis.features))
    forms = [notation.form for notation in tagset.corpus_notations]
    is_open = any(
        (form.separator and subject.endswith(form.separator))
        or (form.closer and form.opener in subject and form.closer not in subject)
        for form in forms
    )
    if following and (is_open or _UNFINISHED.search(subject)):
        return Explanation("\n".join([f"{subject} is the start of a tag of {tagset.name}.", "", *following]))
    lines = [
        f"{subject} is not a tag of {tagset.name}:",
        *(f"  - {breach.message}" for breach in diagnosis.breaches),
    ]
    docs = [rule for rule in diagnosis.rules if rule.doc]
    lines += [""] * bool(docs) + [f"{rule.name}: {' '.join(rule.doc.split())}" for rule in docs]
    if diagnosis.suggestions:
        lines += ["", "Nearest legal tags:", *(f"  {suggestion}" for suggestion in diagnosis.suggestions)]
    return Explanation("\n".join([*lines, "", *following] if following else lines), diagnosis)


def _described(item: Named) -> str:
    return " ".join(filter(None, [item.long_name, item.gloss and f"'{item.gloss}'"]))


def _composite_lines(tagset: Tagset, subject: str, annotation: Annotation) -> Iterator[str]:
    if annotation.simple:
        return
    yield f"{subject} is legal in {tagset.name}."
    if annotation.ditto:
        yield f"It marks word {annotation.ditto[1]} of {annotation.ditto[0]} that have one tag together."
    if len(annotation.alternatives) > 1:
        yield f"It leaves {len(annotation.alternatives)} alternatives open:"
    for parts in annotation.alternatives:
        spelt = list(map(tagset.spell, parts))
        if len(annotation.alternatives) > 1:
            yield f"  {', then '.join(spelt)}"
        elif len(parts) > 1:
            yield f"It is one word of {len(parts)} parts:"
            yield from (f"  {number}. {text}" for number, text in enumerate(spelt, 1))


def _tag_lines(tagset: Tagset, tag: Tag) -> Iterator[str]:
    entry = tagset.entry(tag)
    yield f"{tagset.spell(tag)} is a tag of {tagset.name}."
    if entry.doc:
        yield entry.doc
    yield ""
    attributes = [(tagset.attributes[name], value) for name, value in tagset.notation().ordered(tag)]
    yield from table_lines(
        (f"  {attribute.name} = {value}", attribute.gloss, _described(attribute.values[value]))
        for attribute, value in attributes
    )
    facts = [(f"  {name}:", notation.write(tag)) for name, notation in tagset.notations.items() if notation.stated]
    facts += [("  id:", entry.id), ("  examples:", "; ".join(entry.examples))]
    yield ""
    yield from table_lines(fact for fact in facts if fact[1])
    if statements := licensing(tagset, tag):
        yield "\nLicensed by:"
        yield from table_lines((f"  {rule.name}", str(rule)) for rule in statements)


def _statement_lines(tagset: Tagset, label: str) -> list[str]:
    for rule in tagset.rules:
        if label and label in (rule.label, rule.name):
            return list(_rule_lines(tagset, rule))
    heads = {tagset.notation().head_spelling(tags.first()) for _, tags in tagset.parts_of_speech}
    for attribute in tagset.attributes.values():
        if label and label in (attribute.label, attribute.name, attribute.long_name) and label not in heads:
            return list(_attribute_lines(tagset, attribute))
    return []


def _rule_lines(tagset: Tagset, rule: rules.Rule) -> Iterator[str]:
    yield f"{rule.name}: {rule}"
    yield from filter(None, [sentence(tagset, rule), rule.doc, f"({rule.span.source.path}:{rule.span.line})\n"])
    if not isinstance(rule, rules.Constraint):
        verb = "adds" if isinstance(rule, rules.Exceptions) else "applies to"
        yield from _tag_list(tagset, f"It {verb}", rule.applies & tagset.inventory)
    elif removed := removed_by(tagset, rule):
        yield from _tag_list(tagset, "It removes", removed)
    elif removed := removed_by(tagset, rule, ignoring_tables=True):
        yield from _tag_list(
            tagset, "It removes nothing that a table lists. Without the tables it would remove", removed
        )
    else:
        yield "It removes no tag that the other statements allow."


def _tag_list(tagset: Tagset, start: str, tags: Tags) -> Iterator[str]:
    size = tags.size
    yield f"{start} {counted(size, 'tag')}:"
    yield from (f"  {tagset.spell(tag)}" for tag in islice(tags, _SHOWN_TAGS))
    if size > _SHOWN_TAGS:
        yield f"  and {size - _SHOWN_TAGS:,} more"


def _attribute_lines(tagset: Tagset, attribute: Attribute) -> Iterator[str]:
    yield from filter(None, [f"{attribute.name} {_described(attribute)}".strip(), attribute.doc])
    yield ""
    yield from table_lines(
        (
            f"{'  ' * depth}{value.name}",
            _described(value),
            counted(tagset.count_with(attribute.name, value.name), "tag"),
        )
        for value, depth in attribute.outline()
    )
    if givers := [rule.name for rule in tagset.of_kind(rules.Declaration) if attribute.name in rule.attributes]:
        yield f"\nDeclared by {listing(givers, most=30)}."


def _following(tagset: Tagset, begun: Tags, given: Sequence[tuple[str, str]]) -> Iterable[str]:
    space = tagset.space
    tags = begun & tagset.inventory
    if not tags:
        return ["No tag fits."]
    used = tags.used_values()
    entries = tagset.notation().layout(tags.first()).entries
    rows = [
        (
            f"  {name}",
            ", ".join(values),
            "" if tags <= space.has(name) else "(not in all of these tags)",
        )
        for name, values in sorted(used.items(), key=lambda item: entries[item[0], item[1][0]])
        if name not in dict(given)
    ]
    return ["What can follow:", *table_lines(rows), "", *_tag_list(tagset, "That leaves", tags)]
