"""The formats that are known, and not read. Each is refused by its name, with what to do instead."""

import re
from collections.abc import Callable
from typing import NamedTuple

from tagsetc.common.errors import ReadError
from tagsetc.corpus.errors import NoCorpusError, UnknownFormatError
from tagsetc.corpus.format import Head, mostly

# No output is given one of these, since it would not open in the program that its name is for.
FOREIGN_SUFFIXES = re.compile(r"\.(xls|od[st]|docx?|pdf|zip|json|html|cha|exb|textgrid)")

_AS_TABLE = "export its words and tags as a table with a row for each word, or as CoNLL-U"
_AS_TIERS = "export the tiers of words and tags as a table with a row for each word"
_AS_CONLLU = "export it as CoNLL-U"
_AS_TEXT = "save its text as plain text"
_AS_CSV = "save it as .xlsx, without a password"
ZIP = b"PK\x03\x04"
_OFFICE = (ZIP, b"\xd0\xcf\x11\xe0")


class _Foreign(NamedTuple):
    """A file that is no kind of corpus is passed over in a folder. One that `may_have_tags` is not."""

    name: str
    test: Callable[[Head], object]
    advice: str
    may_have_tags: bool = True


def _starts(*starts: bytes, suffixes: tuple[str, ...] = ()) -> Callable[[Head], bool]:
    return lambda head: head.data.startswith(starts) and (not suffixes or head.suffix in suffixes)


def _text(pattern: str) -> Callable[[Head], object]:
    """A test of how a text starts, in UTF-8 or in UTF-16."""
    expected = rb"[\xef\xbb\xbf\xff\xfe]*\s*(?:%s)" % pattern.encode()
    return lambda head: re.match(expected, head.data[:4000].replace(b"\0", b""), re.DOTALL)


def _root(*names: str) -> Callable[[Head], bool]:
    return lambda head: head.root in names


def _has(*parts: bytes) -> Callable[[Head], bool]:
    return lambda head: all(part in head.markup for part in parts)


def _is_nkjp(head: Head) -> bool:
    return _has(b"<seg ", b"<fs ", b'<f name="orth"')(head) and not re.search(rb"<w[\s>]", head.markup)


def _is_stand_off(head: Head) -> bool:
    has_spans = re.search(rb'<spanGrp [^>]*type="(?:pos|POS)', head.markup)
    return bool(has_spans) and not re.search(rb"<w [^>]*\b(?:pos|msd|ana)=", head.markup)


_R_TABLE = r'"[^"\n]+"(?: "[^"\n]+")+\r?\n"'
_BINARY = [
    _Foreign(
        "a workbook of another kind than .xlsx",
        _starts(*_OFFICE, suffixes=(".xlsx", ".xlsm", ".xls", ".ods")),
        _AS_CSV,
        False,
    ),
    _Foreign("an office document", _starts(*_OFFICE, suffixes=(".docx", ".doc", ".odt", ".pages")), _AS_TEXT, False),
    _Foreign("an office document", _starts(b"{\\rtf"), _AS_TEXT, False),
    _Foreign("a PDF document", _starts(b"%PDF-"), _AS_TEXT, False),
    _Foreign("a zip archive", _starts(ZIP, suffixes=(".zip",)), "unpack it"),
    _Foreign("a workbook or another office file", _starts(*_OFFICE), f"{_AS_CSV}, or {_AS_TEXT}", False),
    _Foreign("a tar archive", lambda head: head.data[257:263] in (b"ustar\0", b"ustar "), "unpack it"),
    _Foreign("packed", _starts(b"\x1f\x8b", b"BZh91AY", b"\xfd7zXZ"), "end its name in .gz, .bz2 or .xz, as fits"),
    _Foreign("packed with zstd, 7z or RAR", _starts(b"\x28\xb5\x2f\xfd", b"7z\xbc\xaf", b"Rar!\x1a"), "unpack it"),
]
_XML = [
    _Foreign("NKJP's XML, with tags as feature structures", _is_nkjp, _AS_TABLE),
    _Foreign("TEI with its tags in a spanGrp, apart from the words", _is_stand_off, _AS_TABLE),
    _Foreign("TXM's XML", _has(b"<txm:form"), _AS_TABLE),
    _Foreign("TEITOK's XML", _has(b"<tok "), _AS_CONLLU),
    _Foreign("an EXMARaLDA transcription", _root("basic-transcription", "segmented-transcription"), _AS_TIERS),
    _Foreign("a FLEx text", _has(b"<interlinear-text"), _AS_TABLE),
    _Foreign("WebLicht's TCF", _root("D-Spin"), _AS_CONLLU),
    _Foreign("UIMA XMI", _root("XMI"), _AS_CONLLU),
    _Foreign("XCES", _root("cesAna", "chunkList"), _AS_TABLE),
    _Foreign("a PROIEL treebank", _root("proiel"), "name its tokens with --element token"),
    _Foreign("an office document", _root("wordDocument", "document-content", "Workbook"), _AS_TEXT, False),
    _Foreign("a web page", _root("html", "HTML"), _AS_TEXT, False),
]
_TEXT = [
    _Foreign("a CHAT transcript", _text(r"@(?:UTF8|Begin|Font:|PID:)\s"), f"{_AS_CONLLU}, or {_AS_TEXT} with FLO"),
    _Foreign("a Praat TextGrid", _text(r'File type = "ooText|"ooTextFile|ooBinaryFile'), _AS_TIERS),
    _Foreign("WebAnno TSV", _text(r"#FORMAT=WebAnno|# *(?:de\.tudarmstadt|webanno)\.\S+ \|"), _AS_CONLLU),
    _Foreign("a Toolbox file", _text(r"\\(?:_sh|ref|id|lx) "), _AS_TABLE),
    _Foreign("NEGRA's export format", _text(r"(?:%%[^\n]*\n\s*)*#(?:FORMAT \d|BOS \d|BOT [A-Z])"), _AS_TABLE),
    _Foreign("Constraint Grammar output", _text(r'(?:[#<][^\n]*\n\s*)*"<[^\n]*>"[^\n]*\n\s+"'), _AS_TABLE),
    _Foreign("a table with spaces between quoted cells", _text(_R_TABLE), "in R, save it with write.csv"),
    _Foreign("a file of subtitles", _text(r"WEBVTT|1\s+\d\d:\d\d:\d\d,\d+ -->"), _AS_TEXT, False),
    _Foreign("JSON", _text(r'[\[\s]*\{\s*"[^"\n]*"\s*:|\[\s*\[\s*[\["]'), _AS_TABLE, False),
]


def _refuse(head: Head, formats: list[_Foreign]) -> None:
    for foreign in formats:
        if foreign.test(head):
            kind = UnknownFormatError if foreign.may_have_tags else NoCorpusError
            raise kind(head.file, 0, f"this is {foreign.name}, which tagsetc does not read; {foreign.advice}")


def refuse_binary(head: Head) -> None:
    """Refuses what is no text, whatever format the user says that it has."""
    if not head.markup:
        _refuse(head, _BINARY)


def refuse_foreign(head: Head) -> None:
    _refuse(head, _XML if head.markup else _TEXT)


def refuse_unreadable_text(head: Head, *, has_corpus_name: bool) -> None:
    """For a file that is in none of the XML formats."""
    has_token_lines = mostly("\t" in line.lstrip() or ("<" not in line and " " not in line) for line in head.content)
    is_xml = head.suffix == ".xml" or head.markup.startswith((b"<?xml", b"<!DOCTYPE"))
    if head.root and not has_token_lines and (is_xml or mostly("</" in line or "/>" in line for line in head.content)):
        reason = (
            f"this XML, with the root <{head.root}>, is of no known kind; name the element of a token with --element"
        )
        raise NoCorpusError(head.file, 0, reason)
    if head.data.startswith((b"\xff\xfe", b"\xfe\xff")):
        raise ReadError(head.file, 1, "these bytes are not UTF-8; they look like UTF-16, so give --encoding utf-16")
    if b"\0" in head.data and not has_corpus_name:
        raise NoCorpusError(head.file, 0, "this is not text; if it is, name its --encoding")
    if b"\r" in head.data.rstrip() and b"\n" not in head.data.rstrip():
        reason = "its lines end in a carriage return alone; save it with Unix or Windows line ends"
        raise ReadError(head.file, 1, reason)
