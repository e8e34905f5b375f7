"""TEI and FoLiA, where a token and a sentence are elements. The text between the tags stays as it is."""

import re
from abc import abstractmethod
from collections.abc import Iterator, Sequence
from html import escape
from itertools import count, pairwise

from tagsetc.common.wording import listing
from tagsetc.corpus.parsing.xml_edits import Edit, element, start_tag_end, with_attribute
from tagsetc.corpus.parsing.xml_tokens import XmlBatch
from tagsetc.corpus.parsing.xml_tree import Node, parse_tree
from tagsetc.corpus.recutting.cutter import Cutter, Recut, pieces

_ID = "xml:id"
_NAME = re.compile(rb"<([^\s/>]+)")
_OPENS = re.compile(rb"(<((?:\w+:)?s)(?:\s[^<>]*)?>)(\s*)\Z")
_CLOSES = re.compile(rb"(\s*)</(?:\w+:)?s>")
# A start tag is no longer than this.
_REACH = 4000


class _Element:
    """A token's, from `start` to `end`. Its `node` is parsed from its own `data`."""

    def __init__(self, file: str, data: bytes, start: int) -> None:
        name, opened = _NAME.findall(data, start, start + _REACH)[0], start_tag_end(data, start) or start
        is_empty = data[opened - 2] == ord("/")
        self.start, self.end = start, opened if is_empty else data.index(b">", data.index(b"</" + name, opened)) + 1
        self.data = data[start : self.end]
        self.node = parse_tree(file, self.data).children[0]

    @property
    def start_tag(self) -> str:
        return self.data[: self.node.opened].decode()

    def with_text(self, start_tag: str, holder: Node, text: str) -> str:
        """With another start tag, and another text in `holder`."""
        before, after = self.data[self.node.opened : holder.opened], self.data[holder.closed :]
        return start_tag + before.decode() + escape(text, quote=False) + after.decode()


class _ElementCutter(Cutter[XmlBatch]):
    # The attribute that says that no space follows a token.
    glue: str

    def _element(self, row: int) -> _Element:
        return _Element(self.batch.file, self.data, self.batch.tokens[row].offset)

    def _is_referred_to(self, node: Node) -> bool:
        pattern = rb"""["'#\s]%s["'\s]""" % re.escape(node.get(_ID).encode())
        return bool(node.get(_ID)) and len(re.findall(pattern, self.data)) > 1

    def _new_ids(self, node: Node) -> Iterator[str]:
        for new in (f"{node.get(_ID)}_{number}" for number in count(2)):
            if not node.get(_ID) or new.encode() not in self.data:
                yield node.get(_ID) and new

    @abstractmethod
    def _text_holder(self, row: int, node: Node) -> Node:
        """The element with a token's text, if nothing else in the token says what that is."""

    @abstractmethod
    def _written(self, old: Sequence[_Element], words: Sequence[str], holders: Sequence[Node]) -> str: ...

    def recut(self, recuts: Sequence[Recut]) -> Iterator[Edit]:
        for recut in recuts:
            old = list(map(self._element, recut.rows))
            holders = [self._text_holder(row, one.node) for row, one in zip(recut.rows, old, strict=True)]
            for at, (row, one) in enumerate(zip(recut.rows, old, strict=True)):
                if self._is_referred_to(one.node):
                    raise self.refusal(row, "other annotation refers to this token")
                if at and self.data[old[at - 1].end : one.start].strip():
                    raise self.refusal(row, "markup stands between these tokens")
                if at:
                    names = [*one.node.attributes, *(own.name for own in one.node.children if own is not holders[at])]
                    self.require_nothing_lost(row, (name for name in names if name not in (_ID, self.glue)))
            yield Edit(old[0].start, old[-1].end, self._written(old, recut.words, holders))

    def _edges(self, row: int) -> tuple[re.Match[bytes], re.Match[bytes]]:
        """The start tag and the end tag of a token's sentence, if that has nothing before or after its tokens."""
        starts = self.batch.starts
        at = int(starts.searchsorted(row, "right"))
        start, last = self._element(starts[at - 1]).start, starts[at] if at < len(starts) else len(self.batch)
        opens = _OPENS.search(self.data, max(0, start - _REACH), start)
        closes = _CLOSES.match(self.data, self._element(last - 1).end)
        if not (opens and closes):
            raise self.refusal(row, "its sentence is not an <s> that starts and ends with a token, and has no more")
        return opens, closes

    def _sentence(self, row: int, opens: re.Match[bytes]) -> Node:
        node = parse_tree(self.batch.file, opens[1] + b"</%s>" % opens[2]).children[0]
        if self._is_referred_to(node):
            raise self.refusal(row, "other annotation refers to this sentence")
        return node

    def split_before(self, row: int) -> list[Edit]:
        opens, closes = self._edges(row)
        node, end = self._sentence(row, opens), self._element(row - 1).end
        before = self.data[opens.end() : end]
        if before.count(b"<") != 2 * before.count(b"</") + before.count(b"/>"):
            raise self.refusal(row, "an element goes on across this place")
        start_tag = element(opens[2].decode(), {_ID: next(self._new_ids(node))}).replace("/>", ">")
        return [Edit(end, end, f"{closes[0].decode()}{closes[1].decode()}{start_tag}")]

    def join_after(self, row: int) -> list[Edit]:
        (first, closes), (opens, _) = self._edges(row), self._edges(row + 1)
        self._sentence(row, first)
        lost = self._sentence(row, opens).attributes.keys() - {_ID}
        gap = self.data[closes.end() : opens.start()]
        if lost or gap.strip():
            raise self.refusal(row, "what stands between these sentences, or on the second, would be lost")
        return [Edit(closes.start(), opens.end(), (opens[3] or closes[1] or gap).decode())]


class TeiCutter(_ElementCutter):
    glue = "join"

    def _text_holder(self, row: int, node: Node) -> Node:
        if node.children or node.attributes.keys() & {"norm", "orig", "reg", "part", "next", "prev"}:
            raise self.refusal(row, "it has markup, parts or another spelling")
        return node

    def _written(self, old: Sequence[_Element], words: Sequence[str], holders: Sequence[Node]) -> str:
        gaps = [b"", *(self.data[one.end : other.start] for one, other in pairwise(old))]
        text = "".join(gap.decode() + holder.text for gap, holder in zip(gaps, holders, strict=True))
        first, ids, parts, written = old[0], self._new_ids(old[0].node), list(pieces(text, words)), ""
        uses_join = b" join=" in self.data
        for at, (word, gap) in enumerate(parts):
            is_right = old[-1].node.get("join") in ("right", "both") if at == len(parts) - 1 else uses_join and not gap
            is_left = not at and first.node.get("join") in ("left", "both")
            join = {(True, True): "both", (True, False): "left", (False, True): "right"}.get((is_left, is_right))
            if at:
                name = first.node.prefix + ("w" if any(map(str.isalnum, word)) else "pc")
                written += element(name, {_ID: next(ids), "join": join}, [escape(word, quote=False)]) + gap
            else:
                start_tag = with_attribute(first.start_tag, "join", join)
                written += text[: text.index(word)] + first.with_text(start_tag, first.node, word) + gap
        return written + text[len(text.rstrip()) :]


class FoliaCutter(_ElementCutter):
    glue = "space"

    def _text_holder(self, row: int, node: Node) -> Node:
        texts = [child for child in node.children if child.name not in ("pos", "lemma")]
        if others := [f"<{child.name}>" for child in texts if child.name != "t"]:
            raise self.refusal(row, f"its {listing(others)} would not fit the new words")
        if len(texts) != 1 or texts[0].children or texts[0].attributes:
            raise self.refusal(row, "it has several texts, or one with markup or an offset")
        return texts[0]

    def _written(self, old: Sequence[_Element], words: Sequence[str], holders: Sequence[Node]) -> str:
        spaces = ["" if one.node.get("space") == "no" else " " for one in old]
        text = "".join(holder.text + space for holder, space in zip(holders, spaces, strict=True))
        first, ids, parts, written = old[0], self._new_ids(old[0].node), list(pieces(text, words)), []
        for at, (word, gap) in enumerate(parts):
            space = old[-1].node.get("space") if at == len(parts) - 1 else "" if gap else "no"
            if at:
                holder = element(first.node.prefix + "t", {}, [escape(word, quote=False)])
                written.append(element(first.node.prefix + "w", {_ID: next(ids), "space": space}, [holder]))
            else:
                written.append(
                    first.with_text(with_attribute(first.start_tag, "space", space or None), holders[0], word)
                )
        before = self.data[max(0, first.start - _REACH) : first.start]
        return before[len(before.rstrip()) :].decode().join(written)
