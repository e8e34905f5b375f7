"""Finds the legal tags that are nearest to a feature list, without listing the inventory."""

from collections.abc import Collection

from tagsetc.model.diagram import EVERYTHING, Node
from tagsetc.model.reading import Tag
from tagsetc.model.space import Space

_CHANGE = 10
_BLAMED_CHANGE = 7
# Tags that cost this much more than the nearest are not worth suggesting.
_SLACK = 4

_Changes = tuple[tuple[int, int], ...]


def nearest(space: Space, root: Node, tag: Tag, blamed: Collection[str] = (), n_tags: int = 3) -> list[tuple[int, Tag]]:
    """Up to `n_tags` members of `root` with their distances, nearest first.

    Changing, adding or dropping a value is one step; it is a shorter one for the attributes in `blamed`.
    """
    start, nodes = space.assignment(tag), space.diagram.nodes
    cheap = {variable for name in blamed for variable in space.variables[name]}
    known: dict[Node, tuple[int, list[tuple[int, _Changes]]]] = {}

    def within(node: Node, budget: int) -> list[tuple[int, _Changes]]:
        if node == EVERYTHING:
            return [(0, ())]
        if node not in known or known[node][0] < budget:
            variable, children = nodes[node]
            cost = _BLAMED_CHANGE if variable in cheap else _CHANGE
            found = list(within(kept, budget)) if (kept := children[start[variable]]) else []
            for value, child in enumerate(children) if cost <= budget else ():
                if child and value != start[variable]:
                    for further, changes in within(child, budget - cost):
                        found.append((cost + further, ((variable, value), *changes)))
            known[node] = budget, sorted(found)[:n_tags]
        return [option for option in known[node][1] if option[0] <= budget]

    # Most mistakes are one step from a legal tag, and a small budget finds that at once.
    for budget in (_SLACK, _CHANGE + _SLACK, 2 * _CHANGE + _SLACK, _CHANGE * len(start)) if root else ():
        if options := within(root, budget):
            return [
                (
                    cost,
                    space.tag([dict(changes).get(variable, value) for variable, value in enumerate(start)]),
                )
                for cost, changes in options
                if cost < options[0][0] + _SLACK - 1
            ]
    return []
