"""The inventory as tables, and the tables that map its spellings onto each other."""

import json
from typing import Any

from tagsetc.common.spreadsheets import tsv
from tagsetc.model.attributes import feature_values
from tagsetc.model.reading import Tag
from tagsetc.model.tagset import Tagset


def feature_object(tagset: Tagset, tag: Tag) -> dict[str, str | list[str]]:
    """A tag as the JSON Schema describes it."""
    values = feature_values(tagset.notation().ordered(tag))
    return {name: own if tagset.attributes[name].several else own[0] for name, own in values.items()}


def tags_tsv(tagset: Tagset) -> str:
    return tsv(
        ["tag", "features", "id"],
        ([tagset.spell(tag), tagset.features(tag), tagset.entry(tag).id] for tag in tagset.tags()),
    )


def tags_json(tagset: Tagset) -> str:
    def record(tag: Tag) -> dict[str, Any]:
        entry = tagset.entry(tag)
        return {
            "tag": tagset.spell(tag),
            "id": entry.id or None,
            "notations": {notation.name: notation.write(tag) for notation in tagset.corpus_notations},
            "features": feature_object(tagset, tag),
            "examples": list(entry.examples),
            "description": entry.doc,
        }

    return "[\n" + ",\n".join(json.dumps(record(tag), ensure_ascii=False) for tag in tagset.tags()) + "\n]\n"


def notations_tsv(tagset: Tagset) -> str:
    notations = tagset.corpus_notations
    rows = (
        [
            tagset.spell(tag),
            tagset.entry(tag).id,
            *(notation.write(tag) for notation in notations[1:]),
            tagset.features(tag),
        ]
        for tag in tagset.tags()
    )
    return tsv(["tag", "id", *(notation.name for notation in notations[1:]), "features"], rows)


def parts_of_speech_tsv(tagset: Tagset) -> str:
    notation = tagset.notation()
    return tsv(["tag", "pos"], ([notation.write(tag), tagset.part_of_speech(tag)] for tag in tagset.tags()))
