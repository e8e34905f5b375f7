"""Works out how a table is laid out, from its first lines: its separator, its header, and which column is which."""

import csv
import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import replace

from tagsetc.corpus.batch import Fields
from tagsetc.corpus.tabular import Dialect
from tagsetc.errors import ReadError

WORD_NAMES = (
    "word", "form", "token", "wordform", "orth", "words", "tokens", "text", "woord", "wort", "wortform", "mot",
    "forme", "palabra", "palavra", "parola", "forma", "slovo", "słowo", "beseda", "слово",
)  # fmt: skip
_TAG_NAMES = (
    "tag", "postag", "xpos", "pos", "msd", "upos", "tags", "label", "partofspeech", "woordsoort", "wortart",
    "étiquette", "etiqueta", "etichetta", "značka", "oznaka", "тег",
)  # fmt: skip
_LEMMA_NAMES = ("lemma", "lema", "lemme", "lemat", "лемма")
_MOST_TITLE_LINES = 10
# The number of a row or a sentence, such as 12, s1 or doc-3.1.
_INDEX = re.compile(r"[A-Za-z]{0,5}[-_.]?\d[\d._-]*")

Rows = Sequence[Sequence[str]]


def content_of(lines: Sequence[str]) -> list[str]:
    """The first lines that are neither empty, nor comments, nor markup."""
    return [line for line in lines if line.strip() and not re.match(r"# [^\t]*\t*$|<[^\t]+>$", line)][:300]


def mostly(flags: Sequence[object], share: float = 0.6) -> bool:
    return bool(flags) and sum(map(bool, flags)) >= share * len(flags)


def _cells(line: str, separator: str, *, is_quoted: bool = True) -> list[str]:
    if separator == " " or not is_quoted or len(line) > 10_000 or "\r" in line:
        return line.split() if separator == " " else [cell.strip() for cell in line.split(separator)]
    return [cell.strip() for cell in next(csv.reader([line], delimiter=separator, skipinitialspace=True), [])]


def separator_of(content: Sequence[str], *, is_csv: bool, is_marked: bool) -> str:
    """The character that cuts the lines into equally many fields, or '' if they are no table."""
    for separator in ";," if is_csv else "; ,":
        rows = [_cells(line, separator) for line in content]
        (width, n_rows), *_ = Counter(map(len, rows)).most_common(1) or [(0, 0)]
        is_even = width > 1 and n_rows >= (0.5 if is_csv else 0.8) * len(rows)
        if is_even and (is_csv or _is_table(content, rows, separator, is_marked=is_marked)):
            return separator
    return "," if is_csv else ""


def _is_table(content: Sequence[str], rows: Rows, separator: str, *, is_marked: bool) -> bool:
    """Prose and lists of tags can have equally many commas or spaces on each line too."""
    if not is_marked and mostly([line[-1] in ".!?" for line in content]):
        return False
    if separator != " ":
        cuts_tags = separator == "," and any("(" in cell[1:] and ")" not in cell for row in rows for cell in row)
        return not cuts_tags and not mostly([line.count(" ") > 2 or f"{separator} " in line for line in content])
    # A tag has a capital, a digit or a mark in it.
    has_tags = mostly([len(row) < 5 and not (row[-1].islower() and row[-1].isalpha()) for row in rows if row], 0.8)
    return (is_marked or has_tags) and not any("=" in line or ", " in line[1:] for line in content)


def _plain(cell: str) -> str:
    return re.sub(r"[\W_]", "", cell.lower())


def named(cells: Sequence[str], names: Sequence[str]) -> str:
    """The cell with the first of `names` that there is, or ''."""
    plain = {_plain(cell): cell for cell in reversed(cells)}
    return next((plain[name] for name in names if name in plain), "")


def _is_header(cells: Sequence[str], later: Rows, column: str, *, is_first: bool) -> bool:
    word, tag, lemma = (named(cells, names) for names in (WORD_NAMES, _TAG_NAMES, _LEMMA_NAMES))
    known = [cell for cell in (word, tag, lemma) if cell]
    # `word POS` could be a token with a Penn tag, but then the two would not agree in letter case.
    if len(known) > 1 and (len({cell.isupper() for cell in known}) == 1 or len(cells) > 2 or tag != "POS"):
        return True
    if (cells[:1] == ["tag"] and "features" in cells) or (column and column in cells and not column.isdigit()):
        return True
    if not is_first or len(cells) == 1:
        return is_first and cells[0] in ("tag", "word")
    # One usual name is enough if the rest are plain words that their columns do not have again, as a tag would.
    is_plain = all(re.fullmatch(r"[^\W\d][\w ]+", cell) and not cell.isupper() for cell in cells)
    recurs = any(one == other for row in later for one, other in zip(cells, row, strict=False))
    return bool(known and later) and is_plain and not recurs and len(set(cells)) == len(cells)


def table_dialect(file: str, lines: Sequence[str], name: str, separator: str, column: str) -> Dialect:
    """A `column` that a row has makes that row the header."""
    is_quoted = separator in ";," or (separator == "\t" and _has_quoting(lines))
    name = name or ("csv" if separator in ";," else "tsv")
    dialect = Dialect(Fields(name, (), {}), separator, is_quoted)
    rows = [_cells(line, separator, is_quoted=is_quoted) for line in content_of(lines)]
    filled = 0
    for number, line in enumerate(lines[:_MOST_TITLE_LINES] if dialect.fields.is_spreadsheet else (), 1):
        cells = _cells(line, separator, is_quoted=is_quoted)
        later = rows[rows.index(cells) + 1 :] if cells in rows else rows
        is_full = sum(map(bool, cells)) > 1 and not line.startswith("#")
        if any(cells) and _is_header(cells, later, column, is_first=not filled and (is_full or number == 1)):
            if filled:
                reason = f"this row could be a token, but line {number} looks like the header; delete one of the two"
                raise ReadError(file, filled, reason)
            return replace(dialect, fields=_headed(name, cells, later), header_line=number, width=len(cells))
        filled = filled or number * is_full
        if is_full and number > 3:
            break
    return replace(dialect, fields=_numbered(name, rows))


def _has_quoting(lines: Sequence[str]) -> bool:
    """A spreadsheet puts quotes around some cells. In other tab-separated files a quote is a word."""
    cells = [cell for line in lines for cell in line.split("\t") if '"' in cell]
    return bool(cells) and all(re.fullmatch(r'"(?:[^"]|"")+"', cell) for cell in cells)


def _is_index(rows: Rows, at: int) -> bool:
    return mostly([_INDEX.fullmatch(row[at]) for row in rows if len(row) > at and row[at]], 0.95)


def _numbered(name: str, rows: Rows) -> Fields:
    names = tuple(str(number) for number in range(1, max(map(len, rows), default=1) + 1))
    first = next((at for at in range(len(names) - 1) if not _is_index(rows, at)), len(names) - 1)
    # A few numbers with their tags are no index beside a list of words.
    is_short = first == len(names) - 1 and len(rows) <= 5 and not any(" " in row[-1] for row in rows if row)
    word = names[max(0, first - is_short)]
    return Fields(
        name, names, {other: int(other == word) for other in (*names[int(word) :], word)}, word, is_named=False
    )


def _headed(name: str, cells: Sequence[str], rows: Rows) -> Fields:
    names = tuple(cell if cell and cell not in cells[:index] else str(index + 1) for index, cell in enumerate(cells))
    lemma, tags = named(names, _LEMMA_NAMES), dict[str, int]()
    unnamed = [
        cell for at, cell in enumerate(names) if _plain(cell) not in (*_TAG_NAMES, "id") and not _is_index(rows, at)
    ]
    word = named(names, WORD_NAMES) or next((cell for cell in unnamed if cell != lemma), lemma or names[0])
    if (first := named(names, ("upos", "pos"))) and (second := named(names, ("feats", "features"))):
        tags[f"{first}+{second}"] = 0
    others = [cell for cell in names if cell not in (word, lemma)] or [word]
    tags |= {cell: int(_plain(cell) not in _TAG_NAMES) for cell in others}
    return Fields(name, names, dict(sorted(tags.items(), key=lambda item: item[1])), word, lemma)
