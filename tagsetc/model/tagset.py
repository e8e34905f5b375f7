"""The compiled tagset."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import TypeVar

from tagsetc.common import limits
from tagsetc.common.diagnostics import Source
from tagsetc.common.errors import InputError, LimitError, TagsetcError
from tagsetc.common.wording import did_you_mean
from tagsetc.model.attributes import Attribute, Condition, feature_string
from tagsetc.model.composites import Annotation
from tagsetc.model.diagram import step_budget
from tagsetc.model.notation import Notation
from tagsetc.model.reading import Tag
from tagsetc.model.rules import ClosedClass, Entry, Rule, fold
from tagsetc.model.sets import Tags
from tagsetc.model.space import Space

R = TypeVar("R", bound=Rule)


@dataclass(frozen=True, eq=False)
class Tagset:
    """A set of tags that need not be listed, with the statements that define it.

    `declared` is the set that the declarations alone give, and `inventory` the set of legal tags.
    `sources` holds the spec's text, after that of the specs that it extends.
    """

    name: str
    title: str
    doc: str
    sources: tuple[Source, ...]
    space: Space
    rules: tuple[Rule, ...]
    declared: Tags
    inventory: Tags
    notations: Mapping[str, Notation]
    entries: Mapping[Tag, Entry]
    read_condition: Callable[[str], Condition]

    @property
    def paths(self) -> list[str]:
        return [source.path for source in self.sources]

    @property
    def attributes(self) -> Mapping[str, Attribute]:
        return self.space.attributes

    @property
    def size(self) -> int:
        """The number of legal tags, which may be far too large to list."""
        return self.inventory.size

    def count_with(self, attribute: str, *values: str) -> int:
        """How many legal tags have exactly one of `values` for `attribute`, or any value if none is given."""
        having = self.space.one_of(attribute, values) if values else self.space.has(attribute)
        return (self.inventory & having).size

    @step_budget()
    def where(self, condition: str) -> Tags:
        """The legal tags that meet a condition such as `POS = N, GETAL != ev`."""
        return self.inventory & self.space.meets(self.read_condition(condition))

    def statement_of(self, feature: tuple[str, str]) -> str:
        """What messages call the partition that introduces a feature."""
        value = self.attributes[feature[0]].values[feature[1]]
        return value.label or f"[P] at line {value.span.line}"

    def of_kind(self, kind: type[R]) -> list[R]:
        return [rule for rule in self.rules if isinstance(rule, kind)]

    @cached_property
    def closed_classes(self) -> list[ClosedClass]:
        return self.of_kind(ClosedClass)

    def notation(self, name: str | None = None) -> Notation:
        """The notation called `name`, or the main one."""
        if name is None:
            return next(iter(self.notations.values()))
        if name not in self.notations:
            raise TagsetcError(f"{self.name} has no notation '{name}'; {did_you_mean(name, self.notations)}")
        return self.notations[name]

    @cached_property
    def corpus_notations(self) -> list[Notation]:
        """The notations that a corpus may be in: all but the one that a spec gets just by having ids."""
        return [notation for notation in self.notations.values() if notation.stated]

    def spell(self, tag: Tag, notation: str | None = None) -> str:
        return self.notation(notation).write(tag)

    def features(self, tag: Tag) -> str:
        """The features of `tag` as `A=v|B=w`, in the order of the main notation."""
        return feature_string(self.notation().ordered(tag))

    def part_of_speech(self, tag: Tag) -> str:
        """The head of `tag`, as the main notation spells it."""
        return self.notation().head_spelling(tag)

    def find(self, text: str) -> Tag | None:
        """The legal tag that is spelt as `text` in any notation, or that has it as its id."""
        return next(filter(None, (notation.reader.tag(text) for notation in self.notations.values())), None)

    def parse(self, text: str) -> Tag:
        """Like `find`, but a tag that is not legal is an error."""
        if tag := self.find(text):
            return tag
        raise InputError(f"'{text}' is not a tag of {self.name}")

    def judge(self, text: str) -> Annotation:
        """What `text` says as a token's tag, in any notation: a tag, a sequence or alternatives. False if illegal."""
        return next(filter(None, (notation.judge(text) for notation in self.notations.values())), Annotation())

    def respelt(self, text: str) -> str:
        """A token's tag, given in any notation, in the main one; '' if it is not legal."""
        return self.notation().spell(annotation) if (annotation := self.judge(text)) else ""

    @property
    def has_sequences(self) -> bool:
        return any(notation.form.sequence for notation in self.notations.values())

    def __contains__(self, text: str) -> bool:
        return any(notation.judge(text) for notation in self.corpus_notations)

    def entry(self, tag: Tag) -> Entry:
        return self.entries.get(tag, Entry())

    @cached_property
    def example_tags(self) -> dict[str, list[Tag]]:
        """The tags that each (folded) word is given as an example of."""
        found: dict[str, list[Tag]] = {}
        for tag, entry in self.entries.items():
            for word in entry.example_words:
                found.setdefault(fold(word), []).append(tag)
        return found

    def tags(self, within: Tags | None = None) -> Iterator[Tag]:
        """The legal tags, or those of them that are in the set `within`.

        They come in the order in which the spec names them, and the rest in the order of the partitions.
        """
        tags = self.inventory if within is None else self.inventory & within
        if (size := tags.size) > limits.LISTED_TAGS:
            raise LimitError(
                f"{size:,} tags are more than the {limits.LISTED_TAGS:,} that can be listed; "
                "count them with --count, or narrow them with --where"
            )
        return self._listed(tags)

    def _listed(self, tags: Tags) -> Iterator[Tag]:
        named = dict.fromkeys(tag for tag, entry in self.entries.items() if entry.id)
        yield from (tag for tag in named if tag in tags)
        yield from ((tag for tag in tags if tag not in named) if named else tags)

    @cached_property
    def head_attributes(self) -> list[str]:
        """Those that the parts of speech are values of."""
        names = {name for (name, _), _ in self.parts_of_speech}
        return [name for name in self.attributes if name in names]

    @cached_property
    def parts_of_speech(self) -> Sequence[tuple[tuple[str, str], Tags]]:
        """Each feature that is the head of some tags, with the set of those tags."""
        heads: dict[tuple[str, str], Tags] = {}
        for layout in self.notation().legal_layouts:
            rest = self.notation().legal_tags(layout)
            for feature in sorted(layout.entries, key=layout.entries.__getitem__):
                if rest and layout.entries[feature].spelling:
                    headed = rest & self.space.having(feature)
                    heads[feature] = heads.get(feature, headed) | headed
                    rest -= headed
        order = sorted(heads, key=lambda head: (head[0] == self.space.root.name, self.space.codes[head]))
        return [(head, heads[head]) for head in order if heads[head]]
