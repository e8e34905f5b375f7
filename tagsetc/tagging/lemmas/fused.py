"""Lemmatises words whose tags are sequences, part by part: *ten* is `te+het`."""

from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import cached_property, lru_cache

import numpy as np

from tagsetc.common.storage import stored, within
from tagsetc.corpus.columns import Column, Indices, intern, joined, overlaid, paired
from tagsetc.corpus.sentences import Sentences, composed, concatenated, from_words
from tagsetc.model.composites import lemma_marks, lemmas_of_parts
from tagsetc.model.tagset import Tagset
from tagsetc.tagging.lemmas.lemmatiser import Lemmatiser
from tagsetc.tagging.lemmas.references import References
from tagsetc.tagging.lemmas.segmenting import Fused, PieceModel, aligned, best_pieces, decomposed
from tagsetc.tagging.text import Text

_REMEMBERED_PIECES = 50_000


@stored("entries")
@dataclass(frozen=True)
class _Entries:
    """Forms with their labels, and the commonest lemma and the count of each."""

    forms: Sequence[str]
    labels: Indices
    lemmas: Sequence[str]
    counts: Indices

    def is_sound(self) -> bool:
        return len(self.forms) == len(self.labels) == len(self.lemmas) == len(self.counts) and bool(
            (self.counts > 0).all()
        )

    @staticmethod
    def of(counts: Counter[tuple[str, int, str]]) -> "_Entries":
        lemmas, totals = dict[tuple[str, int], str](), Counter[tuple[str, int]]()
        for (form, label, lemma), count in counts.most_common():
            lemmas.setdefault((form, label), lemma)
            totals[form, label] += count
        labels = np.array([label for _, label in lemmas], np.int64)
        return _Entries(
            [form for form, _ in lemmas], labels, list(lemmas.values()), np.array(list(totals.values()), np.int64)
        )

    @cached_property
    def lemma_of(self) -> dict[tuple[str, int], str]:
        return dict(zip(zip(self.forms, self.labels.tolist(), strict=True), self.lemmas, strict=True))


@stored("fused-lemmatiser")
@dataclass(frozen=True)
class FusedLemmatiser:
    """The parts of label `t` are the labels of `simple` in `parts[starts[t] : starts[t + 1]]`.

    `words` has the sample's words with composite tags. `pieces` has its other words and the pieces of the fused ones,
    and `joints` each piece after the last letter before it, since that can change its lemma.
    """

    mark: str
    starts: Indices
    parts: Indices
    simple: Lemmatiser
    words: _Entries
    pieces: _Entries
    joints: _Entries

    @property
    def n_labels(self) -> int:
        return len(self.starts) - 1

    def is_sound(self) -> bool:
        are_bounds = self.starts[0] == 0 and self.starts[-1] == len(self.parts) and (np.diff(self.starts) > 0).all()
        return bool(are_bounds) and within(self.parts, self.simple.n_labels)

    def lemmatise(self, text: Text, labels: Indices) -> Column[str]:
        lemmas = self.simple.lemmatise(text, self.parts[self.starts[labels]])
        is_composite = np.diff(self.starts) > 1
        is_composite[np.intersect1d(self.words.labels, np.arange(self.n_labels))] = True
        rows = np.flatnonzero(is_composite[labels])
        tokens = paired(text.words.take(rows), Column(range(self.n_labels), labels[rows]))
        found = {pair: self.words.lemma_of.get((pair[0].lower(), pair[1]), "") for pair in tokens.values}
        new = [pair for pair, lemma in found.items() if not lemma and len(self._parts_of(pair[1])) > 1]
        found |= zip(new, self._by_pieces(new), strict=True)
        own = tokens.map(found.__getitem__)
        has_lemma = own.where(bool)
        return overlaid(lemmas, rows[has_lemma], own.take(has_lemma))

    def _parts_of(self, label: int) -> list[int]:
        return self.parts[self.starts[label] : self.starts[label + 1]].tolist()

    @cached_property
    def _scores(self) -> list[Callable[[str], float]]:
        counts = [Counter[str]() for _ in range(self.simple.n_labels)]
        for form, label, count in zip(
            self.pieces.forms, self.pieces.labels.tolist(), self.pieces.counts.tolist(), strict=True
        ):
            counts[label % len(counts)][form] = count
        alphabet = Counter("".join(self.pieces.forms))
        return [lru_cache(_REMEMBERED_PIECES)(PieceModel(own, alphabet).score) for own in counts]

    def _by_pieces(self, tokens: Sequence[tuple[str, int]]) -> list[str]:
        labels = [self._parts_of(label) for _, label in tokens]
        pieces = [
            best_pieces(word, [self._scores[part] for part in own])
            for (word, _), own in zip(tokens, labels, strict=True)
        ]
        if not pieces:
            return []
        guesses = iter(self.simple.lemmatise(Text.of(_as_sentences(pieces)), np.concatenate(labels)).tolist())
        lemmas = []
        for own, parts in zip(pieces, labels, strict=True):
            known = map(self.joints.lemma_of.get, zip(_joints(own), parts, strict=True))
            lemmas.append(self.mark.join(lemma or guess for lemma, guess in zip(known, guesses, strict=False)))
        return lemmas


def _joints(pieces: Sequence[str]) -> list[str]:
    return [f"{''.join(pieces[:at])[-1:]} {piece}".lower() for at, piece in enumerate(pieces)]


def _as_sentences(pieces: Sequence[Sequence[str]]) -> Sentences:
    """Each word is a sentence of its pieces. An empty piece is a word of its own kind."""
    return from_words([composed(piece) or "∅" for piece in own] for own in pieces)


def train_lemmatiser(
    tagset: Tagset, sample: Sentences, names: Sequence[str], references: References
) -> Lemmatiser | FusedLemmatiser:
    """`names` are the model's labels. Lemmas are given part by part if the sample does that."""
    notation, judged = tagset.notation(), list(map(tagset.judge, names))
    labels = sample.tags.array({name: number for number, name in enumerate(names)}.__getitem__)
    tokens = paired(paired(sample.words, Column(range(len(names)), labels)), sample.lemmas)
    counts = Counter({(word, label, lemma): n for ((word, label), lemma), n in tokens.counts().items() if lemma})
    # Within the model tags are in the main notation, but lemmas are joined as in the sample.
    form = tagset.notation(sample.roles.notation or None).form
    split = {
        (word, label, lemma): lemmas_of_parts(lemma, judged[label], form)[0]
        for word, label, lemma in counts
        if len(judged[label].alternatives[0]) > 1
    }
    if sum(map(all, split.values())) * 2 <= len(split):
        classes = [(notation.heads(annotation), name) for annotation, name in zip(judged, names, strict=True)]
        return Lemmatiser.train(Text.of(sample), labels, sample.lemmas, classes, references)
    tags = intern(tag for annotation in judged for tag in annotation.alternatives[0])
    starts = np.cumsum([0, *(len(annotation.alternatives[0]) for annotation in judged)])
    parts = [tuple(own.tolist()) for own in np.split(tags.codes, starts[1:-1])]
    fused = [Fused(word, parts[label], tuple(own)) for (word, label, _), own in split.items() if all(own)]
    is_composite = np.array([len(one.alternatives) > 1 or one.has_sequence for one in judged])
    plain = {key: count for key, count in counts.items() if not is_composite[key[1]]}
    pieces = aligned(fused, [(word, lemma) for word, _, lemma in plain])
    seen, joints = Counter[tuple[str, int, str]](), Counter[tuple[str, int, str]]()
    seen.update((decomposed(word).lower(), parts[label][0], lemma) for word, label, lemma in plain)
    for own, (_, own_labels, lemmas) in zip(pieces, fused, strict=True):
        seen.update(zip(map(str.lower, own), own_labels, lemmas, strict=True))
        joints.update(zip(_joints(own), own_labels, lemmas, strict=True))
    composite = np.flatnonzero(is_composite[labels])
    simple = Lemmatiser.train(
        Text.of(concatenated([replace(sample, extras={}), _as_sentences(pieces)])),
        np.concatenate([tags.codes[starts[labels]], *(one.labels for one in fused)]),
        joined(
            [
                overlaid(sample.lemmas, composite, intern([""] * len(composite))),
                intern(lemma for one in fused for lemma in one.lemmas),
            ]
        ),
        [(tagset.part_of_speech(tag), tagset.spell(tag)) for tag in tags.values],
        references,
    )
    words = Counter[tuple[str, int, str]]()
    for (word, label, lemma), count in counts.items():
        if is_composite[label]:
            words[word.lower(), label, lemma] += count
    mark = max(lemma_marks(form), key=lambda mark: sum(mark in lemma for _, _, lemma in split))
    return FusedLemmatiser(mark, starts, tags.codes, simple, *map(_Entries.of, (words, seen, joints)))
