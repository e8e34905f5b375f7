"""Agreement between annotators, and their majority (Van Eynde, Zavrel and Daelemans 2000, section 5.1)."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial
from itertools import combinations
from typing import Any, NamedTuple

import numpy as np

from tagsetc.common.errors import InputError, TagsetcError
from tagsetc.common.output import identities
from tagsetc.common.paths import PathLike, Paths, several
from tagsetc.common.wording import counted, table_lines
from tagsetc.compiler.driver import Spec, load
from tagsetc.corpus.alignment import Mismatch, aligned, mismatch_lines
from tagsetc.corpus.batch import Batch
from tagsetc.corpus.columns import Column, Indices, constant, joined, overlaid
from tagsetc.corpus.places import Place
from tagsetc.corpus.reading.files import CorpusFile
from tagsetc.corpus.reading.folders import find_files
from tagsetc.corpus.reading.options import ReadOptions
from tagsetc.corpus.reading.roles import Roles
from tagsetc.corpus.reading.scanning import Job
from tagsetc.corpus.sentences import Sentences, read_sentences, respelt
from tagsetc.corpus.writing.outputs import Destination, transform
from tagsetc.corpus.writing.retagging import Retagging, Written, plan_retagging
from tagsetc.evaluation.scores import attribute_columns
from tagsetc.model.tagset import Tagset


class Kappa(NamedTuple):
    """The share of pairs of annotators that agree, and that share corrected for chance."""

    observed: float
    kappa: float
    n_tokens: int


class Tie(NamedTuple):
    """`tags` has the tags, or the lemmas, that have equally many votes."""

    place: Place
    tags: list[str]


def fleiss_kappa(codes: Indices) -> Kappa:
    """`codes` has a row for each annotator."""
    observed = float(np.mean([(one == other).mean() for one, other in combinations(codes, 2)]))
    return _corrected(observed, float(((np.bincount(codes.ravel()) / codes.size) ** 2).sum()), codes.shape[1])


def cohen_kappa(codes: Indices) -> Kappa:
    one, other = (np.bincount(row, minlength=codes.max() + 1) / len(row) for row in codes)
    return _corrected(float((codes[0] == codes[1]).mean()), float(one @ other), codes.shape[1])


def _corrected(observed: float, expected: float, n_tokens: int) -> Kappa:
    return Kappa(observed, (observed - expected) / (1 - expected) if expected < 1 else 1.0, n_tokens)


@dataclass(frozen=True)
class Agreement:
    """`overall` is Cohen's kappa for two annotators, and Fleiss's for more. An attribute is measured on the tokens
    to which anyone gave it. `ties` has the tokens without a majority. `n_partly_tagged` counts those that only some
    annotators tagged, which no kappa includes. `lemmas` is for the tokens that everyone gave one, and `lemma_ties`
    has those without a majority. The `mismatches` are where the words are cut differently."""

    files: Sequence[str]
    overall: Kappa
    attributes: dict[str, Kappa]
    pairs: dict[tuple[str, str], Kappa]
    ties: list[Tie]
    n_partly_tagged: int
    lemmas: Kappa | None = None
    lemma_ties: Sequence[Tie] = ()
    mismatches: Sequence[Mismatch] = ()

    @property
    def measure(self) -> str:
        return "Cohen's kappa" if len(self.files) == 2 else "Fleiss's kappa"

    def text(self) -> str:
        def rows(own: dict[str, Kappa]) -> list[str]:
            return table_lines(
                [
                    ("", "agreement", "kappa", "tokens"),
                    *(
                        (name, f"{one.observed:.1%}", f"{one.kappa:.3f}", f"{one.n_tokens:,}")
                        for name, one in own.items()
                    ),
                ]
            )

        lines = [
            f"{counted(len(self.files), 'annotator')}, by {self.measure}",
            *rows({"whole tag": self.overall, **self.attributes, **({"lemma": self.lemmas} if self.lemmas else {})}),
        ]
        if self.n_partly_tagged:
            lines.append(f"Left out: {counted(self.n_partly_tagged, 'token')} that not every annotator tagged.")
        lines += mismatch_lines(self.mismatches)
        if len(self.files) > 2:
            lines += [
                "",
                "Each two, by Cohen's kappa",
                *rows({" and ".join(pair): one for pair, one in self.pairs.items()}),
            ]
        lines += _tie_lines(self.ties, "token")
        if self.lemma_ties:
            lines += _tie_lines(self.lemma_ties, "lemma")
        return "\n".join(lines)

    def as_json(self) -> dict[str, Any]:
        return {
            "measure": self.measure,
            "overall": self.overall._asdict(),
            "attributes": {name: one._asdict() for name, one in self.attributes.items()},
            "pairs": [{"files": list(pair), **one._asdict()} for pair, one in self.pairs.items()],
            "ties": [{"file": at.file, "line": at.line, "word": at.word, "tags": tags} for at, tags in self.ties],
            "lemmas": self.lemmas and self.lemmas._asdict(),
            "lemma_ties": [
                {"file": at.file, "line": at.line, "word": at.word, "lemmas": lemmas} for at, lemmas in self.lemma_ties
            ],
            "n_partly_tagged": self.n_partly_tagged,
            "mismatches": [one.as_json() for one in self.mismatches],
        }


def _tie_lines(ties: Sequence[Tie], unit: str) -> list[str]:
    places = (f"  {tie.place}: {tie.place.context}: {' or '.join(tie.tags)}" for tie in ties)
    return ["", f"{counted(len(ties), unit)} without a majority{':' if ties else '.'}", *places]


def agree(
    spec: Spec,
    paths: Paths,
    options: ReadOptions | None = None,
    *,
    merged: PathLike | None = None,
    force: bool = False,
) -> Agreement:
    """Compare one file from each annotator. `merged` gets the first file with the majority's tags and lemmas; a tie
    gets none, nor does a word that the files cut differently. Replacing a file takes `force`."""
    tagset, files = load(spec), list(map(str, several(paths)))
    if len(files) < 2:
        raise TagsetcError("agreement takes a file from each of at least two annotators")
    first, inputs = find_files(files[:1]), find_files(files).identities | identities(tagset.paths)
    destination = None if merged is None else Destination.of(first, merged, "")
    if destination:
        destination.require_writable(first, inputs, force=force)
    texts = [_checked(tagset, read_sentences([file], tagset, options)) for file in files]
    whole, (rows, mismatches) = texts[0], aligned(texts)
    texts = [text.take(own) for text, own in zip(texts, rows, strict=True)]
    notation = texts[0].roles.notation
    tags = joined([text.tags.map(partial(respelt, tagset, text.roles.notation, notation)) for text in texts])
    codes, is_tagged = tags.codes.reshape(len(files), -1), tags.array(bool, bool).reshape(len(files), -1)
    if not (is_full := is_tagged.all(0)).any():
        raise InputError("no token has a tag in all the files")
    kappa, attributes = cohen_kappa if len(files) == 2 else fleiss_kappa, {}
    for name, column in attribute_columns(tagset, tags).items():
        if (given := column.array("-".__ne__, bool).reshape(codes.shape).any(0) & is_full).any():
            attributes[name] = kappa(column.codes.reshape(codes.shape)[:, given])
    lemmas = joined([text.lemmas for text in texts])
    has_lemmas = lemmas.array(bool, bool).reshape(codes.shape).all(0)
    lemma_kappa = kappa(lemmas.codes.reshape(codes.shape)[:, has_lemmas]) if has_lemmas.any() else None
    majority, ties = _majority(tags, texts[0])
    # A lemma goes with its tag, so only those who gave the majority's tag have a vote on it.
    outvoted = np.flatnonzero((codes != majority.codes) & majority.array(bool, bool))
    majority_lemmas, lemma_ties = _majority(overlaid(lemmas, outvoted, constant("", len(outvoted))), texts[0])
    if destination:
        blank = constant("", len(whole))
        written_lemmas = overlaid(blank, rows[0], majority_lemmas) if any(lemmas.counts()) else None
        job = _merging(
            tagset, overlaid(blank, rows[0], majority), written_lemmas, destination, options or ReadOptions()
        )
        list(transform(first, destination, job, "Merging", None, inputs=inputs, force=force))
    pairs = {
        (files[one], files[other]): cohen_kappa(codes[[one, other]][:, is_full])
        for one, other in combinations(range(len(files)), 2)
    }
    n_partly_tagged = int((is_tagged.any(0) & ~is_full).sum())
    return Agreement(
        files, kappa(codes[:, is_full]), attributes, pairs, ties, n_partly_tagged, lemma_kappa, lemma_ties, mismatches
    )


def _majority(given: Column[str], first: Sentences) -> tuple[Column[str], list[Tie]]:
    """`given` has the values of one annotator after the other. Who gave none has no vote."""
    codes = given.codes.reshape(-1, len(first))
    votes = (codes[:, None] == codes[None]).sum(1) * given.array(bool, bool).reshape(codes.shape)
    winners, is_best = codes[votes.argmax(0), np.arange(len(first))], votes == votes.max(0)
    is_tied = (is_best & (codes != winners)).any(0)
    ties = [
        Tie(first.place(row), [given.values[code] for code in dict.fromkeys(codes[is_best[:, row], row].tolist())])
        for row in np.flatnonzero(is_tied).tolist()
    ]
    return Column([*given.values, ""], np.where(is_tied, len(given.values), winners)), ties


def _checked(tagset: Tagset, text: Sentences) -> Sentences:
    notation = tagset.notation(text.roles.notation or None)
    for row in text.tags.where(lambda tag: tag and not notation.judge(tag))[:1].tolist():
        raise InputError(
            f"{text.place(row)}: {text.tags[row]} is not a tag of {tagset.name}; 'tagsetc validate' lists all such tags"
        )
    return text


def _merging(
    tagset: Tagset, tags: Column[str], lemmas: Column[str] | None, destination: Destination, options: ReadOptions
) -> Job[Retagging, tuple[Written, None]]:
    """Gives the tokens of a text `tags` and `lemmas`, one after the other."""
    n_done = 0

    def plan(file: CorpusFile, roles: Roles) -> Retagging:
        return plan_retagging(file, roles, tagset, roles.notation, destination.format_for(file))

    def work(batch: Batch, retagging: Retagging) -> tuple[Written, None]:
        nonlocal n_done
        rows = batch.text_rows()
        n_done += len(rows)
        own = slice(n_done - len(rows), n_done)
        written = retagging.written(batch, rows, tags.take(own), lemmas and lemmas.take(own))
        # That the lemmas are new is what was asked for.
        return written._replace(notices=()), None

    return Job(options, tagset, plan, work, is_serial=True)
