"""A corpus in another tagset as a source: what taggers trained on it say, and how it uses each word."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from tagsetc.corpus.columns import Column, joined
from tagsetc.tagging.chain import Chain
from tagsetc.tagging.combiners import TAGGERS
from tagsetc.tagging.evidence import Evidence
from tagsetc.tagging.feature_sets import FeatureSet, newest_features
from tagsetc.tagging.sources.context import Context
from tagsetc.tagging.sources.lexicon import Lexicon
from tagsetc.tagging.stacker import trained_chain
from tagsetc.tagging.storage import stored
from tagsetc.tagging.structure import guessed_analysis
from tagsetc.tagging.text import Tagger, Text

_FREQUENT_WORDS = 40
_N_EPOCHS = 5
_MARGIN = 3.0


@stored("corpus", 2)
@dataclass(frozen=True)
class Corpus:
    """`taggers` has one for each of `methods`. The `chain` is that of the method `crf`, which reads the lexicons too.
    `lexicon` has the corpus's own words with their tags."""

    name: str
    tags: Sequence[str]
    methods: Sequence[str]
    taggers: Sequence[Tagger]
    chain: Chain | None
    lexicon: Lexicon | None
    features: FeatureSet

    def is_sound(self) -> bool:
        return self.chain is None or (self.chain.n_labels == len(self.tags) and self.features.is_sound())

    @staticmethod
    def train(
        name: str,
        text: Text,
        tags: Column[str],
        methods: Sequence[str],
        lexical: Sequence[Evidence],
        *,
        with_lexicon: bool,
    ) -> "Corpus":
        plain = [method for method in methods if method in TAGGERS]
        taggers = [TAGGERS[method].train(text, tags.codes, len(tags.values)) for method in plain]
        chain = (
            trained_chain(text, tags.codes, list(map(guessed_analysis, tags.values)), lexical, _N_EPOCHS)
            if "crf" in methods
            else None
        )
        lexicon = (
            Lexicon.of(f"{name}: words", text.keys, tags, is_counted=True, has_hints=False) if with_lexicon else None
        )
        return Corpus(name, tags.values, plain, taggers, chain, lexicon, newest_features())

    def evidence(self, text: Text, context: Context) -> list[Evidence]:
        found = [
            Evidence(f"{self.name}: {method}", "tag", Column(self.tags, tagger.predict(text)))
            for method, tagger in zip(self.methods, self.taggers, strict=True)
        ]
        if self.chain:
            best, chances = self.chain.decode(text, context.lexical_streams(self.features), margin=_MARGIN)
            found.append(Evidence(f"{self.name}: crf", "tag", Column(self.tags, best[:, 0]), chances[:, 0]))
        return [*found, *(self.lexicon.evidence(text) if self.lexicon else ())]


def preceding_words(texts: Sequence[Text]) -> Lexicon:
    """A lexicon of the frequent words that each word follows, which can show what no tag of these corpora does."""
    words = joined([Column(text.types.lower.words, text.codes) for text in texts])
    keys = np.concatenate([text.types.lower.keys[text.codes] for text in texts])
    counts = np.bincount(words.codes)
    is_frequent = counts >= np.sort(counts)[-min(_FREQUENT_WORDS, len(counts))]
    rows = np.flatnonzero(np.roll(is_frequent[words.codes], 1) & ~np.concatenate([text.is_first for text in texts]))
    return Lexicon.of("preceding words", keys[rows], words.take(rows - 1), is_counted=True)
