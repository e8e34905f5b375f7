"""Which features a CRF was trained with.

A model stores its features as hashes, so weights that meet other features give poor tags and no error. A released
set therefore never changes: new features are a new entry in `_SETS`, and the old entry stays.
"""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cache
from hashlib import blake2b

import numpy as np

from tagsetc.common.storage import UnknownComponentError, stored
from tagsetc.corpus.columns import intern
from tagsetc.corpus.sentences import from_words
from tagsetc.tagging import standard_features
from tagsetc.tagging.crf.features import Stream, feature_table
from tagsetc.tagging.evidence import MEMBER, Evidence
from tagsetc.tagging.sources.lexicon import Lexicon
from tagsetc.tagging.text import Text

_SETS: dict[str, Callable[[Text, Sequence[Evidence]], list[Stream]]] = {
    "standard-1": standard_features.streams_of,
    "brief-1": standard_features.brief_streams,
}
_PROBE = ["De", "kat", "katten", "huiskatten", "Zuid-Holland", "3,5", "ŽENA", "слово", "."]


@stored("features")
@dataclass(frozen=True)
class FeatureSet:
    """`fingerprint` sums up the features that the set gave a fixed sentence when the model was trained."""

    name: str
    fingerprint: str

    def streams(self, text: Text, evidence: Sequence[Evidence]) -> list[Stream]:
        return _SETS[self.name](text, evidence)

    def is_sound(self) -> bool:
        if self.name not in _SETS or self.fingerprint != _fingerprint(self.name):
            raise UnknownComponentError(f"the features '{self.name}' ({self.fingerprint})")
        return True


# What a model was trained with if it does not say.
FIRST_FEATURES = FeatureSet("standard-1", "f24eaca49a149abb")


def feature_set(name: str) -> FeatureSet:
    return FeatureSet(name, _fingerprint(name))


@cache
def _fingerprint(name: str) -> str:
    text = Text.of(from_words([_PROBE]))
    tags = intern(f"N(a,{len(word)})" for word in _PROBE)
    confidences = np.linspace(0.5, 1, len(text), dtype=np.float32)
    evidence = [
        *Lexicon.of("lexicon", text.keys[:3], tags.take(slice(3))).evidence(text),
        Evidence("one", "tag", tags, confidences),
        Evidence("other", "tag", tags),
        Evidence("mapped", "candidates", tags.map(lambda tag: f"{tag}{MEMBER}V()")),
    ]
    table = feature_table(_SETS[name](text, evidence))
    return blake2b(np.sort(table.keys).astype("<u8").tobytes(), digest_size=8).hexdigest()
