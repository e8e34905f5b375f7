"""The `.plk` files of the Spoken Dutch Corpus. `<au>` opens an utterance, and `<mu>` a transcriber's comment."""

import re
from dataclasses import dataclass

import numpy as np

from tagsetc.corpus.columns import Indices
from tagsetc.corpus.fields import Fields
from tagsetc.corpus.format import Head
from tagsetc.corpus.parsing.token_lines import Layout, LineBatch, LineFormat, Lines

_FIELDS = Fields(("word", "tag", "lemma"), "word", "lemma", (("tag",),))
_UNIT = re.compile(r"<[am]u[\s>]")
_UNIT_ID = re.compile(rb'<[am]u [^>\n]*?\bid="([^"\n]*)')


@dataclass(kw_only=True)
class _PlkBatch(LineBatch):
    @classmethod
    def sort(cls, lines: Lines) -> None:
        marked, markup = lines.drop_markup(_UNIT)
        in_comment = np.append(False, markup.array(lambda line: line.startswith("<mu"), bool))
        lines.is_virtual = in_comment[np.searchsorted(marked, np.arange(len(lines.is_token)))]

    def sentence_ids(self, first_rows: Indices) -> list[str]:
        return self.found_above(first_rows, _UNIT_ID)

    def beyond_tokens(self) -> list[str]:
        return ["the speakers and times"]


class Plk(LineFormat):
    name = "plk"
    suffixes = (".plk",)

    def recognises(self, head: Head) -> bool:
        return head.data.startswith((b"<au ", b"<mu "))

    def encoding(self, head: Head) -> str:
        return "latin-1"

    def layout(self, head: Head) -> Layout:
        return Layout(_PlkBatch, _FIELDS, has_markup=True)
