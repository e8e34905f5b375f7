"""A trained tagger and lemmatiser, and its file."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property, partial
from itertools import islice, repeat
from pathlib import Path
from typing import NamedTuple

import numpy as np

from tagsetc.common.diagnostics import Source
from tagsetc.common.errors import InputError, TagsetcError
from tagsetc.common.paths import PathLike, several
from tagsetc.common.storage import Fields, model_output, restore, save, stored, upgrade
from tagsetc.compiler.driver import compile_stored
from tagsetc.corpus.columns import Column, Flags, Indices, joined
from tagsetc.corpus.dittos import broken_units
from tagsetc.corpus.sentences import from_words
from tagsetc.model.notation import Notation
from tagsetc.model.tagset import Tagset
from tagsetc.tagging.calibration import calibrated
from tagsetc.tagging.combiners import Combination
from tagsetc.tagging.crf.hashing import Floats
from tagsetc.tagging.crf.tables import Table
from tagsetc.tagging.evidence import Testimony
from tagsetc.tagging.labels import Labels
from tagsetc.tagging.lemmas.choosing import LemmaChooser
from tagsetc.tagging.lemmas.fused import FusedLemmatiser
from tagsetc.tagging.lemmas.lemmatiser import Lemmatiser
from tagsetc.tagging.lemmas.stacking import stacked_lemmas
from tagsetc.tagging.sources import corpus, encoder, external, vocabulary  # noqa: F401 (a file may have these)
from tagsetc.tagging.sources.panel import Panel
from tagsetc.tagging.sources.requests import split_spec
from tagsetc.tagging.stacker import Stacker
from tagsetc.tagging.text import Text
from tagsetc.tagging.tokenising.tokeniser import Tokeniser


class Decisions(NamedTuple):
    """For each token its best labels, filled up with -1, and their probabilities if the method has any.
    `proposals` has the lemmas that sources give."""

    labels: Indices
    probabilities: Floats | None
    proposals: Mapping[str, Column[str]] = {}

    def take(self, rows: Indices | slice) -> "Decisions":
        probabilities = None if self.probabilities is None else self.probabilities[rows]
        return Decisions(
            self.labels[rows], probabilities, {name: own.take(rows) for name, own in self.proposals.items()}
        )

    @staticmethod
    def joined(parts: Sequence["Decisions"]) -> "Decisions":
        probabilities = [part.probabilities for part in parts if part.probabilities is not None]
        return Decisions(
            np.concatenate([part.labels for part in parts]),
            np.concatenate(probabilities) if probabilities else None,
            {name: joined([part.proposals[name] for part in parts]) for name in parts[0].proposals},
        )


class Tagged(NamedTuple):
    """One token. `lemma` is '' if the sample had none, and `confidence` None for a method without probabilities."""

    word: str
    tag: str
    lemma: str
    confidence: float | None


@upgrade("model", 1)
def _with_plain_rules(fields: Fields) -> Fields:
    return {**fields, "chooser": None, "tokeniser": Tokeniser(fields["known"])}


@stored("model", 2)
@dataclass(frozen=True, repr=False)
class Model:
    """`spec` has the name and the text of the spec and of each that it extends. `notation` is the sample's,
    `known` has its words and `sentences` the keys of its sentences."""

    spec: Sequence[Sequence[str]]
    notation: str
    method: str
    n_tokens: int
    n_skipped: int
    known: Table
    sentences: Table
    labels: Labels
    panel: Panel
    decider: Stacker | Combination
    lemmatiser: Lemmatiser | FusedLemmatiser | None
    chooser: LemmaChooser | None
    tokeniser: Tokeniser

    def is_sound(self) -> bool:
        n_labels = len(self.labels.names)
        return all(part.n_labels == n_labels for part in (self.decider, self.lemmatiser, self.chooser) if part)

    @cached_property
    def tagset(self) -> Tagset:
        return compile_stored(tuple(Source(*pair) for pair in self.spec))

    def spellings(self, notation: str) -> list[str]:
        """Each label in a notation. All are legal: one that is not means that the file was tampered with."""
        if notation not in self._spellings:
            self._spellings[notation] = [
                self._spelt(name, self.tagset.notation(notation)) for name in self.labels.names
            ]
        return self._spellings[notation]

    def _spelt(self, name: str, notation: Notation) -> str:
        if not (annotation := self.tagset.judge(name)):
            raise InputError(f"'{name}' is not a tag of {self.tagset.name}")
        if text := name if notation.judge(name) == annotation else notation.spell(annotation):
            return text
        raise TagsetcError(f"the model gives tags such as {name}, which the notation '{notation.name}' cannot write")

    @cached_property
    def _spellings(self) -> dict[str, list[str]]:
        return {}

    def save(self, path: PathLike, *, force: bool = False) -> None:
        """Replacing anything but a model takes `force`."""
        save(self, model_output(path, force=force))

    def is_unknown(self, text: Text) -> Flags:
        return (self.known.find(text.types.keys) < 0)[text.codes]

    def decide(self, text: Text, n_best: int = 1, given: Indices | None = None) -> Decisions:
        """A token whose label is `given`, and not -1, keeps it."""
        if not len(text):
            return Decisions(np.zeros((0, n_best), np.int64), np.zeros((0, n_best), np.float32))
        parts = [
            self._decide_by(part, testimony, n_best, None if given is None else given[rows]).take(own)
            for rows, own, part, testimony in self.panel.windows(text)
        ]
        return Decisions.joined(parts)

    def _decide_by(self, text: Text, testimony: Testimony, n_best: int, given: Indices | None) -> Decisions:
        labels, marginals = self.decider.decide(text, testimony, self.labels, n_best, given)
        if self.tagset.notation().form.ditto:
            labels = self._without_broken_units(text, labels, given)
        proposals = {name: testimony.lemmas[name] for name in (self.chooser.sources if self.chooser else ())}
        return Decisions(labels, None if marginals is None else calibrated(marginals, self.n_tokens), proposals)

    def _without_broken_units(self, text: Text, labels: Indices, given: Indices | None) -> Indices:
        """A word whose unit is not whole gets its tag without the ditto number."""
        judged, best = list(map(self.tagset.judge, self.labels.names)), labels[:, 0]
        numbers = {annotation: number for number, annotation in enumerate(judged)}
        stems = np.array([numbers.get(one._replace(ditto=""), number) for number, one in enumerate(judged)])
        rows = broken_units(np.array([int(one.ditto or 0) for one in judged])[best], text.bounds)
        rows = rows if given is None else rows[given[rows] < 0]
        labels[rows, 0] = stems[best[rows]]
        return labels

    def lemmas(self, text: Text, decisions: Decisions) -> Column[str] | None:
        if not self.lemmatiser or not len(text):
            return None
        return stacked_lemmas(self.lemmatiser, self.chooser, text, decisions.labels[:, 0], decisions.proposals)

    def tag(self, sentences: Iterable[Sequence[str]]) -> list[list[Tagged]]:
        """Tag sentences, each given as a list of its words. The tags are in the notation of the sample."""
        sentences = [sentences] if isinstance(sentences, str) else list(sentences)
        for sentence in sentences:
            if isinstance(sentence, str):
                example = 'tag([["De", "kat"]])'
                raise TagsetcError(f"a sentence is a list of words, as in {example}, and {sentence[:40]!r} is a string")
        text = Text.of(from_words(sentences))
        decisions = self.decide(text)
        tags, lemmas = Column(self.spellings(self.notation), decisions.labels[:, 0]), self.lemmas(text, decisions)
        columns = (
            text.words.tolist(),
            tags.tolist(),
            lemmas.tolist() if lemmas else repeat(""),
            repeat(None) if decisions.probabilities is None else decisions.probabilities[:, 0].tolist(),
        )
        tokens = map(partial(tuple.__new__, Tagged), zip(*columns, strict=False))
        return [list(islice(tokens, len(sentence))) for sentence in sentences]


def stored_spec(tagset: Tagset) -> list[list[str]]:
    """A model names the spec's files without their folders, which are the user's own business."""
    return [[Path(source.path).name, source.text] for source in tagset.sources]


def load_model(
    path: PathLike | Model, *, commands: Sequence[str] = (), encoders: Sequence[str] = (), timeout: float = 0
) -> Model:
    """Open a model file. A model never runs a stored command, so `commands` must give each again, in order.

    `encoders` says where the model's encoders are, if not where they were in training.
    """
    model = path if isinstance(path, Model) else restore(path, Model)
    commands, encoders = several(commands), several(encoders)
    if model is path and not (commands or encoders):
        return model
    return replace(model, panel=model.panel.connected([split_spec(line)[0] for line in commands], encoders, timeout))


def require_probabilities(model: Model, purpose: str) -> None:
    if not model.decider.has_probabilities:
        raise TagsetcError(
            f"{purpose} needs probabilities, which the method '{model.method}' lacks; train with the default method"
        )
