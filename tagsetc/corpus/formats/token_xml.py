"""XML with an element for each token, whose attributes are its fields. A kind of it is a few lines of data."""

import re
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from xml.parsers.expat import XMLParserType

from tagsetc.common.errors import ReadError
from tagsetc.common.wording import listing
from tagsetc.corpus.fields import Fields
from tagsetc.corpus.format import Head, Part
from tagsetc.corpus.formats.tei_elements import WITHIN_WORDS
from tagsetc.corpus.parsing.headers import titled
from tagsetc.corpus.parsing.xml_edits import Edit, attribute_names
from tagsetc.corpus.parsing.xml_tokens import AttributeBatch, Attributes, Collector, Rewrite, Token, XmlFormat

# The field with an element's own text.
_TEXT = "text"
_SENTENCES = frozenset(["s", "sentence", "sent", "u", "utterance"])


_SENTENCE_NUMBERS = ("sent", "sent_id", "sentence")
_CHILDREN = " children"
_ELEMENT = re.compile(rb"<([^\W\d][\w:.-]*)")


def _is_field(name: str, text_before: Sequence[str]) -> bool:
    """Markup within a word has one of TEI's names, or stands after its first letters."""
    return not "".join(text_before).strip() and name.rpartition(":")[2] not in WITHIN_WORDS | {"del", "i", "b", "u"}


@dataclass(kw_only=True)
class _TokenBatch(AttributeBatch):
    id_attribute = "id"

    def beyond_tokens(self) -> list[str]:
        return ["the elements around the tokens"]

    def token_edits(self, token: Token, rewrites: Sequence[Rewrite]) -> Iterable[Edit]:
        if _CHILDREN in token.values and any(one.field in token.values[_CHILDREN] for one in rewrites):
            reason = "this token's fields are elements, which are not rewritten; choose another format with --to"
            raise ReadError(self.file, token.line, reason)
        return super().token_edits(token, rewrites)


class _Tokens(Collector):
    """Outside a sentence's element, a sentence is the tokens with one parent. `depth` counts the open elements,
    and `token_depth` is that of the last token.

    An element within a token, such as CoreNLP's `lemma`, is a field and no part of its text, unless it is markup.
    """

    batch = _TokenBatch

    def __init__(self, parser: XMLParserType, elements: Sequence[str], fields: Fields, virtual: str = "") -> None:
        super().__init__(parser)
        self.elements, self.fields, self.virtual = elements, fields, virtual
        self.open: list[tuple[Token, list[str]]] = []
        self.depth = self.token_depth = 0
        self.child: tuple[str, list[str]] | None = None
        self.number = ""
        parser.EndElementHandler, parser.CharacterDataHandler = self.end, self.characters

    def start(self, name: str, attributes: Attributes) -> None:
        self.depth += 1
        if name in self.elements or name.rpartition(":")[2] in self.elements:
            self._follow_number(next((attributes[key] for key in _SENTENCE_NUMBERS if key in attributes), ""))
            self.tokens.append(token := self.token(attributes))
            self.open.append((token, []))
            self.token_depth = self.depth
            if self.virtual in attributes:
                self.make_virtual([token])
        elif self.open and not self.child and self.depth == self.token_depth + 1 and _is_field(name, self.open[-1][1]):
            self.child = name, []
        elif name.rpartition(":")[2].lower() in _SENTENCES:
            self.start_unit(
                attributes.get("id") or attributes.get("xml:id") or attributes.get("n", ""), is_sentence=True
            )

    def characters(self, text: str) -> None:
        if self.open:
            (self.child or self.open[-1])[1].append(text)

    def _follow_number(self, number: str) -> None:
        """NAF's tokens say which sentence they are in."""
        if number != self.number:
            self.number = number
            self.start_unit(number, is_sentence=False)

    def _end_token(self) -> None:
        token, pieces = self.open.pop()
        if text := " ".join("".join(pieces).split()):
            token.values.setdefault(_TEXT, text)
        # TEITOK gives a form only where that is not the text. A token without either is an empty node.
        if not token.values.setdefault(self.fields.word, text):
            self.make_virtual([token])

    def end(self, name: str) -> None:
        self.depth -= 1
        if name in self.elements or name.rpartition(":")[2] in self.elements:
            self._end_token()
        elif self.child and self.depth == self.token_depth:
            (field, pieces), self.child = self.child, None
            values = self.open[-1][0].values
            values.setdefault(field, "".join(pieces).strip())
            values.setdefault(_CHILDREN, []).append(field)
        elif name.rpartition(":")[2].lower() in _SENTENCES:
            self.end_unit(is_sentence=True)
        elif self.depth < self.token_depth - 1 and not self.open:
            self.token_depth = 0
            self.end_unit(is_sentence=False)

    def finished(self, *, is_last: bool) -> tuple[list[Token], list[int], int]:
        return ([], [], 0) if self.open and not is_last else super().finished(is_last=is_last)


class _Known(XmlFormat):
    """A file is of this kind if it has all the `marks` near its start. A token with the attribute `virtual` is no
    part of the text."""

    elements: tuple[str, ...]
    fields: Fields
    marks: tuple[tuple[bytes, ...], ...]
    virtual = ""

    def recognises(self, head: Head) -> bool:
        return any(all(mark in head.markup for mark in marks) for marks in self.marks)

    def collect(self, parser: XMLParserType, head: Head) -> Collector:
        return _Tokens(parser, self.elements, self.fields, self.virtual)


class Perseus(_Known):
    name, elements, virtual = "perseus", ("word",), "artificial"
    fields = Fields(("form", "lemma", "postag"), "form", "lemma", (("postag",),))
    marks = ((b"<treebank", b"<word "),)


class Tiger(_Known):
    name, elements = "tiger", ("t",)
    fields = Fields(("word", "lemma", "pos", "morph"), "word", "lemma", (("pos",),))
    marks = ((b"<terminals>",), (b"<corpus", b"<feature "), (b"<corpus", b"<frames"))


class Bnc(_Known):
    name, elements = "bnc", ("w", "c")
    fields = Fields((_TEXT, "hw", "c5", "pos"), _TEXT, "hw", (("c5",),))
    marks = ((b"<bncDoc",),)


def _child_names(head: Head) -> list[str]:
    """Those of the elements with a text in the first token."""
    names = "|".join(map(re.escape, head.elements)).encode()
    first = re.search(rb"(?s)<(%s)(?:\s[^<>]*)?(?<!/)>(.*?)</\1>" % names, head.markup)
    children = re.findall(rb"<([\w.-]+)>[^<]+</", first[2]) if first else ()
    return [name for name in map(bytes.decode, children) if _is_field(name, ())]


class AnyXml(XmlFormat):
    """The user names the elements. Their usual attributes say what they are, as a table's titles do."""

    name = "xml"

    def recognises(self, head: Head) -> bool:
        return bool(head.elements)

    def read(self, head: Head, blocks: Iterable[bytes]) -> Iterator[Part]:
        has_words = False
        for part in super().read(head, blocks):
            has_words |= bool(len(part.parsed().text_rows()))
            yield part
        if not has_words:
            usual = (name.decode() for name, _ in Counter(_ELEMENT.findall(head.markup)).most_common(5))
            reason = f"no element {listing(head.elements, 'or')} has a word; the commonest are {listing(usual)}"
            raise ReadError(head.file, 0, f"{reason}. Name the right --element, or its --word-column")

    def collect(self, parser: XMLParserType, head: Head) -> Collector:
        if not head.elements:
            raise ReadError(head.file, 0, "name the element of a token with --element")
        names = [*attribute_names(head.markup, head.elements), *_child_names(head)]
        word, lemma = (next(iter(titled(names, kind)), usual) for kind, usual in (("word", _TEXT), ("lemma", "lemma")))
        word = head.word_column.lstrip("@") or word
        tags = [(name,) for name in titled(names, "tag")]
        fields = Fields(tuple(dict.fromkeys([word, lemma, *names, _TEXT])), word, lemma, tuple(tags[:1]))
        return _Tokens(parser, head.elements, fields if tags else replace(fields, tags=(("pos",),)))
