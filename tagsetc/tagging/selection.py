"""Picks the sentences that are most worth correcting next."""

import heapq
import os
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from tagsetc.common.errors import InputError
from tagsetc.common.output import Output, identities
from tagsetc.common.paths import PathLike, Paths, relative, several, suffix_of
from tagsetc.compiler.driver import load
from tagsetc.compiler.layers import bundled_specs
from tagsetc.corpus.columns import Column, Flags, Indices, intern
from tagsetc.corpus.format import WritableFormat
from tagsetc.corpus.formats.registry import FOR_SHEETS
from tagsetc.corpus.formats.workbook import Workbook
from tagsetc.corpus.reading.folders import Files, find_files
from tagsetc.corpus.reading.options import ReadOptions
from tagsetc.corpus.tokens import Tokens
from tagsetc.corpus.writing.outputs import Destination, corpus_writer
from tagsetc.corpus.writing.retagging import Written
from tagsetc.model.tagset import Tagset
from tagsetc.tagging.applying import Remarks, notes_on
from tagsetc.tagging.crf.hashing import Floats
from tagsetc.tagging.model import Model, load_model, require_probabilities
from tagsetc.tagging.sheets import Pool, document_reader, write_sheet
from tagsetc.tagging.text import Text
from tagsetc.tagging.untokenised import read_text

# A sentence costs an annotator its tokens, and some time to read besides.
_OVERHEAD = 2
_REPEAT = 0.3
_N_ALTERNATIVES = 4


@dataclass(frozen=True)
class Selection:
    n_sentences: int
    n_tokens: int
    n_in_pool: int


def most_informative(text: Text, doubts: Floats, n_tokens: int, is_open: np.ndarray) -> Indices:
    """The sentences among `is_open` with most doubt for each token, until they have `n_tokens`.

    Doubt about a word counts for more if the word is common, and for less once a chosen sentence has it.
    """
    words = np.unique(text.types.lower.keys, return_inverse=True)[1][text.codes]
    worth = np.log2(2 + np.bincount(words, doubts))
    lengths, bounds = np.diff(text.bounds), text.bounds.tolist()
    gains = np.add.reduceat(doubts * worth[words], text.bounds[:-1]) / (lengths + _OVERHEAD)
    heap = [
        (-gain, sentence)
        for sentence, gain in zip(np.flatnonzero(is_open).tolist(), gains[is_open].tolist(), strict=True)
    ]
    heapq.heapify(heap)
    chosen: list[int] = []
    while heap and n_tokens > 0:
        _, sentence = heapq.heappop(heap)
        rows = slice(bounds[sentence], bounds[sentence + 1])
        own, first = np.unique(words[rows], return_index=True)
        gain = float((doubts[rows][first] * worth[own]).sum()) / (lengths[sentence] + _OVERHEAD)
        if heap and gain < -heap[0][0]:
            heapq.heappush(heap, (-gain, sentence))
            continue
        chosen.append(sentence)
        worth[own[doubts[rows][first] > 0.1]] *= _REPEAT
        n_tokens -= lengths[sentence]
    return np.array(chosen, np.int64)


def select(
    model: PathLike | Model, paths: Paths, output: PathLike, options: ReadOptions | None = None, *,
    n_tokens: int = 1000, to: str = "", commands: Sequence[str] = (), encoders: Sequence[str] = (), timeout: float = 0,
    force: bool = False,
) -> Selection:  # fmt: skip
    """Write about `n_tokens` of the pool, tagged and ready to be corrected. The sample's own sentences are passed
    over. A file that is there may hold corrections, so replacing it takes `force`."""
    paths = several(paths)
    inputs = find_files(paths).identities | identities([] if isinstance(model, Model) else [model])
    sheet, options, path = Output(output, inputs, force), options or ReadOptions(), model
    model, format_ = load_model(model, commands=commands, encoders=encoders, timeout=timeout), _format(sheet, to)
    require_probabilities(model, "select")
    with_surface = format_ is not None and not format_.is_sheet
    text = read_text(paths, model.tagset, model.tokeniser, model.panel.columns, options, with_surface=with_surface)
    if not len(text):
        raise InputError("there are no sentences to select from")
    spec = spec_name(model.tagset, model.spec[-1][0] if isinstance(path, Model) else relative(path))
    pool = Pool(text, options, spec, Path(), document_reader(model.tagset, options))
    return select_from(model, pool, sheet, n_tokens, to)


def spec_name(tagset: Tagset, path: str) -> str:
    """What a sheet calls a spec: by its name if it is a bundled one, and else by the `path` of it or its model."""
    is_bundled = tagset.name in bundled_specs() and load(tagset.name).sources[-1].text == tagset.sources[-1].text
    return tagset.name if is_bundled else path


def _format(sheet: Output, to: str) -> WritableFormat | None:
    """None for a workbook."""
    if to == Workbook.name or (not to and suffix_of(os.fspath(sheet.path)) == ".xlsx"):
        return None
    return Destination.of(Files(), sheet.path, to).format_or(FOR_SHEETS)


def select_from(
    model: Model, pool: Pool, sheet: Output, n_tokens: int, to: str, is_open: Flags | None = None,
    given: Indices | None = None,
) -> Selection:  # fmt: skip
    """From the sentences that are open. The tokens whose label is `given`, and not -1, keep it."""
    require_probabilities(model, "select")
    text, remarks = Text.of(pool.text), Remarks(alternatives=_N_ALTERNATIVES, confidence=True, unknown=True)
    decisions = model.decide(text, remarks.alternatives + 1, given)
    assert decisions.probabilities is not None
    is_open = model.sentences.find(text.sentence_keys) < 0 if is_open is None else is_open
    is_open = is_open & ~_is_repeat(text, is_open)
    if not is_open.any():
        raise InputError("the model was trained on every one of these sentences; select from other text")
    rows = pool.text.rows_of(most_informative(text, 1 - decisions.probabilities[:, 0], n_tokens, is_open))
    chosen, part, decisions = pool.text.take(rows), text.take(rows), decisions.take(rows)
    notes = notes_on(model, part, decisions, remarks, model.notation)
    notes = {
        name: column for name, column in notes.items() if name == "Confidence" or not name.startswith("Confidence")
    }
    notes |= chosen.extras | {
        "Source": intern(str(chosen.place(row, 0)) * first for row, first in enumerate(chosen.is_first.tolist()))
    }
    tags = Column(model.spellings(model.notation), decisions.labels[:, 0])
    is_spanning = model.tagset.notation(model.notation).spans_fields
    tokens = Tokens(chosen.bounds, chosen.words, tags, is_spanning, model.lemmas(part, decisions), notes)
    if (format_ := _format(sheet, to)) is None or format_.is_sheet:
        write_sheet(sheet, format_, model, pool, rows, tokens)
    else:
        with corpus_writer(sheet) as write:
            write(Written.of(tokens, format_))
    return Selection(chosen.n_sentences, len(chosen), len(pool.text))


def _is_repeat(text: Text, is_open: Flags) -> Flags:
    """For each sentence, whether it is not the first of the open ones with its words."""
    sentences, flags = np.flatnonzero(is_open), np.ones(len(is_open), bool)
    flags[sentences[np.unique(text.sentence_keys[sentences], return_index=True)[1]]] = False
    return flags
