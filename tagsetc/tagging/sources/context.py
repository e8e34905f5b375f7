"""What the sources of a model share about one text, so that it is computed once."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Protocol

from tagsetc.tagging.cues import streams_of
from tagsetc.tagging.evidence import Evidence, Vectors
from tagsetc.tagging.features import Stream
from tagsetc.tagging.sources.lexicon import Lexicon
from tagsetc.tagging.text import Text


@dataclass(frozen=True)
class Context:
    text: Text
    lexicons: Sequence[Lexicon]

    @cached_property
    def lexical(self) -> dict[str, list[Evidence]]:
        return {lexicon.name: lexicon.evidence(self.text) for lexicon in self.lexicons}

    @property
    def all_lexical(self) -> list[Evidence]:
        return [one for own in self.lexical.values() for one in own]

    @cached_property
    def lexical_streams(self) -> list[Stream]:
        return streams_of(self.text, self.all_lexical)


class Source(Protocol):
    """Turns a text into named columns. `name` is what reports call it."""

    @property
    def name(self) -> str: ...

    def evidence(self, text: Text, context: Context) -> Sequence[Evidence | Vectors]: ...
