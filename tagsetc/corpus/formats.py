"""Recognises the format of a file from its name and its first lines."""

import csv
import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import replace

from tagsetc.corpus import running, vocabularies
from tagsetc.corpus.batch import Fields
from tagsetc.corpus.running import RunningText
from tagsetc.corpus.streams import suffix_of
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

_WORD_NAMES = ("word", "form", "token", "wordform", "orth", "woord", "wort", "mot", "words", "tokens", "text")
_TAG_NAMES = ("tag", "postag", "xpos", "pos", "msd", "upos", "tags", "label", "woordsoort", "partofspeech")
_MOST_TITLE_LINES = 10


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
    return _text_layout(lines, name or _guess(lines, file, head), suffix, column)


def _content(lines: Sequence[str]) -> list[str]:
    return [line for line in lines if line.strip() and not re.match(r"# [^\t]*\t*$|<[^\t]+>$", line)][:300]


def _mostly(flags: Sequence[object], share: float = 0.6) -> bool:
    return bool(flags) and sum(map(bool, flags)) >= share * len(flags)


def _guess(lines: Sequence[str], file: str, head: bytes) -> str:
    content = _content(lines)
    rows = [line.split("\t") for line in content]
    numbered = [row for row in rows if re.fullmatch(r"[\d.-]+", row[0])]
    if is_plk(file, head):
        return "plk"
    if _mostly([row[0].isdigit() and len(row) > 5 and re.fullmatch(r"[01]\.\d{3,}", row[5]) for row in rows]):
        return "frog"
    has_header = bool(rows) and _known(rows[0], _WORD_NAMES) is not None and not rows[0][0].isdigit()
    if lines[0].startswith("# global.columns") or (
        not has_header and _mostly([len(row) == 10 for row in numbered]) and len(numbered) * 2 > len(rows)
    ):
        universal = [
            re.fullmatch(r"_|[A-Z]{1,5}", row[3]) and (row[5] == "_" or "=" in row[5])
            for row in numbered
            if len(row) == 10
        ]
        return "conllu" if lines[0].startswith("#") or _mostly(universal) else "conllx"
    if "<utt>" in lines:
        return "mbt"
    return "vertical" if any(re.fullmatch(r"</?\w[^\t]*>", line) for line in lines) else ""


def _text_layout(lines: Sequence[str], name: str, suffix: str, column: str) -> Layout:
    content = _content(lines)
    if name in ("conllu", "conllx"):
        return _conll(lines[0], name)
    if name == "frog":
        names = ("id", "word", "lemma", "morphology", "tag", "confidence")
        return Dialect(Fields(name, names, {"tag": 0}, lemma="lemma"), has_ids=True)
    if name == "plk":
        return Dialect(Fields(name, ("word", "tag", "lemma"), {"tag": 0}, lemma="lemma"))
    has_tabs = (
        _mostly(["\t" in line.strip() for line in content], 0.3)
        or name == "tsv"
        or (suffix == ".tsv" and any("\t" in line for line in content))
    )
    words = [word for line in content for word in line.split() if word != "<utt>"]
    joint = next((joint for joint in "/_" if _mostly([joint in word[1:-1] for word in words])), "")
    if name == "word/tag" or (joint and not has_tabs and name in ("", "mbt") and suffix != ".csv"):
        return RunningText(running.TAGGED, joint or "/")
    separator = (
        "\t" if has_tabs else _separator(content, is_csv=name == "csv" or suffix == ".csv", is_marked=bool(name))
    )
    if name == "text" or (not separator and not name and _mostly([" " in line for line in content], 0.5)):
        return RunningText(running.PLAIN)
    return _table(lines, name, separator or "\t", column)


def _conll(first_line: str, name: str) -> Dialect:
    names: tuple[str, ...] = CONLLU if name == "conllu" else _CONLLX
    if declared := re.match(r"# *global\.columns *=(.*)", first_line):
        names = tuple(declared[1].split())
    tags = {tag: rank for rank, tag in enumerate(_CONLL_TAGS) if set(tag.split("+")) <= set(names)}
    tags |= {extra: len(_CONLL_TAGS) for extra in names if extra not in (*CONLLU, *_CONLLX)}
    fields = Fields(name, names, tags, "FORM" if "FORM" in names else names[0], "LEMMA" * ("LEMMA" in names))
    return Dialect(fields, has_ids=names[0] == "ID", width=len(names), is_exact=True)


def _cells(line: str, separator: str, *, is_quoted: bool = True) -> list[str]:
    if separator == " " or not is_quoted or len(line) > 10_000 or "\r" in line:
        return line.split() if separator == " " else line.split(separator)
    return next(csv.reader([line], delimiter=separator), [])


def _separator(content: Sequence[str], *, is_csv: bool, is_marked: bool) -> str:
    """The character that cuts the lines into equally many fields."""
    for separator in ";," if is_csv else "; ,":
        rows = [_cells(line, separator) for line in content]
        (width, n_rows), *_ = Counter(map(len, rows)).most_common(1) or [(0, 0)]
        # Two words on every line could be plain text; a tag has a capital, a digit or a mark in it.
        has_tags = (
            separator != " "
            or is_marked
            or (
                width < 5
                and _mostly([not row[-1].islower() or not row[-1].isalpha() for row in rows if row], 0.9)
                and len({row[-1] for row in rows if row} - set(".!?")) > 0
                and not _mostly([line[-1] in ".!?" for line in content])
            )
        )
        is_whole = (
            separator != "," or is_csv or not any("(" in cell[1:] and ")" not in cell for row in rows for cell in row)
        )
        is_whole = is_whole and (separator != " " or not any("=" in line or ", " in line[1:] for line in content))
        if (
            width > 1
            and n_rows >= (0.5 if is_csv else 0.8) * len(rows)
            and has_tags
            and is_whole
            and (is_csv or separator == " " or not _mostly([line.count(" ") > 2 for line in content]))
        ):
            return separator
    return "," if is_csv else ""


def _plain(cell: str) -> str:
    return re.sub(r"[\W_]", "", cell.lower())


def _known(cells: Sequence[str], names: Sequence[str]) -> str | None:
    return next((cell for name in names for cell in cells if _plain(cell) == name), None)


def _is_header(cells: Sequence[str], column: str, *, is_first: bool) -> bool:
    named = [_known(cells, names) for names in (_WORD_NAMES, _TAG_NAMES, ("lemma",))]
    # `word POS` could be a token with a Penn tag, but then the two would not agree in letter case.
    is_alike = len({cell.isupper() for cell in named if cell}) == 1 or len(cells) > 2 or named[1] != "POS"
    if sum(map(bool, named)) > 1 and is_alike:
        return True
    is_inventory = cells[:1] == ["tag"] and "features" in cells
    is_chosen = column in cells and bool(column) and not column.isdigit()
    return is_inventory or is_chosen or (is_first and cells in (["tag"], ["word"]))


def _table(lines: Sequence[str], name: str, separator: str, column: str) -> Dialect:
    is_quoted = separator in ";," or (separator == "\t" and _has_quoting(lines))
    name = name or ("csv" if separator in ";," else "tsv")
    dialect = Dialect(Fields(name, (), {}), separator, is_quoted)
    for number, line in enumerate(lines[:_MOST_TITLE_LINES] if name in ("tsv", "csv") else (), 1):
        cells = [cell.strip() for cell in _cells(line, separator, is_quoted=is_quoted)]
        if _is_header(cells, column, is_first=number == 1):
            return replace(dialect, fields=_headed(name, cells), header_line=number, width=len(cells))
        if sum(map(bool, cells)) > 1 and number > 3:
            break
    rows = [_cells(line, separator, is_quoted=is_quoted) for line in _content(lines)]
    names = tuple(str(number) for number in range(1, max(map(len, rows), default=1) + 1))
    n_indices = 0
    while n_indices + 1 < len(names) and _mostly(
        [row[n_indices].isdigit() for row in rows if len(row) > n_indices], 0.95
    ):
        n_indices += 1
    word = names[n_indices if n_indices + 2 <= len(names) or len(rows) > 5 else 0]
    tags = {other: int(other == word) for other in (*names[n_indices + 1 :], word)}
    return replace(dialect, fields=Fields(name, names, tags, word, is_named=False))


def _has_quoting(lines: Sequence[str]) -> bool:
    """A spreadsheet puts quotes around some cells. In other tab-separated files a quote is a word."""
    cells = [cell for line in lines for cell in line.split("\t") if '"' in cell]
    return bool(cells) and all(re.fullmatch(r'"(?:[^"]|"")+"', cell) for cell in cells)


def _headed(name: str, cells: Sequence[str]) -> Fields:
    names = tuple(cell if cell and cell not in cells[:index] else str(index + 1) for index, cell in enumerate(cells))
    word = _known(names, _WORD_NAMES) or next(
        (cell for cell in names if _plain(cell) not in (*_TAG_NAMES, "id")), names[0]
    )
    lemma, tags = _known(names, ("lemma",)) or "", dict[str, int]()
    if (first := _known(names, ("upos", "pos"))) and (second := _known(names, ("feats", "features"))):
        tags[f"{first}+{second}"] = 0
    others = [cell for cell in names if cell not in (word, lemma)] or [word]
    tags |= {cell: int(_plain(cell) not in _TAG_NAMES) for cell in others}
    return Fields(name, names, dict(sorted(tags.items(), key=lambda item: item[1])), word, lemma)
