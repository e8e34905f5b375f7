"""The XML formats. They stream through expat, which gives exact lines and byte offsets and never loads anything."""

import re
from abc import ABC, abstractmethod
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from html.entities import name2codepoint
from itertools import chain, groupby, pairwise
from operator import attrgetter
from typing import Any, ClassVar, NamedTuple
from xml.parsers import expat

import numpy as np

from tagsetc.common import limits
from tagsetc.common.errors import ReadError, TagsetcError
from tagsetc.corpus.batch import Batch
from tagsetc.corpus.columns import Column, Indices, intern
from tagsetc.corpus.edits import Change, Handle, Patch, Repeats, Splicer
from tagsetc.corpus.fields import Fields
from tagsetc.corpus.format import Format, Head, Part
from tagsetc.corpus.parsing.streams import codec_of
from tagsetc.corpus.parsing.xml_edits import Edit, patch_of, start_tag_end, with_attribute

# A key that starts with a space is no attribute, but something that the format noted.
Attributes = dict[str, Any]
VIRTUAL = " virtual"

_REFERENCE = re.compile(rb"&([^#;\s&<>\"']{1,60});")
_DECLARED_ENCODING = re.compile(rb"""<\?xml[^>]*encoding=["']([\w.-]+)""")
_LATIN_1 = {name: code for name, code in name2codepoint.items() if 160 <= code < 256}


class Entities:
    """Keeps expat from loading an entity, and from dropping one that it does not know."""

    def __init__(self, file: str, parser: expat.XMLParserType) -> None:
        self.file, self.parser = file, parser
        self.known = {"amp", "lt", "gt", "quot", "apos"}
        self.doctype = ""
        parser.SetParamEntityParsing(expat.XML_PARAM_ENTITY_PARSING_ALWAYS)
        parser.StartDoctypeDeclHandler = self._start_doctype
        parser.EntityDeclHandler = self._declare
        parser.ExternalEntityRefHandler = self._external

    def _start_doctype(self, name: str, *_: object) -> None:
        self.doctype = name

    def _declare(self, name: str, *_: object) -> None:
        self.known.add(name)

    def _external(self, context: str | None, _base: str | None, system_id: str | None, _public_id: str | None) -> int:
        if context is not None:
            reason = f"the file refers to the external entity '{system_id}', which is never loaded"
            raise ReadError(self.file, self.parser.CurrentLineNumber, reason)
        if self.doctype == "ptext":
            # CGN's DTD gives the accented letters of Latin-1 their standard names.
            declarations = "".join(f'<!ENTITY {name} "&#{code};">' for name, code in _LATIN_1.items())
            self.parser.ExternalEntityParserCreate(None).Parse(declarations, True)
        return 1

    def check(self, data: bytes, first_line: int) -> None:
        """Without a DTD an unknown entity is an error anyway; with one, expat would leave it out."""
        for match in _REFERENCE.finditer(data) if self.doctype else ():
            if (name := match[1].decode(errors="replace")) not in self.known:
                reason = (
                    f"the entity &{name}; is not declared in the file, and a DTD is never loaded; "
                    "write the character itself"
                )
                raise ReadError(self.file, first_line + data.count(b"\n", 0, match.start()), reason)


@dataclass(slots=True, eq=False)
class Sentence:
    """Its tokens share it, since a file may give its id and its syntax only after them."""

    id: str
    links: list[Attributes]


class Token(NamedTuple):
    """`offset` is that of the element in the file."""

    values: Attributes
    line: int
    offset: int
    sentence: Sentence


class Rewrite(NamedTuple):
    """One change to one token."""

    field: str
    text: str
    old: str
    repeats: Repeats | None
    is_repair: bool


new_token = tuple.__new__


@dataclass(kw_only=True)
class XmlBatch(Batch):
    """`data` is the file from `offset` on."""

    data: bytes
    offset: int
    tokens: list[Token]

    id_attribute: ClassVar[str] = "xml:id"

    def tokens_at(self, rows: Indices | None) -> list[Token]:
        return self.tokens if rows is None else [self.tokens[row] for row in rows.tolist()]

    def _column(self, name: str, rows: Indices | None) -> Column[str]:
        if name in ("HEAD", "DEPREL"):
            self._attach()
        return intern([token[0].get(name, "") for token in self.tokens_at(rows)])

    def sentence_ids(self, first_rows: Indices) -> list[str]:
        return [token.sentence.id for token in self.tokens_at(first_rows)]

    def token_ids(self, rows: Indices) -> list[str]:
        return self.column(self.id_attribute, rows).tolist()

    def dependency(self, link: Attributes) -> tuple[str, str, str]:
        """The id of a link's dependent, that of its head, and their relation."""
        return link.get("dep", ""), link.get("hd", ""), link.get("class", "")

    def _attach(self) -> None:
        """Gives the tokens their syntax as CoNLL-U has it. A head that depends on no token is the root."""
        for sentence, tokens in groupby(self.tokens, attrgetter("sentence")):
            links = {dependent: link for dependent, *link in map(self.dependency, reversed(sentence.links))}
            links = {head: ["", "root"] for head, _ in links.values()} | links
            words = [token.values for token in tokens if VIRTUAL not in token.values] if links else []
            numbers = {word["xml:id"]: str(number) for number, word in enumerate(words, 1) if "xml:id" in word}
            for word in (word for word in words if word.get("xml:id") in links):
                head, word["DEPREL"] = links[word["xml:id"]]
                word["HEAD"] = numbers.get(head, "0")
            sentence.links.clear()

    def filled_fields(self) -> Sequence[str]:
        self._attach()
        names = dict.fromkeys(chain.from_iterable(token.values for token in self.tokens))
        return [name for name in names if not name.startswith(" ")]

    def start_tag(self, offset: int, line: int) -> Edit:
        """The start tag at an offset in the file, as the edit that leaves it as it is."""
        start = offset - self.offset
        if (end := start_tag_end(self.data, start)) is None:
            raise ReadError(self.file, line, "this token comes from an entity, so it cannot be rewritten")
        return Edit(start, end, self.data[start:end].decode())

    @abstractmethod
    def token_edits(self, token: Token, rewrites: Sequence[Rewrite]) -> Iterable[Edit]: ...

    def other_edits(self, changes: Sequence[Change], made: Sequence[Edit]) -> Iterable[Edit]:
        """What the changes need outside the tokens, and outside the edits that are `made`."""
        return ()

    @property
    def handle(self) -> Handle:
        return Splicer(self.data, len(self.data), self._patches)

    def _patches(self, changes: Sequence[Change]) -> list[Patch]:
        rewrites: dict[int, list[Rewrite]] = {}
        for change in changes:
            if change.was_free:
                self.require_free(change)
            olds = change.old.tolist() if change.old else [""] * len(change.rows)
            for row, text, old in zip(change.rows.tolist(), change.texts.tolist(), olds, strict=True):
                rewrites.setdefault(row, []).append(Rewrite(change.field, text, old, change.repeats, change.is_repair))
        edits = [edit for row, own in rewrites.items() for edit in self.token_edits(self.tokens[row], own)]
        edits += self.other_edits(changes, edits)
        return [patch_of(edits)]


@dataclass(kw_only=True)
class AttributeBatch(XmlBatch):
    """Each field is an attribute of the token's element, and nothing repeats it."""

    def token_edits(self, token: Token, rewrites: Sequence[Rewrite]) -> Iterable[Edit]:
        start, end, text = self.start_tag(token.offset, token.line)
        for rewrite in rewrites:
            text = with_attribute(text, rewrite.field, rewrite.text)
        return [Edit(start, end, text)]


class Collector(ABC):
    """Collects the tokens of one file while expat reads it. `n_sentences` are open, one within the other."""

    batch: ClassVar[type[XmlBatch]]
    fields: Fields

    def __init__(self, parser: expat.XMLParserType) -> None:
        self.parser = parser
        self.tokens: list[Token] = []
        self.sentence = Sentence("", [])
        self.n_sentences = 0
        self.has_virtual = False
        parser.StartElementHandler = self.start

    @abstractmethod
    def start(self, name: str, attributes: Attributes) -> None: ...

    def token(self, values: Attributes) -> Token:
        parser = self.parser
        return new_token(Token, (values, parser.CurrentLineNumber, parser.CurrentByteIndex, self.sentence))

    def start_unit(self, id_: str, *, is_sentence: bool) -> None:
        """A sentence, or a block such as a paragraph. Within a sentence, neither starts a new one."""
        if not self.n_sentences:
            self.sentence = Sentence(id_, [])
        self.n_sentences += is_sentence

    def end_unit(self, *, is_sentence: bool) -> None:
        self.n_sentences -= is_sentence
        if not self.n_sentences:
            self.sentence = Sentence("", [])

    def make_virtual(self, tokens: Iterable[Token]) -> None:
        self.has_virtual = True
        for token in tokens:
            token.values[VIRTUAL] = True

    def finished(self, *, is_last: bool) -> tuple[list[Token], list[int], int]:
        """Hands over the whole sentences so far: their tokens, their first rows, and the offset of what follows."""
        tokens = self.tokens
        starts = [0]
        if tokens and tokens[0].sentence is not tokens[-1].sentence:
            starts += (row for row, (one, other) in enumerate(pairwise(tokens), 1) if one[3] is not other[3])
        if is_last:
            self.tokens = []
            return tokens, starts if tokens else [], 0
        n_done = starts.pop() if len(tokens) - starts[-1] < limits.SENTENCE_TOKENS else len(tokens) - 1
        self.tokens = tokens[n_done:]
        return tokens[:n_done], starts, self.tokens[0].offset if n_done else 0

    def details(self, end: int) -> dict[str, Any]:
        """What else the batch that ends at the offset `end` needs to know."""
        return {}


class XmlFormat(Format):
    collector: ClassVar[type[Collector]]
    usual_suffixes: ClassVar[tuple[str, ...]] = (".xml",)
    encoding_errors = "xmlcharrefreplace"

    def encoding(self, head: Head) -> str:
        if b"\0" in head.data[:4]:
            return "utf-16-be" if head.data.startswith((b"\xfe", b"\0")) else "utf-16-le"
        name = declared[1].decode() if (declared := _DECLARED_ENCODING.match(head.data)) else ""
        try:
            return name and codec_of(name).name
        except TagsetcError as error:
            raise ReadError(head.file, 1, str(error)) from None

    def collect(self, parser: expat.XMLParserType, head: Head) -> Collector:
        return self.collector(parser)

    def read(self, head: Head, blocks: Iterable[bytes]) -> Iterator[Part]:
        file, parser = head.file, expat.ParserCreate("utf-8", intern=None)
        parser.buffer_text = True
        entities, collector = Entities(file, parser), self.collect(parser, head)
        data, offset, line = b"", 0, 1
        for block, following in pairwise(chain(filter(None, blocks), [b""])):
            try:
                parser.Parse(block, not following)
            except expat.ExpatError as error:
                raise ill_formed(file, error) from None
            data += block
            tokens, starts, end = collector.finished(is_last=not following)
            if following and not tokens:
                if len(data) > limits.WHOLE_FILE_BYTES:
                    raise ReadError(
                        file, line, f"no sentence ends within the limit of {limits.WHOLE_FILE_BYTES:,} bytes"
                    )
                continue
            cut = _line_start(data, end - offset) if following else len(data)
            entities.check(data[:cut], line)
            lines = np.array([token[1] for token in tokens], np.int64)
            is_virtual = np.array([VIRTUAL in token[0] for token in tokens], bool) if collector.has_virtual else None
            batch = collector.batch(
                file, collector.fields, line, lines, np.array(starts, np.int64), is_virtual,
                data=data[:cut], offset=offset, tokens=tokens, **collector.details(offset + cut),
            )  # fmt: skip
            if following:
                data, offset, line = data[cut:], offset + cut, line + data.count(b"\n", 0, cut)
            else:
                # The parser and its handlers refer to each other, so each file's would wait for the garbage collector.
                del entities.parser, collector.parser
            yield Part(batch, cut)


def _line_start(data: bytes, at: int) -> int:
    start = data.rfind(b"\n", 0, at) + 1
    return at if data[start:at].strip() else start


def ill_formed(file: str, error: expat.ExpatError) -> ReadError:
    reason = expat.ErrorString(error.code)
    if "invalid token" in reason:
        reason += "; if the file is not in the encoding that it declares, name it with --encoding"
    return ReadError(file, error.lineno, f"the XML is broken here: {reason}")
