"""Streams XML through expat, which gives exact lines and byte offsets and never loads anything."""

import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from html.entities import name2codepoint
from itertools import chain
from xml.parsers import expat

import numpy as np

from tagsetc.corpus.batch import Batch, Change
from tagsetc.corpus.columns import Column, Indices, intern, splice
from tagsetc.corpus.vocabularies import Token, Vocabulary
from tagsetc.errors import ReadError

_REFERENCE = re.compile(rb"&([^#;\s&<>\"']{1,60});")
_DECLARED_ENCODING = re.compile(rb"""<\?xml[^>]*encoding=["']([\w.-]+)""")
_LATIN_1 = {name: code for name, code in name2codepoint.items() if 160 <= code < 256}


class _Entities:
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


def read_markup(file: str, source: Iterable[bytes], kind: type[Vocabulary], *, is_utf8: bool) -> Iterator[Batch]:
    parser = expat.ParserCreate("utf-8" if is_utf8 else None)
    parser.buffer_text = True
    entities, vocabulary = _Entities(file, parser), kind(parser)
    data, offset, line, encoding = b"", 0, 1, "utf-8"
    for block in chain(filter(None, source), [b""]):
        if not data and not offset and not is_utf8:
            declared = _DECLARED_ENCODING.match(block)
            encoding = "utf-16" if b"\0" in block[:4] else declared[1].decode() if declared else encoding
        try:
            parser.Parse(block, not block)
        except (expat.ExpatError, LookupError, ValueError) as error:
            raise _ill_formed(file, parser, error) from None
        data += block
        tokens, starts, cut = (
            vocabulary.finished(is_last=not block) if len(data) > 1 << 17 or not block else ([], [], 0)
        )
        if tokens or not block:
            cut = len(data) if not block else _line_start(data, cut - offset)
            entities.check(data[:cut], line)
            lines = np.array([token.line for token in tokens], np.int64)
            first_rows = np.array(starts, np.int64)
            yield _MarkupBatch(
                file,
                kind.fields,
                data[:cut],
                line,
                lines,
                first_rows,
                vocabulary=kind,
                tokens=tokens,
                offset=offset,
                encoding=encoding,
                is_virtual=kind.virtual(tokens),
            )
            data, offset, line = data[cut:], offset + cut, line + data.count(b"\n", 0, cut) * bool(block)
    # The parser and its handlers refer to each other, so each file's would wait for the garbage collector.
    del entities.parser, vocabulary.parser


def _line_start(data: bytes, at: int) -> int:
    start = data.rfind(b"\n", 0, at) + 1
    return at if data[start:at].strip() else start


def _ill_formed(file: str, parser: expat.XMLParserType, error: Exception) -> ReadError:
    reason = expat.ErrorString(error.code) if isinstance(error, expat.ExpatError) else str(error)
    hint = "; if the file is not in the encoding that it declares, name it with --encoding" * (
        "invalid token" in reason
    )
    return ReadError(file, parser.ErrorLineNumber, f"the XML is broken here: {reason}{hint}")


@dataclass(kw_only=True)
class _MarkupBatch(Batch):
    vocabulary: type[Vocabulary]
    tokens: list[Token]
    offset: int
    encoding: str
    has_numbered_fields = False

    def _column(self, name: str, rows: Indices | None) -> Column[str]:
        tokens = self.tokens if rows is None else [self.tokens[row] for row in rows.tolist()]
        return self.vocabulary.column(tokens, name)

    def repeated(self, name: str, keys: Sequence[str]) -> Column[tuple[str | None, ...]] | None:
        names = self.vocabulary.repeating(keys)
        wanted = (name, *names)
        return intern([tuple(map(token[0].get, wanted)) for token in self.tokens]) if names else None

    def sentence_id(self, first_row: int) -> str:
        return self.tokens[first_row].sentence[0]

    def _rewritten(self, changes: Sequence[Change]) -> bytes:
        if self.encoding.lower().startswith("utf-16"):
            raise ReadError(self.file, 0, "to rewrite XML in UTF-16, give --encoding utf-16")
        spans: dict[int, tuple[int, int]] = {}
        texts: dict[int, str] = {}
        for change in changes:
            for row, new in zip(change.rows.tolist(), change.texts.tolist(), strict=True):
                token = self.tokens[row]
                if row not in spans:
                    if not (span := self.vocabulary.extent(self.data, token, self.offset)):
                        raise ReadError(
                            self.file,
                            token.line,
                            "this token comes from an entity, so it cannot be rewritten",
                        )
                    spans[row], texts[row] = span, self.data[span[0] : span[1]].decode(self.encoding)
                texts[row] = self.vocabulary.edited(texts[row], token, change.field, new, change.repeats)
        starts, ends = np.array(list(spans.values()), np.int64).T
        return splice(
            self.data,
            starts,
            ends,
            intern(text.encode(self.encoding, "xmlcharrefreplace") for text in texts.values()),
        )
