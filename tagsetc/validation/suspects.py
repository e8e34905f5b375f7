"""Legal tags that are probably wrong: variation n-grams (Dickinson and Meurers 2003).

A word that has the same neighbour on both sides should have the same tag. The longer the shared
context, the surer it is that the rarer tag is a mistake.
"""

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence

import numpy as np

from tagsetc.corpus.columns import Indices, paired
from tagsetc.corpus.places import Place
from tagsetc.corpus.sentences import Sentences
from tagsetc.validation.findings import Finding
from tagsetc.wording import counted

_REACH = 6
_COMPARED = 50


def suspects(text: Sentences) -> list[tuple[Finding, list[Place]]]:
    """Each finding with its places, those with the longest shared context first."""
    words = text.words.map(str.lower)
    inner = np.flatnonzero(~text.is_first & ~np.roll(text.is_first, -1) & text.is_tagged)
    contexts = paired(paired(words.take(inner - 1), words.take(inner)), words.take(inner + 1))
    variants = np.unique(contexts.codes * len(text.tags.values) + text.tags.codes[inner]) // len(text.tags.values)
    varying = np.isin(contexts.codes, variants[1:][variants[1:] == variants[:-1]])
    groups: dict[int, list[int]] = defaultdict(list)
    for code, row in zip(contexts.codes[varying].tolist(), inner[varying].tolist(), strict=True):
        groups[code].append(row)
    found = [suspect for rows in groups.values() for suspect in _minorities(text, words.codes, rows)]
    return [suspect[:2] for suspect in sorted(found, key=lambda suspect: -suspect[2])]


def _minorities(text: Sentences, words: Indices, rows: Sequence[int]) -> Iterator[tuple[Finding, list[Place], int]]:
    (usual, n_usual), *others = Counter(text.tags[row] for row in rows).most_common()
    majority = [row for row in rows if text.tags[row] == usual][:_COMPARED]
    for tag, _ in others:
        own = [row for row in rows if text.tags[row] == tag]
        left, right = max((_shared(text, words, one, other) for one in own[:_COMPARED] for other in majority), key=sum)
        trigram = " ".join(text.words.take(slice(own[0] - 1, own[0] + 2)).tolist())
        message = (
            f"'{text.words[own[0]]}' in '{trigram}' is {tag} here, but {usual} in {counted(n_usual, 'other place')}, "
            f"such as {text.place(majority[0])}; up to {left + right + 1} words are the same"
        )
        yield Finding("suspect", tag, message, (usual,)), [text.place(row) for row in own], left + right + 1


def _shared(text: Sentences, words: Indices, one: int, other: int) -> tuple[int, int]:
    def reach(step: int) -> int:
        for distance in range(1, _REACH + 1):
            first, second = one + step * distance, other + step * distance
            edges = [(row + (step < 0)) % len(words) for row in (first, second)]
            if text.is_first[edges].any() or words[first] != words[second]:
                return distance - 1
        return _REACH

    return reach(-1), reach(1)
