"""Finds the declarations, partitions and implications that the tags of a corpus support.

A corpus lacks many tags by chance. So a gap becomes a rule only if it is too large for that: if values combined
freely, several different tags would be expected in it. A list of tags is taken to be complete.
"""

from collections import Counter
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from itertools import permutations, takewhile
from typing import NamedTuple

from tagsetc.inference.paradigms import Paradigm, Row
from tagsetc.model.attributes import Condition, Feature
from tagsetc.model.sets import Tags

# How many tags a gap must be expected to hold, for an attribute, for a value, and for a combination of values.
_ATTRIBUTE_GAP, _VALUE_GAP, _COMBINATION_GAP = 2.0, 4.0, 6.0
_PER_VALUE = 0.4
_MANY_HEADS = 4
_MISPLACED = 10
# An implication is worth its line if it removes this share of a paradigm's tags.
_LEAST_SHARE = 0.12
_MOST_IMPLICATIONS = 4
_MOST_CANDIDATES = 40


class Declared(NamedTuple):
    condition: Condition
    attribute: str
    is_optional: bool


def _by_value(rows: Sequence[Row], name: str) -> dict[str, list[Row]]:
    groups: dict[str, list[Row]] = {}
    for row in rows:
        groups.setdefault(row.values.get(name, ""), []).append(row)
    return groups


def declarations(
    paradigm: Paradigm, allowed: Mapping[str, Sequence[str]], unfit: Collection[str], *, is_complete: bool
) -> Iterator[Declared]:
    """Each attribute is given outright, or under the values of one other that is not `unfit` to be tested."""
    rows, rest, known = paradigm.rows, paradigm.attributes, list[str]()
    while rest:
        options = [[Declared((), name, False)] for name in rest if all(name in row.values for row in rows)]
        if not options:
            splits = (_conditional(rows, name, other, allowed[other], is_complete) for name in rest for other in known)
            options = [found for gap, found in sorted(splits, key=lambda split: -split[0]) if found][:1]
        for found in options or [[Declared((), _commonest(rows, rest), True)]]:
            yield from found
            rest.remove(found[0].attribute)
            known += [found[0].attribute] if found[0].attribute not in unfit else []


def _commonest(rows: Sequence[Row], names: Sequence[str]) -> str:
    """Of attributes that nothing explains, the one that is likeliest to explain others."""
    return max(names, key=lambda name: sum(name in row.values for row in rows))


def _conditional(
    rows: Sequence[Row], name: str, other: str, values: Sequence[str], is_complete: bool
) -> tuple[float, list[Declared]]:
    """The declarations of `name` by the values of `other`, and how much of its presence they explain."""
    groups = _by_value(rows, other)
    having = {value: sum(name in row.values for row in own) for value, own in groups.items()}
    share = sum(having.values()) / len(rows)
    never = [value for value in groups if not having[value]]
    always = [value for value, own in groups.items() if having[value] == len(own)]
    n_never, n_always = (sum(len(groups[value]) for value in own) for own in (never, always))
    # The more values there are to choose from, the likelier it is that some have a gap by chance.
    least = 0 if is_complete else _ATTRIBUTE_GAP + len(groups) * _PER_VALUE
    is_clean = n_never + n_always == len(rows)
    if having.get("") or not n_never or n_never * share + is_clean * n_always * (1 - share) < least:
        return 0, []
    always = always if is_clean or n_always * (1 - share) >= least else []
    sometimes = [value for value in values if value not in never and value not in always]
    sometimes = sometimes if any(value in groups for value in sometimes) else []
    found = [Declared((_among(other, own, values),), name, own is sometimes) for own in (always, sometimes) if own]
    is_earlier = any(other in takewhile(name.__ne__, row.values) for row in rows if name in row.values)
    return (n_never / (1 - share) + n_always / share) / len(rows) + is_earlier / 2 - len(values) / 1000, found


def _among(name: str, values: Collection[str], allowed: Sequence[str]) -> Feature:
    """In its shortest form, for tags that have no other values than the `allowed` ones. '' is for lacking it."""
    listed, others = (tuple(value for value in allowed if (value in values) == is_in) for is_in in (True, False))
    if "" in values or (others and len(listed) <= len(others) + 1):
        return Feature(name, listed, absent="" in values)
    return Feature(name, others, negated=True, absent=not others)


def subclass_attributes(paradigms: Iterable[Paradigm]) -> set[str]:
    """Those that many parts of speech have, mostly with values of their own, such as their types."""
    heads: dict[str, dict[str, set[Condition]]] = {}
    for paradigm in paradigms:
        for name, value in (feature for row in paradigm.rows for feature in row.values.items()):
            heads.setdefault(name, {}).setdefault(value, set()).add(paradigm.condition[:1])
    return {
        name
        for name, own in heads.items()
        if len(set().union(*own.values())) >= _MANY_HEADS and 2 * sum(len(one) == 1 for one in own.values()) > len(own)
    }


def allowed_values(
    paradigm: Paradigm, counts: Mapping[str, Counter[str]], subclasses: Collection[str], *, is_complete: bool
) -> dict[str, list[str]]:
    """The values that a paradigm has, and those of other paradigms that it may well lack by chance. `counts` has how
    many tags have each value. The attributes of `subclasses` have only their own."""
    own = {
        name: Counter(row.values[name] for row in paradigm.rows if name in row.values) for name in paradigm.attributes
    }
    allowed = {}
    for name, seen in own.items():
        elsewhere = counts[name] - seen
        # Under another attribute too, a value would make two tags look alike.
        taken = {value for other, values in own.items() if other != name for value in values}
        # One that is commoner under another attribute may well be a misplaced value of that.
        taken |= {
            value
            for value in elsewhere
            if counts[name][value] * _MISPLACED < max(one[value] for one in counts.values())
        }
        unseen = [value for value in elsewhere if value not in seen and value not in taken]
        expected = seen.total() * sum(map(elsewhere.__getitem__, unseen)) / max(1, elsewhere.total())
        # Where no value occurs just once, a new one is less likely (Good 1953).
        is_closed = (
            is_complete or name in subclasses or expected >= (_VALUE_GAP if 1 in seen.values() else _VALUE_GAP / 2)
        )
        allowed[name] = [value for value in counts[name] if value in seen or (value in unseen and not is_closed)]
    return allowed


def implications(
    paradigm: Paradigm, declared: Tags, unfit: Collection[str], *, is_complete: bool
) -> Iterator[tuple[Feature, Feature]]:
    """Those that take most from the `declared` tags of a paradigm, each as a condition and what follows."""
    space, allowed = declared.space, declared.used_values()
    names = [name for name in paradigm.attributes if name not in unfit]
    columns = {name: [row.values.get(name, "") for row in paradigm.rows] for name in names}
    gaps = [gap for pair in permutations(names, 2) for gap in _gaps(columns, *pair, allowed, is_complete)]
    candidates = {}
    for _, condition, consequence in sorted(gaps, key=lambda gap: -gap[0])[:_MOST_CANDIDATES]:
        checked = space.everything if consequence.absent else space.has(consequence.attribute)
        candidates[condition, consequence] = (space.holds(condition) & checked) - space.holds(consequence)
    for _ in range(_MOST_IMPLICATIONS):
        sizes = {rule: (declared & removed).size for rule, removed in candidates.items()}
        best = max(sizes, key=sizes.__getitem__, default=None)
        is_last = best and is_complete and declared.size - sizes[best] == len(paradigm.rows)
        if best is None or not sizes[best] or not (is_last or sizes[best] >= _LEAST_SHARE * declared.size):
            return
        declared -= candidates[best]
        yield best


def _gaps(
    columns: Mapping[str, Sequence[str]], name: str, other: str, allowed: Mapping[str, Sequence[str]], is_complete: bool
) -> Iterator[tuple[float, Feature, Feature]]:
    """The values of `other` that never go with some values of `name`, and how many tags would be expected there."""
    counts, together = Counter(columns[other]), dict[str, Counter[str]]()
    for (value, beside), n_tags in Counter(zip(columns[name], columns[other], strict=True)).items():
        together.setdefault(value, Counter())[beside] = n_tags
    n_present = counts.total() - counts[""]
    by_unseen: dict[tuple[str, ...], dict[str, float]] = {}
    for value, seen in together.items():
        if set(seen) == {""}:
            unseen, expected = tuple(allowed[other]), seen.total() * n_present / counts.total()
        else:
            # Whether a tag has the attribute at all is for the declarations to say.
            unseen = tuple(one for one in allowed[other] if one not in seen and (counts[one] or is_complete))
            expected = (seen.total() - seen[""]) * sum(map(counts.__getitem__, unseen)) / n_present
        if unseen and (is_complete or expected * 3 >= _COMBINATION_GAP):
            by_unseen.setdefault(unseen, {})[value] = expected
    for unseen, gaps in by_unseen.items():
        if is_complete or sum(gaps.values()) >= _COMBINATION_GAP:
            condition = _among(name, gaps, allowed[name])
            kept = tuple(value for value in allowed[other] if value not in unseen)
            consequence = Feature(other, kept, absent=not kept)
            yield (
                sum(gaps.values()),
                condition,
                Feature(other, unseen, negated=True) if len(unseen) < len(kept) else consequence,
            )
