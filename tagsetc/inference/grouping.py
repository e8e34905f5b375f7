"""Works out which values belong to the same attribute, where a notation shows neither names nor positions.

Two values can be one attribute only if neither ever comes before the other. Of those that can, the ones that
stand in the same surroundings, or have the same UD feature, are joined first.
"""

from collections import Counter
from collections.abc import Hashable, Iterator, Mapping, Sequence
from itertools import combinations

from tagsetc.inference.meanings import UPOS, Features, Observation, lined_up, signs
from tagsetc.inference.precedence import Precedence
from tagsetc.inference.splitting import Split, is_dash

_SAME_FEATURE = 2.0
# Values that share a tag under another head are joined only with this score.
_PLAINLY_RIVALS = 3.0
# And those with different UD features only with this.
_LIKELY_RIVALS = 1.0
# Only the commonest values of a context are compared with one another.
_MOST_RIVALS = 30
# A context that weighs less joins only a value that has no more tags than this.
_CLOSE, _RARE = 0.3, 1
_Pair = tuple[str, str]


def group_values(splits: Sequence[Split], evidence: Mapping[Split, Features]) -> dict[Split, list[Hashable]]:
    """For each value of each tag, a key that is the same for all the values of one attribute."""
    by_head: dict[str, list[Split]] = {}
    for split in splits:
        by_head.setdefault(split.head, []).append(split)
    # The attribute of each place, and that of each feature, from the parts of speech with more tags.
    known: dict[Hashable, Hashable] = {}
    companions: dict[str, set[str]] = {}
    for split in splits:
        for place in split.places:
            companions.setdefault(place, set()).update(split.places)
    features = {head: _features(tags, evidence) for head, tags in by_head.items()}
    own_scores = {head: _pair_scores(tags, features[head]) for head, tags in by_head.items()}
    # Two values that are plainly rivals under one head are so under others too.
    everywhere = Counter[_Pair]()
    for scores in own_scores.values():
        everywhere.update({pair: score for pair, (score, is_close) in scores.items() if is_close})
    keys: dict[Split, list[Hashable]] = {}
    for head, tags in sorted(by_head.items(), key=lambda item: -len(item[1])):
        places = {place for tag in tags for place in tag.places}
        scores = own_scores[head] | {pair: (n, True) for pair, n in everywhere.items() if places.issuperset(pair)}
        attributes = _attributes(tags, features[head], scores, known, companions)
        keys |= {tag: [attributes[place] for place in tag.places] for tag in tags}
    return _divided(_united(keys, everywhere), evidence)


def _divided(keys: dict[Split, list[Hashable]], evidence: Mapping[Split, Features]) -> dict[Split, list[Hashable]]:
    """Two attributes may take turns in one place, as person and case do in a verb and its participle. Then each has
    its own UD feature, which the other's tags lack."""
    observations: dict[tuple[Hashable, str], list[Observation]] = {}
    sizes = Counter[tuple[Hashable, str]]()
    for tag, own in keys.items():
        for key, place in zip(own, tag.places, strict=True):
            sizes[key, place] += 1
            if tag in evidence and not _is_dash(place):
                observations.setdefault((key, tag.head), []).append(Observation(tag.head, place, evidence[tag]))
    moved: set[tuple[Hashable, str]] = set()
    for (key, _), seen in observations.items():
        groups = [places for name in lined_up(seen) if len(places := _carriers(seen, name)) > 1]
        groups.sort(key=lambda places: -sum(sizes[key, place] for place in places))
        for larger, smaller in combinations(groups, 2):
            if smaller.isdisjoint(larger):
                moved.update((key, place) for place in smaller)
    return {
        tag: [(key, (key, place) in moved) for key, place in zip(own, tag.places, strict=True)]
        for tag, own in keys.items()
    }


def _carriers(observations: Sequence[Observation], name: str) -> set[str]:
    """The values whose tags mostly have a feature."""
    votes = Counter[str]()
    for one in observations:
        votes[one.value] += 1 if name in one.features else -1
    return set(+votes)


def _united(keys: dict[Split, list[Hashable]], scores: Counter[_Pair]) -> dict[Split, list[Hashable]]:
    """Values that first came up under different heads may turn out to be plain rivals under a third."""
    orders: dict[str, Precedence] = {}
    attributes: dict[str, Counter[str]] = {}
    for tag, own in keys.items():
        orders.setdefault(tag.head, Precedence()).add(names := list(map(repr, own)))
        for place, name in zip(tag.places, names, strict=True):
            attributes.setdefault(place, Counter())[name] += 1
    united = Precedence()
    for name in (name for own in attributes.values() for name in own):
        united.add([name])
    for pair in (pair for pair, score in scores.most_common() if score >= _PLAINLY_RIVALS):
        one, other = (united.group(attributes[place].most_common(1)[0][0]) for place in pair)
        if one != other and not any(order.are_ordered(one, other) for order in orders.values()):
            for order in [united, *orders.values()]:
                order.add([one])
                order.add([other])
                order.join(one, other)
    return {tag: [united.group(repr(key)) for key in own] for tag, own in keys.items()}


def _attributes(
    tags: Sequence[Split],
    features: Mapping[str, str],
    scores: Mapping[_Pair, tuple[float, bool]],
    known: dict[Hashable, Hashable],
    companions: Mapping[str, set[str]],
) -> dict[str, Hashable]:
    order = Precedence()
    for tag in tags:
        order.add(tag.places)
    sizes = Counter(place for tag in tags for place in tag.places)
    places = [place for place, _ in sizes.most_common()]
    firsts: dict[Hashable, str] = {}
    for place in (place for place in places if place in known):
        order.join(firsts.setdefault(known[place], place), place)
    bound = {place: attribute for attribute, place in firsts.items()}
    members: dict[str, list[str]] = {}
    for place in places:
        members.setdefault(order.group(place), []).append(place)
    for pair, (score, is_close) in sorted(scores.items(), key=lambda item: -item[1][0]):
        one, other = sorted(map(order.group, pair), key=lambda group: group not in bound)
        if one == other or other in bound:
            continue
        has_dash = any(map(_is_dash, pair))
        if (
            not (is_close or has_dash)
            and min(sum(map(sizes.__getitem__, members[own])) for own in (one, other)) > _RARE
        ):
            continue
        first, second = ({features[place] for place in members[own] if place in features} for own in (one, other))
        if score < _LIKELY_RIVALS and first and second and first.isdisjoint(second) and not has_dash:
            continue
        meet_elsewhere = any(not companions[place].isdisjoint(members[one]) for place in members[other])
        if (score >= _PLAINLY_RIVALS or has_dash or not meet_elsewhere) and order.join(one, other):
            members[one] += members.pop(other)
    # A rare value that two parts of speech share does not make the rest of their attributes the same.
    for group, attribute in list(bound.items()):
        if sum(sizes[place] * (3 if known.get(place) == attribute else -1) for place in members[group]) < 0:
            del bound[group]
    for place in places:
        if (group := order.group(place)) not in bound:
            namesake = known.get((features.get(place),))
            bound[group] = (tags[0].head, place) if namesake is None or namesake in bound.values() else namesake
        if not _is_dash(place):
            known.setdefault(place, bound[group])
        if place in features:
            known.setdefault((features[place],), bound[group])
    return {place: bound[order.group(place)] for place in places}


def _is_dash(place: str) -> bool:
    return is_dash(place.partition("\n")[0])


def _features(tags: Sequence[Split], evidence: Mapping[Split, Features]) -> dict[str, str]:
    """The UD feature that each place says most about."""
    seen, found = [tag for tag in tags if tag in evidence], {}
    for place in dict.fromkeys(place for tag in seen for place in tag.places):
        observations = [Observation("", place if place in tag.places else "", evidence[tag]) for tag in seen]
        own = {name: sign for name, sign in signs(observations).get(place, {}).items() if name != UPOS}
        if own:
            found[place] = max(own, key=lambda name: (own[name][0], name))
    return found


def _contexts(tag: Split, at: int) -> Iterator[tuple[float, Hashable]]:
    """With how much it says that two values share each: all the rest of the tag, the neighbours, what comes before."""
    before, after = tag.places[:at], tag.places[at + 1 :]
    yield 4, (before, after)
    yield 1, ("between", before[-1:], after[:1])
    yield 0.5, ("after", before)
    yield 0.25, ("column", at, len(after))
    yield 0.1, ("after one", before[-1:])


def _pair_scores(tags: Sequence[Split], features: Mapping[str, str]) -> dict[_Pair, tuple[float, bool]]:
    """How much says that two places are rivals, and whether a close context is among that."""
    rivals: dict[tuple[float, Hashable], Counter[str]] = {}
    for tag in tags:
        for at, place in enumerate(tag.places):
            for context in _contexts(tag, at):
                rivals.setdefault(context, Counter())[place] += 1
    for place, name in features.items():
        rivals.setdefault((_SAME_FEATURE, name), Counter())[place] += 1
    n_contexts = Counter((weight, place) for (weight, _), own in rivals.items() for place in own)
    scores: dict[_Pair, float] = {}
    close: set[_Pair] = set()
    for (weight, _), own in rivals.items():
        places = [place for place, _ in own.most_common()] if len(own) > 1 else []
        pairs = [*combinations(places[:_MOST_RIVALS], 2), *((places[0], place) for place in places[_MOST_RIVALS:])]
        for one, other in map(sorted, pairs):
            share = weight / (n_contexts[weight, one] * n_contexts[weight, other]) ** 0.5
            scores[one, other] = scores.get((one, other), 0) + share
            close.update([(one, other)] if weight >= _CLOSE else [])
    return {pair: (score, pair in close) for pair, score in scores.items()}
