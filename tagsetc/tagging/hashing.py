"""64-bit keys for words, their parts and their combinations, and tables of such keys.

Models store these keys, so how they are computed is part of the model format.
"""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cached_property, lru_cache
from hashlib import blake2b
from typing import Any
from unicodedata import category

import numpy as np
from numpy.typing import NDArray

from tagsetc.corpus.columns import Indices
from tagsetc.tagging.kernels import inner_kernel, kernel
from tagsetc.tagging.storage import stored

# The key 0 stands for "none".
Keys = NDArray[np.uint64]
Floats = NDArray[np.float32]

BASE = np.uint64(0x9E3779B97F4A7C15)
STIR = np.uint64(0xD6E8FEB86659FD93)
_HALF = np.uint64(32)


@lru_cache(maxsize=200_000)
def key_of(name: str) -> int:
    return int.from_bytes(blake2b(name.encode(), digest_size=8).digest(), "little") or 1


@inner_kernel
def _mix(first: np.uint64, other: np.uint64) -> np.uint64:
    result = np.uint64((first ^ other) * STIR)
    return np.uint64((result ^ result >> _HALF) + BASE)


@kernel
def _mix_all(firsts: Keys, others: Keys) -> Keys:
    result = np.empty(len(others), np.uint64)
    for index in range(len(others)):
        result[index] = _mix(firsts[index if len(firsts) > 1 else 0], others[index])
    return result


def mixed(first: Keys | str, *others: NDArray[Any]) -> Keys:
    """One key for each combination of keys or numbers. A name as `first` keeps different uses apart."""
    result = np.array([key_of(first)], np.uint64) if isinstance(first, str) else first
    for other in others:
        assert result.size in (1, other.size)
        result = _mix_all(result.ravel(), other.astype(np.uint64, copy=False).ravel()).reshape(other.shape)
    return result


def named(name: str, keys: Keys) -> Keys:
    """Like `mixed`, but "none" stays "none"."""
    return np.multiply(mixed(name, keys), keys != 0)


@kernel
def _index(keys: Keys, slots: NDArray[np.int32]) -> None:
    mask = np.uint64(len(slots) - 1)
    for number in range(len(keys)):
        at = (keys[number] * STIR) >> _HALF & mask
        while slots[at] >= 0:
            at = (at + np.uint64(1)) & mask
        slots[at] = number


@inner_kernel
def _number(keys: Keys, slots: NDArray[np.int32], wanted: np.uint64) -> int:
    mask = np.uint64(len(slots) - 1)
    at = (wanted * STIR) >> _HALF & mask
    while slots[at] >= 0 and keys[np.uint32(slots[at])] != wanted:
        at = (at + np.uint64(1)) & mask
    return np.int64(slots[at])  # type: ignore[return-value]


@kernel
def _find(keys: Keys, slots: NDArray[np.int32], wanted: Keys) -> Indices:
    found = np.empty(len(wanted), np.int64)
    for index in range(len(wanted)):
        found[index] = _number(keys, slots, wanted[index]) if wanted[index] else -1
    return found


@kernel
def _find_named(keys: Keys, slots: NDArray[np.int32], name: np.uint64, rows: Keys) -> tuple[Indices, NDArray[np.int32]]:
    sizes, found, n_found = np.zeros(len(rows), np.int64), np.empty(rows.size + 1, np.int32), 0
    for row in range(len(rows)):
        before = n_found
        for column in range(rows.shape[1]):
            found[n_found] = _number(keys, slots, _mix(name, rows[row, column])) if rows[row, column] else -1
            n_found += found[n_found] >= 0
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

    @cached_property
    def _slots(self) -> NDArray[np.int32]:
        slots = np.full(2 << len(self.keys).bit_length(), -1, np.int32)
        _index(self.keys, slots)
        return slots

    def find(self, wanted: Keys) -> Indices:
        """The number of each key, or -1."""
        if not len(self):
            return np.full(wanted.shape, -1)
        return _find(self.keys, self._slots, np.ascontiguousarray(wanted).ravel()).reshape(wanted.shape)

    def find_named(self, name: str, rows: Keys) -> tuple[Indices, NDArray[np.int32]]:
        """How many keys of each row of `named(name, rows)` the table has, and their numbers."""
        return _find_named(self.keys, self._slots, np.uint64(key_of(name)), np.ascontiguousarray(rows))

    def lookup(self, wanted: Keys, values: NDArray[Any], default: Any) -> NDArray[Any]:
        """For each key its item of `values`, or `default`."""
        found = self.find(wanted)
        return (
            np.where(found >= 0, values.take(found, mode="clip"), default)
            if len(values)
            else np.full(wanted.shape, default, values.dtype)
        )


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
    def of(keys: Keys, classes: Indices) -> "Counts":
        """Keys that are "none" are left out. Among equals, the class that is commoner overall comes first."""
        classes = np.broadcast_to(classes, keys.shape)[keys != 0]
        keys = keys[keys != 0]
        table, width = Table.of(keys), int(classes.max(initial=0)) + 1
        pairs, counts = np.unique(table.find(keys) * width + classes, return_counts=True)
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
        at = np.arange(sizes.sum()) + (starts - np.cumsum(sizes) + sizes).repeat(sizes)
        return *np.divmod(cells.repeat(sizes), keys.shape[1]), self.classes[at], self.counts[at]

    def top(self, keys: Keys, most: int) -> tuple[Indices, Floats]:
        """For each key its `most` commonest classes and their counts, filled up with -1 and 0."""
        rows = self.table.find(keys)[..., None]
        at = self.starts[rows] + np.arange(most)
        is_there = (rows >= 0) & (at < self.starts[rows + 1])
        if not len(self.classes):
            return np.full(at.shape, -1), np.zeros(at.shape, np.float32)
        return np.where(is_there, self.classes.take(at, mode="clip"), -1), self.counts.take(at, mode="clip") * is_there


@kernel
def _polynomials(characters: NDArray[np.uint32], starts: Indices, ends: Indices) -> tuple[Keys, Keys]:
    before, after = np.zeros(len(characters), np.uint64), np.zeros(len(characters), np.uint64)
    for word in range(len(starts)):
        power = np.uint64(1)
        for at in range(starts[word], ends[word]):
            before[at + 1] = before[at] + power * np.uint64(characters[at])
            power *= BASE
        for at in range(ends[word] - 1, starts[word] - 1, -1):
            after[at] = after[at + 1] * BASE + np.uint64(characters[at])
    return before, after


class Spellings:
    """Words as one array of characters. A string's key is a polynomial in its characters, so one pass gives the
    key of all that is `before` each position in its word, and of all that comes `after`, itself included."""

    def __init__(self, words: Sequence[str]) -> None:
        self.words = words
        self._text = "\0".join([*words, ""])
        self.characters = np.frombuffer(self._text.encode("utf-32-le", "replace"), np.uint32).copy()
        self.ends = np.flatnonzero(self.characters == 0)
        if len(self.ends) != len(words):
            self.ends = np.cumsum([len(word) + 1 for word in words]) - 1
        self.starts = np.append(0, self.ends + 1)[:-1]
        self.lengths = self.ends - self.starts
        self.before, self.after = _polynomials(self.characters, self.starts, self.ends)
        self.keys: Keys = self.after[self.starts]

    def __len__(self) -> int:
        return len(self.starts)

    @cached_property
    def lower(self) -> "Spellings":
        lowered = self._text.lower().split("\0")[:-1]
        return Spellings(lowered if len(lowered) == len(self) else [word.lower() for word in self.words])

    @cached_property
    def owners(self) -> Indices:
        """The word that each position belongs to."""
        return np.arange(len(self)).repeat(self.lengths + 1)

    def suffix(self, length: int | Indices) -> Keys:
        """The key of each word's last characters, or "none" for a word that has fewer."""
        return self.after.take(self.ends - length, mode="clip") * (self.lengths >= length)

    def prefix(self, length: int | Indices) -> Keys:
        return self.before.take(self.starts + length, mode="clip") * (self.lengths >= length)

    def inner(self, back: int, length: int) -> Keys:
        """The key of the `length` characters that stop `back` before the end of each word, if it has so many."""
        ends = self.ends - back
        rest = self.after.take(ends, mode="clip") * np.uint64(pow(int(BASE), length, 1 << 64))
        return (self.after.take(ends - length, mode="clip") - rest) * (self.lengths >= back + length)

    def endings(self, shortest: int) -> Indices:
        """The positions at which a proper ending of at least `shortest` characters starts."""
        positions = np.arange(len(self.characters))
        return np.flatnonzero((positions > self.starts[self.owners]) & (positions + shortest <= self.ends[self.owners]))

    def _classified(self, classify: Callable[[str], str]) -> NDArray[np.uint32]:
        table = np.zeros(int(self.characters.max(initial=0)) + 1, np.uint32)
        table[self.characters] = 1
        for code in np.flatnonzero(table).tolist():
            table[code] = ord(classify(chr(code)))
        return table[self.characters]

    @cached_property
    def kinds(self) -> NDArray[np.uint32]:
        """Each character as `X` (upper case), `x` (another letter) or `9`; any other stays itself."""
        return self._classified(
            lambda one: "X" if one.isupper() else "x" if category(one)[0] in "LM" else "9" if one.isdigit() else one
        )

    @cached_property
    def categories(self) -> NDArray[np.uint32]:
        """Each character's main category in Unicode, which sets punctuation apart from symbols."""
        return self._classified(lambda one: category(one)[0])

    @cached_property
    def is_capitalised(self) -> NDArray[np.bool_]:
        return np.asarray(self.kinds[self.starts] == ord("X"))

    def has(self, kind: str) -> NDArray[np.bool_]:
        return np.bincount(self.owners[self.kinds == ord(kind)], minlength=len(self)) > 0

    @cached_property
    def shapes(self) -> Keys:
        """The kinds of each word's characters, with runs made one: `Xx-9`."""
        kinds = self.kinds[np.diff(self.kinds, prepend=np.uint32(0)) != 0] if self.lengths.all() else self.kinds
        ends = np.flatnonzero(kinds == 0)[: len(self)]
        starts = np.append(0, ends + 1)[:-1]
        return _polynomials(kinds, starts, ends)[1][starts]
