"""Tables of keys, and of what is counted with them."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import NDArray

from tagsetc.common.storage import stored
from tagsetc.corpus.columns import Flags, Indices, ranges
from tagsetc.tagging.crf.borrowing import borrowed
from tagsetc.tagging.crf.hashing import HALF, STIR, Floats, Keys, Numbers, key_of, mix
from tagsetc.tagging.kernels import inner_kernel, kernel

_SMALL = 1 << 16


@kernel
def _index(keys: Keys, slots: Numbers) -> None:
    mask = np.uint64(len(slots) - 1)
    for number in range(len(keys)):
        at = (keys[number] * STIR) >> HALF & mask
        while slots[at] >= 0:
            at = (at + np.uint64(1)) & mask
        slots[at] = number


@inner_kernel
def _number(keys: Keys, slots: Numbers, wanted: np.uint64) -> int:
    """-1 if it is not there. No table has the key "none"."""
    mask = np.uint64(len(slots) - 1)
    at = (wanted * STIR) >> HALF & mask
    # One test, which a processor can predict, since most keys are settled by their first slot.
    while (slots[at] >= 0) & (keys[np.uint32(max(slots[at], 0))] != wanted):
        at = (at + np.uint64(1)) & mask
    return np.int64(slots[at])  # type: ignore[return-value]


@kernel
def _find(keys: Keys, slots: Numbers, wanted: Keys) -> Indices:
    keys, slots = borrowed((keys, slots))
    found = np.empty(len(wanted), np.int64)
    for index in range(np.uint64(len(wanted))):
        found[index] = _number(keys, slots, wanted[index])
    return found


@kernel
def _find_named(keys: Keys, slots: Numbers, name: np.uint64, rows: Keys, is_used: Flags) -> tuple[Indices, Numbers]:
    keys, slots = borrowed((keys, slots))
    sizes, found, n_found = np.zeros(len(rows), np.int64), np.empty(rows.size + 1, np.int32), np.uint64(0)
    for row in range(np.uint64(len(rows))):
        if not is_used[row]:
            continue
        before = n_found
        for column in range(np.uint64(rows.shape[1])):
            number = _number(keys, slots, mix(name, rows[row, column]) * np.uint64(rows[row, column] != 0))
            found[n_found] = number
            n_found += np.uint64(number >= 0)
        sizes[row] = n_found - before
    return sizes, found[:n_found]


@stored("table")
@dataclass(frozen=True)
class Table:
    """Distinct keys, in rising order. A key's number is its position."""

    keys: Keys

    def __len__(self) -> int:
        return len(self.keys)

    @staticmethod
    def of(keys: Keys) -> "Table":
        ordered = np.sort(keys[keys != 0])
        return Table(ordered[np.append(True, ordered[1:] != ordered[:-1])[: len(ordered)]])

    @staticmethod
    def commonest(keys: Keys, most: int, weights: Indices | None = None) -> "Table":
        distinct, codes = np.unique(keys, return_inverse=True)
        return Table.of(distinct[np.argsort(-np.bincount(codes, weights), kind="stable")[:most]])

    @cached_property
    def _slots(self) -> Numbers:
        # Room makes a search quick, as long as the slots fit in a processor's cache.
        room = 4 if len(self.keys) < _SMALL else 2
        slots = np.full(room << len(self.keys).bit_length(), -1, np.int32)
        _index(self.keys, slots)
        return slots

    def find(self, wanted: Keys) -> Indices:
        """The number of each key, or -1."""
        if not len(self):
            return np.full(wanted.shape, -1)
        return _find(self.keys, self._slots, np.ascontiguousarray(wanted).ravel()).reshape(wanted.shape)

    def find_named(self, name: str, rows: Keys, is_used: Flags) -> tuple[Indices, Numbers]:
        """How many keys of each used row of `named(name, rows)` the table has, and their numbers."""
        is_used = is_used & bool(len(self))
        return _find_named(self.keys, self._slots, np.uint64(key_of(name)), np.ascontiguousarray(rows), is_used)

    def lookup(self, wanted: Keys, values: NDArray[Any], default: Any) -> NDArray[Any]:
        """For each key its item of `values`, or `default`."""
        found = self.find(wanted)
        return (
            np.where(found >= 0, values.take(found, mode="clip"), default)
            if len(values)
            else np.full(wanted.shape, default, values.dtype)
        )


NO_KEYS = Table(np.zeros(0, np.uint64))


@stored("counts")
@dataclass(frozen=True)
class Counts:
    """How often each key goes with each class. Key `k` has the entries from `starts[k]`, the commonest first."""

    table: Table
    starts: Indices
    classes: Indices
    counts: Floats

    def is_sound(self) -> bool:
        is_cut = len(self.starts) == len(self.table) + 1 and self.starts[0] == 0 and (np.diff(self.starts) > 0).all()
        return bool(is_cut and self.starts[-1] == len(self.classes) == len(self.counts) and (self.classes >= 0).all())

    @staticmethod
    def of(keys: Keys, classes: Indices, amounts: Indices | None = None) -> "Counts":
        """Keys that are "none" are left out. Among equals, the class that is commoner overall comes first."""
        classes = np.broadcast_to(classes, keys.shape)[keys != 0]
        amounts = None if amounts is None else amounts[keys != 0]
        keys = keys[keys != 0]
        table, width = Table.of(keys), int(classes.max(initial=0)) + 1
        cells = table.find(keys) * width + classes
        pairs, counts = np.unique(cells, return_counts=True)
        if amounts is not None:
            counts = np.bincount(np.searchsorted(pairs, cells), amounts)
        order = np.lexsort((-np.bincount(classes, minlength=width)[pairs % width], -counts, pairs // width))
        starts = np.searchsorted(pairs // width, np.arange(len(table) + 1))
        return Counts(table, starts, pairs[order] % width, counts[order].astype(np.float32))

    @cached_property
    def totals(self) -> Floats:
        return np.diff(np.append(0, np.cumsum(self.counts, dtype=np.float64))[self.starts]).astype(np.float32)

    @cached_property
    def _firsts(self) -> Indices:
        return self.classes[self.starts[:-1]]

    def commonest(self, keys: Keys, default: Any = -1) -> Indices:
        return self.table.lookup(keys, self._firsts, default)

    def total(self, keys: Keys) -> Floats:
        return self.table.lookup(keys, self.totals, np.float32(0))

    def entries(self, keys: Keys, most: int) -> tuple[Indices, Indices, Indices, Floats]:
        """For a table of keys, up to `most` classes of each: its row, its column, the class and its count."""
        found = self.table.find(keys).ravel()
        cells = np.flatnonzero(found >= 0)
        starts = self.starts[found[cells]]
        sizes = np.minimum(self.starts[found[cells] + 1] - starts, most)
        at = ranges(starts, sizes)
        return *np.divmod(cells.repeat(sizes), keys.shape[1]), self.classes[at], self.counts[at]

    def top(self, keys: Keys, most: int) -> tuple[Indices, Floats]:
        """For each key its `most` commonest classes and their counts, filled up with -1 and 0."""
        rows = self.table.find(keys)[..., None]
        at = self.starts[rows] + np.arange(most)
        is_there = (rows >= 0) & (at < self.starts[rows + 1])
        if not len(self.classes):
            return np.full(at.shape, -1), np.zeros(at.shape, np.float32)
        return np.where(is_there, self.classes.take(at, mode="clip"), -1), self.counts.take(at, mode="clip") * is_there


NO_COUNTS = Counts(NO_KEYS, np.zeros(1, np.int64), np.zeros(0, np.int64), np.zeros(0, np.float32))
