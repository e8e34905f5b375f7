"""Trains a lemmatiser, and what chooses between its lemmas and those of the sources."""

from collections.abc import Mapping, Sequence
from dataclasses import replace

import numpy as np

from tagsetc.corpus.columns import Column, Indices, joined, paired
from tagsetc.corpus.sentences import Sentences
from tagsetc.model.tagset import Tagset
from tagsetc.tagging.crf.hashing import key_of
from tagsetc.tagging.lemmas.choosing import LemmaChooser
from tagsetc.tagging.lemmas.fused import FusedLemmatiser, train_lemmatiser
from tagsetc.tagging.lemmas.lemmatiser import Lemmatiser
from tagsetc.tagging.lemmas.references import References
from tagsetc.tagging.text import Text

_N_FOLDS = 4
# A column that has fewer of the sample's lemmas has something else.
_LEAST_SHARE = 0.3


def train_lemmas(
    tagset: Tagset, sample: Sentences, names: Sequence[str], references: References, columns: Mapping[str, Column[str]]
) -> tuple[Lemmatiser | FusedLemmatiser, LemmaChooser | None]:
    """`names` are the model's labels, and `columns` what the sources say that may be lemmas."""
    sample = replace(sample, tags=sample.tags.compacted())
    lemmatiser = train_lemmatiser(tagset, sample, names, references)
    rows = sample.lemmas.where(bool)
    truth, words = sample.lemmas.take(rows), sample.words.take(rows)
    proposals = {name: own.take(rows) for name, own in columns.items() if _has_lemmas(own.take(rows), truth, words)}
    if not proposals:
        return lemmatiser, None
    sample = sample.take(rows)
    text, labels = Text.of(sample), sample.tags.array({name: number for number, name in enumerate(names)}.get)
    guesses, is_known = [], []
    for rest, held in text.folds(_N_FOLDS):
        guesses.append(
            train_lemmatiser(tagset, sample.take(rest), names, references).lemmatise(text.take(held), labels[held])
        )
        is_known.append(text.take(rest).frequencies[text.codes[held]] > 0)
    heads = np.array([key_of(tagset.notation().heads(tagset.judge(name))) for name in names], np.uint64)
    votes = {"": joined(guesses), **proposals}
    return lemmatiser, LemmaChooser.train(text, labels, heads, truth, np.concatenate(is_known), votes)


def stacked_lemmas(
    lemmatiser: Lemmatiser | FusedLemmatiser, chooser: LemmaChooser | None, text: Text, labels: Indices,
    proposals: Mapping[str, Column[str]],
) -> Column[str]:  # fmt: skip
    own = lemmatiser.lemmatise(text, labels)
    return chooser.choose(text, labels, own, proposals) if chooser else own


def _has_lemmas(column: Column[str], truth: Column[str], words: Column[str]) -> bool:
    """One that only repeats the words has none."""
    if all(own == word for own, word in paired(column, words).counts()):
        return False
    pairs = {pair: count for pair, count in paired(column, truth).counts().items() if pair[0]}
    return sum(count for (own, right), count in pairs.items() if own == right) > _LEAST_SHARE * sum(pairs.values())
