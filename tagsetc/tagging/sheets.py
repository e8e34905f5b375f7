"""Writes tagged sentences as a sheet to correct, and reads a corrected one as a sample."""

import os
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import cache
from itertools import pairwise
from pathlib import Path

import numpy as np

from tagsetc.common import progress
from tagsetc.common.errors import InputError, ReadError
from tagsetc.common.output import Output
from tagsetc.common.paths import STANDARD_STREAM, relative
from tagsetc.common.wording import counted
from tagsetc.corpus.addresses import Addresses, sentence_keys
from tagsetc.corpus.columns import Column, Indices, constant, intern
from tagsetc.corpus.documents import CHECKED, ORIGIN, Document, Opener
from tagsetc.corpus.format import WritableFormat
from tagsetc.corpus.reading.options import ReadOptions
from tagsetc.corpus.sentences import Sentences, from_words, respelt
from tagsetc.corpus.tokens import Tokens
from tagsetc.corpus.writing.outputs import corpus_writer
from tagsetc.corpus.writing.retagging import Written
from tagsetc.model.tagset import Tagset
from tagsetc.sheets.origins import Origin
from tagsetc.sheets.rows import read_rows
from tagsetc.sheets.sentences import assembled
from tagsetc.tagging.model import Model

_REACH = 8
_PROPOSED = "Proposed"
# A tag with a lower confidence is marked.
_DOUBTFUL = 0.8


@dataclass(frozen=True)
class Pool:
    """The `text` to select from, and how it was read. `spec` is what a sheet calls the spec, and the paths in a sheet
    start from `home`. `document` gives a file as it can be corrected, unless that is running text."""

    text: Sentences
    options: ReadOptions
    spec: str
    home: Path
    document: Callable[[str], Document | None]


def document_reader(tagset: Tagset, options: ReadOptions) -> Callable[[str], Document | None]:
    def document(name: str) -> Document | None:
        with suppress(ReadError), progress.listening(lambda _: None):
            return None if name == STANDARD_STREAM else Opener(tagset, options).read(name)
        return None

    return document


def write_sheet(
    output: Output, format_: WritableFormat | None, model: Model, pool: Pool, rows: Indices, tokens: Tokens
) -> None:
    """`tokens` are those at the `rows` of the pool, with the tagger's remarks. Without a format it is a workbook."""
    starts, remarks = tokens.bounds[:-1], dict(tokens.others)
    likely = {_PROPOSED: tokens.tags} | {name: remarks.pop(name) for name in list(remarks) if name.startswith("Alt")}
    origins = list(_origins(output, model, pool, rows, tokens))
    numbers = np.arange(len(starts)).repeat(np.diff(tokens.bounds))
    ids = zip((numbers + 1).tolist(), (np.arange(len(rows)) - starts[numbers] + 1).tolist(), strict=True)
    others: dict[str, Column[str]] = {
        CHECKED: constant("", len(rows)),
        "context": intern(pool.text.place(row, _REACH).context for row in rows.tolist()),
        "Confidence": remarks.pop("Confidence"),
        **likely,
        **remarks,
        "id": intern(f"s{sentence:04}w{word:03}" for sentence, word in ids),
        ORIGIN: intern(origin.cell() for origin in origins),
    }
    is_doubted = [origin.tag != proposed for origin, proposed in zip(origins, tokens.tags.tolist(), strict=True)]
    tags, lemmas = intern(origin.tag for origin in origins), intern(origin.lemma for origin in origins)
    tokens = replace(tokens, tags=tags, lemmas=lemmas, others=others)
    if format_:
        with corpus_writer(output) as write:
            write(Written.of(tokens, format_))
        return
    from tagsetc.sheets.workbook import write_workbook

    columns = {name: column.tolist() for name, column in tokens.named(()).items()}
    doubtful = np.flatnonzero(others["Confidence"].array(lambda text: float(text) < _DOUBTFUL, bool) | is_doubted)
    with output.open() as stream:
        write_workbook(stream, columns, list(likely), starts.tolist(), doubtful.tolist())


def _origins(output: Output, model: Model, pool: Pool, rows: Indices, tokens: Tokens) -> Iterator[Origin]:
    home = relative(pool.home, Path(os.fspath(output.path)).parent)

    @cache
    def in_file(name: str) -> tuple[int, Addresses, Document | None]:
        own = pool.text.files.where(name.__eq__)
        if document := pool.document(name):
            return int(own[0]), document.addresses, document
        text = pool.text.take(own)
        return int(own[0]), Addresses("", text.words, text.bounds, sentence_keys(text.words, text.bounds)), None

    for start, _ in pairwise(tokens.bounds.tolist()):
        name = pool.text.files[rows[start]]
        first_row, addresses, document = in_file(name)
        sentence = int(addresses.bounds.searchsorted(rows[start] - first_row))
        place = home, pool.spec, relative(name, pool.home), pool.options.for_file(name).given()
        for at, address in enumerate(addresses.of_sentence(sentence), start):
            row = rows[at] - first_row
            was = (document.text.tags[row], document.text.lemmas[row]) if document else ()
            proposal = (
                address.word or "_",
                *_shown(model, was, tokens.tags[at], tokens.lemmas[at] if tokens.lemmas else ""),
            )
            yield Origin(*place, address.sentence, addresses.offsets(sentence)[-1], address.offset, *proposal, was)


def _shown(model: Model, was: Sequence[str], tag: str, lemma: str) -> tuple[str, str]:
    """A legal tag that the file has stands, so that a sheet changes only what someone changes in it."""
    old_tag, old_lemma = was or ("", "")
    if model.tagset.judge(old_tag):
        return respelt(model.tagset, None, model.notation, old_tag), old_lemma
    return tag, old_lemma or lemma


def read_sheet_sample(
    tagset: Tagset, name: str, encoding: str, columns: Sequence[str], *, skip_illegal: bool
) -> Sentences:
    """Its checked sentences, in the main notation."""
    sheet = assembled(name, read_rows(name, encoding), tagset)
    if sheet.slips and not skip_illegal:
        raise InputError(
            "\n".join([*map(str, sheet.slips), "Correct the sheet, or pass over those with --skip-illegal."])
        )
    for remark in sheet.remarks:
        progress.notify(str(remark))
    progress.notify(
        f"Of {name}, {counted(len(sheet.checked), 'sentence')} count as checked; "
        f"left out {sheet.n_unchecked:,} that nobody marked or edited."
    )
    sentences = [[word.row for word in sentence.words] for sentence in sheet.checked]
    rows = [row for sentence in sentences for row in sentence]
    extras: Mapping[str, Column[str]] = {title: intern(row.extras.get(title, "") for row in rows) for title in columns}
    return replace(
        from_words([row.word for row in sentence] for sentence in sentences),
        tags=intern(row.tag for row in rows),
        lemmas=intern(row.lemma for row in rows),
        files=constant(name, len(rows)),
        lines=np.array([row.line for row in rows], np.int64),
        extras=dict(extras),
    )
