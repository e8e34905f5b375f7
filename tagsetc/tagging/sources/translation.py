"""Turns the tags of a source into candidates in the model's tagset."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property, lru_cache

from tagsetc.common.paths import PathLike
from tagsetc.common.storage import stored
from tagsetc.compiler.driver import load
from tagsetc.model.tagset import Tagset
from tagsetc.tagging.evidence import MEMBER, Evidence
from tagsetc.tagging.sources.own_tags import as_labels

_MOST_CANDIDATES = 12
# All the tags of a tagset are listed up to this size. Of a larger one, only those that were seen.
_MOST_LISTED = 20_000


@stored("translation")
@dataclass(frozen=True)
class Translation:
    """For the source called `name`: each of its tags, and that tag's candidates."""

    name: str
    tags: Sequence[str]
    candidates: Sequence[str]

    @staticmethod
    def mapped(name: str, spec: str, target: Tagset, mappings: Sequence[PathLike]) -> "Translation":
        from tagsetc.mapping.declared import load_mapping
        from tagsetc.mapping.routes import find_route

        source = load(spec)
        own = [one for one in map(load_mapping, mappings) if one.source.sources == source.sources]
        route = find_route(source, target, own)
        table = {
            notation.write(tag): MEMBER.join(map(target.spell, route.all_candidates(tag)))
            for tag in source.tags()
            for notation in source.corpus_notations
        }
        return Translation(name, list(table), list(table.values()))

    @staticmethod
    def respelling(name: str, tagset: Tagset, notation: str, seen: Iterable[str]) -> "Translation":
        """For a source with the model's own tags, in any notation."""
        listed = map(tagset.notation(notation).write, tagset.tags()) if tagset.size <= _MOST_LISTED else ()
        table = {text: as_labels(tagset, notation, text) for text in (*seen, *listed)}
        tags = [text for text, labels in table.items() if labels]
        return Translation(name, tags, [MEMBER.join(table[text]) for text in tags])

    @cached_property
    def _translate(self) -> Callable[[str], str]:
        table = dict(zip(self.tags, self.candidates, strict=True))

        @lru_cache(maxsize=100_000)
        def translate(value: str) -> str:
            found = (table.get(member, "").split(MEMBER) for member in value.split(MEMBER))
            return MEMBER.join(list(dict.fromkeys(tag for own in found for tag in own if tag))[:_MOST_CANDIDATES])

        return translate

    def evidence(self, own: Evidence) -> Evidence:
        return Evidence(f"{self.name}: mapped", "candidates", own.column.map(self._translate), has_labels=True)
