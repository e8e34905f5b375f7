"""MBT's format: a word and a tag on each line, and `<utt>` after each sentence."""

import re
from dataclasses import dataclass

from tagsetc.corpus.format import Head, mostly
from tagsetc.corpus.parsing.headers import numbered_fields
from tagsetc.corpus.parsing.token_lines import Layout, LineBatch, LineFormat, Lines

_UTTERANCE = re.compile("<utt>")


@dataclass(kw_only=True)
class _MbtBatch(LineBatch):
    last_lines = (b"<utt>",)

    @classmethod
    def sort(cls, lines: Lines) -> None:
        lines.drop_comments()
        lines.drop_markup(_UTTERANCE)


class Mbt(LineFormat):
    name = "mbt"
    usual_suffixes = (".mbt", ".data")

    def recognises(self, head: Head) -> bool:
        return "<utt>" in head.lines or head.suffix == ".mbt"

    def layout(self, head: Head) -> Layout:
        separator = "\t" if mostly("\t" in line for line in head.content) else " "
        rows = [line.split("\t" if separator == "\t" else None) for line in head.content]
        return Layout(_MbtBatch, numbered_fields(rows), separator)
