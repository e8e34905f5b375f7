"""The figures: which attributes apply under which conditions, and the hierarchy of an attribute's values."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import NamedTuple

from tagsetc.common.wording import display_width
from tagsetc.model.attributes import Attribute
from tagsetc.model.rules import Declaration
from tagsetc.site.manual import Manual, Part

_LINE, _INDENT, _LETTER, _GAP, _WIDTH = 30, 26, 7.9, 6, 760
_LONGEST_LABEL = 70


class Chip(NamedTuple):
    text: str
    url: str
    style: str
    x: float = 0
    y: float = 0
    width: float = 0


@dataclass(frozen=True)
class Figure:
    """An outline: chips in rows, and a path from each row to its parent."""

    chips: list[Chip]
    paths: list[str]
    width: float
    height: float


def _laid_out(rows: Sequence[tuple[int, Sequence[Chip]]]) -> Figure:
    chips, paths, tops, y = [], [], dict[int, float](), 2.0
    for depth, row in rows:
        x = left = 2.0 + depth * _INDENT
        if depth - 1 in tops:
            paths.append(f"M{left - _INDENT + 10:g} {tops[depth - 1] + 22:g}V{y + 11:g}H{left:g}")
        tops[depth] = y
        for chip in row:
            text = chip.text if len(chip.text) <= _LONGEST_LABEL else chip.text[: _LONGEST_LABEL - 1] + "…"
            width = round(display_width(text) * _LETTER + 14)
            if x + width > _WIDTH and x > left + _INDENT:
                x, y = left + 2 * _INDENT, y + _LINE - 4
            chips.append(chip._replace(text=text, x=x, y=y, width=width))
            x += width + _GAP
        y += _LINE
    return Figure(chips, paths, max((chip.x + chip.width for chip in chips), default=0) + 2, y - 4)


def value_figure(manual: Manual, attribute: Attribute) -> Figure:
    rows: list[tuple[int, Sequence[Chip]]] = [(0, [Chip(attribute.name, "", "attribute")])]
    for value, depth in attribute.outline():
        chip = Chip(
            value.name,
            manual.attribute_url(attribute.name, value.name),
            "head" if value.children else "condition",
        )
        rows.append((depth, [chip, Chip(value.plain_name, "", "plain")] if value.plain_name != value.name else [chip]))
    return _laid_out(rows)


def definition_figure(manual: Manual, parts: Sequence[Part]) -> Figure:
    """As Figure 1 of Van Eynde, Zavrel and Daelemans (2000)."""
    return _laid_out([row for part in parts for row in _part_rows(manual, part)])


def declarations_of(manual: Manual, part: Part) -> list[Declaration]:
    return [rule for rule in manual.tagset.of_kind(Declaration) if rule.applies.intersects(part.members)]


def _part_rows(manual: Manual, part: Part) -> Iterator[tuple[int, Sequence[Chip]]]:
    space = manual.tagset.space
    regular = part.members & manual.tagset.declared or part.members
    used = regular.used_values()

    def chips(rule: Declaration) -> list[Chip]:
        names = (name for name in rule.attributes if name != part.feature[0] and name in used)
        return [Chip(name + "?" * (name in rule.optional), manual.attribute_url(name), "attribute") for name in names]

    pending = declarations_of(manual, part)
    tests = {rule: [f for f in rule.condition if regular - space.holds(f)] for rule in pending}
    general = [rule for rule in pending if not tests[rule]]
    yield (
        0,
        [
            Chip(part.title, f"pos-{part.slug}.html", "head"),
            *dict.fromkeys(chip for rule in general for chip in chips(rule)),
        ],
    )

    def below(known: set[str], depth: int) -> Iterator[tuple[int, Sequence[Chip]]]:
        ready = [rule for rule in pending if tests[rule] and all(feature.attribute in known for feature in tests[rule])]
        pending[:] = [rule for rule in pending if rule not in ready]
        for rule in ready:
            yield (
                depth,
                [
                    Chip(
                        ", ".join(test.text(space.attributes) for test in tests[rule]),
                        manual.rule_url(rule),
                        "condition",
                    ),
                    *chips(rule),
                ],
            )
            yield from below(known | set(rule.attributes), depth + 1)

    yield from below({space.root.name, *(name for rule in general for name in rule.attributes)}, 1)
    yield from below(set(space.attributes), 1)
