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


class Stream(NamedTuple):
    """Token `i` has the features in the row `codes[i + offset]` of `keys`. `name` keeps them apart from others."""

    name: str
    codes: Indices
    keys: Keys
    offset: int = 0


def token_stream(name: str, *keys: Keys) -> Stream:
    """Features that are hardly ever the same for two tokens."""
    return Stream(name, np.arange(len(keys[0])), np.stack(keys, 1))


def _named_keys(stream: Stream) -> Keys:
    """With one more row, for what lies outside the sentence."""
    keys = np.vstack([stream.keys, np.eye(1, stream.keys.shape[1], dtype=np.uint64)])
    return named(f"{stream.name}{stream.offset:+}", keys)


def feature_table(streams: Sequence[Stream]) -> Table:
    used = (np.append(np.flatnonzero(np.bincount(stream.codes)), len(stream.keys)) for stream in streams)
    return Table.of(
        np.concatenate(
            [_named_keys(stream)[rows].ravel() for stream, rows in zip(streams, used, strict=True)]
        )
    )


@dataclass(frozen=True)
class Features:
    """Each token has one bundle for each stream; bundle `b` has the feature numbers from `starts[b]`."""

    bundles: Numbers
    starts: Indices
    numbers: Numbers

    @staticmethod
    def of(text: Text, streams: Sequence[Stream], table: Table) -> "Features":
        bundles, found, first = np.empty((len(streams), len(text)), np.int32), [], 0
        for index, stream in enumerate(streams):
            found.append(table.find(_named_keys(stream)))
            bundles[index] = text.shifted(stream.codes, stream.offset, len(stream.keys)) + first
            first += len(found[-1])
        known = [numbers >= 0 for numbers in found]
        starts = np.append(0, np.cumsum(np.concatenate([flags.sum(1) for flags in known])))
        numbers = np.concatenate(
            [numbers[flags] for numbers, flags in zip(found, known, strict=True)],
            dtype=np.int32,
            casting="unsafe",
        )
        return Features(np.ascontiguousarray(bundles.T), starts, numbers)

    @property
    def arrays(self) -> tuple[Numbers, Indices, Numbers]:
        return self.bundles, self.starts, self.numbers


def columns_of(**keys: Keys) -> Keys:
    """A row of features for each value, from a named array of keys for each feature."""
    return np.stack([named(name, column) for name, column in keys.items()], 1)


def flag(values: NDArray[np.generic]) -> Keys:
    """Small numbers, such as truth values, as keys."""
    return mixed("flag", values)
