"""Picks the sentences that are most worth correcting next."""

import heapq
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from tagsetc.corpus.columns import Column, Indices, intern
from tagsetc.corpus.formats.registry import FOR_SHEETS
from tagsetc.corpus.reading.folders import Files, find_files
from tagsetc.corpus.reading.options import ReadOptions
from tagsetc.corpus.tokens import Tokens
from tagsetc.corpus.writing.outputs import Destination, corpus_writer
from tagsetc.corpus.writing.retagging import Written
from tagsetc.errors import InputError
from tagsetc.output import Output, identities
from tagsetc.paths import PathLike, Paths, several
from tagsetc.tagging.applying import Remarks, notes_on
from tagsetc.tagging.crf.hashing import Floats
from tagsetc.tagging.model import Model, load_model, require_probabilities
from tagsetc.tagging.text import Text
from tagsetc.tagging.untokenised import read_text

# A sentence costs an annotator its tokens, and some time to read besides.
_OVERHEAD = 2
_REPEAT = 0.3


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
    sheet, format_ = Output(output, inputs, force), Destination.of(Files(), output, to).format_or(FOR_SHEETS)
    model = load_model(model, commands=commands, encoders=encoders, timeout=timeout)
    require_probabilities(model, "select")
    pool = read_text(
        paths, model.tagset, model.tokeniser, model.panel.columns, options, with_surface=not format_.is_sheet
    )
    if not len(pool):
        raise InputError("there are no sentences to select from")
    text, remarks = Text.of(pool), Remarks(alternatives=2, confidence=True, unknown=True)
    decisions = model.decide(text, remarks.alternatives + 1)
    assert decisions.probabilities is not None
    is_open = np.zeros(pool.n_sentences, bool)
    is_open[np.unique(text.sentence_keys, return_index=True)[1]] = True
    is_open &= model.sentences.find(text.sentence_keys) < 0
    if not is_open.any():
        raise InputError("the model was trained on every one of these sentences; select from other text")
    rows = pool.rows_of(most_informative(text, 1 - decisions.probabilities[:, 0], n_tokens, is_open))
    chosen, part, decisions = pool.take(rows), text.take(rows), decisions.take(rows)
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
    with corpus_writer(sheet) as write:
        write(Written.of(tokens, format_))
    return Selection(chosen.n_sentences, len(chosen), len(pool))
