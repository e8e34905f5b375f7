"""Keeps a learned rule from claiming more than the sample shows."""

from collections import Counter
from collections.abc import Mapping

from tagsetc.mapping.learning.exceptions import LEMMA
from tagsetc.mapping.learning.trees import NOTHING, Node, passes, total
from tagsetc.model.reading import Tag

# What so few lemmas show may be a matter of those words.
_FEW_LEMMAS = 2
# A feature that fewer of a rule's tokens have is a guess.
_LEAST_SHARE = 0.75


def weigh_doubts(tree: Node, lemmas: Mapping[Tag, Counter[str]], *, is_head: bool, by_lemma: bool) -> None:
    """`lemmas` counts those of each source tag in the whole text.

    A rule with several conditions may rest on a word or two, and apply mostly to others. As an exception, it is then
    kept to those words, and otherwise it is a guess.
    """
    for parent, above in list(tree.walk()):
        for leaf in (child for child in parent.children if child.cases and child.outcome != parent.outcome):
            label, counts = leaf.outcome.labels[0], total(case.counts for case in leaf.cases)
            if any(child.cases for child in leaf.children):
                continue
            is_doubtful = not (is_head or leaf.children) and label and counts[label] < _LEAST_SHARE * counts.total()
            shown = {lemma for case in leaf.cases for lemma in case.lemmas}
            if above and len(shown) <= _FEW_LEMMAS and not leaf.children:
                path = (*above, *leaf.tests)
                everywhere = total(own for tag, own in lemmas.items() if passes(dict(tag), path))
                if sum(everywhere[lemma] for lemma in shown) * 2 < everywhere.total():
                    if by_lemma and parent.outcome != NOTHING and not parent.outcome.is_guess:
                        leaf.tests += ((LEMMA, tuple(sorted(shown))),)
                    else:
                        is_doubtful = True
            if is_doubtful and label:
                leaf.outcome = leaf.outcome._replace(is_guess=True)
