"""The data that the tag explorer reads: the tagset, and its listed tags and words."""

import json
from collections.abc import Sequence

from tagsetc.common.wording import printable
from tagsetc.emit.exports import description
from tagsetc.site.guides import Guide
from tagsetc.site.manual import Manual
from tagsetc.site.verdicts import codes, verdict_data

_MOST_WORDS = 50_000
_MOST_QUOTED = 5_000


def explorer_script(manual: Manual, guides: Sequence[Guide]) -> str:
    """A script rather than JSON, because a page that is opened from disk may not fetch a file."""
    tagset = manual.tagset
    indices = {tag: index for index, tag in enumerate(manual.spellings)}
    words: dict[str, dict[int, int]] = {
        word: dict.fromkeys((indices[tag] for tag in tags if tag in indices), 0)
        for word, tags in tagset.example_tags.items()
    }
    commonest = sorted(manual.usage.tags.items(), key=lambda item: -item[1].total())
    quoted = {word for word, _ in commonest[:_MOST_QUOTED]}
    for word, tags in commonest[:_MOST_WORDS]:
        words[word] = words.get(word, {}) | {indices[tag]: count for tag, count in tags.items() if tag in indices}
    data = {
        "isComplete": manual.is_complete,
        "tagset": verdict_data(manual),
        "tags": [
            [
                list(dict.fromkeys(other.write(tag) for other in tagset.notations.values())),
                codes(tagset.space, tag),
                manual.tag_url(tag),
                description(tagset, tag),
                ", ".join(manual.usage.shown(tag, 3) or tagset.entry(tag).example_words),
                manual.usage.counts[tag],
            ]
            for tag in indices
        ],
        "sentences": [
            [word, indices[tag], *(printable(text) for text in (place.before, place.word, place.after))]
            for tag, word in manual.usage.rows
            if word in quoted and tag in indices and (place := manual.usage.example(tag, word))
        ],
        "guides": [[f"{guide.name}.html", guide.title, guide.body.striptags()] for guide in guides],
        "words": [[word, list(tags.items())] for word, tags in words.items()],
    }
    return f"window.TAGSET = JSON.parse({json.dumps(json.dumps(data, separators=(',', ':')))});\n"
