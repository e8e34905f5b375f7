"""The default method: one CRF over what words look like and everything that the sources say."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from tagsetc.corpus.columns import Column, Indices, joined
from tagsetc.tagging.chain import Chain
from tagsetc.tagging.evidence import Evidence, Vectors, categorical
from tagsetc.tagging.feature_sets import FIRST_FEATURES, FeatureSet, newest_features
from tagsetc.tagging.hashing import Floats
from tagsetc.tagging.labels import Labels
from tagsetc.tagging.sources.lexicon import Lexicon
from tagsetc.tagging.storage import Fields, stored, upgrade
from tagsetc.tagging.structure import Analysis, structure_of
from tagsetc.tagging.text import Text

_N_FOLDS = 5
_DROPOUT = 0.45
_EPOCHS_AT_20K = 10
_NAME = "sample"
# A word that occurs this often is taken for unknown half of the time.
_HALF_FORGOTTEN = 2


def trained_chain(
    text: Text, labels: Indices, analyses: Sequence[Analysis], evidence: Sequence[Evidence | Vectors], n_epochs: int,
    seed: int = 0, guide: Labels | None = None,
) -> Chain:  # fmt: skip
    structure = structure_of(analyses, np.bincount(labels, minlength=len(analyses)).tolist())
    columns = categorical(evidence)
    forgetting = (_HALF_FORGOTTEN / (_HALF_FORGOTTEN + text.frequencies[text.codes])).astype(np.float32)
    return Chain.train(
        text, labels, structure, newest_features().streams(text, columns), n_epochs=n_epochs, dropout=_DROPOUT,
        seed=seed, vectors=_vectors(evidence), biases=guide.biases(text, columns) if guide else None,
        forgetting=forgetting, n_usual=guide.n_usual if guide else 0,
    )  # fmt: skip


def _vectors(evidence: Sequence[Evidence | Vectors]) -> Floats | None:
    parts = [one.values for one in evidence if isinstance(one, Vectors)]
    return (np.hstack(parts) if parts[1:] else parts[0]) if parts else None


@upgrade("crf", 1)
@upgrade("corpus", 1)
def _with_first_features(fields: Fields) -> Fields:
    return {**fields, "features": FIRST_FEATURES}


@stored("crf", 2)
@dataclass(frozen=True)
class Stacker:
    """The sample is a `lexicon` too. In training, each part of it is looked up in the other parts only."""

    lexicon: Lexicon
    chain: Chain
    features: FeatureSet

    @property
    def n_labels(self) -> int:
        return self.chain.n_labels

    def is_sound(self) -> bool:
        return self.features.is_sound()

    @staticmethod
    def train(
        text: Text,
        tags: Column[str],
        labels: Labels,
        analyses: Sequence[Analysis],
        evidence: Sequence[Evidence | Vectors],
        seed: int,
    ) -> "Stacker":
        # A small sample needs more passes to be learned, and can afford them.
        n_epochs = int(np.clip(round(_EPOCHS_AT_20K * (20_000 / len(text)) ** 0.5), 6, 30))
        chain = trained_chain(
            text, tags.codes, analyses, [*evidence, *_out_of_fold(text, tags)], n_epochs, seed, labels
        )
        return Stacker(Lexicon.of(_NAME, text.keys, tags, is_counted=True), chain, newest_features())

    def decide(
        self,
        text: Text,
        evidence: Sequence[Evidence | Vectors],
        labels: Labels,
        n_best: int,
        given: Indices | None,
    ) -> tuple[Indices, Floats]:
        columns = [*categorical(evidence), *self.lexicon.evidence(text)]
        return self.chain.decode(
            text,
            self.features.streams(text, columns),
            n_best=n_best,
            vectors=_vectors(evidence),
            biases=labels.biases(text, columns),
            given=given,
        )


def _out_of_fold(text: Text, tags: Column[str]) -> list[Evidence]:
    folds = [
        (held, Lexicon.of(_NAME, text.keys[rest], tags.take(rest), is_counted=True).evidence(text.take(held)))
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
