"""Applies a route to the tokens of a batch, looking at a word only where it can make a difference."""

from collections.abc import Callable
from functools import lru_cache
from itertools import chain, islice, product
from typing import NamedTuple

import numpy as np

from tagsetc.corpus.columns import Column, Indices, paired
from tagsetc.corpus.fields import UNTAGGED
from tagsetc.mapping.routes import Route
from tagsetc.model.composites import Annotation, Parts, lemma_marks, lemmas_of_parts
from tagsetc.model.notation import Notation

# Gives a field for some rows.
Field = Callable[[Indices], Column[str]]


# Alternatives multiply their candidates, and only the first few are of any use.
_MOST_COMBINATIONS = 20


class Mapped(NamedTuple):
    """Each token's candidates, the default first, and how many tokens rest on a guess."""

    candidates: Column[tuple[Annotation, ...]]
    n_guessed: int


def mapped(
    route: Route, notation: Notation, target: Notation, tags: Column[str], words: Field, lemmas: Field | None
) -> Mapped:
    """A token has the candidates that `target` can write; none if its tag is missing, illegal or not covered."""
    marks = [mark for mark in (*lemma_marks(notation.form), notation.form.either) if mark]

    def lemma_key(lemma: str) -> str:
        return lemma if marks and any(mark in lemma for mark in marks) else route.lemma_key(lemma)

    rows = tags.where(lambda text: _looks_at(route, notation, text)[0])
    word_keys = _spread(words(rows).map(route.word_key), rows, len(tags))
    rows = tags.where(lambda text: _looks_at(route, notation, text)[1])
    own = (lemmas or words)(rows)
    if any(lemma in UNTAGGED for lemma in own.values):
        own = paired(own, words(rows)).map(lambda pair: pair[pair[0] in UNTAGGED])
    keys = paired(tags, paired(word_keys, _spread(own.map(lemma_key), rows, len(tags))))
    found = [_candidates(route, notation, target, text, *lexical) for text, lexical in keys.values]
    counts = keys.counts() if any(mapping.guesses for mapping in route.forward) else {}
    guessed = (n for (text, lexical), n in counts.items() if _is_guessed(route, notation, target, text, *lexical))
    return Mapped(Column(found, keys.codes), sum(guessed))


def _spread(column: Column[str], rows: Indices, size: int) -> Column[str]:
    codes = np.zeros(size, np.int64)
    codes[rows] = column.codes + 1
    return Column(["", *column.values], codes)


@lru_cache(maxsize=100_000)
def _looks_at(route: Route, notation: Notation, text: str) -> tuple[bool, bool]:
    tags = notation.judge(text).tags
    return any(map(route.looks_at_word, tags)), any(map(route.looks_at_lemma, tags))


def _alternatives(route: Route, notation: Notation, text: str, lemma: str) -> list[tuple[Parts, tuple[str, ...]]]:
    """Each with the keys of its parts' lemmas."""
    annotation = notation.judge(text)
    lemmas = (tuple(map(route.lemma_key, own)) for own in lemmas_of_parts(lemma, annotation, notation.form))
    return list(zip(annotation.alternatives, lemmas, strict=True))


@lru_cache(maxsize=200_000)
def _is_guessed(route: Route, notation: Notation, target: Notation, text: str, word: str, lemma: str) -> bool:
    each = _alternatives(route, notation, text, lemma)
    return any(route.rests_on_guess(parts, word, lemmas, bool(target.form.sequence)) for parts, lemmas in each)


@lru_cache(maxsize=200_000)
def _candidates(
    route: Route, notation: Notation, target: Notation, text: str, word: str, lemma: str
) -> tuple[Annotation, ...]:
    """Alternatives stay alternatives where the target can write them, and become candidates where it cannot."""
    annotation, each = notation.judge(text), []
    if not route.steps:
        return (annotation,) if annotation and target.spell(annotation) else ()
    for parts, lemmas in _alternatives(route, notation, text, lemma):
        found = route.converted(parts, word, lemmas, bool(target.form.sequence))
        each.append(list(filter(target.reader.is_in_order, found)))
    if not all(each):
        return ()
    ditto = annotation.ditto if target.form.ditto else ""
    if len(each) > 1:
        choices = islice(product(*each), _MOST_COMBINATIONS)
        joined = list(dict.fromkeys(Annotation(tuple(dict.fromkeys(choice)), ditto) for choice in choices))
        if target.form.either or (target.form.alternatives and target.spell(joined[0])):
            return tuple(filter(target.spell, joined))
    return tuple(Annotation((parts,), ditto) for parts in dict.fromkeys(chain(*each)))
