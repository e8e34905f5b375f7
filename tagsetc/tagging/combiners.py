"""The methods of Zavrel and Daelemans (2000): the four taggers alone, voting, and COMBI-BOOTSTRAP itself."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from tagsetc.common import progress
from tagsetc.common.storage import stored, within
from tagsetc.corpus.columns import Indices
from tagsetc.tagging.crf.hashing import Floats, Keys, key_of, mixed
from tagsetc.tagging.evidence import Testimony
from tagsetc.tagging.labels import Labels
from tagsetc.tagging.methods import SINGLE, Method
from tagsetc.tagging.taggers.brill import Brill
from tagsetc.tagging.taggers.hmm import Hmm
from tagsetc.tagging.taggers.maxent import MaxEnt
from tagsetc.tagging.taggers.mbt import Mbt
from tagsetc.tagging.taggers.memory import Ib1
from tagsetc.tagging.text import Tagger, Text, out_of_fold

TAGGERS: dict[str, type[Tagger]] = dict(zip(SINGLE, (Hmm, Mbt, MaxEnt, Brill), strict=True))
N_FOLDS = 9


def held_out_predictions(text: Text, labels: Indices, n_labels: int) -> list[Indices]:
    """What each tagger says of each token of its own training text, by nine-fold cross-validation."""
    predictions = []
    for number, kind in enumerate(TAGGERS.values()):
        progress.report("Cross-validating the taggers", number, len(TAGGERS))
        predictions.append(out_of_fold(kind, text, labels, n_labels, N_FOLDS))
    return predictions


def native_features(predictions: Sequence[Indices]) -> list[Keys]:
    return [mixed("label", one) for one in predictions]


def source_features(testimony: Testimony) -> list[Keys]:
    """The paper's case has each tagger's tag and each lexicon's ambiguity class."""
    return [one.column.array(key_of, np.uint64) for one in testimony.columns if one.role != "hint"]


def vote_weights(predictions: Sequence[Indices], labels: Indices, n_labels: int) -> Floats:
    """Each tagger's precision on each label: TagPrecision in Van Halteren, Zavrel and Daelemans (1998)."""
    precisions = [
        (np.bincount(one, one == labels, n_labels) + 0.5) / (np.bincount(one, minlength=n_labels) + 1)
        for one in predictions
    ]
    return np.array(precisions, np.float32)


def vote(predictions: Sequence[Indices], weights: Floats | None = None) -> Indices:
    """A tie goes to the earlier tagger."""
    cast = np.array(predictions)
    own = np.ones(cast.shape) if weights is None else np.take_along_axis(weights, cast, 1)
    support = ((cast[:, None] == cast[None]) * own[None]).sum(1)
    return np.asarray(cast[support.argmax(0), np.arange(cast.shape[1])])


@stored("combination")
@dataclass(frozen=True)
class Combination:
    """`memory` decides if there is one; otherwise the taggers vote with `weights`. `common` has the labels by
    frequency."""

    taggers: Sequence[Tagger]
    memory: Ib1 | None
    weights: Floats
    common: Indices

    has_probabilities = False

    @property
    def n_labels(self) -> int:
        return len(self.common)

    def is_sound(self) -> bool:
        return self.weights.shape == (len(self.taggers), self.n_labels) and within(self.common, self.n_labels)

    @staticmethod
    def train(
        method: Method,
        text: Text,
        labels: Indices,
        n_labels: int,
        testimony: Testimony,
    ) -> "Combination":
        taggers = [TAGGERS[name].train(text, labels, n_labels) for name in method.recipe.taggers]
        weights, memory = np.ones((len(taggers), n_labels), np.float32), None
        if method.recipe.is_weighted:
            weights = vote_weights(held_out_predictions(text, labels, n_labels), labels, n_labels)
        elif method.recipe.has_memory:
            features = [
                *native_features(held_out_predictions(text, labels, n_labels)),
                text.keys,
                *source_features(testimony),
            ]
            memory = Ib1.train(np.stack(features), labels, n_labels, method.k, method.weighting)
        return Combination(
            taggers, memory, weights, np.argsort(-np.bincount(labels, minlength=n_labels), kind="stable")
        )

    def decide(
        self,
        text: Text,
        testimony: Testimony,
        labels: Labels,
        n_best: int,
        given: Indices | None,
    ) -> tuple[Indices, None]:
        predictions = [tagger.predict(text) for tagger in self.taggers]
        if self.memory:
            best = self.memory.classify(
                np.stack([*native_features(predictions), text.keys, *source_features(testimony)])
            )
        else:
            best = vote(predictions, self.weights) if predictions[1:] else predictions[0]
        best = labels.admitted(text, best, self.common)
        return (best if given is None else np.where(given >= 0, given, best))[:, None], None
