"""Retags a corpus through a route of mappings."""

from collections.abc import Sequence
from concurrent.futures import Executor
from contextlib import ExitStack, closing
from dataclasses import dataclass, field
from functools import lru_cache, partial

import numpy as np

from tagsetc.common.errors import InputError
from tagsetc.common.output import Output, identities
from tagsetc.common.paths import PathLike, Paths
from tagsetc.common.spreadsheets import tsv, tsv_line
from tagsetc.corpus.batch import Batch
from tagsetc.corpus.columns import Column, Indices
from tagsetc.corpus.fields import UNTAGGED
from tagsetc.corpus.format import WritableFormat
from tagsetc.corpus.places import places_of
from tagsetc.corpus.reading.files import CorpusFile
from tagsetc.corpus.reading.folders import find_files
from tagsetc.corpus.reading.options import ReadOptions
from tagsetc.corpus.reading.roles import Roles
from tagsetc.corpus.reading.scanning import Job
from tagsetc.corpus.writing.outputs import Destination, transform
from tagsetc.corpus.writing.retagging import Retagging, Written, plan_retagging
from tagsetc.mapping.declared import Mapping
from tagsetc.mapping.routes import Route, find_route
from tagsetc.mapping.tokens import mapped
from tagsetc.model.composites import Annotation
from tagsetc.model.diagnosis import diagnose
from tagsetc.model.notation import Notation
from tagsetc.model.tagset import Tagset


@dataclass
class Conversion:
    """How many tokens there were, how many had several candidates, no tag, were skipped as illegal, rest on a
    `[guess]`, or had another tag where the new one went."""

    route: str = ""
    n_tokens: int = 0
    n_ambiguous: int = 0
    n_untagged: int = 0
    n_skipped: int = 0
    listing: str = field(default="", repr=False)
    n_guessed: int = 0
    n_replaced: int = 0


@dataclass(frozen=True)
class _Settings:
    route: Route
    destination: Destination
    notation: str
    column: str
    features: bool
    skip_illegal: bool
    mark: bool
    is_listed: bool


@dataclass(frozen=True)
class _Plan:
    settings: _Settings
    retagging: Retagging


def convert(
    source: PathLike | Tagset,
    target: PathLike | Tagset,
    paths: Paths,
    output: PathLike,
    options: ReadOptions | None = None,
    *,
    mappings: Sequence[PathLike | Mapping] = (),
    to: str = "",
    notation: str = "",
    to_column: str = "",
    features: bool = False,
    skip_illegal: bool = False,
    mark: bool = False,
    ambiguous: PathLike | None = None,
    force: bool = False,
    executor: Executor | None = None,
) -> Conversion:
    """Write `paths` to `output` with each tag replaced by its default candidate in `target`.

    `to` names another format to write, `notation` the target's notation, and `to_column` the field for the new tags.
    `features` writes each tag's features beside it. `mark` adds the candidates to each token that has several, and
    `ambiguous` is a file to list those tokens in. An illegal tag raises `InputError`, unless `skip_illegal` leaves its
    token as it was. Replacing a file takes `force`.
    """
    route, files = find_route(source, target, mappings), find_files(paths)
    destination = Destination.of(files, output, to)
    settings = _Settings(route, destination, notation, to_column, features, skip_illegal, mark, ambiguous is not None)
    inputs = identities([*route.paths, *(one for one in mappings if not isinstance(one, Mapping))])
    total = Conversion(str(route))
    with ExitStack() as stack:
        if ambiguous is not None:
            listing = stack.enter_context(
                Output(ambiguous, files.identities | inputs | identities([output]), force).open()
            )
            listing.write(tsv(["file", "line", "word", "context", "tag", "candidates"], []).encode())
            inputs |= identities([ambiguous])
        job = Job(options or ReadOptions(), route.source, partial(_plan, settings), _converted, can_fork=True)
        parts = transform(files, destination, job, "Converting", executor, inputs=inputs, force=force)
        for part in stack.enter_context(closing(parts)):
            for name in ("n_tokens", "n_ambiguous", "n_untagged", "n_skipped", "n_guessed", "n_replaced"):
                setattr(total, name, getattr(total, name) + getattr(part, name))
            if part.listing:
                listing.write(part.listing.encode())
    return total


def _plan(settings: _Settings, file: CorpusFile, roles: Roles) -> _Plan:
    route, format_ = settings.route, settings.destination.format_for(file)
    if settings.notation:
        notation = route.target.notation(settings.notation)
    else:
        notation = _fitting_notation(route.target, route.source.notation(roles.notation), file, format_)
    retagging = plan_retagging(
        file, roles, route.target, notation.name, format_, column=settings.column, features=settings.features
    )
    return _Plan(settings, retagging)


def _fitting_notation(target: Tagset, old: Notation, file: CorpusFile, format_: WritableFormat | None) -> Notation:
    """The one that the format usually has, where the file shows none for such tags. Otherwise a corpus keeps the look
    of its tags."""
    usual = (format_ or file.format).usual_notation if format_ or old.spans_fields else ""
    notations = target.corpus_notations
    fitting = [new for new in notations if (new.name == usual if usual else new.form[:3] == old.form[:3])]
    return min(fitting or notations[:1], key=lambda new: new.name != old.name)


@lru_cache(maxsize=100_000)
def _spelt(notation: Notation, annotation: Annotation) -> str:
    return notation.spell(annotation)


def _converted(batch: Batch, plan: _Plan) -> tuple[Written, Conversion]:
    settings, roles, new = plan.settings, plan.retagging.roles, plan.retagging.layer.notation
    batch.require_well_formed(roles.word)
    tags, old = roles.tags(batch), settings.route.source.notation(roles.notation)
    lemmas = partial(batch.column, roles.lemma) if roles.lemma else None
    candidates, n_guessed = mapped(settings.route, old, new, tags, partial(batch.column, roles.word), lemmas)
    lacking = candidates.where(lambda found: not found)
    illegal = lacking[tags.take(lacking).where(lambda text: text not in UNTAGGED)]
    if len(illegal) and not settings.skip_illegal:
        row = int(illegal[0])
        raise InputError(f"{batch.file}:{batch.lines[row]}: {_refusal(settings.route, old, new, tags[row])}")
    ambiguous = candidates.where(lambda found: len(found) > 1)
    result = Conversion("", len(batch), len(ambiguous), len(lacking) - len(illegal), len(illegal), n_guessed=n_guessed)
    rows, notes = np.delete(np.arange(len(batch)), lacking), {}
    if settings.mark or settings.is_listed:
        choices = candidates.map(lambda found: " ; ".join(_spelt(new, tag) for tag in found) if found[1:] else "")
        notes = {"Candidates": choices.take(rows)} if settings.mark else {}
        result.listing = _listing(batch, roles, ambiguous, choices) if settings.is_listed else ""
    texts = Column([_spelt(new, found[0]) if found else "" for found in candidates.values], candidates.codes[rows])
    texts = tags.take(rows) if new is old else texts
    result.n_replaced = plan.retagging.n_replaced(batch, rows, texts)
    return plan.retagging.written(batch, rows, texts, notes=notes), result


def _listing(batch: Batch, roles: Roles, rows: Indices, choices: Column[str]) -> str:
    tags, places = roles.tags(batch), places_of(batch, roles.word, rows)
    return "".join(
        tsv_line([at.file, at.line, at.word, at.context, tags[row], choices[row]])
        for row, at in zip(rows.tolist(), places, strict=True)
    )


def _refusal(route: Route, notation: Notation, target: Notation, text: str) -> str:
    annotation = notation.judge(text)
    if annotation and not route.steps:
        why = f"the notation '{target.name}' cannot write {text}. Choose another"
    elif annotation.has_sequence and all(map(route.all_candidates, annotation.tags)):
        why = f"{text} has several parts, which {route.target.name} does not allow in that order. Give it its own rule"
        if not target.form.sequence:
            why = (
                f"{text} has several parts, and a tag of {route.target.name} has one. Say in the mapping which part "
                "counts, with [part] first or [part] last"
            )
    elif annotation:
        why = f"{text} has no counterpart along {route}. Write a mapping that covers it"
    else:
        why = (
            f"{text} is not a tag of {route.source.name}: {diagnose(route.source, text, notation).message}. "
            "'tagsetc validate' lists all such tags"
        )
    return f"{why}, or leave such tokens as they are with --skip-illegal"
