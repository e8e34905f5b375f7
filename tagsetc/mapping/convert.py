"""Retags a corpus through a route of mappings."""

from collections.abc import Iterable, Sequence
from concurrent.futures import Executor
from contextlib import ExitStack, closing
from dataclasses import dataclass, field
from functools import lru_cache, partial

import numpy as np

from tagsetc.corpus.batch import UNTAGGED, Batch, Change
from tagsetc.corpus.columns import Column, Indices
from tagsetc.corpus.outputs import format_to_write, transform
from tagsetc.corpus.places import places_of
from tagsetc.corpus.reader import ReadOptions
from tagsetc.corpus.rewriting import repeats_in
from tagsetc.corpus.roles import NO_TAGS, Roles, choose_roles, field_for
from tagsetc.corpus.scanning import Job
from tagsetc.corpus.streams import find_files
from tagsetc.corpus.writers import Tokens, written
from tagsetc.errors import InputError, ReadError
from tagsetc.mapping.declared import Mapping
from tagsetc.mapping.routes import Route, find_route
from tagsetc.mapping.tokens import mapped
from tagsetc.model.diagnosis import diagnose
from tagsetc.model.notation import Notation
from tagsetc.model.reading import Tag
from tagsetc.model.tagset import Tagset
from tagsetc.output import PathLike, refuse_overwriting, replacing
from tagsetc.spreadsheets import tsv, tsv_line


@dataclass
class Conversion:
    """How many tokens there were, how many had several candidates, no tag, or were left out as illegal."""

    route: str = ""
    n_tokens: int = 0
    n_ambiguous: int = 0
    n_untagged: int = 0
    n_skipped: int = 0
    listing: str = field(default="", repr=False)


@dataclass(frozen=True)
class _Settings:
    route: Route
    options: ReadOptions
    output: PathLike
    to: str
    notation: str
    skip_illegal: bool
    mark: bool
    is_listed: bool


@dataclass(frozen=True)
class _Plan:
    settings: _Settings
    roles: Roles
    format: str
    notation: str


def convert(
    source: PathLike | Tagset,
    target: PathLike | Tagset,
    paths: Iterable[PathLike],
    output: PathLike,
    options: ReadOptions | None = None,
    *,
    mappings: Sequence[PathLike | Mapping] = (),
    to: str = "",
    notation: str = "",
    skip_illegal: bool = False,
    mark: bool = False,
    ambiguous: PathLike | None = None,
    executor: Executor | None = None,
) -> Conversion:
    """Write `paths` to `output` with each tag replaced by its default candidate in `target`.

    `to` names another format to write, and `notation` the target's notation. `mark` adds the candidates to each
    token that has several, and `ambiguous` is a file to list those tokens in. An illegal tag raises `InputError`,
    unless `skip_illegal` leaves its token without a tag.
    """
    route, options, paths = find_route(source, target, mappings), options or ReadOptions(), list(paths)
    settings = _Settings(route, options, output, to, notation, skip_illegal, mark, ambiguous is not None)
    total = Conversion(str(route))
    with ExitStack() as stack:
        if ambiguous is not None:
            refuse_overwriting(ambiguous, [*find_files(paths)[0], output])
            listing = stack.enter_context(replacing(ambiguous))
            listing.write(tsv(["file", "line", "word", "context", "tag", "candidates"], []).encode())
        job = Job(options, partial(_plan, settings), _converted)
        for part in stack.enter_context(closing(transform(paths, output, to, job, "Converting", executor))):
            for name in ("n_tokens", "n_ambiguous", "n_untagged", "n_skipped"):
                setattr(total, name, getattr(total, name) + getattr(part, name))
            if part.listing:
                listing.write(part.listing.encode())
    return total


def _plan(settings: _Settings, batch: Batch) -> _Plan:
    route = settings.route
    roles = choose_roles(batch, route.source, settings.options)
    if not roles.tag:
        raise ReadError(batch.file, 0, NO_TAGS)
    format_ = format_to_write(batch, settings.to, settings.output)
    own, notations = route.source.notation(roles.notation), route.target.corpus_notations
    # The treebanks of UD have a notation of their own; otherwise a corpus keeps the look of its tags.
    in_conllu = (format_ or batch.fields.format) == "conllu" and (format_ or own.spans_fields)
    fitting = [other for other in notations if (other.name == "ud" if in_conllu else other.form[:3] == own.form[:3])]
    fitting.sort(key=lambda other: other.name != own.name)
    return _Plan(
        settings,
        roles,
        format_,
        route.target.notation(settings.notation).name if settings.notation else (fitting or notations)[0].name,
    )


@lru_cache(maxsize=100_000)
def _spelt(notation: Notation, tag: Tag) -> str:
    return notation.write(tag)


def _converted(batch: Batch, plan: _Plan) -> tuple[bytes, bool, Conversion]:
    batch.require_well_formed()
    settings, roles = plan.settings, plan.roles
    old, new = settings.route.source.notation(roles.notation), settings.route.target.notation(plan.notation)
    tags = batch.column(roles.tag)
    lemmas = partial(batch.column, roles.lemma) if roles.lemma else None
    candidates = mapped(settings.route, old, tags, partial(batch.column, roles.word), lemmas)
    lacking = candidates.where(lambda found: not found)
    illegal = lacking[tags.take(lacking).where(lambda text: text not in UNTAGGED)]
    if len(illegal) and not settings.skip_illegal:
        raise _refusal(batch, plan, int(illegal[0]))
    texts = Column([_spelt(new, found[0]) if found else "_" for found in candidates.values], candidates.codes)
    ambiguous = candidates.where(lambda found: len(found) > 1)
    result = Conversion("", len(batch), len(ambiguous), len(lacking) - len(illegal), len(illegal))
    notes = {}
    if settings.mark or settings.is_listed:
        options = candidates.map(lambda found: " ; ".join(_spelt(new, tag) for tag in found) if found[1:] else "")
        notes = {"Candidates": options} if settings.mark else {}
        for row, at in (
            zip(ambiguous.tolist(), places_of(batch, roles.word, ambiguous), strict=True) if settings.is_listed else ()
        ):
            result.listing += tsv_line([at.file, at.line, at.word, at.context, tags[row], options[row]])
    if plan.format:
        return _in_format(batch, plan, texts, notes, old, new), False, result
    rows: Indices = np.delete(np.arange(len(batch)), np.setdiff1d(lacking, illegal))
    changes = [Change(field_for(batch, new, roles.tag), rows, texts.take(rows), repeats_in(new, old))]
    if notes:
        changes += batch.note_changes(rows, {title: column.take(rows) for title, column in notes.items()})
    return batch.rewritten(changes), True, result


def _in_format(
    batch: Batch, plan: _Plan, texts: Column[str], notes: dict[str, Column[str]], old: Notation, new: Notation
) -> bytes:
    rows, roles = batch.text_rows(), plan.roles
    both = {old.spans_fields: batch.column(roles.tag).take(rows)} if plan.format == "conllu" else {}
    both[new.spans_fields] = texts.take(rows)
    lemmas = batch.column(roles.lemma).take(rows) if roles.lemma else None
    notes = {title: column.take(rows) for title, column in notes.items()}
    tokens = Tokens(
        batch.text_bounds(),
        batch.column(roles.word).take(rows),
        lemmas,
        both.get(False),
        both.get(True),
        notes,
    )
    return written(tokens, plan.format, is_start=batch.first_line == 1)


def _refusal(batch: Batch, plan: _Plan, row: int) -> InputError:
    route, text = plan.settings.route, batch.column(plan.roles.tag)[row]
    notation = route.source.notation(plan.roles.notation)
    if notation.read_set(text):
        why = f"{text} has no counterpart along {route}. Write a mapping that covers it"
    else:
        why = (
            f"{text} is not a tag of {route.source.name}: {diagnose(route.source, text, notation).message}. "
            "'tagsetc validate' lists all such tags"
        )
    return InputError(f"{batch.file}:{batch.lines[row]}: {why}, or leave such tokens without a tag with --skip-illegal")
