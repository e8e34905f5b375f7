"""Tests for exact values. A feature in a rule holds of the finer values too, and these do not."""

from collections.abc import Iterator, Sequence

from tagsetc.model.attributes import Feature
from tagsetc.model.sets import Tags
from tagsetc.model.space import Space

# An attribute with the exact values that it may have; None stands for not having it.
Test = tuple[str, tuple[str | None, ...]]


def passing(space: Space, tests: Sequence[Test]) -> Tags:
    def one(name: str, values: tuple[str | None, ...]) -> Tags:
        present = space.one_of(name, filter(None, values))
        return present | ~space.has(name) if None in values else present

    return space.all_of(one(*test) for test in tests)


def as_features(space: Space, tests: Sequence[Test]) -> Iterator[Feature]:
    """A test that has a value with finer ones has nothing else, except some of those with all that is below them."""
    for name, values in tests:
        own = [space.attributes[name].values[value] for value in values if value]
        named = [value for value in own if not any(parent in values for parent in value.parents)]
        yield Feature(name, tuple(value.name for value in named), absent=None in values)
        if finer := tuple(child for value in named for child in value.children if child not in values):
            yield Feature(name, finer, negated=True)
