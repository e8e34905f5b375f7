"""Every feature list over a set of attributes, as a decision diagram sees it. This defines when a
feature holds."""

from collections.abc import Collection, Iterable, Mapping, Sequence
from functools import cache, reduce
from itertools import product
from operator import and_, or_

from tagsetc.model.attributes import Attribute, Feature, by_any_name
from tagsetc.model.diagram import EVERYTHING, NOTHING, Cube, Diagram, Node
from tagsetc.model.reading import Tag
from tagsetc.model.sets import Tags

# The exact values that each attribute may have; None stands for not having it, and a tuple for several at once.
Cells = Mapping[str, Collection[str | tuple[str, ...] | None]]


class Space:
    """An attribute is one variable, whose value 0 means that a tag lacks it. An attribute that takes
    several values at once is one yes-or-no variable for each value.

    The variables are in the order of the attributes, except that the variable of a feature in `beside` follows that of
    the feature which it names. That changes only how large a diagram gets.
    """

    def __init__(
        self, attributes: Iterable[Attribute], beside: Mapping[tuple[str, str], tuple[str, str]] | None = None
    ) -> None:
        self.attributes = {attribute.name: attribute for attribute in attributes}
        self.attribute_names = by_any_name(self.attributes.values())
        self.root = next(iter(self.attributes.values()))
        self.edges: list[list[Tag]] = []
        for name, attribute in self.attributes.items():
            features = [((name, value),) for value in attribute.values]
            self.edges += [[(), one] for one in features] if attribute.several else [[(), *features]]
        if moved := beside:
            places = {edges[1][0]: at for at, edges in enumerate(self.edges)}
            self.edges.sort(key=lambda edges: (places[moved.get(edges[1][0], edges[1][0])], edges[1][0] in moved))
        self.variables: dict[str, list[int]] = {name: [] for name in self.attributes}
        for variable, edges in enumerate(self.edges):
            self.variables[edges[1][0][0]].append(variable)
        self.codes = {
            edge[0]: (variable, value)
            for variable, edges in enumerate(self.edges)
            for value, edge in enumerate(edges)
            if edge
        }
        self.diagram = Diagram([len(edges) for edges in self.edges])
        self.nothing, self.everything = Tags(self, NOTHING), Tags(self, EVERYTHING)
        self._holding: dict[Feature, Tags] = {}

    def all_of(self, sets: Iterable[Tags]) -> Tags:
        return reduce(and_, sets, self.everything)

    def any_of(self, sets: Iterable[Tags]) -> Tags:
        return reduce(or_, sets, self.nothing)

    def union(self, cubes: Sequence[Cube]) -> Tags:
        return Tags(self, self.diagram.union(cubes))

    def one_of(self, attribute: str, values: Iterable[str]) -> Tags:
        """The feature lists in which `attribute` has exactly one of `values`."""
        wanted: dict[int, set[int]] = {}
        for value in values:
            variable, code = self.codes[attribute, value]
            wanted.setdefault(variable, set()).add(code)
        node = NOTHING
        for variable in sorted(wanted, reverse=True):
            codes = range(len(self.edges[variable]))
            children = tuple(EVERYTHING if code in wanted[variable] else node for code in codes)
            node = self.diagram.node(variable, children)
        return Tags(self, node)

    def having(self, feature: tuple[str, str]) -> Tags:
        """The feature lists with exactly this value, and not a finer one."""
        return self.one_of(feature[0], feature[1:])

    def has(self, attribute: str) -> Tags:
        return self.holds(Feature(attribute, (), negated=True, absent=True))

    def only(self, attribute: str, values: Collection[str]) -> Tags:
        """The feature lists in which `attribute` has no value outside `values`."""
        return ~self.one_of(attribute, [value for value in self.attributes[attribute].values if value not in values])

    def holds(self, feature: Feature) -> Tags:
        if feature not in self._holding:
            attribute = self.attributes[feature.attribute]
            present = self.one_of(attribute.name, attribute.values)
            tags = self.one_of(attribute.name, attribute.at_or_below(feature.values))
            if feature.negated:
                tags = present - tags
            elif feature.absent:
                tags = present.implies(tags)
            self._holding[feature] = tags
        return self._holding[feature]

    def meets(self, condition: Iterable[Feature]) -> Tags:
        return self.all_of(map(self.holds, condition))

    def cubes(self, cells: Cells) -> list[Cube]:
        single: dict[int, Collection[int]] = {}
        spread = []
        for name, values in cells.items():
            variables = self.variables[name]
            choices = (value if isinstance(value, tuple) else [value] if value else [] for value in values)
            codes = [dict(self.codes[name, one] for one in choice) for choice in choices]
            if len(variables) == 1:
                single[variables[0]] = sorted({own.get(variables[0], 0) for own in codes})
            else:
                spread.append([{at: (own.get(at, 0),) for at in variables} for own in codes])
        return [single | dict(item for part in parts for item in part.items()) for parts in product(*spread)]

    def assignment(self, tag: Tag) -> list[int]:
        values = [0] * len(self.edges)
        for feature in tag:
            variable, values[variable] = self.codes[feature]
        return values

    def tag(self, assignment: Sequence[int]) -> Tag:
        return tuple([self.edges[variable][value][0] for variable, value in enumerate(assignment) if value])

    def in_order(self, features: Iterable[tuple[str, str]]) -> Tag:
        return tuple(sorted(set(features), key=self.codes.__getitem__))

    def exactly(self, tags: Iterable[Tag]) -> Tags:
        return self.union([{at: (value,) for at, value in enumerate(self.assignment(tag))} for tag in tags])

    def transfer(self, tags: Tags, renamed: Mapping[tuple[str, str], tuple[str, str]]) -> Tags:
        """A set of another space as a set of this one, where `renamed` gives each feature's counterpart.

        Features that are no counterpart are left free, and those that have none are taken to be absent.
        """
        diagram, origin, results = self.diagram, tags.space, {NOTHING: NOTHING, EVERYTHING: EVERYTHING}

        @cache
        def literal(variable: int, code: int) -> Node:
            features = [renamed.get(edge[0]) for edge in origin.edges[variable][1:]]
            name = next(filter(None, features), ("",))[0]
            if not code:
                return (~self.one_of(name, [feature[1] for feature in features if feature])).node
            return self.having(feature).node if (feature := features[code - 1]) else NOTHING

        def visit(node: Node) -> Node:
            if node not in results:
                variable, children = origin.diagram.nodes[node]
                result = NOTHING
                for code, child in enumerate(children):
                    if child and literal(variable, code):
                        result = diagram.either(result, diagram.both(literal(variable, code), visit(child)))
                results[node] = result
            return results[node]

        return Tags(self, visit(tags.node))

    def at_most_one(self, attribute: str) -> Tags:
        return self.union(self.cubes({attribute: [None, *self.attributes[attribute].values]}))
