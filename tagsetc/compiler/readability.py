"""Checks that every tag can be read back as its notation writes it."""

from collections.abc import Iterator

from tagsetc.common import limits
from tagsetc.common.diagnostics import Diagnostic, Span
from tagsetc.common.wording import listing
from tagsetc.model.attributes import as_condition, feature_values, formal
from tagsetc.model.notation import Notation
from tagsetc.model.reading import Entry, Layout, Tag
from tagsetc.model.sets import Tags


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
    if not form.opener:
        yield from _beyond_heads(notation, span)
        return
    marks = [mark for mark in (form.separator, form.several, form.alternatives) if mark]
    for layout in notation.legal_layouts:
        for (name, value), entry in _used_entries(notation, layout).items():
            if form.filler:
                why = _unfit_for_position(notation, layout, (name, value))
            else:
                why = next((f"holds the '{mark}'" for mark in marks if mark in entry.spelling and entry.place[0]), "")
            if why and name not in reported:
                reported.add(name)
                message = f"in the notation '{notation.name}', '{entry.spelling}' of {name} {why}"
                hint = f"give it a code, as in [spelling] {name} = {value}: x"
                yield Diagnostic("unwritable-value", message, span, hint)


def _unfit_for_position(notation: Notation, layout: Layout, feature: tuple[str, str]) -> str:
    """A head may be anything if its tag has no other value, since it then stands for itself."""
    entry = layout.entries[feature]
    if len(entry.spelling) == 1 and entry.spelling != notation.form.filler:
        return ""
    if not entry.spelling or entry.place[0]:
        return "is the filler" if entry.spelling == notation.form.filler else "is not one character"
    others = (notation.legal_tags(layout) & notation.space.having(feature)).used_values().keys() - {feature[0]}
    return f"is no code of one character, and is followed by {listing(sorted(others))}" if others else ""


def _beyond_heads(notation: Notation, span: Span) -> Iterator[Diagnostic]:
    space = notation.space
    for layout in notation.legal_layouts:
        with_value = space.nothing
        spelt = feature_values(tuple(feature for feature, entry in layout.entries.items() if entry.spelling))
        # Two values of one attribute can meet only if it takes several.
        groups = (
            (name, group)
            for name, values in spelt.items()
            for group in ([[value] for value in values] if space.attributes[name].several else [values])
        )
        for name, values in groups:
            own = notation.legal_tags(layout) & space.one_of(name, values)
            if both := own & with_value:
                message = f"a plain tag is one value, but {formal(as_condition(both.first()))} has more"
                hint = 'use a pattern such as "head(value,value)", or give each tag an id and use ids'
                yield Diagnostic("unwritable-value", message, span, hint)
                return
            with_value |= own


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
