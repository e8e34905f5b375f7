"""Marks the parts of compounds in lemmas, if the sample does: `verzekering_maatschappij`."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from tagsetc.common.storage import stored
from tagsetc.corpus.columns import Indices
from tagsetc.tagging.crf.hashing import BASE, Floats, Keys, mixed
from tagsetc.tagging.crf.spellings import Spellings
from tagsetc.tagging.crf.tables import Counts, Table
from tagsetc.tagging.lemmas.ranking import fitted_weights, rate, winners

_FEWEST = 5
_MOST_LINKS = 4
_N_FEATURES = 16
_N_FOLDS = 5


def compound_mark(words: Sequence[str], lemmas: Sequence[str]) -> str:
    """The character, if any, that the sample's lemmas have between letters and its words do not."""
    found = Counter(
        one
        for word, lemma in zip(words, lemmas, strict=True)
        if not lemma.isalpha()
        for one in set(lemma[1:-1])
        if not (one.isalnum() or one.isspace() or one in word or one in "-'.")
    )
    return next((mark for mark, count in found.most_common(1) if count >= _FEWEST), "")


def linked(word: str, lemma: str, mark: str) -> tuple[str, list[tuple[int, str]]]:
    """`lemma` as the word spells it, with linking letters in place of the marks; and each link with where it starts."""
    *modifiers, head = lemma.split(mark) if mark and "" not in lemma.split(mark) else [lemma]
    spelt, links, folded = "", [], word.lower()
    for part, following in zip(modifiers, [*modifiers[1:], head], strict=False):
        spelt += part
        gap = (
            folded.find(following[:2].lower(), len(spelt), len(spelt) + 4) - len(spelt)
            if folded.startswith(spelt.lower())
            else 0
        )
        links.append((len(spelt), folded[len(spelt) : len(spelt) + max(0, gap)]))
        spelt += links[-1][1]
    return spelt + head, links


@stored("compounds")
@dataclass(frozen=True)
class Compounds:
    """`parts` counts how often a string is a first part, a last part and a whole lemma, and how often a tag's lemmas
    are compounds. A cut is followed by one of the `links`, which it drops."""

    mark: str
    links: Sequence[str]
    parts: Counts
    weights: Floats

    @staticmethod
    def train(mark: str, words: Sequence[str], lemmas: Sequence[str], contexts: Keys, real: Table) -> "Compounds":
        analysed = [linked(word, lemma, mark) for word, lemma in zip(words, lemmas, strict=True)]
        links = [link for link, _ in Counter(link for _, own in analysed for _, link in own).most_common(_MOST_LINKS)]
        folds, examples = np.arange(len(words)) * _N_FOLDS // len(words), []
        for fold in range(_N_FOLDS):
            held, rest = np.flatnonzero(folds == fold).tolist(), np.flatnonzero(folds != fold).tolist()
            model = Compounds(
                mark,
                links,
                _counted([lemmas[row] for row in rest], contexts[rest], mark),
                np.zeros(0, np.float32),
            )
            rows, cuts, kinds, features = model._candidates(
                Spellings([analysed[row][0] for row in held]), contexts[held], real
            )
            truth = [
                (own[-1][0], links.index(own[-1][1]) if own[-1][1] in links else -1)
                if (own := analysed[row][1])
                else (0, 0)
                for row in held
            ]
            wanted = np.array(truth, np.int64).reshape(-1, 2)[rows]
            examples.append(
                (np.array(held, np.int64)[rows], features, (cuts == wanted[:, 0]) & (kinds == wanted[:, 1]))
            )
        groups, features, is_right = map(np.concatenate, zip(*examples, strict=True))
        weights = fitted_weights(groups, features, is_right, np.zeros(_N_FEATURES + _MOST_LINKS, np.float32))
        return replace(model, parts=_counted(lemmas, contexts, mark), weights=weights)

    def _candidates(self, lemmas: Spellings, contexts: Keys, real: Table) -> tuple[Indices, Indices, Indices, Floats]:
        """For each candidate its lemma, where it cuts, its link, and its features. Not cutting is one, at 0."""
        lower, links = lemmas.lower, Spellings(self.links)
        lower = lower if len(lower.characters) == len(lemmas.characters) else lemmas
        at = lower.endings(2)
        at = at[(real.find(lower.after[at]) >= 0) | (self.parts.total(mixed("last", lower.after[at])) > 0)]
        found = []
        for kind, link in enumerate(self.links):
            ends = at - len(link)
            fits = (ends - lower.starts[lower.owners[at]] >= 2) & (
                lower.after[ends] - lower.after[at] * np.uint64(pow(int(BASE), len(link), 1 << 64)) == links.keys[kind]
            )
            found.append((at[fits], ends[fits], np.full(fits.sum(), kind)))
        at, ends, kinds = map(np.concatenate, zip(*found, strict=True))
        rows, left, right = lower.owners[at], lower.before[ends], lower.after[at]
        firsts, lasts, wholes = (
            self.parts.total(mixed(role, keys)) for role, keys in (("first", left), ("last", right), ("whole", right))
        )
        cuts, sizes, share = (
            ends - lower.starts[rows],
            lower.ends[rows] - at,
            rate(self.parts, contexts[rows, 1], rate(self.parts, contexts[rows, 0], 0.01)),
        )
        is_left_real = (real.find(left) >= 0) | (self.parts.total(mixed("whole", left)) > 0)
        columns = [
            np.ones(len(at)),
            np.log(share),
            np.log1p(firsts),
            firsts > 0,
            np.log1p(lasts),
            wholes > 0,
            is_left_real,
            real.find(right) >= 0,
        ]
        columns += [
            cuts < 3,
            cuts < 4,
            sizes < 3,
            sizes < 4,
            np.minimum(sizes, 8) / 8,
            lemmas.is_capitalised[rows],
            real.find(lower.keys[rows]) >= 0,
        ]
        columns += [
            rate(self.parts, mixed(contexts[rows, 0], left), 0) > 0,
            *(kinds == kind for kind in range(_MOST_LINKS)),
        ]
        plausible = (
            is_left_real | (firsts > 0) | (np.array([not link.isalpha() and bool(link) for link in self.links])[kinds])
        )
        whole = np.arange(len(lemmas))
        rows, cuts, kinds = (
            np.append(first, own[plausible]) for first, own in ((whole, rows), (0 * whole, cuts), (0 * whole, kinds))
        )
        features = np.vstack(
            [
                np.zeros((len(whole), len(columns)), np.float32),
                np.stack(columns, 1, dtype=np.float32)[plausible],
            ]
        )
        order = np.argsort(rows, kind="stable")
        return rows[order], cuts[order], kinds[order], features[order]

    def marked(self, lemmas: list[str], contexts: Keys, real: Table, depth: int = 2) -> list[str]:
        rows, cuts, kinds, features = self._candidates(Spellings(lemmas), contexts, real)
        best = winners(rows, features @ self.weights)
        best = best[cuts[best] > 0]
        chosen = list(zip(rows[best].tolist(), cuts[best].tolist(), kinds[best].tolist(), strict=True))
        modifiers = [lemmas[row][:cut] for row, cut, _ in chosen]
        modifiers = self.marked(modifiers, contexts[rows[best]], real, depth - 1) if depth > 1 and chosen else modifiers
        result = list(lemmas)
        for (row, cut, kind), modifier in zip(chosen, modifiers, strict=True):
            result[row] = modifier + self.mark + lemmas[row][cut + len(self.links[kind]) :]
        return result


def _counted(lemmas: Sequence[str], contexts: Keys, mark: str) -> Counts:
    parts = [lemma.lower().split(mark) for lemma in lemmas]
    is_compound = np.array([len(own) > 1 for own in parts], np.int64)
    firsts, lasts = Spellings([own[0] for own in parts]).keys, Spellings([own[-1] for own in parts]).keys
    marked = np.stack([mixed("first", firsts), mixed("last", lasts), mixed(contexts[:, 0], firsts)], 1) * is_compound[
        :, None
    ].astype(np.uint64)
    return Counts.of(np.hstack([marked, mixed("whole", lasts)[:, None], contexts]), is_compound[:, None])
