"""Cuts a fused word into a piece for each of its parts, as *tleven* into *t* and *leven*.

Words are decomposed first, so that a cut can fall inside a Korean syllable. A piece may be empty.
"""

import unicodedata
from collections import Counter
from collections.abc import Callable, Iterable, Sequence
from functools import cache, partial
from math import log
from typing import NamedTuple

from rapidfuzz.distance import Levenshtein

_N_ALIGNMENTS = 3
# How much less likely a piece is for each letter by which it differs from its lemma, if the sample lacks the pair.
_PER_EDIT = 0.2
_UNSEEN_PAIR = 0.3
_LONGEST_WORD = 80


def decomposed(word: str) -> str:
    return unicodedata.normalize("NFD", word).replace("’", "'")


class Fused(NamedTuple):
    """A word of the sample, with the label and the lemma of each part."""

    word: str
    labels: tuple[int, ...]
    lemmas: tuple[str, ...]


def best_pieces(word: str, scores: Sequence[Callable[[str], float]]) -> list[str]:
    """The cut with the highest sum, where each piece is scored, in lower case, by its own function."""
    word = decomposed(word)
    cuts = [at for at in range(len(word)) if not unicodedata.combining(word[at]) and at < _LONGEST_WORD] + [len(word)]
    best: dict[int, tuple[float, list[str]]] = {0: (0, [])}
    for number, score in enumerate(scores, 1):
        best = {
            end: max(
                (total + score(word[start:end].lower()), [*pieces, word[start:end]])
                for start, (total, pieces) in best.items()
                if start <= end
            )
            for end in (cuts if number < len(scores) else cuts[-1:])
        }
    return best[len(word)][1]


def aligned(words: Sequence[Fused], simple: Iterable[tuple[str, str]]) -> list[list[str]]:
    """The pieces of the sample's fused words. A piece is like its lemma, or has that lemma in other words too, of
    which the `simple` ones are given with their lemmas. Each round learns from the one before."""
    whole = Counter((decomposed(word).lower(), lemma) for word, lemma in simple)
    counts, found = whole, list[list[str]]()
    for _ in range(_N_ALIGNMENTS):
        score = cache(partial(_likeness, counts))
        found = [best_pieces(word, [partial(score, lemma) for lemma in lemmas]) for word, _, lemmas in words]
        pairs = (zip(map(str.lower, pieces), one.lemmas, strict=True) for pieces, one in zip(found, words, strict=True))
        counts = whole + Counter(pair for own in pairs for pair in own)
    return found


def _likeness(counts: Counter[tuple[str, str]], lemma: str, piece: str) -> float:
    n_edits = Levenshtein.distance(piece, unicodedata.normalize("NFKD", lemma).lower())
    return log(counts[piece, lemma] + _UNSEEN_PAIR) + n_edits * log(_PER_EDIT)


class PieceModel:
    """How likely a piece is for one label: by its count, and else by its length and its letters (Witten and Bell
    1991). `alphabet` counts the letters of all labels."""

    def __init__(self, counts: Counter[str], alphabet: Counter[str]) -> None:
        self.counts, self.alphabet = counts, alphabet
        self.lengths = Counter(map(len, counts))
        self.letters = Counter("".join(counts))
        self.n_tokens, self.n_letters, self.n_in_alphabet = counts.total(), self.letters.total(), alphabet.total()

    def _letter(self, letter: str) -> float:
        usual = (self.alphabet[letter] + 1) / (self.n_in_alphabet + len(self.alphabet) + 1)
        return (self.letters[letter] + usual) / (self.n_letters + 1)

    def score(self, piece: str) -> float:
        n_types = len(self.counts) + 1
        new = (self.lengths[len(piece)] + 0.1) / n_types
        for letter in piece:
            new *= self._letter(letter)
        return log((self.counts[piece] + n_types * new) / (self.n_tokens + n_types) + 1e-300)
