"""CoNLL-U: the ids, the heads and the `# text` follow the new tokens."""

import re
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from itertools import groupby

import numpy as np

from tagsetc.corpus.formats.conllu import COLUMNS, GLUE, with_note
from tagsetc.corpus.parsing.xml_edits import Edit
from tagsetc.corpus.recutting.cutter import Recut, pieces
from tagsetc.corpus.recutting.tables import LineCutter
from tagsetc.corpus.tokens import SPACE_AFTER

# What a part of a word can be to its first part.
_PART_RELATIONS = ("_", "dep", "goeswith")
_NUMBER = re.compile(r"(?<![^|-])\d+")
_TEXT, _ID = re.compile(r"# *text *="), re.compile(r"# *sent_id *= *(.*)")
_Line = dict[str, str]


@dataclass
class _Sentence:
    """It has the bytes from `start` to `end`."""

    start: int
    end: int
    comments: list[str]
    lines: list[_Line]

    def index(self, number: int) -> int:
        return [line["ID"] for line in self.lines].index(str(number))

    @property
    def size(self) -> int:
        return sum(line["ID"].isdecimal() for line in self.lines)

    def fused(self) -> Iterator[range]:
        for first, _, last in (line["ID"].partition("-") for line in self.lines if "-" in line["ID"]):
            yield range(int(first), int(last) + 1)

    def renumber(self, new: Callable[[int], int]) -> None:
        for line in self.lines:
            for name in ("ID", "HEAD", "DEPS"):
                line[name] = _NUMBER.sub(lambda match: str(new(int(match[0]))), line[name])

    def text(self) -> str:
        covered = {str(number) for numbers in self.fused() for number in numbers}
        written = (line for line in self.lines if "." not in line["ID"] and line["ID"] not in covered)
        return "".join(line["FORM"] + ("" if _is_glued(line) else " ") for line in written).rstrip()

    def renew_text(self) -> None:
        self.comments = [f"# text = {self.text()}" if _TEXT.match(line) else line for line in self.comments]

    def written(self, newline: str) -> str:
        return newline.join([*self.comments, *("\t".join(line.values()) for line in self.lines)])


def _is_glued(line: _Line) -> bool:
    return GLUE in line["MISC"].split("|")


class ConlluCutter(LineCutter):
    def _sentence(self, row: int) -> tuple[_Sentence, int]:
        """With the number that the token has in it."""
        if self.batch.fields.names != COLUMNS:
            raise self.refusal(row, "the further columns of CoNLL-U Plus may refer to the tokens")
        source, record = self.batch.source, self.batch.records[row]
        breaks = np.concatenate([[-1], np.flatnonzero(source.is_break), [len(source.is_break)]])
        first, end = breaks[breaks.searchsorted(record) - 1 :][:2]
        lines = source.texts(np.arange(first + 1, end))
        comments = [line for line in lines if line.startswith("#")]
        cells = [dict(zip(COLUMNS, line.split("\t"), strict=False)) for line in lines if not line.startswith("#")]
        sentence = _Sentence(int(source.cells.starts[first + 1]), int(source.cells.ends[end - 1]), comments, cells)
        return sentence, int(self.batch.column("ID")[row])

    def recut(self, recuts: Sequence[Recut]) -> Iterator[Edit]:
        for _, group in groupby(reversed(recuts), lambda recut: self.batch.starts.searchsorted(recut.row, "right")):
            own = list(group)
            sentence, _ = self._sentence(own[0].row)
            text = sentence.text()
            for recut in own:
                self.require_adjacent(recut)
                self._recut(sentence, int(self.batch.column("ID")[recut.row]), recut)
            if sentence.text() != text:
                sentence.renew_text()
            yield Edit(sentence.start, sentence.end, sentence.written(self.newline))

    def _recut(self, sentence: _Sentence, number: int, recut: Recut) -> None:
        at, last = sentence.index(number), number + recut.size - 1
        if any(number in numbers or last in numbers for numbers in sentence.fused()):
            raise self.refusal(recut.row, "it is part of a fused word")
        first, *others = old = sentence.lines[at : at + recut.size]
        for row, line in zip(recut.rows[1:], others, strict=True):
            self.require_nothing_lost(row, _own_layers(line, first, sentence))
        text = "".join(line["FORM"] + ("" if _is_glued(line) else " ") for line in old)
        is_glued = [not gap for _, gap in pieces(text, recut.words)]
        is_glued[-1] = _is_glued(old[-1])
        sentence.renumber(lambda own: own + len(recut.words) - recut.size if own > last else own)
        new = [first, *(_part_of(first, number + step) for step in range(1, len(recut.words)))]
        for line, word, glue in zip(new, recut.words, is_glued, strict=True):
            line["FORM"] = word
            if glue != _is_glued(line):
                line["MISC"] = with_note(SPACE_AFTER, (line["MISC"], "No" if glue else "")) or "_"
        sentence.lines[at : at + recut.size] = new

    def _require_no_syntax(self, row: int, sentence: _Sentence) -> None:
        if any(line[name] != "_" for line in sentence.lines for name in ("HEAD", "DEPS")):
            raise self.refusal(row, "a sentence is one dependency tree, which would be broken")

    def _require_no_comments(self, row: int, sentence: _Sentence) -> None:
        if any(not _TEXT.match(line) and not _ID.match(line) for line in sentence.comments):
            raise self.refusal(row, "the comments above the next sentence would be lost")

    def split_before(self, row: int) -> list[Edit]:
        first, number = self._sentence(row)
        self._require_no_syntax(row, first)
        if any(number in numbers[1:] for numbers in first.fused()):
            raise self.refusal(row, "it is part of a fused word")
        at = first.index(number) - any(number in numbers for numbers in first.fused())
        ids = [f"# sent_id = {self._new_id(match[1])}" for line in first.comments if (match := _ID.match(line))]
        second = _Sentence(0, 0, [*ids, *filter(_TEXT.match, first.comments)], first.lines[at:])
        second.renumber(lambda own: own - number + 1)
        del first.lines[at:]
        first.renew_text()
        second.renew_text()
        return [
            Edit(first.start, first.end, (2 * self.newline).join(one.written(self.newline) for one in (first, second)))
        ]

    def _new_id(self, old: str) -> str:
        return next(new for number in range(2, len(self.data)) if (new := f"{old}.{number}").encode() not in self.data)

    def join_after(self, row: int) -> list[Edit]:
        (first, _), (second, _) = self._sentence(row), self._sentence(row + 1)
        self._require_no_syntax(row, first)
        self._require_no_syntax(row, second)
        self._require_no_comments(row, second)
        second.renumber(lambda own: own + first.size)
        first.lines += second.lines
        first.renew_text()
        return [Edit(first.start, second.end, first.written(self.newline))]


def _part_of(first: _Line, number: int) -> _Line:
    """In a tree, a new token hangs from the first part by the relation that says nothing."""
    line = dict.fromkeys(COLUMNS, "_") | {"ID": str(number)}
    if first["HEAD"] != "_":
        line |= {"HEAD": first["ID"], "DEPREL": "dep"}
    if first["DEPS"] != "_":
        line["DEPS"] = f"{first['ID']}:dep"
    return line


def _own_layers(line: _Line, first: _Line, sentence: _Sentence) -> Iterator[str]:
    yield from (name for name in ("LEMMA", "UPOS", "XPOS", "FEATS") if line[name] != "_")
    if line["MISC"] not in ("_", GLUE):
        yield "MISC"
    heads = {number for other in sentence.lines for name in ("HEAD", "DEPS") for number in _NUMBER.findall(other[name])}
    if line["ID"] in heads or line["HEAD"] not in ("_", first["ID"]) or line["DEPREL"] not in _PART_RELATIONS:
        yield "place in the dependency tree"
