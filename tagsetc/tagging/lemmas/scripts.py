"""Edit scripts: how the end of a word changes in its lemma, remembered by tag and by the word's last letters."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
from rapidfuzz.distance import Prefix

from tagsetc.common.storage import stored, within
from tagsetc.corpus.columns import Indices, distinct_numbers, intern
from tagsetc.tagging.crf.hashing import BASE, Floats, Keys, mixed
from tagsetc.tagging.crf.spellings import Spellings
from tagsetc.tagging.crf.tables import NO_COUNTS, Counts

_LONGEST_SUFFIX = 7
_NEGLIGIBLE = 0.002


def script_of(word: str, lemma: str) -> tuple[str, str]:
    """What to cut from the end of `word`, and what to add."""
    shared = Prefix.similarity(word, lemma)
    return word[shared:], lemma[shared:]


def is_infixed(word: str, lemma: str, infix: str) -> bool:
    return len(script_of(word.replace(infix, "", 1), lemma)[0]) + len(infix) < len(script_of(word, lemma)[0])


@stored("scripts")
@dataclass(frozen=True)
class Scripts:
    """Script `s` replaces the ending `cuts[s]` with `adds[s]`; script 0 changes nothing.

    `by_tag` counts the scripts of the sample by tag and suffix. `by_word` has those of the lexicons by whole word,
    also with its tag and its part of speech where those are known, and `by_suffix` by suffix.
    """

    cuts: Sequence[str]
    adds: Sequence[str]
    by_tag: Counts
    by_word: Counts
    by_suffix: Counts

    def is_sound(self) -> bool:
        memories = (self.by_tag, self.by_word, self.by_suffix)
        return len(self.cuts) == len(self.adds) and all(within(memory.classes, len(self.cuts)) for memory in memories)

    @staticmethod
    def of_lexicon(words: Spellings, lemmas: Sequence[str]) -> "Scripts":
        scripts, codes = Scripts([""], [""], NO_COUNTS, NO_COUNTS, NO_COUNTS)._extended(words, lemmas)
        by_suffix = Counts.of(_lexicon_keys(words), codes[:, None])
        return replace(scripts, by_word=Counts.of(words.keys, codes), by_suffix=by_suffix)

    def with_labelled(self, words: Spellings, lemmas: Sequence[str], contexts: Keys) -> "Scripts":
        """With entries of a lexicon whose tags are known."""
        (scripts, codes), before = self._extended(words, lemmas), self.by_word
        keys = np.append(
            before.table.keys.repeat(np.diff(before.starts)), mixed(contexts, np.c_[words.keys, words.keys])
        )
        amounts = np.append(before.counts.astype(np.int64), np.ones(contexts.size, np.int64))
        return replace(scripts, by_word=Counts.of(keys, np.append(before.classes, codes.repeat(2)), amounts))

    def with_sample(self, words: Spellings, lemmas: Sequence[str], contexts: Keys) -> "Scripts":
        """`contexts` has a row for each word: a key for its part of speech, and one for its tag."""
        scripts, codes = self._extended(words, lemmas)
        return replace(scripts, by_tag=Counts.of(_tag_keys(words, contexts), codes[:, None]))

    def _extended(self, words: Spellings, lemmas: Sequence[str]) -> tuple["Scripts", Indices]:
        """With the scripts of some words, and the number of each word's."""
        scripts = intern([*zip(self.cuts, self.adds, strict=True), *map(script_of, words.words, lemmas)])
        cuts, adds = map(list, zip(*scripts.values, strict=True))
        return replace(self, cuts=cuts, adds=adds), scripts.codes[len(self.cuts) :]

    @cached_property
    def _spelt(self) -> tuple[Spellings, Spellings]:
        return Spellings(self.cuts), Spellings(self.adds)

    def candidates(self, words: Spellings, contexts: Keys) -> tuple[Indices, Indices, Floats]:
        """The word and the script of each candidate, and what each memory says for it."""
        groups = [self._from_sample(words, contexts), self._from_words(words), self._from_suffixes(words)]
        groups += [self._from_labelled(words, own) for own in contexts.T[::-1]]
        groups.append((np.arange(len(words)), np.zeros(len(words), np.int64), np.zeros(len(words), np.float32)))
        rows, scripts, support = map(np.concatenate, zip(*groups, strict=True))
        examples, codes = distinct_numbers(rows * len(self.cuts) + scripts)
        memories = np.arange(len(groups)).repeat([len(group[0]) for group in groups])
        totals = np.bincount(codes * len(groups) + memories, support, len(examples) * len(groups)).reshape(
            -1, len(groups)
        )
        rows, scripts = rows[examples], scripts[examples]
        cuts, adds = self._spelt
        stems = words.lengths[rows] - cuts.lengths[scripts]
        fits = (stems + np.minimum(adds.lengths[scripts], 1) > 0) & (stems >= 0)
        fits &= words.after[words.starts[rows] + np.maximum(stems, 0)] == cuts.keys[scripts]
        fits |= scripts == 0
        return rows[fits], scripts[fits], totals[fits, :-1].astype(np.float32)

    def _from_sample(self, words: Spellings, contexts: Keys) -> tuple[Indices, Indices, Floats]:
        """Each longer suffix takes over more of the probability, the more words have it."""
        keys = _tag_keys(words, contexts)
        rows, levels, scripts, counts = self.by_tag.entries(keys, 4)
        totals = self.by_tag.total(keys) + 1
        left = np.cumprod(np.hstack([totals[:, 1:], np.ones((len(words), 1), np.float32)])[:, ::-1] ** -1, 1)[:, ::-1]
        support = counts * (left / totals)[rows, levels]
        return rows[support > _NEGLIGIBLE], scripts[support > _NEGLIGIBLE], support[support > _NEGLIGIBLE]

    def _from_words(self, words: Spellings) -> tuple[Indices, Indices, Floats]:
        """The word itself, or else the longest known word that it ends in."""
        keys, at = words.keys.copy(), words.endings(4)
        is_known = self.by_word.table.find(keys) >= 0
        at = (
            at[~is_known[words.owners[at]] & (self.by_word.table.find(words.after[at]) >= 0)][::-1]
            if len(self.by_word.table)
            else at[:0]
        )
        keys[words.owners[at]] = words.after[at]
        rows, _, scripts, _ = self.by_word.entries(keys[:, None], 3)
        return rows, scripts, np.where(is_known[rows], 1, 0.5).astype(np.float32)

    def _from_labelled(self, words: Spellings, context: Keys) -> tuple[Indices, Indices, Floats]:
        rows, _, scripts, _ = self.by_word.entries(mixed(context, words.keys)[:, None], 3)
        return rows, scripts, np.ones(len(rows), np.float32)

    def _from_suffixes(self, words: Spellings) -> tuple[Indices, Indices, Floats]:
        keys = _lexicon_keys(words)
        rows, levels, scripts, counts = self.by_suffix.entries(keys, 4)
        return rows, scripts, counts / (self.by_suffix.total(keys)[rows, levels] + 1) / keys.shape[1]

    def results(self, words: Spellings, rows: Indices, scripts: Indices) -> tuple[Keys, Keys]:
        """The key of each candidate, and that of its last two letters, without building the string."""
        cuts, adds = self._spelt
        stems, added = np.maximum(words.lengths[rows] - cuts.lengths[scripts], 0), adds.lengths[scripts]
        powers = np.cumprod(np.append(np.uint64(1), np.full(stems.max(initial=0), BASE)))
        ends = words.starts[rows] + stems

        def letter(back: int) -> np.ndarray:
            return np.where(
                added >= back,
                adds.characters.take(adds.ends[scripts] - back, mode="clip"),
                words.characters.take(ends + added - back, mode="clip"),
            )

        return words.before[ends] + powers[stems] * adds.keys[scripts], mixed("ending", letter(1), letter(2))

    def applied(self, word: str, script: int) -> str:
        return word[: len(word) - len(self.cuts[script])] + self.adds[script]


def _tag_keys(words: Spellings, contexts: Keys) -> Keys:
    """From the least to the most specific: the tag alone, and then ever longer suffixes with the part of speech and
    with the tag."""
    suffixes = map(words.suffix, range(1, _LONGEST_SUFFIX + 1))
    levels = [
        mixed(contexts[:, kind], suffix) * (suffix != 0)
        for length, suffix in enumerate(suffixes, 1)
        for kind in ((0, 1) if length > 3 else (1,))
    ]
    return np.stack([contexts[:, 1], *levels], 1)


def _lexicon_keys(words: Spellings) -> Keys:
    return np.stack([words.suffix(length) for length in (3, 4, 5)], 1)
