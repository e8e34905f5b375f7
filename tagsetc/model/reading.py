"""Reads and writes the spelling of a tag, from plain data.

This file needs only Python, because `validator.py` is made from its text.
"""

from collections.abc import Iterator, Mapping, Sequence
from itertools import islice, product
from typing import NamedTuple

# A tag is its features, in the order of their partitions. An attribute with several values repeats.
Tag = tuple[tuple[str, str], ...]
# A node of a decision diagram: its variable, and the node that follows each value. Node 0 rejects.
Nodes = Sequence[tuple[int, Sequence[int]]]

LONGEST_TAG = 2000
LARGEST_SET = 10_000


class Form(NamedTuple):
    """The punctuation of a notation. One with a `filler` has positions, and one without an `opener` only heads."""

    opener: str = "("
    separator: str = ","
    closer: str = ")"
    equals: str = ""
    bare: bool = False
    several: str = "+"
    alternatives: str = ""
    filler: str = ""
    width: int = 0
    sequence: str = ""
    either: str = ""
    ditto: bool = False
    is_sorted: bool = False
    strays: tuple[str, ...] = ()

    @property
    def has_brackets(self) -> bool:
        return not self.filler and self.closer not in ("", self.opener)

    def uses(self, mark: str) -> bool:
        """Whether a mark has a meaning within a tag, other than between brackets."""
        inner = () if self.has_brackets else (self.separator, self.equals, self.alternatives)
        return mark in ((self.filler,) if self.filler else (self.opener, self.closer, *inner))

    def stands_for_itself(self, head: str) -> bool:
        """Whether a head without values is written as it is, as `...` and `-` are among positions."""
        return self.bare or head in self.strays or (bool(self.filler) and (len(head) > 1 or head == self.filler))


class Entry(NamedTuple):
    """How one feature is written. `name` is its attribute, or its position in a positional notation."""

    place: tuple[int, int]
    name: str
    spelling: str
    variable: int
    value: int


class Layout:
    """The spelling of the tags that share an order and a set of codes. `legal` is their diagram node."""

    def __init__(self, legal: int, entries: Mapping[tuple[str, str], Entry], n_variables: int) -> None:
        self.legal = legal
        self.entries = entries
        self.features = {(entry.variable, entry.value): feature for feature, entry in entries.items()}
        self.spelt: dict[str, list[Entry]] = {}
        self.unwritten = [[0] for _ in range(n_variables)]
        for entry in sorted(entries.values()):
            if entry.spelling:
                self.spelt.setdefault(entry.spelling, []).append(entry)
            else:
                self.unwritten[entry.variable].append(entry.value)
        # A head is cut off at the first opener, unless a spelling has punctuation of its own.
        self.longest_head = max((len(text) for text in self.spelt if not text.isalnum()), default=0)

    def assignment(self, tag: Tag) -> list[int]:
        values = [0] * len(self.unwritten)
        for feature in tag:
            values[self.entries[feature].variable] = self.entries[feature].value
        return values


def accepts(nodes: Nodes, node: int, assignment: Sequence[int]) -> bool:
    while node > 1:
        variable, children = nodes[node]
        node = children[assignment[variable]]
    return node == 1


def paths(nodes: Nodes, root: int, allowed: Sequence[Sequence[int]]) -> Iterator[tuple[int, ...]]:
    """The assignments that `root` accepts and that give each variable one of its `allowed` values."""
    dead: set[tuple[int, int]] = set()
    chosen = [0] * len(allowed)

    def walk(node: int, variable: int) -> Iterator[tuple[int, ...]]:
        while node and variable < len(allowed) and len(allowed[variable]) == 1:
            chosen[variable] = allowed[variable][0]
            if nodes[node][0] == variable:
                node = nodes[node][1][chosen[variable]]
            variable += 1
        if node and variable == len(allowed):
            yield tuple(chosen)
        elif node and (node, variable) not in dead:
            level, children = nodes[node]
            dead.add((node, variable))
            for value in allowed[variable]:
                chosen[variable] = value
                for path in walk(children[value] if level == variable else node, variable + 1):
                    dead.discard((node, variable))
                    yield path

    return walk(root, 0)


def write(tag: Tag, form: Form, layout: Layout) -> str:
    entries = sorted([entry for feature in tag if (entry := layout.entries[feature]).spelling])
    is_head = len(entries) == 1 and not (form.filler and entries[0].place[0])
    if is_head and form.stands_for_itself(entries[0].spelling):
        return entries[0].spelling
    if form.filler:
        codes = {entry.place[0]: entry.spelling for entry in entries}
        width = max(form.width, max(codes, default=0) + 1)
        return "".join([codes.get(position, form.filler) for position in range(width)])
    parts: list[str] = []
    previous = None
    for _, name, spelling, _, _ in entries:
        if name == previous:
            parts[-1] += form.several + spelling
        else:
            parts.append(name + form.equals + spelling if form.equals and parts else spelling)
        previous = name
    if len(parts) < 2 and form.bare:
        return "".join(parts)
    if len(parts) == 1 and form.opener == form.closer:
        return parts[0] + form.closer
    return "".join(parts[:1]) + form.opener + form.separator.join(parts[1:]) + form.closer


def splits(text: str, form: Form, longest_head: int = LONGEST_TAG) -> Iterator[list[tuple[str, str]]]:
    """Each way to cut `text` into (name, spelling) pairs. The name is empty where none is written."""
    if form.filler:
        yield [(str(position), code) for position, code in enumerate(text) if code != form.filler]
        if len(text) > 1 or text == form.filler:
            yield [("0", text)]
        return
    yield [("", text)]
    cut = text.find(form.opener, 1) if form.opener else -1
    while cut > 0 and text.endswith(form.closer):
        body = text[cut + len(form.opener) : len(text) - len(form.closer)]
        tokens = [("", text[:cut])]
        for part in body.split(form.separator) if body else ():
            name, _, values = part.partition(form.equals) if form.equals else ("", "", part)
            tokens += [(name, value) for value in (values.split(form.several) if form.several else [values])]
        yield tokens
        cut = text.find(form.opener, cut + 1, longest_head + len(form.opener))


def _placements(tokens: Sequence[tuple[str, str]], layout: Layout, nodes: Nodes) -> Iterator[Tag]:
    allowed = list(layout.unwritten)

    def possible(after: tuple[int, int]) -> bool:
        hopeful = [list(values) for values in allowed]
        for _, spelling in tokens:
            for entry in layout.spelt[spelling]:
                if entry.place[0] > after[0]:
                    hopeful[entry.variable].append(entry.value)
        return next(paths(nodes, layout.legal, hopeful), None) is not None

    def place(index: int, after: tuple[int, int]) -> Iterator[Tag]:
        if index == len(tokens):
            for path in paths(nodes, layout.legal, allowed):
                yield tuple([layout.features[choice] for choice in enumerate(path) if choice[1]])
            return
        name, spelling = tokens[index]
        options = [entry for entry in layout.spelt[spelling] if name in ("", entry.name)]
        for entry in options:
            if entry.place > after and allowed[entry.variable] is layout.unwritten[entry.variable]:
                allowed[entry.variable] = [entry.value]
                # Where many attributes share a spelling, trying every placement would take too long.
                if len(options) < 4 or options[0].place[0] == options[-1].place[0] or possible(entry.place):
                    yield from place(index + 1, entry.place)
                allowed[entry.variable] = layout.unwritten[entry.variable]

    return place(0, (-1, 0))


def read(text: str, form: Form, layouts: Sequence[Layout], nodes: Nodes) -> Iterator[Tag]:
    """The legal tags that are spelt exactly as `text`: one, unless the notation is ambiguous."""
    longest_head = max([layout.longest_head for layout in layouts], default=0)
    for tokens in splits(text, form, longest_head) if len(text) <= LONGEST_TAG else ():
        spellings = {spelling for _, spelling in tokens}
        for layout in layouts:
            if spellings <= layout.spelt.keys():
                for tag in _placements(tokens, layout, nodes):
                    if write(tag, form, layout) == text:
                        yield tag


def members(text: str, form: Form) -> list[str]:
    """The spellings that `text` stands for: several if it has alternatives, as in `subst:sg:nom.acc`."""
    if not form.alternatives or form.alternatives not in text:
        return [text]
    head, opener, body = text.removesuffix(form.closer).partition(form.opener)
    choices = []
    for part in body.split(form.separator):
        name, equals, values = part.rpartition(form.equals) if form.equals else ("", "", part)
        choices.append([name + equals + value for value in values.split(form.alternatives)])
    closer = form.closer if text.endswith(form.closer) else ""
    spelt = [head + opener + form.separator.join(row) + closer for row in islice(product(*choices), LARGEST_SET)]
    return spelt if len(set(spelt)) == len(spelt) < LARGEST_SET else [text]


def merged(texts: Sequence[str], form: Form) -> str:
    """The text with the values of all `texts` as alternatives. Its `members` may be more than those."""
    if len(set(texts)) == 1:
        return texts[0]
    head, opener, _ = texts[0].partition(form.opener)
    rows = [text.removesuffix(form.closer).partition(form.opener)[2].split(form.separator) for text in texts]
    cells = []
    for first, *others in map(dict.fromkeys, zip(*rows)):  # noqa: B905 (older Pythons run this too)
        values = [other.rpartition(form.equals)[2] for other in others] if form.equals else others
        cells.append(form.alternatives.join([first, *values]))
    return head + opener + form.separator.join(cells) + form.closer
