"""The places in a text where a token may end, and what the plain rules make of each.

The rules are Unicode's (UAX #29, through ICU), with a few of a corpus linguist's on top.
"""

import re
from collections.abc import Iterable
from functools import cached_property
from itertools import chain
from typing import cast
from unicodedata import category

import numpy as np
from icu4py.breakers import SentenceBreaker, WordBreaker

from tagsetc.corpus.columns import Flags, Indices
from tagsetc.tagging.crf.hashing import BASE, Keys
from tagsetc.tagging.crf.spellings import Spellings
from tagsetc.tagging.crf.tables import Table

# What a gap can be. A joint is between two tokens of one written word, as UD has *do* and *n't*.
WITHIN_TOKEN, TOKEN_END, SENTENCE_END, JOINT = range(4)

# These are matched against the kinds of the characters: `X`, `x`, `9`, or the character itself.
_ONE_TOKEN = re.compile(
    r"(?<=[Xx9])[-‐‑][Xx9]"  # Zuid-Holland
    r"|(?<![Xx9.])(?:X\.|(?:[Xx]\.){2,})(?![Xx])"  # J. and o.a.
    r"|(?<![^ \n])['’]x{1,2}(?![^ \n])"  # 't
    r"|(?<=9):9"
    r"|\.\.+|--+"
)
# In a paragraph where no quotation opens, an apostrophe at the end of a word is a letter, such as a glottal stop.
_UNQUOTED = re.compile(r"(?m)^(?!.*(?<![Xx9])['‘‚’][Xx9]).*['’].*")
_FINAL_APOSTROPHE = re.compile(r"(?<=[Xx])['’](?![Xx9'’])")
# As in ma⁵⁵ma¹ and m².
_RAISED_DIGITS = re.compile(r"[⁰¹²³⁴-⁹](?<=[^\W\d_].)[⁰¹²³⁴-⁹]*[^\W\d_]?")
_ADDRESS = re.compile(r"\b(?:https?://|www\.)[^\s<>\"]*[\w/]|(?<![\w.+-])[\w.+-]{1,64}@[\w.-]*\w")
_HIGH = re.compile("[\U00010000-\U0010ffff]")
_TWO_TOKENS = re.compile(r"(?<=xx)[.:](?=Xx)")
# A known word is looked for in runs of up to so many pieces.
_MOST_PIECES = 8
# Han, kana, Thai, Lao, Myanmar and Khmer, which have no spaces between words.
_UNSPACED = np.array([0xE00, 0xF00, 0x1000, 0x10A0, 0x1780, 0x1800, 0x3040, 0xA000, 0xF900, 0xFB00, 0x20000, 0x32000])


class Gaps:
    """Gap `i` follows the piece of text from `starts[i]` to `ends[i]`. A piece is a run of letters and digits, or one
    other character. A line break always ends a sentence.

    `known` has the words of a sample, and `clitics` the three characters before which it has cut a run of letters.
    """

    def __init__(self, text: str, known: Table, clitics: Table) -> None:
        self.text, self.known, self.spelling = text, known, Spellings([text])
        self.kinds = self.spelling.kinds
        characters, categories = self.spelling.characters, self.spelling.categories
        is_blank = (categories == ord("Z")) | (characters <= ord(" ")) | (characters == 0x200B)
        self.is_alphanumeric = np.isin(self.kinds, list(b"Xx9"))
        is_cut = self._is_word_boundary.copy()
        is_cut[1:] |= ~(self.is_alphanumeric[:-1] & self.is_alphanumeric[1:])
        is_cut |= np.searchsorted(_UNSPACED, characters, "right") % 2 == 1
        if len(clitics):
            is_cut |= clitics.find(self.clitic_keys(np.arange(len(characters)))) >= 0
        # An accent stays with its letter, unless there is none.
        is_cut &= categories != ord("M")
        is_cut |= is_blank | np.roll(is_blank, 1)
        self.starts = np.flatnonzero(is_cut & ~is_blank)
        self.ends = np.flatnonzero(is_cut & ~np.roll(is_blank, 1))
        self.nexts = np.append(self.starts, len(text))[1:]
        self.is_spaced = self.nexts > self.ends
        self.is_last = np.diff(np.searchsorted(np.flatnonzero(characters == ord("\n")), self.starts), append=-1) != 0

    def __len__(self) -> int:
        return len(self.starts)

    def keys(self, starts: Indices, ends: Indices, *, is_lowered: bool = False) -> Keys:
        """Those that `Spellings` would give the text between each start and end."""
        after = (self._lower if is_lowered else self.spelling).after
        return cast(Keys, after[starts] - after[ends] * self._powers[ends - starts])

    def clitic_keys(self, starts: Indices) -> Keys:
        return self.keys(starts, np.minimum(starts + 3, len(self.text)), is_lowered=True)

    @cached_property
    def _lower(self) -> Spellings:
        # İ is the one letter whose lower case is longer.
        return Spellings([self.text.replace("İ", "I").lower()])

    @cached_property
    def _powers(self) -> Keys:
        return np.cumprod(np.append(np.uint64(1), np.full(len(self.text), BASE)), dtype=np.uint64)

    def _marked(self, positions: Iterable[int]) -> Flags:
        flags = np.zeros(len(self.text) + 1, bool)
        flags[np.fromiter(positions, np.int64)] = True
        return flags

    @cached_property
    def _in_one_plane(self) -> str:
        """ICU counts a character past U+FFFF as two, so each gets one like it in its place."""
        alike = {"Lu": "A", "Ll": "a", "Lo": "a", "Mn": "\u0301", "Mc": "\u0301", "Sk": "\u0301", "Nd": "1"}
        return _HIGH.sub(lambda one: "字" if one[0] >= "\U00020000" else alike.get(category(one[0]), "☺"), self.text)

    @cached_property
    def _is_word_boundary(self) -> Flags:
        return self._marked(end for _, end in WordBreaker(self._in_one_plane, "").segments())

    @cached_property
    def by_unicode(self) -> Indices:
        ends_sentence = self._marked(end for _, end in SentenceBreaker(self._in_one_plane, "").segments())[self.nexts]
        return np.where(ends_sentence, SENTENCE_END, self._is_word_boundary[self.ends] | self.is_spaced)

    @cached_property
    def known_runs(self) -> list[Indices]:
        """For each number of pieces from 2 on: the first pieces of the runs without a space that are a known word."""
        runs, firsts = [], np.arange(len(self))
        for more in range(1, _MOST_PIECES):
            firsts = firsts[firsts + more < len(self)]
            firsts = firsts[~self.is_spaced[firsts + more - 1]]
            keys = (self.keys(self.starts[firsts], self.ends[firsts + more], is_lowered=one) for one in (False, True))
            runs.append(firsts[(self.known.find(next(keys)) >= 0) | (self.known.find(next(keys)) >= 0)])
        return runs

    @cached_property
    def is_in_address(self) -> Flags:
        """A sample is unlikely to have enough web and mail addresses to learn them from."""
        addresses = _ADDRESS.finditer(self.text) if any(mark in self.text for mark in ("@", "://", "www.")) else ()
        return self._marked(at for one in addresses for at in range(one.start() + 1, one.end()))[self.ends]

    @cached_property
    def by_rule(self) -> Indices:
        kinds = self.kinds[:-1].tobytes().decode("utf-32-le")
        joins = (at for match in _ONE_TOKEN.finditer(kinds) for at in range(_first_join(match, kinds), match.end()))
        apostrophes = (
            one.start() for line in _UNQUOTED.finditer(kinds) for one in _FINAL_APOSTROPHE.finditer(kinds, *line.span())
        )
        tones = (at for match in _RAISED_DIGITS.finditer(self.text) for at in range(*match.span()))
        is_split = self._marked(at for match in _TWO_TOKENS.finditer(kinds) for at in match.span())
        labels = np.maximum(self.by_unicode, is_split[self.ends])
        labels[self._marked(chain(joins, apostrophes, tones))[self.ends] | self.is_in_address] = WITHIN_TOKEN
        self._keep_known_words(labels)
        # A full stop that is part of a word, or that a small letter follows, seldom ends a sentence.
        is_in_word = (np.roll(labels, 1) == WITHIN_TOKEN) & (self.kinds[self.starts] == ord("."))
        is_in_word &= np.roll(self.is_alphanumeric[self.starts], 1)
        labels[(labels == SENTENCE_END) & (is_in_word | self.is_before_lower_case)] = TOKEN_END
        labels[self.is_last] = SENTENCE_END
        return np.asarray(labels)

    def _keep_known_words(self, labels: Indices) -> None:
        """One that starts and ends where tokens do, or beside a mark that no other word goes on after."""
        is_edge = labels != WITHIN_TOKEN
        for more, firsts in enumerate(self.known_runs, 1):
            firsts = firsts[is_edge[firsts - 1] & is_edge[firsts + more]]
            labels[firsts[:, None] + np.arange(more)] = WITHIN_TOKEN

    @cached_property
    def is_before_lower_case(self) -> Flags:
        distinct, codes = np.unique(self.spelling.characters[self.nexts], return_inverse=True)
        return np.array([chr(code).islower() for code in distinct.tolist()], bool)[codes]


def _first_join(match: re.Match[str], kinds: str) -> int:
    """A mark between two letters or digits is joined to what is before it too."""
    return match.start() + (kinds[match.start()] not in "-‐‑:" or match[0].startswith("--"))
