"""Warns of a beginner's slips: text that is allowed, and means something else than it seems to."""

import re
from collections.abc import Collection, Iterator
from functools import partial

from tagsetc.common.diagnostics import Diagnostic, Source, Span
from tagsetc.common.wording import listing
from tagsetc.compiler.layers import is_bundled
from tagsetc.compiler.partitions import walk
from tagsetc.model.rules import Declaration
from tagsetc.model.tagset import Tagset
from tagsetc.syntax import nodes
from tagsetc.syntax.lines import split_lines
from tagsetc.syntax.parser import parse_file
from tagsetc.syntax.quoting import quoting_hint

_warning = partial(Diagnostic, severity="warning")

# After a comma or an equals sign: a comment that starts like one more value of the list.
_LIKE_A_VALUE = re.compile(r"#[^\s#,]*\s*,|#[^\s#,]*\.$|#\s+'[^']*'\s*[,.]")


def slips(tagset: Tagset) -> list[Diagnostic]:
    """Those in the spec's own file."""
    source = tagset.sources[-1]
    if is_bundled(source):
        return []
    found = [*_cutting_comments(source), *_misplaced_root(tagset)]
    for _, body, span in parse_file(source).statements:
        if isinstance(body, nodes.Partition) and body.condition is not None:
            found += _ignored_long_names(tagset, body)
        elif isinstance(body, nodes.Partition) and any(value.children or value.term.long_name for value in body.values):
            used = _names_outside(span)
            found += [*_glosses_in_brackets(body, used), *_short_long_names(body, used)]
    return found


def _cutting_comments(source: Source) -> Iterator[Diagnostic]:
    for line in split_lines(source):
        if not line.comment or line.comment.startswith("## ") or not (line.code or re.match(r"#\s*,", line.comment)):
            continue
        start = source.text.index("#", line.end)
        is_attached = start == line.end and re.search(r"[\w-]$", line.code)
        if is_attached or not line.code or (line.code.endswith((",", "=", "|")) and _LIKE_A_VALUE.match(line.comment)):
            name = re.findall(r"[\w-]*$", line.code)[0] + re.findall(r"#[^\s,.]*", line.comment)[0]
            hint = f'if it belongs to a name, quote that: "{name}"; start a comment with a space and a word'
            message = "'#' starts a comment, so the rest of this line is not read"
            yield _warning("cut-short", message, Span(source, start, start + len(line.comment)), hint)


def _glosses_in_brackets(partition: nodes.Partition, used: Collection[str]) -> Iterator[Diagnostic]:
    """Finer values that no other statement uses, and that spell out the value before them, or are words beside a
    code, or are alone in their brackets more than once."""
    suspects = [
        value
        for value in partition.values
        if value.children and not value.term.gloss
        if not any(child.children or child.term.gloss or child.term.name.text in used for child in value.children)
    ]
    n_alone = sum(len(value.children) == 1 for value in suspects)
    for value in suspects:
        code, words = value.term.name.text, [child.term.name.text for child in value.children]
        is_spelt_out = len(words) == 1 and (n_alone > 1 or _abbreviates(code, words[0]))
        if is_spelt_out or (code.isupper() and all(word[1:].islower() for word in words)):
            message = f"brackets make {listing(map(repr, words))} finer than '{code}', and tags of their own"
            hint = f"if it is a gloss, write {code} '{', '.join(words)}'; if it is meant so, give '{code}' a gloss"
            yield _warning("gloss-in-brackets", message, value.children[0].term.name.span, hint)
            return


def _short_long_names(partition: nodes.Partition, used: Collection[str]) -> Iterator[Diagnostic]:
    for _, (name, long_name, gloss), _ in walk(partition.values):
        if long_name and not gloss and long_name.text not in used and len(long_name.text) <= len(name.text) + 1:
            message = f"'{long_name.text}' is only another name for '{name.text}', which no tag shows"
            yield _warning("slash", message, long_name.span, quoting_hint(f"{name.text}/{long_name.text}"))


def _names_outside(span: Span) -> set[str]:
    lines = split_lines(span.source)
    return {
        name for line in lines if not span.start <= line.end <= span.end for name in re.findall(r"[\w-]+", line.code)
    }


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
