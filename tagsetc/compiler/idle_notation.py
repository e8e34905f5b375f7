"""Warns of an `[order]` or a `[spelling]` that has no effect, or only by where it stands."""

from collections.abc import Iterator, Sequence
from itertools import combinations

from tagsetc.common.diagnostics import Diagnostic, Span
from tagsetc.common.wording import counted
from tagsetc.compiler.layers import of_kind
from tagsetc.compiler.names import Resolver
from tagsetc.compiler.notations import Order, Spelling, read_orders, read_spellings
from tagsetc.model.notation import Notation
from tagsetc.model.sets import Tags
from tagsetc.model.tagset import Tagset
from tagsetc.syntax.parser import parse_file

_ONLY_IDS = "these tags are written as their ids"


def idle_notation(tagset: Tagset) -> Iterator[Diagnostic]:
    statements, resolver = parse_file(tagset.sources[-1]).statements, Resolver(tagset.space)
    spelt_out = {
        notation: tagset.inventory - tagset.space.exactly(notation.ids or ()) for notation in tagset.corpus_notations
    }
    for order in read_orders(statements, tagset.notations, resolver, tagset.inventory):
        if why := _idle_order(order, tagset, spelt_out):
            yield _warning("this order is never used", order.span, why)
        else:
            yield from _unsorting(order, tagset)
    for label, _, _ in of_kind(statements, "notation"):
        notation = tagset.notation(label.name or "default")
        if notation.ids is not None and (tags := spelt_out[notation]):
            message = f"{counted(tags.size, 'tag has', 'tags have')} no id, such as {notation.write(tags.first())}"
            yield Diagnostic("no-id", message, label.span, "give each an id, in a [T] or a table", "warning")
    by_feature: dict[tuple[str, tuple[str, str]], list[Spelling]] = {}
    for spelling in read_spellings(statements, tagset.notations, resolver):
        by_feature.setdefault((spelling.notation, spelling.feature), []).append(spelling)
        if why := _idle_spelling(spelling, tagset, spelt_out):
            yield _warning(f"the spelling '{spelling.code}' is never used", spelling.span, why)
    for rivals in by_feature.values():
        yield from _overlaps(rivals, tagset)


def _warning(message: str, span: Span, hint: str) -> Diagnostic:
    return Diagnostic("no-effect", message, span, hint, "warning")


def _idle_order(order: Order, tagset: Tagset, spelt_out: dict[Notation, Tags]) -> str:
    if not order.applies & tagset.inventory:
        return "no tag meets its condition"
    if not any(tags & order.applies for notation, tags in spelt_out.items() if order.notation in ("", notation.name)):
        return _ONLY_IDS
    return ""


def _unsorting(order: Order, tagset: Tagset) -> Iterator[Diagnostic]:
    for notation in tagset.corpus_notations:
        for layout in (
            notation.legal_layouts if notation.form.is_sorted and order.notation in ("", notation.name) else ()
        ):
            used = (notation.legal_tags(layout) & order.applies).used_values()
            _, *names = sorted(used, key=lambda name: layout.entries[name, used[name][0]]) or [""]
            if names != sorted(names, key=lambda name: name.lower() + notation.form.equals):
                message = f"the notation '{notation.name}' is sorted, but this order wins and is not alphabetical"
                yield Diagnostic("conflict", message, order.span, "remove the order", "warning")
                return


def _idle_spelling(spelling: Spelling, tagset: Tagset, spelt_out: dict[Notation, Tags]) -> str:
    having = tagset.inventory & tagset.space.having(spelling.feature)
    if not having:
        is_group = tagset.attributes[spelling.feature[0]].values[spelling.feature[1]].children
        return "no tag has this very value, and its finer values each need a spelling of their own" if is_group else ""
    if not (tags := having & spelling.applies):
        return "no tag that meets its condition has this value"
    codes = [
        layout.entries[spelling.feature].spelling
        for notation, written in spelt_out.items()
        if spelling.notation in ("", notation.name)
        for layout in notation.legal_layouts
        if (tags & written).intersects(notation.legal_tags(layout))
    ]
    if spelling.code in codes:
        return ""
    return (
        f"another spelling of this value, '{codes[0]}', wins: one for a named notation, or a narrower or later one"
        if codes
        else _ONLY_IDS
    )


def _overlaps(rivals: Sequence[Spelling], tagset: Tagset) -> Iterator[Diagnostic]:
    """Two spellings of one value, where neither is the more particular and no third one settles it."""
    having = tagset.inventory & tagset.space.having(rivals[0].feature)
    for first, second in combinations(rivals, 2):
        one, other = first.applies & having, second.applies & having
        if first.code == second.code or one <= other or other <= one:
            continue
        settled = (third.applies for third in rivals if third.applies & having <= one & other)
        if both := (one & other) - tagset.space.any_of(settled):
            message = f"both '{first.code}' and '{second.code}' spell this value in {tagset.spell(both.first())}"
            hint = f"make this condition and that at {first.span.seen_from(second.span)} exclude each other"
            yield Diagnostic("conflict", message, second.span, hint, "warning")
