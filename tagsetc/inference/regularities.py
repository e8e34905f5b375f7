"""Finds the declarations, implications and table rows that describe the tags of one part of speech."""

from collections.abc import Iterator, Mapping, Sequence
from itertools import combinations

from tagsetc.model.attributes import Condition, Feature

Features = Mapping[str, str]
# A cell has the values of one attribute, with '' for lacking it.
Row = tuple[frozenset[str], ...]


def _holds(condition: Condition, tag: Features) -> bool:
    return all(tag.get(feature.attribute) in feature.values for feature in condition)


def _seen(tags: Sequence[Features], attribute: str) -> tuple[str, ...]:
    return tuple(dict.fromkeys(tag.get(attribute, "") for tag in tags))


def _separating(having: Sequence[Features], lacking: Sequence[Features], known: Sequence[str]) -> Condition | None:
    condition = [Feature(name, values) for name in known if "" not in (values := _seen(having, name))]
    if any(_holds(tuple(condition), tag) for tag in lacking):
        return None
    for feature in sorted(condition, key=lambda feature: -len(feature.values)):
        rest = [other for other in condition if other != feature]
        if not any(_holds(tuple(rest), tag) for tag in lacking):
            condition = rest
    return tuple(condition)


def _conditions(tags: Sequence[Features], attribute: str, known: Sequence[str]) -> list[Condition]:
    """One condition, or a few, that the tags with `attribute` meet and no others; none if there are none."""
    having, lacking = [tag for tag in tags if attribute in tag], [tag for tag in tags if attribute not in tag]
    if (condition := _separating(having, lacking, known)) is not None:
        return [condition]
    for name in known:
        if len(values := _seen(having, name)) <= 3:
            found = [
                _separating([tag for tag in having if tag.get(name, "") == value], lacking, known) for value in values
            ]
            if None not in found:
                return list(dict.fromkeys(condition for condition in found if condition is not None))
    return []


def declarations(tags: Sequence[Features], attributes: Sequence[str]) -> dict[Condition, list[tuple[str, bool]]]:
    """For each condition the attributes that it gives, each with whether it is optional."""
    found: dict[Condition, list[tuple[str, bool]]] = {}
    known: list[str] = []
    while rest := [name for name in attributes if name not in known]:
        name, conditions = next(((name, c) for name in rest if (c := _conditions(tags, name, known))), (rest[0], []))
        for condition in conditions or [()]:
            found.setdefault(condition, []).append((name, not conditions))
        known.append(name)
    return found


def implications(
    tags: Sequence[Features], surplus: Sequence[Features], attributes: Sequence[str], most: int
) -> list[tuple[Condition, Feature]] | None:
    """At most `most` implications that hold of `tags` and rule out all of `surplus`, if there are such."""
    both = [*tags, *surplus]
    masks: dict[str, dict[str, int]] = {name: {} for name in attributes}
    for bit, tag in enumerate(both):
        for name in attributes:
            masks[name][tag.get(name, "")] = masks[name].get(tag.get(name, ""), 0) | 1 << bit
    candidates = list(_candidates(masks, (1 << len(tags)) - 1))
    left, chosen = (1 << len(both)) - (1 << len(tags)), list[tuple[Condition, Feature]]()
    while left and candidates and len(chosen) < most:
        removes, condition, consequence = max(candidates, key=lambda candidate: (candidate[0] & left).bit_count())
        left &= ~removes
        chosen.append((condition, consequence))
    return None if left else chosen


def _candidates(masks: dict[str, dict[str, int]], attested: int) -> Iterator[tuple[int, Condition, Feature]]:
    features = [(Feature(name, (value,)), mask) for name in masks for value, mask in masks[name].items() if value]
    pairs = [((a, b), one & other) for (a, one), (b, other) in combinations(features, 2)]
    for condition, meeting in [*(((feature,), mask) for feature, mask in features), *pairs]:
        for name, by_value in masks.items() if meeting & attested else ():
            unseen = [value for value, mask in by_value.items() if mask & meeting and not mask & meeting & attested]
            seen = [value for value, mask in by_value.items() if mask & meeting & attested]
            if not unseen or (not any(seen) and "" in unseen):
                continue
            removes = meeting & sum(by_value[value] for value in unseen)
            if "" in unseen:
                yield (
                    removes,
                    condition,
                    Feature(name, tuple(filter(None, unseen)), negated=True, absent=True),
                )
            elif len(unseen) < len(kept := tuple(filter(None, seen))):
                yield removes, condition, Feature(name, tuple(unseen), negated=True)
            else:
                yield removes, condition, Feature(name, kept, absent=not kept)


def merged_rows(tags: Sequence[Features], attributes: Sequence[str]) -> list[Row]:
    """Few rows with alternatives that stand for exactly `tags`."""
    start = [tuple(frozenset([tag.get(name, "")]) for name in attributes) for tag in tags]
    columns = list(range(len(attributes)))
    orders = [order[turn:] + order[:turn] for order in (columns[::-1], columns) for turn in columns]
    return min((_merged(start, order) for order in orders), key=len, default=start)


def _merged(rows: list[Row], order: Sequence[int]) -> list[Row]:
    while True:
        n_rows = len(rows)
        for column in order:
            cells: dict[Row, frozenset[str]] = {}
            for row in rows:
                rest = row[:column] + row[column + 1 :]
                cells[rest] = cells.get(rest, frozenset()) | row[column]
            rows = [(*rest[:column], cell, *rest[column:]) for rest, cell in cells.items()]
        if len(rows) == n_rows:
            return rows
