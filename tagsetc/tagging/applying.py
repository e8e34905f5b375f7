"""Tags files. A corpus keeps its format, and its tags keep their notation."""

import os
from collections.abc import Sequence
from concurrent.futures import Executor
from contextlib import closing
from dataclasses import dataclass, replace
from functools import lru_cache, partial

import numpy as np

from tagsetc.common.errors import InputError, ReadError, TagsetcError
from tagsetc.common.output import identities
from tagsetc.common.paths import PathLike, Paths, several
from tagsetc.corpus.batch import Batch
from tagsetc.corpus.columns import Column, Indices, constant, overlaid, paired
from tagsetc.corpus.reading.files import CorpusFile
from tagsetc.corpus.reading.folders import find_files
from tagsetc.corpus.reading.options import ReadOptions
from tagsetc.corpus.reading.roles import Roles, field_named
from tagsetc.corpus.reading.scanning import Job
from tagsetc.corpus.sentences import Sentences, from_batch, respelt
from tagsetc.corpus.writing.outputs import Destination, transform
from tagsetc.corpus.writing.placing import without_other_tags
from tagsetc.corpus.writing.retagging import Retagging, Written, plan_retagging
from tagsetc.tagging.crf.lattice import WIDTH
from tagsetc.tagging.model import Decisions, Model, load_model, require_probabilities
from tagsetc.tagging.text import Text
from tagsetc.tagging.untokenised import needs_tokenising, tokenised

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
    """`reading` is the format of the last file."""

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
    destination: Destination
    column: str
    keep: bool
    features: bool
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
    settings: _Settings
    retagging: Retagging
    is_raw: bool


def tag(
    model: PathLike | Model,
    paths: Paths,
    output: PathLike,
    options: ReadOptions | None = None,
    *,
    to: str = "",
    to_column: str = "",
    keep: bool = False,
    tokenise: bool | None = None,
    features: bool = False,
    remarks: Remarks | None = None,
    commands: Sequence[str] = (),
    encoders: Sequence[str] = (),
    timeout: float = 0,
    force: bool = False,
    executor: Executor | None = None,
) -> Tagging:
    """Write `paths` to `output` with tags, and with lemmas if the model has a lemmatiser.

    Plain text becomes CoNLL-U, unless `to` names another format; it is tokenised if it looks as if it needs that,
    unless `tokenise` says. With `keep`, the tags and lemmas that are there stay, and guide the tags around them.
    `to_column` names the field for the tags, and `features` writes each tag's features beside it.
    Replacing a file takes `force`.
    """
    remarks, options = remarks or Remarks(), options or ReadOptions()
    if isinstance(model, Model):
        handle: Model | tuple[str, int] = load_model(model, commands=commands, encoders=encoders, timeout=timeout)
    else:
        handle = os.path.abspath(model), os.stat(model).st_mtime_ns  # noqa: PTH100, PTH116
    files, inputs = find_files(paths), identities([] if isinstance(model, Model) else [model])
    destination = Destination.of(files, output, to)
    settings = _Settings(
        handle,
        tuple(several(commands)),
        tuple(several(encoders)),
        timeout,
        destination,
        to_column,
        keep,
        features,
        tokenise,
        remarks,
    )
    if remarks.alternatives >= WIDTH:
        raise TagsetcError(f"a token has at most {WIDTH - 1} alternatives")
    if settings.model and (remarks.alternatives or remarks.confidence):
        require_probabilities(settings.model, "--alternatives" if remarks.alternatives else "--confidence")
    total, job = Tagging(), Job(options, settings.model.tagset, partial(_plan, settings), _tagged, needs_tags=False)
    with closing(transform(files, destination, job, "Tagging", executor, inputs=inputs, force=force)) as parts:
        for part in parts:
            total = Tagging(
                total.n_tokens + part.n_tokens,
                total.n_unknown + part.n_unknown,
                total.n_kept + part.n_kept,
                total.was_tokenised or part.was_tokenised,
            )
    return replace(total, reading=next(reversed(files.readings.values())).format if files.readings else "")


def _plan(settings: _Settings, file: CorpusFile, roles: Roles) -> _Plan:
    model = settings.model
    if settings.tokenise and file.format.has_words and not roles.has_passages:
        reason = f"this looks like {file.format.name}, which has its words already; if it is prose, add --format text"
        raise ReadError(file.name, 0, reason)
    is_raw = needs_tokenising(file, roles) if settings.tokenise is None or roles.has_passages else settings.tokenise
    roles = replace(roles, has_passages=False)
    sources = tuple(field_named(file.first_batch(), name) for name in model.panel.columns)
    format_ = settings.destination.format_for(file, is_cut=is_raw)
    if settings.column and settings.column != roles.tag and not format_:
        roles = Roles(roles.word, roles.lemma)
    roles = without_other_tags(file, roles, keeps_tags=settings.keep, sources=sources, changes_format=bool(format_))
    # Tags keep the notation that they have. Where there are none yet, they get the sample's.
    notation = roles.notation if roles.fit and roles.fit.n_legal else file.options.notation or model.notation
    retagging = plan_retagging(
        file, roles, model.tagset, notation, format_,
        column=settings.column, features=settings.features, is_tokenised=is_raw,
    )  # fmt: skip
    return _Plan(settings, retagging, is_raw)


def _tagged(batch: Batch, plan: _Plan) -> tuple[Written, Tagging]:
    settings, roles, model = plan.settings, plan.retagging.roles, plan.settings.model
    notation = plan.retagging.layer.notation_name
    if plan.is_raw:
        batch = tokenised(batch, roles.word, None if settings.tokenise is False else model.tokeniser)
    sentences = from_batch(batch, roles if settings.keep else Roles(roles.word), model.panel.columns)
    text = Text.of(sentences)
    given = _given(model, sentences, notation) if settings.keep else None
    decisions = model.decide(text, settings.remarks.alternatives + 1, given)
    tags, lemmas = Column(model.spellings(notation), decisions.labels[:, 0]), model.lemmas(text, decisions)
    if model.lemmatiser and lemmas is None:
        lemmas = sentences.lemmas
    notes = notes_on(model, text, decisions, settings.remarks, notation)
    if given is not None:
        # Of a kept tag that the model cannot give, it knows neither how likely it is nor how many parts its lemma has.
        foreign = np.flatnonzero(sentences.is_tagged & (given < 0))
        notes |= {name: _blanked(column, foreign) for name, column in notes.items() if name != "Unknown"}
        fused = foreign[sentences.tags.take(foreign).where(lambda tag: model.tagset.judge(tag).has_sequence)]
        tags, lemmas = _unless(sentences.tags, tags), lemmas and _unless(sentences.lemmas, _blanked(lemmas, fused))
    result = Tagging(len(text), int(model.is_unknown(text).sum()), int(sentences.is_tagged.sum()), plan.is_raw)
    return plan.retagging.written(batch, batch.text_rows(), tags, lemmas, notes), result


def _blanked(column: Column[str], rows: Indices) -> Column[str]:
    return overlaid(column, rows, constant("", len(rows)))


def _unless(own: Column[str], predicted: Column[str]) -> Column[str]:
    return paired(own, predicted).map(lambda pair: pair[0] or pair[1])


def _given(model: Model, sentences: Sentences, notation: str) -> Indices:
    tagset = model.tagset
    for row in sentences.tags.where(lambda text: text and not tagset.notation(notation).judge(text))[:1].tolist():
        raise InputError(
            f"{sentences.place(row)}: {sentences.tags[row]} is not a tag of {tagset.name}, so it cannot be kept; "
            "'tagsetc validate' says why"
        )
    return sentences.tags.array(lambda text: model.labels.numbers.get(respelt(tagset, notation, None, text), -1))


def notes_on(model: Model, text: Text, decisions: Decisions, remarks: Remarks, notation: str) -> dict[str, Column[str]]:
    notes, labels, probabilities = dict[str, Column[str]](), decisions.labels, decisions.probabilities
    if probabilities is not None:
        shares = np.rint(np.clip(probabilities, 0, 1) * 100).astype(np.int64)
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
