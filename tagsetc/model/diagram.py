"""Sets of assignments that need not be listed: a reduced, ordered, multi-valued decision diagram."""

from collections.abc import Callable, Collection, Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from contextvars import ContextVar
from functools import cache, reduce
from itertools import repeat
from threading import Lock

from tagsetc.common import limits
from tagsetc.common.errors import LimitError

# A set is the number of its node, so two sets are equal exactly if their numbers are.
Node = int
NOTHING: Node = 0
EVERYTHING: Node = 1

# The values that each variable may take. A variable that is left out may take any.
Cube = Mapping[int, Collection[int]]


class _Budget:
    def __init__(self) -> None:
        self.n_steps = 0

    def spend(self, n_steps: int) -> None:
        self.n_steps += n_steps
        if self.n_steps > limits.COMPILER_STEPS:
            raise LimitError(f"the rules take more than the limit of {limits.COMPILER_STEPS:,} steps")


_budget: ContextVar[_Budget | None] = ContextVar("budget", default=None)


@contextmanager
def step_budget() -> Iterator[None]:
    """Gives a block, or each call of a function, its own allowance of steps, past which `LimitError` is raised."""
    token = _budget.set(_Budget())
    try:
        yield
    finally:
        _budget.reset(token)


class Diagram:
    """All the sets over one list of variables, where variable `i` takes the values below `sizes[i]`.

    Threads may share one: a node gets its number under a lock, and every memo holds what any thread would compute.
    """

    def __init__(self, sizes: Sequence[int]) -> None:
        self.sizes = sizes
        self.nodes: list[tuple[int, tuple[Node, ...]]] = [(len(sizes), ()), (len(sizes), ())]
        self._lock = Lock()
        self._numbers: dict[tuple[int, tuple[Node, ...]], Node] = {}
        self._complements = {NOTHING: EVERYTHING, EVERYTHING: NOTHING}
        self._disjoint: set[tuple[Node, Node]] = set()
        self._counts = {NOTHING: 0, EVERYTHING: 1}
        self._below = [1]
        for size in reversed(sizes):
            self._below.insert(0, size * self._below[0])
        self.branches = cache(self._branches)
        self.both = self._operation(absorbing=NOTHING, neutral=EVERYTHING)
        self.either = self._operation(absorbing=EVERYTHING, neutral=NOTHING)

    def node(self, variable: int, children: tuple[Node, ...]) -> Node:
        if budget := _budget.get():
            budget.spend(len(children) + 8)
        if children.count(children[0]) == len(children):
            return children[0]
        key = (variable, children)
        with self._lock:
            number = self._numbers.setdefault(key, len(self.nodes))
            if number == len(self.nodes):
                self.nodes.append(key)
        return number

    def _branches(self, node: Node) -> list[tuple[int, Node]]:
        """The values that lead on from a node, each with its child."""
        return [(value, child) for value, child in enumerate(self.nodes[node][1]) if child]

    def _operation(self, *, absorbing: Node, neutral: Node) -> Callable[[Node, Node], Node]:
        nodes, results = self.nodes, dict[tuple[Node, Node], Node]()

        def apply(left: Node, right: Node) -> Node:
            if left > right:
                left, right = right, left
            if left == absorbing or right == absorbing:
                return absorbing
            if left in (neutral, right):
                return right
            result = results.get((left, right))
            if result is None:
                variable, lefts = nodes[left]
                other, rights = nodes[right]
                if variable < other:
                    rights = (right,) * len(lefts)
                elif other < variable:
                    variable, lefts = other, (left,) * len(rights)
                result = results[left, right] = self.node(variable, tuple(map(apply, lefts, rights)))
            return result

        return apply

    def complement(self, node: Node) -> Node:
        if node not in self._complements:
            variable, children = self.nodes[node]
            self._complements[node] = self.node(variable, tuple(map(self.complement, children)))
        return self._complements[node]

    def union(self, cubes: Sequence[Cube]) -> Node:
        """The assignments that fit any of `cubes`, built in one pass however many there are."""
        variables = sorted({variable for cube in cubes for variable in cube})
        built: dict[tuple[int, tuple[int, ...]], Node] = {}

        def build(depth: int, rows: tuple[int, ...]) -> Node:
            if not rows or depth == len(variables):
                return EVERYTHING if rows else NOTHING
            if (depth, rows) not in built:
                variable = variables[depth]
                branches: list[list[int]] = [[] for _ in range(self.sizes[variable])]
                for row in rows:
                    for value in cubes[row].get(variable, range(len(branches))):
                        branches[value].append(row)
                children = map(build, [depth + 1] * len(branches), map(tuple, branches))
                built[depth, rows] = self.node(variable, tuple(children))
            return built[depth, rows]

        return build(0, tuple(range(len(cubes))))

    def project(self, node: Node, kept: Collection[int]) -> Node:
        """The assignments that agree, on the variables in `kept`, with one in `node`."""
        results = {NOTHING: NOTHING, EVERYTHING: EVERYTHING}

        def visit(node: Node) -> Node:
            if node not in results:
                variable, children = self.nodes[node]
                below = tuple(map(visit, children))
                results[node] = self.node(variable, below) if variable in kept else reduce(self.either, below)
            return results[node]

        return visit(node)

    def outsider(self, node: Node, cube: Cube) -> dict[int, int] | None:
        """Values from `cube` that put an assignment outside `node`, or None if there are none."""
        inside = {EVERYTHING}

        def visit(node: Node) -> dict[int, int] | None:
            if node in inside or node == NOTHING:
                return None if node else {}
            variable, children = self.nodes[node]
            for value in cube.get(variable, range(len(children))):
                if (found := visit(children[value])) is not None:
                    return {variable: value, **found}
            inside.add(node)
            return None

        return visit(node)

    def intersects(self, left: Node, right: Node) -> bool:
        """Whether two sets share a member, without building their intersection."""
        pending, seen, disjoint = [(left, right)], set(), self._disjoint
        while pending:
            pair = left, right = pending.pop()
            if NOTHING in pair or pair in seen or pair in disjoint:
                continue
            if EVERYTHING in pair:
                return True
            seen.add(pair)
            (variable, lefts), (other, rights) = self.nodes[left], self.nodes[right]
            pending += zip(
                lefts if variable <= other else repeat(left),
                rights if other <= variable else repeat(right),
                strict=False,
            )
        disjoint.update(seen)
        return False

    def count(self, node: Node, start: int = 0) -> int:
        """How many assignments to the variables from `start` on are in `node`."""
        variable, children = self.nodes[node]
        if node not in self._counts:
            self._counts[node] = sum(map(self.count, children, [variable + 1] * len(children)))
        return self._counts[node] * (self._below[start] // self._below[variable])

    def reachable(self, roots: Iterable[Node]) -> list[Node]:
        """The inner nodes under `roots`, in an order that depends only on the sets."""
        found = list(dict.fromkeys(root for root in roots if root > EVERYTHING))
        seen = {NOTHING, EVERYTHING, *found}
        for node in found:
            for child in self.nodes[node][1]:
                if child not in seen:
                    seen.add(child)
                    found.append(child)
        return found

    def extract(self, roots: Iterable[Node]) -> tuple[dict[Node, int], list[tuple[int, tuple[int, ...]]]]:
        """A diagram of only these sets, as plain data: the new number of each node, and the nodes."""
        numbers = {node: number for number, node in enumerate([NOTHING, EVERYTHING, *self.reachable(roots)])}
        return numbers, [
            (self.nodes[node][0], tuple(map(numbers.__getitem__, self.nodes[node][1]))) for node in numbers
        ]

    def used_values(self, root: Node) -> list[set[int]]:
        """For each variable, the values that it has in some assignment of `root`."""
        used: list[set[int]] = [set() for _ in self.sizes]
        skips = {(0, self.nodes[root][0])} if root else set()
        for node in self.reachable([root]):
            variable, children = self.nodes[node]
            for value, child in enumerate(children):
                if child:
                    used[variable].add(value)
                    skips.add((variable + 1, self.nodes[child][0]))
        for variable in {free for start, end in skips for free in range(start, end)}:
            used[variable] = set(range(self.sizes[variable]))
        return used
