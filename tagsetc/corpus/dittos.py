"""Units of several words with one tag, which ditto numbers mark: `II31 II32 II33`."""

import numpy as np

from tagsetc.corpus.columns import Indices


def broken_units(numbers: Indices, bounds: Indices) -> Indices:
    """The tokens with a ditto number that are not in a whole unit within a sentence. Others have the number 0."""
    is_whole = numbers == 0
    for size in range(2, 10):
        starts = np.flatnonzero(numbers == size * 10 + 1)
        starts = starts[starts + size <= bounds[np.searchsorted(bounds, starts, side="right")]]
        rows = starts[:, None] + np.arange(size)
        is_whole[rows[(numbers[rows] == size * 10 + 1 + np.arange(size)).all(1)]] = True
    return np.flatnonzero(~is_whole)
