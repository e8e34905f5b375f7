"""Tags files. A corpus keeps its format, and its tags keep their notation."""

import os
from collections.abc import Iterable, Sequence
from concurrent.futures import Executor
from contextlib import closing
from dataclasses import dataclass, replace
from functools import lru_cache, partial

import numpy as np

from tagsetc.corpus.batch import Batch, Change
from tagsetc.corpus.columns import Column, Indices, paired
from tagsetc.corpus.outputs import format_to_write, transform
from tagsetc.corpus.reader import ReadOptions
from tagsetc.corpus.rewriting import repeats_in
from tagsetc.corpus.roles import Roles, choose_roles, field_for, sample_of
from tagsetc.corpus.scanning import Job
from tagsetc.corpus.sentences import Sentences, respelt
from tagsetc.corpus.writers import Tokens, written
from tagsetc.errors import InputError, ReadError, TagsetcError
from tagsetc.output import PathLike, refuse_overwriting
from tagsetc.tagging.linear import WIDTH
from tagsetc.tagging.model import Decisions, Model, load_model, require_probabilities
from tagsetc.tagging.text import Text
from tagsetc.tagging.untokenised import needs_tokenising, sentences_of

_PERCENTAGES = [f"{share / 100:.2f}" for share in range(101)]


@dataclass(frozen=True)
class Remarks:
    """What to add to each token: so many ranked `alternatives`, the `confidence`, and whether the word was
    `unknown`."""

    alternatives: int = 0
    confidence: bool = False
    unknown: bool = False


@dataclass(frozen=True)
class Tagging:
    """`reading` says how the last file was read."""

    n_tokens: int = 0
    n_unknown: int = 0
    n_kept: int = 0
    was_tokenised: bool = False
    reading: str = ""


@dataclass(frozen=True)
class _Settings:
    """A worker is sent the path of the model if there is one, and opens it once."""

    model_or_path: Model | tuple[str, int]
    commands: tuple[str, ...]
    encoders: tuple[str, ...]
    timeout: float
    options: ReadOptions
    output: PathLike
    to: str
    keep: bool
    tokenise: bool | None
    remarks: Remarks

    @property
    def model(self) -> Model:
        if isinstance(self.model_or_path, Model):
            return self.model_or_path
        return _opened(*self.model_or_path, self.commands, self.encoders, self.timeout)


@lru_cache(maxsize=2)
def _opened(path: str, _modified: int, commands: tuple[str, ...], encoders: tuple[str, ...], timeout: float) -> Model:
    return load_model(path, commands=commands, encoders=encoders, timeout=timeout)


@dataclass(frozen=True)
class _Plan:
    """`roles.tag` is '' if the tags need a new column."""

    settings: _Settings
    roles: Roles
    format: str
    is_raw: bool


def tag(
    model: PathLike | Model,
    paths: Iterable[PathLike],
    output: PathLike,
    options: ReadOptions | None = None,
    *,
    to: str = "",
    keep: bool = False,
    tokenise: bool | None = None,
    remarks: Remarks | None = None,
    commands: Sequence[str] = (),
    encoders: Sequence[str] = (),
    timeout: float = 0,
    executor: Executor | None = None,
) -> Tagging:
    """Write `paths` to `output` with tags, and with lemmas if the model has a lemmatiser.

    Plain text becomes CoNLL-U, unless `to` names another format; it is tokenised if it looks as if it needs that,
    unless `tokenise` says. With `keep`, the tags and lemmas that are there stay, and guide the tags around them.
    """
    remarks, options = remarks or Remarks(), options or ReadOptions()
    if isinstance(model, Model):
        handle: Model | tuple[str, int] = load_model(model, commands=commands, encoders=encoders, timeout=timeout)
    else:
        refuse_overwriting(output, [model])
        handle = os.path.abspath(model), os.stat(model).st_mtime_ns  # noqa: PTH100, PTH116
    settings = _Settings(
        handle, tuple(commands), tuple(encoders), timeout, options, output, to, keep, tokenise, remarks
    )
    if remarks.alternatives >= WIDTH:
        raise TagsetcError(f"a token has at most {WIDTH - 1} alternatives")
    if settings.model and (remarks.alternatives or remarks.confidence):
        require_probabilities(settings.model, "--alternatives" if remarks.alternatives else "--confidence")
    total, job = Tagging(), Job(options, partial(_plan, settings), _tagged)
    with closing(transform(paths, output, to, job, "Tagging", executor)) as parts:
        for part in parts:
            total = Tagging(
                total.n_tokens + part.n_tokens,
                total.n_unknown + part.n_unknown,
                total.n_kept + part.n_kept,
                total.was_tokenised or part.was_tokenised,
                part.reading or total.reading,
            )
    return total


def _plan(settings: _Settings, batch: Batch) -> _Plan:
    model, options = settings.model, settings.options
    roles = choose_roles(batch, model.tagset, options)
    is_filled = bool(roles.tag) and bool(sample_of(batch, roles.tag))
    if not is_filled or roles.fit < 0.3:
        notation = model.tagset.notation(options.notation or model.notation)
        usual = (
            roles.tag
            if options.column
            else field_for(batch, notation, next((name for name in batch.fields.tags if "+" not in name), ""))
        )
        # In a table, a column with something else in it stays, and the tags get a new one.
        is_taken = (
            batch.fields.is_table
            and not options.column
            and (usual == batch.fields.word or batch.fields.tags.get(usual) != 0 or bool(sample_of(batch, usual)))
        )
        word = roles.word if options.word_column or not is_taken else batch.fields.word
        roles = replace(roles, word=word, tag="" if is_taken else usual, notation=notation.name)
    if settings.tokenise and batch.fields.format != "text":
        reason = (
            f"this looks like {batch.fields.format}, which has its words already; if it is prose, add --format text"
        )
        raise ReadError(batch.file, 0, reason)
    is_raw = needs_tokenising(batch) if settings.tokenise is None else settings.tokenise
    return _Plan(settings, roles, format_to_write(batch, settings.to, settings.output), is_raw)


def _tagged(batch: Batch, plan: _Plan) -> tuple[bytes, bool, Tagging]:
    settings, roles, model = plan.settings, plan.roles, plan.settings.model
    read = roles if settings.keep else replace(roles, tag="", lemma="")
    sentences = sentences_of(batch, read, model.known, model.panel.columns, is_raw=plan.is_raw)
    text = Text.of(sentences)
    given = _given(model, sentences, roles.notation) if settings.keep else None
    decisions = model.decide(text, settings.remarks.alternatives + 1, given)
    tags, lemmas = (
        Column(model.spellings(roles.notation), decisions.labels[:, 0]),
        model.lemmas(text, decisions.labels[:, 0]),
    )
    if settings.keep:
        tags, lemmas = _unless(sentences.tags, tags), lemmas and _unless(sentences.lemmas, lemmas)
    notes = notes_on(model, text, decisions, settings.remarks, roles.notation)
    reading = batch.fields.format + f", with the words in the column {roles.word}" * batch.fields.is_table
    n_unknown, n_kept = int(model.is_unknown(text).sum()), int(sentences.is_tagged.sum())
    result = Tagging(len(text), n_unknown, n_kept, plan.is_raw, reading)
    if plan.format:
        return (
            written(
                as_tokens(model, sentences, tags, lemmas, notes, roles.notation),
                plan.format,
                is_start=batch.first_line == 1,
            ),
            False,
            result,
        )
    return batch.rewritten(_changes(batch, plan, tags, lemmas, notes)), True, result


def as_tokens(
    model: Model,
    sentences: Sentences,
    tags: Column[str],
    lemmas: Column[str] | None,
    notes: dict[str, Column[str]],
    notation: str,
) -> Tokens:
    is_spanning = model.tagset.notation(notation).spans_fields
    return Tokens(
        sentences.bounds,
        sentences.words,
        lemmas,
        None if is_spanning else tags,
        tags if is_spanning else None,
        notes,
    )


def _unless(own: Column[str], predicted: Column[str]) -> Column[str]:
    return paired(own, predicted).map(lambda pair: pair[0] or pair[1])


def _given(model: Model, sentences: Sentences, notation: str) -> Indices:
    tagset = model.tagset
    for row in sentences.tags.where(lambda text: text and not tagset.notation(notation).read_set(text))[:1].tolist():
        raise InputError(
            f"{sentences.place(row)}: {sentences.tags[row]} is not a tag of {tagset.name}, so it cannot be kept; "
            "'tagsetc validate' says why"
        )
    return sentences.tags.array(lambda text: model.labels.numbers.get(respelt(tagset, notation, None, text), -1))


def notes_on(model: Model, text: Text, decisions: Decisions, remarks: Remarks, notation: str) -> dict[str, Column[str]]:
    notes, (labels, chances) = dict[str, Column[str]](), decisions
    if chances is not None:
        shares = np.rint(np.clip(chances, 0, 1) * 100).astype(np.int64)
        notes |= {"Confidence": Column(_PERCENTAGES, shares[:, 0])} if remarks.confidence else {}
        for rank in range(1, remarks.alternatives + 1):
            own = Column(
                [*model.spellings(notation), ""],
                np.where(shares[:, rank] > 0, labels[:, rank], len(model.labels.names)),
            )
            notes[f"Alternative{rank}"] = own
            notes |= (
                {f"Confidence{rank}": Column(["", *_PERCENTAGES[1:]], shares[:, rank])} if remarks.confidence else {}
            )
    return notes | (
        {"Unknown": Column(["", "Yes"], model.is_unknown(text).astype(np.int64))} if remarks.unknown else {}
    )


def _changes(
    batch: Batch, plan: _Plan, tags: Column[str], lemmas: Column[str] | None, notes: dict[str, Column[str]]
) -> list[Change]:
    rows, roles, tagset = batch.text_rows(), plan.roles, plan.settings.model.tagset
    changes, added = [], dict[str, Column[str]]()
    for name, notation in [(roles.tag, roles.notation), *roles.twins] if roles.tag else ():
        own = tags if notation == roles.notation else tags.map(partial(respelt, tagset, roles.notation, notation))
        changes.append(Change(name, rows, own, repeats_in(tagset.notation(notation))))
    added |= {} if roles.tag else {"tag": tags}
    if lemmas and roles.lemma:
        changes.append(Change(roles.lemma, rows, lemmas))
    elif lemmas and batch.fields.format in ("tsv", "csv", "vertical"):
        added["lemma"] = lemmas
    return changes + (batch.note_changes(rows, added | notes) if added or notes else [])
