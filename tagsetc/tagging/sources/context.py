"""What the sources of a model share about one text, so that it is computed once."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import Protocol

from tagsetc.tagging.evidence import Evidence, Vectors
from tagsetc.tagging.feature_sets import FeatureSet
from tagsetc.tagging.features import Stream
from tagsetc.tagging.sources.lexicon import Lexicon
from tagsetc.tagging.text import Text


@dataclass(frozen=True)
class Context:
    text: Text
    lexicons: Sequence[Lexicon]
    _streams: dict[FeatureSet, list[Stream]] = field(default_factory=dict)

    @cached_property
    def lexical(self) -> dict[str, list[Evidence]]:
        return {lexicon.name: lexicon.evidence(self.text) for lexicon in self.lexicons}

    @property
    def all_lexical(self) -> list[Evidence]:
        return [one for own in self.lexical.values() for one in own]

    def lexical_streams(self, features: FeatureSet) -> list[Stream]:
        if features not in self._streams:
            self._streams[features] = features.streams(self.text, self.all_lexical)
        return self._streams[features]


class Source(Protocol):
    """Turns a text into named columns. `name` is what reports call it."""

    @property
    def name(self) -> str: ...

    def evidence(self, text: Text, context: Context) -> Sequence[Evidence | Vectors]: ...
