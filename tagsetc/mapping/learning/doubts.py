"""Keeps a learned rule from claiming more than the sample shows."""

from collections import Counter
from collections.abc import Mapping, Sequence

from tagsetc.mapping.exact import Test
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
        for leaf in parent.children:
            if not leaf.cases or leaf.outcome == parent.outcome:
                continue
            if leaf.children:
                if not is_head and leaf.outcome.labels[0] and _share_right(leaf) < _LEAST_SHARE:
                    leaf.outcome = leaf.outcome._replace(is_guess=True)
                continue
            label, counts = leaf.outcome.labels[0], total(case.counts for case in leaf.cases)
            words = _few_words(leaf, above, lemmas) if above else ()
            if words and by_lemma and parent.outcome != NOTHING and not parent.outcome.is_guess:
                leaf.tests += ((LEMMA, words),)
            elif label and (words or (not is_head and counts[label] < _LEAST_SHARE * counts.total())):
                leaf.outcome = leaf.outcome._replace(is_guess=True)


def _share_right(node: Node) -> float:
    """Among the tokens that no exception takes."""
    counts = total(
        own
        for case in node.cases
        for lemma, own in case.lemmas.items()
        if not any(passes(case.values | {LEMMA: lemma}, child.tests) for child in node.children)
    )
    return counts[node.outcome.labels[0]] / counts.total() if counts else 1


def _few_words(leaf: Node, above: Sequence[Test], lemmas: Mapping[Tag, Counter[str]]) -> tuple[str, ...]:
    """The lemmas of a leaf in the sample, if they are few and most of its tokens in the whole text have others."""
    shown = {lemma for case in leaf.cases for lemma in case.lemmas}
    if len(shown) > _FEW_LEMMAS:
        return ()
    everywhere = total(own for tag, own in lemmas.items() if passes(dict(tag), (*above, *leaf.tests)))
    return tuple(sorted(shown)) if sum(everywhere[lemma] for lemma in shown) * 2 < everywhere.total() else ()
