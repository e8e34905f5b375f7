"""Treebanks in Penn's brackets. A leaf is a tag and a word, as in `(NN cat)`."""

import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import partial

import numpy as np

from tagsetc.common import limits
from tagsetc.common.errors import ReadError
from tagsetc.corpus.batch import Malformed
from tagsetc.corpus.columns import Column, Indices
from tagsetc.corpus.edits import Change, Handle, Patch, Splicer
from tagsetc.corpus.fields import Fields
from tagsetc.corpus.format import Format, Head, Part, mostly
from tagsetc.corpus.parsing.running_text import RunningBatch
from tagsetc.corpus.parsing.streams import Piece, check_utf8, pieces

_START = re.compile(r"(?:(?:\*x\*|<)[^\n]*\n\s*|/[*~].*?[*~]/\s*)*\(\s*(?:[^\s()]+\s*)?\(\s*[^\s()]+[\s(]", re.DOTALL)
_LEAF = re.compile(rb"\(\s*([^\s()]+)\s+([^\s()]+)\s*\)")
# Comments, and the markup of the Chinese treebank.
_NO_TREE = re.compile(rb"/[*~].*?[*~]/(?=\s)|^\*x\*[^\n]*|^<[^\n]*", re.DOTALL | re.MULTILINE)
_TRACE = re.compile(rb"\*[^\s]*\*(?:-\d+)?|\*(?:-\d+)?|0")
_NO_WORDS = (b"-NONE-", b"ID", b"CODE", b"META", b"METADATA")
_ESCAPES = {"-LRB-": "(", "-RRB-": ")", "-LSB-": "[", "-RSB-": "]", "-LCB-": "{", "-RCB-": "}"}
_ESCAPED = re.compile("|".join(_ESCAPES))


def _escaped(text: str) -> str:
    return "_".join(text.replace("(", "-LRB-").replace(")", "-RRB-").split()) or "_"


@dataclass(kw_only=True)
class _BracketBatch(RunningBatch):
    has_columns = False

    def _column(self, name: str, rows: Indices | None) -> Column[str]:
        """Penn's own tag for a bracket is `-LRB-`, so that stays."""
        column = super()._column(name, rows)
        return column.map(lambda text: text if name == "tag" and text in _ESCAPES else _unescaped(text))

    def beyond_tokens(self) -> list[str]:
        return ["the trees, with their empty elements"]

    @property
    def handle(self) -> Handle:
        return Splicer(self.piece.data, self.piece.size, self._patches)

    def _patches(self, changes: Sequence[Change]) -> list[Patch]:
        patches = []
        for field, rows, texts, *_ in changes:
            if field not in self.spans:
                raise ReadError(self.file, 0, f"a leaf has no place for '{field}'; choose another format with --to")
            for at in texts.where(lambda text: " " in text)[:1].tolist() if field == "tag" else ():
                reason = f"a leaf cannot have the tag '{texts[at]}', with its space; choose another format with --to"
                raise ReadError(self.file, int(self.lines[rows[at]]), reason)
            starts, ends = (own[rows] for own in self.spans[field])
            lacks_joint = (starts == self.spans["word"][1][rows]).tolist() if field == "lemma" else [False] * len(rows)
            written = [
                ("-" if lacks else "") + _escaped(text) for lacks, text in zip(lacks_joint, texts.tolist(), strict=True)
            ]
            patches.append(Patch(starts, ends, Column([text.encode() for text in written], np.arange(len(rows)))))
        return patches


def _unescaped(text: str) -> str:
    return _ESCAPED.sub(lambda match: _ESCAPES[match[0]], text).replace("\\/", "/").replace("\\*", "*")


def _trees(piece: Piece) -> tuple[bytes, Indices, Indices]:
    """The text without what is no tree, where its brackets are, and the depth after each."""
    data = _NO_TREE.sub(lambda match: re.sub(rb"[^\n]", b" ", match[0]), piece.data[: piece.size])
    text = np.frombuffer(data, np.uint8)
    brackets = np.flatnonzero((text == ord("(")) | (text == ord(")")))
    return data, brackets, np.cumsum(np.where(text[brackets] == ord("("), 1, -1))


def _cut(piece: Piece) -> int:
    data, brackets, depths = _trees(piece)
    ends = brackets[depths <= 0]
    return int(ends[-1]) + 1 if len(ends) else len(data) if len(data) > limits.SENTENCE_BYTES else 0


def _is_word(leaf: re.Match[bytes], *, has_bare_traces: bool) -> bool:
    return leaf[1] not in _NO_WORDS and not (has_bare_traces and leaf[1] != b"NUM" and _TRACE.fullmatch(leaf[2]))


def _parse(fields: Fields, has_bare_traces: bool, piece: Piece) -> _BracketBatch:
    check_utf8(piece)
    data, brackets, depths = _trees(piece)
    leaves = [leaf for leaf in _LEAF.finditer(data) if _is_word(leaf, has_bare_traces=has_bare_traces)]
    tag_starts, tag_ends, starts, ends = (
        np.array([(*one.span(1), *one.span(2)) for one in leaves], np.int64).reshape(-1, 4).T
    )
    spans = {"word": (starts, ends), "tag": (tag_starts, tag_ends)}
    if fields.lemma:
        joints = np.array([_joint(leaf[2]) for leaf in leaves], np.int64) + starts
        spans |= {"word": (starts, joints), "lemma": (np.minimum(joints + 1, ends), ends)}
    breaks = np.flatnonzero(np.frombuffer(data, np.uint8) == ord("\n"))
    trees, tree_ends = np.searchsorted(brackets[depths <= 0], starts), brackets[depths <= 0]
    malformed = []
    if len(depths) and (depths[-1] or depths.min() < 0):
        at = (
            brackets[np.argmax(depths < 0)]
            if depths.min() < 0
            else brackets[np.searchsorted(brackets, tree_ends.max(initial=-1), "right")]
        )
        line = piece.first_line + int(np.searchsorted(breaks, at))
        malformed.append(
            Malformed(
                line,
                "the brackets of this tree do not match",
                data[at : at + 60].decode(errors="ignore").partition("\n")[0],
            )
        )
    return _BracketBatch(
        piece.file, fields, piece.first_line, piece.first_line + np.searchsorted(breaks, starts),
        np.flatnonzero(np.diff(trees, prepend=-1)), malformed=malformed, piece=piece, spans=spans,
    )  # fmt: skip


def _joint(leaf: bytes) -> int:
    """The hyphen between a word and its lemma. If both have hyphens, that is the middle one."""
    hyphens = [at for at in range(1, len(leaf) - 1) if leaf[at] == ord("-")]
    return hyphens[len(hyphens) // 2] if hyphens else len(leaf)


class Brackets(Format):
    name = "brackets"
    usual_suffixes = (".mrg", ".psd", ".ptb")

    def recognises(self, head: Head) -> bool:
        text = "\n".join(head.lines).lstrip()
        return bool(_START.match(text) and _LEAF.search(head.data)) and not mostly(
            "\t" in line.strip() for line in head.content
        )

    def read(self, head: Head, blocks: Iterable[bytes]) -> Iterator[Part]:
        """The historical corpora have traces under ordinary labels, and some have lemmas, as in `(N kettir-köttur)`."""
        has_bare_traces = head.suffix == ".psd" or b"(ID " in head.data
        leaves = (leaf for leaf in _LEAF.finditer(head.data) if _is_word(leaf, has_bare_traces=has_bare_traces))
        fields = Fields(("word", "tag"), "word", tags=(("tag",),))
        if mostly(_joint(leaf[2]) < len(leaf[2]) and not leaf[2].startswith(b"-") for leaf in leaves):
            fields = Fields(("word", "tag", "lemma"), "word", "lemma", (("tag",),))
        return (
            Part(partial(_parse, fields, has_bare_traces, piece), piece.size)
            for piece in pieces(head.file, blocks, _cut)
        )
