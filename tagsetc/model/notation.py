"""Notations: ways to write a tag as one string, apart from what it means."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property, lru_cache
from itertools import islice

from tagsetc.model import reading
from tagsetc.model.reading import Form, Layout, Tag
from tagsetc.model.sets import Tags
from tagsetc.model.space import Space


@dataclass(frozen=True, eq=False)
class Notation:
    """Each layout goes with the set of feature lists, legal or not, that it spells.

    A notation with `ids` writes a tag as its id, and spells out the tags that have none.
    """

    name: str
    doc: str
    space: Space
    form: Form
    layouts: Sequence[tuple[Tags, Layout]]
    ids: Mapping[Tag, str] | None = None
    stated: bool = True

    @cached_property
    def by_id(self) -> dict[str, Tag]:
        return {name: tag for tag, name in (self.ids or {}).items()}

    @cached_property
    def legal_layouts(self) -> list[Layout]:
        return [layout for _, layout in self.layouts if layout.legal]

    @property
    def spans_fields(self) -> bool:
        """Whether a space follows the head, so that a corpus may keep the two parts in two fields."""
        return self.ids is None and self.form.opener == " "

    def layout(self, tag: Tag) -> Layout:
        if len(self.layouts) == 1:
            return self.layouts[0][1]
        assignment = self.space.assignment(tag)
        return next(layout for region, layout in self.layouts if region.accepts(assignment))

    def legal_tags(self, layout: Layout) -> Tags:
        return Tags(self.space, layout.legal)

    def write(self, tag: Tag) -> str:
        if self.ids and tag in self.ids:
            return self.ids[tag]
        return reading.write(tag, self.form, self.layout(tag))

    def ordered(self, tag: Tag) -> Tag:
        """The features of `tag` in the order in which they are written."""
        return tuple(sorted(tag, key=self.layout(tag).entries.__getitem__))

    def head(self, tag: Tag) -> tuple[str, str]:
        """The feature that is written first, which is a tag's part of speech."""
        entries = self.layout(tag).entries
        return next((feature for feature in self.ordered(tag) if entries[feature].spelling), tag[0])

    def head_spelling(self, tags: Tags) -> str:
        """How the part of speech of a set of tags is written."""
        tag = tags.first()
        return self.layout(tag).entries[self.head(tag)].spelling

    def read(self, text: str) -> Tag | None:
        """The legal tag that is spelt exactly as `text`, if there is just one."""
        if text in self.by_id:
            return self.by_id[text]
        found = list(islice(reading.read(text, self.form, self.legal_layouts, self.space.diagram.nodes), 2))
        return found[0] if len(found) == 1 and found[0] not in (self.ids or ()) else None

    @cached_property
    def read_set(self) -> Callable[[str], tuple[Tag, ...]]:
        """The tags that a text stands for, if all are legal: one, unless it has alternatives."""
        return lru_cache(maxsize=100_000)(self._read_set)

    def _read_set(self, text: str) -> tuple[Tag, ...]:
        members = reading.members(text, self.form)
        tags = tuple(tag for member in members if (tag := self.read(member)))
        return tags if len(tags) == len(members) else ()
