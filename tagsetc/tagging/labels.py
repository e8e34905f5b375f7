"""The tags that a model can give, and what the spec says about which words can have them."""

from collections import Counter
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property, lru_cache

import numpy as np

from tagsetc.common.storage import Fields, stored, upgrade, within
from tagsetc.corpus.columns import Column, Indices
from tagsetc.inquiry.effects import neighbours
from tagsetc.model.composites import Annotation, annotation_of
from tagsetc.model.reading import Tag
from tagsetc.model.rules import ClosedClass, fold
from tagsetc.model.tagset import Tagset
from tagsetc.tagging.crf.guidance import Biases
from tagsetc.tagging.crf.hashing import Floats
from tagsetc.tagging.crf.spellings import Spellings
from tagsetc.tagging.crf.tables import Table
from tagsetc.tagging.evidence import MEMBER
from tagsetc.tagging.text import Text

_BARRED = -1000.0
_EXAMPLE = 9.0


@upgrade("labels", 1)
def _with_all_scored(fields: Fields) -> Fields:
    return {**fields, "n_scored": len(fields["names"])}


@stored("labels", 2)
@dataclass(frozen=True)
class Labels:
    """`names` has the tags in the main notation: first the sample's, and then legal ones that it lacks.
    Those from `n_usual` on are only for the words that the spec gives them, and those from `n_scored` on for the
    words that a source does.

    `rows` has amounts to add to the labels' scores. Row 0 is for any word, and the rest go by `codes` with the
    (lower-case) `words` of the spec: a closed class bars other words, and an example favours its tag.
    """

    names: Sequence[str]
    n_usual: int
    n_scored: int
    words: Table
    codes: Indices
    rows: Floats

    def is_sound(self) -> bool:
        return (
            self.rows.shape[1:] == (len(self.names),)
            and len(self.codes) == len(self.words)
            and within(self.codes, len(self.rows))
        )

    @cached_property
    def numbers(self) -> dict[str, int]:
        return {name: number for number, name in enumerate(self.names)}

    def _word_rows(self, text: Text) -> Indices:
        return self.words.lookup(text.types.lower.keys, self.codes, 0)[text.codes]

    @cached_property
    def numbers_of(self) -> Callable[[str], tuple[int, ...]]:
        """The labels among the members of a value."""
        numbers = self.numbers
        return lru_cache(100_000)(lambda value: tuple(numbers[one] for one in value.split(MEMBER) if one in numbers))

    @cached_property
    def _bias_rows(self) -> tuple[Floats, Indices]:
        return np.vstack([0 * self.rows[:1], self.rows]), (np.arange(len(self.rows)) + 1) * self.rows.any(1)

    def biases(self, text: Text) -> Biases:
        amounts, rows = self._bias_rows
        return Biases(amounts, rows[self._word_rows(text)])

    def admitted(self, text: Text, labels: Indices, fallback: Indices) -> Indices:
        """`labels`, except where a closed class bars one: there the first of `fallback` that is not barred."""
        rows, is_barred = self._word_rows(text), self.rows < _BARRED / 2
        return np.where(is_barred[rows, labels], fallback[is_barred[:, fallback].argmin(1)][rows], labels)


def labels_of(
    tagset: Tagset, text: Text, tags: Column[str], *, with_unseen: bool, listed: Iterable[str] = ()
) -> Labels:
    """`tags` has only values that occur. With `with_unseen`, legal tags that the sample lacks are added: the spec's
    examples, the tags that are one feature away from most of the sample's, and those that sources have `listed`."""
    judged = {name: tagset.judge(name) for name in tags.values}
    if with_unseen:
        seen = list(dict.fromkeys(tag for annotation in judged.values() for tag in annotation.tags))
        judged |= {tagset.spell(tag): annotation_of(tag) for tag in _nearby(tagset, seen)}
    n_usual = len(judged)
    shown = [tag for own in tagset.example_tags.values() for tag in own] if with_unseen else []
    judged |= {tagset.spell(tag): annotation_of(tag) for tag in shown}
    stems = [annotation._replace(ditto="") for annotation in judged.values() if annotation.ditto and with_unseen]
    judged |= {tagset.notation().spell(stem): stem for stem in stems if tagset.notation().spell(stem)}
    n_scored = len(judged)
    judged |= {name: annotation for name in dict.fromkeys(listed) if (annotation := tagset.notation().judge(name))}
    parsed = {name: annotation.simple for name, annotation in judged.items()}
    rules = tagset.of_kind(ClosedClass)
    is_closed = np.array(
        [[_is_closed(rule, annotation) for annotation in judged.values()] for rule in rules], bool
    ).reshape(len(rules), len(parsed))
    members = [
        _members(rule, closed, text, tags, tagset, list(parsed.values()))
        for rule, closed in zip(rules, is_closed, strict=True)
    ]
    words = sorted({*(word for own in members for word in own), *tagset.example_tags})
    rows, numbers = (
        np.zeros((len(words) + 1, len(parsed)), np.float32),
        {tag: number for number, tag in enumerate(parsed.values())},
    )
    for row, word in zip(rows, [None, *words], strict=True):
        row[[numbers[tag] for tag in tagset.example_tags.get(word or "", ()) if tag in numbers]] = _EXAMPLE
        row[is_closed[[word not in own for own in members]].any(0)] = _BARRED
    keys = Spellings([variant for word in words for variant in (word, word.replace("'", "’"))]).keys
    keys, firsts = np.unique(keys, return_index=True)
    return Labels(list(parsed), n_usual, n_scored, Table(keys), firsts // 2 + 1, rows)


def _is_closed(rule: ClosedClass, annotation: Annotation) -> bool:
    return any(len(parts) == 1 and parts[0] in rule.applies for parts in annotation.alternatives)


def _nearby(tagset: Tagset, seen: Sequence[Tag]) -> list[Tag]:
    near = Counter(other for tag in seen for other in neighbours(tagset, tag))
    for tag in seen:
        near.pop(tag, None)
    return [tag for tag, _ in near.most_common(len(seen) // 8 + 1)]


def _members(
    rule: ClosedClass,
    closed: np.ndarray,
    text: Text,
    tags: Column[str],
    tagset: Tagset,
    parsed: Sequence[Tag],
) -> set[str]:
    """A class of lemmas admits the lemmas themselves, and the forms that the sample or the spec has for its tags."""
    shown = (
        word for tag, is_in in zip(parsed, closed, strict=True) if is_in for word in tagset.entry(tag).example_words
    )
    forms = [*text.words.take(closed[tags.codes]).counts(), *shown] if rule.field == "lemma" else []
    return {fold(word) for word in (*rule.members, *forms)} | {word.lower() for word in rule.members}
