"""Attributes, their hierarchies of values, and the features that test them."""

from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple, TypeVar

from tagsetc.common.diagnostics import Span
from tagsetc.model.reading import Tag
from tagsetc.syntax.quoting import quoting_hint, written


@dataclass(frozen=True, eq=False)
class Named:
    """`name` is the short name that tags use; rules may use `long_name` too. `label` is the partition's."""

    name: str
    long_name: str
    gloss: str
    doc: str
    span: Span
    label: str

    @property
    def plain_name(self) -> str:
        return self.gloss or self.long_name or self.name

    def glossed(self, code: str) -> str:
        """`code` stands for this in a message. A single letter says little, so it gets its meaning after it."""
        meaning = self.plain_name
        if len(code.strip("'\"")) > 1 or len(meaning) < 2:
            return code
        return f"{code} ({meaning})" if code.startswith("'") else f"{code} '{meaning}'"


@dataclass(frozen=True, eq=False)
class Value(Named):
    parents: tuple[str, ...]
    children: tuple[str, ...]


@dataclass(frozen=True, eq=False)
class Attribute(Named):
    values: Mapping[str, Value]
    several: bool

    @cached_property
    def value_names(self) -> dict[str, Value]:
        return by_any_name(self.values.values())

    @cached_property
    def depths(self) -> dict[str, int]:
        return {value.name: depth for value, depth in self.outline()}

    def outline(self) -> Iterator[tuple[Value, int]]:
        """The values with their depths, each after its parent. One with two parents comes twice."""
        pending = [(value, 1) for value in reversed(list(self.values.values())) if not value.parents]
        opened = set()
        while pending:
            value, depth = pending.pop()
            yield value, depth
            if value not in opened:
                opened.add(value)
                pending += [(self.values[child], depth + 1) for child in reversed(value.children)]

    def at_or_below(self, names: Iterable[str]) -> list[str]:
        # By ancestry, not by leaves: a value's children need not exhaust it.
        found = list(dict.fromkeys(names))
        for name in found:
            found += [child for child in self.values[name].children if child not in found]
        return found


N = TypeVar("N", bound=Named)


def by_any_name(items: Iterable[N]) -> dict[str, N]:
    return {name: item for item in items for name in (item.name, item.long_name) if name}


def slash_hint(attributes: Iterable[Attribute], text: str) -> str:
    """The hint for an unknown value, if a partition has it with a slash and without quotes."""
    name, slash, long_name = text.partition("/")
    values = (attribute.values[name] for attribute in attributes if slash and name in attribute.values)
    return quoting_hint(text) if any(value.long_name == long_name for value in values) else ""


class Feature(NamedTuple):
    """`A = v | w` or `A ≠ v | w`. With `absent`, having no such attribute is one of the alternatives."""

    attribute: str
    values: tuple[str, ...]
    negated: bool = False
    absent: bool = False

    def __str__(self) -> str:
        return self.text(None)

    def text(self, glosses: "Glosses") -> str:
        choices = [named(glosses, self.attribute, value) for value in self.values] + ["-"] * self.absent
        return f"{named(glosses, self.attribute)} {'≠' if self.negated else '='} {' | '.join(choices)}"


Condition = tuple[Feature, ...]


# The attributes to take glosses from, for a message; None for the text that a spec would have.
Glosses = Mapping[str, Attribute] | None


def named(glosses: Glosses, attribute: str, value: str | None = None) -> str:
    """The name of an attribute, or of one of its values."""
    name = written(attribute if value is None else value)
    if glosses is None:
        return name
    return (glosses[attribute] if value is None else glosses[attribute].values[value]).glossed(name)


def formal(condition: Iterable[Feature], glosses: Glosses = None) -> str:
    return f"<{', '.join(feature.text(glosses) for feature in condition)}>"


def as_condition(tag: Tag) -> Condition:
    return tuple(Feature(attribute, (value,)) for attribute, value in tag)


def feature_values(tag: Tag) -> dict[str, list[str]]:
    values: dict[str, list[str]] = {}
    for attribute, value in tag:
        values.setdefault(attribute, []).append(value)
    return values


def feature_string(tag: Tag) -> str:
    """`A=v|B=w`, with several values as `A=v,w`."""
    return "|".join([f"{attribute}={','.join(values)}" for attribute, values in feature_values(tag).items()])
