"""Mends learned trees so that what they give together is always a legal tag.

The target's attributes are taken in order. Where what one gets cannot go with those before it, it is left out; and
where it cannot be left out, its legal values become candidates, marked as a guess.
"""

from collections.abc import Mapping

from tagsetc.common.errors import LimitError
from tagsetc.mapping.learning.regions import Regions
from tagsetc.mapping.learning.trees import NOTHING, Label, Node, Outcome, total
from tagsetc.model.sets import Tags
from tagsetc.model.tagset import Tagset

_MOST_MENDED = 150


def make_legal(trees: Mapping[str, Node], regions: Regions, target: Tagset) -> None:
    # The tokens for which the same choices remain.
    states = {target.inventory: regions.tokens}
    undecided = {at for variables in target.space.variables.values() for at in variables}
    n_mended = 0
    for name, tree in trees.items():
        undecided -= set(target.space.variables[name])
        following: dict[Tags, Tags] = {}
        for node, path in list(tree.walk()):
            own, mended = regions.own(node, path), dict[Outcome, Tags]()
            for legal, tokens in (state for state in states.items() if own.intersects(state[1])):
                outcome = _legal_outcome(node.outcome, legal, name, tree)
                labels = outcome.labels if outcome != node.outcome else outcome.labels[:1]
                rest = (legal & target.space.any_of(_having(legal, name, one) for one in labels)).project(undecided)
                following[rest] = following.get(rest, regions.space.nothing) | (tokens & own)
                if outcome != node.outcome:
                    mended[outcome] = mended.get(outcome, regions.space.nothing) | (tokens & own)
            for outcome, tokens in mended.items():
                for tests in regions.cover(tokens, path):
                    node.children.append(Node(tests, outcome))
                    if (n_mended := n_mended + 1) > _MOST_MENDED:
                        raise LimitError("it takes too many rules to keep every result legal")
        states = following


def _having(legal: Tags, name: str, label: Label) -> Tags:
    space = legal.space
    return space.all_of([space.only(name, label), *(space.having((name, value)) for value in label)])


def _legal_outcome(outcome: Outcome, legal: Tags, name: str, tree: Node) -> Outcome:
    for kept in (outcome, NOTHING):
        if legal.intersects(_having(legal, name, kept.labels[0])):
            return kept
    attribute, counts = legal.space.attributes[name], total(case.counts for case in tree.cases)
    labels = [(value,) for value in attribute.values if legal.intersects(_having(legal, name, (value,)))]
    labels.sort(key=lambda label: (attribute.depths[label[0]], -counts[label]))
    return Outcome(tuple(labels) or ((),), is_guess=len(labels) > 1)
