"""The tiers and annotations of an ELAN file (EAF 2.7 to 3.0), and new ones for it."""

import re
from bisect import bisect_right
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from html import escape

from tagsetc.common.errors import ReadError
from tagsetc.corpus.parsing.xml_edits import Edit, appended, element, with_attribute
from tagsetc.corpus.parsing.xml_tree import Node, parse_tree
from tagsetc.corpus.tokens import one_line

ASSOCIATION, SUBDIVISION = "Symbolic_Association", "Symbolic_Subdivision"
_AFTER_TYPES = ("CONSTRAINT", "CONTROLLED_VOCABULARY", "LEXICON_REF", "REF_LINK_SET", "EXTERNAL_REF")


@dataclass(eq=False)
class Annotation:
    """`time` is when it starts, or what it is part of does. A new one has no `node`."""

    id: str
    value: str
    node: Node | None = None
    parent: "Annotation | None" = None
    time: int = 0
    end_time: int = 0


@dataclass(eq=False)
class Tier:
    """`below` has the annotations of each annotation of the `parent`, in order, and `added` the new ones as XML."""

    id: str
    type: str
    speaker: str
    node: Node | None = None
    parent: "Tier | None" = None
    annotations: list[Annotation] = field(default_factory=list)
    below: dict[Annotation | None, list[Annotation]] = field(default_factory=lambda: defaultdict(list))
    added: list[str] = field(default_factory=list)

    def path_from(self, ancestor: "Tier") -> list["Tier"]:
        """The tiers below `ancestor` down to this one, or none if it is not one."""
        if self.parent is None or self.parent is ancestor:
            return [self] if self.parent else []
        path = self.parent.path_from(ancestor)
        return path and [*path, self]


class Document:
    def __init__(self, file: str, data: bytes) -> None:
        self.file, self.data, self.root = file, data, parse_tree(file, data).children[0]
        self.types = {one.get("LINGUISTIC_TYPE_ID"): one.get("CONSTRAINTS") for one in self._top("LINGUISTIC_TYPE")}
        self.tiers: dict[str, Tier] = {}
        self._edits, self._new_types = list[Edit](), list[str]()
        self._new_attributes: dict[Annotation, dict[str, str | None]] = defaultdict(dict)
        self._has_new_ids = False
        self._times: dict[str, int] = {}
        time = 0
        # A slot without a time is taken to have that of the one before.
        for slot in (slot for order in self._top("TIME_ORDER") for slot in order.children):
            time = self._times[slot.get("TIME_SLOT_ID")] = (
                int(slot.get("TIME_VALUE")) if slot.get("TIME_VALUE").isdecimal() else time
            )
        waiting = self._top("TIER")
        while waiting:
            ready = [node for node in waiting if node.get("PARENT_REF") in ("", *self.tiers)]
            if not ready:
                raise ReadError(file, waiting[0].line, f"the parent of the tier {waiting[0].get('TIER_ID')} is missing")
            waiting = [node for node in waiting if node not in ready]
            self.tiers |= {node.get("TIER_ID"): self._tier(node) for node in ready}
        numbers = (re.sub(r"\D", "", one.id)[-15:] for tier in self.tiers.values() for one in tier.annotations)
        self._last_id = max(map(int, filter(None, numbers)), default=0)

    def _top(self, name: str) -> list[Node]:
        return [node for node in self.root.children if node.name == name]

    def _tier(self, node: Node) -> Tier:
        parent = self.tiers.get(node.get("PARENT_REF"))
        tier = Tier(node.get("TIER_ID"), node.get("LINGUISTIC_TYPE_REF"), node.get("PARTICIPANT"), node, parent)
        tier.speaker = tier.speaker or (parent.speaker if parent else "")
        nodes = [own for outer in node.children for own in outer.children[:1]]
        hosts = sorted(parent.annotations if parent else (), key=lambda one: one.time)
        by_id, times = {one.id: one for one in hosts}, [one.time for one in hosts]
        for own in _in_order(nodes):
            one = Annotation(own.get("ANNOTATION_ID"), "".join(value.text for value in own.children).strip(), own)
            if own.name == "REF_ANNOTATION":
                if (host := by_id.get(own.get("ANNOTATION_REF"))) is None:
                    raise ReadError(self.file, own.line, "this annotation refers to none on its parent tier")
                one.parent, one.time, one.end_time = host, host.time, host.end_time
            else:
                one.time, one.end_time = (self._times.get(own.get(f"TIME_SLOT_REF{n}"), 0) for n in (1, 2))
                one.parent = hosts[max(0, bisect_right(times, one.time) - 1)] if hosts else None
            tier.annotations.append(one)
        self._follow_slots(tier)
        tier.annotations.sort(
            key=lambda one: (
                one.parent.time if one.parent and one.node and one.node.name == "REF_ANNOTATION" else one.time
            )
        )
        for one in tier.annotations:
            tier.below[one.parent].append(one)
        return tier

    def _follow_slots(self, tier: Tier) -> None:
        """The parts of a subdivision in time share their slots, which may have no time, or be listed in any order."""
        if self.types.get(tier.type) != "Time_Subdivision" or tier.parent is None:
            return
        following = {one.node.get("TIME_SLOT_REF1"): one for one in tier.annotations if one.node}
        chained = []
        for host in (host for host in tier.parent.annotations if host.node):
            assert host.node is not None
            slot = host.node.get("TIME_SLOT_REF1")
            while slot != host.node.get("TIME_SLOT_REF2") and (one := following.pop(slot, None)) and one.node:
                one.parent, one.time, slot = host, host.time, one.node.get("TIME_SLOT_REF2")
                chained.append(one)
        tier.annotations = [*chained, *following.values()]

    def dependent(self, parent: Tier, name: str, type_name: str, constraint: str) -> Tier:
        """An empty or a new tier below `parent`, called `name` if that is free."""
        while (tier := self.tiers.get(name)) and (
            tier.parent is not parent or tier.annotations or self.types.get(tier.type) != constraint
        ):
            name += "-2"
        if tier:
            return tier
        while self.types.get(type_name, constraint) != constraint or self._has_vocabulary(type_name):
            type_name += "-2"
        if type_name not in self.types:
            self.types[type_name] = constraint
            self._new_types.append(type_name)
        return self.tiers.setdefault(name, Tier(name, type_name, parent.speaker, None, parent))

    def _has_vocabulary(self, type_name: str) -> bool:
        return any(
            one.get("CONTROLLED_VOCABULARY_REF")
            for one in self._top("LINGUISTIC_TYPE")
            if one.get("LINGUISTIC_TYPE_ID") == type_name
        )

    def _new(self, host: Annotation, value: str, previous: Annotation | None) -> tuple[Annotation, str]:
        """With its XML."""
        self._last_id += 1
        self._has_new_ids = True
        new = Annotation(f"a{self._last_id}", value, None, host)
        attributes = {
            "ANNOTATION_ID": new.id,
            "ANNOTATION_REF": host.id,
            "PREVIOUS_ANNOTATION": previous.id if previous else None,
        }
        return new, element("ANNOTATION", {}, [element("REF_ANNOTATION", attributes, [_value(value)])])

    def add(self, tier: Tier, host: Annotation, value: str) -> Annotation:
        siblings = tier.below[host]
        new, xml = self._new(host, value, siblings[-1] if siblings else None)
        tier.added.append(xml)
        siblings.append(new)
        return new

    def _around(self, tier: Tier, annotation: Annotation) -> tuple[int, Node]:
        """The element around an annotation, and where the spaces before that start."""
        assert tier.node is not None
        nodes = [node for node in tier.node.children if annotation.node in node.children]
        return len(self.data[: nodes[0].start].rstrip()), nodes[0]

    def remove(self, tier: Tier, annotation: Annotation) -> None:
        start, node = self._around(tier, annotation)
        self._edits.append(Edit(start, node.end, ""))

    def subdivide(self, tier: Tier, old: Sequence[Annotation], values: Sequence[str]) -> None:
        """Some parts of a symbolic subdivision that follow each other become others. The first stays itself."""
        last, host, (start, node) = old[0], old[0].parent, self._around(tier, old[0])
        assert host is not None
        self.set(last, values[0])
        for annotation in old[1:]:
            self.remove(tier, annotation)
        for value in values[1:]:
            last, xml = self._new(host, value, last)
            self._edits.append(Edit(node.end, node.end, self.data[start : node.start].decode() + xml))
        siblings = tier.below[host]
        for following in siblings[siblings.index(old[-1]) + 1 :][:1]:
            self._new_attributes[following]["PREVIOUS_ANNOTATION"] = last.id

    def set(self, annotation: Annotation, value: str) -> None:
        assert annotation.node is not None
        if value != annotation.value:
            self._new_attributes[annotation]["CVE_REF"] = None
            self._edits += [Edit(own.start, own.end, _value(value)) for own in annotation.node.children[:1]]

    def edits(self) -> Iterator[Edit]:
        yield from self._edits
        for annotation, new in self._new_attributes.items():
            assert annotation.node is not None
            start, end, tag = annotation.node.start_tag(self.data)
            for name, value in new.items():
                tag = with_attribute(tag, name, value)
            yield Edit(start, end, tag)
        after_tiers = self._top("TIER")[-1].end
        for tier in self.tiers.values():
            if tier.node and tier.added:
                yield appended(self.data, tier.node.start_tag(self.data), tier.node.closed, tier.added)
            elif tier.node is None and tier.parent:
                attributes: dict[str, str | None] = {
                    "LINGUISTIC_TYPE_REF": tier.type,
                    "PARENT_REF": tier.parent.id,
                    "PARTICIPANT": tier.speaker,
                    "TIER_ID": tier.id,
                }
                yield Edit(
                    after_tiers,
                    after_tiers,
                    "\n    " + element("TIER", attributes, [*(f"\n        {one}" for one in tier.added), "\n    "]),
                )
        for name in self._new_types:
            attributes = {
                "CONSTRAINTS": self.types[name],
                "GRAPHIC_REFERENCES": "false",
                "LINGUISTIC_TYPE_ID": name,
                "TIME_ALIGNABLE": "false",
            }
            yield Edit(after_tiers, after_tiers, "\n    " + element("LINGUISTIC_TYPE", attributes))
        at = next((node.start for node in self.root.children if node.name in _AFTER_TYPES), self.root.closed)
        declared = {node.get("STEREOTYPE") for node in self._top("CONSTRAINT")}
        for constraint in sorted({self.types[name] for name in self._new_types} - declared):
            yield Edit(
                at,
                at,
                element("CONSTRAINT", {"DESCRIPTION": constraint.replace("_", " "), "STEREOTYPE": constraint}) + "\n",
            )
        for node in (node for header in self._top("HEADER") for node in header.all("PROPERTY")):
            if node.get("NAME") == "lastUsedAnnotationId" and node.text.isdecimal() and self._has_new_ids:
                yield Edit(node.opened, node.closed, str(max(self._last_id, int(node.text))))


def _value(text: str) -> str:
    return f"<ANNOTATION_VALUE>{escape(one_line(text), quote=False)}</ANNOTATION_VALUE>"


def _in_order(nodes: list[Node]) -> Iterator[Node]:
    """The parts of a symbolic subdivision each name the one before."""
    ids, following = {node.get("ANNOTATION_ID") for node in nodes}, defaultdict(list)
    for node in nodes:
        following[node.get("PREVIOUS_ANNOTATION") if node.get("PREVIOUS_ANNOTATION") in ids else ""].append(node)
    while following:
        stack = following.pop("" if "" in following else next(iter(following)))[::-1]
        while stack:
            yield (node := stack.pop())
            stack += following.pop(node.get("ANNOTATION_ID"), [])[::-1]
