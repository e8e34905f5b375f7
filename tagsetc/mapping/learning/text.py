"""Writes learned trees as the rules of a mapping."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

from tagsetc.common.wording import counted
from tagsetc.mapping.exact import Test
from tagsetc.mapping.learning.exceptions import LEMMA
from tagsetc.mapping.learning.regions import Regions
from tagsetc.mapping.learning.trees import NOTHING, Node, Outcome, passes
from tagsetc.model.attributes import Condition, Feature, formal


class Support(NamedTuple):
    n_right: int = 0
    n_tokens: int = 0

    def __str__(self) -> str:
        if not self.n_tokens:
            return "the only legal choice"
        return f"{self.n_right:,} of " * (self.n_right < self.n_tokens) + counted(self.n_tokens, "token")


@dataclass
class _Rule:
    gives: list[Feature] = field(default_factory=list)
    supports: list[Support] = field(default_factory=list)

    @property
    def remark(self) -> str:
        """Of several features, the one that is most often wrong counts."""
        return str(max(self.supports, key=lambda one: (one.n_tokens - one.n_right, one.n_tokens)))


def rule_lines(trees: Mapping[str, Node], regions: Regions) -> Iterator[str]:
    """A paragraph for each attribute of the target. Rules with the same condition become one."""
    rules: dict[tuple[Condition, bool], _Rule] = {}
    for name, tree in trees.items():
        supports = _supports(tree, regions)
        for condition, outcome, nodes in _joined(list(_needed(tree, regions)), regions):
            rule = rules.setdefault((condition, outcome.is_guess), _Rule())
            rule.gives += [feature for feature in _features(name, outcome) if feature not in rule.gives]
            own = [supports.get(node, Support()) for node in nodes]
            rule.supports.append(Support(*map(sum, zip(*own, strict=True))))
    heading = ""
    for (condition, is_guess), rule in sorted(rules.items(), key=lambda item: item[0][1]):
        own_heading = "Guesses: check each, and then change [guess] to [M]" if is_guess else rule.gives[0].attribute
        if own_heading != heading:
            yield from ["", f"# {(heading := own_heading)}"]
        line = f"[{'guess' if is_guess else 'M'}] {formal(condition)} ⇒ {formal(rule.gives)}"
        yield line if is_guess and not any(one.n_tokens for one in rule.supports) else f"{line}  # {rule.remark}"


def _features(name: str, outcome: Outcome) -> list[Feature]:
    first, *others = outcome.labels
    if others or len(first) < 2:
        return [Feature(name, tuple(value for label in outcome.labels for value in label[:1]), absent=not first)]
    return [Feature(name, (value,)) for value in first]


class _Needed(NamedTuple):
    """A rule, and the nodes whose tokens it decides."""

    path: tuple[Test, ...]
    outcome: Outcome
    nodes: list[Node]
    has_exceptions: bool = False


def _needed(
    node: Node, regions: Regions, above: tuple[Test, ...] = (), inherited: _Needed | None = None
) -> Iterator[_Needed]:
    """A node needs a rule if some tokens get its outcome, and the rule above gives another."""
    path = (*above, *node.tests)
    if node.outcome == (inherited.outcome if inherited else NOTHING):
        if inherited:
            inherited.nodes.append(node)
    elif _is_used(node, path, node.outcome, regions):
        inherited = _Needed(path, node.outcome, [node], any(one.outcome != node.outcome for one, _ in node.walk()))
        yield inherited
    for child in node.children:
        yield from _needed(child, regions, path, inherited)


def _is_used(node: Node, path: tuple[Test, ...], outcome: Outcome, regions: Regions) -> bool:
    alike = (child for child in node.children if child.outcome == outcome)
    return bool(regions.own(node, path)) or any(_is_used(one, (*path, *one.tests), outcome, regions) for one in alike)


def _joined(rules: Sequence[_Needed], regions: Regions) -> Iterator[tuple[Condition, Outcome, list[Node]]]:
    """Rules that differ only in the values of their last test become one, unless they have exceptions."""
    joined: dict[object, _Needed] = {}
    for rule in rules:
        name, values = rule.path[-1] if rule.path else ("", ())
        is_plain = name and not any(value and regions.space.attributes[name].values[value].children for value in values)
        key = (rule.path[:-1], name, rule.outcome) if is_plain and not rule.has_exceptions else id(rule)
        if (first := joined.setdefault(key, rule)) is not rule:
            path = (*rule.path[:-1], (name, tuple(dict.fromkeys((*first.path[-1][1], *values)))))
            joined[key] = _Needed(path, rule.outcome, first.nodes + rule.nodes)
    return ((regions.condition(rule.path), rule.outcome, rule.nodes) for rule in joined.values())


def _supports(tree: Node, regions: Regions) -> dict[Node, Support]:
    supports: dict[Node, Support] = {}
    for case in tree.cases:
        for lemma, counts in case.lemmas.items():
            node, values = tree, case.values | ({LEMMA: lemma} if regions.lexical else {})
            while child := next((one for one in node.children if passes(values, one.tests)), None):
                node = child
            n_right, n_tokens = supports.get(node, Support())
            supports[node] = Support(n_right + counts[node.outcome.labels[0]], n_tokens + counts.total())
    return supports
