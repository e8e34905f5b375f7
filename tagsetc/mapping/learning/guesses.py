"""Adds to a learned tree what the sample does not show, marked as guesses."""

import unicodedata
from collections import Counter
from collections.abc import Hashable, Iterator, Mapping
from itertools import islice

from tagsetc.mapping.learning.sample import Evidence
from tagsetc.mapping.learning.trees import NOTHING, Label, Node, Outcome, is_named_after, passes, total
from tagsetc.model.attributes import Attribute, Named
from tagsetc.model.reading import Tag
from tagsetc.model.rules import fold
from tagsetc.model.tagset import Tagset

# A shorter name, such as a letter, is the same as another by chance.
_SHORTEST_NAME = 2
_FEWEST_CHECKS = 2
_MOST_WORDS = 200


def add_unseen_values(tree: Node, source: Tagset, goal: Attribute) -> None:
    """A value that the sample lacks is taken for its namesake in the goal, or for what the same code means in other
    branches, if that is right for most of the values beside it."""
    splits = [node for node, _ in tree.walk() if node.children]
    for node in splits:
        attribute, seen = source.attributes[node.children[0].tests[0][0]], _labels(node)
        namesakes = {name: _namesake(value, goal) for name, value in attribute.values.items()}
        for labels in [namesakes, *(_labels(other) for other in splits if other is not node)]:
            checks = [labels[value] == label for value, label in seen.items() if labels.get(value)]
            if sum(checks) < _FEWEST_CHECKS or sum(checks) * 4 < len(checks) * 3:
                continue
            for value in (value for value in attribute.values if value not in seen and labels.get(value)):
                seen[value] = labels[value]
                if labels[value] != node.outcome.labels[0]:
                    node.children.append(Node(((attribute.name, (value,)),), Outcome((labels[value],), is_guess=True)))


def doubt_other_values(tree: Node, evidence: Evidence, goal: Attribute) -> None:
    """A rule may give a tense without testing the source's own, because its tokens in the sample all have one. For
    a tense that the sample lacks, it is then a guess."""
    for attribute in (one for one in evidence.source.attributes.values() if is_named_after(one.name, goal.name)):
        seen = {case.values.get(attribute.name) for case in tree.cases}
        unseen = [values for tag in evidence.lemmas if (values := dict(tag)).get(attribute.name) not in seen]
        for leaf, path in list(tree.walk()):
            label = leaf.outcome.labels[0]
            if leaf.children or not leaf.cases or not label or attribute.name in dict(path):
                continue
            for value in dict.fromkeys(values.get(attribute.name) for values in unseen if passes(values, path)):
                if value and not attribute.values[value].children:
                    guess = _namesake(attribute.values[value], goal) or label
                    leaf.children.append(Node(((attribute.name, (value,)),), Outcome((guess,), is_guess=True)))


def _labels(node: Node) -> dict[str, Label]:
    return {value: child.outcome.labels[0] for child in node.children for value in child.tests[0][1] if value}


def _namesake(value: Named, goal: Attribute) -> Label:
    def names(one: Named) -> set[str]:
        texts = (one.name, one.long_name, one.gloss.removeprefix(f"{goal.name}="))
        return {fold(text) for text in texts if len(text) >= _SHORTEST_NAME or text.isdecimal()}

    found = tuple(name for name, other in goal.values.items() if names(other) & names(value))
    return found if len(found) == 1 else ()


def add_unseen_heads(
    tree: Node, evidence: Evidence, labels: Mapping[Tag, Label], goal: Attribute | None = None
) -> None:
    """A part of speech that the sample lacks is taken for its namesake in the goal, or else by its words. A new value
    within a part of speech gets what its other values get."""
    source = evidence.source
    for node, _ in tree.walk():
        counts = total(dict.fromkeys(case.counts, 1) for case in node.cases)
        if node.outcome == NOTHING and () not in counts and node.children[0].tests[0][0] not in source.head_attributes:
            node.outcome = Outcome(tuple(label for label, _ in counts.most_common()), is_guess=True)
    seen, guesser = {source.notation().head(case.tag) for case in tree.cases}, _Guesser(evidence, labels)
    for (name, value), tags in (pair for pair in source.parts_of_speech if pair[0] not in seen):
        label = (_namesake(source.attributes[name].values[value], goal) if goal else ()) or guesser.label((name, value))
        # Where heads come from two attributes, the node for the first is the parent.
        tag, parent = dict(tags.first()), tree
        while deeper := [child for child in parent.children if tag.get(child.tests[0][0]) in child.tests[0][1]]:
            parent = deeper[0]
        if label:
            parent.children.append(Node(((name, (value,)),), Outcome((label,), is_guess=True)))


def _clues(head: str, word: str) -> Iterator[tuple[Hashable, float]]:
    """With their weights: the word, the start of the tag, as for VBPS beside VBPI, and how the word ends and looks."""
    shape = "".join(dict.fromkeys(map(unicodedata.category, word[:3])))
    yield ("word", fold(word)), 4
    yield ("close relative", head[:4]), 4
    yield ("relative", head[:2]), 3
    yield (shape, word[-3:]), 2
    yield shape, 1
    yield None, 0.01


class _Guesser:
    """Each different word of a part of speech votes for the labels of the tokens that share a clue with it."""

    def __init__(self, evidence: Evidence, labels: Mapping[Tag, Label]) -> None:
        self.words: dict[tuple[str, str], dict[str, None]] = {}
        self.counts: dict[Hashable, Counter[Label]] = {}
        for parts, _, word, translation in evidence.tokens:
            head = evidence.source.notation().head(parts[0])
            self.words.setdefault(head, {}).update({word: None} if len(parts) == 1 else {})
            for clue, _ in _clues(head[1], word) if translation and translation[0] in labels else ():
                self.counts.setdefault(clue, Counter())[labels[translation[0]]] += 1

    def label(self, head: tuple[str, str]) -> Label:
        votes: dict[Label, float] = {}
        for word in islice(self.words.get(head) or [""], _MOST_WORDS):
            for clue, weight in _clues(head[1], word):
                size = (counts := self.counts.get(clue, Counter())).total()
                votes |= {label: votes.get(label, 0) + weight * count / size for label, count in counts.items()}
        return max(votes, key=votes.__getitem__)
