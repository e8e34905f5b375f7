"""Changes an attribute in the text of an XML start tag, and leaves every other character as it is."""

import re
from html import escape

START_TAG = re.compile(r"""<[^\s/>]+(?:\s+[^\s=]+\s*=\s*(?:"[^"]*"|'[^']*'))*(?=\s*/?>)""")
_ATTRIBUTE = re.compile(r"""\s+([^\s=]+)\s*=\s*(?:"([^"]*)"|'([^']*)')""")


def escaped(value: str, quote: str = '"') -> str:
    return escape(value, quote=False).replace(quote, "&quot;" if quote == '"' else "&apos;")


def with_attribute(text: str, name: str, value: str | None, at: int = 0) -> str:
    """`text` with the attribute set, or removed if `value` is None, in the start tag at `at`."""
    tag = START_TAG.match(text, at)
    assert tag is not None
    for match in _ATTRIBUTE.finditer(text, at, tag.end()):
        if match[1] == name:
            if value is None:
                return text[: match.start()] + text[match.end() :]
            start, end = match.span(match.lastindex or 2)
            return text[:start] + escaped(value, text[end]) + text[end:]
    return text if value is None else f'{text[: tag.end()]} {name}="{escaped(value)}"{text[tag.end() :]}'
