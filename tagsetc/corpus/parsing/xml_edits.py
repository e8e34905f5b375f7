"""Changes to the text of XML that leave every other character as it is."""

import re
from collections.abc import Sequence
from html import escape
from typing import NamedTuple

import numpy as np

from tagsetc.corpus.columns import intern
from tagsetc.corpus.edits import Patch, Splicer
from tagsetc.corpus.tokens import one_line

_OPENING = r"""<[^\s/>]+(?:\s+[^\s=]+\s*=\s*(?:"[^"]*"|'[^']*'))*"""
_UP_TO_CLOSING = re.compile(_OPENING, re.ASCII)
_START_TAG = re.compile(rf"{_OPENING}\s*/?>".encode())
_ATTRIBUTE = re.compile(r"""\s+([^\s=]+)\s*=\s*(?:"([^"]*)"|'([^']*)')""", re.ASCII)
_SPACE = " \t\r\n"
NAME = re.compile(r"[^\W\d][\w.:-]*")


class Edit(NamedTuple):
    """The text that replaces some bytes."""

    start: int
    end: int
    text: str


def patch_of(edits: Sequence[Edit]) -> Patch:
    starts, ends = np.array([edit[:2] for edit in edits], np.int64).reshape(-1, 2).T
    return Patch(starts, ends, intern(edit.text.encode() for edit in edits))


def attribute_names(data: bytes, elements: Sequence[str]) -> list[str]:
    """Those that some elements have in the start of a file."""
    tags = (match[0].decode(errors="replace") for match in _START_TAG.finditer(data))
    own = (tag for tag in tags if re.split(r"[\s/>]", tag[1:], maxsplit=1)[0].rpartition(":")[2] in elements)
    return list(dict.fromkeys(match[1] for tag in own for match in _ATTRIBUTE.finditer(tag)))


def edited(data: bytes, edits: Sequence[Edit]) -> bytes:
    return Splicer(data, len(data), lambda _: [patch_of(edits)]).edited(())


def start_tag_end(data: bytes, at: int) -> int | None:
    return match.end() if (match := _START_TAG.match(data, at)) else None


def _escaped(value: str, quote: str = '"') -> str:
    return escape(one_line(value), quote=False).replace(quote, "&quot;" if quote == '"' else "&apos;")


def with_attribute(text: str, name: str, value: str | None) -> str:
    """`text` with the attribute set in its first tag, or removed if `value` is None."""
    tag = _UP_TO_CLOSING.match(text)
    assert tag is not None
    for match in _ATTRIBUTE.finditer(text, 0, tag.end()):
        if match[1] == name:
            if value is None:
                return text[: match.start()] + text[match.end() :]
            start, end = match.span(match.lastindex or 2)
            return text[:start] + _escaped(value, text[end]) + text[end:]
    return text if value is None else f'{text[: tag.end()]} {name}="{_escaped(value)}"{text[tag.end() :]}'


def element(name: str, attributes: dict[str, str | None], children: Sequence[str] = ()) -> str:
    """An element with those of the attributes that have a value."""
    start = name + "".join(f' {key}="{_escaped(value)}"' for key, value in attributes.items() if value)
    return f"<{start}>{''.join(children)}</{name}>" if children else f"<{start}/>"


def appended(data: bytes, start_tag: Edit, end: int, children: Sequence[str]) -> Edit:
    """Adds children to the element that has `start_tag`, and its end tag at `end`, indented as its first child is."""
    if start_tag.text.endswith("/>"):
        name = re.split(r"[\s/]", start_tag.text[1:], maxsplit=1)[0]
        return Edit(start_tag.end - 2, start_tag.end, f">{''.join(children)}</{name}>")
    content = data[start_tag.end : end]
    indent = content[: len(content) - len(content.lstrip(_SPACE.encode()))].decode()
    at = start_tag.end + len(content.rstrip(_SPACE.encode()))
    return Edit(at, at, "".join(indent + child for child in children))
