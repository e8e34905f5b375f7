"""Keeps the journals, the files and the table of a project in step, whatever else changes them and whenever it stops.

A decision counts once it is in the journal. To save a file, a draft is written, the journal says so, and then the draft
takes the file's place. A draft that is still there afterwards shows that the last step never came.
"""

from collections.abc import Iterator, Sequence
from contextlib import ExitStack, contextmanager, suppress
from dataclasses import replace
from functools import reduce
from operator import xor
from pathlib import Path

from filelock import FileLock

from tagsetc.common import limits, progress
from tagsetc.common.errors import InputError, ReadError, TagsetcError
from tagsetc.common.output import Output
from tagsetc.common.paths import relative
from tagsetc.corpus.documents import Corrections, Document, Opener
from tagsetc.corpus.errors import EmptyError, NoCorpusError, UnknownFormatError
from tagsetc.project.corpora import Corpora
from tagsetc.project.decisions import JOIN, LEMMA, SPLIT, Decision, Step
from tagsetc.project.drafts import Draft, UnfitError, delete_drafts, draft_path
from tagsetc.project.history import History
from tagsetc.project.journal import FOLDER, Journal, Writing, new_id
from tagsetc.project.renames import renames
from tagsetc.project.settings import Settings
from tagsetc.project.shelf import Shelf, Stamp, stamp_of

LOCAL = ".tagsetc"
# Past so many steps, comparing the lines of a file would take too long.
_MOST_STEPS_IN_HISTORY = 20_000


class StaleError(InputError):
    """A token or its sentence is no longer as it was when it was looked at."""


class Store:
    """The journals and what is only kept on this machine are in `home`. `unreadable` has the error of each file that
    cannot be read, by its name in the project."""

    def __init__(self, settings: Settings, opener: Opener, home: Path, annotator: str) -> None:
        self.settings, self.local = settings, home / LOCAL
        if not (ignore := self.local / ".gitignore").exists():
            Output(ignore, force=True).write_text("*\n")
        self.lock, self.journal = FileLock(self.local / "lock"), Journal(home / FOLDER, annotator)
        self.shelf = Shelf(opener, self.local / "corpora.npz")
        self.unreadable: dict[str, ReadError] = {}
        self._files: dict[str, str] = {}
        self._checked: list[str] = []
        self._stamps: dict[str, Stamp] = {}
        with self.lock:
            self._list_files()
            self.journal.refresh()
            self._abandon_drafts()
            delete_drafts(
                str(Path(path).resolve()) if Path(path).is_symlink() else path for path in self._files.values()
            )
            self._read_files(list(self._files))
            self._follow_renames()
            self._renew()
            self.try_to_save()
            self.shelf.store()

    def _list_files(self) -> None:
        """Where a file is in two corpora, the later one says whether it is checked."""
        found = {
            relative(path, self.settings.root): (path, corpus.is_checked)
            for corpus in self.settings.corpora
            for path in self.settings.files_of(corpus.path)
        }
        self._files = {name: path for name, (path, _) in found.items()}
        self._checked = [name for name, (_, is_checked) in found.items() if is_checked]

    def _read_files(self, names: Sequence[str]) -> bool:
        """Whether any had changed."""
        stamps = {name: stamp_of(self._files[name]) for name in names if name in self._files}
        changed = [name for name, stamp in stamps.items() if stamp != self._stamps.get(name)]
        self.unreadable = {name: error for name, error in self.unreadable.items() if name not in changed}
        unread = [name for name in changed if not self.shelf.has(name, stamps[name])]
        documents = self.shelf.opener.read_each([self._files[name] for name in unread])
        for name, document in zip(unread, documents, strict=True):
            if isinstance(document, Document):
                self.shelf.put(name, stamps[name], document)
            else:
                self.shelf.volumes.pop(name, None)
                is_stray = isinstance(document, NoCorpusError | UnknownFormatError | EmptyError)
                if self._files[name] in self.settings.paths or not is_stray:
                    self.unreadable[name] = document
                progress.notify(f"Passed over {document}.")
        self._stamps |= stamps
        return bool(changed)

    def _follow_renames(self) -> None:
        for old, new in renames(self.journal, self.shelf, self._files, self.settings.root).items():
            self.journal.record_move(old, new)
            with suppress(FileNotFoundError):
                self._history(old).path.replace(self._history(new).path)
            progress.notify(f"{old} has become {new}, so its decisions go with it.")

    def _history(self, name: str) -> History:
        return History(self.local / "history", name)

    def _renew(self) -> None:
        files = {name: path for name, path in self._files.items() if name in self.shelf.volumes}
        self.shelf.volumes = {name: self.shelf.volumes[name] for name in files}
        self.corpora = Corpora(self.shelf, self.journal, files, self._checked)

    def _abandon_drafts(self) -> None:
        for writing in list(self.journal.written()):
            if writing.file in self._files and (path := draft_path(self._files[writing.file], writing.draft)).exists():
                self.journal.abandon(writing.draft)
                path.unlink()

    def try_to_save(self) -> None:
        try:
            self.save()
        except (TagsetcError, OSError) as error:
            progress.notify(f"Some decisions are only in the journal so far: {error}")

    def refresh(self, names: Sequence[str] | None = None) -> None:
        """Takes in what others have decided, and what has changed in some files or in all."""
        with self.lock:
            listed = self._files
            if names is None:
                self._list_files()
            if has_news := self.journal.refresh():
                self._abandon_drafts()
            has_changes = self._read_files(list(self._files) if names is None or has_news else names)
            if listed != self._files:
                self._follow_renames()
            if has_news or has_changes or listed != self._files:
                self._renew()
            if has_news and any(one.cuts for own in self.journal.pending.values() for one in own.values()):
                self.try_to_save()

    @contextmanager
    def held(self, names: Sequence[str] | None = None) -> Iterator[Corpora]:
        """Within the block no other process decides or saves, and those files are as the table has them."""
        with self.lock:
            self.refresh(names)
            yield self.corpora

    def decide(self, steps: Sequence[Step], origin: str = "", score: Sequence[int] = (), undoes: str = "") -> Decision:
        return self.record(self.journal.new(steps, origin, score, undoes))

    def record(self, decision: Decision) -> Decision:
        """While the store is held. Only a draft shows whether a file can be cut anew, so that is saved at once."""
        self._require_writable(decision)
        if not decision.cuts:
            self.journal.record(decision)
            self.corpora.take(decision)
            return decision
        with self.drafted(decision) as drafts:
            decision = replace(decision, steps=[self._with_new_sentence(step, drafts) for step in decision.steps])
            self.journal.record(decision)
            for draft in drafts:
                self._commit(draft, [decision])
        self._renew()
        return decision

    def _require_writable(self, decision: Decision) -> None:
        for name in decision.files:
            Output(self.corpora.files[name], force=True)
        for step in decision.steps:
            if step.kind == LEMMA and step.changes_file and not self.shelf.volumes[step.address.file].takes_lemmas:
                raise ReadError(self.corpora.files[step.address.file], 0, "this file has no place for lemmas")

    def _with_new_sentence(self, step: Step, drafts: Sequence[Draft]) -> Step:
        if step.kind not in (SPLIT, JOIN):
            return step
        sentence = self.corpora.addresses(step.address.file).sentence(step.address.sentence)
        return step if sentence is None else step._replace(new=drafts[0].document.addresses.name(sentence))

    @contextmanager
    def drafted(self, decision: Decision) -> Iterator[list[Draft]]:
        """The files as they would be. Raises if they cannot take the decision."""
        self.save(decision.files)
        with ExitStack() as stack:
            drafts = [stack.enter_context(self._draft(name, [decision])) for name in decision.files]
            for step in (step for draft in drafts for step in draft.conflicts):
                raise StaleError(f"{self.corpora.place(step.address)}: the sentence has changed in the meantime")
            yield drafts

    @contextmanager
    def _draft(self, name: str, decisions: Sequence[Decision]) -> Iterator[Draft]:
        path = self._files[name]
        Output(path, force=True)
        draft = Draft(self._opener_for(name), name, path, self.shelf.document(name))
        try:
            earlier = None
            if any(one.undoes for one in decisions):
                state = self._state(name) ^ _state_of(decisions)
                earlier = self._history(name).restored(state, Path(path).read_bytes())
            # What there is to say about reading the file was said under its own name.
            with progress.listening(lambda _: None):
                draft.take(decisions) if earlier is None else draft.hold(earlier)
            yield draft
        except BaseException:
            if draft.id in self.journal.writings and draft.path.exists():
                self.journal.abandon(draft.id)
            draft.discard()
            raise
        draft.discard()

    def _opener_for(self, name: str) -> Opener:
        """A file's first tags are written as those of the project's other files are."""
        opener, volumes = self.shelf.opener, self.shelf.volumes
        options, tagset = opener.options.for_file(self._files[name]), opener.tagset
        if not options.notation and not self.shelf.has_tags(name):
            usual = next((volumes[one].reading.notation for one in volumes if self.shelf.has_tags(one)), None)
            if tagset.notation(usual).spans_fields == tagset.notation(volumes[name].reading.notation).spans_fields:
                options = replace(options, notation=usual or "")
        return replace(opener, options=options)

    def _state(self, name: str) -> int:
        ids = {id_ for writing in self.journal.written() if writing.file == name for id_ in writing.decisions}
        return _state_of([self.journal.decisions[id_] for id_ in ids if id_ in self.journal.decisions])

    def _commit(self, draft: Draft, decisions: Sequence[Decision]) -> None:
        name, target, is_changed = draft.name, Path(draft.file).resolve(), draft.path.exists()
        is_small = sum(len(one.steps) for one in decisions) <= _MOST_STEPS_IN_HISTORY
        if is_changed and decisions and is_small and target.stat().st_size <= limits.WHOLE_FILE_BYTES:
            self._history(name).note(self._state(name), target.read_bytes(), draft.path.read_bytes())
        draft.sync()
        if decisions:
            self.journal.record_writing(Writing(draft.id, name, [one.id for one in decisions]))
        if stamp_of(target) != self._stamps[name]:
            raise StaleError(f"{draft.file} changed while it was being saved, so it is left as it is; save again")
        if is_changed:
            draft.path.replace(target)
            self._stamps[name] = stamp_of(target)
            self.shelf.put(name, self._stamps[name], draft.document)
        for step in draft.conflicts:
            what = f"the {step.kind} {step.new}"
            progress.notify(f"{draft.file} has changed at '{step.address.word}', so {what} is only in the journal.")

    def save(self, names: Sequence[str] | None = None) -> None:
        """Writes the decisions that some files, or all, do not have yet. A file that fails does not stop the others."""
        with self.lock:
            self.refresh(list(self.journal.pending))
            pending, errors = dict(self.journal.pending), list[Exception]()
            names = [name for name in pending if name in self._files and (names is None or name in names)]
            for done, name in enumerate(names):
                progress.report("Saving", done, len(names))
                try:
                    if name not in self.shelf.volumes:
                        raise self.unreadable.get(name) or ReadError(self._files[name], 0, "it is no corpus any more")
                    self._write(name, list(pending[name].values()))
                except (TagsetcError, OSError) as error:
                    errors.append(error)
            if names:
                self._renew()
            if errors:
                raise errors[0]

    def _write(self, name: str, decisions: Sequence[Decision]) -> None:
        """A decision that the file can never hold must not keep the others out."""
        try:
            with self._draft(name, decisions) as draft:
                self._commit(draft, decisions)
        except UnfitError as error:
            if decisions[1:]:
                self._write(name, decisions[: len(decisions) // 2])
                self._write(name, decisions[len(decisions) // 2 :])
            else:
                self.journal.record_writing(Writing(new_id(), name, [decisions[0].id]))
                progress.notify(f"A decision of {decisions[0].annotator} is only in the journal: {error}.")

    def rewrite(self, name: str, corrections: Corrections) -> None:
        """While the store is held and saved: writes what nobody decided, such as a tagger's guesses."""
        with self._draft(name, []) as draft, progress.listening(lambda _: None):
            draft.correct(corrections)
            self._commit(draft, [])
        del self._stamps[name]


def _state_of(decisions: Sequence[Decision]) -> int:
    """A number that stands for a set of decisions, in which one that is undone cancels out."""
    return reduce(xor, (int(one.undoes or one.id, 16) for one in decisions), 0)
