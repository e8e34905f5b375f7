"""Agreement between annotators, and their majority (Van Eynde, Zavrel and Daelemans 2000, section 5.1)."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial
from itertools import combinations
from typing import Any, NamedTuple

import numpy as np

from tagsetc.compiler.driver import load
from tagsetc.corpus.batch import Change
from tagsetc.corpus.columns import Column, Indices, joined
from tagsetc.corpus.places import Place
from tagsetc.corpus.reader import CorpusFile, ReadOptions
from tagsetc.corpus.rewriting import corpus_writer, repeats_in
from tagsetc.corpus.sentences import Sentences, read_sentences, require_aligned, respelt
from tagsetc.errors import InputError, TagsetcError
from tagsetc.evaluation.scores import attribute_columns
from tagsetc.model.tagset import Tagset
from tagsetc.output import PathLike, refuse_overwriting
from tagsetc.wording import counted, table_lines


class Kappa(NamedTuple):
    """The share of pairs of annotators that agree, and that share corrected for chance."""

    observed: float
    kappa: float
    n_tokens: int


class Tie(NamedTuple):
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
    to which anyone gave it. `ties` has the tokens without a majority."""

    files: Sequence[str]
    overall: Kappa
    attributes: dict[str, Kappa]
    pairs: dict[tuple[str, str], Kappa]
    ties: list[Tie]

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
            *rows({"whole tag": self.overall, **self.attributes}),
        ]
        if len(self.files) > 2:
            lines += [
                "",
                "Each two, by Cohen's kappa",
                *rows({" and ".join(pair): one for pair, one in self.pairs.items()}),
            ]
        lines += ["", f"{counted(len(self.ties), 'token')} without a majority" + (":" if self.ties else ".")]
        return "\n".join(
            [*lines, *(f"  {tie.place}: {tie.place.context}: {' or '.join(tie.tags)}" for tie in self.ties)]
        )

    def as_json(self) -> dict[str, Any]:
        return {
            "measure": self.measure,
            "overall": self.overall._asdict(),
            "attributes": {name: one._asdict() for name, one in self.attributes.items()},
            "pairs": [{"files": list(pair), **one._asdict()} for pair, one in self.pairs.items()],
            "ties": [{"file": at.file, "line": at.line, "word": at.word, "tags": tags} for at, tags in self.ties],
        }


def agree(
    spec: PathLike | Tagset,
    paths: Sequence[PathLike],
    options: ReadOptions | None = None,
    *,
    merged: PathLike | None = None,
) -> Agreement:
    """Compare one file from each annotator. `merged` gets the first file with the majority's tags; a tie gets no
    tag."""
    tagset, files = load(spec), list(map(str, paths))
    if len(files) < 2:
        raise TagsetcError("agreement takes a file from each of at least two annotators")
    texts = [_checked(tagset, read_sentences([file], tagset, options)) for file in files]
    for text in texts[1:]:
        require_aligned(texts[0], text)
    notation = texts[0].roles.notation
    tags = joined([text.tags.map(partial(respelt, tagset, text.roles.notation, notation)) for text in texts])
    codes, is_tagged = tags.codes.reshape(len(files), -1), tags.array(bool, bool).reshape(len(files), -1)
    if not (is_full := is_tagged.all(0)).any():
        raise InputError("no token has a tag in all the files")
    kappa, attributes = cohen_kappa if len(files) == 2 else fleiss_kappa, {}
    for name, column in attribute_columns(tagset, tags).items():
        if (given := column.array("-".__ne__, bool).reshape(codes.shape).any(0) & is_full).any():
            attributes[name] = kappa(column.codes.reshape(codes.shape)[:, given])
    votes = (codes[:, None] == codes[None]).sum(1) * is_tagged
    winners = codes[votes.argmax(0), np.arange(codes.shape[1])]
    is_tied = ((votes == votes.max(0)) & (codes != winners)).any(0)
    ties = [
        Tie(
            texts[0].place(row),
            [tags.values[code] for code in dict.fromkeys(codes[votes[:, row] == votes[:, row].max(), row].tolist())],
        )
        for row in np.flatnonzero(is_tied).tolist()
    ]
    if merged is not None:
        refuse_overwriting(merged, files)
        _write_merged(
            tagset,
            files[0],
            texts[0],
            Column([*(text or "_" for text in tags.values), "_"], np.where(is_tied, len(tags.values), winners)),
            merged,
            options,
        )
    pairs = {
        (files[one], files[other]): cohen_kappa(codes[[one, other]][:, is_full])
        for one, other in combinations(range(len(files)), 2)
    }
    return Agreement(files, kappa(codes[:, is_full]), attributes, pairs, ties)


def _checked(tagset: Tagset, text: Sentences) -> Sentences:
    notation = tagset.notation(text.roles.notation or None)
    for row in text.tags.where(lambda tag: tag and not notation.read_set(tag))[:1].tolist():
        raise InputError(
            f"{text.place(row)}: {text.tags[row]} is not a tag of {tagset.name}; 'tagsetc validate' lists all such tags"
        )
    return text


def _write_merged(
    tagset: Tagset,
    file: str,
    first: Sentences,
    tags: Column[str],
    output: PathLike,
    options: ReadOptions | None,
) -> None:
    corpus, done, roles = CorpusFile(file, options or ReadOptions()), 0, first.roles
    with corpus_writer(output) as write:
        for batch in corpus.batches():
            rows = batch.text_rows()
            change = Change(
                roles.tag,
                rows,
                tags.take(slice(done, done := done + len(rows))),
                repeats_in(tagset.notation(roles.notation)),
            )
            write(batch.rewritten([change]), corpus.encoding)
