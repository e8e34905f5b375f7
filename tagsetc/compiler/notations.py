"""Compiles `[notation]`, `[order]` and `[spelling]`."""

import re
from collections.abc import Collection, Iterator, Sequence
from typing import NamedTuple

from tagsetc.common.diagnostics import Span
from tagsetc.common.wording import did_you_mean
from tagsetc.compiler.layers import of_kind
from tagsetc.compiler.names import Resolver
from tagsetc.compiler.partitions import DocFinder
from tagsetc.compiler.statements import stray_tags
from tagsetc.model.notation import Notation
from tagsetc.model.reading import Entry, Form, Layout, Tag
from tagsetc.model.rules import Succession
from tagsetc.model.sets import Tags
from tagsetc.model.space import Space
from tagsetc.syntax import nodes

_PATTERN = re.compile(r"head([\W_]+)(?:name([\W_]+))?value([\W_]+)(?(2)name\2)value([\W_]*)")
_PATTERN_HINT = 'write plain, ids, positions, or a pattern such as "head(value,value)" or "head name=value|name=value"'
PLAIN = Form("", "", "", bare=True, several="")
_OWN_SETTINGS = {"ids": [], "plain": [], "positions": ["filler", "padded", "bare"]}
_PATTERN_SETTINGS = ["bare", "several", "alternatives", "sorted"]
_COMPOSITE_SETTINGS = ["sequence", "either", "ditto"]


class Order(NamedTuple):
    """`notation` is '' for all."""

    notation: str
    applies: Tags
    attributes: tuple[str | None, ...]
    span: Span


class Spelling(NamedTuple):
    """The code of one feature. `notation` is '' for all."""

    notation: str
    applies: Tags
    feature: tuple[str, str]
    code: str
    span: Span


def compile_notations(
    statements: Sequence[nodes.Statement], resolver: Resolver, inventory: Tags, successions: Sequence[Succession],
    doc_at: DocFinder,
) -> dict[str, tuple[Notation, Span]]:  # fmt: skip
    """Each notation with its place. One that writes ids still lacks them."""
    space, stated = resolver.space, of_kind(statements, "notation")
    forms = {
        one.label.name or "default": (*_form(one, resolver), one.label.span, doc_at(one.label.span)) for one in stated
    }
    if not stated:
        forms["default"] = Form(), False, space.root.span, ""
        # A spec that only lists its tags must accept them as they are listed.
        if len(space.attributes) == 1:
            forms["plain"] = PLAIN, False, space.root.span, ""
    orders = sorted(read_orders(statements, forms, resolver, inventory), key=lambda one: (one.applies & inventory).size)
    spellings = _by_precedence(list(read_spellings(statements, forms, resolver)), inventory)
    notations = {}
    for name, (form, has_ids, span, doc) in forms.items():
        own_orders = [order for scope in (name, "") for order in orders if order.notation == scope]
        if not any(attribute.several for attribute in space.attributes.values()):
            form = form._replace(several="")
        form = form._replace(strays=tuple(value for ((_, value),) in stray_tags(statements, space)))
        if form.width:
            widths = (len(_sequence(space, form, order)) for order in own_orders)
            form = form._replace(width=max(widths, default=len(space.attributes)))
        own_spellings = [spelling for spelling in spellings if spelling.notation in ("", name)]
        layouts = list(_layouts(space, inventory, form, own_orders, own_spellings))
        ids: dict[Tag, str] | None = {} if has_ids else None
        notations[name] = Notation(name, doc, space, form, layouts, ids, successions=successions), span
    return notations


def _form(statement: nodes.Statement, resolver: Resolver) -> tuple[Form, bool]:
    assert isinstance(statement.body, nodes.Notation)
    (pattern, span), written = statement.body
    keys = [*_OWN_SETTINGS.get(pattern, _PATTERN_SETTINGS), *_COMPOSITE_SETTINGS]
    settings = {key: values[0] for key, values in resolver.settings(written, keys).items()}
    is_on = {key for key, value in settings.items() if value == "yes"}
    form = Form()
    if pattern == "positions":
        form = Form(filler=settings.get("filler") or "-", width=int("padded" in is_on), bare="bare" in is_on)
    elif pattern == "plain":
        form = PLAIN
    elif match := _PATTERN.fullmatch(pattern):
        opener, equals, separator, closer = match.groups("")
        several = settings.get("several", "+" if separator == "," else ",")
        form = Form(opener, separator, closer, equals, "bare" in is_on or not closer, several)
    elif pattern != "ids":
        resolver.report("unknown-notation", f"'{pattern}' does not describe a notation", span, _PATTERN_HINT)
    form = form._replace(
        alternatives=settings.get("alternatives", ""),
        sequence=settings.get("sequence", ""),
        either=settings.get("either", ""),
        ditto="ditto" in is_on,
        is_sorted="sorted" in is_on,
    )
    for key, (value, *_) in written:
        if key.text in keys and (fault := _setting_fault(key.text, value.text, form)):
            resolver.report("unknown-value", f"'{key.text}' {fault}", value.span)
    return form, pattern == "ids"


def _setting_fault(key: str, value: str, form: Form) -> str:
    if key in ("bare", "padded", "sorted", "ditto"):
        return "" if value in ("yes", "no") else "is yes or no"
    if key not in ("sequence", "either"):
        return "" if len(value) == 1 else "is one character"
    if not value or value.isalnum():
        return 'is the mark between two tags, such as "+"'
    if key == "either" and value == form.sequence:
        return "needs another mark than 'sequence'"
    return f"cannot be '{value}', which the notation uses within a tag" if form.uses(value) else ""


def read_orders(
    statements: Sequence[nodes.Statement], notations: Collection[str], resolver: Resolver, inventory: Tags
) -> Iterator[Order]:
    earlier: list[Order] = []
    for label, body, span in of_kind(statements, "order"):
        assert isinstance(body, nodes.Order)
        condition = resolver.condition(body.condition)
        listed: list[str | None] = []
        for choice in body.attributes:
            attribute = None if isinstance(choice, nodes.Mark) else resolver.attribute(choice)
            if attribute and attribute.name in listed:
                resolver.report("duplicate-name", f"{attribute.name} is listed twice", choice.span, "remove one")
            listed.append(attribute.name if attribute else None)
        # An attribute that the condition rules out takes no position.
        present = (feature.attribute for feature in condition if feature.values or feature.negated)
        leading = dict.fromkeys(name for name in present if name not in listed)
        scope = label.name if label.name in notations else ""
        order = Order(scope, resolver.space.meets(condition), (*leading, *listed), span)
        for other in earlier:
            one, rival = order.applies & inventory, other.applies & inventory
            is_nested = (one <= rival) != (rival <= one)
            if not resolver.failures and other.notation == scope and one & rival and not is_nested:
                message = f"some tags already have an order, at {other.span.seen_from(span)}"
                resolver.report("duplicate-order", message, span, "make the two conditions exclude each other")
        earlier.append(order)
        yield order


def read_spellings(
    statements: Sequence[nodes.Statement], notations: Collection[str], resolver: Resolver
) -> Iterator[Spelling]:
    for label, body, _ in of_kind(statements, "spelling"):
        assert isinstance(body, nodes.Spelling)
        if label.name and label.name not in notations:
            hint = did_you_mean(label.name, notations)
            resolver.report("unknown-notation", f"there is no notation '{label.name}'", label.span, hint)
        applies = resolver.space.meets(resolver.condition(body.condition))
        attribute = resolver.attribute(body.attribute)
        for name, code in body.spellings:
            if attribute and (value := resolver.value(attribute, name)):
                yield Spelling(label.name, applies, (attribute.name, value), code.text, name.span)


def _by_precedence(spellings: Sequence[Spelling], inventory: Tags) -> list[Spelling]:
    """The more particular comes later: one for a named notation, and then one with a narrower condition."""
    conditions: dict[tuple[str, str], set[Tags]] = {}
    for spelling in spellings:
        conditions.setdefault(spelling.feature, set()).add(spelling.applies)

    def precedence(spelling: Spelling) -> tuple[bool, bool, int]:
        others = conditions[spelling.feature] - {spelling.applies}
        tags = inventory & inventory.space.having(spelling.feature) if others else inventory
        n_wider = sum(tags & spelling.applies <= other and not tags & other <= spelling.applies for other in others)
        return bool(spelling.notation), spelling.applies != inventory.space.everything, n_wider

    return sorted(spellings, key=precedence)


def _sequence(space: Space, form: Form, order: Order | None) -> list[str | None]:
    listed = order.attributes if order else ()
    first = [] if space.root.name in listed else [space.root.name]
    rest = [name for name in space.attributes if name not in listed and name not in first]
    if form.is_sorted:
        # As Universal Dependencies does it: whole features are compared, in any letter case.
        rest.sort(key=lambda name: name.lower() + form.equals)
    return [*first, *listed, *rest]


def _layouts(
    space: Space, inventory: Tags, form: Form, orders: Sequence[Order], spellings: Sequence[Spelling]
) -> Iterator[tuple[Tags, Layout]]:
    regions = [space.everything]
    conditions = dict.fromkeys([rule.applies for rule in orders] + [rule.applies for rule in spellings])
    for applies in conditions:
        parts = ((region & applies, region - applies) for region in regions)
        regions = [part for pair in parts for part in pair if part]
    for region in regions:
        applying = {applies for applies in conditions if region & applies}
        order = next((order for order in orders if order.applies in applying), None)
        codes = {rule.feature: rule.code for rule in spellings if rule.applies in applying}
        entries = {}
        for position, name in enumerate(_sequence(space, form, order)):
            values = list(space.attributes[name].values) if name else []
            for index, value in enumerate(sorted(values, key=str.lower) if form.is_sorted else values):
                feature = (str(name), value)
                shown = str(position) if form.filler else feature[0]
                entries[feature] = Entry((position, index), shown, codes.get(feature, value), *space.codes[feature])
        yield region, Layout((region & inventory).node, entries, len(space.edges))
