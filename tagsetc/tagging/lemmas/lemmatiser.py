"""A memory-based lemmatiser, conditioned on the tag (Van Eynde, Zavrel and Daelemans 2000, sections 2 and 4).

A word that the sample has with the same part of speech keeps its lemma. For any other, the scripts of the words that
end most like it give candidates, and a candidate is better if a lexicon knows it.
"""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np

from tagsetc.corpus.columns import Column, Flags, Indices, distinct_numbers, intern, joined, paired
from tagsetc.corpus.sentences import Sentences
from tagsetc.tagging.hashing import Counts, Floats, Keys, Spellings, Table, key_of, mixed
from tagsetc.tagging.lemmas.compounds import Compounds, compound_mark, linked
from tagsetc.tagging.lemmas.particles import Particles, separated
from tagsetc.tagging.lemmas.ranking import fitted_weights, rate, winners
from tagsetc.tagging.lemmas.scripts import Scripts, script_of
from tagsetc.tagging.storage import stored, within
from tagsetc.tagging.text import Text

_N_FOLDS = 5
_FEWEST_INFIXES = 4
# The weights of the features in `_candidates` before the sample has had its say.
_PRIOR = np.array([0.5, 3, 1, 1, 1, 0, 1, 2, 1, 0, 0, 0, 0], np.float32)


class _Forms(NamedTuple):
    """Distinct words in their contexts: a key for the part of speech, and one for the tag."""

    words: Sequence[str]
    contexts: Keys
    is_first: Flags

    def take(self, rows: Indices) -> "_Forms":
        return _Forms(list(map(self.words.__getitem__, rows.tolist())), self.contexts[rows], self.is_first[rows])


@stored("guesser")
@dataclass(frozen=True)
class _Guesser:
    """A word may lose its capitals and its `infix` before a script applies. `habits` counts when it did, which
    lemmas there are, and how the lemmas of each tag end. `listed` has the lexicons' lemmas, and `real` their words
    too."""

    infix: str
    scripts: Scripts
    habits: Counts
    listed: Table
    real: Table
    weights: Floats

    def taught(self, forms: _Forms, lemmas: Sequence[str]) -> "_Guesser":
        words, spelt = Spellings(forms.words), Spellings(lemmas)
        is_lowered = words.is_capitalised & ~spelt.is_capitalised
        bases = [
            word.lower() if lowered else word for word, lowered in zip(forms.words, is_lowered.tolist(), strict=True)
        ]
        has_infix = np.array([bool(self.infix) and self.infix in base[:-3] for base in bases], bool)
        is_cut = np.array(
            [
                has and _is_infixed(base, lemma, self.infix)
                for has, base, lemma in zip(has_infix.tolist(), bases, lemmas, strict=True)
            ],
            bool,
        )
        bases = [
            base.replace(self.infix, "", 1) if cut else base for base, cut in zip(bases, is_cut.tolist(), strict=True)
        ]
        endings = mixed("ending", *(spelt.characters.take(spelt.ends - back, mode="clip") for back in (1, 2)))
        keys = [
            (_case_keys(words, forms) * words.is_capitalised[:, None], is_lowered),
            (mixed("infix", forms.contexts[:, 1:]) * has_infix[:, None], is_cut),
            (
                np.stack(
                    [
                        mixed("lemma", spelt.keys),
                        mixed(forms.contexts[:, 0], spelt.keys),
                        mixed(forms.contexts[:, 0], endings),
                        mixed("all", forms.contexts[:, 0]),
                    ],
                    1,
                ),
                is_cut * 0,
            ),
        ]
        habits = Counts.of(
            np.hstack([own for own, _ in keys]),
            np.hstack([np.broadcast_to(flags[:, None], own.shape) for own, flags in keys]).astype(np.int64),
        )
        return replace(self, scripts=self.scripts.with_sample(Spellings(bases), lemmas, forms.contexts), habits=habits)

    def _bases(self, forms: _Forms) -> tuple[list[str], Indices, Floats]:
        """What scripts may apply to: the strings, the form that each is of, and how likely its case and its infix
        are."""
        words, lowering = Spellings(forms.words), np.full(len(forms.words), 0.3, np.float32)
        for keys in _case_keys(words, forms).T:
            lowering = rate(self.habits, keys, lowering)
        lowering *= words.is_capitalised
        cased = np.flatnonzero(lowering > 0.01)
        bases, owners = (
            [*forms.words, *(forms.words[row].lower() for row in cased.tolist())],
            np.append(np.arange(len(words)), cased),
        )
        case = np.append(1 - lowering, lowering[cased])
        cutting = rate(self.habits, mixed("infix", forms.contexts[owners, 1]), 0.0)
        infixed = np.array(
            [row for row in np.flatnonzero(cutting > 0.02).tolist() if self.infix in bases[row][:-3]],
            np.int64,
        )
        kept = np.ones(len(bases))
        kept[infixed] -= cutting[infixed]
        chances = np.stack([np.append(case, case[infixed]), np.append(kept, cutting[infixed])], 1, dtype=np.float32)
        return (
            [*bases, *(bases[row].replace(self.infix, "", 1) for row in infixed.tolist())],
            np.append(owners, owners[infixed]),
            chances,
        )

    def _candidates(self, forms: _Forms) -> tuple[list[str], Indices, Indices, Indices, Keys, Floats]:
        """The bases; and for each candidate its form, its base, its script, its key and its features."""
        bases, owners, chances = self._bases(forms)
        spelt = Spellings(bases)
        rows, scripts, support = self.scripts.candidates(spelt, forms.contexts[owners])
        order = np.argsort(owners[rows], kind="stable")
        rows, scripts, support = rows[order], scripts[order], support[order]
        keys, endings = self.scripts.results(spelt, rows, scripts)
        head, seen = forms.contexts[owners[rows], 0], self.habits.total
        is_real, is_listed, is_same = self.real.find(keys) >= 0, self.listed.find(keys) >= 0, scripts == 0
        columns = [
            np.log(support[:, 0] + 1e-3),
            support[:, 1],
            support[:, 2],
            *np.log(chances[rows] + 1e-3).T,
        ]
        columns += [
            np.log((seen(mixed(head, endings)) + 0.1) / (seen(mixed("all", head)) + 10)),
            is_real,
            is_listed,
            seen(mixed(head, keys)) > 0,
        ]
        columns += [
            seen(mixed("lemma", keys)) > 0,
            is_same,
            is_same & is_real,
            support[:, 1] * (support[:, 0] > 0.01),
        ]
        return bases, owners[rows], rows, scripts, keys, np.stack(columns, 1, dtype=np.float32)

    def fitted(self, forms: _Forms, lemmas: Sequence[str]) -> "_Guesser":
        """Taught with all forms, and with weights from guessing each part of them from the others."""
        folds, truth, examples = np.arange(len(lemmas)) * _N_FOLDS // len(lemmas), Spellings(lemmas).keys, []
        for fold in np.unique(folds):
            held, rest = np.flatnonzero(folds == fold), np.flatnonzero(folds != fold)
            _, groups, _, _, keys, features = self.taught(
                forms.take(rest), [lemmas[row] for row in rest.tolist()]
            )._candidates(forms.take(held))
            examples.append((held[groups], features, keys == truth[held[groups]]))
        groups, features, is_right = map(np.concatenate, zip(*examples, strict=True))
        return replace(self.taught(forms, lemmas), weights=fitted_weights(groups, features, is_right, _PRIOR))

    def guess(self, forms: _Forms) -> list[str]:
        bases, groups, rows, scripts, _, features = self._candidates(forms)
        best = winners(groups, features @ self.weights)
        return [
            self.scripts.applied(bases[row], script) if script else bases[row]
            for row, script in zip(rows[best].tolist(), scripts[best].tolist(), strict=True)
        ]


def _case_keys(words: Spellings, forms: _Forms) -> Keys:
    head, tag = forms.contexts.T
    return np.stack(
        [
            mixed("case", head),
            mixed("case", tag),
            mixed("case", tag, forms.is_first),
            mixed("case", tag, forms.is_first, words.shapes),
        ],
        1,
    )


def _is_infixed(word: str, lemma: str, infix: str) -> bool:
    return len(script_of(word.replace(infix, "", 1), lemma)[0]) + len(infix) < len(script_of(word, lemma)[0])


def _commonest_infix(words: Sequence[str], lemmas: Sequence[str]) -> str:
    """The letters that most often stand before or inside the stem and not in the lemma, as `ge` in *opgebeld*."""
    cuts = (script_of(word.lower(), lemma.lower()) for word, lemma in zip(words, lemmas, strict=True))
    found = Counter(
        cut[:size] for cut, add in cuts for size in (1, 2, 3) if len(add) > 2 and cut[size : size + 3] == add[:3]
    )
    return next((infix for infix, count in found.most_common(1) if count >= _FEWEST_INFIXES), "")


@stored("lemmatiser")
@dataclass(frozen=True)
class Lemmatiser:
    """`contexts` has a row for each label. `known` gives the `lemmas` of the sample's words, by tag and by part of
    speech."""

    contexts: Keys
    known: Counts
    lemmas: Sequence[str]
    guesser: _Guesser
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
        lexicons: Sequence[Sentences],
    ) -> "Lemmatiser":
        """`classes` has each label's part of speech and name. A token whose lemma is '' teaches nothing."""
        contexts = np.array([[key_of(f"head {head}"), key_of(f"tag {name}")] for head, name in classes], np.uint64)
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
            _Forms(text.words.take(rows).tolist(), contexts[labels[rows]], text.is_first[rows]),
            lemmas.take(rows).tolist(),
        )
        plain = [
            linked(word, lemma, mark)[0] if mark and mark in lemma else lemma
            for word, lemma in zip(forms.words, own, strict=True)
        ]
        guesser = _from_lexicons(lexicons, _commonest_infix(forms.words, plain), known).fitted(forms, plain)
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
        forms = _Forms(list(map(text.types.words.__getitem__, types[new].tolist())), contexts[new], is_first[rows[new]])
        guessed = self.guesser.guess(forms) if len(new) else []
        guessed = (
            self.compounds.marked(guessed, forms.contexts, self.guesser.real) if self.compounds and guessed else guessed
        )
        found[new] = len(self.lemmas) + np.arange(len(new))
        lemmas = Column([*self.lemmas, *guessed], found[codes])
        return self.particles.joined(text, labels, lemmas, self.guesser.real) if self.particles else lemmas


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


def _from_lexicons(lexicons: Sequence[Sentences], infix: str, nothing: Counts) -> _Guesser:
    words = joined([lexicon.words for lexicon in lexicons] or [intern([""])])
    entries = paired(words, joined([lexicon.lemmas for lexicon in lexicons] or [intern([""])])).values
    forms, lemmas = [word for word, lemma in entries if lemma], [lemma for _, lemma in entries if lemma]
    # Scripts apply to a word without its infix, so the lexicon's forms lose theirs too.
    forms = [
        form.replace(infix, "", 1) if infix and infix in form and _is_infixed(form, lemma, infix) else form
        for form, lemma in zip(forms, lemmas, strict=True)
    ]
    listed = Spellings(lemmas).keys
    return _Guesser(
        infix,
        Scripts.of_lexicon(Spellings(forms), lemmas),
        nothing,
        Table.of(listed),
        Table.of(np.append(Spellings(words.values).keys, listed)),
        _PRIOR,
    )
