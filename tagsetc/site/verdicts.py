"""What the explorer needs to judge a text as `validate` does: the compiled sets, the rules and the notations."""

from collections.abc import Iterator
from typing import Any

from tagsetc.inquiry.sentences import sentence
from tagsetc.model.attributes import formal
from tagsetc.model.breaches import broken_rule
from tagsetc.model.misspellings import code_hint, head_spellings, unwritten
from tagsetc.model.notation import Notation
from tagsetc.model.reading import Layout, Tag
from tagsetc.model.rules import Constraint, Declaration, Rule, Succession, Table
from tagsetc.model.sets import Tags
from tagsetc.model.space import Space
from tagsetc.model.tagset import Tagset
from tagsetc.site.manual import Manual

Data = dict[str, Any]


def codes(space: Space, tag: Tag) -> list[int]:
    return [code for feature in tag for code in space.codes[feature]]


def verdict_data(manual: Manual) -> Data:
    tagset, space = manual.tagset, manual.tagset.space
    data = {
        "inventory": tagset.inventory,
        "variables": [[edges[1][0][0], [edge[0][1] for edge in edges[1:]]] for edges in space.edges],
        "attributes": list(_attributes(space)),
        "rules": [_rule(manual, rule) for rule in tagset.rules],
        "notations": [_notation(manual, notation) for notation in tagset.notations.values()],
    }
    numbers, nodes = space.diagram.extract([tags.node for tags in _sets(data)])

    def numbered(value: Any) -> Any:
        if isinstance(value, dict):
            return {key: numbered(one) for key, one in value.items()}
        if isinstance(value, list):
            return list(map(numbered, value))
        return numbers[value.node] if isinstance(value, Tags) else value

    return {**numbered(data), "nodes": nodes}


def _sets(value: Any) -> Iterator[Tags]:
    if isinstance(value, Tags):
        yield value
    elif isinstance(value, dict | list):
        for one in value.values() if isinstance(value, dict) else value:
            yield from _sets(one)


def _attributes(space: Space) -> Iterator[Data]:
    for name, attribute in space.attributes.items():
        values = [
            {
                "name": own,
                "meaning": value.plain_name,
                "quoted": value.glossed(f"'{own}'"),
                "code": space.codes[name, own],
            }
            for own, value in attribute.values.items()
        ]
        yield {
            "name": name,
            "gloss": attribute.gloss,
            "named": attribute.glossed(name),
            "several": attribute.several,
            "values": values,
        }


def _rule(manual: Manual, rule: Rule) -> Data:
    data: Data = {"name": rule.name, "label": rule.label, "url": manual.rule_url(rule), "applies": rule.applies}
    if isinstance(rule, Declaration):
        data |= {"gives": rule.attributes, "optional": sorted(rule.optional)}
        data |= {"condition": rule.condition, "formal": formal(rule.condition, manual.tagset.attributes)}
    elif isinstance(rule, Constraint):
        breach = broken_rule(rule)
        data |= {
            "allows": rule.allows,
            "breach": breach.message,
            "about": breach.about,
            "isTable": isinstance(rule, Table),
        }
    elif isinstance(rule, Succession):
        data |= {"firsts": rule.bars[0], "seconds": rule.bars[1]}
    return data | {"glossed": rule.glossed, "sentence": sentence(manual.tagset, rule)}


def _notation(manual: Manual, notation: Notation) -> Data:
    tagset, form = manual.tagset, notation.form
    ids = [(name, codes(tagset.space, tag)) for name, tag in notation.by_id.items()]
    return {
        "name": notation.name,
        "form": form._asdict(),
        "isStated": notation.stated,
        "hasBrackets": form.has_brackets,
        "innerMarks": list(filter(form.uses, "+|-")),
        "ids": None if notation.ids is None else ids,
        "heads": head_spellings(tagset, notation),
        "successions": [_rule(manual, rule) for rule in notation.successions],
        "layouts": [{"region": region, **_layout(tagset, notation, layout)} for region, layout in notation.layouts],
    }


def _layout(tagset: Tagset, notation: Notation, layout: Layout) -> Data:
    space, legal = tagset.space, notation.legal_tags(layout)
    parts = {
        "{},{}".format(*space.codes[head]): {
            "tags": tags,
            "regular": tags & tagset.declared,
            "unwritten": [space.codes[feature] for feature in unwritten(tags.first(), layout)],
        }
        for head, members in tagset.parts_of_speech
        if (tags := members & legal)
    }
    hints = {name: code_hint(space, name, layout) for name in space.attributes if notation.form.filler}
    return {"legal": legal, "entries": sorted(layout.entries.values()), "parts": parts, "codeHints": hints}
