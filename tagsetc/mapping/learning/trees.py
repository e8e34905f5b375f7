"""Learns what one attribute of the target depends on, as a tree of rules and their exceptions.

Of the trees that it tries, it takes the cheapest: each rule costs something, and so does each tag that is left wrong.
A value that the sample lacks follows the other values of its attribute only if most of them agree.
"""

from collections import Counter
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from math import log2, sqrt
from typing import NamedTuple, TypeVar

from tagsetc.mapping.exact import Test
from tagsetc.model.attributes import Attribute
from tagsetc.model.reading import Tag

# The values that a tag has for an attribute: none, one, or several at once.
Label = tuple[str, ...]
K = TypeVar("K")

# In tags that occur once: what a rule costs, each value that it lists, and each attribute that is tested.
_RULE, _VALUE, _TEST = 0.45, 0.06, 0.25
# An attribute that has the name of the one to be learned is tested at no cost.
_NAMESAKE = -_TEST
# Where the tokens of one tag differ, a branch of n tags gets another label by chance in about this times √n of them.
_CHANCE = 2
# A label is a matter of lemmas if tokens of one tag differ so often, and those of one lemma so many times less often.
_LEXICAL_NOISE, _FAR_LESS, _TOKENS_OF_LEMMA = 0.15, 4, 3
# How many attributes are tried in full at each depth.
_WIDTHS = (4, 2, 2)


class Outcome(NamedTuple):
    """The candidates for an attribute, the default first."""

    labels: tuple[Label, ...] = ((),)
    is_guess: bool = False


NOTHING = Outcome()


@dataclass(eq=False)
class Case:
    """A source tag of the sample, with how many of its tokens have each lemma and label."""

    tag: Tag
    lemmas: dict[str, Counter[Label]] = field(default_factory=dict)

    @cached_property
    def values(self) -> dict[str, str]:
        return dict(reversed(self.tag))

    @cached_property
    def counts(self) -> Counter[Label]:
        return total(self.lemmas.values())

    @cached_property
    def weights(self) -> dict[Label, float]:
        """The tokens of one tag are no independent evidence of what its values mean."""
        size = self.counts.total()
        return {label: count / size * (1 + log2(size) / 2) for label, count in self.counts.items()}


@dataclass(eq=False)
class Node:
    """The tokens that pass `tests`, and those of the nodes above, get `outcome` unless they pass a child's too."""

    tests: tuple[Test, ...]
    outcome: Outcome
    cases: Sequence[Case] = ()
    children: list["Node"] = field(default_factory=list)

    def walk(self, above: tuple[Test, ...] = ()) -> Iterator[tuple["Node", tuple[Test, ...]]]:
        """Each node with all the tests that lead to it."""
        yield self, (path := (*above, *self.tests))
        for child in list(self.children):
            yield from child.walk(path)


class _Tree(NamedTuple):
    """`cost` leaves out the rule for `label`, which the tree above may have already."""

    cost: float
    label: Label
    attribute: str = ""
    branches: Mapping[str | None, tuple[tuple[Case, ...], "_Tree"]] = {}


def passes(values: Mapping[str, str], tests: Sequence[Test]) -> bool:
    return all(values.get(name) in own for name, own in tests)


def is_named_after(attribute: str, goal: str) -> bool:
    """As `Tense` and `Aspect-Tense` are after `Tense`."""
    return goal.casefold() in attribute.casefold().split("-")


def total(counts: Iterable[Mapping[K, int]]) -> Counter[K]:
    found = Counter[K]()
    for own in counts:
        found.update(own)
    return found


def _weights(cases: Iterable[Case]) -> dict[Label, float]:
    found: dict[Label, float] = {}
    for case in cases:
        for label, weight in case.weights.items():
            found[label] = found.get(label, 0) + weight
    return found


def _disagreement(groups: Iterable[Counter[Label]]) -> float:
    """How often two tokens of one group have different labels."""
    n_others, n_different = 0, 0.0
    for counts in groups:
        size = counts.total()
        n_others += size - 1
        n_different += size - sum(count**2 for count in counts.values()) / size
    return n_different / (n_others + 1)


def labels_by_lemma(cases: Iterable[Case]) -> dict[str, Counter[Label]]:
    lemmas: dict[str, Counter[Label]] = {}
    for case in cases:
        for lemma, counts in case.lemmas.items():
            lemmas.setdefault(lemma, Counter()).update(counts)
    return lemmas


def _is_lexical(cases: Sequence[Case]) -> bool:
    """Whether a few lemmas tell the label and the tags do not, as with the types of pronouns."""
    noise = _disagreement(case.counts for case in cases)
    if noise < _LEXICAL_NOISE:
        return False
    lemmas = labels_by_lemma(cases).values()
    is_closed = len(lemmas) * _TOKENS_OF_LEMMA < sum(counts.total() for counts in lemmas)
    return is_closed and _disagreement(lemmas) * _FAR_LESS < noise


def _by_value(cases: Sequence[Case], name: str) -> dict[str | None, tuple[Case, ...]]:
    groups: dict[str | None, list[Case]] = {}
    for case in cases:
        groups.setdefault(case.values.get(name), []).append(case)
    return {value: tuple(own) for value, own in groups.items()}


@dataclass
class TreeLearner:
    """`heads` are the source's attributes that every path must test first, as for a part of speech."""

    attributes: Mapping[str, Attribute]
    goal: str
    heads: Sequence[str] = ()
    most_depth: int = 5
    _best: dict[tuple[Case, ...], _Tree] = field(default_factory=dict)

    def learn(self, cases: Sequence[Case]) -> Node:
        root = next(iter(self.attributes))
        has_lexical_part = any(map(_is_lexical, _by_value(cases, root).values()))
        heads = self.heads or ([root] if has_lexical_part else [])
        return self._node((), tuple(cases), self._by_heads(tuple(cases), heads))

    def _by_heads(self, cases: tuple[Case, ...], heads: Sequence[str]) -> _Tree:
        if not heads or not any(heads[0] in case.values for case in cases):
            return self._tree(cases, 0) if not heads else self._by_heads(cases, heads[1:])
        groups = _by_value(cases, heads[0]).items()
        return _Tree(0, (), heads[0], {value: (own, self._by_heads(own, heads[1:])) for value, own in groups})

    def _tree(self, cases: tuple[Case, ...], depth: int) -> _Tree:
        if cases not in self._best:
            trees = [leaf := self._leaf(cases)]
            unavoidable = sum(sum(case.weights.values()) - max(case.weights.values()) for case in cases)
            if depth < self.most_depth and leaf.cost - unavoidable > _RULE and not _is_lexical(cases):
                names = dict.fromkeys(name for case in cases for name in case.values)
                splits = [(name, groups) for name in names if len(groups := _by_value(cases, name)) > 1]
                splits.sort(key=lambda split: self._doubt(*split))
                width = _WIDTHS[depth] if depth < len(_WIDTHS) else 1
                noise = _disagreement(case.counts for case in cases)
                trees += [self._split(name, groups, depth, noise) for name, groups in splits[:width]]
            self._best[cases] = min(trees, key=lambda tree: tree.cost + _RULE * bool(tree.label))
        return self._best[cases]

    def _leaf(self, cases: Sequence[Case]) -> _Tree:
        """A feature needs more than half of the evidence, but every tag needs a part of speech."""
        weights = _weights(cases)
        label, size = max(weights, key=weights.__getitem__), sum(weights.values())
        label = label if self.heads or weights[label] * 2 > size else ()
        return _Tree(size - weights.get(label, 0), label)

    def _test_cost(self, name: str) -> float:
        return _TEST + _NAMESAKE * is_named_after(name, self.goal)

    def _doubt(self, name: str, groups: Mapping[str | None, Sequence[Case]]) -> float:
        """The entropy that a split leaves, and what its branches cost: a quick guess at its worth."""
        bits = 0.0
        for weights in map(_weights, groups.values()):
            size = sum(weights.values())
            bits += sum(weight * log2(size / weight) for weight in weights.values()) + _RULE
        return bits + self._test_cost(name)

    def _split(self, name: str, groups: Mapping[str | None, tuple[Case, ...]], depth: int, noise: float) -> _Tree:
        branches = {value: (own, self._tree(own, depth + 1)) for value, own in groups.items()}
        trees = [tree for _, tree in branches.values()]
        [(usual, n_usual)] = Counter(tree.label for tree in trees).most_common(1)
        lacking = branches[None][1].label if None in branches else None
        # A flag is an exception to the tags that lack it. At the top, nothing is given without a reason.
        is_flagged = lacking is not None and len(trees) == 2 and len(self.attributes[name].values) == 1
        label = (lacking if is_flagged else usual if n_usual * 2 > len(trees) else ()) if depth else ()
        listed = [tree for tree in trees if tree.label != label]
        n_rules = len({tree.label for tree in listed if not tree.branches}) + sum(bool(one.branches) for one in listed)
        cost = sum(tree.cost for tree in trees) + _RULE * n_rules + _VALUE * len(listed) + self._test_cost(name)
        sizes = [sum(_weights(own).values()) for own in groups.values()]
        cost += _CHANCE * noise * (sum(map(sqrt, sizes)) - sqrt(sum(sizes)))
        return _Tree(cost, label or (), name, branches)

    def _node(self, tests: tuple[Test, ...], cases: Sequence[Case], tree: _Tree) -> Node:
        """Values that simply give the same label share a node."""
        node, groups = Node(tests, Outcome((tree.label,)), cases), dict[object, list[str | None]]()
        for value, (_, branch) in tree.branches.items():
            is_alone = branch.branches or (value and self.attributes[tree.attribute].values[value].children)
            groups.setdefault((value, None) if is_alone or tree.attribute in self.heads else branch.label, []).append(
                value
            )
        for values in groups.values():
            own = [case for value in values for case in tree.branches[value][0]]
            test = tree.attribute, (*values, *self._unseen_below(tree, values[0]))
            node.children.append(self._node((test,), own, tree.branches[values[0]][1]))
        return node

    def _unseen_below(self, tree: _Tree, value: str | None) -> Iterator[str]:
        """A finer value that the sample lacks goes with the one above it."""
        attribute = self.attributes[tree.attribute]
        for child in attribute.values[value].children if value else ():
            finer = attribute.at_or_below([child])
            if not any(one in tree.branches or attribute.values[one].parents[1:] for one in finer):
                yield from finer
