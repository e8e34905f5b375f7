"""Columns of interned values, so that each distinct word or tag is judged once."""

from collections.abc import Callable, Hashable, Iterable, Sequence
from dataclasses import dataclass
from typing import Any, Generic, TypeVar

import numpy as np
from numpy.typing import NDArray

Indices = NDArray[np.int64]
Flags = NDArray[np.bool_]
V = TypeVar("V", bound=Hashable)
W = TypeVar("W", bound=Hashable)

# The most machine words that `distinct_rows` compares.
WIDEST_ROW = 8
_FACTORS = np.array([pow(0x9E3779B97F4A7C15, 2 * power + 1, 1 << 64) for power in range(WIDEST_ROW + 3)], np.uint64)


@dataclass(frozen=True)
class Column(Generic[V]):
    """The value of token `i` is `values[codes[i]]`. Judge each value once, and index with the codes."""

    values: Sequence[V]
    codes: Indices

    def __len__(self) -> int:
        return len(self.codes)

    def __getitem__(self, row: int) -> V:
        return self.values[self.codes[row]]

    def tolist(self) -> list[V]:
        return list(map(self.values.__getitem__, self.codes.tolist()))

    def take(self, rows: Indices | Flags | slice) -> "Column[V]":
        return Column(self.values, self.codes[rows])

    def counts(self) -> dict[V, int]:
        counts = np.bincount(self.codes, minlength=len(self.values)).tolist()
        return {value: count for value, count in zip(self.values, counts, strict=True) if count}

    def compacted(self) -> "Column[V]":
        """With only the values that occur, in the order of their first occurrence."""
        firsts = np.full(len(self.values), len(self))
        np.minimum.at(firsts, self.codes, np.arange(len(self)))
        used = np.flatnonzero(firsts < len(self))
        used, numbers = used[np.argsort(firsts[used])], np.zeros(len(self.values), np.int64)
        numbers[used] = np.arange(len(used))
        return Column([self.values[code] for code in used.tolist()], numbers[self.codes])

    def map(self, function: Callable[[V], W]) -> "Column[W]":
        mapped = intern(map(function, self.values))
        if len(mapped.values) == len(self.values):
            return Column(mapped.values, self.codes)
        return Column(mapped.values, mapped.codes[self.codes])

    def array(self, function: Callable[[V], Any], dtype: Any = np.int64) -> NDArray[Any]:
        """`function` of each token's value."""
        return np.fromiter(map(function, self.values), dtype, len(self.values))[self.codes]

    def where(self, test: Callable[[V], Any]) -> Indices:
        """The rows whose value passes `test`."""
        passes = list(map(bool, map(test, self.values)))
        return np.flatnonzero(np.array(passes)[self.codes]) if any(passes) else self.codes[:0]


def intern(items: Iterable[V]) -> Column[V]:
    numbers: dict[V, int] = {}
    codes = [numbers.setdefault(item, len(numbers)) for item in items]
    return Column(list(numbers), np.array(codes, np.int64))


def constant(value: V, size: int) -> Column[V]:
    return Column([value], np.zeros(size, np.int64))


def overlaid(column: Column[V], rows: Indices, values: Column[V]) -> Column[V]:
    """`column` with `values` at `rows`."""
    if len(rows) == len(column) and (np.diff(rows) > 0).all():
        return values
    both = joined([column, values])
    both.codes[rows] = both.codes[len(column) :]
    return both.take(slice(len(column)))


def paired(first: Column[V], second: Column[W]) -> Column[tuple[V, W]]:
    width = max(1, len(second.values))
    keys = first.codes * width + second.codes
    examples, codes = distinct_numbers(keys)
    pairs = (divmod(key, width) for key in keys[examples].tolist())
    return Column([(first.values[left], second.values[right]) for left, right in pairs], codes)


def joined(columns: Sequence[Column[V]]) -> Column[V]:
    """The columns one after the other."""
    merged = intern(value for column in columns for value in column.values)
    offsets = np.cumsum([0, *(len(column.values) for column in columns)])
    parts = [merged.codes[column.codes + offset] for column, offset in zip(columns, offsets, strict=False)]
    return Column(merged.values, np.concatenate([merged.codes[:0], *parts]))


def ranges(starts: Indices, sizes: Indices) -> Indices:
    """So many numbers from each start on, one range after the other."""
    return np.asarray(np.arange(sizes.sum()) + (starts - np.cumsum(sizes) + sizes).repeat(sizes))


def distinct_numbers(numbers: Indices) -> tuple[Indices, Indices]:
    """A position of each distinct number, and for each position the index among those."""
    return distinct_rows(numbers.view(np.uint64)[:, None])


def distinct_rows(words: NDArray[np.uint64]) -> tuple[Indices, Indices]:
    """One row for each distinct row of `words`, and each row's index among those. A hash only proposes."""
    n_rows, width = words.shape
    rows = np.arange(n_rows)
    owners, pending, some = rows, rows, words
    for attempt in range(4):
        bits = len(pending).bit_length() + 1
        if attempt < 3:
            hashes = some[:, 0] * _FACTORS[attempt] if width == 1 else some @ _FACTORS[attempt : attempt + width]
            slots = (hashes >> np.uint64(64 - bits)).view(np.int64)
        else:
            slots = np.unique(some, axis=0, return_inverse=True)[1].ravel()
        table = np.empty(1 << bits, np.int64)
        table[slots] = pending
        found = table.take(slots)
        if attempt:
            owners[pending] = found
        else:
            owners = found
        clashes = np.flatnonzero(some != words.take(found, axis=0))
        if not len(clashes):
            break
        clashes //= width
        pending = pending[clashes[np.diff(clashes, prepend=-1) > 0]]
        some = words.take(pending, axis=0)
    examples = np.flatnonzero(owners == rows)
    numbers = np.empty(n_rows, np.int64)
    numbers[examples] = rows[: len(examples)]
    return examples, numbers.take(owners)
