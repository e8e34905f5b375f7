"""What is proposed for the tokens of a sentence, by the tagger or, without one, by what was checked before."""

from collections.abc import Sequence
from dataclasses import dataclass, field

import numpy as np

from tagsetc.corpus.columns import Column, Indices
from tagsetc.model.rules import fold
from tagsetc.project.corpora import Corpora
from tagsetc.project.decisions import LEMMA, TAG
from tagsetc.project.project import Project
from tagsetc.tagging.crf.lattice import WIDTH
from tagsetc.tagging.model import Model
from tagsetc.tagging.text import Text

# A tag with a lower probability is marked, and Tab stops at it.
_DOUBTFUL = 0.8


@dataclass
class Proposal:
    """The `tag` and the `lemma` that a token is shown with, unless someone has set others, and the `odds` of tags."""

    tag: str
    lemma: str
    odds: dict[str, float] = field(default_factory=dict)

    @property
    def is_doubtful(self) -> bool:
        return self.odds.get(self.tag, 0) < _DOUBTFUL


def rows_with_word(corpora: Corpora, row: int) -> Indices:
    return np.flatnonzero(corpora.text.words.codes == corpora.text.words.codes[row])


def earlier_uses(corpora: Corpora, row: int) -> Indices:
    """The rows of the same word in checked sentences."""
    rows = rows_with_word(corpora, row)
    return rows[corpora.checked_sentences[corpora.text.bounds.searchsorted(rows, "right") - 1] & (rows != row)]


def counts_of(column: Column[str], rows: Indices) -> dict[str, int]:
    """The commonest first, without the empty value."""
    codes, counts = np.unique(column.codes[rows], return_counts=True)
    pairs = sorted(zip(counts.tolist(), codes.tolist(), strict=True), reverse=True)
    return {column.values[code]: count for count, code in pairs if column.values[code]}


def proposals(project: Project, model: Model | None, sentence: int, *, keeps_tags: bool) -> list[Proposal]:
    """If it `keeps_tags`, what the file has stands, and the tagger only doubts it."""
    corpora, tagset = project.corpora, project.tagset
    tokens, first = corpora.tokens_of(sentence), int(corpora.text.bounds[sentence])
    is_checked = bool(corpora.checked_sentences[sentence])
    given = [token.tag if corpora.marks.is_decided(TAG, row) else "" for row, token in enumerate(tokens, first)]
    found, is_unknown = [], model.is_unknown(_text(corpora, sentence)) if model else ()
    for row, (token, odds) in enumerate(zip(tokens, _odds(model, corpora, sentence, given), strict=True), first):
        if model is None or is_unknown[row - first]:
            odds = _with_uses(odds, counts_of(corpora.text.tags, earlier_uses(corpora, row)))
        if not odds:
            odds = {tagset.spell(tag): 0.5 for tag in tagset.example_tags.get(fold(token.word), ())}
        odds = {tag: odds[tag] for tag in sorted(odds, key=odds.__getitem__, reverse=True) if tagset.judge(tag)}
        is_kept = token.tag and (is_checked or keeps_tags or given[row - first])
        found.append(Proposal(token.tag if is_kept else next(iter(odds), token.tag), token.lemma, odds))
    tags = [one.tag for one in found]
    for row, (token, one, lemma) in enumerate(
        zip(tokens, found, guessed_lemmas(model, corpora, sentence, tags), strict=True), first
    ):
        if not (is_checked or corpora.marks.is_decided(LEMMA, row) or (token.lemma and (keeps_tags or not lemma))):
            one.lemma = lemma if corpora.shelf.volumes[token.address.file].takes_lemmas else ""
    return found


def _with_uses(odds: dict[str, float], uses: dict[str, int]) -> dict[str, float]:
    """For a word that the tagger has not learned yet, its odds count as one more use."""
    n_uses = sum(uses.values())
    weight = n_uses / (n_uses + 1)
    return {tag: (1 - weight) * odds.get(tag, 0) + weight * uses.get(tag, 0) / max(1, n_uses) for tag in odds | uses}


def _text(corpora: Corpora, sentence: int) -> Text:
    return Text.of(corpora.sentence_text(sentence))


def _labels(model: Model, tags: Sequence[str]) -> Indices:
    return np.array([model.labels.numbers.get(tag, -1) for tag in tags], np.int64)


def _odds(model: Model | None, corpora: Corpora, sentence: int, given: Sequence[str]) -> list[dict[str, float]]:
    if model is None:
        return [{} for _ in given]
    labels, probabilities, _ = model.decide(_text(corpora, sentence), WIDTH, _labels(model, given))
    assert probabilities is not None
    return [
        {model.labels.names[label]: odds for label, odds in zip(own, chances, strict=True) if label >= 0}
        for own, chances in zip(labels.tolist(), probabilities.tolist(), strict=True)
    ]


def guessed_lemmas(model: Model | None, corpora: Corpora, sentence: int, tags: Sequence[str]) -> list[str]:
    """For the tokens with these tags; '' where there is no guess."""
    if model is None or model.lemmatiser is None:
        rows = range(*corpora.text.bounds[sentence : sentence + 2])
        return [next(iter(counts_of(corpora.text.lemmas, earlier_uses(corpora, row))), "") for row in rows]
    text = _text(corpora, sentence)
    lemmas = model.lemmas(text, model.decide(text, 1, _labels(model, tags)))
    assert lemmas is not None
    return ["" if lemma == "_" else lemma for lemma in lemmas.tolist()]
