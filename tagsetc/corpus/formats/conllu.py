"""CoNLL-U, and CoNLL-U Plus, which names its columns (universaldependencies.org/format.html)."""

import re
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from functools import partial

import numpy as np

from tagsetc.corpus.batch import Batch, Fused
from tagsetc.corpus.columns import Column, Flags, Indices, constant, intern, overlaid, paired
from tagsetc.corpus.edits import Change
from tagsetc.corpus.fields import UNTAGGED, Fields, TagFields
from tagsetc.corpus.format import Head, Wish, WritableFormat, mostly
from tagsetc.corpus.parsing.headers import plain
from tagsetc.corpus.parsing.numbered_lines import NumberedBatch, numbered_rows
from tagsetc.corpus.parsing.token_lines import Layout, LineFormat, Lines
from tagsetc.corpus.spans import concatenate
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
)  # fmt: skip

COLUMNS = ("ID", "FORM", "LEMMA", "UPOS", "XPOS", "FEATS", "HEAD", "DEPREL", "DEPS", "MISC")
UPOS = frozenset("ADJ ADP ADV AUX CCONJ DET INTJ NOUN NUM PART PRON PROPN PUNCT SCONJ SYM VERB X".split())  # noqa: SIM905
_FEATURES = re.compile(r"[A-Z][\w\[\]]*=[A-Z0-9][\w,]*(\|[A-Z][\w\[\]]*=[A-Z0-9][\w,]*)*")
_DECLARED = re.compile(r"# *global\.columns *=(.*)")
_COMMENT = re.compile(rb"(?m)^#(?! *(?:sent_id|text|global\.columns) *=)[^\r\n]*")
_RANGE = re.compile(r"(\d+)-(\d+)", re.ASCII)
_FUSED = re.compile(r"([2-9]|[1-9]\d) (.+)", re.ASCII)
_OTHER_NAMES = {"postag": "XPOS", "headtokenid": "HEAD", "deprel": "DEPREL", "dep": "DEPREL", "morph": "FEATS"}
# R writes NA where it has nothing.
_MISSING = (*UNTAGGED, "NA")
GLUE = f"{SPACE_AFTER}=No"
_ID_LINE = b"# sent_id = "
# Stands where a sentence needs a running number.
_NUMBER = b"\0"


@dataclass(kw_only=True)
class _ConlluBatch(NumberedBatch):
    @classmethod
    def sort(cls, lines: Lines) -> None:
        if lines.layout.fields.names[0] == "ID":
            super().sort(lines)
        else:
            lines.drop_comments()
            lines.reject_misshapen("")

    def token_ids(self, rows: Indices) -> list[str]:
        return self.column("ID", rows).tolist()

    def comments(self) -> list[str]:
        return [b"\n".join(_COMMENT.findall(lines)).decode() for lines in self.above(self.starts)]

    def _ranges(self) -> list[tuple[Fused, dict[str, str]]]:
        """Each range, with the fields of its line."""
        lines, ranges = self.source, []
        records = np.flatnonzero(~lines.is_token & (lines.initials - np.uint8(48) < 10))
        for row, line in zip(np.searchsorted(self.records, records).tolist(), lines.texts(records), strict=True):
            cells = dict(zip(self.fields.names, line.split("\t"), strict=False))
            if (match := _RANGE.fullmatch(cells.get("ID", ""))) and row < len(self):
                ranges.append((Fused(row, int(match[2]) - int(match[1]) + 1, cells.get("FORM", "")), cells))
        return ranges

    def fused(self) -> list[Fused]:
        return [word for word, _ in self._ranges()]

    def beyond_tokens(self) -> list[str]:
        has_more = any(set(cells.values()) - {"_", GLUE, cells["ID"], word.form} for word, cells in self._ranges())
        return ["the remarks on fused words"] if has_more else []

    def is_glued(self) -> Flags:
        is_glued = _glued_by(self.column("MISC"))
        for word, cells in self._ranges():
            is_glued[min(word.row + word.size, len(self)) - 1] = GLUE in cells.get("MISC", "").split("|")
        return is_glued

    def note_changes(self, rows: Indices, notes: Mapping[str, Column[str]]) -> list[Change]:
        if "MISC" not in self.fields.names:
            return super().note_changes(rows, notes)
        return [Change("MISC", rows, _with_notes(self.column("MISC", rows), notes))]


def _glued_by(misc: Column[str]) -> Flags:
    return misc.array(lambda text: GLUE in text.split("|"), bool)


def _with_notes(misc: Column[str], notes: Mapping[str, Column[str]]) -> Column[str]:
    for title, texts in notes.items():
        name = f"Column{title}" if title.isdecimal() else re.sub(r"[\s|=]", "_", title)
        misc = paired(misc, texts).map(partial(with_note, name))
    return misc


def with_note(name: str, pair: tuple[str, str]) -> str:
    """MISC with `name=text` in it, or without `name` if the text is empty."""
    misc, text = pair
    kept = [part for part in misc.split("|") if part not in UNTAGGED and not part.startswith(f"{name}=")]
    if text not in UNTAGGED:
        kept.append(f"{name}=" + text.replace("\\", "\\\\").replace("|", "\\p").replace(" ", "\\s"))
    return "|".join(kept)


def _cell(text: str) -> str:
    return one_line(text) or "_"


class Conllu(LineFormat, WritableFormat):
    name = "conllu"
    suffixes = (".conllu", ".conllup")
    usual_suffixes = (".conll",)
    new_suffix = ".conllu"
    usual_notation = "ud"

    def recognises(self, head: Head) -> bool:
        """CoNLL-X has ten columns too, but no comments, and other things than UD's in the fourth and the sixth."""
        if _DECLARED.match(head.lines[0]):
            return True
        rows = numbered_rows(head)
        if not mostly(len(row) == len(COLUMNS) for row in rows):
            return False
        rows = [row for row in rows if len(row) == len(COLUMNS)]
        if any(line.startswith("#") for line in head.lines) or any(not row[0].isdigit() for row in rows):
            return True
        has_other_features = mostly(not _FEATURES.fullmatch(row[5]) for row in rows if row[5] != "_")
        return not has_other_features and not mostly(row[7].isupper() for row in rows) and not _repeats_heads(rows)

    def layout(self, head: Head) -> Layout:
        declared = _DECLARED.match(head.lines[0])
        names = tuple(dict.fromkeys(declared[1].split())) if declared and declared[1].strip() else COLUMNS
        universal = tuple(name for name in ("UPOS", "FEATS") if name in names)
        fields = Fields(
            names,
            "FORM" if "FORM" in names else "",
            "LEMMA" if "LEMMA" in names else "",
            (("XPOS",),) if "XPOS" in names else (),
            (universal,) if "UPOS" in names else (),
            unnamed=tuple(name for name in names if name not in COLUMNS),
        )
        return Layout(_ConlluBatch, fields, width=len(names), is_exact=True)

    def place_for(self, fields: Fields, wish: Wish) -> TagFields:
        own = next(iter(fields.places(is_spanning=wish.is_spanning)), ())
        if wish.is_spanning and "FEATS" not in own and wish.old != own:
            return ()
        is_of_other_kind = wish.old in fields.places(is_spanning=not wish.is_spanning)
        return own if is_of_other_kind or not wish.old or (own and wish.is_spanning) else wish.old

    def is_as_written(self, batch: Batch) -> bool:
        return batch.fields.names == COLUMNS

    def renamed(self, samples: Mapping[str, Sequence[str]]) -> Mapping[str, str]:
        """A field goes to the column of its name, and to UPOS or FEATS only if it has UD's."""
        known = {name: _OTHER_NAMES.get(plain(name), name.upper()) for name in samples}
        names = {name: own for name, own in known.items() if own in COLUMNS[3:]}
        if "HEAD" in names.values():
            names |= {name: "ID" for name in samples if plain(name) in ("id", "tokenid")}
        filled = {name: [text for text in texts if text not in _MISSING] for name, texts in samples.items()}
        for name, texts in filled.items():
            if texts and "UPOS" not in names.values() and name not in names and _has_upos(texts):
                names[name] = "UPOS"
            elif (
                texts
                and "FEATS" not in names.values()
                and mostly(map(_FEATURES.fullmatch, texts))
                and name not in names
            ):
                names[name] = "FEATS"
            elif names.get(name) == "FEATS" and texts and not mostly(map(_FEATURES.fullmatch, texts)):
                names[name] = "Features"
        return names

    def joiner(self) -> Callable[[bytes], bytes]:
        return _SentenceIds().made_unique

    def write(self, tokens: Tokens) -> bytes:
        columns = {name: tokens.other(name) for name in COLUMNS}
        columns |= {name: columns[name].map(lambda text: "" if text in _MISSING else text) for name in COLUMNS[5:]}
        # pandas makes decimals of whole numbers if a cell is empty.
        columns["HEAD"] = columns["HEAD"].map(lambda text: text.removesuffix(".0"))
        if tokens.is_spanning:
            columns["UPOS"] = tokens.tags.map(lambda tag: tag.partition(" ")[0])
            columns["FEATS"] = tokens.tags.map(lambda tag: tag.partition(" ")[2])
        else:
            columns["XPOS"] = tokens.tags
        surface = _Surface(tokens)
        notes = {name: column for name, column in tokens.others.items() if name not in (*COLUMNS, *SURFACE)}
        columns["MISC"] = _with_notes(columns["MISC"], {**notes, SPACE_AFTER: surface.own_glue()})
        lexical = [tokens.words, tokens.lemmas or constant("", len(tokens)), *map(columns.__getitem__, COLUMNS[3:6])]
        syntactic = [columns[name] for name in COLUMNS[6:]]
        cells = [surface.numbers(), cells_of(lexical, _cell, "\t", "\t"), cells_of(syntactic, _cell, "\t", "\n")]
        return sentence_lines(cells, tokens.bounds, surface.comments(), b"\n")


class _SentenceIds:
    """A sentence without an id gets its number. Where the first id comes again, a new document starts, whose number
    goes before its ids."""

    def __init__(self) -> None:
        self.n_numbered = self.n_documents = 0
        self.first_line = b""

    def made_unique(self, data: bytes) -> bytes:
        first, *others = data.split(_NUMBER)
        data = b"".join([first, *(b"%d%s" % pair for pair in enumerate(others, self.n_numbered + 1))])
        self.n_numbered += len(others)
        if not data:
            return data
        self.first_line = self.first_line or re.findall(rb"(?m)^%s.*\n" % _ID_LINE, data)[0]
        rest, *documents = data.split(self.first_line)
        parts = [self._in_document(rest)]
        for document in documents:
            self.n_documents += 1
            parts.append(self._in_document(self.first_line + document))
        return b"".join(parts)

    def _in_document(self, data: bytes) -> bytes:
        if self.n_documents < 2:
            return data
        return re.sub(rb"(?m)^%s" % _ID_LINE, b"%s%d-" % (_ID_LINE, self.n_documents), data)


def _has_upos(texts: Sequence[str]) -> bool:
    """Other tagsets share many of these names, so only a stray tag or two may be outside them."""
    return sum(text not in UPOS for text in texts) <= len(texts) // 50


def _repeats_heads(rows: Sequence[Sequence[str]]) -> bool:
    """Whether the fourth column has the start of the fifth, as CoNLL-X's coarse tags do, and not UD's tags."""
    heads = [row for row in rows if row[3] != "_"]
    return mostly(row[3] not in UPOS and row[4].startswith(row[3]) for row in heads)


class _Surface:
    """The parts of CoNLL-U that say how the text was written: numbers, ranges, `SpaceAfter` and `# text`."""

    def __init__(self, tokens: Tokens) -> None:
        self.tokens = tokens
        lengths = np.diff(tokens.bounds)
        self.positions = np.arange(len(tokens)) - tokens.bounds[:-1].repeat(lengths)
        self.is_glued = tokens.other(SPACE_AFTER).array("No".__eq__, bool)
        self.is_glued |= _glued_by(tokens.other("MISC"))
        self.is_fused = np.zeros(len(tokens), bool)
        self.fused: list[Fused] = []
        stated, room = tokens.other(FUSED), lengths.repeat(lengths) - self.positions
        for row in stated.where(bool).tolist():
            if (match := _FUSED.fullmatch(stated[row])) and int(match[1]) <= room[row] and not self.is_fused[row]:
                self.fused.append(Fused(row, int(match[1]), one_line(match[2])))
                self.is_fused[row : row + int(match[1])] = True

    def own_glue(self) -> Column[str]:
        """That of a fused word stands on its range."""
        return Column(["", "No"], (self.is_glued & ~self.is_fused).astype(np.int64))

    def numbers(self) -> Column[bytes]:
        numbers = Column([b"%d\t" % (at + 1) for at in range(self.positions.max(initial=0) + 1)], self.positions)
        if not self.fused:
            return numbers
        lines = []
        for row, size, form in self.fused:
            first = self.positions[row] + 1
            misc = GLUE if self.is_glued[row + size - 1] else "_"
            lines.append("\t".join([f"{first}-{first + size - 1}", form, *"_______", f"{misc}\n{first}\t"]).encode())
        return overlaid(numbers, np.array([word.row for word in self.fused]), intern(lines))

    def _texts(self) -> list[bytes]:
        words = [(word if word.isalnum() else _cell(word)).encode() for word in self.tokens.words.values]
        codes, gaps = self.tokens.words.codes + 3, np.where(self.is_glued, 0, 1)
        for row, size, form in self.fused:
            codes[row : row + size] = gaps[row : row + size - 1] = 0
            codes[row] = len(words) + 3
            words.append(form.encode())
        gaps[self.tokens.bounds[1:] - 1] = 2
        return concatenate(Column([b"", b" ", b"\n", *words], np.stack([codes, gaps], 1).ravel())).split(b"\n")[:-1]

    def comments(self) -> Column[bytes]:
        ids = ["_".join(name.split()).encode() or _NUMBER for name in self.tokens.by_sentence(SENTENCE_ID)]
        others = [
            f"{lines}\n".encode() if lines.startswith("#") else b"" for lines in self.tokens.by_sentence(COMMENTS)
        ]
        lines = [b"%s# sent_id = %s\n# text = %s\n" % own for own in zip(others, ids, self._texts(), strict=True)]
        return Column(lines, np.arange(len(lines)))
