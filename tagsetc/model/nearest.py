"""Finds the legal tags that are nearest to a feature list, without listing the inventory."""

from collections.abc import Collection

from tagsetc.model.diagram import EVERYTHING, Node
from tagsetc.model.reading import Tag
from tagsetc.model.sets import Tags

_CHANGE = 10
_BLAMED_CHANGE = 7
# Tags that cost this much more than the nearest are not worth suggesting.
_SLACK = 4

_Changes = tuple[tuple[int, int], ...]


def n_changes(tags: Tags, tag: Tag, most: int) -> int | None:
    """The fewest values to change, add or drop for `tag` to be a member of `tags`, or None if that is over `most`."""
    space, root = tags.space, tags.node
    start, nodes, branches = space.assignment(tag), space.diagram.nodes, space.diagram.branches
    too_few: dict[Node, int] = {}

    def suffice(node: Node, n_left: int) -> bool:
        while node > EVERYTHING and too_few.get(node, -1) < n_left:
            too_few[node] = n_left
            variable, children = nodes[node]
            kept = children[start[variable]]
            for _, child in branches(node) if n_left else ():
                if child != kept and suffice(child, n_left - 1):
                    return True
            node = kept
        return node == EVERYTHING

    return next((number for number in range(min(most, len(start)) + 1) if suffice(root, number)), None)


def nearest(tags: Tags, tag: Tag, blamed: Collection[str] = (), n_tags: int = 3) -> list[tuple[int, Tag]]:
    """Up to `n_tags` members of `tags` with their distances, nearest first.

    Changing, adding or dropping a value is one step; it is a shorter one for the attributes in `blamed`.
    """
    space, root = tags.space, tags.node
    start, nodes, branches = space.assignment(tag), space.diagram.nodes, space.diagram.branches
    cheap = {variable for name in blamed for variable in space.variables[name]}
    known: dict[Node, tuple[int, list[tuple[int, _Changes]]]] = {EVERYTHING: (_CHANGE * len(start), [(0, ())])}

    def within(node: Node, budget: int) -> list[tuple[int, _Changes]]:
        searched, found = known.get(node, (-1, []))
        if searched >= budget:
            return [option for option in found if option[0] <= budget] if found else found
        variable, children = nodes[node]
        found = within(kept, budget) if (kept := children[start[variable]]) else []
        if (cost := _BLAMED_CHANGE if variable in cheap else _CHANGE) <= budget:
            changed = [
                (cost + further, ((variable, value), *changes))
                for value, child in branches(node)
                if value != start[variable]
                for further, changes in within(child, budget - cost)
            ]
            found = sorted(found + changed)[:n_tags] if changed else found
        known[node] = budget, found
        return found

    # Most mistakes are one step from a legal tag, and a small budget finds that at once.
    for budget in (_SLACK, _CHANGE + _SLACK, 2 * _CHANGE + _SLACK, _CHANGE * len(start)) if root else ():
        if options := within(root, min(budget, _CHANGE * len(start))):
            near = [(cost, dict(changes)) for cost, changes in options if cost < options[0][0] + _SLACK - 1]
            return [(cost, space.tag([own.get(at, value) for at, value in enumerate(start)])) for cost, own in near]
    return []
