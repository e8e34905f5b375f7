"""Guesses the features of a part of speech that the sample lacks from those that are spelt like it.

Codes such as VBDS and BEPS have a structure that their spec does not show.
"""

from collections import Counter
from collections.abc import Hashable, Iterator, Mapping

from tagsetc.mapping.learning.trees import Label, Node, Outcome, total
from tagsetc.model.tagset import Tagset

# A clue whose heads disagree counts for far less than its share.
_SHARPNESS = 6


def add_analogies(tree: Node, source: Tagset) -> None:
    root = source.space.root
    seen = {case.values[root.name] for case in tree.cases}
    for node in [node for node, _ in tree.walk() if node.children and node.children[0].tests[0][0] == root.name]:
        by_head: dict[str, list[Counter[Label]]] = {}
        for case in node.cases:
            by_head.setdefault(case.values[root.name], []).append(case.counts)
        clues = _labels_by_clue({head: total(own).most_common(1)[0][0] for head, own in by_head.items()})
        covered = seen.union(*(child.tests[0][1] for child in node.children))
        for head in (head for head, value in root.values.items() if head not in covered and not value.children):
            label = _likeliest(head, clues)
            if label is not None and label != node.outcome.labels[0]:
                node.children.append(Node(((root.name, (head,)),), Outcome((label,), is_guess=True)))


def _clues(head: str) -> Iterator[Hashable]:
    """How it starts and ends, and each letter with the first, by its place from either end."""
    for size in range(1, len(head) + 1):
        yield "start", head[:size]
        yield "end", head[-size:]
    for at in range(1, len(head)):
        yield head[0], at, head[at]
        yield head[0], at - len(head), head[at]
        yield len(head), at, head[at]


def _labels_by_clue(labels: Mapping[str, Label]) -> dict[Hashable, Counter[Label]]:
    clues: dict[Hashable, Counter[Label]] = {}
    for head, label in labels.items():
        for clue in _clues(head):
            clues.setdefault(clue, Counter())[label] += 1
    return clues


def _likeliest(head: str, clues: Mapping[Hashable, Counter[Label]]) -> Label | None:
    votes: dict[Label, float] = {}
    for counts in filter(None, map(clues.get, _clues(head))):
        for label, count in counts.items():
            votes[label] = votes.get(label, 0) + (count / (counts.total() + 1)) ** _SHARPNESS
    return max(votes, key=votes.__getitem__, default=None)
