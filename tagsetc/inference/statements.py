"""Writes the statements of a draft."""

import re
from collections.abc import Iterable, Iterator, Mapping, Sequence

from tagsetc.common.wording import printable
from tagsetc.inference.analysis import Value
from tagsetc.model.attributes import Condition, Feature, formal
from tagsetc.syntax.quoting import quote, written

_WIDTH = 110


def wrapped(start: str, items: Iterable[str], end: str = "", indent: str = "") -> Iterator[str]:
    """The items with commas between them, on as many lines as they need."""
    *others, last = items
    line = start
    for item in [*(f"{item}," for item in others), last + end]:
        if line != start and len(line) + len(item) > _WIDTH:
            yield line.rstrip()
            line = indent
        line += f"{item} "
    yield line.rstrip()


def _example(word: str) -> str:
    return "*" + re.sub(r"([\\`*_\[\]<&])", r"\\\1", printable(word)) + "*"


def partition(start: str, values: Mapping[str, Value], *, is_compact: bool) -> Iterator[str]:
    """Each value has its example on its line; or, where that would take too many, all stand in the description."""
    terms = [
        " ".join([written(name), quote(gloss, "'")]) if gloss else written(name) for name, (gloss, _) in values.items()
    ]
    words = {name: _example(word) for name, (_, word) in values.items() if word}
    if is_compact or not words:
        yield from wrapped("## ", (f"{word} ({name})" for name, word in words.items()), ".", "## ") if words else ()
        yield from wrapped(f"{start} ", terms, ".")
        return
    lines = [f"{term}{',' if number < len(terms) else '.'}" for number, term in enumerate(terms, 1)]
    lines = [f"{line}  ## {words[name]}" if name in words else line for line, name in zip(lines, values, strict=True)]
    yield from [f"{start} {lines[0].replace('  ## ', '  ## As in ')}"] if len(lines) == 1 else [start, *lines]


def shared(label: str, rules: Iterable[tuple[Condition, Sequence[str]]], pattern: str) -> Iterator[str]:
    """Each rule is a condition and the items on its right, which go into `pattern`. Rules that differ only in their
    part of speech become one."""
    heads: dict[tuple[str, Condition, tuple[str, ...]], list[str]] = {}
    for (head, *others), items in rules:
        heads.setdefault((head.attribute, tuple(others), tuple(items)), []).extend(head.values)
    before, after = pattern.split("…")
    for (root, rest, right), values in heads.items():
        yield from wrapped(f"[{label}] {formal([Feature(root, tuple(values)), *rest])} ⇒ {before}", right, after)
