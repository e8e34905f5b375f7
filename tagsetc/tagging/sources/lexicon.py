"""A lexicon as a source: the categories of a word, and of the known words that it starts or ends with."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from tagsetc.common.storage import Fields, stored, upgrade, within
from tagsetc.corpus.columns import Column, Indices
from tagsetc.tagging.crf.hashing import Keys, mixed
from tagsetc.tagging.crf.spellings import Spellings
from tagsetc.tagging.crf.tables import Counts, Table
from tagsetc.tagging.evidence import MEMBER, Evidence
from tagsetc.tagging.text import Text

_MOST_CATEGORIES = 8
_SMALLEST_SHARE = 0.1
_SHORTEST_HEAD = 4
_SHORTEST_STEM = 3
_LONGEST_AFFIX = 4


@upgrade("lexicon", 1)
def _without_labels(fields: Fields) -> Fields:
    return {**fields, "has_labels": False}


@stored("lexicon", 2)
@dataclass(frozen=True)
class Lexicon:
    """The word with number `w` in `words` has the ambiguity class `classes[codes[w]]`; class 0 is ''.

    With `has_hints`, it also tells the class of the known words that a word starts and ends with. With `has_labels`,
    its categories are tags of the model, and a class has all those of its words.
    """

    name: str
    words: Table
    codes: Indices
    classes: Sequence[str]
    has_hints: bool
    has_labels: bool

    def is_sound(self) -> bool:
        return len(self.codes) == len(self.words) and within(self.codes, len(self.classes))

    @staticmethod
    def of(
        name: str, keys: Keys, categories: Column[str], *,
        is_counted: bool = False, has_hints: bool = True, has_labels: bool = False,
    ) -> "Lexicon":  # fmt: skip
        """From a word's key and a category for each entry. If entries are tokens, `is_counted`
        puts a word's commonest category first, and leaves out its rare ones."""
        counts = Counts.of(keys, categories.codes)
        words = np.arange(len(counts.table)).repeat(np.diff(counts.starts))
        ranks = np.arange(len(words)) - counts.starts[words]
        is_kept = (ranks < _MOST_CATEGORIES) | has_labels
        if is_counted:
            is_kept &= (counts.counts > _SMALLEST_SHARE * counts.totals[words]) | (ranks == 0)
        words, members, is_leading = words[is_kept], counts.classes[is_kept], (ranks[is_kept] == 0) & is_counted
        order = np.lexsort((members, ~is_leading, words))
        starts = np.searchsorted(words, np.arange(len(counts.table) + 1))
        sums = np.add.reduceat(mixed("member", members, is_leading), starts[:-1])
        _, examples, codes = np.unique(sums, return_index=True, return_inverse=True)
        classes = [
            MEMBER.join(categories.values[member] for member in members[order[start:end]].tolist())
            for start, end in zip(starts[examples].tolist(), starts[examples + 1].tolist(), strict=True)
        ]
        return Lexicon(name, counts.table, codes + 1, ["", *classes], has_hints, has_labels)

    def _class_of(self, keys: Keys) -> Indices:
        return self.words.lookup(keys, self.codes, 0)

    def evidence(self, text: Text) -> list[Evidence]:
        types, lower = text.types, text.types.lower
        exact, lowered = self._class_of(types.keys), self._class_of(lower.keys)

        def column(codes: Indices) -> Column[str]:
            return Column(self.classes, codes[text.codes])

        how = mixed("found", types.keys != lower.keys, exact > 0, lowered > 0)
        own = Evidence(
            self.name, "class", column(np.where(exact > 0, exact, lowered)), detail=how, has_labels=self.has_labels
        )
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
