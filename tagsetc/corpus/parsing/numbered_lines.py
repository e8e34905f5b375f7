"""Lines that start with the number of their word, as in the CoNLL formats."""

import re
from dataclasses import dataclass
from itertools import repeat

import numpy as np

from tagsetc.corpus.columns import Indices
from tagsetc.corpus.format import Head, mostly
from tagsetc.corpus.parsing.token_lines import LineBatch, Lines

_WORD, _RANGE, _EMPTY_NODE, _BAD = range(4)
_ID = re.compile(r"\d+(?:(-)\d+|(\.)\d+)?", re.ASCII)
_SENTENCE_ID = re.compile(rb"# *sent_id *= *([^\r\n]*[^\s])")
_NO_NUMBER = "the line does not start with a word's number, such as 3, 3-4 or 3.1, with no space around it"


def numbered_rows(head: Head) -> list[list[str]]:
    """The cells of the first lines, if those are numbered from the first on."""
    rows = [line.split("\t") for line in head.content if not line.startswith("#")]
    numbered = [row for row in rows if _ID.fullmatch(row[0])]
    return numbered if numbered and numbered[0] is rows[0] and mostly(_ID.fullmatch(row[0]) for row in rows) else []


def _kind(text: str) -> int:
    match = _ID.fullmatch(text)
    return match.lastindex or _WORD if match else _BAD


@dataclass(kw_only=True)
class NumberedBatch(LineBatch):
    """A range, such as `3-4`, is no token, and an empty node, such as `3.1`, is a virtual one."""

    @classmethod
    def sort(cls, lines: Lines) -> None:
        lines.is_token &= lines.initials != ord("#")
        lines.reject_misshapen(" (fields are separated by tabs, and none is empty)")
        cells = lines.cells
        # One or two digits are by far the commonest, and need no closer look.
        ends = cells.edges.take(cells.first + 1)
        is_plain = (lines.initials - np.uint8(48) < 10) & (lines.bytes.take(ends - 1) - np.uint8(48) < 10)
        odd = np.flatnonzero(lines.is_token & ~(is_plain & (ends - cells.starts <= 2)))
        if not len(odd):
            return
        kinds = lines.cell(odd, 0).array(_kind)
        lines.reject(odd[kinds == _BAD], repeat(_NO_NUMBER))
        lines.is_token[odd[kinds == _RANGE]] = False
        if (kinds == _EMPTY_NODE).any():
            lines.is_virtual = np.zeros(len(lines.is_token), bool)
            lines.is_virtual[odd[kinds == _EMPTY_NODE]] = True

    def sentence_ids(self, first_rows: Indices) -> list[str]:
        return self.found_above(first_rows, _SENTENCE_ID)

    def token_ids(self, rows: Indices) -> list[str]:
        return self.column(self.fields.names[0], rows).tolist()
