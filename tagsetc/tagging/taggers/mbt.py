"""MBT (Daelemans, Zavrel, Berck and Gillis 1996): one case base for known words, and one for unknown words.

The features are MBT's patterns `dddwfWawa` and `chnppdddwFawasss`.
"""

from dataclasses import dataclass
from typing import Self

import numpy as np

from tagsetc.common.storage import stored, within
from tagsetc.corpus.columns import Indices
from tagsetc.tagging.crf.hashing import Keys, mixed
from tagsetc.tagging.crf.tables import Counts, Table
from tagsetc.tagging.taggers.memory import Ib1, IgTree, tag_in_order
from tagsetc.tagging.text import Text

_HISTORY = 3
_FREQUENT_WORDS = 100
_RARE = 5
_SMALLEST_SHARE = 0.05


@stored("mbt")
@dataclass(frozen=True)
class Mbt:
    """`classes` has the ambiguity class of each of `words`. Only `frequent` words are features themselves."""

    words: Table
    classes: Keys
    frequent: Table
    known: IgTree
    unknown: Ib1

    def is_sound(self) -> bool:
        shaped = len(self.classes) == len(self.words) and len(self.known.order) == 9 and len(self.unknown.weights) == 15
        return shaped and within(self.known.labels, len(self.unknown.ranks))

    @classmethod
    def train(cls, text: Text, labels: Indices, n_labels: int) -> Self:
        lexicon = Counts.of(mixed("word", text.keys), labels)
        common, counts = lexicon.top(lexicon.table.keys, int(1 / _SMALLEST_SHARE))
        classes = mixed("class", *np.where(counts > _SMALLEST_SHARE * lexicon.totals[:, None], common, -1).T)
        frequent = Table.of(lexicon.table.keys[np.argsort(-lexicon.totals, kind="stable")[:_FREQUENT_WORDS]])
        known, unknown = _features(text, lexicon.table, classes, frequent)
        for back, keys in enumerate(_label_keys(n_labels)):
            known[back] = unknown[back] = keys[text.shifted(labels, -back - 1, -1)]
        frequency = text.frequencies[text.codes]
        rare = frequency <= max(_RARE, frequency.min())
        return cls(
            lexicon.table,
            classes,
            frequent,
            IgTree.train(known, labels),
            Ib1.train(unknown[:, rare], labels[rare], n_labels, weighting="gain-ratio"),
        )

    def predict(self, text: Text) -> Indices:
        known, unknown = _features(text, self.words, self.classes, self.frequent)
        is_known, tree, values = (
            self.words.find(mixed("word", text.keys)) >= 0,
            self.known,
            self.unknown.values,
        )
        keys = _label_keys(len(self.unknown.ranks))
        cases = np.ascontiguousarray(values.find(unknown * ~is_known).T, np.int32)
        return tag_in_order(
            text.bounds,
            is_known,
            known.T.copy(),
            cases,
            keys,
            values.find(keys).astype(np.int32),
            tree.order,
            tree.nodes.keys,
            tree.labels,
            self.unknown.arrays,
        )


def _label_keys(n_labels: int) -> Keys:
    """The last one is for the start of the sentence."""
    return np.tile(mixed("label", np.arange(n_labels + 1)), (_HISTORY, 1))


def _features(text: Text, words: Table, classes: Keys, frequent: Table) -> tuple[Keys, Keys]:
    types, edge = text.types, np.uint64(1)
    keys, flags = mixed("word", types.keys), [types.is_capitalised, types.has("-"), types.has("9")]
    shown = np.where(frequent.find(keys) >= 0, keys, mixed("rare", *flags))[text.codes]
    ambiguity = words.lookup(keys, classes, np.uint64(2))[text.codes]
    history = [shown] * _HISTORY
    around = [
        text.shifted(shown, -1, edge),
        text.shifted(shown, 1, edge),
        text.shifted(ambiguity, 1, edge),
        text.shifted(ambiguity, 2, edge),
    ]

    def letter(at: Indices) -> Keys:
        return mixed("letter", types.characters.take(at, mode="clip") * ((at >= types.starts) & (at < types.ends)))

    spelling = [
        *(mixed("flag", flag) for flag in flags),
        *(letter(types.starts + step) for step in (0, 1)),
        *(letter(types.ends - step) for step in (1, 2, 3)),
    ]
    return np.stack([*history, *around, ambiguity, shown]), np.stack(
        [*history, *around, *(feature[text.codes] for feature in spelling)]
    )
