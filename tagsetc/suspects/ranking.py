"""How much to doubt each tag: a logistic regression over the taggers' opinions and the variation."""

from collections.abc import Sequence

import numpy as np

from tagsetc.corpus.columns import Column, Indices
from tagsetc.suspects.opinions import Opinions
from tagsetc.suspects.variation import WITH_LEMMA, WORD, Context, Variation
from tagsetc.tagging.crf.hashing import Floats
from tagsetc.tagging.text import Text

# Fitted to the tags that the keepers of 17 UD treebanks corrected between two releases.
_BASE = -3.3
_OWN, _RIVAL = -0.29, 0.38
# For the share of another tag in each context. The most telling context comes first.
CONTEXTS = {Context(2, 2): 1.14, Context(1, 1): 0.09, Context(0, 1): 0.41, WORD: 0.75}
_SUPPORT, _OTHER_LEMMA = -0.14, 0.54
# The tagger's probabilities mean little below this.
_FLOOR = 1e-3


def doubts(text: Text, tags: Indices, lemmas: Column[str], opinions: Sequence[Opinions]) -> Floats:
    """From 0 to 1 for each token."""
    scores = np.full(len(tags), _BASE)
    for one in opinions:
        scores += (_OWN * np.log(one.of_own + _FLOOR) + _RIVAL * np.log(one.of_rival + _FLOOR)) / len(opinions)
    for context, weight in CONTEXTS.items():
        variation = Variation.of(context.keys(text, lemmas), tags)
        scores += weight * variation.n_rival / (variation.n_rival + variation.n_same + 1)
        if context == WORD:
            support = np.log1p(variation.n_same)
    # Less support is left with the lemma if this word and tag mostly have another.
    with_lemma = np.log1p(Variation.of(WITH_LEMMA.keys(text, lemmas), tags).n_same)
    scores += _SUPPORT * support + _OTHER_LEMMA * (support - with_lemma)
    return np.asarray(1 / (1 + np.exp(-scores)), np.float32)
