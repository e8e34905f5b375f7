"""What the tokeniser's CRF sees of a gap."""

from collections.abc import Iterator

import numpy as np

from tagsetc.corpus.columns import Indices
from tagsetc.tagging.crf.hashing import Keys, mixed
from tagsetc.tagging.tokenising.gaps import Gaps


def gap_features(gaps: Gaps, rows: Indices) -> Keys:
    """A row for each. Gaps with and without a space share no feature."""
    is_spaced = gaps.is_spaced[rows]
    return np.stack([mixed(str(number), is_spaced, *own) for number, own in enumerate(_templates(gaps, rows))], 1)


def _templates(gaps: Gaps, rows: Indices) -> Iterator[tuple[np.ndarray, ...]]:
    pieces = {step: np.clip(rows + step, 0, len(gaps) - 1) for step in range(-2, 3)}
    word = {step: gaps.keys(gaps.starts[at], gaps.ends[at], is_lowered=True) for step, at in pieces.items()}
    kind = {step: mixed("kind", gaps.kinds[gaps.starts[at]], gaps.is_spaced[at]) for step, at in pieces.items()}
    size = {step: np.minimum(gaps.ends[at] - gaps.starts[at], 5) for step, at in pieces.items()}
    is_known = {step: gaps.known.find(keys) >= 0 for step, keys in word.items()}
    before, after = gaps.spelling.characters[gaps.ends[rows] - 1], gaps.spelling.characters[gaps.nexts[rows]]
    rule, unicode = gaps.by_rule[rows], gaps.by_unicode[rows]
    inside, ending, starting = (own[rows] for own in _known_words(gaps))
    is_open = _is_in_quotes(gaps)[rows]

    yield from ((), (rule, unicode), (before,), (after,), (word[-1], kind[0]), (word[0],), (word[1],))
    # Where sentences have no full stop, the ending of the last word shows where they end.
    ends = gaps.ends[rows]
    endings = [gaps.keys(np.maximum(ends - n * gaps.is_spaced[rows], gaps.starts[rows]), ends) for n in (1, 2, 3)]
    yield from ((own, kind[1]) for own in endings)
    yield from ((own, rule) for own in endings)
    yield from ((kind[0], kind[1]), (kind[-1], kind[0], kind[1]), (kind[0], kind[1], kind[2]))
    yield from ((kind[-2], kind[-1], kind[0]), (kind[-1], size[-1], kind[0]), (kind[0], kind[1], size[1]))
    yield from ((word[0], word[1]), (word[-1], word[0]), (word[1], word[2]), (kind[0], word[1]), (word[0], kind[1]))
    yield from ((rule, kind[0]), (rule, kind[1]), (rule, word[0]), (rule, word[1]))
    yield from ((rule, inside), (rule, ending), (rule, starting), (inside > 0, ending, starting))
    yield from ((kind[0], kind[1], is_known[1]), (kind[0], is_known[-1], size[-1]), (rule, is_known[0], is_known[1]))
    yield from ((rule, *(gaps.by_rule[pieces[step]] for step in (-1, 1))), (kind[0], kind[1], is_open))


def _known_words(gaps: Gaps) -> Indices:
    """For each gap, the pieces of the longest known word around it, that ends there, and that starts there."""
    sizes = np.zeros((3, len(gaps)), np.int64)
    for more, firsts in enumerate(gaps.known_runs, 1):
        sizes[0, firsts[:, None] + np.arange(more)] = more
        sizes[1, firsts + more] = more
        sizes[2, firsts - 1] = more
    return np.minimum(sizes, 3)


def _is_in_quotes(gaps: Gaps) -> np.ndarray:
    """Whether the last bracket or quotation mark of the paragraph came at the start of a word."""
    is_mark = np.isin(gaps.kinds[gaps.starts], list(map(ord, '"“”„«»()[]「」')))
    last = np.maximum.accumulate(np.where(is_mark | gaps.is_last, np.arange(len(gaps)), 0))
    return np.asarray(is_mark[last] & np.roll(gaps.is_spaced, 1)[last] & ~gaps.is_spaced[last])
