"""Guesses the lemma of a new word: scripts give candidates, and one is better if the references know it."""

from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np

from tagsetc.common.storage import Fields, stored, upgrade
from tagsetc.corpus.columns import Flags, Indices
from tagsetc.tagging.crf.hashing import Floats, Keys, mixed
from tagsetc.tagging.crf.spellings import Spellings
from tagsetc.tagging.crf.tables import NO_COUNTS, Counts, Table
from tagsetc.tagging.lemmas.ranking import fitted_weights, rate, winners
from tagsetc.tagging.lemmas.references import NO_FREQUENCIES, Frequencies, References
from tagsetc.tagging.lemmas.scripts import Scripts, is_infixed, script_of

_N_FOLDS = 5
_FEWEST_INFIXES = 4
# The weights of the features in `_candidates` before the sample has had its say.
_PRIOR = np.array([0.5, 3, 1, 1, 1, 0, 1, 2, 1, 0, 0, 0, 0, 3, 2, 1, 0, 0, 0], np.float32)


class Forms(NamedTuple):
    """Distinct words in their contexts: a key for the part of speech, and one for the tag."""

    words: Sequence[str]
    contexts: Keys
    is_first: Flags

    def take(self, rows: Indices) -> "Forms":
        return Forms(list(map(self.words.__getitem__, rows.tolist())), self.contexts[rows], self.is_first[rows])


@upgrade("guesser", 1)
def _without_references(fields: Fields) -> Fields:
    weights = np.pad(fields["weights"], (0, len(_PRIOR) - len(fields["weights"])))
    return {**fields, "frequencies": NO_FREQUENCIES, "weights": weights}


@stored("guesser", 2)
@dataclass(frozen=True)
class Guesser:
    """A word may lose its capitals and its `infix` before a script applies. `habits` counts when it did, which
    lemmas there are, and how the lemmas of each tag end. `listed` has the lexicons' lemmas, and `real` their words
    too."""

    infix: str
    scripts: Scripts
    habits: Counts
    listed: Table
    real: Table
    frequencies: Frequencies
    weights: Floats

    @staticmethod
    def train(forms: Forms, lemmas: Sequence[str], references: References, contexts: Mapping[str, Keys]) -> "Guesser":
        """`contexts` has the keys of each label."""
        infix = _commonest_infix(forms.words, lemmas)
        scripts, listed, real = references.scripts(infix, contexts), references.lemmas, references.words_and_lemmas
        return Guesser(infix, scripts, NO_COUNTS, listed, real, references.frequencies, _PRIOR).fitted(forms, lemmas)

    def taught(self, forms: Forms, lemmas: Sequence[str]) -> "Guesser":
        words, spelt = Spellings(forms.words), Spellings(lemmas)
        is_lowered = words.is_capitalised & ~spelt.is_capitalised
        bases = [
            word.lower() if lowered else word for word, lowered in zip(forms.words, is_lowered.tolist(), strict=True)
        ]
        has_infix = np.array([bool(self.infix) and self.infix in base[:-3] for base in bases], bool)
        is_cut = np.array(
            [
                has and is_infixed(base, lemma, self.infix)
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

    def _bases(self, forms: Forms) -> tuple[list[str], Indices, Floats]:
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

    def _candidates(self, forms: Forms) -> tuple[list[str], Indices, Indices, Indices, Keys, Floats]:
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
        columns += [support[:, 3], support[:, 4], *self._frequency_features(spelt, rows, scripts)]
        return bases, owners[rows], rows, scripts, keys, np.stack(columns, 1, dtype=np.float32)

    def _frequency_features(self, bases: Spellings, rows: Indices, scripts: Indices) -> Sequence[np.ndarray]:
        """A lemma is likely to occur in untagged text, and about as often as its form."""
        if not len(self.frequencies.words):
            return [np.zeros(len(rows), np.float32)] * 4
        of_lemma = np.log1p(self.frequencies.of(self.scripts.results(bases.lower, rows, scripts)[0]))
        of_form = np.log1p(self.frequencies.of(bases.lower.keys))[rows]
        is_other = scripts != 0
        return [(of_lemma > 0) & is_other, of_lemma * is_other, of_form * (of_lemma == 0), np.abs(of_lemma - of_form)]

    def fitted(self, forms: Forms, lemmas: Sequence[str]) -> "Guesser":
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

    def guess(self, forms: Forms) -> list[str]:
        bases, groups, rows, scripts, _, features = self._candidates(forms)
        best = winners(groups, features @ self.weights)
        return [
            self.scripts.applied(bases[row], script) if script else bases[row]
            for row, script in zip(rows[best].tolist(), scripts[best].tolist(), strict=True)
        ]


def _case_keys(words: Spellings, forms: Forms) -> Keys:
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


def _commonest_infix(words: Sequence[str], lemmas: Sequence[str]) -> str:
    """The letters that most often stand before or inside the stem and not in the lemma, as `ge` in *opgebeld*."""
    cuts = (script_of(word.lower(), lemma.lower()) for word, lemma in zip(words, lemmas, strict=True))
    found = Counter(
        cut[:size] for cut, add in cuts for size in (1, 2, 3) if len(add) > 2 and cut[size : size + 3] == add[:3]
    )
    return next((infix for infix, count in found.most_common(1) if count >= _FEWEST_INFIXES), "")
