"""Sets of tags, which need not be listed."""

from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass, field
from typing import TYPE_CHECKING

from tagsetc.model.diagram import EVERYTHING, Cube, Node
from tagsetc.model.reading import Tag, accepts, paths

if TYPE_CHECKING:
    from tagsetc.model.space import Space

_SHARED_TAIL = 512


@dataclass(frozen=True, slots=True)
class Tags:
    """A set of feature lists, legal or not, with `&`, `|`, `-`, `~`, `<=` and `in`. Only the sets of one space
    can be combined."""

    space: "Space" = field(repr=False)
    node: Node

    def __and__(self, other: "Tags") -> "Tags":
        return Tags(self.space, self.space.diagram.both(self.node, self._node_of(other)))

    def __or__(self, other: "Tags") -> "Tags":
        return Tags(self.space, self.space.diagram.either(self.node, self._node_of(other)))

    def __invert__(self) -> "Tags":
        return Tags(self.space, self.space.diagram.complement(self.node))

    def __sub__(self, other: "Tags") -> "Tags":
        return self & ~other

    def __le__(self, other: "Tags") -> bool:
        return not self - other

    def __bool__(self) -> bool:
        return bool(self.node)

    def __contains__(self, tag: Tag) -> bool:
        return self.accepts(self.space.assignment(tag))

    def _node_of(self, other: "Tags") -> Node:
        if other.space is not self.space:
            raise ValueError("these sets of tags belong to different tagsets")
        return other.node

    def implies(self, other: "Tags") -> "Tags":
        """The feature lists that are in `other` if they are in this set."""
        return ~self | other

    def intersects(self, other: "Tags") -> bool:
        """Whether two sets share a member, without building their intersection."""
        return self.space.diagram.intersects(self.node, self._node_of(other))

    def accepts(self, assignment: Sequence[int]) -> bool:
        return accepts(self.space.diagram.nodes, self.node, assignment)

    def project(self, variables: Collection[int]) -> "Tags":
        """The feature lists that agree with a member on `variables`."""
        return Tags(self.space, self.space.diagram.project(self.node, variables))

    @property
    def size(self) -> int:
        return self.space.diagram.count(self.node)

    def used_values(self) -> dict[str, list[str]]:
        """The attributes that occur, each with the values that occur."""
        used: dict[str, list[str]] = {}
        for edges, codes in zip(self.space.edges, self.space.diagram.used_values(self.node), strict=True):
            for code in sorted(codes - {0}):
                attribute, value = edges[code][0]
                used.setdefault(attribute, []).append(value)
        return used

    def first(self) -> Tag:
        """The first member of a set that is not empty."""
        node, assignment = self.node, []
        for variable in range(len(self.space.edges)):
            level, children = self.space.diagram.nodes[node]
            code = next(code for code, child in enumerate(children) if child) if level == variable else 0
            node = children[code] if level == variable else node
            assignment.append(code)
        return self.space.tag(assignment)

    def fitting(self, cube: Cube) -> Iterator[Tag]:
        space = self.space
        allowed = [list(cube[at]) if at in cube else range(len(edges)) for at, edges in enumerate(space.edges)]
        return map(space.tag, paths(space.diagram.nodes, self.node, allowed))

    def __iter__(self) -> Iterator[Tag]:
        """The members, lazily, in the order of the partitions."""
        diagram, edges = self.space.diagram, self.space.edges
        tails: dict[tuple[Node, int], list[Tag]] = {(EVERYTHING, len(edges)): [()]}

        def branches(node: Node, variable: int) -> Iterator[tuple[Tag, Node]]:
            level, children = diagram.nodes[node]
            for code, edge in enumerate(edges[variable]):
                if child := children[code] if level == variable else node:
                    yield edge, child

        def tail(node: Node, variable: int) -> list[Tag]:
            if (node, variable) not in tails:
                found: list[Tag] = []
                for edge, child in branches(node, variable):
                    found += map(edge.__add__, tail(child, variable + 1))
                tails[node, variable] = found
            return tails[node, variable]

        pending: list[tuple[Tag, Node, int]] = [((), self.node, 0)] if self else []
        while pending:
            start, node, variable = pending.pop()
            if diagram.count(node, variable) <= _SHARED_TAIL:
                yield from map(start.__add__, tail(node, variable))
            else:
                pending += [(start + edge, child, variable + 1) for edge, child in branches(node, variable)][::-1]
