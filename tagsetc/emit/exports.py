"""The tagset for other tools: FoLiA, Frog and INCEpTION."""

import json
from collections.abc import Iterable, Iterator
from urllib.parse import quote

from tagsetc.model.attributes import Attribute
from tagsetc.model.reading import Tag
from tagsetc.model.tagset import Tagset


def description(tagset: Tagset, tag: Tag) -> str:
    """A tag in words: the glosses of the values that it shows."""
    entries = tagset.notation().layout(tag).entries
    shown = [feature for feature in tagset.notation().ordered(tag) if entries[feature].spelling]
    return ", ".join(tagset.attributes[name].values[value].plain_name for name, value in shown)


def _subsets(tagset: Tagset) -> Iterator[tuple[Attribute, list[str], list[str]]]:
    """Each attribute that follows a head, with the values that tags have and the heads that have it."""
    notation, heads = tagset.notation(), tagset.head_attributes
    used = [(notation.head_spelling(tags.first()), tags.used_values()) for _, tags in tagset.parts_of_speech]
    for name, values in tagset.inventory.used_values().items():
        if name not in heads:
            yield tagset.attributes[name], values, [head for head, attributes in used if name in attributes]


def frog_subsets(tagset: Tagset) -> str:
    """Frog gives a value the first subset that lists it and that its constraints allow for the head."""
    return "".join(f"{attribute.name.lower()} = {', '.join(values)}\n" for attribute, values, _ in _subsets(tagset))


def frog_constraints(tagset: Tagset) -> str:
    return "".join(f"{attribute.name.lower()} = {', '.join(heads)}\n" for attribute, _, heads in _subsets(tagset))


def inception_tagset(tagset: Tagset) -> str:
    tags = [{"tag_name": tagset.spell(tag), "tag_description": description(tagset, tag)} for tag in tagset.tags()]
    exported = {
        "name": tagset.name,
        "description": tagset.title,
        "language": "",
        "tags": tags,
        "create_tag": False,
    }
    return json.dumps(exported, ensure_ascii=False, indent=1) + "\n"


def folia_set(tagset: Tagset) -> str:
    """A set definition in SKOS, as Turtle: a class for each tag, and a subset for the head and each attribute."""
    classes = [(tagset.spell(tag), description(tagset, tag)) for tag in tagset.tags()]
    heads = [
        (tagset.notation().head_spelling(tags.first()), tagset.attributes[name].values[value].plain_name)
        for (name, value), tags in tagset.parts_of_speech
    ]
    subsets = {"head": ("part of speech", heads)} | {
        attribute.name.lower(): (
            attribute.plain_name,
            [(value, attribute.values[value].plain_name) for value in values],
        )
        for attribute, values, _ in _subsets(tagset)
    }
    # The `folia` library finds a set only by a web address, which it does not visit.
    lines = [
        f"@prefix : <https://example.org/tagsets/{quote(tagset.name)}#> .",
        "@prefix skos: <http://www.w3.org/2004/02/skos/core#> .\n",
        *_collection("set", tagset.name, tagset.title, classes, (f"subset-{number}" for number in range(len(subsets)))),
    ]
    for number, (name, (label, values)) in enumerate(subsets.items()):
        lines += _collection(f"subset-{number}", name, label, values)
    return "\n".join(lines)


def _collection(
    key: str, name: str, label: str, classes: list[tuple[str, str]], subsets: Iterable[str] = ()
) -> Iterator[str]:
    def named(notation: str, text: str) -> str:
        return f"skos:notation {_quoted(notation)} ; skos:prefLabel {_quoted(text)}"

    members = [*(f"{key}-{number}" for number in range(len(classes))), *subsets]
    yield (
        f":{key} a skos:Collection ; {named(name, label)} ;\n"
        f"  skos:member {', '.join(f':{member}' for member in members)} ."
    )
    yield from (f":{member} a skos:Concept ; {named(*one)} ." for member, one in zip(members, classes, strict=False))
    yield ""


def _quoted(text: str) -> str:
    return json.dumps(text, ensure_ascii=False)
