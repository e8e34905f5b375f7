"""Every feature list over a set of attributes, as a decision diagram sees it. This defines when a
feature holds."""

from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from functools import cache
from itertools import product

from tagsetc.model.attributes import Attribute, Feature, by_any_name
from tagsetc.model.diagram import EVERYTHING, NOTHING, Cube, Diagram, Node
from tagsetc.model.reading import Tag, paths

# The exact values that each attribute may have; None stands for not having it.
Cells = Mapping[str, Collection[str | None]]

_SHARED_TAIL = 512


class Space:
    """An attribute is one variable, whose value 0 means that a tag lacks it. An attribute that takes
    several values at once is one yes-or-no variable for each value."""

    def __init__(self, attributes: Iterable[Attribute]) -> None:
        self.attributes = {attribute.name: attribute for attribute in attributes}
        self.attribute_names = by_any_name(self.attributes.values())
        self.root = next(iter(self.attributes.values()))
        self.edges: list[list[Tag]] = []
        self.variables: dict[str, range] = {}
        for name, attribute in self.attributes.items():
            first, features = len(self.edges), [((name, value),) for value in attribute.values]
            self.edges += [[(), one] for one in features] if attribute.several else [[(), *features]]
            self.variables[name] = range(first, len(self.edges))
        self.codes = {
            edge[0]: (variable, value)
            for variable, edges in enumerate(self.edges)
            for value, edge in enumerate(edges)
            if edge
        }
        self.diagram = Diagram([len(edges) for edges in self.edges])
        self._nodes: dict[Feature, Node] = {}

    def one_of(self, attribute: str, values: Iterable[str]) -> Node:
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
        return node

    def has(self, attribute: str) -> Node:
        return self.holds(Feature(attribute, (), negated=True, absent=True))

    def only(self, attribute: str, values: Collection[str]) -> Node:
        """The feature lists in which `attribute` has no value outside `values`."""
        others = [value for value in self.attributes[attribute].values if value not in values]
        return self.diagram.complement(self.one_of(attribute, others))

    def holds(self, feature: Feature) -> Node:
        if feature not in self._nodes:
            attribute = self.attributes[feature.attribute]
            present = self.one_of(attribute.name, attribute.values)
            node = self.one_of(attribute.name, attribute.at_or_below(feature.values))
            if feature.negated:
                node = self.diagram.without(present, node)
            elif feature.absent:
                node = self.diagram.implies(present, node)
            self._nodes[feature] = node
        return self._nodes[feature]

    def meets(self, condition: Iterable[Feature]) -> Node:
        return self.diagram.all_of(map(self.holds, condition))

    def cubes(self, cells: Cells) -> list[Cube]:
        single: dict[int, Collection[int]] = {}
        spread = []
        for name, values in cells.items():
            variables = self.variables[name]
            codes = [(variables[0], 0) if value is None else self.codes[name, value] for value in values]
            if len(variables) == 1:
                single[variables[0]] = sorted({code for _, code in codes})
            else:
                spread.append([dict.fromkeys(variables, (0,)) | {at: (code,)} for at, code in codes])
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

    def exactly(self, tags: Iterable[Tag]) -> Node:
        cubes = [{at: (value,) for at, value in enumerate(self.assignment(tag))} for tag in tags]
        return self.diagram.union(cubes)

    def contains(self, node: Node, tag: Tag) -> bool:
        return self.diagram.accepts(node, self.assignment(tag))

    def fitting(self, node: Node, cube: Cube) -> Iterator[Tag]:
        allowed = [list(cube[at]) if at in cube else range(len(edges)) for at, edges in enumerate(self.edges)]
        return map(self.tag, paths(self.diagram.nodes, node, allowed))

    def transfer(self, root: Node, origin: "Space", renamed: Mapping[tuple[str, str], tuple[str, str]]) -> Node:
        """A set of `origin` as a set of this space, where `renamed` gives each feature's counterpart.

        Features that are no counterpart are left free, and those that have none are taken to be absent.
        """
        diagram, results = self.diagram, {NOTHING: NOTHING, EVERYTHING: EVERYTHING}

        @cache
        def literal(variable: int, code: int) -> Node:
            features = [renamed.get(edge[0]) for edge in origin.edges[variable][1:]]
            name = next(filter(None, features), ("",))[0]
            if not code:
                return diagram.complement(self.one_of(name, [feature[1] for feature in features if feature]))
            return self.one_of(name, feature[1:]) if (feature := features[code - 1]) else NOTHING

        def visit(node: Node) -> Node:
            if node not in results:
                variable, children = origin.diagram.nodes[node]
                result = NOTHING
                for code, child in enumerate(children):
                    if child and literal(variable, code):
                        result = diagram.either(result, diagram.both(literal(variable, code), visit(child)))
                results[node] = result
            return results[node]

        return visit(root)

    def at_most_one(self, attribute: str) -> Node:
        return self.diagram.union(self.cubes({attribute: [None, *self.attributes[attribute].values]}))

    def used_values(self, node: Node) -> dict[str, list[str]]:
        """The attributes that occur in `node`, each with the values that occur."""
        used: dict[str, list[str]] = {}
        for edges, codes in zip(self.edges, self.diagram.used_values(node), strict=True):
            for code in sorted(codes - {0}):
                attribute, value = edges[code][0]
                used.setdefault(attribute, []).append(value)
        return used

    def first(self, root: Node) -> Tag:
        """The first member of a set that is not empty."""
        node, assignment = root, []
        for variable in range(len(self.edges)):
            level, children = self.diagram.nodes[node]
            code = next(code for code, child in enumerate(children) if child) if level == variable else 0
            node = children[code] if level == variable else node
            assignment.append(code)
        return self.tag(assignment)

    def tags(self, root: Node) -> Iterator[Tag]:
        """The members of a set, lazily, in the order of the partitions."""
        tails: dict[tuple[Node, int], list[Tag]] = {(EVERYTHING, len(self.edges)): [()]}

        def branches(node: Node, variable: int) -> Iterator[tuple[Tag, Node]]:
            level, children = self.diagram.nodes[node]
            for code, edge in enumerate(self.edges[variable]):
                if child := children[code] if level == variable else node:
                    yield edge, child

        def tail(node: Node, variable: int) -> list[Tag]:
            if (node, variable) not in tails:
                found: list[Tag] = []
                for edge, child in branches(node, variable):
                    found += map(edge.__add__, tail(child, variable + 1))
                tails[node, variable] = found
            return tails[node, variable]

        pending: list[tuple[Tag, Node, int]] = [((), root, 0)] if root else []
        while pending:
            start, node, variable = pending.pop()
            if self.diagram.count(node, variable) <= _SHARED_TAIL:
                yield from map(start.__add__, tail(node, variable))
            else:
                pending += [(start + edge, child, variable + 1) for edge, child in branches(node, variable)][::-1]
