"""A lexicon as a source: the categories of a word, and of the known words that it starts or ends with."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from tagsetc.corpus.columns import Column, Indices
from tagsetc.tagging.evidence import MEMBER, Evidence
from tagsetc.tagging.hashing import Counts, Keys, Spellings, Table, mixed
from tagsetc.tagging.storage import stored, within
from tagsetc.tagging.text import Text

_MOST_CATEGORIES = 8
_SMALLEST_SHARE = 0.1
_SHORTEST_HEAD = 4
_SHORTEST_STEM = 3
_LONGEST_AFFIX = 4


@stored("lexicon")
@dataclass(frozen=True)
class Lexicon:
    """The word with number `w` in `words` has the ambiguity class `classes[codes[w]]`; class 0 is ''.

    With `has_hints`, it also tells the class of the known words that a word starts and ends with.
    """

    name: str
    words: Table
    codes: Indices
    classes: Sequence[str]
    has_hints: bool

    def is_sound(self) -> bool:
        return len(self.codes) == len(self.words) and within(self.codes, len(self.classes))

    @staticmethod
    def of(
        name: str, keys: Keys, categories: Column[str], *, is_counted: bool = False, has_hints: bool = True
    ) -> "Lexicon":
        """From a word's key and a category for each entry. If entries are tokens, `is_counted`
        puts a word's commonest category first, and leaves out its rare ones."""
        counts = Counts.of(keys, categories.codes)
        members, weights = counts.top(counts.table.keys, _MOST_CATEGORIES)
        members[weights <= is_counted * _SMALLEST_SHARE * counts.totals[:, None]] = -1
        members[:, int(is_counted) :].sort(1)
        _, examples, codes = np.unique(mixed("class", *members.T), return_index=True, return_inverse=True)
        classes = [
            MEMBER.join(categories.values[member] for member in row if member >= 0)
            for row in members[examples].tolist()
        ]
        return Lexicon(name, counts.table, codes + 1, ["", *classes], has_hints)

    def _class_of(self, keys: Keys) -> Indices:
        return self.words.lookup(keys, self.codes, 0)

    def evidence(self, text: Text) -> list[Evidence]:
        types, lower = text.types, text.types.lower
        exact, lowered = self._class_of(types.keys), self._class_of(lower.keys)

        def column(codes: Indices) -> Column[str]:
            return Column(self.classes, codes[text.codes])

        how = mixed("found", types.keys != lower.keys, exact > 0, lowered > 0)
        own = Evidence(self.name, "class", column(np.where(exact > 0, exact, lowered)), detail=how)
        if not self.has_hints:
            return [own]
        (heads, starts), (stems, endings) = self._longest_ending(lower), self._longest_stem(lower)
        place = mixed("head", types.is_capitalised, np.minimum(starts, 4), (exact + lowered) > 0)
        return [
            own,
            Evidence(f"{self.name}: head", "hint", column(heads), detail=place),
            Evidence(f"{self.name}: stem", "hint", column(stems), detail=endings),
        ]

    def _longest_ending(self, types: Spellings) -> tuple[Indices, Indices]:
        """The class of each word's longest known ending, such as the head of a compound, and where that starts."""
        at = types.endings(_SHORTEST_HEAD)
        found = self._class_of(types.after[at])
        at, found = at[found > 0][::-1], found[found > 0][::-1]
        classes, starts = np.zeros((2, len(types)), np.int64)
        classes[types.owners[at]], starts[types.owners[at]] = found, at - types.starts[types.owners[at]]
        return classes, starts

    def _longest_stem(self, types: Spellings) -> tuple[Indices, Keys]:
        """The class of the longest known word that each word is with a few more letters, and those letters."""
        classes, endings = np.zeros(len(types), np.int64), np.zeros(len(types), np.uint64)
        for length in range(_LONGEST_AFFIX, 0, -1):
            found = self._class_of(types.prefix(types.lengths - length) * (types.lengths - length >= _SHORTEST_STEM))
            classes, endings = (
                np.where(found > 0, found, classes),
                np.where(found > 0, types.suffix(length), endings),
            )
        return classes, endings
