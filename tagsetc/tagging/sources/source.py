"""What a source is."""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import ClassVar, Self

from tagsetc.tagging.crf.features import Stream
from tagsetc.tagging.evidence import Evidence, Testimony
from tagsetc.tagging.feature_sets import FeatureSet
from tagsetc.tagging.sources.lexicon import Lexicon
from tagsetc.tagging.text import Text

# The features of so many tokens take little memory, and their words still share most of the work.
TOKENS_AT_ONCE = 200_000


@dataclass(frozen=True)
class Context:
    """What the sources of a model share about one text, so that it is computed once."""

    text: Text
    lexicons: Sequence[Lexicon]
    _streams: dict[FeatureSet, list[Stream]] = field(default_factory=dict)

    @cached_property
    def lexical(self) -> dict[str, list[Evidence]]:
        return {lexicon.name: lexicon.evidence(self.text) for lexicon in self.lexicons}

    def lexical_streams(self, features: FeatureSet) -> list[Stream]:
        if features not in self._streams:
            self._streams[features] = features.streams(self.text, [one for own in self.lexical.values() for one in own])
        return self._streams[features]


@dataclass
class Connections:
    """What a user gives a model besides its file. Each source takes what it needs from the front."""

    commands: list[str]
    encoders: list[str]
    timeout: float


class Source(ABC):
    """`name` is what reports call it. One that `is_stored` is wholly in the model's file, and one that
    `is_asked_at_once` gets all the text that is at hand. Any other gets `tokens_at_once`."""

    name: str
    is_stored: ClassVar[bool] = False
    is_asked_at_once: ClassVar[bool] = False
    tokens_at_once: ClassVar[int] = TOKENS_AT_ONCE

    @abstractmethod
    def testimony(self, text: Text, context: Context) -> Testimony: ...

    @property
    def input_columns(self) -> list[str]:
        """The fields that it reads beside the words."""
        return []

    def adapted(self, sample: Text, said: Testimony) -> tuple[Self, Testimony]:
        """Once it has `said` something about the sample, which may show how to read it."""
        return self, said

    def connected(self, connections: Connections) -> Self:
        return self
