"""A memory-based lemmatiser, conditioned on the tag (Van Eynde, Zavrel and Daelemans 2000, sections 2 and 4).

A word that the sample has with the same part of speech keeps its lemma. For any other, the scripts of the words that
end most like it give candidates, and a candidate is better if a lexicon knows it.
"""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from tagsetc.common.storage import stored, within
from tagsetc.corpus.columns import Column, Flags, Indices, distinct_numbers, paired
from tagsetc.tagging.crf.hashing import Keys, key_of, mixed
from tagsetc.tagging.crf.spellings import Spellings
from tagsetc.tagging.crf.tables import Counts
from tagsetc.tagging.lemmas.compounds import Compounds, compound_mark, linked
from tagsetc.tagging.lemmas.guessing import Forms, Guesser
from tagsetc.tagging.lemmas.particles import Particles, separated
from tagsetc.tagging.lemmas.references import References
from tagsetc.tagging.text import Text

# The candidates of so many forms fit in a processor's cache.
_FORMS_AT_ONCE = 8000


@stored("lemmatiser")
@dataclass(frozen=True)
class Lemmatiser:
    """`contexts` has a row for each label. `known` gives the `lemmas` of the sample's words, by tag and by part of
    speech."""

    contexts: Keys
    known: Counts
    lemmas: Sequence[str]
    guesser: Guesser
    compounds: Compounds | None
    particles: Particles | None

    @property
    def n_labels(self) -> int:
        return len(self.contexts)

    def is_sound(self) -> bool:
        return self.contexts.shape[1:] == (2,) and within(self.known.classes, len(self.lemmas))

    @staticmethod
    def train(
        text: Text,
        labels: Indices,
        lemmas: Column[str],
        classes: Sequence[tuple[str, str]],
        references: References,
    ) -> "Lemmatiser":
        """`classes` has each label's part of speech and name. A token whose lemma is '' teaches nothing."""
        contexts = _contexts(classes)
        pairs = paired(text.words, lemmas).values
        mark = compound_mark(*zip(*pairs, strict=True))
        hosts, taken_in, lemmas = separated(text, lemmas, mark)
        rows = lemmas.where(bool)
        known = Counts.of(
            _known_keys(text.types, text.codes[rows], contexts[labels[rows]], text.is_first[rows]),
            lemmas.codes[rows, None],
        )
        rows = rows[np.sort(np.unique(text.codes[rows] * len(contexts) + labels[rows], return_index=True)[1])]
        forms, own = (
            Forms(text.words.take(rows).tolist(), contexts[labels[rows]], text.is_first[rows]),
            lemmas.take(rows).tolist(),
        )
        plain = [
            linked(word, lemma, mark)[0] if mark and mark in lemma else lemma
            for word, lemma in zip(forms.words, own, strict=True)
        ]
        guesser = Guesser.train(
            forms, plain, references, dict(zip((name for _, name in classes), contexts, strict=True))
        )
        compounds = Compounds.train(mark, forms.words, own, forms.contexts, guesser.real) if mark else None
        return Lemmatiser(
            contexts,
            known,
            lemmas.values,
            guesser,
            compounds,
            Particles.train(mark, text, labels, lemmas, hosts, taken_in, guesser.real),
        )

    def lemmatise(self, text: Text, labels: Indices) -> Column[str]:
        is_first = text.is_first & text.types.is_capitalised[text.codes]
        rows, codes = distinct_numbers((text.codes * len(self.contexts) + labels) * 2 + is_first)
        types, contexts = text.codes[rows], self.contexts[labels[rows]]
        found = np.full(len(rows), -1)
        for keys in _known_keys(text.types, types, contexts, is_first[rows]).T:
            found = np.where(found < 0, self.known.commonest(keys), found)
        new = np.flatnonzero(found < 0)
        guessed = []
        for start in range(0, len(new), _FORMS_AT_ONCE):
            part = new[start : start + _FORMS_AT_ONCE]
            guessed += self._guessed(Forms(text.words.take(rows[part]).tolist(), contexts[part], is_first[rows[part]]))
        found[new] = len(self.lemmas) + np.arange(len(new))
        lemmas = Column([*self.lemmas, *guessed], found[codes])
        return self.particles.joined(text, labels, lemmas, self.guesser.real) if self.particles else lemmas

    def _guessed(self, forms: Forms) -> list[str]:
        lemmas = self.guesser.guess(forms)
        return self.compounds.marked(lemmas, forms.contexts, self.guesser.real) if self.compounds else lemmas


def _known_keys(types: Spellings, codes: Indices, contexts: Keys, is_first: Flags) -> Keys:
    """The word with its tag, the same but for a capital at the start of a sentence, and the word with its part of
    speech."""
    own = types.keys[codes]
    return np.stack(
        [
            mixed(contexts[:, 1], own),
            mixed("lower", contexts[:, 1], np.where(is_first, types.lower.keys[codes], own)),
            mixed(contexts[:, 0], own),
        ],
        1,
    )


def _contexts(classes: Sequence[tuple[str, str]]) -> Keys:
    return np.array([[key_of(f"head {head}"), key_of(f"tag {name}")] for head, name in classes], np.uint64)
