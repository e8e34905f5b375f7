"""Reads the rows of a sheet."""

from contextlib import suppress
from typing import NamedTuple

from tagsetc.common.errors import ReadError
from tagsetc.common.paths import suffix_of
from tagsetc.corpus.documents import CHECKED, ORIGIN
from tagsetc.corpus.fields import UNTAGGED
from tagsetc.corpus.reading.files import CorpusFile
from tagsetc.corpus.reading.options import ReadOptions
from tagsetc.corpus.sentences import composed
from tagsetc.sheets.origins import Origin

_SUFFIXES = (".xlsx", ".xlsm", ".csv", ".tsv", ".txt")
_NO_MARKS = ("", "_", "-", "?", "0", "n", "no", "false")


class Row(NamedTuple):
    """A row that someone added has no `origin`. `extras` has all its cells."""

    line: int
    word: str
    tag: str
    lemma: str
    is_marked: bool
    origin: Origin | None
    extras: dict[str, str]


def _titles(file: CorpusFile) -> dict[str, str]:
    """Each column's title as `select` writes it, and as it is now: people give titles capitals."""
    own = ("word", "tag", "lemma", CHECKED, ORIGIN)
    return {name.lower() if name.lower() in own else name: name for name in file.first_batch().fields.names}


def is_sheet(name: str, encoding: str = "") -> bool:
    """Whether `select` wrote a file with a column for marks."""
    with suppress(ReadError):
        if suffix_of(name) in _SUFFIXES:
            names = _titles(CorpusFile(name, ReadOptions(encoding=encoding)))
            return CHECKED in names and (ORIGIN in names or "Alternative1" in names)
    return False


def read_rows(name: str, encoding: str = "") -> list[Row]:
    file, rows = CorpusFile(name, ReadOptions(encoding=encoding)), []
    names = _titles(file)
    if missing := [title for title in ("word", "tag", CHECKED, ORIGIN) if title not in names]:
        raise ReadError(name, 0, f"a sheet from 'tagsetc select' needs its column {missing[0]}, and this has none")
    for batch in file.batches():
        batch.require_well_formed("")
        columns = [batch.column(title).tolist() for title in names.values()]
        for line, *texts in zip(batch.lines.tolist(), *columns, strict=True):
            cells = {title: composed(text.strip()) for title, text in zip(names, texts, strict=True)}
            tag, lemma = ("" if (text := cells.get(title, "")) in UNTAGGED else text for title in ("tag", "lemma"))
            try:
                origin = Origin.of(cells[ORIGIN]) if cells[ORIGIN] else None
            except (ValueError, RecursionError):
                raise ReadError(name, line, f"the cell {ORIGIN} was changed, or is from a later tagsetc") from None
            lemma = lemma if "lemma" in names or origin is None else origin.lemma
            rows.append(Row(line, cells["word"], tag, lemma, cells[CHECKED].lower() not in _NO_MARKS, origin, cells))
    return rows
