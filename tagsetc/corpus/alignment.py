"""Lines up texts whose words are cut a little differently."""

from collections.abc import Sequence
from functools import reduce
from itertools import product
from typing import NamedTuple

import numpy as np

from tagsetc.common.errors import InputError
from tagsetc.common.wording import counted
from tagsetc.corpus.addresses import letters
from tagsetc.corpus.columns import Indices, joined
from tagsetc.corpus.places import Place
from tagsetc.corpus.sentences import Sentences

# The same letters are looked for in so many tokens. A contraction, whose parts have other letters, has far fewer.
_MOST_TOKENS, _MOST_PARTS = 50, 4
# After a contraction, so many words must agree again.
_N_AGREEING = 2
_RUN = 1000
_MOST_SHOWN = 10


class Mismatch(NamedTuple):
    """Where the first text has `words`, another has `others` at `other_place`."""

    place: Place
    words: list[str]
    other_place: Place
    others: list[str]

    def __str__(self) -> str:
        return f"{self.place} has {' | '.join(self.words)} where {self.other_place} has {' | '.join(self.others)}"

    def as_json(self) -> list[dict[str, object]]:
        sides = ((self.place, self.words), (self.other_place, self.others))
        return [{"file": place.file, "line": place.line, "words": words} for place, words in sides]


def mismatch_lines(mismatches: Sequence[Mismatch]) -> list[str]:
    if not mismatches:
        return []
    more = [f"  and {len(mismatches) - _MOST_SHOWN:,} more"] if mismatches[_MOST_SHOWN:] else []
    title = f"Left out: {counted(len(mismatches), 'place')} where the words are cut differently."
    return [title, *(f"  {one}" for one in mismatches[:_MOST_SHOWN]), *more]


def aligned(texts: Sequence[Sentences]) -> tuple[list[Indices], list[Mismatch]]:
    """For each text, the rows of the tokens that all have. Raises `InputError` where they are not the same text."""
    pairs, mismatches = [], list[Mismatch]()
    for other in texts[1:]:
        pairs.append(_paired_rows(texts[0], other, mismatches))
    common = reduce(np.intersect1d, (first for first, _ in pairs))
    return [common, *(own[first.searchsorted(common)] for first, own in pairs)], mismatches


def _paired_rows(one: Sentences, other: Sentences, mismatches: list[Mismatch]) -> tuple[Indices, Indices]:
    ours, theirs = np.split(joined([one.words, other.words]).codes, [len(one)])
    are_kept = np.ones(len(one), bool), np.ones(len(other), bool)
    here = there = 0
    while size := min(_RUN, len(one) - here, len(other) - there):
        unequal = np.flatnonzero(ours[here : here + size] != theirs[there : there + size])
        step = int(unequal[0]) if len(unequal) else size
        here, there = here + step, there + step
        if len(unequal):
            words, others = _differing(one, here, other, there)
            mismatches.append(Mismatch(one.place(here), words, other.place(there), others))
            are_kept[0][here : here + len(words)] = are_kept[1][there : there + len(others)] = False
            here, there = here + len(words), there + len(others)
    if here < len(one) or there < len(other):
        extra = one.place(here) if here < len(one) else other.place(there)
        raise InputError(f"the words do not line up: the other file has ended where {extra} has '{extra.word}'")
    return np.flatnonzero(are_kept[0]), np.flatnonzero(are_kept[1])


def _differing(one: Sentences, here: int, other: Sentences, there: int) -> tuple[list[str], list[str]]:
    """The words of each text up to where they agree again."""
    words, others = (
        text.words.take(slice(at, at + _MOST_TOKENS)).tolist() for text, at in ((one, here), (other, there))
    )
    starts = {letters("".join(others[:size])): size for size in range(len(others), 0, -1)}
    for size in range(1, len(words) + 1):
        if n_others := starts.get(letters("".join(words[:size]))):
            return words[:size], others[:n_others]
    for size, n_others in sorted(product(range(1, _MOST_PARTS + 1), repeat=2), key=sum):
        is_contraction = (
            min(size, n_others) == 1 < max(size, n_others) and size <= len(words) and n_others <= len(others)
        )
        if is_contraction and words[size:][:_N_AGREEING] == others[n_others:][:_N_AGREEING]:
            return words[:size], others[:n_others]
    place, other_place = one.place(here), other.place(there)
    raise InputError(f"the words do not line up: {place} has '{words[0]}' where {other_place} has '{others[0]}'")
