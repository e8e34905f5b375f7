"""The sentence in hand, and what can be done to it. Each change is a decision in the journal at once."""

from collections import Counter
from functools import cached_property
from unicodedata import bidirectional

import numpy as np

from tagsetc.common.errors import InputError
from tagsetc.common.wording import counted
from tagsetc.corpus.addresses import Address
from tagsetc.corpus.columns import Indices
from tagsetc.project.corpora import Token
from tagsetc.project.decisions import LEMMA, TAG, Decision
from tagsetc.project.project import Project
from tagsetc.workbench.correcting.choices import Choice, Chooser
from tagsetc.workbench.correcting.learner import Learner
from tagsetc.workbench.correcting.proposals import (
    Proposal,
    counts_of,
    earlier_uses,
    guessed_lemmas,
    proposals,
    rows_with_word,
)

# The rounds in which the tagger is scored have so many tokens.
_ROUND = 500


def _contents(tokens: list[Token]) -> list[tuple[str, str, str]]:
    return [(token.word, token.tag, token.lemma) for token in tokens]


class Desk:
    """Without `tokens`, no sentence is left. `offer` is a word's token with the tag that it was just given, and the
    tag that it had been shown with. The first sentence `is_untouched` while it waits for a tagger and for a key.
    One that `is_unaided` was opened before there was a tagger. An `earlier` desk passes on its place."""

    def __init__(self, project: Project, learner: Learner, earlier: "Desk | None" = None) -> None:
        self.project, self.learner, self.chooser = project, learner, Chooser(project.tagset)
        self.tokens: list[Token] = []
        self.proposals: list[Proposal] = []
        self.sentence, self.cursor, self.message = -1, 0, ""
        self.is_untouched = self.is_unaided = False
        self.offer: tuple[Token, str] | None = None
        self.by_use: bool = earlier.by_use if earlier else False
        self.keeps_tags: bool = earlier.keeps_tags if earlier else True
        self._start: Address | None = earlier.tokens[0].address if earlier and earlier.tokens else None
        self._visited: list[Address] = []

    @property
    def first_row(self) -> int:
        return int(self.project.corpora.text.bounds[self.sentence])

    @property
    def is_checked(self) -> bool:
        return bool(self.project.corpora.checked_sentences[self.sentence])

    @property
    def is_right_to_left(self) -> bool:
        directions = Counter(bidirectional(token.word[:1] or " ") for token in self.tokens)
        return directions["R"] + directions["AL"] > directions["L"]

    def is_decided(self, at: int, kind: str = TAG) -> bool:
        return self.project.corpora.marks.is_decided(kind, self.first_row + at)

    def tag(self, at: int) -> str:
        return self.tokens[at].tag if self.is_decided(at) else self.proposals[at].tag

    def lemma(self, at: int) -> str:
        return self.tokens[at].lemma if self.is_decided(at, LEMMA) else self.proposals[at].lemma

    def is_doubtful(self, at: int) -> bool:
        if not self.project.tagset.judge(self.tag(at)):
            return True
        return self.proposals[at].is_doubtful and not self.is_decided(at) and not self.is_checked

    @cached_property
    def _shares(self) -> dict[str, float]:
        """Of the legal tags in the checked text."""
        counts = self.project.corpora.checked_tags
        total = sum(counts.values())
        return {tag: count / total for tag, count in counts.items() if self.project.tagset.judge(tag)}

    def choices(self, typed: str = "", *, by_feature: bool = False) -> list[Choice]:
        choose = self.chooser.by_feature if by_feature else self.chooser.by_letters
        return choose(typed, self.proposals[self.cursor].odds, self._shares, self.tag(self.cursor))

    def uses(self) -> dict[str, int]:
        """The tags of the word at the cursor in checked sentences."""
        corpora = self.project.corpora
        return counts_of(corpora.text.tags, earlier_uses(corpora, self.first_row + self.cursor))

    def open(self, sentence: int | None, offset: int | None = None) -> None:
        """The cursor goes to the token at the `offset`, or else to the first doubt."""
        vars(self).pop("_shares", None)
        self.tokens, self.proposals, self.cursor = [], [], 0
        self.is_unaided = self.learner.model is None
        self.is_untouched = self.is_unaided and offset is None and not self._visited
        if sentence is not None:
            self.sentence, self.tokens = sentence, self.project.corpora.tokens_of(sentence)
            self.proposals = proposals(self.project, self.learner.model, sentence, keeps_tags=self.keeps_tags)
            if offset is None:
                self.cursor = next(filter(self.is_doubtful, range(len(self.tokens))), 0)
            else:
                self.cursor = sum(token.address.offset <= offset for token in self.tokens) - 1

    def go_to(self, address: Address) -> bool:
        if (sentence := self.project.corpora.sentence(address)) is not None:
            self.open(sentence, address.offset)
        return sentence is not None

    def follow_files(self) -> bool:
        """Whether the sentence in hand had changed elsewhere, and was read again."""
        if not self.tokens:
            self.project.store.refresh()
            if not (self._start and self.go_to(self._start)):
                self.open(self._next())
            self._start = None
            return False
        self.project.store.refresh([self.tokens[0].address.file])
        corpora = self.project.corpora
        sentence = corpora.sentence(self.tokens[0].address)
        if sentence is not None and _contents(tokens := corpora.tokens_of(sentence)) == _contents(self.tokens):
            self.sentence, self.tokens = sentence, tokens
            return False
        self.sentence -= 1
        self.open(self._next() if sentence is None else sentence)
        self.offer, self.message = None, "This sentence has changed in its file, and is shown as it is now."
        return True

    def _next(self) -> int | None:
        """Of the sentences that nobody has checked."""
        corpora = self.project.corpora
        is_open = ~corpora.checked_sentences
        passed = {self.sentence, *map(corpora.sentence, self._visited[-_ROUND:])} if self.by_use else set()
        for sentence in map(corpora.sentence, self.learner.useful if self.by_use else ()):
            if sentence is not None and is_open[sentence] and sentence not in passed:
                return sentence
        sentences = np.flatnonzero(is_open)
        return (
            int(sentences[sentences.searchsorted(self.sentence, "right") % len(sentences)]) if len(sentences) else None
        )

    def forward(self) -> None:
        following = self._next()
        # An offer is still there in the next sentence, since Enter often follows a correction at once.
        if self.offer and self.project.corpora.sentence(self.offer[0].address) != self.sentence:
            self.offer = None
        self._visited += [token.address for token in self.tokens[:1]]
        self.open(following)

    def back(self) -> None:
        while self._visited:
            if self.go_to(self._visited.pop()):
                return
        self.open(max(0, self.sentence - 1) if len(self.project.corpora.text) else None)

    def move(self, step: int) -> None:
        self.cursor = min(max(0, self.cursor + step), len(self.tokens) - 1)

    def to_doubt(self, step: int, *, wraps: bool = True) -> None:
        size = len(self.tokens)
        places = (
            (self.cursor + step * distance) % size for distance in range(1, size if wraps else size - self.cursor)
        )
        self.cursor = next(filter(self.is_doubtful, places), self.cursor)

    def _renew_tokens(self) -> None:
        self.tokens = self.project.corpora.tokens_of(self.sentence)

    def set_tag(self, tag: str) -> None:
        """A lemma that was only a guess follows the new tag."""
        at, shown = self.cursor, self.tag(self.cursor)
        self.project.set_tag(self.tokens[at], tag)
        self._renew_tokens()
        if self.proposals[at].lemma != self.tokens[at].lemma:
            tags = list(map(self.tag, range(len(self.tokens))))
            self.proposals[at].lemma = guessed_lemmas(self.learner.model, self.project.corpora, self.sentence, tags)[at]
        self.offer = (self.tokens[at], shown) if tag != shown else None
        self.to_doubt(1, wraps=False)

    def set_lemma(self, lemma: str) -> None:
        self.project.set_lemma(self.tokens[self.cursor], lemma)
        self._renew_tokens()

    def offered_rows(self) -> Indices:
        """The other tokens of the offer's word that nobody has checked or set, and that have its old tag or none."""
        corpora = self.project.corpora
        if self.offer is None or (row := corpora.row(self.offer[0].address)) is None:
            return np.zeros(0, np.int64)
        rows = rows_with_word(corpora, row)
        rows = rows[~corpora.checked_sentences[corpora.text.bounds.searchsorted(rows, "right") - 1]]
        rows = rows[corpora.text.tags.take(rows).array(("", self.offer[1]).__contains__, bool)]
        return np.setdiff1d(rows, corpora.marks.rows(TAG), assume_unique=True)

    def take_offer(self) -> None:
        if self.offer and len(rows := self.offered_rows()):
            self.project.set_tag(self.project.corpora.tokens(rows), self.offer[0].tag)
            self.message = f"Set {counted(len(rows), 'more token')} of “{self.offer[0].word}” to {self.offer[0].tag}."
            self._renew_tokens()
        self.offer = None

    def confirm(self) -> None:
        places = range(len(self.tokens))
        for at in (at for at in places if not self.project.tagset.judge(self.tag(at))):
            self.cursor = at
            raise InputError(f"“{self.tokens[at].word}” needs a legal tag before the sentence can be confirmed.")
        if not self.is_checked:
            tags, n_checked = list(map(self.tag, places)), self.project.corpora.n_checked
            n_right = sum(tag == next(iter(one.odds), "") for tag, one in zip(tags, self.proposals, strict=True))
            origin = f"from {n_checked - n_checked % _ROUND:,} checked tokens"
            score = () if self.is_unaided else (n_right, len(tags))
            self.project.confirm(self.tokens[0], tags, list(map(self.lemma, places)), origin=origin, score=score)
        self.forward()

    def undo(self) -> None:
        if (decision := self.project.undo()) is None:
            raise InputError("There is nothing to take back.")
        self._show(decision, "Took back")

    def redo(self) -> None:
        if (decision := self.project.redo()) is None:
            raise InputError("There is nothing to make again.")
        self._show(decision, "Made again")

    def _show(self, decision: Decision, what: str) -> None:
        self.offer, self.message = None, f"{what} {decision.summary}."
        own = [
            step.address
            for step in decision.steps
            if self.tokens and self.project.corpora.sentence(step.address) == self.sentence
        ]
        if own and not decision.cuts:
            self._renew_tokens()
            self.cursor = [token.address.offset for token in self.tokens].index(own[0].offset)
            if len(decision.steps) == 1:
                return
        if not self.go_to(own[0] if own else decision.steps[-1].address):
            self.open(self._next())

    def flag(self, note: str) -> None:
        self.project.flag(self.tokens[self.cursor], note)

    def split_token(self, words: list[str]) -> None:
        self.project.split_token(token := self.tokens[self.cursor], words)
        self.go_to(token.address)

    def merge_with_next(self) -> None:
        """The last token of a sentence joins that to the next."""
        tokens = self.tokens[self.cursor : self.cursor + 2]
        self.project.merge_tokens(tokens) if tokens[1:] else self.project.merge_sentences(tokens[0])
        self.open(self.sentence, tokens[0].address.offset)

    def split_sentence(self) -> None:
        self.project.split_sentence(self.tokens[self.cursor])
        self.open(self.sentence)
