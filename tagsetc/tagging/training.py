"""Trains a model on a validated sample."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from functools import partial

import numpy as np

from tagsetc import progress
from tagsetc.compiler.driver import load
from tagsetc.corpus.columns import Column, paired
from tagsetc.corpus.reading.options import ReadOptions
from tagsetc.corpus.sentences import Sentences, concatenated, read_sentences, respelt
from tagsetc.errors import InputError, TagsetcError
from tagsetc.model.rules import ClosedClass
from tagsetc.model.tagset import Tagset
from tagsetc.paths import STANDARD_STREAM, PathLike
from tagsetc.tagging.combiners import TAGGERS, Combination
from tagsetc.tagging.evidence import MEMBER, Evidence, Vectors, categorical
from tagsetc.tagging.hashing import Table
from tagsetc.tagging.labels import Labels, labels_of
from tagsetc.tagging.lemmas.fused import train_lemmatiser
from tagsetc.tagging.model import Model, stored_spec
from tagsetc.tagging.sources.requests import Resources, Sources, assemble
from tagsetc.tagging.stacker import Stacker
from tagsetc.tagging.structure import analysis
from tagsetc.tagging.taggers.memory import Weighting
from tagsetc.tagging.text import Text
from tagsetc.tagging.untokenised import read_text
from tagsetc.validation.checks import is_outside_class
from tagsetc.validation.findings import Report
from tagsetc.validation.run import validate
from tagsetc.wording import did_you_mean

METHODS = ("crf", "paper", *TAGGERS, "vote", "weighted-vote")
_SKIPPABLE = ("illegal-tag", "untagged", "closed-class", "broken-ditto")


class SampleError(InputError):
    """The sample is not valid; `report` says why."""

    def __init__(self, report: Report) -> None:
        from tagsetc.validation.reports import render_report

        can_skip = all(problem.code in _SKIPPABLE for problem in report.problems) and report.tokens > 0
        super().__init__(
            render_report(report)
            + "Correct the sample"
            + ", or leave those tokens out with --skip-illegal" * can_skip
            + "."
        )
        self.report = report


@dataclass(frozen=True)
class Method:
    """`name` is one of `METHODS`. `k` and `weighting` set the combiner of `paper`, and `seed` the order of training
    in `crf`."""

    name: str = "crf"
    k: int = 1
    weighting: Weighting = "none"
    seed: int = 0

    def require_fitting(self, sources: Sources) -> None:
        if self.name not in METHODS:
            raise TagsetcError(f"there is no method '{self.name}'; {did_you_mean(self.name, METHODS)}")
        if sources and self.name not in ("crf", "paper"):
            raise TagsetcError(f"the method '{self.name}' cannot use sources; use 'crf' or 'paper'")
        if sources.encoders and self.name != "crf":
            raise TagsetcError("only the method 'crf' can use an encoder")
        if (self.k, self.weighting) != (1, "none") and self.name != "paper":
            raise TagsetcError("--k and --weighting go with --method paper")


def read_sample(
    tagset: Tagset,
    paths: Iterable[PathLike],
    options: ReadOptions | None,
    columns: Sequence[str],
    *,
    skip_illegal: bool,
) -> tuple[Sentences, int]:
    """The sample with its tags in the main notation, and how many tokens were left out."""
    if STANDARD_STREAM in (paths := list(paths)):
        raise TagsetcError("a sample is read twice, so it must be a file and not standard input")
    report = validate(tagset, paths, options)
    for problem in (problem for problem in report.problems if problem.stops_the_work):
        raise TagsetcError(f"{problem.locations[0]}: {problem.message}")
    # Fields that repeat a tag are not trained on, so it does not matter here what they say.
    if any(
        problem.code != "disagreement" and not (skip_illegal and problem.code in _SKIPPABLE)
        for problem in report.problems
    ):
        raise SampleError(report)
    sample = read_sentences(paths, tagset, options, columns)
    notation = tagset.notation(sample.roles.notation)
    is_usable = sample.tags.array(lambda text: bool(notation.judge(text)), bool)
    for rule in tagset.of_kind(ClosedClass):
        pairs = paired(sample.tags, sample.words if rule.field == "word" else sample.lemmas)
        is_usable &= ~pairs.array(partial(is_outside_class, rule, notation), bool)
    if not is_usable.any():
        raise InputError("the sample has no token with a legal tag")
    kept = sample.take(np.flatnonzero(is_usable))
    return replace(kept, tags=kept.tags.map(partial(respelt, tagset, notation.name, None)).compacted()), len(
        sample
    ) - len(kept)


def train(
    spec: PathLike | Tagset,
    samples: Iterable[PathLike],
    sources: Sources | None = None,
    method: Method | str = "crf",
    options: ReadOptions | None = None,
    *,
    skip_illegal: bool = False,
    distil: Sequence[PathLike] = (),
) -> Model:
    """Train a tagger on a sample, and a lemmatiser if the sample has lemmas. Raises `SampleError` if it is not valid.

    With `distil`, the model labels that untagged text, and the result is a second model, trained on the sample and
    that text, which needs no encoder, command or column.
    """
    tagset, sources, method = (
        load(spec),
        sources or Sources(),
        Method(method) if isinstance(method, str) else method,
    )
    method.require_fitting(sources)
    sample, n_skipped = read_sample(tagset, samples, options, sources.column_names, skip_illegal=skip_illegal)
    text, resources = Text.of(sample), Resources.read(sources)
    panel = assemble(sources, resources, tagset, text, is_paper=method.name == "paper")
    labels, decider = fit(tagset, text, sample.tags, panel.evidence(text), method)
    known = Table.of(text.keys)
    model = Model(
        stored_spec(tagset),
        sample.roles.notation,
        method.name,
        len(sample),
        n_skipped,
        known,
        Table.of(text.sentence_keys),
        labels,
        panel,
        decider,
        None,
    )
    if distil:
        model = _distilled(model, sample, read_text(distil, tagset, known, sources.column_names), method)
    if any(sample.lemmas.counts()):
        progress.report("Training the lemmatiser")
        model = replace(
            model, lemmatiser=train_lemmatiser(tagset, sample, text, model.labels.names, resources.lexicons)
        )
    return model


def fit(
    tagset: Tagset, text: Text, tags: Column[str], evidence: Sequence[Evidence | Vectors], method: Method
) -> tuple[Labels, Stacker | Combination]:
    """`tags` has only values that occur, in the main notation."""
    if method.name != "crf":
        combination = Combination.train(
            method.name, text, tags.codes, len(tags.values), evidence, method.k, method.weighting
        )
        return labels_of(tagset, text, tags, with_unseen=False), combination
    mapped = [
        name
        for one in categorical(evidence)
        if one.role == "candidates"
        for value in one.column.values
        for name in value.split(MEMBER)
        if name
    ]
    labels = labels_of(tagset, text, tags, with_unseen=True, candidates=list(dict.fromkeys(mapped)))
    analyses = [analysis(tagset, tagset.judge(name)) for name in labels.names]
    return labels, Stacker.train(text, tags, labels, analyses, evidence, method.seed)


def _distilled(teacher: Model, sample: Sentences, raw: Sentences, method: Method) -> Model:
    if not len(raw):
        raise InputError("the text to distil from has no words")
    labelled = replace(raw, tags=Column(teacher.labels.names, teacher.decide(Text.of(raw)).labels[:, 0]))
    both, panel = concatenated([sample, labelled]), teacher.panel.standalone()
    text = Text.of(both)
    labels, decider = fit(teacher.tagset, text, both.tags.compacted(), panel.evidence(text), method)
    return replace(teacher, labels=labels, panel=panel, decider=decider)
