"""The data that the tag explorer reads: the compiled set, how features are spelt, and the listed tags."""

import json
from itertools import chain

from tagsetc.emit.exports import description
from tagsetc.inquiry.sentences import plain_name
from tagsetc.site.manual import Manual

_MOST_WORDS = 50_000


def explorer_script(manual: Manual) -> str:
    """A script rather than JSON, because a page that is opened from disk may not fetch a file."""
    tagset, space, notation = manual.tagset, manual.tagset.space, manual.tagset.notation()
    legal = [tagset.inventory.node, *(layout.legal for layout in notation.legal_layouts)]
    numbers, nodes = space.diagram.extract([*legal, *chain(*notation.reader.bars)])
    indices = {tag: index for index, tag in enumerate(manual.spellings)}
    words: dict[str, dict[int, int]] = {
        word: dict.fromkeys((indices[tag] for tag in tags if tag in indices), 0)
        for word, tags in tagset.example_tags.items()
    }
    for word, tags in sorted(manual.usage.tags.items(), key=lambda item: -item[1].total())[:_MOST_WORDS]:
        words[word] = words.get(word, {}) | {indices[tag]: count for tag, count in tags.items() if tag in indices}
    data = {
        "isComplete": manual.is_complete,
        "root": numbers[tagset.inventory.node],
        "nodes": nodes,
        "variables": [[edges[1][0][0], [edge[0][1] for edge in edges[1:]]] for edges in space.edges],
        "attributes": [
            [
                name,
                attribute.gloss,
                attribute.several,
                [[value.name, plain_name(value)] for value in attribute.values.values()],
            ]
            for name, attribute in tagset.attributes.items()
        ],
        "form": notation.form._asdict(),
        "layouts": [[numbers[layout.legal], sorted(layout.entries.values())] for layout in notation.legal_layouts],
        "bars": [[rule.name, *(numbers[tags.node] for tags in rule.bars)] for rule in notation.successions],
        "tags": [
            [
                list(dict.fromkeys(other.write(tag) for other in tagset.notations.values())),
                [code for feature in tag for code in space.codes[feature]],
                manual.tag_url(tag),
                description(tagset, tag),
                ", ".join(manual.usage.shown(tag, 3) or tagset.entry(tag).example_words),
                manual.usage.counts[tag],
            ]
            for tag in indices
        ],
        "words": [[word, list(tags.items())] for word, tags in words.items()],
    }
    return f"window.TAGSET = JSON.parse({json.dumps(json.dumps(data, separators=(',', ':')))});\n"
