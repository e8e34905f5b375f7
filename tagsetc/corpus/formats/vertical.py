"""The vertical files of CWB, Sketch Engine and TreeTagger: tokens in columns, between lines of markup."""

import html
import re
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from tagsetc.corpus.columns import Column, Flags, Indices, constant
from tagsetc.corpus.edits import Change, Patch
from tagsetc.corpus.fields import Fields, TagFields
from tagsetc.corpus.format import Head, Wish, WritableFormat, mostly
from tagsetc.corpus.parsing.cells import Row
from tagsetc.corpus.parsing.headers import find_header, named_fields, numbered_fields
from tagsetc.corpus.parsing.token_lines import Layout, LineBatch, LineFormat, Lines
from tagsetc.corpus.tokens import (
    COMMENTS,
    FUSED,
    SENTENCE_ID,
    SPACE_AFTER,
    SURFACE,
    Tokens,
    cells_of,
    one_line,
    sentence_lines,
)

_SENTENCES = "s|sentence|sent|satz|zin"
_SENTENCE = re.compile(rf"</?(?:{_SENTENCES})[\s/>]", re.IGNORECASE)
_BOUNDARY = re.compile(rf"</?(?:{_SENTENCES}|utt|u|p|paragraph|text|doc)[\s/>]", re.IGNORECASE)
_SENTENCE_ID = re.compile(rf"""<(?:{_SENTENCES}) (?:[^>\n]*? )?(?:xml:)?id=["']([^"'\n]*)""".encode(), re.IGNORECASE)
_STRUCTURE = re.compile(rf"</\w+>|<(?:{_SENTENCES}|p|text|doc)(?: [^\t]*)?/?>")
_KEPT_MARKUP = re.compile(rf"""</?(?:{_SENTENCES})(?: id=["'][^"']*["'])?>|<g/>|<!-- #vrt """)
# The Language Bank of Finland's way to name the columns.
_DECLARED = re.compile(r"<!-- #vrt positional-attributes: (.*?) *-->")
_REFERENCE = re.compile(r"&(?:amp|lt|gt|quot|apos|#\d{1,7}|#x[0-9a-fA-F]{1,6});")
# What TreeTagger writes where it has no lemma.
_UNKNOWN = "<unknown>"


def _unescaped(cell: str) -> str:
    cell = cell.strip(" ")
    if cell == _UNKNOWN:
        return ""
    return _REFERENCE.sub(lambda match: html.unescape(match[0]), cell) if "&" in cell else cell


def _escaped(text: str) -> str:
    return html.escape(one_line(text), quote=False) or "_"


def _attribute_name(title: str) -> str:
    return f"column{title}" if title.isdecimal() else re.sub(r"\W", "_", title).lower()


@dataclass(kw_only=True)
class _VerticalBatch(LineBatch):
    takes_columns = True
    last_lines = (b"</s>", b"</sentence>")

    @classmethod
    def sort(cls, lines: Lines) -> None:
        lines.drop_comments()
        lines.drop_markup(_BOUNDARY)

    def unescaped(self, cells: Column[str]) -> Column[str]:
        return cells.map(_unescaped)

    def escaped(self, change: Change) -> Column[str]:
        return change.texts.map(_escaped)

    def index_of(self, name: str) -> int | None:
        if name not in self.fields.names and _attribute_name(name) in self.fields.names:
            name = _attribute_name(name)
        return super().index_of(name)

    def title_patch(self, names: Sequence[str]) -> Patch:
        """New names go before the end of the comment that has the others."""
        records = np.flatnonzero(self.source.numbers == self.layout.declaration_line)
        ends = self.cells.ends[records] - len(" -->")
        return Patch(ends, ends, constant("".join(f" {_attribute_name(name)}" for name in names).encode(), len(ends)))

    def sentence_ids(self, first_rows: Indices) -> list[str]:
        return list(map(_unescaped, self.found_above(first_rows, _SENTENCE_ID)))

    def _markup(self) -> tuple[Indices, list[str]]:
        records = np.flatnonzero(~self.source.is_token & (self.cells.n_filled > 0))
        return records, self.source.texts(records)

    def is_glued(self) -> Flags:
        records, lines = self._markup()
        rows = np.searchsorted(self.records, records[[line == "<g/>" for line in lines]]) - 1
        is_glued = np.zeros(len(self), bool)
        is_glued[rows[rows >= 0]] = True
        return is_glued

    def beyond_tokens(self) -> list[str]:
        return [] if all(map(_KEPT_MARKUP.match, self._markup()[1])) else ["the markup around the sentences"]


class Vertical(LineFormat, WritableFormat):
    name = "vertical"
    suffixes = (".vrt", ".vert", ".tt")
    new_suffix = ".vrt"
    lacks = (FUSED, COMMENTS)

    def recognises(self, head: Head) -> bool:
        """A transcript has remarks such as <laughs>, which do not make it a vertical file."""
        if head.suffix == ".csv" or not mostly("\t" in line or " " not in line.strip() for line in head.content):
            return False
        if not any(_STRUCTURE.fullmatch(line) or line.endswith(f"\t{_UNKNOWN}") for line in head.lines):
            return False
        first = [Row(1, line.split("\t")) for line in head.content[:1]]
        return find_header(head.file, first, ()) is None or head.lines[0] != head.content[0]

    def layout(self, head: Head) -> Layout:
        rows = [line.split("\t") for line in head.content]
        fields, line = numbered_fields(rows), 0
        for number, text in enumerate(head.lines, 1):
            if not line and (declared := _DECLARED.fullmatch(text)):
                fields, line = named_fields([name.rstrip("/") for name in declared[1].split()], rows), number
        marks_sentences = any(map(_SENTENCE.match, head.lines)) or "" in "\n".join(head.lines).strip().split("\n")
        stops = "" if marks_sentences else fields.word or next(iter(fields.unnamed), "")
        return Layout(_VerticalBatch, fields, stops=stops, has_markup=True, declaration_line=line)

    def place_for(self, fields: Fields, wish: Wish) -> TagFields:
        return wish.old or (() if "tag" in fields.names else ("tag",))

    def header(self, tokens: Tokens) -> bytes:
        names = list(tokens.named(SURFACE))
        if names == ["word", "tag", "lemma"][: len(names)]:
            return b""
        return f"<!-- #vrt positional-attributes: {' '.join(map(_attribute_name, names))} -->\n".encode()

    def write(self, tokens: Tokens) -> bytes:
        cells = [
            cells_of(list(tokens.named(SURFACE).values()), _escaped, "\t", "\n"),
            tokens.other(SPACE_AFTER).map(lambda text: b"<g/>\n" if text == "No" else b""),
        ]
        ids = tokens.other(SENTENCE_ID).take(tokens.bounds[:-1])
        openings = ids.map(lambda name: (f'<s id="{html.escape(one_line(name))}">\n' if name else "<s>\n").encode())
        return sentence_lines(cells, tokens.bounds, openings, b"</s>\n")
