"""The features of tokens, kept per distinct value and never as strings per token."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from tagsetc.corpus.columns import Flags, Indices
from tagsetc.tagging.crf.hashing import Keys, Numbers, mixed, named
from tagsetc.tagging.crf.tables import Table
from tagsetc.tagging.text import Text

# The feature of a place outside the sentence.
_OUTSIDE = np.ones((1, 1), np.uint64)


class Stream(NamedTuple):
    """Token `i` has the features in the row `codes[i + offset]` of `keys`. `name` keeps them apart from others."""

    name: str
    codes: Indices
    keys: Keys
    offset: int = 0

    @property
    def full_name(self) -> str:
        return f"{self.name}{self.offset:+}"


def token_stream(name: str, *keys: Keys) -> Stream:
    """Features that are hardly ever the same for two tokens."""
    return Stream(name, np.arange(len(keys[0])), np.stack(keys, 1))


def feature_table(streams: Sequence[Stream]) -> Table:
    used = (np.append(stream.keys[np.flatnonzero(np.bincount(stream.codes))], _OUTSIDE) for stream in streams)
    return Table.of(np.concatenate([named(stream.full_name, keys) for stream, keys in zip(streams, used, strict=True)]))


class Features(NamedTuple):
    """Each token has one of `bundles` for each stream; bundle `b` has the feature `numbers` from `starts[b]` on."""

    bundles: Numbers
    starts: Indices
    numbers: Numbers


def features_of(text: Text, streams: Sequence[Stream], table: Table, is_needed: Flags | None = None) -> Features:
    """Those that `table` has. The bundles of a token that is not needed may be empty."""
    bundles, found, first = np.empty((len(streams), len(text)), np.int32), [], 0
    rows = slice(None) if is_needed is None else np.flatnonzero(is_needed)
    for own, stream in zip(bundles, streams, strict=True):
        codes = text.shifted(stream.codes, stream.offset, len(stream.keys))
        is_used = np.zeros(len(stream.keys) + 1, bool)
        is_used[codes[rows]] = True
        found.append(table.find_named(stream.full_name, stream.keys, is_used))
        found.append(table.find_named(stream.full_name, _OUTSIDE, is_used[-1:]))
        np.add(codes, first, out=own, casting="unsafe")
        first += len(stream.keys) + 1
    sizes, numbers = map(np.concatenate, zip(*found, strict=True))
    return Features(np.ascontiguousarray(bundles.T), np.append(0, np.cumsum(sizes)), numbers)


def columns_of(**keys: Keys) -> Keys:
    """A row of features for each value, from a named array of keys for each feature."""
    return np.stack([named(name, column) for name, column in keys.items()], 1)


def flag(values: NDArray[np.generic]) -> Keys:
    """Small numbers, such as truth values, as keys."""
    return mixed("flag", values)
