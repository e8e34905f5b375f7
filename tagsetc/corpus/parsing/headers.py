"""Which row of a table is its header, and what the names in it say."""

import re
import unicodedata
from collections.abc import Collection, Sequence

from tagsetc.corpus.errors import ColumnError
from tagsetc.corpus.fields import Fields, TagFields
from tagsetc.corpus.parsing.cells import Row

# The usual names for each kind of column, the most usual first, in lower case and with only letters and digits.
_NAMES = {
    "word": "word form token tok wordform orth words tokens text woord wort wortform mot forme palabra palavra parola "
    "forma slovo słowo beseda слово",
    "tag": "tag xpos xpostag postag pos msd tags label partofspeech category cat woordsoort wortart étiquette "
    "etiqueta etichetta značka oznaka тег upos upostag",
    "lemma": "lemma lema lemme lemat лемма",
    "passage": "utterance transcription transcript",
    "features": "feats features morph morphology",
    "sentence": "sentid sentenceid sentence sent sentnr sentencenumber",
    "document": "docid doc document documentid textid",
    "number": "id tokenid wordid nr no number index",
    "remark": "gloss translation note notes comment comments speaker file filename title author date year time freq "
    "frequency count head headtokenid dep deprel deps misc "
    "spaceafter fused confidence alternative unknown source candidates checked",
}
_KINDS = {name: kind for kind, names in _NAMES.items() for name in names.split()}
_MOST_TITLE_ROWS, _FEWEST_ROWS = 10, 2
# The number of a row or a sentence, such as 12, s1 or doc-3.1.
_INDEX = re.compile(r"[A-Za-z]{0,5}[-_.]?\d[\d._-]*")
_PLAIN_WORDS = re.compile(r"[^\W\d_]+(?:[ _][^\W\d_]+)*")

Rows = Sequence[Sequence[str]]


def plain(title: str) -> str:
    return re.sub(r"[\W_]", "", unicodedata.normalize("NFC", title).lower())


def _kind(title: str) -> str:
    name = plain(title)
    # `tag` numbers its alternatives and their confidences.
    return _KINDS.get(name) or ("remark" if _KINDS.get(name.rstrip("0123456789")) == "remark" else "")


def is_usual_name(title: str) -> bool:
    return bool(_kind(title))


def titled(titles: Sequence[str], kind: str) -> list[str]:
    """The titles of one kind, the most usual first."""
    return sorted(
        (title for title in titles if _kind(title) == kind), key=lambda title: list(_KINDS).index(plain(title))
    )


def find_header(file: str, rows: Sequence[Row], titles: Collection[str]) -> int | None:
    """The index of the header among `rows`. Above it there may be titles, of one cell each."""
    first_full = None
    for index, row in enumerate(rows[:_MOST_TITLE_ROWS]):
        later = [other.cells for other in rows[index + 1 :]]
        if _is_surely_header(row.cells, titles) or (first_full is None and _is_likely_header(row.cells, later)):
            if first_full is not None:
                reason = f"this row could be a token, but line {row.line} looks like the header; delete one of the two"
                raise ColumnError(file, rows[first_full].line, reason)
            return index
        if first_full is None and sum(map(bool, row.cells)) > 1 and not row.cells[0].startswith("#"):
            first_full = index
        if first_full is not None and index > first_full + 1:
            break
    return None


def _is_surely_header(cells: Sequence[str], titles: Collection[str]) -> bool:
    """It has a column that the user named, or usual names of two kinds. A token's word and lemma are of one."""
    if any(plain(title) in map(plain, cells) for title in titles if plain(title) and not title.isdecimal()):
        return True
    if _has_default_titles(cells):
        return True
    # Many English words are usual names, and `POS` is a tag, as in `file POS file`.
    named = [cell.lower() for cell in cells if _kind(cell)]
    kinds = set(map(_kind, cells)) - {""}
    if len(kinds) != 2:
        return len(kinds) > 2
    return cells[0].lower() not in named[1:] and not _is_label(cells[1])


def _has_default_titles(cells: Sequence[str]) -> bool:
    """R calls columns V1 and V2 or X1 and X2, and pandas 0 and 1. The first may be that of the row names."""
    titles = list(cells[1:] if not cells[0] else cells)
    series = [("V", 1), ("X", 1), ("Column", 1), ("", 0)]
    return len(titles) > 1 and any(
        titles == [f"{prefix}{at}" for at in range(start, start + len(titles))] for prefix, start in series
    )


def _is_label(cell: str) -> bool:
    """Whether a cell looks like a tag, and not like a title."""
    return not _kind(cell) and (cell.isupper() or any(mark in cell for mark in "(|:="))


def _is_likely_header(cells: Sequence[str], later: Rows) -> bool:
    """One usual name will do where a token could hardly have the other cells."""
    if len(cells) == 1:
        is_name = cells[0].lower() in ("word", "token", "tag") or (cells[0].islower() and _kind(cells[0]) == "tag")
        return is_name and all(len(row) == 1 for row in later)
    if len(set(cells)) < len(cells):
        return False
    if not any(map(_kind, cells)):
        return _stands_above_utterances(cells, later)
    if any(
        cell.isalpha() and later and all(map(str.isdecimal, _column(later, at) or "?")) for at, cell in enumerate(cells)
    ):
        return not _is_label(cells[1])
    if not all(_PLAIN_WORDS.fullmatch(cell) and not cell.isupper() for cell in cells):
        return False
    if any(_kind(cell) in ("tag", "lemma") and plain(cell) != "cat" for cell in cells[1:]):
        return plain(cells[0]) not in map(plain, cells[1:])
    is_cased_alike = str.islower if cells[1].islower() else str.istitle
    is_like_its_column = any(cell.isalpha() and cell[1:] and is_cased_alike(cell) for cell in _column(later, 1))
    return (
        cells[0].lower() in ("word", "token", "tok", "tag", "upos")
        and cells[0].islower() == cells[1].islower()
        and not is_like_its_column
    )


def _stands_above_utterances(cells: Sequence[str], later: Rows) -> bool:
    """Titles in any language are a word or two, above times, or above speakers who come back."""
    if len(later) < _FEWEST_ROWS or not all(_PLAIN_WORDS.fullmatch(cell) and cell.count(" ") < 2 for cell in cells):
        return False
    columns = [_column(later, at) for at in range(len(cells))]
    has_text = any(sum(cell.count(" ") > 1 for cell in own) * 3 > len(own) for own in columns)
    return has_text and any(
        is_index([cell.replace(":", "").replace(",", "") for cell in own])
        or (title not in own and len(set(own)) * 2 < len(own))
        for title, own in zip(cells, columns, strict=True)
    )


def is_index(cells: Sequence[str]) -> bool:
    filled = list(filter(None, cells))
    return bool(filled) and sum(not _INDEX.fullmatch(cell) for cell in filled) * 20 <= len(filled)


def _column(rows: Rows, at: int) -> list[str]:
    return [row[at] for row in rows if len(row) > at]


def numbered_fields(rows: Rows) -> Fields:
    """The fields of a table without a header. Running numbers before the words are neither words nor tags."""
    names = tuple(str(number) for number in range(1, max(map(len, rows), default=1) + 1))
    # A title has one cell.
    rows = [row for row in rows if any(row[1:])]
    # CoNLL-2012 has the name of the document, and then two numbers.
    has_document = len(names) > 4 and len(set(_column(rows, 0))) < len(rows) / 2
    start = 1 if has_document and is_index(_column(rows, 1)) and is_index(_column(rows, 2)) else 0
    first = next((at for at in range(start, len(names) - 1) if not is_index(_column(rows, at))), len(names) - 1)
    number = names[first - 1] if first else ""
    return Fields(names, number=number, unnamed=names[first:], named_by="position")


def named_fields(titles: Sequence[str], rows: Rows) -> Fields:
    if _has_default_titles(titles):
        return numbered_fields(rows)
    names = tuple(title if title and title not in titles[:at] else str(at + 1) for at, title in enumerate(titles))
    kinds = ("word", "lemma", "features", "document", "number")
    word, lemma, features, document, number = (next(iter(titled(names, kind)), "") for kind in kinds)
    tags, spanning_tags = _tag_fields(titled(names, "tag"), features)
    sentences = [name for name in titled(names, "sentence") if _has_ids(rows, names.index(name))]
    return Fields(
        names,
        word,
        lemma,
        tags,
        spanning_tags,
        document=document,
        sentence=next(iter(sentences), ""),
        number=number,
        other_tags=tuple(name for name in titled(names, "tag") if (name,) not in tags),
        unnamed=tuple(name for at, name in enumerate(names) if not _kind(name) and not is_index(_column(rows, at))),
        named_by="user",
    )


def _has_ids(rows: Rows, at: int) -> bool:
    """An id has at most one space, as in `Sentence: 1`; the text of a sentence has more."""
    return all(cell.count(" ") < 2 for cell in _column(rows, at))


def _tag_fields(names: Sequence[str], features: str) -> tuple[tuple[TagFields, ...], tuple[TagFields, ...]]:
    """`tag` and CoNLL-U's own names decide by themselves. The other usual names are alike."""
    universal = [name for name in names if plain(name).startswith("upos")]
    native = [name for name in names if name not in universal]
    if native and plain(native[0]) in ("tag", "xpos", "xpostag"):
        native = native[:1]
    spanning = universal[:1] or native
    return (
        tuple((name,) for name in native or universal),
        tuple((name, features) if features and plain(name) != "tag" else (name,) for name in spanning),
    )
