"""Tables as people make them: TSV and CSV, with or without a header."""

import re
from abc import abstractmethod
from codecs import BOM_UTF8
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import partial
from itertools import islice, repeat
from typing import ClassVar

import numpy as np

from tagsetc.common.spreadsheets import as_text, from_text
from tagsetc.corpus.batch import Batch, Malformed
from tagsetc.corpus.columns import Column, Indices, constant, paired
from tagsetc.corpus.edits import Change
from tagsetc.corpus.fields import Fields, TagFields
from tagsetc.corpus.format import Head, Wish, WritableFormat, mostly
from tagsetc.corpus.parsing.cells import Row, cell_text, first_rows, quoted
from tagsetc.corpus.parsing.headers import find_header, is_usual_name, named_fields, numbered_fields, plain
from tagsetc.corpus.parsing.token_lines import Layout, LineBatch, LineFormat, Lines
from tagsetc.corpus.tokens import COMMENTS, Tokens, cells_of, one_line, sentence_lines

# A table with this many rows and no empty one does not mark its sentences.
_FIRST_ROWS = 200
_PROSE_WORD = re.compile(r"\W*[^\W\d_][^\W\d_A-Z]*(?:['’-][^\W\d_]+)*\W*")
# The lines with which the CoNLL shared tasks start and end a document.
_DOCUMENT = re.compile(r"#(?:begin|end) document|-DOCSTART-")
# A word with a stop on it is a sentence, but Lithuanian tags such as `dkt.vyr.` have stops all through.
_SENTENCE_END = re.compile(r"^[^.]*\w[.!?]$|\w[。！？]")
_SPACY_SPACE = re.compile(r"\b(?:SPACE|_SP)\b")
_QUOTED_TITLES = re.compile(r'\ufeff?"[^"]*"(?:[\t,;]"[^"]*")+\s*')
_UD_TAG = re.compile(r"[A-Z]+( \S+=\S+)?")
# Without a table's name, this share of the rows must be equally wide.
_EVEN = 0.9
_TABLE_SUFFIXES = (".tsv", ".tab", ".conll")


@dataclass(kw_only=True)
class _TableBatch(LineBatch):
    takes_columns = True

    @classmethod
    def sort(cls, lines: Lines) -> None:
        separator = lines.layout.separator
        lines.drop_comments()
        marked = np.flatnonzero((lines.initials == ord("#")) | (lines.initials == ord("-")))
        documents = marked[[bool(_DOCUMENT.match(text)) for text in lines.texts(marked)]]
        lines.is_token[documents], lines.is_break[documents] = False, True
        # Files that were joined have their header again.
        if header := lines.layout.header:
            sizes = lines.cells.ends - lines.cells.starts - len(header.encode())
            alike = np.flatnonzero(lines.is_token & ((sizes == 0) | (sizes == len(BOM_UTF8))))
            repeats = alike[[text.removeprefix("\ufeff") == header for text in lines.texts(alike)]]
            lines.is_token[repeats], lines.is_break[repeats] = False, True
        # Some programs quote every cell, also those of an empty row.
        opened = np.flatnonzero((lines.initials == ord('"')) & (lines.bytes.take(lines.cells.starts + 1) == ord('"')))
        empty = opened[[set(text.split(separator)) <= {'""', ""} and text != '""' for text in lines.texts(opened)]]
        lines.is_token[empty], lines.is_break[empty] = False, True
        hint = f"a field with a '{separator}' in it needs quotes" if separator in ",;" else "each column needs a title"
        lines.reject_misshapen(f" ({hint})")

    def finish(self) -> None:
        super().finish()
        for name in filter(None, [self.fields.document, self.fields.sentence]):
            ids = self.column(name)
            rows = ids.where(bool)
            self.starts = np.union1d(self.starts, rows[np.diff(ids.codes[rows], prepend=-1) != 0])
        if self.fields.number:
            numbers = self.column(self.fields.number).array(_number)
            restarts = (numbers[1:] <= 1) & (numbers[1:] >= 0) & (numbers[:-1] > numbers[1:])
            self.starts = np.union1d(self.starts, np.flatnonzero(restarts) + 1)
        if self.fields.word and len(spaces := self._rows_of_spaces()):
            self.is_virtual = np.isin(np.arange(len(self)), spaces)

    def _rows_of_spaces(self) -> Indices:
        """spaCy has tokens of nothing but spaces and line breaks."""
        rows = self._blank_rows(self.fields.word)
        words, lines = self.column(self.fields.word, rows).tolist(), self.source.texts(self.records[rows])
        return rows[
            [
                word.isspace() or (not word and bool(_SPACY_SPACE.search(line)))
                for word, line in zip(words, lines, strict=True)
            ]
        ]

    def _blank_rows(self, name: str) -> Indices:
        if (index := self.index_of(name)) is None:
            return self.records[:0]
        starts, ends = self.field_spans(name, None, index)
        initials = self.source.bytes.take(starts)
        odd = np.flatnonzero((starts == ends) | (initials == ord(" ")) | (initials == ord('"')) | self.is_from_r)
        return odd[self.column(name, odd).where(lambda text: not text.strip())]

    @property
    def is_from_r(self) -> bool:
        """R quotes every title and every text, and writes a bare NA where it has nothing."""
        return bool(_QUOTED_TITLES.fullmatch(self.layout.header))

    def _rows_of_several_lines(self) -> Indices:
        return np.flatnonzero(np.diff(self.source.numbers, append=-1)[self.records] != 1)

    def unescaped(self, cells: Column[str]) -> Column[str]:
        if not self.layout.is_quoted:
            return super().unescaped(cells)
        if "NA" in cells.values and self.is_from_r:
            cells = cells.map(lambda cell: "" if cell == "NA" else cell)
        texts = cells.map(partial(cell_text, separator=self.layout.separator))
        return texts.map(from_text) if self.layout.header_line else texts

    def escaped(self, change: Change) -> Column[str]:
        if not self.layout.is_quoted:
            return super().escaped(change)
        texts, separator = change.texts.map(one_line), self.layout.separator
        texts = texts.map(as_text) if self.layout.header_line else texts
        if self.is_from_r:
            return texts.map(lambda text: '"NA"' if text == "NA" else quoted(text, separator))
        if separator != "\t" or not any('"' in text for text in texts.values):
            return texts.map(partial(quoted, separator=separator))
        # Where a quote stands for itself as a word, it does so as a lemma too.
        is_bare = np.zeros(len(texts), np.int64)
        at = texts.where(lambda text: '"' in text)
        lines = self.source.texts(self.records[change.rows[at]])
        is_bare[at] = [texts[row] in line.split("\t") for row, line in zip(at.tolist(), lines, strict=True)]
        return paired(texts, Column([False, True], is_bare)).map(_bare_or_quoted)

    def title(self, name: str) -> str:
        return self.layout.separator + quoted(as_text(name), self.layout.separator)

    def sentence_ids(self, first_rows: Indices) -> list[str]:
        """Sentences may be numbered anew in each document."""
        ids = paired(self.column(self.fields.document, first_rows), self.column(self.fields.sentence, first_rows))
        return ids.map(lambda pair: "-".join(pair) if all(pair) and pair[1].isdecimal() else pair[1]).tolist()

    def token_ids(self, rows: Indices) -> list[str]:
        return self.column(self.fields.number, rows).tolist()

    def misread(self, word: str) -> list[Malformed]:
        found = []
        if word:
            wordless = self._blank_rows(word)
            wordless = wordless if self.is_virtual is None else wordless[~self.is_virtual[wordless]]
            found += self.source.as_malformed(self.records[wordless], repeat("the row has no word"))
        if self.cells.lines is not None:
            rows = self._rows_of_several_lines()
            pairs = zip(self.column(word, rows).tolist(), self.source.texts(self.records[rows]), strict=True)
            swallowing = self.records[rows[["\n" in text.strip() or self._has_rows(record) for text, record in pairs]]]
            found += self.source.as_malformed(
                swallowing, repeat("a cell runs over several rows; is a quote not doubled?")
            )
        return found

    def _has_rows(self, record: str) -> bool:
        """Whether each line of a record would be a row by itself, which the lines of a note would not."""
        lines = [line for line in record.split("\n") if line.strip()]
        n_separators = len(self.fields.names) - 1
        return len(lines) > 2 and all(line.count(self.layout.separator) >= n_separators > 0 for line in lines)


def _number(text: str) -> int:
    return int(text) if text.isdecimal() and len(text) < 10 else -1


def _bare_or_quoted(pair: tuple[str, bool]) -> str:
    text, is_bare = pair
    return text if is_bare and cell_text(text, "\t") == text else quoted(text, "\t")


def _rows(head: Head, separator: str) -> list[Row]:
    rows = first_rows(head.file, head.whole_lines, separator)
    uncommented = (
        row
        for row in rows
        if not (row.cells[0].startswith("# ") and not any(row.cells[1:]))
        and not _DOCUMENT.match(" ".join(row.cells[:2]))
    )
    return list(islice(uncommented, _FIRST_ROWS))


def _evenness(rows: Sequence[Row]) -> float:
    """The share of the rows that have the commonest number of cells, if that is more than one."""
    (width, n_rows), *_ = Counter(len(row.cells) for row in rows).most_common(1) or [(0, 0)]
    return n_rows / len(rows) if width > 1 else 0


def _is_table(head: Head, separator: str) -> bool:
    """Lines of prose can have equally many commas or spaces too, so a table also has a table's name, a header or a
    column of labels."""
    rows = _rows(head, separator)
    if separator == " " and _DOCUMENT.match(head.lines[0]):
        return True
    # A word that has no tag yet is alone on its line.
    full = [row for row in rows if len(row.cells) > 1]
    evenness = _evenness(full) if len(full) * 4 > len(rows) else 0
    cuts_tags = any("(" in cell[1:] and ")" not in cell for row in rows for cell in row.cells)
    if evenness <= 0.5 or (separator == "," and cuts_tags) or _is_list_of_tags(head):
        return False
    if head.suffix in _TABLE_SUFFIXES:
        return True
    width = max(len(row.cells) for row in rows)
    if evenness < _EVEN or width > len(rows) + 2:
        return False
    if all(map(is_usual_name, rows[0].cells)) or set(head.titles) & set(rows[0].cells):
        return len(rows) > 1
    if separator != " " and mostly(any(" " in cell for cell in row.cells) for row in rows):
        return False
    columns = zip(*(row.cells[1:] for row in rows if len(row.cells) > 1), strict=False)
    n_words = len({row.cells[0] for row in rows})
    return any(_has_labels(head, column, n_words) for column in columns)


def _has_labels(head: Head, cells: Sequence[str], n_words: int) -> bool:
    """Tags are the spec's, or far fewer than the words, or never look like words."""
    cells = [cell for cell in cells if any(map(str.isalpha, cell))]
    if mostly(map(head.is_tag, cells)) or 1 < len(set(cells)) < min(n_words, len(cells)) / 2:
        return True
    return len(cells) > 1 and all(cell.isupper() or not _PROSE_WORD.fullmatch(cell) for cell in cells)


def _is_list_of_tags(head: Head) -> bool:
    """Tags may have commas in them, and those in UD's notation a space."""
    return mostly(head.is_tag(line) or _UD_TAG.fullmatch(line) for line in head.content)


class _Table(LineFormat, WritableFormat):
    separators: ClassVar[str]
    lacks = (COMMENTS,)
    is_sheet = True

    @abstractmethod
    def separator(self, head: Head) -> str: ...

    def is_unmistakable(self, head: Head) -> bool:
        return False

    def layout(self, head: Head) -> Layout:
        separator = self.separator(head)
        rows = _rows(head, separator)
        cells = [row.cells for row in rows]
        layout = Layout(_TableBatch, numbered_fields(cells), separator, is_quoted=separator != " ")
        if (at := find_header(head.file, rows, head.titles)) is not None:
            fields = named_fields(list(map(from_text, cells[at])), cells[at + 1 :])
            layout = replace(
                layout,
                fields=fields,
                header_line=rows[at].line,
                width=len(cells[at]),
                header=head.lines[rows[at].line - 1],
            )
        is_unbroken = len(rows) == _FIRST_ROWS and rows[-1].line - rows[1].line == len(rows) - 2
        at = layout.fields.names.index(layout.fields.number) if layout.fields.number else None
        has_restarts = at is not None and sum(row[at : at + 1] == ["1"] for row in cells) > 1
        if is_unbroken and not layout.fields.sentence and not has_restarts:
            layout = replace(layout, stops=layout.fields.word or next(iter(layout.fields.unnamed), ""))
        return layout

    def place_for(self, fields: Fields, wish: Wish) -> TagFields:
        """A table with CoNLL-U's columns has a place for each kind of tag, as CoNLL-U has."""
        own, other = (
            next(iter(fields.places(is_spanning=kind)), ()) for kind in (wish.is_spanning, not wish.is_spanning)
        )
        is_universal = bool(own) and plain(own[0]).startswith("upos")
        if wish.old and own and wish.old == other and own[0] != other[0]:
            return own
        if wish.old and (wish.is_spanning or not (is_universal and wish.old[0] == own[0])):
            return wish.old
        return () if any(plain(name) == "tag" for name in fields.names) else ("tag",)

    def is_as_written(self, batch: Batch) -> bool:
        return isinstance(batch, LineBatch) and batch.layout.is_quoted

    def _escaped(self, text: str) -> str:
        return quoted(as_text(one_line(text)), self.separators[0])

    def header(self, tokens: Tokens) -> bytes:
        titles = (f"column{name}" if name.isdecimal() else name for name in tokens.named(self.lacks))
        return (self.separators[0].join(map(self._escaped, titles)) + "\n").encode()

    def write(self, tokens: Tokens) -> bytes:
        lines = cells_of(list(tokens.named(self.lacks).values()), self._escaped, self.separators[0], "\n")
        return sentence_lines([lines], tokens.bounds, constant(b"", len(tokens.bounds) - 1), b"\n")


class Tsv(_Table):
    """Columns with spaces between them, and a list with one column, count as this format too."""

    name = "tsv"
    usual_suffixes = (*_TABLE_SUFFIXES, ".txt")
    new_suffix = ".tsv"
    separators = "\t "

    def _has_tabs(self, head: Head) -> bool:
        # Tokens that are not tagged yet may have no tab, so a part of the lines is enough.
        n_tabbed = sum("\t" in line.lstrip() for line in head.content)
        return n_tabbed * 4 > len(head.content) or (n_tabbed > 0 and head.suffix == ".tsv")

    def recognises(self, head: Head) -> bool:
        if self._has_tabs(head):
            return True
        if head.suffix == ".csv" or Csv().recognises(head):
            return False
        is_prose = any(" " in line.strip() for line in head.content) or mostly(map(_SENTENCE_END.search, head.content))
        return not is_prose or _is_list_of_tags(head) or head.suffix == ".tsv" or _is_table(head, " ")

    def separator(self, head: Head) -> str:
        return " " if not self._has_tabs(head) and _is_table(head, " ") else "\t"


class Csv(_Table):
    name = "csv"
    usual_suffixes = (".csv",)
    new_suffix = ".csv"
    separators = ",;"

    def recognises(self, head: Head) -> bool:
        return head.suffix == ".csv" or any(_is_table(head, separator) for separator in ";,")

    def separator(self, head: Head) -> str:
        """Tags have commas more often than semicolons, so semicolons that cut the rows evenly are the separator,
        unless they cut through quoted cells or leave the header whole."""
        for mark in "|;":
            if sum(map(is_usual_name, head.lines[0].split(mark))) > 1:
                return mark
        rows = _rows(head, ";")
        cuts_quotes = mostly(any(',"' in cell or '",' in cell for cell in row.cells) for row in rows)
        has_other_header = any(
            len(row.cells) == 1 and any(map(is_usual_name, row.cells[0].split(",")[1:])) for row in rows[:1]
        )
        return ";" if _evenness(rows) >= 0.5 and not cuts_quotes and not has_other_header else ","

    def header(self, tokens: Tokens) -> bytes:
        # Without the mark at its start, Excel does not read a CSV file as UTF-8.
        return "\ufeff".encode() + super().header(tokens)
