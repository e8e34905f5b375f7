"""Reads the tokens that a mapping is learned from."""

from collections import Counter
from collections.abc import Mapping
from dataclasses import dataclass, replace
from functools import cached_property
from typing import NamedTuple

import numpy as np

from tagsetc.common import progress
from tagsetc.common.errors import InputError
from tagsetc.common.paths import Paths
from tagsetc.corpus.alignment import aligned, mismatch_lines
from tagsetc.corpus.columns import Column, paired
from tagsetc.corpus.reading.choosing import choose_roles
from tagsetc.corpus.reading.files import CorpusFile
from tagsetc.corpus.reading.options import ReadOptions
from tagsetc.corpus.sentences import Sentences, read_sentences
from tagsetc.mapping.learning.trees import Case, Label
from tagsetc.model.composites import Annotation, Parts, lemmas_of_parts
from tagsetc.model.notation import Notation
from tagsetc.model.reading import Tag
from tagsetc.model.rules import fold
from tagsetc.model.tagset import Tagset


class Token(NamedTuple):
    """The source's tag, with a folded lemma for each part, and the target's, which is () if the token has none."""

    parts: Parts
    lemmas: tuple[str, ...]
    word: str
    translation: Parts


class _Reading(NamedTuple):
    parts: Parts
    dropped: tuple[str, ...] = ()


@dataclass(frozen=True)
class Sample:
    """`tokens` has all that have a source tag, in their order. `dropped` counts the features that the target lacks,
    and `n_left_out` the tokens that have two tags, of which one is illegal or has alternatives."""

    tokens: Column[Token]
    dropped: Counter[str]
    n_left_out: int


@dataclass(frozen=True)
class Evidence:
    """`pairs` counts each source part with its lemma, and the part that it becomes."""

    source: Tagset
    target: Tagset
    tokens: Mapping[Token, int]
    pairs: Mapping[tuple[Tag, str, Tag], int]

    @cached_property
    def lemmas(self) -> dict[Tag, Counter[str]]:
        """Those of each source tag, whether or not their tokens have a target tag."""
        lemmas: dict[Tag, Counter[str]] = {}
        for token, count in self.tokens.items():
            for tag, lemma in zip(token.parts, token.lemmas, strict=True):
                lemmas.setdefault(tag, Counter())[lemma] += count
        return lemmas

    def cases(self, labels: Mapping[Tag, Label]) -> list[Case]:
        """`labels` has what is to be learned of each target tag."""
        cases: dict[Tag, Case] = {}
        for (tag, lemma, translation), count in self.pairs.items():
            case = cases.get(tag) or cases.setdefault(tag, Case(tag))
            case.lemmas.setdefault(lemma, Counter())[labels[translation]] += count
        return list(cases.values())


def read_sample(
    source: Tagset,
    target: Tagset,
    paths: Paths,
    target_paths: Paths,
    options: ReadOptions,
    target_column: str,
) -> Sample:
    one = read_sentences(paths, source, options)
    if not target_paths and not target_column and len(one):
        target_column = _other_column(one, target, options)
    other = read_sentences(target_paths or paths, target, replace(options, column=target_column, notation=""))
    try:
        rows, mismatches = aligned([one, other])
    except InputError as error:
        advice = "A sample with both tags is enough: give only that, or the same words in both"
        raise InputError(f"{str(error).rstrip('.')}. {advice}") from None
    if mismatches:
        one, other = one.take(rows[0]), other.take(rows[1])
        progress.notify("\n".join(mismatch_lines(mismatches)))
    if not target_paths and one.roles.tag == other.roles.tag:
        example = f", as in --to-column {other.roles.rivals[0]}" if other.roles.rivals else ""
        reason = f"both tagsets would be read from the column {one.roles.tag}"
        raise InputError(f"{reason}; name the other with --to-column{example}")
    old, new = source.notation(one.roles.notation or None), target.notation(other.roles.notation or None)
    parts = one.tags.map(lambda text: _only_parts(old.judge(text)))
    readings = other.tags.map(lambda text: _lenient(target, new, text))

    def token(fields: tuple[tuple[Parts, _Reading], tuple[str, str]]) -> Token:
        (own, reading), (word, lemma) = fields
        lemmas = lemmas_of_parts(lemma or word, Annotation((own,)), old.form)[0]
        return Token(own, tuple(map(fold, lemmas)), word, reading.parts)

    has_source = parts.array(bool, bool)
    is_read = has_source & readings.array(lambda reading: bool(reading.parts), bool)
    dropped = Counter[str]()
    for reading, count in readings.take(np.flatnonzero(is_read)).counts().items():
        dropped.update(dict.fromkeys(reading.dropped, count))
    fields = paired(paired(parts, readings), paired(one.words, one.lemmas)).take(np.flatnonzero(has_source))
    return Sample(fields.map(token), dropped, int((one.is_tagged & other.is_tagged & ~is_read).sum()))


def _other_column(read: Sentences, target: Tagset, options: ReadOptions) -> str:
    """Where a name decides for the column that is already `read`, the only other one with the target's tags; or ''."""
    options = replace(options, column="", notation="")
    roles = choose_roles(CorpusFile(read.files[0], options, target), target, options)
    return roles.rivals[0] if roles.tag == read.roles.tag and len(roles.rivals) == 1 else ""


def _only_parts(annotation: Annotation) -> Parts:
    return annotation.alternatives[0] if len(annotation.alternatives) == 1 else ()


def _lenient(target: Tagset, notation: Notation, text: str) -> _Reading:
    """Where features are written with their names, a tag is read without those that the target does not allow it."""
    form, space = notation.form, target.space
    if (annotation := notation.judge(text)) or not form.equals or (form.sequence and form.sequence in text):
        return _Reading(_only_parts(annotation))
    spelt, _, body = text.removesuffix(form.closer).partition(form.opener)
    heads = (head for head, tags in target.parts_of_speech if notation.head_spelling(tags.first()) == spelt)
    if not (head := next(heads, None)):
        return _Reading(())
    kept, dropped, legal = [head], [], target.inventory & space.having(head)
    for name, _, values in (feature.partition(form.equals) for feature in body.split(form.separator) if feature):
        for value in values.split(form.several) if form.several else [values]:
            if (name, value) in space.codes and (narrowed := legal & space.having((name, value))):
                kept.append((name, value))
                legal = narrowed
            else:
                dropped.append(f"{name}{form.equals}{value}" if name in space.attributes else name)
    return _Reading((space.in_order(kept),), tuple(dropped))
