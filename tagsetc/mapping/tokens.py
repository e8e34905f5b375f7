"""Applies a route to the tokens of a batch, looking at a word only where it can make a difference."""

from collections.abc import Callable
from functools import lru_cache
from itertools import chain, islice, product

import numpy as np

from tagsetc.corpus.columns import Column, Indices, paired
from tagsetc.corpus.fields import UNTAGGED
from tagsetc.mapping.routes import Route
from tagsetc.model.composites import Annotation, lemma_marks, lemmas_of_parts
from tagsetc.model.notation import Notation

# Gives a field for some rows.
Field = Callable[[Indices], Column[str]]


# Alternatives multiply their candidates, and only the first few are of any use.
_MOST_COMBINATIONS = 20


def mapped(
    route: Route, notation: Notation, target: Notation, tags: Column[str], words: Field, lemmas: Field | None
) -> Column[tuple[Annotation, ...]]:
    """Each token's candidates that `target` can write, the default first; none if its tag is missing, illegal or not
    covered."""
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
    return Column([_candidates(route, notation, target, text, *lexical) for text, lexical in keys.values], keys.codes)


def _spread(column: Column[str], rows: Indices, size: int) -> Column[str]:
    codes = np.zeros(size, np.int64)
    codes[rows] = column.codes + 1
    return Column(["", *column.values], codes)


@lru_cache(maxsize=100_000)
def _looks_at(route: Route, notation: Notation, text: str) -> tuple[bool, bool]:
    tags = notation.judge(text).tags
    return any(map(route.looks_at_word, tags)), any(map(route.looks_at_lemma, tags))


@lru_cache(maxsize=200_000)
def _candidates(
    route: Route, notation: Notation, target: Notation, text: str, word: str, lemma: str
) -> tuple[Annotation, ...]:
    """Alternatives stay alternatives where the target can write them, and become candidates where it cannot."""
    annotation, each = notation.judge(text), []
    if not route.steps:
        return (annotation,) if annotation and target.spell(annotation) else ()
    for parts, lemmas in zip(annotation.alternatives, lemmas_of_parts(lemma, annotation, notation.form), strict=True):
        found = route.converted(parts, word, tuple(map(route.lemma_key, lemmas)), bool(target.form.sequence))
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
