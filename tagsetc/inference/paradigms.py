"""Sorts tags into groups that have their attributes in one order."""

from collections.abc import Iterator, Mapping, Sequence
from typing import NamedTuple

from tagsetc.inference.precedence import Precedence
from tagsetc.inference.slots import deciding_positions, subclass
from tagsetc.inference.splitting import Split
from tagsetc.model.attributes import Condition, Feature
from tagsetc.model.reading import Form

# A tag that occurs no more often is as likely to be a slip as a real one.
RARE = 2


class Row(NamedTuple):
    """One simple tag. `word` is an example of it, or ''."""

    text: str
    head: str
    values: Mapping[str, str]
    n_tokens: int
    word: str

    @property
    def is_rare(self) -> bool:
        """In a list of tags, which has no words, counts mean nothing."""
        return bool(self.word) and self.n_tokens <= RARE


class Paradigm(NamedTuple):
    """The tags that meet `condition`, and have their attributes in one `order`; None is an empty position."""

    condition: Condition
    rows: list[Row]
    order: list[str | None]

    @property
    def attributes(self) -> list[str]:
        """Those that the condition does not name."""
        present = {name for row in self.rows for name in row.values} - {one.attribute for one in self.condition}
        return [name for name in self.order if name is not None and name in present]


def find_paradigms(rows: Sequence[Row], splits: Mapping[str, Split], root: str, form: Form) -> Iterator[Paradigm]:
    by_head: dict[str, list[Row]] = {}
    for row in rows:
        by_head.setdefault(row.head, []).append(row)
    deciding = deciding_positions(list(splits.values())) if form.filler else {}
    for head, own in by_head.items():
        condition = (Feature(root, (head,)),)
        if form.filler:
            yield from _positional_paradigms(condition, own, splits, deciding)
            continue
        order = Precedence()
        for names in dict.fromkeys(tuple(row.values) for row in own):
            order.add(names)
        yield Paradigm(condition, own, list(order.in_order()))


def _positional_paradigms(
    condition: Condition, rows: list[Row], splits: Mapping[str, Split], deciding: Mapping[str, str]
) -> Iterator[Paradigm]:
    """One for a head, unless its subclass changes what a later position means. Then the head's own ends with that
    code, and each group of codes that agree has one more."""
    layouts: dict[str, dict[int, str]] = {}
    for row in rows:
        split = splits[row.text]
        layouts.setdefault(subclass(split, deciding), {}).update(zip(map(int, split.places), row.values, strict=True))
    groups: list[tuple[list[str], dict[int, str]]] = []
    for code, layout in sorted(layouts.items(), key=lambda item: -len(item[1])):
        if not (group := next((group for group in groups if _agree(group[1], layout)), None)):
            groups.append(group := ([], {}))
        group[0].append(code)
        group[1].update(layout)
    orders = [[layout.get(at) for at in range(1, max(layout, default=0) + 1)] for _, layout in groups]
    if len(groups) == 1:
        yield Paradigm(condition, rows, orders[0])
        return
    end = int(deciding[rows[0].head])
    name = groups[0][1][end]
    starts = [row._replace(values=dict(list(row.values.items())[:end])) for row in rows]
    yield Paradigm(condition, starts, orders[0][:end])
    for (codes, _), order in zip(groups, orders, strict=True):
        members = [row for row in rows if row.values.get(name) in codes]
        yield Paradigm((*condition, Feature(name, tuple(filter(None, codes)))), members, order)


def _agree(one: Mapping[int, str], other: Mapping[int, str]) -> bool:
    pairs = {*one.items(), *other.items()}
    return len(pairs) == len({position for position, _ in pairs}) == len({name for _, name in pairs})
