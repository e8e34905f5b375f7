"""Trains the tagger again as sentences are checked, and finds those that are most worth checking next."""

import asyncio
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

import numpy as np

from tagsetc.common.errors import TagsetcError
from tagsetc.corpus.addresses import Address
from tagsetc.corpus.columns import Flags, Indices
from tagsetc.corpus.sentences import Sentences
from tagsetc.model.tagset import Tagset
from tagsetc.project.corpora import Corpora
from tagsetc.project.project import Project
from tagsetc.project.versions import is_same_spec
from tagsetc.tagging.model import Model, load_model
from tagsetc.tagging.samples import is_usable
from tagsetc.tagging.selection import most_informative
from tagsetc.tagging.sources.requests import Sources
from tagsetc.tagging.text import Text
from tagsetc.tagging.training import train_on
from tagsetc.workbench.background import Worker

# To keep up with an annotator, it learns from so many tokens, ranks so many, and keeps the best so many of those.
_MOST_TOKENS, _RANKED_TOKENS, _USEFUL_TOKENS = 100_000, 30_000, 2000
# It trains again when the checked tokens have changed by this share.
_GROWTH = 0.02


class Lesson(NamedTuple):
    """The checked `sample`, and a `pool` of other sentences. The model goes to `path`."""

    tagset: Tagset
    sources: Sources
    sample: Sentences
    pool: Sentences
    path: Path


def train(lesson: Lesson) -> list[int]:
    """The most useful sentences of the pool. Using the model here compiles all that the server will need."""
    tagset, sources, whole, pool, path = lesson
    model = train_on(tagset, whole.take(np.flatnonzero(is_usable(tagset, whole))), whole, sources)
    model.save(path, force=True)
    _try_out(model, whole)
    if not len(pool):
        return []
    decisions = model.decide(text := Text.of(pool))
    assert decisions.probabilities is not None
    is_open = np.ones(pool.n_sentences, bool)
    return list(most_informative(text, 1 - decisions.probabilities[:, 0], _USEFUL_TOKENS, is_open).tolist())


def _try_out(model: Model, text: Sentences) -> Model:
    first = Text.of(text.take(np.arange(text.bounds[1])).compacted())
    model.lemmas(first, model.decide(first, 2, np.full(len(first), -1)))
    return model


class Learner:
    """`useful` has the sentences to check next. `trouble` says why there is no newer model."""

    def __init__(self, project: Project) -> None:
        self.project, self.path = project, project.store.local / "workbench.model"
        self.model: Model | None = None
        self.useful: Sequence[Address] = ()
        self.is_training, self.trouble, self._n_learned = False, "", 0

    @property
    def is_due(self) -> bool:
        n_checked = self.project.corpora.n_checked
        return n_checked > 0 and abs(n_checked - self._n_learned) > _GROWTH * min(self._n_learned, _MOST_TOKENS)

    def lesson(self) -> tuple[Lesson, Corpora, Indices]:
        """With the table that it is from, and the numbers of the pool's sentences there."""
        corpora = self.project.corpora
        self._n_learned, is_checked = corpora.n_checked, corpora.checked_sentences
        sample = _some(corpora, is_checked, _MOST_TOKENS, corpora.marks.n_confirmations > 0)
        pool = _some(corpora, ~is_checked, _RANKED_TOKENS, ~is_checked)
        texts = (corpora.text.take(corpora.text.rows_of(own)).compacted() for own in (sample, pool))
        return (
            Lesson(self.project.tagset, self.project.settings.sources, next(texts), next(texts), self.path),
            corpora,
            pool,
        )

    def take(self, corpora: Corpora, useful: Indices) -> None:
        """Once `train` has written the model."""
        self._open(self.path, corpora)
        self.useful = [corpora.tokens_of(sentence)[0].address for sentence in useful.tolist()]

    def _open(self, path: Path, corpora: Corpora) -> None:
        model = load_model(path)
        if is_same_spec(model.tagset, self.project.tagset) and model.decider.has_probabilities:
            self.model = _try_out(model, corpora.text)

    def _open_earlier(self, corpora: Corpora) -> None:
        """It serves until the first training has ended."""
        for path in (self.path, Path(self.project.settings.model)):
            with suppress(TagsetcError, OSError):
                if self.model is None:
                    self._open(path, corpora)

    async def learn(self, worker: Worker) -> None:
        self.is_training = True
        try:
            lesson, corpora, pool = self.lesson()
            training = asyncio.ensure_future(worker.run(train, lesson))
            await asyncio.to_thread(self._open_earlier, corpora)
            await asyncio.to_thread(self.take, corpora, pool[await training])
            self.trouble = ""
        except (TagsetcError, OSError) as error:
            self.trouble = str(error)
        self.is_training = False


def _some(corpora: Corpora, is_wanted: Flags, n_tokens: int, is_preferred: Flags) -> Indices:
    """The numbers of some sentences with about so many tokens, in the order of the text."""
    sentences = np.random.default_rng(corpora.n_checked).permutation(np.flatnonzero(is_wanted))
    sentences = sentences[np.argsort(~is_preferred[sentences], kind="stable")]
    return np.sort(sentences[: 1 + np.cumsum(np.diff(corpora.text.bounds)[sentences]).searchsorted(n_tokens)])
