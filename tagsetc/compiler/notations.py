"""Compiles `[notation]`, `[order]` and `[spelling]`, and checks that no two tags print alike."""

import re
from collections.abc import Iterator, Sequence
from itertools import zip_longest
from typing import NamedTuple

from tagsetc import limits
from tagsetc.compiler.layers import of_kind
from tagsetc.compiler.names import Resolver
from tagsetc.compiler.partitions import DocFinder
from tagsetc.diagnostics import Diagnostic, Span
from tagsetc.model.attributes import as_condition, formal
from tagsetc.model.notation import Notation
from tagsetc.model.reading import Entry, Form, Layout, Tag
from tagsetc.model.sets import Tags
from tagsetc.model.space import Space
from tagsetc.syntax import nodes
from tagsetc.wording import did_you_mean

_PATTERN = re.compile(r"head(\W+)(?:name(\W+))?value(\W+)(?(2)name\2)value(\W*)")
_PATTERN_HINT = 'write ids, positions, or a pattern such as "head(value,value)" or "head name=value|name=value"'


class _Order(NamedTuple):
    applies: Tags
    attributes: tuple[str | None, ...]
    span: Span


class _Spelling(NamedTuple):
    notation: str
    applies: Tags
    spellings: dict[tuple[str, str], str]


def compile_notations(
    statements: Sequence[nodes.Statement], resolver: Resolver, inventory: Tags, doc_at: DocFinder
) -> dict[str, tuple[Notation, Span]]:
    """Each notation with its place. One that writes ids still lacks them."""
    space, stated = resolver.space, of_kind(statements, "notation")
    names = [statement.label.name or "default" for statement in stated] or ["default"]
    orders = list(_orders(statements, resolver, inventory))
    spellings = [_spelling(statement, names, resolver) for statement in of_kind(statements, "spelling")]
    # The more particular spelling wins: one for a named notation, and then one with a condition.
    spellings.sort(key=lambda spelling: (bool(spelling.notation), spelling.applies != space.everything))
    notations = {}
    for name, statement in zip_longest(names, stated):
        form, has_ids = _form(statement, resolver) if statement else (Form(), False)
        span = statement.label.span if statement else space.root.span
        own = [spelling for spelling in spellings if spelling.notation in ("", name)]
        if not any(attribute.several for attribute in space.attributes.values()):
            form = form._replace(several="")
        if form.width:
            form = form._replace(
                width=max((len(_sequence(space, order)) for order in orders), default=len(_sequence(space, None)))
            )
        layouts = list(_layouts(space, inventory, form, orders, own))
        notation = Notation(name, doc_at(span) if statement else "", space, form, layouts, {} if has_ids else None)
        notations[name] = notation, span
    return notations


def _form(statement: nodes.Statement, resolver: Resolver) -> tuple[Form, bool]:
    assert isinstance(statement.body, nodes.Notation)
    (pattern, span), written = statement.body
    keys = {"ids": [], "positions": ["filler", "padded"]}.get(pattern, ["bare", "several", "alternatives"])
    settings = {key: values[0] for key, values in resolver.settings(written, keys).items()}
    for key, (value, *_) in written:
        if key.text in ("bare", "padded") and value.text not in ("yes", "no"):
            resolver.report("unknown-value", f"'{key.text}' is yes or no", value.span)
        elif key.text in ("filler", "several", "alternatives") and len(value.text) != 1:
            resolver.report("unknown-value", f"'{key.text}' is one character", value.span)
    if pattern == "positions":
        return Form(filler=settings.get("filler") or "-", width=int(settings.get("padded") == "yes")), False
    match = _PATTERN.fullmatch(pattern)
    if not match:
        if pattern != "ids":
            resolver.report("unknown-notation", f"'{pattern}' does not describe a notation", span, _PATTERN_HINT)
        return Form(), pattern == "ids"
    opener, equals, separator, closer = match.groups("")
    bare = settings.get("bare") == "yes" or not closer
    several = settings.get("several", "+" if separator == "," else ",")
    return Form(opener, separator, closer, equals, bare, several, settings.get("alternatives", "")), False


def _orders(statements: Sequence[nodes.Statement], resolver: Resolver, inventory: Tags) -> Iterator[_Order]:
    earlier: list[_Order] = []
    for _, body, span in of_kind(statements, "order"):
        assert isinstance(body, nodes.Order)
        condition = resolver.condition(body.condition)
        listed: list[str | None] = []
        for choice in body.attributes:
            attribute = None if isinstance(choice, nodes.Mark) else resolver.attribute(choice)
            if attribute and attribute.name in listed:
                resolver.report("duplicate-name", f"{attribute.name} is listed twice", choice.span, "remove one")
            listed.append(attribute.name if attribute else None)
        leading = dict.fromkeys(feature.attribute for feature in condition if feature.attribute not in listed)
        order = _Order(resolver.space.meets(condition), (*leading, *listed), span)
        for other in earlier:
            if not resolver.failures and order.applies & other.applies & inventory:
                message = f"some tags already have an order, at {other.span.seen_from(span)}"
                resolver.report("duplicate-order", message, span, "make the two conditions exclude each other")
        earlier.append(order)
        yield order


def _spelling(statement: nodes.Statement, notations: Sequence[str], resolver: Resolver) -> _Spelling:
    label, body, _ = statement
    assert isinstance(body, nodes.Spelling)
    if label.name and label.name not in notations:
        hint = did_you_mean(label.name, notations)
        resolver.report("unknown-notation", f"there is no notation '{label.name}'", label.span, hint)
    applies, attribute = (
        resolver.space.meets(resolver.condition(body.condition)),
        resolver.attribute(body.attribute),
    )
    spellings = {
        (attribute.name, value): spelling.text
        for name, spelling in body.spellings
        if attribute and (value := resolver.value(attribute, name))
    }
    return _Spelling(label.name, applies, spellings)


def _sequence(space: Space, order: _Order | None) -> list[str | None]:
    listed = order.attributes if order else ()
    first = [] if space.root.name in listed else [space.root.name]
    return [*first, *listed, *(name for name in space.attributes if name not in listed and name not in first)]


def _layouts(
    space: Space, inventory: Tags, form: Form, orders: Sequence[_Order], spellings: Sequence[_Spelling]
) -> Iterator[tuple[Tags, Layout]]:
    regions = [space.everything]
    for applies in dict.fromkeys([rule.applies for rule in orders] + [rule.applies for rule in spellings]):
        parts = ((region & applies, region - applies) for region in regions)
        regions = [part for pair in parts for part in pair if part]
    for region in regions:
        order = next((order for order in orders if region & order.applies), None)
        codes = {k: v for rule in spellings if region & rule.applies for k, v in rule.spellings.items()}
        entries = {}
        for position, name in enumerate(_sequence(space, order)):
            for index, value in enumerate(space.attributes[name].values if name else ()):
                feature = (str(name), value)
                shown = str(position) if form.filler else feature[0]
                entries[feature] = Entry((position, index), shown, codes.get(feature, value), *space.codes[feature])
        yield region, Layout((region & inventory).node, entries, len(space.edges))


def notation_problems(notation: Notation, span: Span, inventory: Tags) -> Iterator[Diagnostic]:
    """What would keep a tag from being read back as it was written."""
    if notation.ids is None and (unwritable := list(_unwritable(notation, span))):
        yield from unwritable
    elif (size := inventory.size) <= limits.COMPARED_TAGS:
        yield from _printed_alike(notation, span, inventory)
    elif not _plainly_unambiguous(notation, inventory):
        message = f"not checked whether two tags print alike in the notation '{notation.name}'"
        hint = f"that is done for up to {limits.COMPARED_TAGS:,} tags, and this spec has {size:,}"
        yield Diagnostic("lint-skipped", message, span, hint, "note")


def _used_entries(notation: Notation, layout: Layout) -> dict[tuple[str, str], Entry]:
    used = notation.legal_tags(layout).used_values()
    return {(name, value): layout.entries[name, value] for name, values in used.items() for value in values}


def _unwritable(notation: Notation, span: Span) -> Iterator[Diagnostic]:
    form, reported = notation.form, set()
    marks = [mark for mark in (form.separator, form.several, form.alternatives) if mark]
    for layout in notation.legal_layouts:
        for (name, value), entry in _used_entries(notation, layout).items():
            if form.filler:
                why = "is not one character" * (len(entry.spelling) != 1 or entry.spelling == form.filler)
            else:
                why = next((f"holds the '{mark}'" for mark in marks if mark in entry.spelling and entry.place[0]), "")
            if why and name not in reported:
                reported.add(name)
                message = f"in the notation '{notation.name}', '{entry.spelling}' of {name} {why}"
                hint = f"give it a code, as in [spelling] {name} = {value}: x"
                yield Diagnostic("unwritable-value", message, span, hint)


def _printed_alike(notation: Notation, span: Span, inventory: Tags) -> Iterator[Diagnostic]:
    seen: dict[str, Tag] = {}
    for tag in inventory:
        text = notation.write(tag)
        if (other := seen.setdefault(text, tag)) is not tag:
            both = f"{formal(as_condition(other))} and {formal(as_condition(tag))}"
            message = f"two tags print as '{text}' in the notation '{notation.name}': {both}"
            yield Diagnostic("ambiguous-notation", message, span, "rename a value, or give it a [spelling]")
            return


def _plainly_unambiguous(notation: Notation, inventory: Tags) -> bool:
    """Whether each written value shows its attribute: by a name, by a position, or by its spelling."""
    if len(notation.legal_layouts) > 1 or notation.ids is not None:
        return False
    entries = _used_entries(notation, notation.legal_layouts[0]).values()
    used = notation.space.diagram.used_values(inventory.node)
    fixed = all(values == {0} or 0 not in values for values in used)
    placed = bool(notation.form.equals or notation.form.filler or fixed)
    keys = {(entry.name * placed, entry.spelling) for entry in entries if entry.spelling}
    return len(keys) == len(entries)
