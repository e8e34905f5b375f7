"""A corpus as a source: what taggers trained on it say, how it uses each word, and which lemma it would give."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from tagsetc.common.storage import Fields, stored, upgrade
from tagsetc.corpus.columns import Column, Indices, joined
from tagsetc.tagging.analyses import guessed_analysis
from tagsetc.tagging.certain import NO_CERTAIN_WORDS, CertainWords
from tagsetc.tagging.combiners import TAGGERS
from tagsetc.tagging.crf.hashing import Floats
from tagsetc.tagging.crf.model import Crf, Observations
from tagsetc.tagging.crf.structure import structure_of
from tagsetc.tagging.evidence import Evidence, Testimony
from tagsetc.tagging.feature_sets import FeatureSet, feature_set
from tagsetc.tagging.lemmas.lemmatiser import Lemmatiser
from tagsetc.tagging.lemmas.references import References
from tagsetc.tagging.methods import CRF
from tagsetc.tagging.sources.lexicon import Lexicon
from tagsetc.tagging.sources.resources import Resource
from tagsetc.tagging.sources.source import Context, Source
from tagsetc.tagging.stacker import trained_crf
from tagsetc.tagging.text import Tagger, Text

_FREQUENT_WORDS = 40
_FEATURES = "brief-1"
_N_EPOCHS = 5
# Only its best label is asked for, so it needs fewer others than the model does.
_MARGIN = 3.0


@upgrade("corpus", 2)
def _without_lemmas(fields: Fields) -> Fields:
    return {**fields, "crf": fields["chain"], "certain": NO_CERTAIN_WORDS, "lemmatiser": None, "has_labels": False}


@stored("corpus", 3)
@dataclass(frozen=True)
class Corpus(Source):
    """`taggers` has one for each of `methods`, but for the `crf`, which reads the lexicons too. `lexicon` has the
    corpus's own words with their tags."""

    name: str
    tags: Sequence[str]
    has_labels: bool
    methods: Sequence[str]
    taggers: Sequence[Tagger]
    crf: Crf | None
    features: FeatureSet
    certain: CertainWords
    lexicon: Lexicon | None
    lemmatiser: Lemmatiser | None

    is_stored = True
    tokens_at_once = 40_000

    def is_sound(self) -> bool:
        sizes = {part.n_labels for part in (self.crf, self.lemmatiser) if part}
        return sizes <= {len(self.tags)} and self.certain.fits(len(self.tags)) and self.features.is_sound()

    @staticmethod
    def train(corpus: Resource, methods: Sequence[str], lexicons: Sequence[Lexicon], *, with_lexicon: bool) -> "Corpus":
        text, tags, features = corpus.text, corpus.entries.tags, feature_set(_FEATURES)
        analyses, n_tags = list(map(guessed_analysis, tags.values)), len(tags.values)
        plain = [method for method in methods if method != CRF]
        taggers = [TAGGERS[method].train(text, tags.codes, n_tags) for method in plain]
        crf = lexicon = lemmatiser = None
        if CRF in methods:
            seen = Observations(text, Context(text, lexicons).lexical_streams(features))
            crf = trained_crf(
                seen, tags.codes, structure_of(analyses, np.bincount(tags.codes), n_tags, n_tags), _N_EPOCHS
            )
        if with_lexicon:
            name = f"{corpus.name}: words"
            lexicon = Lexicon.of(name, text.keys, tags, is_counted=True, has_hints=False, has_labels=corpus.has_labels)
        if corpus.has_lemmas:
            classes = [(head, tag) for (head, _), tag in zip(analyses, tags.values, strict=True)]
            lemmatiser = Lemmatiser.train(text, tags.codes, corpus.entries.lemmas, classes, References())
        certain = CertainWords.of(text, tags.codes)
        return Corpus(
            corpus.name, tags.values, corpus.has_labels, plain, taggers, crf, features, certain, lexicon, lemmatiser
        )

    def testimony(self, text: Text, context: Context) -> Testimony:
        decisions: list[tuple[str, Indices, Floats | None]] = [
            (method, tagger.predict(text), None) for method, tagger in zip(self.methods, self.taggers, strict=True)
        ]
        if self.crf:
            seen = Observations(text, context.lexical_streams(self.features))
            best, probabilities = self.crf.decode(seen, given=self.certain.labels_of(text), margin=_MARGIN)
            decisions.append((CRF, best[:, 0], probabilities[:, 0]))
        columns = [
            Evidence(f"{self.name}: {method}", "tag", Column(self.tags, labels), confidence, has_labels=self.has_labels)
            for method, labels, confidence in decisions
        ]
        columns += self.lexicon.evidence(text) if self.lexicon else []
        lemmas = {self.name: self.lemmatiser.lemmatise(text, decisions[-1][1])} if self.lemmatiser else {}
        return Testimony(columns, lemmas=lemmas)


def preceding_words(texts: Sequence[Text]) -> Lexicon:
    """A lexicon of the frequent words that each word follows, which can show what no tag of these corpora does."""
    words = joined([Column(text.types.lower.words, text.codes) for text in texts])
    keys = np.concatenate([text.types.lower.keys[text.codes] for text in texts])
    counts = np.bincount(words.codes)
    is_frequent = counts >= np.sort(counts)[-min(_FREQUENT_WORDS, len(counts))]
    rows = np.flatnonzero(np.roll(is_frequent[words.codes], 1) & ~np.concatenate([text.is_first for text in texts]))
    return Lexicon.of("preceding words", keys[rows], words.take(rows - 1), is_counted=True)
