"""Adds to a learned tree what the source tag alone does not decide: exceptions by lemma, and other candidates."""

from collections import Counter
from collections.abc import Iterable

from tagsetc.mapping.exact import Test
from tagsetc.mapping.learning.trees import Label, Node, Outcome, labels_by_lemma, total
from tagsetc.model.reading import Tag
from tagsetc.model.tagset import Tagset

LEMMA = "lemma"
# A lemma is an exception with so many tokens, and such a share of its own.
_FEWEST_TOKENS, _LEAST_SHARE = 2, 0.75
# Their rule must mend so many tokens, and such a share of the whole sample.
_LEAST_MENDED, _LEAST_MENDED_SHARE = 6, 0.002
_MOST_LEMMAS = 25
# A rarer part of speech is more likely a slip than a candidate.
_SMALLEST_SHARE = 0.05


def add_exceptions(tree: Node, source: Tagset, *, by_lemma: bool, has_candidates: bool) -> None:
    n_tokens = sum(case.counts.total() for case in tree.cases)
    for leaf in [node for node, _ in tree.walk() if node.cases and not node.children]:
        lemmas, label = labels_by_lemma(leaf.cases), leaf.outcome.labels[0]
        for other, words in _exceptions(lemmas, label, n_tokens).items() if by_lemma else ():
            tags = (case.tag for case in leaf.cases if not case.lemmas.keys().isdisjoint(words))
            leaf.children.append(Node((*_same_heads(source, tags), (LEMMA, tuple(sorted(words)))), Outcome((other,))))
            lemmas = {lemma: counts for lemma, counts in lemmas.items() if lemma not in words}
        if has_candidates:
            leaf.outcome = Outcome(candidates(label, total(lemmas.values())))


def candidates(usual: Label, counts: Counter[Label]) -> tuple[Label, ...]:
    least = max(_FEWEST_TOKENS, _SMALLEST_SHARE * counts.total())
    return usual, *(one for one, count in counts.most_common() if count >= least and one != usual and len(one) == 1)


def _same_heads(source: Tagset, tags: Iterable[Tag]) -> list[Test]:
    """A lemma is an exception only in the parts of speech in which it was seen."""
    names, values = (tuple(dict.fromkeys(own)) for own in zip(*map(source.notation().head, tags), strict=True))
    is_plain = len(names) == 1 and not any(source.attributes[names[0]].values[value].children for value in values)
    return [(names[0], values)] if is_plain else []


def _exceptions(lemmas: dict[str, Counter[Label]], usual: Label, n_tokens: int) -> dict[Label, list[str]]:
    gains: dict[Label, Counter[str]] = {}
    for lemma, counts in lemmas.items():
        [(label, count)] = counts.most_common(1)
        if lemma.strip() and label != usual and count >= max(_FEWEST_TOKENS, _LEAST_SHARE * counts.total()):
            gains.setdefault(label, Counter())[lemma] = count - counts[usual]
    kept = {label: dict(own.most_common(_MOST_LEMMAS)) for label, own in gains.items()}
    least = max(_LEAST_MENDED, _LEAST_MENDED_SHARE * n_tokens)
    return {label: list(own) for label, own in kept.items() if sum(own.values()) >= least}
