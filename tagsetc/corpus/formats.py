"""Recognises the format of a file from its name and its first lines."""

import re
from collections.abc import Sequence

from tagsetc.corpus import running, vocabularies
from tagsetc.corpus.batch import Fields
from tagsetc.corpus.running import RunningText
from tagsetc.corpus.streams import suffix_of
from tagsetc.corpus.tables import WORD_NAMES, content_of, mostly, named, separator_of, table_dialect
from tagsetc.corpus.tabular import Dialect
from tagsetc.errors import ReadError

Layout = Dialect | RunningText | type[vocabularies.Vocabulary]

CONLLU = ("ID", "FORM", "LEMMA", "UPOS", "XPOS", "FEATS", "HEAD", "DEPREL", "DEPS", "MISC")
_CONLLX = ("ID", "FORM", "LEMMA", "CPOSTAG", "POSTAG", "FEATS", "HEAD", "DEPREL", "PHEAD", "PDEPREL")
_CONLL_TAGS = ("XPOS", "POSTAG+FEATS", "POSTAG", "UPOS+FEATS", "UPOS", "CPOSTAG+FEATS", "CPOSTAG")
_XML = {
    "alpino": (vocabularies.Alpino, rb"<alpino_ds[\s>]"),
    "folia": (vocabularies.Folia, rb"<FoLiA[\s>]"),
    "tei": (vocabularies.Tei, rb"<(?:\w+:)?(?:TEI(?:\.2)?|teiCorpus|w|pc)[\s>]"),
    "cgn-tag": (vocabularies.SpokenDutch, rb"<ptext[\s>]"),
}
_XML_ROOTS = re.compile(b"|".join(b"(%s)" % pattern for _, pattern in _XML.values()))
_BY_SUFFIX = {".conllu": "conllu", ".conllup": "conllu", ".conllx": "conllx", ".plk": "plk", ".mbt": "mbt"}
_BY_SUFFIX |= dict.fromkeys([".vrt", ".vert", ".tt"], "vertical")
FORMATS = (*_XML, "conllu", "conllx", "frog", "vertical", "mbt", "plk", "tsv", "csv", "word/tag", "text")


def is_plk(file: str, head: bytes) -> bool:
    return suffix_of(file) == ".plk" or head.startswith((b"<au ", b"<mu "))


def recognise(file: str, head: bytes, name: str = "", column: str = "") -> Layout:
    """`name` overrides what the file looks like. A `column` that the first row has makes that row a header."""
    suffix = suffix_of(file)
    name = name or _BY_SUFFIX.get(suffix, "")
    if name in _XML:
        return _XML[name][0]
    narrow = head[:16384].replace(b"\0", b"").lstrip(b"\xef\xbb\xbf\xff\xfe \t\r\n")
    if not name and narrow.startswith(b"<"):
        if match := _XML_ROOTS.search(narrow):
            return list(_XML.values())[(match.lastindex or 1) - 1][0]
        if b"\t" not in re.sub(rb"(?m)^\s+", b"", narrow) and (suffix == ".xml" or narrow.startswith(b"<?xml")):
            raise ReadError(file, 1, "this XML is not Alpino, FoLiA, TEI or CGN; name its format with --format")
    if b"\r" in head.rstrip() and b"\n" not in head.rstrip():
        raise ReadError(file, 1, "its lines end in a carriage return alone; save it with Unix or Windows line ends")
    if head.startswith((b"PK\x03\x04", b"\x1f\x8b", b"\xd0\xcf\x11\xe0")):
        raise ReadError(
            file, 0, "this is a workbook or an archive; save it as CSV, or end the name of a gzip file in .gz"
        )
    lines = [line.rstrip("\r ") for line in head[:65536].decode("utf-8-sig", "replace").split("\n")]
    lines = lines[: -1 if len(head) > 65536 and len(lines) > 1 else None]
    return _text_layout(file, lines, name or _guess(lines, file, head), column)


def _guess(lines: Sequence[str], file: str, head: bytes) -> str:
    content = content_of(lines)
    rows = [line.split("\t") for line in content]
    numbered = [row for row in rows if re.fullmatch(r"[\d.-]+", row[0])]
    if is_plk(file, head):
        return "plk"
    if mostly([row[0].isdigit() and len(row) > 5 and re.fullmatch(r"[01]\.\d{3,}", row[5]) for row in rows]):
        return "frog"
    has_header = bool(rows) and bool(named(rows[0], WORD_NAMES)) and not rows[0][0].isdigit()
    if lines[0].startswith("# global.columns") or (
        not has_header and mostly([len(row) == 10 for row in numbered]) and len(numbered) * 2 > len(rows)
    ):
        universal = [
            re.fullmatch(r"_|[A-Z]{1,5}", row[3]) and (row[5] == "_" or "=" in row[5])
            for row in numbered
            if len(row) == 10
        ]
        return "conllu" if lines[0].startswith("#") or mostly(universal) else "conllx"
    if "<utt>" in lines:
        return "mbt"
    # A transcript has remarks such as <laughs>, which do not make it a vertical file.
    has_structure = any(re.fullmatch(r"</\w+>|<(s|p|text|doc)( [^\t]*)?/?>", line) for line in lines)
    is_prose = mostly([line.count(" ") > 3 and "\t" not in line for line in content])
    return "vertical" if has_structure and not is_prose and not has_header and suffix_of(file) != ".csv" else ""


def _text_layout(file: str, lines: Sequence[str], name: str, column: str) -> Layout:
    content, suffix = content_of(lines), suffix_of(file)
    if name in ("conllu", "conllx"):
        return _conll(lines[0], name)
    if name == "frog":
        names = ("id", "word", "lemma", "morphology", "tag", "confidence")
        return Dialect(Fields(name, names, {"tag": 0}, lemma="lemma"), has_ids=True)
    if name == "plk":
        return Dialect(Fields(name, ("word", "tag", "lemma"), {"tag": 0}, lemma="lemma"))
    has_tabs = (
        mostly(["\t" in line.strip() for line in content], 0.3)
        or name == "tsv"
        or (suffix == ".tsv" and any("\t" in line for line in content))
    )
    words = [word for line in content for word in line.split() if word != "<utt>"]
    joint = next((joint for joint in "/_" if mostly([joint in word[1:-1] for word in words])), "")
    if name == "word/tag" or (joint and not has_tabs and name in ("", "mbt") and suffix != ".csv"):
        return RunningText(running.TAGGED, joint or "/")
    separator = (
        "\t" if has_tabs else separator_of(content, is_csv=name == "csv" or suffix == ".csv", is_marked=bool(name))
    )
    if name == "text" or (not separator and not name and mostly([" " in line for line in content], 0.5)):
        return RunningText(running.PLAIN)
    return table_dialect(file, lines, name, separator or "\t", column)


def _conll(first_line: str, name: str) -> Dialect:
    names: tuple[str, ...] = CONLLU if name == "conllu" else _CONLLX
    if declared := re.match(r"# *global\.columns *=(.*)", first_line):
        names = tuple(declared[1].split())
    tags = {tag: rank for rank, tag in enumerate(_CONLL_TAGS) if set(tag.split("+")) <= set(names)}
    tags |= {extra: len(_CONLL_TAGS) for extra in names if extra not in (*CONLLU, *_CONLLX)}
    fields = Fields(name, names, tags, "FORM" if "FORM" in names else names[0], "LEMMA" * ("LEMMA" in names))
    return Dialect(fields, has_ids=names[0] == "ID", width=len(names), is_exact=True)
