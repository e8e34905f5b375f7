"""The columns that Frog prints. A multiword unit is one line, with its words, lemmas and tags joined by `_`."""

import re
from dataclasses import dataclass

import numpy as np

from tagsetc.corpus.columns import Column, Flags, paired
from tagsetc.corpus.edits import Change
from tagsetc.corpus.fields import Fields
from tagsetc.corpus.format import Head, mostly
from tagsetc.corpus.parsing.numbered_lines import NumberedBatch, numbered_rows
from tagsetc.corpus.parsing.token_lines import Layout, LineFormat

_FIELDS = Fields(("id", "word", "lemma", "morphology", "tag", "confidence"), "word", "lemma", (("tag",),))
_CONFIDENCE = re.compile(r"[01]\.\d{3,}")
_JOINT = re.compile(b"_")


def _n_words(pair: tuple[str, str]) -> int:
    word, tag = pair
    n_joints = tag.count("_")
    return n_joints + 1 if tag != "_" and (n_joints == word.count("_") or n_joints == tag.count(")_")) else 1


@dataclass(kw_only=True)
class _FrogBatch(NumberedBatch):
    """`is_in_unit` marks the words of multiword units, and `lacks_joint` those that have no part of a field."""

    is_in_unit: Flags | None = None
    lacks_joint: dict[str, Flags] | None = None

    def finish(self) -> None:
        """Gives each word of a multiword unit a row of its own."""
        if not any("_" in tag for tag in self.column("tag").values):
            return
        sizes = paired(self.column("word"), self.column("tag")).array(_n_words)
        first_rows, self.lacks_joint = np.cumsum(sizes) - sizes, {}
        for name in ("word", "lemma", "tag"):
            starts, ends = (edges.repeat(sizes) for edges in self.field_spans(name, None, _FIELDS.names.index(name)))
            lacks_joint = self.lacks_joint[name] = np.zeros(len(starts), bool)
            for first, size in zip(first_rows[sizes > 1].tolist(), sizes[sizes > 1].tolist(), strict=True):
                joints = [
                    match.start() for match in _JOINT.finditer(self.source.piece.data, starts[first], ends[first])
                ]
                others = slice(first + 1, first + size)
                if len(joints) == size - 1:
                    starts[others], ends[first : first + size - 1] = np.array(joints) + 1, joints
                elif name != "word":
                    starts[others], lacks_joint[others] = ends[first], True
            self.spans[name] = starts, ends
        self.starts, self.is_in_unit = first_rows[self.starts], (sizes > 1).repeat(sizes)
        self.lines, self.records = self.lines.repeat(sizes), self.records.repeat(sizes)
        self.is_virtual = None
        self._whole.clear()

    def escaped(self, change: Change) -> Column[str]:
        texts = super().escaped(change)
        if self.is_in_unit is None or self.lacks_joint is None or change.field not in self.spans:
            return texts
        kinds = (self.is_in_unit.astype(np.int64) + self.lacks_joint[change.field])[change.rows]
        return paired(Column([None, "", "_"], kinds), texts).map(_in_unit)

    def filled_fields(self) -> list[str]:
        return [name for name in super().filled_fields() if name != "id"]


def _in_unit(pair: tuple[str | None, str]) -> str:
    """Within a unit an underscore would be a joint, so a lemma goes without those that mark a compound."""
    joint, text = pair
    return text if joint is None else joint + text.replace("_", "")


class Frog(LineFormat):
    name = "frog"
    usual_suffixes = (".frog", ".out")

    def recognises(self, head: Head) -> bool:
        return mostly(len(row) > 5 and _CONFIDENCE.fullmatch(row[5]) for row in numbered_rows(head))

    def layout(self, head: Head) -> Layout:
        return Layout(_FrogBatch, _FIELDS)
