"""TEI without `w`. Its rows are the passages of the body, whose words are wrapped where they stand."""

import re
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from html import unescape
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from tagsetc.common import progress
from tagsetc.common.wording import listing
from tagsetc.corpus.batch import Batch
from tagsetc.corpus.columns import intern
from tagsetc.corpus.edits import Change, Handle, Patch, Splicer
from tagsetc.corpus.fields import UNTAGGED, Fields
from tagsetc.corpus.formats.tei_elements import ALTERNATIONS, BLOCKS, LINE_BREAKS, NOT_IN_WORD, READINGS, WITHIN_WORDS
from tagsetc.corpus.parsing.listed import ListedBatch
from tagsetc.corpus.parsing.xml_edits import Edit, element, patch_of
from tagsetc.corpus.parsing.xml_tree import Node, parse_tree
from tagsetc.corpus.passages import CutBatch

_FIELDS = Fields(("text", "lemma", "pos", "msd"), "text", "lemma", (("pos",),), (("pos", "msd"),))
_PASSAGES = BLOCKS | {
    *"s lg sp row list table opener closer dateline salute signed byline trailer label argument epigraph".split(),  # noqa: SIM905
    *(f"div{depth}" for depth in range(8)),
}
_LEFT_ALONE = NOT_IN_WORD | {"formula", "index", "gap", "code", "egXML", "binaryObject", "incident", "vocal", "kinesic"}
_PIECE = re.compile(rb"<!--.*?-->|<\?.*?\?>|<!\[CDATA\[.*?\]\]>|&[^;]+;|[^<&]+", re.DOTALL)
_ENTITY = re.compile(rb"""<!ENTITY\s+(\S+)\s+(["'])(.*?)\2""")
_HYPHENS = "-‐¬⸗\u00ad"


class _Inline(NamedTuple):
    """An element that has the characters from `first` up to `last` of its passage."""

    node: Node
    first: int
    last: int


@dataclass
class _Passage:
    """Character `i` is the bytes from `starts[i]` to `ends[i]`. `edges` has the elements that start or end there."""

    line: int
    characters: list[str] = field(default_factory=list)
    starts: list[int] = field(default_factory=list)
    ends: list[int] = field(default_factory=list)
    edges: dict[int, list[_Inline]] = field(default_factory=lambda: defaultdict(list))

    def add(self, text: str, starts: Sequence[int], ends: Sequence[int]) -> None:
        self.characters += text
        self.starts += starts
        self.ends += ends

    def drop_last(self) -> None:
        for own in (self.characters, self.starts, self.ends):
            own.pop()

    def spans(self, first: int, last: int) -> list[tuple[int, int]]:
        """The bytes of a word, in as many parts as it takes for each to be well-formed."""
        crossed = [one for at in range(first + 1, last) for one in self.edges.get(at, ())]
        cuts = {first, last}
        while True:
            split = [
                one for one in crossed
                if one.node.name not in WITHIN_WORDS or one.first < first or one.last > last
                or any(one.first < cut < one.last for cut in cuts)
            ]  # fmt: skip
            if not (new := {at for one in split for at in one[1:] if first < at < last} - cuts):
                break
            cuts |= new
        spans = []
        for start, end in pairwise(sorted(cuts)):
            held = [one.node for one in crossed if start < one.first < end or start < one.last < end]
            spans.append(
                (
                    min([self.starts[start], *(one.start for one in held)]),
                    max([self.ends[end - 1], *(one.end for one in held)]),
                )
            )
        return spans


class _Reader:
    """After a line break in a word, `is_joining` until the word goes on."""

    def __init__(self, data: bytes) -> None:
        self.data, self.passages, self.is_joining = data, [_Passage(1)], False
        self.entities = {b"&%s;" % match[1]: match[3] for match in _ENTITY.finditer(data)}

    def read(self, node: Node) -> None:
        if node.name in LINE_BREAKS:
            return self._line_break(node)
        if node.name in _LEFT_ALONE:
            return None
        if node.name in _PASSAGES:
            self.passages.append(_Passage(node.line))
        passage, first = self.passages[-1], len(self.passages[-1].characters)
        self._content(node)
        if node.name in _PASSAGES:
            self.passages.append(_Passage(node.line + self.data.count(b"\n", node.start, node.end)))
        elif passage is not self.passages[-1]:
            passage.edges[first].append(_Inline(node, first, len(self.data)))
            last = len(self.passages[-1].characters)
            self.passages[-1].edges[last].append(_Inline(node, -1, last))
        elif first < (last := len(passage.characters)):
            for at in (first, last):
                passage.edges[at].append(_Inline(node, first, last))
        return None

    def _content(self, node: Node) -> None:
        if node.name in ALTERNATIONS:
            ranks = {name: rank for rank, name in enumerate(READINGS)}
            for child in sorted(node.children, key=lambda child: ranks.get(child.name, len(ranks)))[:1]:
                self.read(child)
            return
        at = node.opened
        for child in node.children:
            self._text(at, child.start)
            self.read(child)
            at = child.end
        self._text(at, node.closed)

    def _line_break(self, node: Node) -> None:
        passage = self.passages[-1]
        filled = next((at for at in range(len(passage.characters), 0, -1) if passage.characters[at - 1].strip()), 0)
        is_hyphenated = (
            filled > 1 and passage.characters[filled - 1] in _HYPHENS and passage.characters[filled - 2].isalpha()
        )
        goes_on = (
            re.sub(rb"<[^>]*>|\s", b"", self.data[node.end : node.end + 300])[:4].decode(errors="ignore")[:1].islower()
        )
        is_within = node.get("break") == "no" or (node.get("break") != "yes" and is_hyphenated and goes_on)
        if is_within and not any(at in passage.edges for at in range(filled, len(passage.characters) + 1)[1:]):
            while len(passage.characters) > filled - (is_hyphenated and goes_on and filled not in passage.edges):
                passage.drop_last()
            self.is_joining = True
        elif not self.is_joining:
            passage.add(" ", [node.start], [node.end])

    def _text(self, start: int, end: int) -> None:
        for match in _PIECE.finditer(self.data, start, end):
            piece, at = match[0], match.start()
            if piece.startswith(b"<"):
                text = " " if piece.startswith(b"<![") else ""
            else:
                text = unescape(self.entities.get(piece, piece).decode()) if piece.startswith(b"&") else piece.decode()
            if piece.startswith((b"<", b"&")):
                edges = [at] * len(text), [match.end()] * len(text)
            else:
                sizes = np.flatnonzero(np.frombuffer(piece + b" ", np.uint8) & 0xC0 != 0x80) + at
                edges = sizes[:-1].tolist(), sizes[1:].tolist()
            skipped = len(text) - len(text.lstrip()) if self.is_joining else 0
            self.is_joining &= skipped == len(text)
            self.passages[-1].add(text[skipped:], edges[0][skipped:], edges[1][skipped:])


@dataclass(kw_only=True)
class _EditionBatch(ListedBatch):
    texts: Sequence[_Passage]
    prefix: str

    holds_passages = takes_tokens = True

    def beyond_tokens(self) -> list[str]:
        return ["the markup, the header and the notes"]

    def handle_for(self, tokens: Batch) -> Handle:
        assert isinstance(tokens, CutBatch)
        return Splicer(self.data, len(self.data), lambda changes: self._patches(tokens, changes))

    def _patches(self, tokens: CutBatch, changes: Sequence[Change]) -> list[Patch]:
        return [patch_of(list(self._wrappings(tokens, tokens.texts_by_field(changes))))]

    def _wrappings(self, tokens: CutBatch, texts: Mapping[str, Mapping[int, str]]) -> Iterator[Edit]:
        places = zip(
            tokens.words.tolist(), tokens.rows.tolist(), *(own.tolist() for own in tokens.cuts[:2]), strict=True
        )
        done = 0
        for token, (word, row, first, last) in enumerate(places):
            name = self.prefix + ("w" if any(map(str.isalnum, word)) else "pc")
            attributes: dict[str, str | None] = {
                key: own[token] for key, own in texts.items() if own.get(token, "") not in UNTAGGED
            }
            spans = self.texts[row].spans(first, last)
            parts = ["I", *"M" * (len(spans) - 2), "F"] if spans[1:] else [""]
            # Several words in one entity can only be wrapped together.
            for (start, end), part in zip(spans, parts, strict=True) if spans[0][0] >= done else ():
                yield Edit(start, start, element(name, {**attributes, "part": part})[:-2] + ">")
                yield Edit(done := end, end, f"</{name}>")


def read_edition(file: str, data: bytes) -> Batch:
    reader, tree = _Reader(data), parse_tree(file, data)
    bodies = list(tree.all("body"))
    if others := [name for name in ("front", "back") if any(tree.all(name))]:
        progress.notify(f"Of {file}, only the body is read, and not the {listing(others, 'and')} matter.")
    for body in bodies:
        reader.read(body)
    passages = [one for one in reader.passages if any(map(str.strip, one.characters))]
    return _EditionBatch(
        file, _FIELDS, 1, np.array([one.line for one in passages], np.int64), np.arange(len(passages)),
        data=data, columns={"text": intern("".join(one.characters) for one in passages)},
        texts=passages, prefix=bodies[0].prefix if bodies else "",
    )  # fmt: skip
