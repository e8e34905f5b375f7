"""Works out which of the values in a list of tags belong to the same attribute."""

from collections import Counter, defaultdict
from collections.abc import Hashable, Iterable, Sequence
from itertools import combinations, pairwise

from tagsetc.inference.splitting import Split
from tagsetc.model.reading import Form

# One value in its context: the head, and everything written up to and including it.
_Place = tuple[Hashable, ...]


class _Groups:
    """Disjoint groups of places. Two may join only if, under every head, neither ever precedes the other."""

    def __init__(self, places: dict[Split, list[_Place]]) -> None:
        self.parents = {place: place for row in places.values() for place in row}
        self.values: dict[_Place, set[str]] = defaultdict(set)
        self.following: dict[_Place, dict[str, set[_Place]]] = defaultdict(dict)
        self.refused: set[tuple[_Place, _Place]] = set()
        for tag, row in places.items():
            for place, value in zip(row, tag.values, strict=True):
                self.values[place].add(value)
                self.following[place].setdefault(tag.head, set())
            for place, successor in pairwise(row):
                self.following[place][tag.head].add(successor)

    def find(self, place: _Place) -> _Place:
        while self.parents[place] != place:
            self.parents[place] = place = self.parents[self.parents[place]]
        return place

    def _precedes(self, first: _Place, second: _Place, head: str) -> bool:
        pending, seen = [first], {first}
        while pending:
            links = self.following[pending.pop()]
            links[head] = set(map(self.find, links[head]))
            pending += links[head] - seen
            seen |= links[head]
        return second in seen

    def join(self, first: _Place, second: _Place) -> None:
        first, second = self.find(first), self.find(second)
        if first == second or (first, second) in self.refused:
            return
        heads = self.following[first].keys() & self.following[second].keys()
        if any(self._precedes(first, second, head) or self._precedes(second, first, head) for head in heads):
            self.refused.add((first, second))
            return
        self.parents[second] = first
        self.values[first] |= self.values.pop(second)
        for head, links in self.following.pop(second).items():
            self.following[first].setdefault(head, set()).update(links)

    def join_by(self, keyed: Iterable[tuple[Hashable, _Place]]) -> None:
        first: dict[Hashable, _Place] = {}
        for key, place in keyed:
            self.join(first.setdefault(key, place), place)

    def join_alike(self, *, strict: bool) -> None:
        """Joins groups that have most of their values in common."""
        owners: dict[str, list[_Place]] = defaultdict(list)
        for group, values in self.values.items():
            for value in sorted(values):
                owners[value].append(group)
        scored = []
        for (first, second), n_shared in Counter(
            p for groups in owners.values() for p in combinations(groups, 2)
        ).items():
            few, many = sorted((len(self.values[first]), len(self.values[second])))
            # One-letter codes are reused for unrelated values, so there more must be shared.
            if (n_shared > 2 and n_shared * 5 >= many * 4) if strict else n_shared * 2 > few:
                scored.append((n_shared, n_shared / many, first, second))
        for _, _, first, second in sorted(scored, key=lambda item: item[:2], reverse=True):
            self.join(first, second)


def group_values(tags: Sequence[Split], form: Form) -> dict[Split, list[Hashable]]:
    """For each value of each tag, a key that is the same for all the values of one attribute."""
    if form.equals or form.width:
        return {tag: list(tag.names) for tag in tags}
    places: dict[Split, list[_Place]]
    if form.filler:
        places = {tag: [(tag.head, position) for position in tag.names] for tag in tags}
        groups = _Groups(places)
        # A position that is empty in some tags still comes before the later ones.
        for head in dict.fromkeys(tag.head for tag in tags):
            row = sorted(
                {place for tag in tags if tag.head == head for place in places[tag]},
                key=lambda p: int(str(p[1])),
            )
            for place, successor in pairwise(row):
                groups.following[place][head].add(successor)
        groups.join_alike(strict=True)
    else:
        places = {tag: [(tag.head, *tag.values[: end + 1]) for end in range(len(tag.values))] for tag in tags}
        groups = _Groups(places)
        _join_unnamed(groups, [(tag, index, place) for tag in tags for index, place in enumerate(places[tag])])
    return {tag: [groups.find(place) for place in row] for tag, row in places.items()}


def _join_unnamed(groups: _Groups, spots: Sequence[tuple[Split, int, _Place]]) -> None:
    """Joins on the surest evidence first, since an early mistake blocks the right join later."""
    # Minimal pairs, then a value between the same neighbours, then rivals before the same value.
    groups.join_by(((place[:-1], tag.values[index + 1 :]), place) for tag, index, place in spots)
    groups.join_by(((tag.head, place[-2:], index, len(tag.values)), place) for tag, index, place in spots)
    groups.join_by(((place[:-1], tag.values[index + 1 : index + 2]), place) for tag, index, place in spots)
    groups.join_by(((tag.head, place[-2:]), place) for tag, _, place in spots)
    groups.join_by(((tag.head, place[-1]), place) for tag, _, place in spots)
    groups.join_alike(strict=False)
    groups.join_by((place[:-1], place) for _, _, place in spots)
    # A value that is still alone goes with the values that follow the same attribute.
    after = [((groups.find(at[:-1]), tag.head, tag.values[index + 1 :] == ()), at) for tag, index, at in spots if index]
    rivals: dict[Hashable, dict[_Place, None]] = defaultdict(dict)
    for context, place in after:
        rivals[context][groups.find(place)] = None
    for context, place in after:
        for rival in rivals[context]:
            if len(groups.values[groups.find(place)]) == 1:
                groups.join(rival, place)
    groups.join_alike(strict=False)
