"""All the sources of a model, asked together."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from typing import NamedTuple

from tagsetc.common.errors import TagsetcError
from tagsetc.common.storage import stored
from tagsetc.corpus.columns import Indices
from tagsetc.tagging.evidence import Testimony
from tagsetc.tagging.sources.lexicon import Lexicon
from tagsetc.tagging.sources.source import TOKENS_AT_ONCE, Connections, Context, Source
from tagsetc.tagging.sources.translation import Translation
from tagsetc.tagging.text import Text


class Window(NamedTuple):
    """`text` has the `rows` of a larger one. All but its `own` are only there as context."""

    rows: Indices
    own: slice
    text: Text
    testimony: Testimony


@stored("panel")
@dataclass(frozen=True)
class Panel:
    """The taggers of the corpora read the `lexicons` too. `derived` lexicons were made from the corpora."""

    lexicons: Sequence[Lexicon] = ()
    sources: Sequence[Source] = ()
    derived: Sequence[Lexicon] = ()
    translations: Sequence[Translation] = ()

    def windows(self, text: Text) -> Iterator[Window]:
        """What the sources say about a text of any size, a part at a time."""
        if not len(text):
            return
        context = Context(text, self.lexicons)
        said = {source.name: source.testimony(text, context) for source in self.sources if source.is_asked_at_once}
        for rows, own in text.windows(min((one.tokens_at_once for one in self.sources), default=TOKENS_AT_ONCE)):
            part = text if len(rows) == len(text) else text.take(rows).compacted()
            yield Window(rows, own, part, self.testimony(part, {name: one.take(rows) for name, one in said.items()}))

    def by_source(self, text: Text, known: dict[str, Testimony] | None = None) -> dict[str, Testimony]:
        """`known` has what some sources have said about the text already."""
        context, known = Context(text, self.lexicons), known or {}
        found = {name: Testimony(own) for name, own in context.lexical.items()}
        for source in self.sources:
            found[source.name] = known.get(source.name) or source.testimony(text, context)
        found |= {lexicon.name: Testimony(lexicon.evidence(text)) for lexicon in self.derived}
        for translation in self.translations:
            own = found[translation.name]
            found[translation.name] = replace(own, columns=[*own.columns, translation.evidence(own.columns[0])])
        return found

    def testimony(self, text: Text, known: dict[str, Testimony] | None = None) -> Testimony:
        return Testimony.of_all(self.by_source(text, known).values())

    @property
    def columns(self) -> list[str]:
        return [name for source in self.sources for name in source.input_columns]

    def standalone(self) -> "Panel":
        """Only the sources that a model holds itself."""
        sources = [source for source in self.sources if source.is_stored]
        names = {source.name for source in sources} | {lexicon.name for lexicon in self.lexicons}
        return replace(self, sources=sources, translations=[one for one in self.translations if one.name in names])

    def connected(self, commands: Sequence[str], encoders: Sequence[str], timeout: float) -> "Panel":
        """With the commands that a user gave to run, and the encoders in other places than the stored ones."""
        connections = Connections(list(commands), list(encoders), timeout)
        sources = [source.connected(connections) for source in self.sources]
        for kind, left in (("command", connections.commands), ("encoder", connections.encoders)):
            if left:
                raise TagsetcError(f"the model was trained without the {kind} '{left[0]}'; leave it out")
        return replace(self, sources=sources)
