"""What the pages of a manual draw on, and where each thing has its place in the site."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import islice
from urllib.parse import quote
from zlib import crc32

from tagsetc import limits
from tagsetc.inquiry.sentences import plain_name
from tagsetc.mapping.tables import MappingTable
from tagsetc.model.attributes import Value
from tagsetc.model.reading import Tag
from tagsetc.model.rules import Exceptions, Rule, Table
from tagsetc.model.sets import Tags
from tagsetc.model.tagset import Tagset
from tagsetc.site.usage import Usage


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
        name = plain_name(self.value)
        return name if name == self.spelling else f"{self.spelling}: {name}"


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

    # All pages are in the same folder, so these links hold on every one.

    def tag_url(self, tag: Tag) -> str:
        if tag not in self.spellings:
            return explorer_url(self.tagset.spell(tag))
        return f"tags-{self.parts[self.heads[tag]].slug}.html{fragment(self.spellings[tag])}"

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
