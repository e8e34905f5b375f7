"""All the sources of a model, asked together."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property

from tagsetc.errors import TagsetcError
from tagsetc.tagging.evidence import MEMBER, Evidence, Vectors
from tagsetc.tagging.sources.context import Context, Source
from tagsetc.tagging.sources.corpus import Corpus
from tagsetc.tagging.sources.encoder import Encoder
from tagsetc.tagging.sources.external import Command, InputColumn
from tagsetc.tagging.sources.lexicon import Lexicon
from tagsetc.tagging.storage import stored
from tagsetc.tagging.text import Text
from tagsetc.wording import counted

_MOST_CANDIDATES = 12


@stored("translation")
@dataclass(frozen=True)
class Translation:
    """For the source called `name`, which has a spec: each of its tags, and that tag's candidates in the target."""

    name: str
    tags: Sequence[str]
    candidates: Sequence[str]

    @cached_property
    def _table(self) -> dict[str, str]:
        return dict(zip(self.tags, self.candidates, strict=True))

    def _candidates(self, value: str) -> str:
        found = (self._table.get(member, "").split(MEMBER) for member in value.split(MEMBER))
        return MEMBER.join(list(dict.fromkeys(tag for own in found for tag in own if tag))[:_MOST_CANDIDATES])

    def evidence(self, own: Evidence) -> Evidence:
        return Evidence(f"{self.name}: mapped", "candidates", own.column.map(self._candidates))


@stored("panel")
@dataclass(frozen=True)
class Panel:
    """The taggers of the corpora read the `lexicons` too. `derived` lexicons were made from the corpora."""

    lexicons: Sequence[Lexicon] = ()
    sources: Sequence[Source] = ()
    derived: Sequence[Lexicon] = ()
    translations: Sequence[Translation] = ()

    def by_source(self, text: Text) -> dict[str, list[Evidence | Vectors]]:
        context = Context(text, self.lexicons)
        found: dict[str, list[Evidence | Vectors]] = {name: [*own] for name, own in context.lexical.items()}
        found |= {source.name: [*source.evidence(text, context)] for source in self.sources}
        found |= {lexicon.name: [*lexicon.evidence(text)] for lexicon in self.derived}
        for translation in self.translations:
            if isinstance(first := found[translation.name][0], Evidence):
                found[translation.name].append(translation.evidence(first))
        return found

    def evidence(self, text: Text) -> list[Evidence | Vectors]:
        return [one for own in self.by_source(text).values() for one in own]

    @property
    def columns(self) -> list[str]:
        return [source.column for source in self.sources if isinstance(source, InputColumn)]

    @property
    def has_encoder(self) -> bool:
        return any(isinstance(source, Encoder) for source in self.sources)

    def standalone(self) -> "Panel":
        """Only the sources that a model holds itself."""
        sources = [source for source in self.sources if isinstance(source, Corpus)]
        names = {source.name for source in sources} | {lexicon.name for lexicon in self.lexicons}
        return replace(self, sources=sources, translations=[one for one in self.translations if one.name in names])

    def connected(self, commands: Sequence[str], encoders: Sequence[str], timeout: float) -> "Panel":
        """With the commands that a user gave to run, and the encoders in other places than the stored ones."""
        lines, places = list(commands), list(encoders)
        n_needed = sum(isinstance(source, Command) for source in self.sources)
        if len(lines) > n_needed or (places and not self.has_encoder):
            raise TagsetcError(
                f"the model was trained with {counted(n_needed, 'command')} and {'an' if self.has_encoder else 'no'} "
                "encoder; leave out the others"
            )
        sources: list[Source] = []
        for source in self.sources:
            if isinstance(source, Command):
                source = replace(source, line=lines.pop(0) if lines else "", timeout=timeout)
                source.require_line()
            elif isinstance(source, Encoder) and places:
                source = replace(source, place=places.pop(0))
            sources.append(source)
        return replace(self, sources=sources)
