"""What the pages of a manual draw on, and where each thing has its place in the site."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import islice, product
from urllib.parse import quote
from zlib import crc32

from tagsetc.common import limits
from tagsetc.corpus.usage import Usage
from tagsetc.mapping.tables import MappingTable
from tagsetc.model.attributes import Value
from tagsetc.model.reading import Layout, Tag
from tagsetc.model.rules import Exceptions, Rule, Table
from tagsetc.model.sets import Tags
from tagsetc.model.tagset import Tagset

_TAGS_A_PAGE = 250


@dataclass(frozen=True)
class Part:
    """A part of speech. `tags` has those of its `members` that the manual lists."""

    feature: tuple[str, str]
    spelling: str
    value: Value
    members: Tags
    tags: Sequence[Tag]
    slug: str

    @property
    def title(self) -> str:
        name = self.value.plain_name
        return name if name == self.spelling else f"{self.spelling}: {name}"

    @cached_property
    def pages(self) -> dict[str, Sequence[Tag]]:
        """The names of the pages that its tags have their entries on."""
        starts = range(0, len(self.tags), _TAGS_A_PAGE)
        return {
            f"tags-{self.slug}" + f".{number}" * (number > 1): self.tags[start : start + _TAGS_A_PAGE]
            for number, start in enumerate(starts, 1)
        }


def slugs(names: Sequence[str]) -> list[str]:
    """File names that differ even where letter case does not count. One changes only if its name gets a twin."""
    folded = [name.lower() for name in names]
    return [
        name
        if re.fullmatch(r"[A-Za-z0-9][\w-]{0,60}", name, re.ASCII)
        and folded.count(name.lower()) == 1
        and name.lower() not in ("index", "readme", "aux", "con", "nul", "prn")
        else f"{re.sub(r'[^A-Za-z0-9]', '', name)[:40]}_{crc32(name.encode()):08x}".lstrip("_")
        for name in names
    ]


def anchor(text: str) -> str:
    return text.replace(" ", "_")


def fragment(text: str) -> str:
    return "#" + quote(anchor(text), safe="(),:=")


def explorer_url(text: str) -> str:
    return "explorer.html#q=" + quote(text, safe="")


@dataclass(frozen=True)
class Manual:
    tagset: Tagset
    usage: Usage
    tables: Sequence[MappingTable]

    @property
    def is_complete(self) -> bool:
        """Whether every tag has an entry. Otherwise only those that the spec or the corpus names do."""
        return self.tagset.size <= limits.SITE_TAGS

    @cached_property
    def spellings(self) -> dict[Tag, str]:
        attested = (tag for tag, _ in self.usage.counts.most_common())
        tags = self.tagset.tags() if self.is_complete else islice([*self.tagset.entries, *attested], limits.SITE_TAGS)
        return {tag: self.tagset.spell(tag) for tag in tags}

    @cached_property
    def heads(self) -> dict[Tag, tuple[str, str]]:
        return {tag: self.tagset.notation().head(tag) for tag in self.spellings}

    @cached_property
    def parts(self) -> dict[tuple[str, str], Part]:
        tagset, notation = self.tagset, self.tagset.notation()
        members: dict[tuple[str, str], list[Tag]] = {}
        for tag, head in self.heads.items():
            members.setdefault(head, []).append(tag)
        spellings = [notation.head_spelling(tags.first()) for _, tags in tagset.parts_of_speech]
        return {
            head: Part(
                head,
                spelling,
                tagset.attributes[head[0]].values[head[1]],
                tags,
                members.get(head, []),
                slug,
            )
            for (head, tags), spelling, slug in zip(tagset.parts_of_speech, spellings, slugs(spellings), strict=True)
        }

    @cached_property
    def attribute_slugs(self) -> dict[str, str]:
        return dict(zip(self.tagset.attributes, slugs(list(self.tagset.attributes)), strict=True))

    @cached_property
    def rule_anchors(self) -> dict[Rule, str]:
        return {rule: rule.label or f"rule-{number}" for number, rule in enumerate(self.tagset.rules, 1)}

    @cached_property
    def family_docs(self) -> dict[str, str]:
        listing = [rule for rule in self.tagset.rules if isinstance(rule, Table | Exceptions)]
        return {family.name: family.doc for rule in listing for family in rule.families if family.doc}

    @cached_property
    def _tag_pages(self) -> dict[Tag, str]:
        return {tag: name for part in self.parts.values() for name, tags in part.pages.items() for tag in tags}

    @cached_property
    def codes(self) -> dict[tuple[str, str], dict[str, list[str]]]:
        """For each feature, the ways in which it is written, each with the parts of speech that write it so."""
        notation, codes = self.tagset.notation(), dict[tuple[str, str], dict[str, list[str]]]()
        for part, layout in product(self.parts.values(), notation.legal_layouts):
            for name, values in (part.members & notation.legal_tags(layout)).used_values().items():
                for value in values:
                    heads = codes.setdefault((name, value), {}).setdefault(self._code(layout, (name, value)), [])
                    heads += [part.spelling] * (part.spelling not in heads)
        return codes

    def _code(self, layout: Layout, feature: tuple[str, str]) -> str:
        entry = layout.entries[feature]
        is_placed = self.tagset.notation().form.filler and entry.spelling
        return f"{entry.spelling} at position {entry.place[0] + 1}" if is_placed else entry.spelling or "nothing"

    def letters(self, tag: Tag) -> list[tuple[int, str, tuple[str, str]]]:
        """In a notation of positions, each letter of a tag with its position and its feature."""
        notation = self.tagset.notation()
        entries = notation.layout(tag).entries
        written = (feature for feature in notation.ordered(tag) if entries[feature].spelling and notation.form.filler)
        return [(entries[feature].place[0] + 1, entries[feature].spelling, feature) for feature in written]

    # All pages are in the same folder, so these links hold on every one.

    def tag_url(self, tag: Tag) -> str:
        if tag not in self.spellings:
            return explorer_url(self.tagset.spell(tag))
        return f"{self._tag_pages[tag]}.html{fragment(self.spellings[tag])}"

    def attribute_url(self, name: str, value: str = "") -> str:
        return f"attribute-{self.attribute_slugs[name]}.html" + fragment(f"value-{value}") * bool(value)

    def rule_url(self, rule: Rule) -> str:
        return f"rules.html{fragment(self.rule_anchors[rule])}"

    def spell(self, tag: Tag) -> str:
        return self.spellings.get(tag) or self.tagset.spell(tag)

    def sample(self, tags: Tags, most: int) -> list[Tag]:
        return list(islice(tags, most))

    def word_for(self, tag: Tag) -> str:
        return "".join([*self.tagset.entry(tag).example_words, *self.usage.shown(tag, 1)][:1])

    def frequency(self, *features: tuple[str, str]) -> int:
        """How many tokens have one of `features`."""
        return sum(count for tag, count in self.usage.counts.items() if any(feature in tag for feature in features))
