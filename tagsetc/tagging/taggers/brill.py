"""Transformation-based learning (Brill 1995), with counts kept up to date as in Ngai and Florian (2001).

A first list of rules guesses the tags of unknown words from their spelling, and a second corrects all tags in context.
"""

from dataclasses import dataclass
from typing import Self

import numpy as np

from tagsetc.common.storage import stored, within
from tagsetc.corpus.columns import Indices
from tagsetc.tagging.crf.hashing import STIR, Keys, mixed
from tagsetc.tagging.crf.spellings import Spellings
from tagsetc.tagging.crf.tables import Counts
from tagsetc.tagging.kernels import kernel
from tagsetc.tagging.text import Text

_LEAST_GAIN = 2
_MOST_RULES = 3000
_REACH = 3
_N_FOLDS = 5
_AFFIXES = range(1, 5)
_TAG, _WORD = 0, 1


def _tests(templates: list[list[list[tuple[int, int]]]]) -> Indices:
    """A row for each way to meet a template: its number, and three (column, offset) pairs, filled up with the own
    tag."""
    return np.array(
        [
            [number, *np.ravel([*test, *[(_TAG, 0)] * (3 - len(test))])]
            for number, tests in enumerate(templates)
            for test in tests
        ]
    )


def _mirrored(side: int) -> list[list[list[tuple[int, int]]]]:
    one, two, word, own = (_TAG, side), (_TAG, 2 * side), (_WORD, side), (_WORD, 0)
    far_word = (_WORD, 2 * side)
    single = [
        [one],
        [two],
        [one, two],
        [word],
        [far_word],
        [own, word],
        [own, one],
        [word, one],
        [own, word, one],
    ]
    return [
        *([test] for test in single),
        [[one], [two]],
        [[one], [two], [(_TAG, 3 * side)]],
        [[word], [far_word]],
    ]


_CONTEXTUAL = _tests([*_mirrored(-1), *_mirrored(1), [[(_TAG, -1), (_TAG, 1)]], [[(_WORD, 0)]]])
_LEXICAL = _tests([[[(column, 0)]] for column in range(1, 4 * len(_AFFIXES) + 5)])


@stored("brill-rules")
@dataclass(frozen=True)
class _Rules:
    """Rule `i` changes the label `changes[i, 1]` to `changes[i, 2]` where template `changes[i, 0]` gives `keys[i]`."""

    keys: Keys
    changes: Indices

    def is_sound(self) -> bool:
        return self.changes.shape == (len(self.keys), 3)


@stored("brill")
@dataclass(frozen=True)
class Brill:
    """`defaults` has the first guess for an unknown word without a capital, and with one."""

    words: Counts
    defaults: Indices
    lexical: _Rules
    contextual: _Rules

    @classmethod
    def train(cls, text: Text, labels: Indices, n_labels: int) -> Self:
        keys, words = mixed("word", text.keys), Counts.of(mixed("word", text.keys), labels)
        # The rules learn on text with unknown words in it: each part is first tagged from the others.
        start = np.empty(len(text), np.int64)
        for rest, held in text.folds(_N_FOLDS):
            start[held] = Counts.of(keys[rest], labels[rest]).commonest(keys[held])
        unknown = np.flatnonzero(start < 0)
        capitals = text.types.is_capitalised[text.codes[unknown]].astype(np.int64)
        defaults = Counts.of(mixed("case", capitals), labels[unknown]).commonest(
            mixed("case", np.arange(2)), np.bincount(labels).argmax()
        )
        columns, places = _spelling_columns(text, unknown, defaults, words)
        lexical = _Rules(*_learn(columns, places, labels[unknown], _LEXICAL))
        start[unknown] = columns[_TAG, places] - 1
        return cls(words, defaults, lexical, _Rules(*_learn(*_context_columns(text, start), labels, _CONTEXTUAL)))

    def predict(self, text: Text) -> Indices:
        labels = self.words.commonest(mixed("word", text.types.keys))[text.codes]
        unknown = np.flatnonzero(labels < 0)
        labels[unknown] = _apply(
            *_spelling_columns(text, unknown, self.defaults, self.words),
            _LEXICAL,
            self.lexical.keys,
            self.lexical.changes,
        )
        return _apply(*_context_columns(text, labels), _CONTEXTUAL, self.contextual.keys, self.contextual.changes)

    def is_sound(self) -> bool:
        return self.defaults.shape == (2,) and within(self.contextual.changes, 1 << 30)


def _spelling_columns(text: Text, rows: Indices, defaults: Indices, words: Counts) -> tuple[Keys, Indices]:
    types: Spellings = text.types
    suffixes, prefixes = [*map(types.suffix, _AFFIXES)], [*map(types.prefix, _AFFIXES)]
    stems = [
        *(types.prefix(np.maximum(types.lengths - n, 0)) for n in _AFFIXES),
        *(types.suffix(np.maximum(types.lengths - n, 0)) for n in _AFFIXES),
    ]
    removable = [
        affix * (words.table.find(mixed("word", stem)) >= 0)
        for affix, stem in zip([*suffixes, *prefixes], stems, strict=True)
    ]
    own = np.stack(
        [
            defaults[types.is_capitalised.astype(np.int64)] + 1,
            *suffixes,
            *prefixes,
            *removable,
            types.has("-"),
            types.has("9"),
        ],
        dtype=np.uint64,
        casting="unsafe",
    )
    columns = np.vstack([own[:, text.codes[rows]], *(text.shifted(text.keys, side, 1)[rows] for side in (-1, 1))])
    return np.pad(columns, ((0, 0), (2 * _REACH, 2 * _REACH))), np.arange(len(rows)) + 2 * _REACH


def _context_columns(text: Text, labels: Indices) -> tuple[Keys, Indices]:
    """Tags count from 1. Sentences stand apart, with a tag and a word of their own between them."""
    places = np.arange(len(text)) + _REACH * (text.sentence_numbers + 2)
    columns = np.full((2, len(text) + _REACH * (len(text.bounds) + 3)), 1 << 40, np.uint64)
    columns[_TAG, places], columns[_WORD, places] = labels + 1, text.keys
    return columns, places


@kernel
def _key(columns: Keys, at: int, test: Indices) -> np.uint64:
    """What a test sees at a token, with the token's own tag; 0 if it has nothing to look at."""
    key = columns[_TAG, at] * STIR + np.uint64(test[0] + 1)
    for part in (1, 3, 5):
        value = columns[test[part], at + test[part + 1]]
        key = ((key ^ key >> np.uint64(32)) * STIR ^ value) * STIR
        if value == 0:
            return np.uint64(0)
    return key | np.uint64(1)


@kernel
def _matches(columns: Keys, places: Indices, tags: Indices, tests: Indices, key: np.uint64, change: Indices) -> Indices:
    own, found, n_found = tests[tests[:, 0] == change[0]], np.empty(len(places), np.int64), 0
    for token in range(len(places)):
        if tags[token] == change[1]:
            for test in own:
                if _key(columns, places[token], test) == key:
                    found[n_found] = token
                    n_found += 1
                    break
    return found[:n_found]


@kernel
def _apply(columns: Keys, places: Indices, tests: Indices, keys: Keys, changes: Indices) -> Indices:
    tags = columns[_TAG][places].astype(np.int64) - 1
    for rule in range(len(keys)):
        for token in _matches(columns, places, tags, tests, keys[rule], changes[rule]):
            tags[token], columns[_TAG, places[token]] = changes[rule, 2], changes[rule, 2] + 1
    return tags


@kernel
def _slot(table: Keys, key: np.uint64) -> int:
    mask = np.uint64(len(table) - 1)
    at = (key * STIR) >> np.uint64(32) & mask
    while table[at] != key and table[at] != 0:
        at = (at + np.uint64(1)) & mask
    return np.int64(at)  # type: ignore[return-value]


@kernel
def _learn(columns: Keys, places: Indices, truth: Indices, tests: Indices) -> tuple[Keys, Indices]:
    """Greedily picks the rule that mends the most tokens more than it spoils, and applies it to `columns`."""
    size = 1 << int(np.log2(len(places) * len(tests) * 2 + 64) + 1)
    # Under a test's key: the right tokens that it sees. Under its key with a label: the tokens that would be mended.
    table, counts = np.zeros(size, np.uint64), np.zeros(size, np.int32)
    # For each rule that ever mended enough: its two slots, its template, and its old and new label.
    hopeful, is_hopeful, used = (
        np.empty((size // 8, 5), np.int64),
        np.zeros(size, np.bool_),
        np.zeros(2, np.int64),
    )
    tags, seen = columns[_TAG][places].astype(np.int64) - 1, np.zeros(len(tests), np.uint64)

    def tally(token: int, sign: int) -> None:
        for index in range(len(tests)):
            seen[index] = key = _key(columns, places[token], tests[index])
            if key == 0 or (index > 0 and key == seen[index - 1]) or (index > 1 and key == seen[index - 2]):
                continue
            is_right = tags[token] == truth[token]
            wanted = key if is_right else (key ^ np.uint64(truth[token] + 1) * STIR) * STIR | np.uint64(1)
            slot = _slot(table, wanted)
            if table[slot] == 0 and used[1] * 8 > size * 7:
                continue
            used[1] += table[slot] == 0
            table[slot] = wanted
            counts[slot] += sign
            if (
                not is_right
                and counts[slot] >= _LEAST_GAIN
                and not is_hopeful[slot]
                and used[0] < len(hopeful)
                and used[1] * 8 <= size * 7
            ):
                spoilt = _slot(table, key)
                used[1] += table[spoilt] == 0
                table[spoilt], is_hopeful[slot] = key, True
                hopeful[used[0]] = slot, spoilt, tests[index, 0], tags[token], truth[token]
                used[0] += 1

    for token in range(len(places)):
        tally(token, 1)
    keys, changes, n_rules = np.empty(_MOST_RULES, np.uint64), np.empty((_MOST_RULES, 3), np.int64), 0
    while n_rules < _MOST_RULES:
        best, gain = -1, _LEAST_GAIN - 1
        for rule in range(used[0]):
            if counts[hopeful[rule, 0]] > gain and counts[hopeful[rule, 0]] - counts[hopeful[rule, 1]] > gain:
                best, gain = rule, counts[hopeful[rule, 0]] - counts[hopeful[rule, 1]]
        if best < 0:
            break
        keys[n_rules], changes[n_rules] = table[hopeful[best, 1]], hopeful[best, 2:]
        reach = _REACH if tests[:, 2].any() else 0
        for token in _matches(columns, places, tags, tests, keys[n_rules], changes[n_rules]):
            for sign in (-1, 1):
                for near in range(max(0, token - reach), min(len(places), token + reach + 1)):
                    tally(near, sign)
                tags[token], columns[_TAG, places[token]] = changes[n_rules, 2], changes[n_rules, 2] + 1
        n_rules += 1
    return keys[:n_rules].copy(), changes[:n_rules].copy()
