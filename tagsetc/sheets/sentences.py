"""Puts the rows of a sheet together as sentences, however they were sorted, split or merged."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

from tagsetc.corpus.addresses import letters
from tagsetc.model.diagnosis import diagnose
from tagsetc.model.tagset import Tagset
from tagsetc.sheets.origins import Origin
from tagsetc.sheets.rows import Row


class Slip(NamedTuple):
    """Something in a sheet that cannot be taken over."""

    file: str
    line: int
    reason: str

    def __str__(self) -> str:
        return f"{self.file}:{self.line}: {self.reason}"


class Word(NamedTuple):
    """A token as the sheet has it now, at an `offset` in its sentence."""

    offset: int
    row: Row

    @property
    def end(self) -> int:
        return self.offset + len(letters(self.row.word))

    @property
    def origin(self) -> Origin | None:
        """If it is the token that `select` wrote."""
        origin = self.row.origin
        return origin if origin and origin.span == range(self.offset, self.end) else None


@dataclass
class SheetSentence:
    """`origins` are those of its rows, by their offsets. With any `slips`, nothing of it is taken over."""

    origins: dict[int, Origin]
    rows: list[Row]
    words: list[Word] = field(default_factory=list)
    slips: list[Slip] = field(default_factory=list)

    @property
    def origin(self) -> Origin:
        return next(iter(self.origins.values()))

    @property
    def is_whole(self) -> bool:
        return sum(word.end - word.offset for word in self.words) == self.origin.size


@dataclass
class Sheet:
    """`checked` has the sentences that were marked or edited. `remarks` are about what was passed over in them."""

    file: str
    checked: list[SheetSentence] = field(default_factory=list)
    n_unchecked: int = 0
    remarks: list[Slip] = field(default_factory=list)
    strays: list[Slip] = field(default_factory=list)

    @property
    def slips(self) -> list[Slip]:
        return sorted([*self.strays, *(slip for sentence in self.checked for slip in sentence.slips)])


def assembled(file: str, rows: Sequence[Row], tagset: Tagset) -> Sheet:
    """The tags of the checked sentences are in the main notation."""
    sentences: dict[tuple[str, str], SheetSentence] = {}
    for row in rows:
        if row.origin:
            sentence = sentences.setdefault(row.origin.address[:2], SheetSentence({}, []))
            sentence.origins[row.origin.offset] = row.origin
            sentence.rows.append(row)
    sheet, added = Sheet(file), [row for row in rows if row.word and not row.origin]
    for sentence in sentences.values():
        _find_words(sheet, sentence, added)
        is_marked = any(row.is_marked for row in (*sentence.rows, *(word.row for word in sentence.words)))
        if sentence.slips or is_marked or any(_is_edited(tagset, word) for word in sentence.words):
            sentence.words = [_with_legal_tag(file, tagset, sentence, word) for word in sentence.words]
            sheet.checked.append(sentence)
        else:
            sheet.n_unchecked += 1
    sheet.strays = [Slip(file, row.line, f"'{row.word}' is no part of a word that was split") for row in added]
    return sheet


def _find_words(sheet: Sheet, sentence: SheetSentence, added: list[Row]) -> None:
    """Takes the rows that it uses out of `added`."""
    rows = [row for row in sentence.rows if row.word]
    words = _walk(sentence, rows, added)
    if words is None and (restored := _restored(rows)) != rows and (words := _walk(sentence, restored, added)):
        for old, new in zip(rows, restored, strict=True):
            if old != new:
                reason = f"a word keeps its letters, so '{old.word}' stays '{new.word}'"
                sheet.remarks.append(Slip(sheet.file, old.line, reason))
    if words is None:
        row = next((row for row in rows if row.origin and row.word != row.origin.word), rows[0])
        reason = f"the rows around '{row.word}' do not add up to the letters of their sentence"
        sentence.slips.append(Slip(sheet.file, row.line, reason))
        return
    sentence.words = words
    for word in words:
        if word.row in added:
            added.remove(word.row)
        elif word.origin and word.row.word != word.origin.word:
            reason = f"'{word.origin.word}' stays one word; to split it, give each part a row"
            sheet.remarks.append(Slip(sheet.file, word.row.line, reason))


def _restored(rows: Sequence[Row]) -> list[Row]:
    """A spreadsheet makes 7 of 007, as a word and as its lemma. That is no edit."""
    offsets = [row.origin.offset for row in rows if row.origin]
    return [
        row._replace(word=row.origin.word, lemma=row.origin.lemma if row.lemma == row.word else row.lemma)
        if row.origin and row.word != row.origin.word and offsets.count(row.origin.offset) == 1
        else row
        for row in rows
    ]


def _walk(sentence: SheetSentence, rows: Sequence[Row], added: Sequence[Row]) -> list[Word] | None:
    """Lays all the rows along the letters of the sentence, of which those of deleted rows are not known."""
    known = {at: one for own in sentence.origins.values() for at, one in zip(own.span, letters(own.word), strict=True)}
    rest, spare, words, offset = list(rows), list(added), list[Word](), 0
    while offset < sentence.origin.size:
        waiting = [row for row in rest if row.origin and offset in row.origin.span]
        is_within = offset in known and offset not in sentence.origins
        fitting = sorted(_fitting(rest, known, offset, sentence.origin.size), key=lambda row: -len(row.word))
        if not fitting and (waiting or is_within):
            near = waiting[0].line if waiting else words[-1].row.line if words else 0
            fitting = sorted(_fitting(spare, known, offset, sentence.origin.size), key=lambda row: abs(row.line - near))
            if not fitting:
                return None
        if fitting:
            (rest if fitting[0].origin else spare).remove(fitting[0])
            words.append(Word(offset, fitting[0]))
            offset = words[-1].end
        else:
            offset = sentence.origins[offset].span.stop if offset in known else offset + 1
    return None if rest else words


def _fitting(rows: Sequence[Row], known: dict[int, str], offset: int, size: int) -> Iterator[Row]:
    for row in rows:
        text = letters(row.word)
        is_here = not row.origin or (row.origin.offset < offset + len(text) and offset < row.origin.span.stop)
        if (
            is_here
            and offset + len(text) <= size
            and all(known.get(at, one) == one for at, one in enumerate(text, offset))
        ):
            yield row


def _is_edited(tagset: Tagset, word: Word) -> bool:
    origin, row = word.origin, word.row
    if origin is None or row.lemma != origin.lemma:
        return True
    return row.tag != origin.tag and tagset.judge(row.tag) != tagset.judge(origin.tag)


def typed_tag(tagset: Tagset, text: str) -> str:
    """The tag in the main notation that someone means, who typed it in any, or with a slip that has one repair.
    Raises `ValueError`, with the reason, if there is none."""
    annotation = tagset.judge(text)
    if not annotation:
        diagnosis = diagnose(tagset, text, tagset.notation())
        annotation = tagset.judge(diagnosis.repair or "")
        if not annotation:
            raise ValueError(f"{text} is not a tag of {tagset.name}: {diagnosis.message}")
    return tagset.notation().spell(annotation) or text


def _with_legal_tag(file: str, tagset: Tagset, sentence: SheetSentence, word: Word) -> Word:
    try:
        if not word.row.tag:
            raise ValueError(f"'{word.row.word}' has no tag")
        return word._replace(row=word.row._replace(tag=typed_tag(tagset, word.row.tag)))
    except ValueError as error:
        sentence.slips.append(Slip(file, word.row.line, str(error)))
        return word
