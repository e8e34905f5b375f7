"""Recognises the notation of a list of tags, and cuts each tag into its head and its values."""

import re
from collections.abc import Sequence
from typing import NamedTuple

from tagsetc.model import reading
from tagsetc.model.reading import Form
from tagsetc.syntax.builder import quote

_FORMS = (
    Form("(", ",", ")"),
    Form("(", ", ", ")"),
    Form("(", "|", ")"),
    Form(" ", "|", "", bare=True),
    *(Form(mark, mark, "", bare=True) for mark in "|:;.,+"),
)
_POSITIONAL = re.compile(r"[A-Z][a-z0-9-]*(?<!-)")
# Tags without structure are bare heads, so the punctuation of their notation is never written.
_OPAQUE = Form("|", "|", "", bare=True)


class Split(NamedTuple):
    """`names` has each value's attribute or position, where the notation writes it."""

    head: str
    values: tuple[str, ...] = ()
    names: tuple[str, ...] = ()


def recognise(tags: Sequence[str]) -> Form:
    if form := _positional(tags):
        return form
    forms = [form._replace(several="", equals=equals) for form in _FORMS for equals in ("=", "")]
    best = max(forms, key=lambda form: sum(bool(split(tag, form).values) for tag in tags))
    if sum(bool(split(tag, best).values) for tag in tags) * 4 < len(tags):
        return _OPAQUE
    return (
        best._replace(bare=not all(tag.endswith(best.closer) and split(tag, best).head != tag for tag in tags))
        if best.closer
        else best
    )


def _positional(tags: Sequence[str]) -> Form | None:
    lengths = {len(tag) for tag in tags}
    if len(lengths) == 1 and min(lengths) > 4 and sum("-" in tag for tag in tags) * 2 > len(tags):
        return Form(filler="-", width=min(lengths)) if all(tag[0] != "-" for tag in tags) else None
    # Words such as `Noun` and `Verb` look like this too, but few of them share an initial and a length.
    is_dense = len({(tag[0], len(tag)) for tag in tags}) * 2 <= len(tags)
    return Form(filler="-") if is_dense and all(map(_POSITIONAL.fullmatch, tags)) else None


def split(tag: str, form: Form) -> Split:
    """A tag that does not follow the notation is all head."""
    if form.filler:
        (_, head), *rest = next(reading.splits(tag, form))
        return Split(head, tuple(code for _, code in rest), tuple(position for position, _ in rest))
    head, opener, body = tag.removesuffix(form.closer).partition(form.opener)
    if not (head and opener and tag.endswith(form.closer)):
        return Split(tag)
    if not body:
        return Split(tag if form.bare else head)
    parts = [part.partition(form.equals) if form.equals else ("", "", part) for part in body.split(form.separator)]
    names, values = tuple(name for name, _, _ in parts if name), tuple(value for _, _, value in parts)
    is_regular = all(value and value == value.strip() for value in values) and len(set(names)) == len(values) * bool(
        form.equals
    )
    return Split(head, values, names) if is_regular else Split(tag)


def notation_statement(form: Form) -> str:
    if form.filler:
        return "[notation] positions" + " padded: yes" * bool(form.width)
    value = f"name{form.equals}value" if form.equals else "value"
    pattern = f"head{form.opener}{value}{form.separator}{value}{form.closer}"
    return f"[notation] {quote(pattern)}" + " bare: yes" * bool(form.bare and form.closer)
