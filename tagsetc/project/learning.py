"""The tagger of a project: it learns from the checked sentences, and works on the others."""

from collections.abc import Sequence
from dataclasses import replace
from itertools import count
from pathlib import Path
from typing import NamedTuple

import numpy as np

from tagsetc.common import progress
from tagsetc.common.errors import InputError, TagsetcError
from tagsetc.common.output import Output, identities
from tagsetc.common.paths import PathLike, Paths, relative
from tagsetc.common.wording import counted
from tagsetc.corpus.columns import Column, Flags, Indices
from tagsetc.corpus.documents import Corrections
from tagsetc.corpus.sentences import Sentences
from tagsetc.project.corpora import Corpora
from tagsetc.project.decisions import LEMMA, TAG
from tagsetc.project.project import Project
from tagsetc.project.settings import FILE
from tagsetc.project.versions import is_same_spec
from tagsetc.tagging.methods import Method
from tagsetc.tagging.model import Model, load_model
from tagsetc.tagging.samples import is_usable
from tagsetc.tagging.selection import Selection, select_from, spec_name
from tagsetc.tagging.sheets import Pool
from tagsetc.tagging.text import Text
from tagsetc.tagging.training import train_on


class Retagged(NamedTuple):
    """Of the `n_tokens` that nobody has checked, so many get another tag or lemma."""

    n_tokens: int
    n_changed: int


def _all_readable(project: Project) -> Corpora:
    project.store.refresh()
    for error in project.store.unreadable.values():
        raise error
    return project.corpora


def checked_text(corpora: Corpora) -> Sentences:
    return corpora.text.take(np.flatnonzero(corpora.checked_tokens)).compacted()


def train_project(
    project: Project, method: Method | str = "crf", *, skip_illegal: bool = False,
    distil: Paths = (),
) -> Model:  # fmt: skip
    """Train on the checked sentences, with the project's sources."""
    corpora = _all_readable(project)
    whole = checked_text(corpora)
    if not len(whole):
        raise InputError(f"no sentence is checked yet; if people have checked a corpus, say checked = true in {FILE}")
    is_kept = is_usable(project.tagset, whole)
    for row in () if skip_illegal else np.flatnonzero(~is_kept & whole.is_tagged)[:1].tolist():
        raise InputError(
            f"{whole.place(row)}: '{whole.words[row]}' cannot be {whole.tags[row]}; 'tagsetc validate' lists all such "
            "tokens, and --skip-illegal leaves them out"
        )
    if n_others := corpora.text.n_sentences - whole.n_sentences:
        progress.notify(f"Left out {counted(n_others, 'sentence')} that nobody has checked.")
    sample = whole.take(np.flatnonzero(is_kept))
    return train_on(project.tagset, sample, whole, project.settings.sources, method, distil)


def project_model(project: Project, commands: Sequence[str] = ()) -> Model:
    """The project's own. It is trained first if there is none for this version of the spec."""
    path = project.settings.model
    if Path(path).exists() and is_same_spec((model := load_model(path, commands=commands)).tagset, project.tagset):
        return model
    (model := train_project(project)).save(path)
    progress.notify(f"Trained {path} on {counted(model.n_tokens, 'token')}.")
    return model


def _kept(corpora: Corpora, kind: str, *, force: bool) -> Flags:
    """The tags, or lemmas, that stay. One that the journal does not know of may be someone's work too."""
    is_settled = corpora.is_settled(kind)
    return is_settled if force else is_settled | corpora.column(kind).array(bool, bool)


def _given_labels(model: Model, corpora: Corpora, is_kept: Flags) -> Indices:
    return np.where(is_kept, corpora.text.tags.array(lambda tag: model.labels.numbers.get(tag, -1)), -1)


def tag_project(project: Project, model: Model | None = None, *, write: bool = False, force: bool = False) -> Retagged:
    """Tag the sentences that nobody has checked, around the tags that they have. `force` replaces all tags and lemmas
    there but those that the journal says someone has set. Only `write` changes files."""
    model = model or project_model(project)
    with project.store.lock:
        project.save()
        corpora = _all_readable(project)
        rows = np.flatnonzero(~corpora.checked_tokens)
        if not len(rows):
            return Retagged(0, 0)
        text = Text.of(corpora.text.take(rows).compacted())
        kept = {kind: _kept(corpora, kind, force=force) for kind in (TAG, LEMMA)}
        decisions = model.decide(text, 1, _given_labels(model, corpora, kept[TAG])[rows])
        tags = _news(corpora.text.tags, kept[TAG], rows, Column(model.labels.names, decisions.labels[:, 0]))
        lemmas = _news(corpora.text.lemmas, kept[LEMMA], rows, model.lemmas(text, decisions))
        n_changed = 0
        for name, first, end in zip(corpora.names, corpora.first_rows.tolist(), corpora.first_rows[1:], strict=False):
            takes_lemmas = corpora.shelf.volumes[name].takes_lemmas
            corrections = Corrections(
                _between(*tags, first, end), _between(*lemmas, first, end if takes_lemmas else first)
            )
            n_changed += len(corrections.tags.keys() | corrections.lemmas.keys())
            if write and (corrections.tags or corrections.lemmas):
                project.store.rewrite(name, corrections)
        project.store.refresh()
    return Retagged(len(rows), n_changed)


def _news(
    present: Column[str], is_kept: Flags, rows: Indices, guesses: Column[str] | None
) -> tuple[Indices, Column[str]]:
    """The guesses that differ from what the tokens have, where that is not kept."""
    if guesses is None:
        return rows[:0], Column([], rows[:0])
    pairs = zip(present.take(rows).tolist(), guesses.tolist(), strict=True)
    is_new = np.array([new not in (old, "_") for old, new in pairs], bool) & ~is_kept[rows]
    return rows[is_new], guesses.take(is_new)


def _between(rows: Indices, texts: Column[str], first: int, end: int) -> dict[int, str]:
    own = slice(*rows.searchsorted([first, end]))
    return dict(zip((rows[own] - first).tolist(), texts.take(own).tolist(), strict=True))


def next_sheet(project: Project) -> str:
    """The first name of the kind `round1.xlsx` that no file and no earlier sheet has."""
    used = {decision.origin for decision in project.store.journal.decisions.values()}
    paths = (project.settings.root / f"round{number}.xlsx" for number in count(1))
    return relative(next(path for path in paths if path.name not in used and not path.exists()))


def select_in_project(
    project: Project, output: PathLike, model: Model | None = None, *, n_tokens: int = 1000, to: str = "",
    force: bool = False,
) -> Selection:  # fmt: skip
    """Write a sheet with about `n_tokens` of the sentences that nobody has checked."""
    settings, corpora = project.settings, _all_readable(project)
    sheet = Output(output, identities([*corpora.files.values(), settings.model]), force)
    project.save()
    corpora = project.corpora
    if corpora.checked_sentences.all():
        raise TagsetcError(f"all the project's sentences are checked; add a corpus with checked = false to {FILE}")
    model, names = model or project_model(project), {path: name for name, path in corpora.files.items()}
    text = replace(corpora.text, extras={name: corpora.text.extras[name] for name in settings.sources.column_names})
    spec = spec_name(project.tagset, relative(settings.spec, settings.root))
    pool = Pool(text, settings.options, spec, settings.root, lambda path: corpora.shelf.document(names[path]))
    given = _given_labels(model, corpora, corpora.is_settled(TAG))
    return select_from(model, pool, sheet, n_tokens, to, ~corpora.checked_sentences, given)
