"""Names for sentences and tokens that outlast edits elsewhere in their file. Journals and sheets store them.

A sentence is known by its letters, so it stays the same when its tags change or its words are cut anew. Where the same
sentence comes again, the letters around it tell which is meant.
"""

import re
from dataclasses import dataclass, field
from functools import cached_property
from hashlib import blake2b
from itertools import accumulate, pairwise
from typing import NamedTuple

import numpy as np

from tagsetc.corpus.columns import Column, Indices

# So many letters on each side tell a sentence from its twins.
_REACH = 24
_NAME = re.compile(r"([0-9a-f]{12})-([0-9a-f]{6})-([0-9a-f]{6})(?:-(\d{1,9})-(\d{1,9})-(\d{1,9}))?")


class Address(NamedTuple):
    """A token is the `word` that starts after so many letters, its `offset`, in a `sentence`."""

    file: str
    sentence: str
    offset: int = 0
    word: str = ""


def letters(text: str) -> str:
    return "".join(text.split())


def _spelling(word: str) -> str:
    """A token without letters needs an offset of its own too."""
    return letters(word) or "_"


def _digest(text: str, n_bytes: int) -> str:
    return blake2b(text.encode(), digest_size=n_bytes).hexdigest()


def sentence_keys(words: Column[str], bounds: Indices) -> Indices:
    spelt = Column(list(map(_spelling, words.values)), words.codes).tolist()
    keys = (int(_digest("".join(spelt[start:end]), 6), 16) for start, end in pairwise(bounds.tolist()))
    return np.fromiter(keys, np.int64, len(bounds) - 1)


@dataclass(frozen=True)
class Addresses:
    """Those of one file, whose sentences have the `keys`."""

    file: str
    words: Column[str]
    bounds: Indices
    keys: Indices
    _twins: dict[int, dict[tuple[str, str], list[int]]] = field(default_factory=dict)

    @cached_property
    def _sorted(self) -> tuple[Indices, Indices]:
        order = np.argsort(self.keys, kind="stable")
        return self.keys[order], order

    def _letters(self, start: int, end: int) -> str:
        return "".join(map(_spelling, self.words.take(slice(max(0, start), end)).tolist()))

    def _context(self, sentence: int) -> tuple[str, str]:
        start, end = self.bounds[sentence : sentence + 2].tolist()
        before, after = self._letters(start - _REACH, start), self._letters(end, end + _REACH)
        return _digest(before[-_REACH:], 3), _digest(after[:_REACH], 3)

    def _with_key(self, key: int) -> list[int]:
        keys, order = self._sorted
        return list(order[keys.searchsorted(key) : keys.searchsorted(key, "right")].tolist())

    def _by_context(self, key: int) -> dict[tuple[str, str], list[int]]:
        if key not in self._twins:
            self._twins[key] = {}
            for sentence in self._with_key(key):
                self._twins[key].setdefault(self._context(sentence), []).append(sentence)
        return self._twins[key]

    def name(self, sentence: int) -> str:
        """Its key and its context. A twin also says how many there are, and which it is of how many in that context."""
        key, context = int(self.keys[sentence]), self._context(sentence)
        name, n_twins = "-".join([f"{key:012x}", *context]), len(self._with_key(key))
        if n_twins == 1:
            return name
        alike = self._by_context(key)[context]
        return f"{name}-{n_twins}-{alike.index(sentence)}-{len(alike)}"

    def sentence(self, name: str) -> int | None:
        """None if it has changed, or cannot be told from its twins any more."""
        if not (match := _NAME.fullmatch(name)):
            return None
        key, before, after = int(match[1], 16), match[2], match[3]
        n_twins, place, n_alike = map(int, match.groups()[3:]) if match[4] else (1, 0, 1)
        twins = self._with_key(key)
        if len(twins) == n_twins == 1:
            return twins[0]
        contexts = self._by_context(key)
        alike = contexts.get((before, after), [])
        if not alike and len(twins) == n_twins:
            alike = [
                one for context, own in contexts.items() if context[0] == before or context[1] == after for one in own
            ]
        return alike[place] if place < len(alike) == n_alike else None

    def offsets(self, sentence: int) -> list[int]:
        """Where each of its tokens starts, and then where it ends."""
        words = self.words.take(slice(*self.bounds[sentence : sentence + 2])).tolist()
        return list(accumulate((len(_spelling(word)) for word in words), initial=0))

    def of_sentence(self, sentence: int) -> list[Address]:
        name, words = self.name(sentence), self.words.take(slice(*self.bounds[sentence : sentence + 2])).tolist()
        return [Address(self.file, name, *pair) for pair in zip(self.offsets(sentence), words, strict=False)]

    def row(self, address: Address) -> int | None:
        """Of the token, or of the first of several with those letters together. With no `word`, any at the offset."""
        if (sentence := self.sentence(address.sentence)) is None:
            return None
        offsets = self.offsets(sentence)
        if address.offset not in offsets[:-1] or address.offset + len(letters(address.word)) not in offsets:
            return None
        return int(self.bounds[sentence]) + offsets.index(address.offset)

    def token(self, address: Address) -> int | None:
        row = self.row(address)
        return row if row is not None and letters(self.words[row]) == letters(address.word) else None
