"""Which lines of a file an edit changed."""

from collections.abc import Sequence

import numpy as np


def changed_lines(before: Sequence[bytes], after: Sequence[bytes]) -> list[tuple[int, int, int, int]]:
    """Each range of the lines `before`, with the range that took its place `after`."""
    if len(before) == len(after):
        changed = np.flatnonzero(np.fromiter(map(bytes.__ne__, before, after), bool, len(before))).tolist()
        return [(at, at + 1, at, at + 1) for at in changed]
    from rapidfuzz.distance import Levenshtein

    edits = Levenshtein.opcodes(before, after, score_hint=abs(len(before) - len(after)))
    return [(one.src_start, one.src_end, one.dest_start, one.dest_end) for one in edits if one.tag != "equal"]
