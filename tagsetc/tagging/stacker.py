"""The default method: one CRF over what words look like and everything that the sources say."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace

import numpy as np

from tagsetc.common.storage import Fields, stored, upgrade
from tagsetc.corpus.columns import Column, Indices, joined
from tagsetc.tagging.candidates import candidates_of
from tagsetc.tagging.certain import NO_CERTAIN_WORDS, CertainWords
from tagsetc.tagging.crf.decoding import Ranking
from tagsetc.tagging.crf.model import MARGIN, Crf, Observations
from tagsetc.tagging.crf.structure import Analysis, Structure, structure_of
from tagsetc.tagging.crf.training import Schedule, train_crf
from tagsetc.tagging.evidence import Evidence, Testimony
from tagsetc.tagging.feature_sets import FIRST_FEATURES, FeatureSet, feature_set
from tagsetc.tagging.labels import Labels
from tagsetc.tagging.sources.lexicon import Lexicon
from tagsetc.tagging.text import Text

_N_FOLDS = 5
_DROPOUT = 0.35
# Vectors from untagged text are far narrower than this.
_ENCODER_WIDTH, _ENCODER_DROPOUT, _ENCODER_PACE = 500, 0.45, 1.25
_EPOCHS_AT_20K = 10
_FEATURES = "standard-1"
_NAME = "sample"
# A word that occurs this often is taken for unknown half of the time.
_HALF_DROPPED = 2


def _has_encoder(seen: Observations) -> bool:
    return seen.vectors is not None and seen.vectors.values.shape[1] >= _ENCODER_WIDTH


def trained_crf(seen: Observations, labels: Indices, structure: Structure, n_epochs: int, seed: int = 0) -> Crf:
    word_dropout = _HALF_DROPPED / (_HALF_DROPPED + seen.text.frequencies[seen.text.codes])
    schedule = Schedule(n_epochs, _DROPOUT, seed, word_dropout.astype(np.float32))
    if _has_encoder(seen):
        # So many more inputs take longer to learn, and more dropout. That time is small beside the encoder's own.
        schedule = replace(schedule, n_epochs=n_epochs * 3 // 2, dropout=_ENCODER_DROPOUT, pace=_ENCODER_PACE)
    return train_crf(seen, labels, structure, schedule)


@upgrade("crf", 1)
@upgrade("corpus", 1)
def _with_first_features(fields: Fields) -> Fields:
    return {**fields, "features": FIRST_FEATURES}


@upgrade("crf", 2)
def _without_certain_words(fields: Fields) -> Fields:
    return {**fields, "crf": fields["chain"], "certain": NO_CERTAIN_WORDS}


@stored("crf", 3)
@dataclass(frozen=True)
class Stacker:
    """The sample is a `lexicon` too. In training, each part of it is looked up in the other parts only."""

    lexicon: Lexicon
    crf: Crf
    features: FeatureSet
    certain: CertainWords
    margin: float = field(default=MARGIN, compare=False)

    has_probabilities = True

    @property
    def n_labels(self) -> int:
        return self.crf.n_labels

    def is_sound(self) -> bool:
        return self.features.is_sound() and self.certain.fits(self.n_labels)

    @staticmethod
    def train(
        text: Text, tags: Column[str], labels: Labels, analyses: Sequence[Analysis], testimony: Testimony, seed: int
    ) -> "Stacker":
        # A small sample needs more passes to be learned, and can afford them.
        n_epochs = int(np.clip(round(_EPOCHS_AT_20K * (20_000 / len(text)) ** 0.5), 6, 30))
        frequencies = np.bincount(tags.codes, minlength=len(analyses))
        structure = structure_of(analyses, frequencies, labels.n_usual, labels.n_scored)
        seen = _observed(text, feature_set(_FEATURES), testimony, _out_of_fold(text, tags), labels)
        crf = trained_crf(seen, tags.codes, structure, n_epochs, seed)
        # An encoder, or a tagger of the same tagset, may know a use of a word that the sample lacks.
        is_advised = _has_encoder(seen) or any(one.role == "tag" and one.has_labels for one in testimony.columns)
        certain = NO_CERTAIN_WORDS if is_advised else CertainWords.of(text, tags.codes)
        return Stacker(_lexicon(text, tags), crf, feature_set(_FEATURES), certain)

    def decide(self, text: Text, testimony: Testimony, labels: Labels, n_best: int, given: Indices | None) -> Ranking:
        seen = _observed(text, self.features, testimony, self.lexicon.evidence(text), labels)
        certain = self.certain.labels_of(text)
        given = certain if given is None else np.where(given >= 0, given, certain)
        return self.crf.decode(seen, n_best, given, self.margin)


def _observed(
    text: Text, features: FeatureSet, testimony: Testimony, from_sample: Sequence[Evidence], labels: Labels
) -> Observations:
    columns = [*testimony.columns, *from_sample]
    is_known = from_sample[0].column.array(bool, bool)
    candidates = candidates_of(text, testimony.columns, labels, is_known)
    return Observations(text, features.streams(text, columns), testimony.embedding, labels.biases(text), candidates)


def _lexicon(text: Text, tags: Column[str]) -> Lexicon:
    return Lexicon.of(_NAME, text.keys, tags, is_counted=True)


def _out_of_fold(text: Text, tags: Column[str]) -> list[Evidence]:
    folds = [
        (held, _lexicon(text.take(rest), tags.take(rest)).evidence(text.take(held)))
        for rest, held in text.folds(_N_FOLDS)
    ]
    merged = []
    for versions in zip(*(evidence for _, evidence in folds), strict=True):
        detail = np.zeros(len(text.types), np.uint64)
        for (held, _), version in zip(folds, versions, strict=True):
            assert version.detail is not None
            detail[text.codes[held]] = version.detail[text.codes[held]]
        merged.append(versions[0]._replace(column=joined([version.column for version in versions]), detail=detail))
    return merged
