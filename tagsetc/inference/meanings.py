"""What the UPOS and FEATS of some tokens say about the values of their tags."""

from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from typing import NamedTuple

# A tag's UD features, with its UPOS among them.
Features = Mapping[str, str]
UPOS = "UPOS"

# So many of a tag's tokens, or of a value's tags, must agree.
_MOST, _NEARLY_ALL = 0.6, 0.9
# By so much a feature must be commoner with a value than without.
_CONTRAST = 0.3
# And by so much one that is not its attribute's, to be its gloss.
_PLAIN_CONTRAST = 0.75
# A few tags may all have a feature that has nothing to do with their value.
_CHANCE = 0.02
# So many tags show a feature that other tags with the same values lack. Their share counts by this power.
_FEWEST_TAGS, _COVERAGE_POWER = 6, 0.25
# How much of an attribute a feature must explain to give it its name, and a second one to join that.
_LEAST_WORTH, _LEAST_GAIN = 0.36, 0.25


class Observation(NamedTuple):
    """A tag with features, and its value for one attribute; '' if it has none."""

    head: str
    value: str
    features: Features


class Meaning(NamedTuple):
    """The UD features that an attribute lines up with, and the gloss of each value that says something.
    `features` has what each value says about the first of those, and `worth` how much of the attribute they explain."""

    names: tuple[str, ...]
    glosses: dict[str, str]
    features: dict[str, tuple[str, str]]
    worth: float


def usual_features(texts: Mapping[str, int]) -> Features:
    """The features that most tokens of a tag have, given how often it has each text such as `NOUN Case=Nom`."""
    counts = Counter[tuple[str, str]]()
    for text, count in texts.items():
        upos, _, features = text.partition(" ")
        pairs = [(UPOS, upos), *(feature.partition("=")[::2] for feature in features.split("|"))]
        counts.update({(name, value): count for name, value in pairs if value not in ("", "_")})
    return {name: value for (name, value), count in counts.items() if count >= _MOST * sum(texts.values())}


def _features_of(observations: Iterable[Observation]) -> Counter[tuple[str, str]]:
    return Counter(feature for one in observations for feature in one.features.items())


def signs(observations: Sequence[Observation]) -> dict[str, dict[str, tuple[float, str]]]:
    """For each value, the features that go with it and not with its rivals under the same heads, each with by how
    much and with its UD value."""
    by_value: dict[str, list[Observation]] = {}
    by_head: dict[str, list[Observation]] = {}
    for one in observations:
        by_value.setdefault(one.value, []).append(one)
        by_head.setdefault(one.head, []).append(one)
    totals = {head: _features_of(own) for head, own in by_head.items()}
    found: dict[str, dict[str, tuple[float, str]]] = {}
    for value, own in by_value.items():
        heads = dict.fromkeys(one.head for one in own)
        n_rivals = sum(len(by_head[head]) for head in heads) - len(own)
        for (name, said), count in _features_of(own).items() if value and n_rivals else ():
            elsewhere = (sum(totals[head][name, said] for head in heads) - count) / n_rivals
            contrast = count / len(own) - elsewhere
            if count >= _MOST * len(own) and contrast >= _CONTRAST and elsewhere**count <= _CHANCE:
                found.setdefault(value, {})[name] = contrast, said
    return found


def lined_up(observations: Sequence[Observation]) -> list[str]:
    """The features that tell values apart: among the tags that have one, the value nearly always says which it is."""
    counts: dict[str, dict[str, Counter[str]]] = {}
    for one in (one for one in observations if one.value):
        for name, said in one.features.items():
            counts.setdefault(name, {}).setdefault(one.value, Counter())[said] += 1
    found = []
    for name, by_value in counts.items():
        usual = [own.most_common(1)[0] for own in by_value.values()]
        n_right, n_tags = sum(count for _, count in usual), sum(own.total() for own in by_value.values())
        if name != UPOS and len(dict(usual)) > 1 and n_right >= _NEARLY_ALL * n_tags:
            found.append(name)
    return found


def meaning(observations: Sequence[Observation], *, is_subclass: bool = False) -> Meaning:
    """An attribute is named after the feature that tells most of its values apart, and after a second if it takes
    two, as for `Sg1` and `Pl1`. A subclass is not named after what only one of its values has."""
    sizes = Counter(one.value for one in observations if one.value)
    # The tags that lack an attribute differ in much else, so they are the rivals only of a lone value.
    has_rivals = sum(size > 1 for size in sizes.values()) > 1
    found = signs([one for one in observations if one.value or not has_rivals])
    # A treebank may leave a feature out of some forms, as the person of a participle. The others still show it.
    for name in lined_up(observations):
        with_it = [one for one in observations if one.value and name in one.features]
        if len(with_it) >= _FEWEST_TAGS:
            weight = (len(with_it) / sizes.total()) ** _COVERAGE_POWER
            for value, own in signs(with_it).items():
                if name in own and name not in found.get(value, {}):
                    found.setdefault(value, {})[name] = own[name][0] * weight, own[name][1]

    def said(value: str, names: Sequence[str]) -> tuple[str, ...]:
        return tuple(found[value][name][1] for name in names if name in found[value])

    def worth(*names: str) -> float:
        best: dict[tuple[str, ...], float] = {}
        for value in found:
            strength = max((found[value][name][0] for name in names if name in found[value]), default=0)
            best[said(value, names)] = max(best.get(said(value, names), 0), strength * sizes[value] ** 0.5)
        return sum(best.values()) / sum(size**0.5 for size in sizes.values())

    names: list[str] = []
    rivals = sorted({name for own in found.values() for name in own}, key=lambda name: (name == UPOS, name))
    if rivals:
        first = max(rivals, key=worth)
        gains = {name: worth(first, name) - worth(first) for name in rivals if UPOS not in (first, name)}
        least_gain = _LEAST_GAIN if worth(first) >= _LEAST_WORTH else _LEAST_GAIN / 2
        names = [first, max(gains, key=gains.__getitem__)] if max(gains.values(), default=0) >= least_gain else [first]
        is_shared = sum(first in own for own in found.values()) > 1
        names = names if worth(*names) >= _LEAST_WORTH and (is_shared or not is_subclass) else []
    glosses = {}
    for value, own in found.items():
        telling = [name for name in names if name in own]
        # One tag that lacks its attribute's feature says nothing by having another.
        best = max(own, key=lambda name: (own[name][0], name != UPOS))
        if not telling and (sizes[value] > 1 or not names) and own[best][0] >= _PLAIN_CONTRAST:
            telling = [best]
        gloss = " ".join(_gloss(name, own[name][1], is_named=name in names) for name in telling)
        glosses[value] = gloss if gloss != value else ""
    features = {value: (name, own[name][1]) for value, own in found.items() for name in names[:1] if name in own}
    return Meaning(tuple(names), glosses, features, worth(*names) if names else 0)


def _gloss(name: str, value: str, *, is_named: bool) -> str:
    return value if is_named or name == UPOS else f"{name}={value}"
