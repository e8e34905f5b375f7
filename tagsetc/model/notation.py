"""Notations: ways to write a tag as one string, apart from what it means."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property

from tagsetc.model import reading
from tagsetc.model.attributes import feature_values
from tagsetc.model.composites import Annotation, Reader
from tagsetc.model.reading import Form, Layout, Tag
from tagsetc.model.rules import Succession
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
    successions: Sequence[Succession] = ()

    @cached_property
    def by_id(self) -> dict[str, Tag]:
        return {name: tag for tag, name in (self.ids or {}).items()}

    @cached_property
    def legal_layouts(self) -> list[Layout]:
        return [layout for _, layout in self.layouts if layout.legal]

    @cached_property
    def codes_by_position(self) -> list[set[str]]:
        """In a notation of positions, what can stand at each."""
        entries = [entry for layout in self.legal_layouts for entry in layout.entries.values()]
        codes = [{self.form.filler} for _ in range(max((entry.place[0] for entry in entries), default=0) + 1)]
        for entry in entries:
            codes[entry.place[0]].add(entry.spelling)
        return codes

    @property
    def spans_fields(self) -> bool:
        """Whether a space follows the head, so that a corpus may keep the two parts in two fields."""
        return self.ids is None and self.form.opener == " "

    @property
    def has_composites(self) -> bool:
        """Whether a tag field may say more than one plain tag."""
        form = self.form
        return bool(form.sequence or form.either or form.alternatives or form.ditto)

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

    def head_spelling(self, tag: Tag) -> str:
        return self.layout(tag).entries[self.head(tag)].spelling

    @cached_property
    def reader(self) -> Reader:
        bars = [(first.node, second.node) for first, second in (rule.bars for rule in self.successions)]
        return Reader(self.form, self.legal_layouts, self.space.diagram.nodes, self.by_id, bars)

    @cached_property
    def judge(self) -> Callable[[str], Annotation]:
        """What a token's tag field says; false if that is not legal."""
        return self.reader.judge

    def heads(self, annotation: Annotation) -> str:
        """The part of speech, with `+` between those of parts and `|` between those of alternatives."""
        return _summary([list(map(self.head_spelling, parts)) for parts in annotation.alternatives])

    def values(self, annotation: Annotation) -> dict[str, str]:
        """Each attribute that is written after a head, with its values, joined as in `heads`."""
        shown = {}
        for tag in annotation.tags:
            entries, head = self.layout(tag).entries, self.head(tag)
            shown[tag] = feature_values(
                tuple(one for one in self.ordered(tag) if one != head and entries[one].spelling)
            )
        return {
            name: _summary([[",".join(shown[tag].get(name, ())) for tag in parts] for parts in annotation.alternatives])
            for name in dict.fromkeys(name for own in shown.values() for name in own)
        }

    def spell(self, annotation: Annotation) -> str:
        """How an annotation is written, or '' if this notation has no way to."""
        form, alternatives = self.form, annotation.alternatives
        if tag := annotation.simple:
            return self.write(tag)
        if (annotation.has_sequence and not form.sequence) or (annotation.ditto and not form.ditto):
            return ""
        texts = [list(map(self.write, parts)) for parts in alternatives]
        if len(texts) < 2 or form.either:
            return form.either.join(map(form.sequence.join, texts)) + annotation.ditto
        if not form.alternatives:
            return ""
        text = form.sequence.join(reading.merged(own, form) for own in zip(*texts, strict=False)) + annotation.ditto
        return text if set(self.judge(text).alternatives) == set(alternatives) else ""


def _summary(alternatives: Sequence[Sequence[str]]) -> str:
    """A part without a value gets `-`, so that each value stands in the place of its part."""
    return "|".join(dict.fromkeys("+".join(part or "-" for part in parts) for parts in alternatives if any(parts)))
