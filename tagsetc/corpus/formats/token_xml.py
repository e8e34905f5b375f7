"""XML with an element for each token, whose attributes are its fields. A kind of it is a few lines of data."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from xml.parsers.expat import XMLParserType

from tagsetc.corpus.fields import Fields
from tagsetc.corpus.format import Head
from tagsetc.corpus.parsing.headers import titled
from tagsetc.corpus.parsing.xml_edits import attribute_names
from tagsetc.corpus.parsing.xml_tokens import AttributeBatch, Attributes, Collector, Token, XmlFormat
from tagsetc.errors import ReadError

# The field with an element's own text.
_TEXT = "text"
_SENTENCES = frozenset(["s", "sentence", "sent", "u", "utterance"])


@dataclass(kw_only=True)
class _TokenBatch(AttributeBatch):
    id_attribute = "id"

    def beyond_tokens(self) -> list[str]:
        return ["the elements around the tokens"]


class _Tokens(Collector):
    """Outside a sentence's element, a sentence is the tokens with one parent. `depth` counts the open elements,
    and `token_depth` is that of the last token."""

    batch = _TokenBatch

    def __init__(self, parser: XMLParserType, elements: Sequence[str], fields: Fields, virtual: str = "") -> None:
        super().__init__(parser)
        self.elements, self.fields, self.virtual = elements, fields, virtual
        self.open: list[tuple[Token, list[str]]] = []
        self.depth = self.token_depth = 0
        parser.EndElementHandler, parser.CharacterDataHandler = self.end, self.characters

    def start(self, name: str, attributes: Attributes) -> None:
        self.depth += 1
        if name in self.elements or name.rpartition(":")[2] in self.elements:
            self.tokens.append(token := self.token(attributes))
            self.open.append((token, []))
            self.token_depth = self.depth
            if self.virtual in attributes:
                self.make_virtual([token])
        elif name.rpartition(":")[2].lower() in _SENTENCES:
            self.start_unit(
                attributes.get("id") or attributes.get("xml:id") or attributes.get("n", ""), is_sentence=True
            )

    def characters(self, text: str) -> None:
        if self.open:
            self.open[-1][1].append(text)

    def end(self, name: str) -> None:
        self.depth -= 1
        if name in self.elements or name.rpartition(":")[2] in self.elements:
            token, pieces = self.open.pop()
            if text := " ".join("".join(pieces).split()):
                token.values.setdefault(_TEXT, text)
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


class AnyXml(XmlFormat):
    """The user names the elements. Their usual attributes say what they are, as a table's titles do."""

    name = "xml"

    def recognises(self, head: Head) -> bool:
        return bool(head.elements)

    def collect(self, parser: XMLParserType, head: Head) -> Collector:
        if not head.elements:
            raise ReadError(head.file, 0, "name the element of a token with --element")
        names = attribute_names(head.markup, head.elements)
        word, lemma = (next(iter(titled(names, kind)), usual) for kind, usual in (("word", _TEXT), ("lemma", "lemma")))
        tags = [(name,) for name in titled(names, "tag")]
        fields = Fields(tuple(dict.fromkeys([word, lemma, *names, _TEXT])), word, lemma, tuple(tags[:1]))
        return _Tokens(parser, head.elements, fields if tags else replace(fields, tags=(("pos",),)))
