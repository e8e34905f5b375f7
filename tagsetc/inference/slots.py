"""Works out which positions of a positional tagset are the same attribute."""

from collections import Counter
from collections.abc import Hashable, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from itertools import takewhile
from math import lgamma
from statistics import median_low

from tagsetc.inference.meanings import Features, Meaning, Observation, meaning
from tagsetc.inference.splitting import Split

# The odds, as logarithms, that two slots are one attribute: at the same position of one head, and under two heads.
_SAME_POSITION, _OTHER_HEAD = 2.5, -3.5
# What it adds that their tokens have the same feature, and what it takes away that they do not.
_SAME_MEANING, _OTHER_MEANING = 7, -12
_SUBCLASS, _SAME_FLAG = -3, 3
_FEWEST_CHECKS, _FEWEST_NAMING = 2, 4
# How much of an attribute's values a code has before it is seen, and among how many codes.
_PRIOR, _N_CODES = 0.05, 40
# A code's count says little beyond that it is there.
_MOST_COUNT = 3
# Where a subclass may stand, and how much more than the second position a later one must explain.
_DECIDING_POSITIONS = "123"
_FAR_MORE, _LEAST_GAIN = 3, 40


@dataclass
class _Slot:
    """Positions that are taken for one attribute: each is a head, a subclass and a position."""

    places: list[tuple[str, str, str]]
    counts: Counter[str] = field(default_factory=Counter)
    observations: list[Observation] = field(default_factory=list)
    # Whether it comes after the usual end of its tags, like the mark of a clitic.
    is_flag: bool = False

    @cached_property
    def meaning(self) -> Meaning:
        return meaning(self.observations)

    @cached_property
    def is_named(self) -> bool:
        """On enough evidence to tell it from another."""
        return bool(self.meaning.names) and sum(bool(seen.value) for seen in self.observations) >= _FEWEST_NAMING

    def joined(self, other: "_Slot") -> "_Slot":
        observations, is_flag = self.observations + other.observations, self.is_flag and other.is_flag
        return _Slot(self.places + other.places, self.counts + other.counts, observations, is_flag)


def subclass(split: Split, deciding: Mapping[str, str]) -> str:
    """The code of a tag on which the meaning of its further positions may depend."""
    return dict(zip(split.places, split.values, strict=True)).get(deciding.get(split.head, ""), "")


def deciding_positions(splits: Sequence[Split]) -> dict[str, str]:
    """For each head, the position of its subclass: the second, unless a later one says far more about the codes after
    it, as the mood does whether a person or a case follows. A declaration cannot depend on a code that is missing."""
    by_head: dict[str, list[dict[str, str]]] = {}
    for split in splits:
        by_head.setdefault(split.head, []).append(dict(zip(split.places, split.values, strict=True)))
    deciding = {}
    for head, tags in by_head.items():
        everywhere = set(_DECIDING_POSITIONS).intersection(*filter(None, tags))
        usable = takewhile(everywhere.__contains__, _DECIDING_POSITIONS)
        gains = {position: _gain(tags, position) for position in usable}
        if gains:
            best = max(gains, key=gains.__getitem__)
            deciding[head] = best if gains[best] > _FAR_MORE * gains["1"] + _LEAST_GAIN else "1"
    return deciding


def _gain(tags: Sequence[Mapping[str, str]], position: str) -> float:
    """How much likelier the later codes are if each code at `position` has attributes of its own after it."""
    slots: dict[str, dict[str, Counter[str]]] = {}
    for tag in tags:
        for later in (place for place in tag if int(place) > int(position)):
            slots.setdefault(later, {}).setdefault(tag[position], Counter())[tag[later]] += 1
    return sum(
        max(0, sum(map(_log_likelihood, own.values())) - _log_likelihood(sum(own.values(), Counter())))
        for own in slots.values()
    )


def group_positions(splits: Sequence[Split], evidence: Mapping[Split, Features]) -> dict[Split, list[Hashable]]:
    """For each code of each tag, a key that is the same for all the codes of one attribute."""
    deciding = deciding_positions(splits)

    def place(split: Split, position: str) -> tuple[str, str, str]:
        is_later = int(position) > int(deciding.get(split.head, 0))
        return split.head, subclass(split, deciding) if is_later else "", position

    slots: dict[tuple[str, str, str], _Slot] = {}
    for split in splits:
        for position, code in zip(split.places, split.values, strict=True):
            slots.setdefault(place(split, position), _Slot([place(split, position)])).counts[code] += 1
    by_position: dict[tuple[str, str], list[_Slot]] = {}
    ends: dict[tuple[str, str], list[int]] = {}
    for split in splits:
        for code in {"", subclass(split, deciding)}:
            ends.setdefault((split.head, code), []).append(int(split.places[-1]) if split.places else 0)
    for (head, code, position), slot in slots.items():
        slot.is_flag = int(position) > median_low(ends[head, code])
        by_position.setdefault((head, position), []).append(slot)
    for split, features in evidence.items():
        codes = dict(zip(split.places, split.values, strict=True))
        for position in (position for head, position in by_position if head == split.head):
            if slot_of_tag := slots.get(place(split, position)):
                slot_of_tag.observations.append(Observation(split.head, codes.get(position, ""), features))
    within_heads = [slot for rivals in by_position.values() for slot in _clustered(rivals, _SAME_POSITION)]
    keys = {own: number for number, slot in enumerate(_clustered(within_heads, _OTHER_HEAD)) for own in slot.places}
    return {split: [keys[place(split, position)] for position in split.places] for split in splits}


def _clustered(slots: Sequence[_Slot], prior: float) -> list[_Slot]:
    """From the largest down, each joins the one that it is likeliest to be the same as."""
    clusters: list[_Slot] = []
    for slot in sorted(slots, key=lambda slot: -slot.counts.total()):
        odds = [prior + _log_odds(cluster, slot) for cluster in clusters]
        if odds and max(odds) > 0:
            at = odds.index(max(odds))
            clusters[at] = clusters[at].joined(slot)
        else:
            clusters.append(slot)
    return clusters


def _log_odds(one: _Slot, other: _Slot) -> float:
    if any(a[0] == b[0] and (a[1] == b[1] or not a[1] or not b[1]) for a in one.places for b in other.places):
        return float("-inf")
    first, second = (Counter({code: min(n, _MOST_COUNT) for code, n in slot.counts.items()}) for slot in (one, other))
    return _log_likelihood(first + second) - _log_likelihood(first) - _log_likelihood(second) + _agreement(one, other)


def _log_likelihood(counts: Counter[str]) -> float:
    """Of codes that come from one attribute, under a Dirichlet prior that expects few different ones."""
    whole = lgamma(_PRIOR * _N_CODES) - lgamma(_PRIOR * _N_CODES + counts.total())
    return whole + sum(lgamma(_PRIOR + count) - lgamma(_PRIOR) for count in counts.values())


def _agreement(one: _Slot, other: _Slot) -> float:
    """Whether the codes of each have, in the other's tags, the features that they have in its own."""
    checks = [
        seen.features.get(said[0]) == said[1]
        for first, second in ((one, other), (other, one))
        for seen in (second.observations if first.is_named or not second.is_named else ())
        if (said := first.meaning.features.get(seen.value))
    ]
    is_same_position = one.places[0][::2] == other.places[0][::2]
    are_named_apart = one.is_named and other.is_named and not {*one.meaning.names} & {*other.meaning.names}
    is_checked = len(checks) >= _FEWEST_CHECKS
    if is_checked and sum(checks) * 3 >= len(checks) * 2 and (is_same_position or not are_named_apart):
        return _SAME_MEANING
    if is_same_position:
        return _OTHER_MEANING if are_named_apart and (is_checked or not one.counts & other.counts) else 0
    if are_named_apart or is_checked:
        return _OTHER_MEANING
    if one.is_flag and other.is_flag and one.counts.keys() == other.counts.keys():
        return _SAME_FLAG
    # A second code is mostly a subclass, whose letters are a head's own.
    return _SUBCLASS if "1" in (one.places[0][2], other.places[0][2]) else 0
