"""Puts the corrections of a sheet back into the files that its sentences came from."""

from collections.abc import Iterator, Sequence
from contextlib import ExitStack
from dataclasses import dataclass, field
from itertools import pairwise
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any, NamedTuple

from tagsetc.common import progress
from tagsetc.common.errors import ReadError, TagsetcError
from tagsetc.common.paths import Paths, relative, several
from tagsetc.compiler.layers import bundled_specs
from tagsetc.corpus.addresses import letters
from tagsetc.corpus.places import Place
from tagsetc.corpus.reading.options import ReadOptions
from tagsetc.project.corpora import Token
from tagsetc.project.decisions import BETWEEN, CHECKED, LEMMA, TAG, Step
from tagsetc.project.project import Project, recut_steps
from tagsetc.project.settings import Corpus, Settings, find_root, read_settings
from tagsetc.sheets.origins import Origin
from tagsetc.sheets.rows import read_rows
from tagsetc.sheets.sentences import SheetSentence, Slip, Word, assembled


class Correction(NamedTuple):
    """A token's `field`, which is `tag`, `lemma` or `words`, goes from `old` to `new`."""

    place: Place
    field: str
    old: str
    new: str

    def __str__(self) -> str:
        return f"{self.place}: {self.place.word}: {self.field} {self.old or '_'} → {self.new or '_'}"


@dataclass
class Applied:
    """`n_checked` sentences were taken over, and `n_unchecked` were neither marked nor edited. A sentence with one of
    the `slips` is left as it is."""

    corrections: list[Correction] = field(default_factory=list)
    n_checked: int = 0
    n_unchecked: int = 0
    slips: list[Slip] = field(default_factory=list)


class _SlipError(Exception):
    def __init__(self, line: int, reason: str) -> None:
        self.line, self.reason = line, reason


def apply(
    sheets: Paths, *, write: bool = False, force: bool = False, spec: str = "", encoding: str = "", annotator: str = ""
) -> Applied:
    """Find the corrections in some sheets from `select`, and with `write` make them. In a project each sheet is one
    decision in the `annotator`'s journal. Where a file's tag has changed since, `force` lets the sheet's win.

    Outside a project, `spec` stands for the one that the sheet names.
    """
    applied = Applied()
    for name in map(str, several(sheets)):
        rows = read_rows(name, encoding)
        origins = {row.origin.file: row.origin for row in rows if row.origin}
        if not origins:
            raise ReadError(name, 0, "no row says where it came from; use a sheet that 'tagsetc select' wrote")
        home = _home(name, list(origins.values()))
        with ExitStack() as stack:
            project = stack.enter_context(_project(stack, home, list(origins.values()), spec, annotator))
            sheet = assembled(name, rows, project.tagset)
            for remark in sheet.remarks:
                progress.notify(str(remark))
            applied.n_unchecked += sheet.n_unchecked
            applied.slips += sheet.slips
            with project.store.held():
                _Application(project, name, home, force).run(
                    [one for one in sheet.checked if not one.slips], applied, write=write
                )
    return applied


def _home(sheet: str, origins: Sequence[Origin]) -> Path:
    """Where the sheet's paths start. It may have been moved since it was written."""
    if raw := [origin.file for origin in origins if not origin.was]:
        reason = f"{raw[0]} is running text, which has no place for tags. Train on the sheet itself; or tag that text "
        raise ReadError(sheet, 0, reason + "into a new file, and select from that")
    homes = filter(None, [Path(sheet).parent / origins[0].home, find_root(), Path(), find_root(Path(sheet).parent)])
    for home in homes:
        if all((home / origin.file).is_file() for origin in origins):
            return home
    raise ReadError(sheet, 0, f"its sentences are from {origins[0].file}, which is not here; go to the folder with it")


def _project(stack: ExitStack, home: Path, origins: Sequence[Origin], spec: str, annotator: str) -> Project:
    """The one that the files are in, or else one that lasts for this sheet."""
    paths = [(home / origin.file).resolve() for origin in origins]
    if root := find_root(home):
        settings = read_settings(root)
        own = {Path(path).resolve() for path in settings.paths}
        if all(own.intersection([path, *path.parents]) for path in paths):
            return Project(settings, annotator)
    spec = spec or (origins[0].spec if origins[0].spec in bundled_specs() else relative(home / origins[0].spec))
    if spec not in bundled_specs() and not Path(spec).is_file():
        raise TagsetcError(f"the sheet's spec, {spec}, is not there any more; name it with --spec")
    corpora = []
    for origin in origins:
        given: dict[str, Any] = {key: value for key, value in origin.options.items() if key in vars(ReadOptions())}
        corpora.append(Corpus(relative(home / origin.file), ReadOptions(**given)))
    return Project(Settings(home.resolve(), spec, corpora), annotator, Path(stack.enter_context(TemporaryDirectory())))


@dataclass
class _Application:
    project: Project
    sheet: str
    home: Path
    force: bool

    def run(self, sentences: Sequence[SheetSentence], applied: Applied, *, write: bool) -> None:
        planned: list[tuple[SheetSentence, list[list[Step]]]] = []
        for sentence in sentences:
            try:
                planned.append((sentence, self._steps(sentence)))
            except _SlipError as slip:
                applied.slips.append(Slip(self.sheet, slip.line, slip.reason))
        if self._refusal([phases for _, phases in planned]):
            refusals = [self._refusal([phases]) for _, phases in planned]
            pairs = list(zip(planned, refusals, strict=True))
            applied.slips += [Slip(self.sheet, one.rows[0].line, why) for (one, _), why in pairs if why]
            planned = [plan for plan, why in pairs if not why]
        steps, corpora = _in_phases([phases for _, phases in planned]), self.project.corpora
        applied.n_checked += sum(sentence.is_whole for sentence, _ in planned)
        for step in (step for _, (_, *others) in planned for own in others for step in own if step.changes_file):
            row = corpora.addresses(step.address.file).row(step.address._replace(word=""))
            first = int(corpora.first_rows[corpora.names.index(step.address.file)])
            place = corpora.place(step.address) if row is None else corpora.text.place(first + row)
            texts = (text.replace(BETWEEN, " | ") for text in (step.old, step.new))
            applied.corrections.append(Correction(place._replace(word=step.address.word), step.kind, *texts))
        if write and steps:
            words = [word for sentence, phases in planned if any(phases) for word in sentence.words]
            judge = self.project.tagset.judge
            n_right = sum(judge(word.row.tag) == judge(word.origin.tag) for word in words if word.origin)
            self.project.store.decide(steps, Path(self.sheet).name, (n_right, len(words)))

    def _refusal(self, planned: Sequence[list[list[Step]]]) -> str:
        """Why the files cannot take some sentences, or ''."""
        store, steps = self.project.store, _in_phases(planned)
        try:
            if steps:
                with store.drafted(store.journal.new(steps)):
                    pass
        except TagsetcError as error:
            return str(error)
        return ""

    def _steps(self, sentence: SheetSentence) -> list[list[Step]]:
        """Those that make room for new words, those that cut them, and those that follow."""
        corpora, origin = self.project.corpora, sentence.origin
        name = relative(self.home / origin.file, self.project.settings.root)
        if error := self.project.store.unreadable.get(name):
            raise error
        if (number := corpora.sentence(origin.address._replace(file=name))) is None:
            raise _SlipError(
                sentence.rows[0].line, f"this sentence has changed in {origin.file} since the sheet was made"
            )
        tokens, phases = corpora.tokens_of(number), [list[Step]() for _ in range(3)]
        for old, new in _segments(tokens, sentence.words, origin.size):
            if len(old) > 1 or len(new) > 1:
                if all(word.origin for word in new):
                    raise _SlipError(new[0].row.line, f"{origin.file} has cut '{new[0].row.word}' otherwise since")
                *room, cut = recut_steps(old, [word.row.word for word in new])
                phases[0] += room
                phases[1].append(cut)
            for at, word in enumerate(new):
                address = old[0].address._replace(offset=word.offset, word=word.row.word)
                token = Token(address, "", "") if at else old[0]._replace(address=address)
                phases[2] += self._corrections(sentence, token, word)
        if not sentence.is_whole:
            progress.notify(
                f"{self.sheet}:{sentence.rows[0].line}: this sentence lacks a row, so it does not count as checked."
            )
        elif any(phases) or not corpora.checked_sentences[number]:
            phases[2].append(Step(CHECKED, tokens[0].address._replace(word="")))
        return phases

    def _corrections(self, sentence: SheetSentence, token: Token, word: Word) -> Iterator[Step]:
        origin, corpora = sentence.origins.get(word.offset), self.project.corpora
        was = origin.was if origin else ("", "")
        kinds = (TAG, LEMMA) if corpora.shelf.volumes[token.address.file].takes_lemmas else (TAG,)
        for kind, then, now, new in zip(kinds, was, token[1:], (word.row.tag, word.row.lemma), strict=False):
            # A model without a lemmatiser proposes none, which takes no lemma away.
            if new == now or (kind == LEMMA and not new and not (origin and origin.lemma)):
                continue
            proposed = origin and (self.project.tagset.respelt(origin.tag) if kind == TAG else origin.lemma)
            if now not in (then, proposed, "") and not self.force and not self._is_own(kind, token):
                reason = (
                    f"the {kind} of '{token.word}' has become {now} in the file since; to make it {new}, add --force"
                )
                raise _SlipError(word.row.line, reason)
            yield Step(kind, token.address, now, new)

    def _is_own(self, kind: str, token: Token) -> bool:
        """Whether this sheet set it, when it was applied before."""
        corpora = self.project.corpora
        decisions = corpora.marks.decided[kind].get(row, []) if (row := corpora.row(token.address)) is not None else []
        return bool(decisions) and decisions[-1].origin == Path(self.sheet).name


def _in_phases(planned: Sequence[Sequence[list[Step]]]) -> list[Step]:
    """Each phase is one pass over a file."""
    return [step for phase in zip(*planned, strict=True) for steps in phase for step in steps]


def _segments(tokens: Sequence[Token], words: Sequence[Word], size: int) -> Iterator[tuple[list[Token], list[Word]]]:
    """The tokens of the file and the words of the sheet, between each two places where both cut the sentence."""
    edges = {word.offset for word in words} | {word.end for word in words}
    for start, end in pairwise(sorted(edges & {*(token.address.offset for token in tokens), size})):
        old = [token for token in tokens if start <= token.address.offset < end]
        if new := [word for word in words if start <= word.offset < end]:
            if letters("".join(word.row.word for word in new)) != letters("".join(one.word or "_" for one in old)):
                raise _SlipError(new[0].row.line, f"'{new[0].row.word}' does not have the letters of its sentence")
            yield old, new
