"""Applies a route to the tokens of a batch, looking at a word only where it can make a difference."""

from collections.abc import Callable
from functools import lru_cache

import numpy as np

from tagsetc.corpus.columns import Column, Indices, paired
from tagsetc.corpus.fields import UNTAGGED
from tagsetc.mapping.routes import Route
from tagsetc.model.notation import Notation
from tagsetc.model.reading import Tag

# Gives a field for some rows.
Field = Callable[[Indices], Column[str]]


def mapped(
    route: Route, notation: Notation, tags: Column[str], words: Field, lemmas: Field | None
) -> Column[tuple[Tag, ...]]:
    """Each token's candidates, the default first; none if its tag is missing, illegal or not covered."""
    rows = tags.where(lambda text: _looks_at(route, notation, text)[0])
    word_keys = _spread(words(rows).map(route.word_key), rows, len(tags))
    rows = tags.where(lambda text: _looks_at(route, notation, text)[1])
    own = (lemmas or words)(rows)
    if any(lemma in UNTAGGED for lemma in own.values):
        own = paired(own, words(rows)).map(lambda pair: pair[pair[0] in UNTAGGED])
    keys = paired(tags, paired(word_keys, _spread(own.map(route.lemma_key), rows, len(tags))))
    return Column([_candidates(route, notation, text, *lexical) for text, lexical in keys.values], keys.codes)


def _spread(column: Column[str], rows: Indices, size: int) -> Column[str]:
    codes = np.zeros(size, np.int64)
    codes[rows] = column.codes + 1
    return Column(["", *column.values], codes)


@lru_cache(maxsize=100_000)
def _looks_at(route: Route, notation: Notation, text: str) -> tuple[bool, bool]:
    tags = notation.read_set(text)
    return any(map(route.looks_at_word, tags)), any(map(route.looks_at_lemma, tags))


@lru_cache(maxsize=200_000)
def _candidates(route: Route, notation: Notation, text: str, word: str, lemma: str) -> tuple[Tag, ...]:
    return tuple(
        dict.fromkeys(found for tag in notation.read_set(text) for found in route.keyed_candidates(tag, word, lemma))
    )
