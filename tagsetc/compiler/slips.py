"""Warns of a beginner's slips: text that is allowed, and means something else than it seems to."""

import re
from collections.abc import Iterator
from functools import partial

from tagsetc.compiler.layers import is_bundled
from tagsetc.compiler.partitions import walk
from tagsetc.diagnostics import Diagnostic, Source, Span
from tagsetc.model.rules import Declaration
from tagsetc.model.tagset import Tagset
from tagsetc.syntax import nodes
from tagsetc.syntax.lines import split_lines
from tagsetc.syntax.mistakes import quoting_hint
from tagsetc.syntax.parser import parse_file

_warning = partial(Diagnostic, severity="warning")

# After a comma or an equals sign: a comment that starts like one more value of the list.
_LIKE_A_VALUE = re.compile(r"#[^\s#,]*\s*,|#[^\s#,]*\.$|#\s+'[^']*'\s*[,.]")


def slips(tagset: Tagset) -> list[Diagnostic]:
    """Those in the spec's own file."""
    source = tagset.sources[-1]
    if is_bundled(source):
        return []
    found = [*_cutting_comments(source), *_misplaced_root(tagset)]
    for _, body, _ in parse_file(source).statements:
        if isinstance(body, nodes.Partition):
            found += _glosses_in_brackets(body) if body.condition is None else _ignored_long_names(tagset, body)
    return found


def _cutting_comments(source: Source) -> Iterator[Diagnostic]:
    for line in split_lines(source):
        if not line.code or not line.comment or line.comment.startswith("## "):
            continue
        start = source.text.index("#", line.end)
        is_attached = start == line.end and re.search(r"[\w-]$", line.code)
        if is_attached or (line.code.endswith((",", "=", "|")) and _LIKE_A_VALUE.match(line.comment)):
            name = re.findall(r"[\w-]*$", line.code)[0] + re.findall(r"#[^\s,.]*", line.comment)[0]
            hint = f'if it belongs to a name, quote that: "{name}"; if it is a comment, put a space on both sides'
            message = "'#' starts a comment, so the rest of this line is not read"
            yield _warning("cut-short", message, Span(source, start, start + len(line.comment)), hint)


def _glosses_in_brackets(partition: nodes.Partition) -> Iterator[Diagnostic]:
    """A finer value that is alone in its brackets, spells out the one before them, and is used nowhere else."""
    pairs = [
        (value.term, value.children[0].term)
        for value in partition.values
        if len(value.children) == 1 and not value.children[0].children
    ]
    pairs = [(code, inner) for code, inner in pairs if not (code.gloss or inner.gloss) and _is_unique(inner.name)]
    are_all_alike = len(pairs) == len(partition.values) > 1
    for code, inner in pairs:
        short, long = code.name.text, inner.name.text
        if are_all_alike or _abbreviates(short, long) or (not short.islower() and long[1:].islower()):
            message = f"brackets make '{long}' a value of its own, finer than '{short}'"
            hint = f"if it is a gloss, write {short} '{long}'; if it is a value, give it a gloss"
            yield _warning("gloss-in-brackets", message, inner.name.span, hint)
            return


def _is_unique(name: nodes.Name) -> bool:
    code = "\n".join(line.code for line in split_lines(name.span.source))
    return len(re.findall(rf"(?<![\w-]){re.escape(name.text)}(?![\w-])", code)) == 1


def _abbreviates(short: str, long: str) -> bool:
    letters = ".*".join(map(re.escape, short))
    return len(long) > len(short) + 1 and bool(re.match(letters, long, re.IGNORECASE))


def _ignored_long_names(tagset: Tagset, restriction: nodes.Partition) -> Iterator[Diagnostic]:
    attribute = tagset.space.attribute_names.get(restriction.attribute.name.text)
    for _, (name, long_name, _), _ in walk(restriction.values):
        value = attribute.value_names.get(name.text) if attribute else None
        if value and long_name and long_name.text != value.long_name:
            message = f"this allows '{name.text}', and '{long_name.text}' is not read"
            yield _warning("slash", message, long_name.span, quoting_hint(f"{name.text}/{long_name.text}"))


def _misplaced_root(tagset: Tagset) -> Iterator[Diagnostic]:
    """Declarations start from the root. One that starts from an attribute which nothing declares was meant to."""
    declarations, root = tagset.of_kind(Declaration), tagset.space.root
    declared = {name for rule in declarations for name in rule.attributes}
    tested = [feature.attribute for rule in declarations for feature in rule.condition]
    meant = [name for name in tested if name not in declared and name != root.name]
    if meant and root.span.source == tagset.sources[-1] and (root.name in declared or root.name not in tested):
        message = f"{root.name} is the root of every tag, because its partition is the first"
        hint = f"the declarations start from {meant[0]}; move the partition of {meant[0]} to the top"
        yield _warning("misplaced-root", message, root.span, hint)
