"""What a tagger that has not seen a token makes of its tag."""

from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from operator import methodcaller
from typing import NamedTuple

import numpy as np

from tagsetc.common import progress
from tagsetc.common.processes import n_cores
from tagsetc.corpus.columns import Column, Indices, intern, paired
from tagsetc.model.tagset import Tagset
from tagsetc.tagging.certain import NO_CERTAIN_WORDS
from tagsetc.tagging.crf.hashing import Floats
from tagsetc.tagging.crf.lattice import WIDTH
from tagsetc.tagging.evidence import Evidence, Testimony
from tagsetc.tagging.labels import Labels
from tagsetc.tagging.lemmas.scripts import script_of
from tagsetc.tagging.methods import CRF, METHODS
from tagsetc.tagging.sources.assembly import Assembly, assemble
from tagsetc.tagging.sources.panel import Panel
from tagsetc.tagging.sources.requests import Sources
from tagsetc.tagging.stacker import Stacker
from tagsetc.tagging.text import Text
from tagsetc.tagging.training import train_stacker

# The taggers learn from so many tokens of a larger corpus. An encoder's vectors take 24 kB a token.
_MOST_TOKENS, _MOST_ENCODED = 200_000, 60_000
_RUN = 2000
# Unlikely tags are what is looked for, so more are kept than in tagging.
_MARGIN = 9.0


class Opinions(NamedTuple):
    """For each token the probability of its own tag, and the likeliest `rivals` with theirs. A rival is a number in
    `names`, which start with the corpus's own tags, or -1."""

    names: list[str]
    of_own: Floats
    rivals: Indices
    of_rival: Floats


def cross_validate(
    tagset: Tagset, text: Text, tags: Column[str], lemmas: Column[str], sources: Sources
) -> tuple[list[Opinions], Panel]:
    """Those of a tagger that also sees the lemma and the neighbours' tags, and of one that sees only the words, since
    mistakes often come together. `tags` are in the main notation. The panel has the sources."""
    rows = _training_rows(text, _MOST_ENCODED if sources.encoders else _MOST_TOKENS)
    assembly = assemble(tagset, sources, METHODS[CRF], text.take(rows).compacted())
    views = [
        _View(assembly, tags, rows, _annotation(text, tags, lemmas), 5),
        _View(assembly, tags, rows, Testimony(), 3),
    ]
    folds = [(view, *fold) for view in views for fold in assembly.sample.folds(view.n_folds)]
    progress.report("Learning from the corpus", 0, len(folds))
    with ThreadPoolExecutor(1 if sources.encoders else min(len(folds), n_cores())) as threads:
        taggers = threads.map(lambda fold: fold[0].trained(fold[1]), folds)
        for done, ((view, _, held), tagger) in enumerate(zip(folds, taggers, strict=True), 1):
            view.tagger = tagger
            view.judge(rows[held], assembly.sample.take(held), assembly.testimony.take(held), slice(None))
            progress.report("Learning from the corpus", done, len(folds))
        # Past the limit, the last fold's tagger judges all the other tokens too.
        others = np.setdiff1d(np.arange(len(text)), rows, assume_unique=True)
        for part, own, words, testimony in assembly.panel.windows(text.take(others)):
            list(threads.map(methodcaller("judge", others[part], words, testimony, own), views))
            progress.report("Judging the tags", int(part[-1]) + 1, len(others))
    return [view.opinions for view in views], assembly.panel


def _annotation(text: Text, tags: Column[str], lemmas: Column[str]) -> Testimony:
    """What the corpus says about each token besides its tag."""
    columns = {"lemma": paired(text.words, lemmas).map(_change)}
    for side in (-1, 1):
        columns[f"tag {side}"] = Column([*tags.values, ""], text.shifted(tags.codes, side, len(tags.values)))
    return Testimony([Evidence(name, "hint", column) for name, column in columns.items()])


def _change(pair: tuple[str, str]) -> str:
    """How a word becomes its lemma."""
    word, lemma = pair
    cut, add = script_of(word.lower(), lemma.lower())
    return f"{lemma[0].isupper()},{cut[-4:]}>{add[-4:]},={lemma[-2:]}" if lemma else ""


class _View:
    """The `assembly` is for the `rows` of the corpus that are learned from, and the `annotation` for all of it."""

    tagger: tuple[Labels, Stacker]

    def __init__(
        self, assembly: Assembly, tags: Column[str], rows: Indices, annotation: Testimony, n_folds: int
    ) -> None:
        self.assembly, self.tags, self.rows, self.annotation, self.n_folds = assembly, tags, rows, annotation, n_folds
        of_own, of_rival = np.zeros((2, len(tags)), np.float32)
        self.opinions = Opinions(list(tags.values), of_own, np.zeros(len(tags), np.int64), of_rival)

    def trained(self, part: Indices) -> tuple[Labels, Stacker]:
        assembly, rows = self.assembly, self.rows[part]
        testimony = Testimony.of_all([assembly.testimony.take(part), self.annotation.take(rows)])
        tags, listed = self.tags.take(rows).compacted(), list(assembly.listed_labels())
        labels, stacker = train_stacker(assembly.tagset, assembly.sample.take(part), tags, testimony, 0, listed)
        return labels, replace(stacker, certain=NO_CERTAIN_WORDS, margin=_MARGIN)

    def judge(self, rows: Indices, text: Text, testimony: Testimony, own: slice) -> None:
        """Notes the tagger's opinions of the `own` tokens of a text, which has those `rows` of the corpus."""
        (labels, stacker), opinions = self.tagger, self.opinions
        testimony = Testimony.of_all([testimony, self.annotation.take(rows)])
        best, marginals = stacker.decide(text, testimony, labels, WIDTH, None)
        names = intern([*opinions.names, *labels.names])
        best, marginals = np.append(names.codes[len(opinions.names) :], -1)[best[own]], marginals[own]
        opinions.names[:], rows = names.values, rows[own]
        is_own = best == self.tags.codes[rows, None]
        opinions.of_own[rows] = (marginals * is_own).sum(1)
        opinions.rivals[rows] = np.where(is_own[:, 0], best[:, 1], best[:, 0])
        opinions.of_rival[rows] = np.where(is_own[:, 0], marginals[:, 1], marginals[:, 0])


def _training_rows(text: Text, most: int) -> Indices:
    """Runs of sentences from all over the text."""
    if len(text) <= most:
        return np.arange(len(text))
    runs = [rows[own] for rows, own in text.windows(_RUN)]
    return np.concatenate([runs[at] for at in np.unique(np.linspace(0, len(runs) - 1, most // _RUN).astype(int))])
