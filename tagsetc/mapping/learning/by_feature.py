"""Learns rules for each attribute of the target by itself, as a person would write them."""

from collections.abc import Iterator, Mapping

from tagsetc.mapping.learning.analogies import add_analogies
from tagsetc.mapping.learning.doubts import weigh_doubts
from tagsetc.mapping.learning.exceptions import LEMMA, add_exceptions
from tagsetc.mapping.learning.guesses import add_unseen_heads, add_unseen_values, doubt_other_values
from tagsetc.mapping.learning.legality import make_legal
from tagsetc.mapping.learning.regions import Regions
from tagsetc.mapping.learning.sample import Evidence
from tagsetc.mapping.learning.text import rule_lines
from tagsetc.mapping.learning.trees import Node, TreeLearner
from tagsetc.model.attributes import feature_values
from tagsetc.model.diagram import step_budget
from tagsetc.model.reading import Tag


def feature_rules(evidence: Evidence) -> Iterator[str]:
    """Raises `LimitError` if it takes too many rules to keep every result legal."""
    translations = {tag: feature_values(tag) for _, _, tag in evidence.pairs}
    trees = {name: _tree(evidence, name, translations) for name in evidence.target.attributes}
    with step_budget():
        regions = Regions(evidence.source, trees.values())
        make_legal(trees, regions, evidence.target)
    with step_budget():
        yield from rule_lines(trees, regions)


def _tree(evidence: Evidence, name: str, translations: Mapping[Tag, Mapping[str, list[str]]]) -> Node:
    source, goal = evidence.source, evidence.target.attributes[name]
    labels = {tag: tuple(values.get(name, ())) for tag, values in translations.items()}
    is_head = name in evidence.target.head_attributes
    learner = TreeLearner(source.attributes, name, source.head_attributes if is_head else ())
    tree = learner.learn(evidence.cases(labels))
    if is_head:
        add_unseen_heads(tree, evidence, labels, goal)
    else:
        add_unseen_values(tree, source, goal)
        add_analogies(tree, source)
    by_lemma = LEMMA not in source.space.attribute_names
    add_exceptions(tree, source, by_lemma=by_lemma, has_candidates=is_head)
    weigh_doubts(tree, evidence.lemmas, is_head=is_head, by_lemma=by_lemma)
    if not is_head:
        doubt_other_values(tree, evidence, goal)
    return tree
