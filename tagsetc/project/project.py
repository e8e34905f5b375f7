"""An open project, and what people can decide in it."""

import getpass
import os
from collections.abc import Iterable, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Self

import numpy as np

from tagsetc.common import progress
from tagsetc.common.errors import InputError
from tagsetc.common.paths import PathLike
from tagsetc.compiler.driver import load
from tagsetc.corpus.addresses import Address, letters
from tagsetc.corpus.documents import Opener
from tagsetc.corpus.sentences import composed
from tagsetc.corpus.tokens import one_line
from tagsetc.model.changing import with_features
from tagsetc.project.corpora import Corpora, Token
from tagsetc.project.decisions import BETWEEN, CHECKED, FLAG, JOIN, LEMMA, MIGRATION, SPLIT, TAG, WORDS, Decision, Step
from tagsetc.project.searching import Matches, Query, matching
from tagsetc.project.settings import Settings, read_settings
from tagsetc.project.store import StaleError, Store
from tagsetc.project.versions import KeptSpec
from tagsetc.sheets.sentences import typed_tag

Tokens = Token | Iterable[Token]


def open_project(folder: PathLike = ".", annotator: str = "") -> "Project":
    """Open the project that a folder is in. `annotator` names the journal that gets the decisions; by default it is
    `TAGSETC_ANNOTATOR`, or the user's name on this machine."""
    return Project(read_settings(folder), annotator)


class Project:
    """A decision is in the journal when its method returns, and in the corpus files after `save` or `close`, or when
    the project is next opened. It raises `StaleError` if a token has changed since it was asked for."""

    def __init__(self, settings: Settings, annotator: str = "", home: Path | None = None) -> None:
        """The journals are in `home`, which is usually the project's own folder."""
        self.settings, self.tagset = settings, load(settings.spec)
        self.kept_spec = KeptSpec(home or settings.root, settings)
        opener = Opener(
            self.tagset, settings.options, settings.sources.column_names, self.kept_spec.earlier(self.tagset)
        )
        annotator = annotator or os.environ.get("TAGSETC_ANNOTATOR") or getpass.getuser()
        self.store = Store(settings, opener, home or settings.root, annotator)
        with self.store.lock:
            self.kept_spec.follow(self.tagset, self.corpora.text.tags)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    @property
    def corpora(self) -> Corpora:
        return self.store.corpora

    @property
    def needs_migration(self) -> bool:
        """Whether the corpora follow an earlier version of the spec."""
        return self.kept_spec.earlier(self.tagset) is not None

    def save(self) -> None:
        self.store.save()

    def close(self) -> None:
        """It saves, and where a file cannot be saved it says so and leaves the decisions in the journal."""
        with self.store.lock:
            self.store.try_to_save()
            self.store.shelf.store()

    def search(self, query: Query) -> Matches:
        with self.store.held() as corpora:
            return Matches(corpora, np.flatnonzero(matching(self.tagset, corpora, query)))

    def sentence(self, token: Token) -> list[Token]:
        """The tokens of its sentence, as they are now."""
        with self.store.held([token.address.file]) as corpora:
            return corpora.tokens_of(self._sentence(token.address))

    def is_checked(self, token: Token) -> bool:
        with self.store.held([token.address.file]) as corpora:
            return bool(corpora.checked_sentences[self._sentence(token.address)])

    def note_on(self, token: Token) -> str:
        """That of its flag, or ''."""
        with self.store.held([token.address.file]) as corpora:
            return corpora.marks.note(self._row(token.address))

    def _stale(self, address: Address) -> StaleError:
        return StaleError(
            f"{self.corpora.place(address)}: '{address.word}' or its sentence has changed in the meantime"
        )

    def _sentence(self, address: Address) -> int:
        if (sentence := self.corpora.sentence(address)) is None:
            raise self._stale(address)
        return sentence

    def _row(self, address: Address) -> int:
        if (row := self.corpora.row(address)) is None:
            raise self._stale(address)
        return row

    def legal_tag(self, text: str) -> str:
        """A tag that is typed in any notation, in the main one. Raises `InputError` if it is not legal."""
        try:
            return typed_tag(self.tagset, composed(text.strip()))
        except ValueError as error:
            raise InputError(str(error)) from None

    def _decide(self, steps: Sequence[Step], origin: str = "", score: Sequence[int] = ()) -> Decision:
        if not steps:
            raise InputError("there are no tokens to decide on")
        with self.store.held(list({step.address.file for step in steps})):
            self._require_fitting(steps)
            return self.store.decide(steps, origin, score)

    def _require_fitting(self, steps: Sequence[Step]) -> None:
        for step in steps:
            if step.kind in (TAG, LEMMA) and not self.corpora.fits(step):
                raise self._stale(step.address)
            self._sentence(step.address)

    def set_tag(self, tokens: Tokens, tag: str, lemma: str | None = None) -> Decision:
        """For one token, or for all the matches of a search. Giving a token the tag that it has marks that as right."""
        tag, own = self.legal_tag(tag), _each(tokens)
        steps = [Step(TAG, token.address, token.tag, tag) for token in own]
        return self._decide(steps if lemma is None else steps + _lemma_steps(own, lemma))

    def set_features(self, tokens: Tokens, features: str, lemma: str | None = None) -> Decision:
        """Give each token's tag some features, such as `GETAL = mv`, and keep the rest. Raises `InputError` if that
        makes a tag that is not legal."""
        own, earlier = _each(tokens), self.store.shelf.opener.earlier
        tags = {
            tag: with_features(self.tagset, tag, features, earlier) for tag in dict.fromkeys(one.tag for one in own)
        }
        steps = [Step(TAG, token.address, token.tag, tags[token.tag]) for token in own]
        return self._decide(steps if lemma is None else steps + _lemma_steps(own, lemma))

    def set_lemma(self, tokens: Tokens, lemma: str) -> Decision:
        return self._decide(_lemma_steps(_each(tokens), lemma))

    def confirm(
        self, token: Token, tags: Sequence[str] = (), lemmas: Sequence[str] = (), *, origin: str = "",
        score: Sequence[int] = (),
    ) -> Decision:  # fmt: skip
        """Mark a token's sentence as checked, with the `tags` and `lemmas` of all its tokens if those are given."""
        with self.store.lock:
            own, steps = self.sentence(token), []
            if len(tags) not in (0, len(own)) or len(lemmas) not in (0, len(own)):
                raise self._stale(token.address)
            for one, tag in zip(own, tags or [one.tag for one in own], strict=True):
                if not tag:
                    raise InputError(f"{self.corpora.place(one.address)}: '{one.word}' has no tag yet")
                steps.append(Step(TAG, one.address, one.tag, self.legal_tag(tag)))
            steps += (Step(LEMMA, one.address, one.lemma, _tidy(new)) for one, new in zip(own, lemmas, strict=False))
            steps = [step for step in steps if step.changes_file]
            return self._decide([*steps, Step(CHECKED, own[0].address)], origin, score)

    def flag(self, token: Token, note: str) -> Decision:
        """An empty note takes the flag away."""
        with self.store.lock:
            return self._decide([Step(FLAG, token.address, self.note_on(token), one_line(note.strip()))])

    def split_token(self, token: Token, words: Sequence[str]) -> Decision:
        """The words must have the token's letters. The first keeps its tag and lemma."""
        if isinstance(words, str) or len(words) < 2:
            raise InputError("a token is split into a list of two words or more")
        return self._decide(recut_steps([token], list(map(composed, words))))

    def merge_tokens(self, tokens: Iterable[Token]) -> Decision:
        """They must follow each other in a sentence. The new token has the tag and the lemma of the first."""
        tokens = list(tokens)
        with self.store.held([one.address.file for one in tokens]) as corpora:
            rows = [self._row(one.address) for one in tokens]
            if len(rows) < 2 or (np.diff(rows) != 1).any() or corpora.text.is_first[rows[1:]].any():
                raise InputError("only tokens that follow each other in one sentence can be merged")
            return self._decide(recut_steps(tokens, ["".join(one.word for one in tokens)]))

    def split_sentence(self, token: Token) -> Decision:
        """Start a new sentence at a token."""
        if not token.address.offset:
            raise InputError(f"a sentence starts at '{token.word}' already")
        return self._decide([Step(SPLIT, token.address)])

    def merge_sentences(self, token: Token) -> Decision:
        """Join a token's sentence and the next."""
        with self.store.held([token.address.file]) as corpora:
            sentence, last = self._sentence(token.address), self.sentence(token)[-1].address
            if sentence + 1 in corpora.first_sentences:
                raise InputError("this is the last sentence of its file")
            return self._decide(
                [Step(JOIN, last._replace(offset=last.offset + len(letters(last.word) or "_"), word=""))]
            )

    def last_decision(self) -> Decision | None:
        """The annotator's latest that still stands."""
        journal = self.store.journal
        own = (one for one in reversed(journal.decisions.values()) if one.annotator == journal.annotator)
        return next((one for one in own if not one.undoes and one.id not in journal.undone), None)

    def undo(self) -> Decision | None:
        """Take back the annotator's last decision, and return it. What has changed since then stays as it is."""
        with self.store.held([]):
            if (decision := self.last_decision()) is None:
                return None
            self.store.refresh(decision.files)
            steps = [step.inverse() for step in reversed(decision.steps) if step.changes_file]
            kept = [step for step in steps if decision.cuts or self.corpora.can_undo(decision, step)]
            if len(kept) < len(steps):
                progress.notify(
                    f"{len(steps) - len(kept):,} of its tags and lemmas have changed since, and stay as they are."
                )
            try:
                self.store.decide(kept, undoes=decision.id)
            except StaleError as error:
                progress.notify(f"{error}, so the file stays as it is.")
                self.store.decide([], undoes=decision.id)
            if decision.origin == MIGRATION:
                self.kept_spec.undo_migration()
            return decision

    def last_undone(self) -> Decision | None:
        """The annotator's that `redo` would make again. There is none after a new decision, or for a migration."""
        journal, redone = self.store.journal, set()
        for one in (one for one in reversed(journal.decisions.values()) if one.annotator == journal.annotator):
            if one.redoes:
                redone.add(one.redoes)
            elif one.undoes not in redone:
                undone = journal.decisions.get(one.undoes)
                return undone if undone and undone.origin != MIGRATION else None
        return None

    def redo(self) -> Decision | None:
        """Make the decision again that was last taken back, and return it."""
        with self.store.held():
            if (undone := self.last_undone()) is None:
                return None
            for step in undone.steps:
                if step.kind == TAG and step.new:
                    self.legal_tag(step.new)
            # What is cut anew is tried on a draft.
            self._require_fitting([] if undone.cuts else undone.steps)
            again = self.store.journal.new(undone.steps, undone.origin, undone.score)
            return self.store.record(replace(again, redoes=undone.id))


def recut_steps(tokens: Sequence[Token], words: Sequence[str]) -> list[Step]:
    """All but the first token lose their tags and lemmas beforehand, so that undoing brings those back."""
    old = "".join(token.word for token in tokens)
    if letters("".join(words)) != letters(old) or not all(word.strip() and word.isprintable() for word in words):
        raise InputError(f"the new words must add up to '{old}', letter for letter")
    steps = [Step(TAG, one.address, one.tag) for one in tokens[1:] if one.tag]
    steps += [Step(LEMMA, one.address, one.lemma) for one in tokens[1:] if one.lemma]
    cut = BETWEEN.join(token.word for token in tokens), BETWEEN.join(word.strip() for word in words)
    return [*steps, Step(WORDS, tokens[0].address._replace(word=old), *cut)]


def _lemma_steps(tokens: Sequence[Token], lemma: str) -> list[Step]:
    return [Step(LEMMA, token.address, token.lemma, _tidy(lemma)) for token in tokens]


def _each(tokens: Tokens) -> list[Token]:
    return [tokens] if isinstance(tokens, Token) else list(dict.fromkeys(tokens))


def _tidy(lemma: str) -> str:
    return "" if lemma.strip() == "_" else composed(one_line(lemma).strip())
