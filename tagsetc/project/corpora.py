"""All the tokens of a project in one table, with the decisions that are not in the files yet."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from functools import cached_property
from typing import NamedTuple

import numpy as np

from tagsetc.corpus.addresses import Address, Addresses
from tagsetc.corpus.columns import Column, Flags, Indices, intern
from tagsetc.corpus.places import Place
from tagsetc.corpus.sentences import Sentences, from_words
from tagsetc.project.decisions import CHECKED, FLAG, LEMMA, MIGRATION, TAG, Decision, Step
from tagsetc.project.journal import Journal
from tagsetc.project.shelf import Shelf


class Token(NamedTuple):
    """As it was when it was asked for. Its `address` stays valid when the files change elsewhere."""

    address: Address
    tag: str
    lemma: str

    @property
    def word(self) -> str:
        return self.address.word


class Marks:
    """How many decisions confirm each sentence, which set each token's tag or lemma, and each token's flags.

    A confirmation lapses if a token has no tag, or is among the `reverted`.
    """

    def __init__(self, n_sentences: int) -> None:
        self.n_confirmations = np.zeros(n_sentences, np.int64)
        self.decided: dict[str, dict[int, list[Decision]]] = {TAG: {}, LEMMA: {}}
        self.last_steps: dict[int, Step] = {}
        self.reverted: list[int] = []
        self.flags: dict[int, list[tuple[Decision, str]]] = {}

    def rows(self, kind: str) -> Indices:
        return np.array(sorted(row for row, own in self.decided[kind].items() if own), np.int64)

    def is_decided(self, kind: str, row: int) -> bool:
        return bool(self.decided[kind].get(row))

    def is_vouched_for(self, row: int) -> bool:
        """Whether someone has looked at this very token's tag, and not only at its sentence."""
        return any(not decision.score for decision in self.decided[TAG].get(row, []))

    def note(self, row: int) -> str:
        return next((note for _, note in reversed(self.flags.get(row, []))), "")


class Corpora:
    """`files` has each file's path by its name in the project, and `checked` the names of those checked as a whole."""

    def __init__(self, shelf: Shelf, journal: Journal, files: Mapping[str, str], checked: Sequence[str]) -> None:
        self.shelf, self.journal, self.files, self.names = shelf, journal, files, list(files)
        volumes = [shelf.volumes[name] for name in files]
        sizes = np.array([one.tokens.shape for one in volumes], np.int64).reshape(-1, 2)[:, 1]
        self.first_rows = np.append(0, np.cumsum(sizes))
        self.first_sentences = np.cumsum([0, *(one.sentences.shape[1] for one in volumes)])
        starts = [one.sentences[0] + first for one, first in zip(volumes, self.first_rows, strict=False)]
        tokens = np.hstack([np.zeros((len(shelf.vocabularies) + 1, 0), np.int32), *(one.tokens for one in volumes)])
        paths = Column(list(files.values()), np.arange(len(volumes)).repeat(sizes))
        self.text = shelf.sentences(tokens, np.concatenate([*starts, self.first_rows[-1:]]), paths)
        self._is_gold = np.isin(self.names, list(checked)).repeat(np.diff(self.first_sentences))
        self._numbers = {name: number for number, name in enumerate(files)}
        self._addresses: dict[str, Addresses] = {}
        for name, decisions in journal.pending.items():
            for step in (step for decision in decisions.values() for step in decision.steps):
                if step.address.file == name:
                    self._take(step)

    def addresses(self, name: str) -> Addresses:
        if name not in self._addresses:
            self._addresses[name] = self.shelf.addresses(name)
        return self._addresses[name]

    def row(self, address: Address) -> int | None:
        if address.file not in self.files or (row := self.addresses(address.file).token(address)) is None:
            return None
        return int(self.first_rows[self._numbers[address.file]]) + row

    def sentence(self, address: Address) -> int | None:
        if address.file not in self.files or (own := self.addresses(address.file).sentence(address.sentence)) is None:
            return None
        return int(self.first_sentences[self._numbers[address.file]]) + own

    def sentence_of(self, row: int) -> int:
        return int(self.text.bounds.searchsorted(row, "right")) - 1

    def tokens_of(self, sentence: int) -> list[Token]:
        file, text = int(self.first_sentences.searchsorted(sentence, "right")) - 1, self.text
        addresses = self.addresses(self.names[file]).of_sentence(sentence - int(self.first_sentences[file]))
        rows = slice(*text.bounds[sentence : sentence + 2])
        return list(map(Token, addresses, text.tags.take(rows).tolist(), text.lemmas.take(rows).tolist()))

    def sentence_text(self, sentence: int) -> Sentences:
        """Its words, and the columns that a tagger reads."""
        rows = slice(*self.text.bounds[sentence : sentence + 2])
        extras = {name: intern(column.take(rows).tolist()) for name, column in self.text.extras.items()}
        return replace(from_words([self.text.words.take(rows).tolist()]), extras=extras)

    def sentence_words(self, sentence: int, name: str) -> str:
        """Those of a sentence, if that is in the file with this name."""
        first, end = self.first_sentences[self._numbers[name] :][:2]
        return " ".join(self.sentence_text(sentence).words.tolist()) if first <= sentence < end else ""

    def tokens(self, rows: Indices) -> Iterator[Token]:
        sentence, own = -1, list[Token]()
        for row, number in zip(rows.tolist(), (self.text.bounds.searchsorted(rows, "right") - 1).tolist(), strict=True):
            if number != sentence:
                sentence, own = number, self.tokens_of(number)
            yield own[row - self.text.bounds[sentence]]

    def place(self, address: Address) -> Place:
        row = self.row(address)
        return (
            Place(self.files.get(address.file, address.file), 0, address.word) if row is None else self.text.place(row)
        )

    def column(self, kind: str) -> Column[str]:
        return self.text.tags if kind == TAG else self.text.lemmas

    def fits(self, step: Step) -> bool:
        """Whether its token is there, with what the step takes it to have."""
        row = self.row(step.address)
        return row is not None and self.column(step.kind)[row] == step.old

    def can_undo(self, decision: Decision, inverse: Step) -> bool:
        """Not where the token has changed since, nor where someone has decided on it since."""
        if (row := self.row(inverse.address)) is None or not self.fits(inverse):
            return False
        return all(one.time <= decision.time for one in self.marks.decided[inverse.kind].get(row, []))

    def _take(self, step: Step) -> None:
        if step.kind in (TAG, LEMMA) and self.fits(step):
            vocabulary = self.shelf.vocabularies[1 if step.kind == TAG else 2]
            self.column(step.kind).codes[self.row(step.address)] = vocabulary.code(step.new)

    def take(self, decision: Decision) -> None:
        """One that was just recorded, and cuts nothing anew."""
        for step in decision.steps:
            self._take(step)
        if "marks" in vars(self):
            self._mark(self.marks, self.journal.decisions[decision.undoes or decision.id], stands=not decision.undoes)

    @cached_property
    def marks(self) -> Marks:
        marks = Marks(self.text.n_sentences)
        for decision in self.journal.standing():
            self._mark(marks, decision, stands=True)
        lapsed = np.append(np.flatnonzero(~self.text.is_tagged), self._drop_reverted(marks)).astype(np.int64)
        marks.n_confirmations[self.text.bounds.searchsorted(lapsed, "right") - 1] = 0
        return marks

    def _drop_reverted(self, marks: Marks) -> list[int]:
        """The tokens that have again the tag that someone corrected, as after an older file was put back."""
        marks.reverted = [row for row, step in marks.last_steps.items() if self.text.tags[row] == step.old != step.new]
        for row in marks.reverted:
            del marks.decided[TAG][row]
        return marks.reverted

    def _mark(self, marks: Marks, decision: Decision, *, stands: bool) -> None:
        for step in () if decision.origin == MIGRATION else decision.steps:
            if step.kind == CHECKED and (sentence := self.sentence(step.address)) is not None:
                marks.n_confirmations[sentence] = max(0, marks.n_confirmations[sentence] + (1 if stands else -1))
            elif step.kind == FLAG and (row := self.row(step.address)) is not None:
                others = [flag for flag in marks.flags.get(row, []) if flag[0] is not decision]
                marks.flags[row] = [*others, (decision, step.new)] if stands else others
            elif step.kind in (TAG, LEMMA) and (row := self.row(step.address)) is not None:
                earlier = [one for one in marks.decided[step.kind].get(row, []) if one is not decision]
                marks.decided[step.kind][row] = [*earlier, decision] if stands else earlier
                if step.kind == TAG:
                    marks.last_steps[row] = step

    @property
    def checked_sentences(self) -> Flags:
        return np.asarray(self._is_gold | (self.marks.n_confirmations > 0))

    @property
    def n_checked(self) -> int:
        return int(np.diff(self.text.bounds) @ self.checked_sentences)

    @property
    def checked_tags(self) -> dict[str, int]:
        return self.text.tags.take(self.checked_tokens).counts()

    @property
    def checked_tokens(self) -> Flags:
        return self.checked_sentences.repeat(np.diff(self.text.bounds))

    def is_settled(self, kind: str) -> Flags:
        """For each token, whether people have checked or set its tag, or its lemma."""
        flags = self.checked_tokens
        flags[self.marks.rows(kind)] = True
        return flags
