"""The keys of words, and of their starts, ends and shapes."""

from collections.abc import Callable, Sequence
from functools import cached_property
from unicodedata import category

import numpy as np
from numpy.typing import NDArray

from tagsetc.corpus.columns import Indices
from tagsetc.tagging.crf.hashing import BASE, Keys
from tagsetc.tagging.kernels import kernel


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
