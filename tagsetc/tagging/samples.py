"""The validated sample that a model is trained on."""

import os
from collections.abc import Iterable, Sequence
from dataclasses import replace
from functools import partial

import numpy as np

from tagsetc.common.errors import InputError, TagsetcError
from tagsetc.common.paths import STANDARD_STREAM, PathLike, several
from tagsetc.corpus.columns import Flags, constant, intern, paired
from tagsetc.corpus.reading.folders import find_files
from tagsetc.corpus.reading.layers import Layer
from tagsetc.corpus.reading.options import ReadOptions
from tagsetc.corpus.reading.roles import Roles
from tagsetc.corpus.sentences import Sentences, composed, concatenated, from_words, read_sentences, respelt
from tagsetc.corpus.tokens import FUSED, SPACE_AFTER
from tagsetc.model.diagnosis import diagnose
from tagsetc.model.rules import ClosedClass
from tagsetc.model.tagset import Tagset
from tagsetc.sheets.rows import is_sheet
from tagsetc.tagging.sheets import read_sheet_sample
from tagsetc.tagging.sources.own_tags import n_legal_by_notation
from tagsetc.validation.checks import is_outside_class
from tagsetc.validation.findings import Report
from tagsetc.validation.run import validate

# A file or a folder; or a sentence, whose tokens are each a word, a tag, and perhaps a lemma.
Sample = PathLike | Sequence[Sequence[str]]

_SKIPPABLE = ("illegal-tag", "untagged", "closed-class", "broken-ditto")


class SampleError(InputError):
    """The sample is not valid; `report` says why."""

    def __init__(self, report: Report) -> None:
        from tagsetc.validation.reports import render_report

        can_skip = all(problem.code in _SKIPPABLE for problem in report.problems) and report.tokens > 0
        advice = ", or leave those tokens out with --skip-illegal" if can_skip else ""
        super().__init__(f"{render_report(report)}Correct the sample{advice}.")
        self.report = report


def read_sample(
    tagset: Tagset, samples: Iterable[Sample] | PathLike, options: ReadOptions | None, columns: Sequence[str], *,
    skip_illegal: bool,
) -> tuple[Sentences, Sentences]:  # fmt: skip
    """The sample with its tags in the main notation, and the whole of it as it was written, with what was left out."""
    samples = several(samples)
    paths = [one for one in samples if isinstance(one, str | os.PathLike)]
    encoding, files = options.encoding if options else "", find_files(paths).sizes
    sheets = [name for name in files if is_sheet(name, encoding)]
    others = [name for name in files if name not in sheets] if sheets else paths
    parts = [_from_files(tagset, others, options, columns, skip_illegal=skip_illegal)] if others else []
    parts += [read_sheet_sample(tagset, name, encoding, columns, skip_illegal=skip_illegal) for name in sheets]
    if len(paths) < len(samples):
        if columns:
            raise TagsetcError("sentences in memory have no further columns, so a column cannot be a source")
        sentences = [list(one) for one in samples if not isinstance(one, str | os.PathLike)]
        parts.append(_from_memory(tagset, sentences, skip_illegal=skip_illegal))
    kept = concatenated(
        [in_main_notation(tagset, part.take(np.flatnonzero(is_usable(tagset, part)))) for part in parts]
    )
    if not len(kept):
        raise InputError("the sample has no token with a legal tag")
    return replace(kept, tags=kept.tags.compacted()), concatenated(parts)


def in_main_notation(tagset: Tagset, text: Sentences) -> Sentences:
    return replace(text, tags=text.tags.map(partial(respelt, tagset, text.roles.notation or None, None)))


def is_usable(tagset: Tagset, text: Sentences) -> Flags:
    notation = tagset.notation(text.roles.notation or None)
    flags = text.tags.array(lambda tag: bool(notation.judge(tag)), bool)
    for rule in tagset.of_kind(ClosedClass):
        pairs = paired(text.tags, text.words if rule.field == "word" else text.lemmas)
        flags &= ~pairs.array(partial(is_outside_class, rule, notation), bool)
    return flags


def _from_files(
    tagset: Tagset,
    paths: Sequence[PathLike],
    options: ReadOptions | None,
    columns: Sequence[str],
    *,
    skip_illegal: bool,
) -> Sentences:
    if STANDARD_STREAM in paths:
        raise TagsetcError("a sample is read twice, so it must be a file and not standard input")
    report = validate(tagset, paths, options)
    for problem in report.problems:
        if problem.stops_the_work:
            raise TagsetcError(f"{problem.locations[0]}: {problem.message}")
    # Fields that repeat a tag are not trained on, so it does not matter here what they say.
    harmless = ("disagreement", *(_SKIPPABLE if skip_illegal else ()))
    if any(problem.code not in harmless for problem in report.problems):
        raise SampleError(report)
    return read_sentences(paths, tagset, options, columns, (SPACE_AFTER, FUSED))


def _from_memory(tagset: Tagset, sentences: Sequence[Sequence[Sequence[str]]], *, skip_illegal: bool) -> Sentences:
    tokens = [token for sentence in sentences for token in sentence]
    for token in tokens:
        if (
            isinstance(token, str)
            or len(token) < 2
            or not all(isinstance(field, str) for field in filter(None, token[:3]))
        ):
            example = '[[("De", "LID", "de"), ("kat", "N", "kat")]]'
            raise TagsetcError(f"a token is a word, a tag and perhaps a lemma, as in {example}, and {token!r} is not")
    tags = intern(composed(token[1] or "") for token in tokens)
    [(name, _)] = n_legal_by_notation(tagset, tags.counts()).most_common(1)
    notation = tagset.notation(name)
    text = replace(
        from_words([token[0] for token in sentence] for sentence in sentences),
        tags=tags,
        lemmas=intern(composed(token[2] or "") if len(token) > 2 else "" for token in tokens),
        files=constant("the sample", len(tokens)),
        roles=Roles(layer=Layer(("tag",), tagset, notation.name)),
    )
    for row in [] if skip_illegal else np.flatnonzero(~is_usable(tagset, text))[:1].tolist():
        number = [at for at, own in enumerate(sentences, 1) if own][text.sentence_numbers[row]]
        why = (
            "the word is not in its closed class"
            if notation.judge(tags[row])
            else diagnose(tagset, tags[row], notation).message
        )
        raise InputError(f"sentence {number}, {text.place(row).context}: it cannot be {tags[row]}: {why}")
    return text
