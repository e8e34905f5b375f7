"""The features of tokens, kept per distinct value and never as strings per token."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from tagsetc.corpus.columns import Indices
from tagsetc.tagging.hashing import Keys, Table, mixed, named
from tagsetc.tagging.text import Text

Numbers = NDArray[np.int32]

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


@dataclass(frozen=True)
class Features:
    """Each token has one bundle for each stream; bundle `b` has the feature numbers from `starts[b]`."""

    bundles: Numbers
    starts: Indices
    numbers: Numbers

    @staticmethod
    def of(text: Text, streams: Sequence[Stream], table: Table) -> "Features":
        bundles, found, first = np.empty((len(streams), len(text)), np.int32), [], 0
        for row, stream in zip(bundles, streams, strict=True):
            found += [table.find_named(stream.full_name, keys) for keys in (stream.keys, _OUTSIDE)]
            np.add(text.shifted(stream.codes, stream.offset, len(stream.keys)), first, out=row, casting="unsafe")
            first += len(stream.keys) + 1
        sizes, numbers = map(np.concatenate, zip(*found, strict=True))
        return Features(np.ascontiguousarray(bundles.T), np.append(0, np.cumsum(sizes)), numbers)

    @property
    def arrays(self) -> tuple[Numbers, Indices, Numbers]:
        return self.bundles, self.starts, self.numbers


def columns_of(**keys: Keys) -> Keys:
    """A row of features for each value, from a named array of keys for each feature."""
    return np.stack([named(name, column) for name, column in keys.items()], 1)


def flag(values: NDArray[np.generic]) -> Keys:
    """Small numbers, such as truth values, as keys."""
    return mixed("flag", values)
