"""Ranks the tags of a corpus by doubt, and says why each of the first is doubted."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import partial
from math import ceil

import numpy as np

from tagsetc.common import progress
from tagsetc.common.wording import counted
from tagsetc.corpus.columns import Column, Indices
from tagsetc.corpus.sentences import Sentences, respelt
from tagsetc.model.tagset import Tagset
from tagsetc.suspects.opinions import Opinions, cross_validate
from tagsetc.suspects.ranking import CONTEXTS, doubts
from tagsetc.suspects.variation import WITH_LEMMA, WORD, Context, Variation, lemma_variation, places_with
from tagsetc.tagging.evidence import MEMBER
from tagsetc.tagging.samples import in_main_notation, is_usable
from tagsetc.tagging.sources.lexicon import Lexicon
from tagsetc.tagging.sources.panel import Panel
from tagsetc.tagging.sources.requests import Sources
from tagsetc.tagging.text import Text
from tagsetc.validation.findings import Finding, Problem

N_FIRST = 100
_SHARE_OF_ALL = 1 / 20
# A rival that the tagger finds less likely than the tag needs so many more tokens of the word in its context.
_LEAST_LEAD = 2


def find_suspects(tagset: Tagset, corpus: Sentences, sources: Sources, *, everything: bool) -> list[Problem]:
    """The first hundred that have a likelier tag; or `everything` that has one, and the first twentieth anyhow."""
    places = np.flatnonzero(is_usable(tagset, corpus))
    usable = in_main_notation(tagset, corpus.take(places))
    text, tags = Text.of(usable), usable.tags.compacted()
    if len(tags.values) < 2:
        return []
    (opinions, *others), panel = cross_validate(tagset, text, tags, usable.lemmas, sources)
    progress.report("Comparing the contexts")
    scores = doubts(text, tags.codes, usable.lemmas, [opinions, *others])
    rivals, is_likelier = _rivals(text, tags.codes, usable.lemmas, opinions)
    rows = np.argsort(-scores, kind="stable")
    is_listed = is_likelier[rows]
    if everything:
        is_listed[: ceil(_SHARE_OF_ALL * len(corpus))] = True
    else:
        is_listed &= np.cumsum(is_listed) <= N_FIRST
    rows = rows[is_listed]
    names = list(map(partial(respelt, tagset, None, corpus.roles.notation or None), opinions.names))
    case = _Case(corpus, places, text, Column(names, tags.codes), usable.lemmas)
    problems = []
    for row, reasons in zip(rows.tolist(), case.reasons(rows, rivals[rows], opinions, panel), strict=True):
        place, rival = corpus.place(case.places[row]), names[rivals[row]]
        tag, verdict = corpus.tags[case.places[row]], "is likelier" if is_likelier[row] else "is possible too"
        message = f"'{place.word}' is {tag} here, but {rival} {verdict}: {'; '.join(reasons)}"
        problems.append(Problem(tagset, Finding("suspect", tag, message, (rival,)), 1, [place], float(scores[row])))
    return problems


def _rivals(text: Text, tags: Indices, lemmas: Column[str], opinions: Opinions) -> tuple[Indices, np.ndarray]:
    """For each token the likeliest other tag, and whether that is likelier than its own."""
    commonest = np.argsort(-np.bincount(tags), kind="stable")
    rivals = np.where(opinions.rivals >= 0, opinions.rivals, commonest[(tags == commonest[0]).astype(np.int64)])
    is_likelier = opinions.of_rival > opinions.of_own
    variation = Variation.of(Context(1, 1).keys(text, lemmas), tags)
    is_outvoted = ~is_likelier & (variation.n_rival >= variation.n_same + _LEAST_LEAD)
    return np.where(is_outvoted, variation.rivals, rivals), is_likelier | is_outvoted


@dataclass(frozen=True)
class _Case:
    """The tokens of `text` are those at `places` in the `corpus`. `tags` has the rivals among its values too."""

    corpus: Sentences
    places: Indices
    text: Text
    tags: Column[str]
    lemmas: Column[str]

    def reasons(self, rows: Indices, rivals: Indices, opinions: Opinions, panel: Panel) -> Iterator[list[str]]:
        by_context, by_lemma = self._by_context(rows, rivals), self._by_lemma(rows)
        by_lexicons = [self._by_lexicon(rows, rivals, opinions.names, one) for one in panel.lexicons if one.has_labels]
        for row, rival, *own in zip(rows.tolist(), rivals.tolist(), *by_lexicons, by_context, by_lemma, strict=True):
            odds = f"gives this tag {_percentage(opinions.of_own[row])}"
            if rival == opinions.rivals[row]:
                odds += f" and that one {_percentage(opinions.of_rival[row])}"
            yield [*filter(None, own), f"a tagger that learned from the rest of the corpus {odds}"]

    def _by_context(self, rows: Indices, rivals: Indices) -> Sequence[str]:
        """In the widest context where the rival is commoner, or else for the word anywhere."""
        reasons = [""] * len(rows)
        for context in (*(one for one in CONTEXTS if one != WORD), Context(1, 0), WITH_LEMMA, WORD):
            keys = context.keys(self.text, self.lemmas)
            theirs, ours = (places_with(keys, self.tags.codes, rows, own) for own in (rivals, self.tags.codes[rows]))
            everywhere = places_with(keys, 0 * self.tags.codes, rows, 0 * rivals)
            for at, ((n_rival, example), (n_own, _), (n_all, _)) in enumerate(
                zip(theirs, ours, everywhere, strict=True)
            ):
                if not reasons[at] and n_rival > (0 if context == WORD else n_own - 1):
                    share = f"{n_rival:,} of " if n_rival < n_all - 1 else ""
                    reasons[at] = (
                        f"in {share}{counted(n_all - 1, 'other place')}, {self._subject(context, rows[at])} is "
                        f"{self.tags.values[rivals[at]]} (see {self._at(example)})"
                    )
        return reasons

    def _subject(self, context: Context, row: int) -> str:
        word, is_first = "this word", self.text.is_first[row]
        if self.text.types.is_capitalised[self.text.codes[row]] and not is_first:
            word += ", with a capital inside a sentence,"
        if context == WORD or (context.has_lemma and not self.lemmas[row]):
            return word
        if context.has_lemma:
            return f"{word} with the lemma '{self.lemmas[row]}'"
        start, end = self.text.bounds[self.text.sentence_numbers[row] :][:2]
        first, last = row - context.before, row + context.after + 1
        edges = [edge for edge, is_there in (("start", first < start), ("end", last > end)) if is_there]
        words = self.text.words.take(slice(max(start, first), min(end, last))).tolist()
        phrase = f" in '{' '.join(words)}'" if words[1:] else ""
        return word + phrase + (f" at the {' and '.join(edges)} of a sentence" if edges else "")

    def _by_lexicon(self, rows: Indices, rivals: Indices, names: Sequence[str], lexicon: Lexicon) -> Iterator[str]:
        entries = lexicon.evidence(self.text.take(rows))[0].column.map(lambda entry: frozenset(entry.split(MEMBER)))
        for tag, rival, entry in zip(self.tags.codes[rows].tolist(), rivals.tolist(), entries.tolist(), strict=True):
            is_against = names[rival] in entry and names[tag] not in entry
            yield f"the {lexicon.name} lists that tag for this word, and not this one" if is_against else ""

    def _by_lemma(self, rows: Indices) -> Iterator[str]:
        lowered = self.lemmas.map(str.lower)
        n_same, others, n_other = (own[rows].tolist() for own in lemma_variation(self.text, self.tags.codes, lowered))
        for row, same, other, count in zip(rows.tolist(), n_same, others, n_other, strict=True):
            usual = f"its lemma is '{self.lemmas[row]}', but '{lowered.values[other]}' in {counted(count, 'place')}"
            yield f"{usual} with this tag" if count > same + 1 else ""

    def _at(self, row: int) -> str:
        return f"{self.corpus.files[self.places[row]]}:{self.corpus.lines[self.places[row]]}"


def _percentage(probability: float) -> str:
    return "less than 1%" if probability < 0.005 else "more than 99%" if probability > 0.995 else f"{probability:.0%}"
